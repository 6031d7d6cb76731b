/* A stable GPU sort of points by Morton key. */
#pragma once

#include "core/geometry/morton.h"
#include "util/error.h"

/* Every pointer is a device pointer. */
typedef struct MortonSorter {
    uint32_t count;

    /* The results. */
    MortonCube *cube;
    uint64_t *keys;  /* ascending */
    uint32_t *order; /* the index of each key's point */

    uint32_t *bounds, *indices;
    uint64_t *unsorted_keys;
    char *scratch;
    size_t scratch_bytes;
    void *memory;
} MortonSorter;

/* Call morton_sorter_free even if this fails. */
bool morton_sorter_create(MortonSorter *sorter, uint32_t count, Error *error);
void morton_sorter_free(MortonSorter *sorter);

/* Queues the sort. A point is 16 bytes, of which the first 12 are its coordinates. */
bool morton_sort(const MortonSorter *sorter, const void *points, struct CUstream_st *stream,
                 Error *error);
