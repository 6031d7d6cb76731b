/* The work that has not been issued yet. Thread-safe.
 *
 * The image is covered in passes of growing sample counts, so an unfinished render is a complete
 * but noisier image. CPU threads take single cells from the front of a pass. A GPU takes large
 * rectangles from the back, which the CPU's tiles do not fragment. A cell's samples are issued in
 * order, so with no tile in flight one count identifies its samples. */
#pragma once

#include "render/grid.h"

#include <pthread.h>

typedef struct TileQueue {
    pthread_mutex_t lock;
    TileGrid grid;
    bool preview;
    uint32_t *issued_samples, *target_samples; /* for each cell */
    uint32_t pass_end;                         /* a sample index */
    uint32_t front, back;                      /* the pass's remaining cells: [front, back) */
    uint64_t remaining_samples;                /* over all pixels */
    double deadline; /* by clock_get_seconds; nothing is issued after it */
    bool is_paused;
    uint32_t max_pass_samples;

    /* Issued first, and even while paused, so that no cell's samples have a gap. */
    Tile *requeued;
    size_t requeued_count;
    uint64_t requeued_samples;
} TileQueue;

/* Creates an empty queue. Returns false if out of memory; call tile_queue_destroy even then. */
bool tile_queue_init(TileQueue *queue, TileGrid grid, bool preview);
void tile_queue_destroy(TileQueue *queue);

/* Call with no tile in flight and target_samples set. Queues each cell's samples from
 * `current_samples` up to its target, and returns the total. */
uint64_t tile_queue_fill(TileQueue *queue, const uint32_t *current_samples, double deadline);

/* The same, for the samples of one tile. */
void tile_queue_fill_from_tile(TileQueue *queue, const Tile *tile);

/* For a tile that its worker failed to render. Returns false if out of memory. */
bool tile_queue_requeue(TileQueue *queue, const Tile *tile);
bool tile_queue_has_requeued(TileQueue *queue);

/* Both set every field of `tile` but `sums`, for at most about `sample_budget` samples and at least
 * one sample of one cell. They return false if no work is available. */
bool tile_queue_take_cell(TileQueue *queue, double sample_budget, Tile *tile);
bool tile_queue_take_cells(TileQueue *queue, double sample_budget, uint32_t max_pixels, Tile *tile);

/* Counts only requeued samples while paused or past the deadline. */
uint64_t tile_queue_count_available(TileQueue *queue);

/* Whether every sample has been issued. */
bool tile_queue_is_empty(TileQueue *queue);

void tile_queue_set_paused(TileQueue *queue, bool is_paused);
