/* Stable radix sort of bodies on the CPU, by the Morton keys of their mapped positions. */
#pragma once

#include "demos/nbody/tree_cell.h"

typedef struct TreeSorter {
    uint32_t count;

    /* The results. */
    uint64_t *keys;  /* ascending */
    uint32_t *order; /* the index of each key's point */

    uint64_t *temp_keys;
    uint32_t *temp_order;
    struct SortChunk *chunks;
} TreeSorter;

/* Returns false if out of memory. Call tree_sorter_free even then. */
bool tree_sorter_create(TreeSorter *sorter, uint32_t count);
void tree_sorter_free(TreeSorter *sorter);

void tree_sort(const TreeSorter *sorter, const PointMass *points, ThreadPool *thread_pool);
