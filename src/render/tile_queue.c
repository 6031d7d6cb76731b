#include "render/tile_queue.h"

#include "util/clock.h"

#include <stdlib.h>

enum {
    FIRST_PREVIEW_PASS_SAMPLES = 2,
    FIRST_PASS_SAMPLES = 64, /* long passes are more coherent, and merge less often */
    MAX_PASS_SAMPLES = 2048,
};

bool tile_queue_init(TileQueue *queue, TileGrid grid, bool preview)
{
    *queue = (TileQueue){.grid = grid,
                         .preview = preview,
                         .max_pass_samples = MAX_PASS_SAMPLES,
                         .issued_samples = calloc(grid_count_cells(&grid), sizeof(uint32_t)),
                         .target_samples = calloc(grid_count_cells(&grid), sizeof(uint32_t))};
    pthread_mutex_init(&queue->lock, nullptr);
    return queue->issued_samples && queue->target_samples;
}

void tile_queue_destroy(TileQueue *queue)
{
    pthread_mutex_destroy(&queue->lock);
    free(queue->issued_samples);
    free(queue->target_samples);
    free(queue->requeued);
}

uint64_t tile_queue_fill(TileQueue *queue, const uint32_t *current_samples, double deadline)
{
    pthread_mutex_lock(&queue->lock);
    uint64_t samples = 0;
    for (uint32_t cell = 0; cell < grid_count_cells(&queue->grid); cell++) {
        queue->issued_samples[cell] = current_samples[cell];
        queue->target_samples[cell] = max_u32(queue->target_samples[cell], current_samples[cell]);
        samples += (uint64_t)(queue->target_samples[cell] - current_samples[cell]) *
                   grid_count_cell_pixels(&queue->grid, cell);
    }
    queue->remaining_samples = samples;
    queue->front = queue->back = 0;
    queue->deadline = deadline;
    pthread_mutex_unlock(&queue->lock);
    return samples;
}

void tile_queue_fill_from_tile(TileQueue *queue, const Tile *tile)
{
    pthread_mutex_lock(&queue->lock);
    for (uint32_t i = 0; i < grid_count_tile_cells(&queue->grid, tile); i++) {
        const uint32_t cell = grid_get_tile_cell(&queue->grid, tile, i);
        queue->issued_samples[cell] = tile->first_sample;
        queue->target_samples[cell] = tile->first_sample + tile->sample_count;
    }
    queue->remaining_samples = tile_count_samples(tile);
    queue->front = queue->back = 0;
    queue->deadline = INFINITY;
    pthread_mutex_unlock(&queue->lock);
}

bool tile_queue_requeue(TileQueue *queue, const Tile *tile)
{
    const uint32_t count = grid_count_tile_cells(&queue->grid, tile);
    pthread_mutex_lock(&queue->lock);
    Tile *resized = reallocarray(queue->requeued, queue->requeued_count + count, sizeof(Tile));
    for (uint32_t i = 0; resized && i < count; i++) {
        Tile *cell = &resized[queue->requeued_count++];
        *cell = grid_make_tile(&queue->grid, grid_get_tile_cell(&queue->grid, tile, i), 1, 1);
        cell->first_sample = tile->first_sample;
        cell->sample_count = tile->sample_count;
        queue->requeued_samples += tile_count_samples(cell);
    }
    queue->requeued = resized ? resized : queue->requeued;
    pthread_mutex_unlock(&queue->lock);
    return resized != nullptr;
}

bool tile_queue_has_requeued(TileQueue *queue)
{
    pthread_mutex_lock(&queue->lock);
    bool has_requeued = queue->requeued_count > 0;
    pthread_mutex_unlock(&queue->lock);
    return has_requeued;
}

static void start_pass(TileQueue *queue)
{
    uint32_t start = UINT32_MAX, last = 0;
    queue->front = 0;
    queue->back = grid_count_cells(&queue->grid);
    for (uint32_t cell = 0; cell < queue->back; cell++)
        if (queue->issued_samples[cell] < queue->target_samples[cell]) {
            start = min_u32(start, queue->issued_samples[cell]);
            last = max_u32(last, queue->target_samples[cell]);
        }
    uint32_t length =
        start == 0
            ? (queue->preview ? FIRST_PREVIEW_PASS_SAMPLES : FIRST_PASS_SAMPLES)
            : min_u32(start < FIRST_PASS_SAMPLES ? 7 * start : start, queue->max_pass_samples);
    bool is_last_pass = start + length + length / 2 >= last;
    queue->pass_end = is_last_pass ? last : start + length;
}

static uint32_t count_pass_samples(const TileQueue *queue, uint32_t cell)
{
    uint32_t end = min_u32(queue->pass_end, queue->target_samples[cell]);
    return end - min_u32(queue->issued_samples[cell], end);
}

/* Afterwards the cells at both ends of the pass have work. */
static void skip_finished_cells(TileQueue *queue)
{
    for (;; start_pass(queue)) {
        while (queue->front < queue->back && count_pass_samples(queue, queue->front) == 0)
            queue->front++;
        while (queue->front < queue->back && count_pass_samples(queue, queue->back - 1) == 0)
            queue->back--;
        if (queue->front < queue->back)
            return;
    }
}

/* Divides `remaining` into the fewest equal chunks that fit `sample_budget`; returns their size. */
static uint32_t compute_chunk_samples(const Tile *tile, uint32_t remaining, double sample_budget)
{
    const uint32_t chunk_count =
        divide_ceil(remaining, max_u32((uint32_t)(sample_budget / tile_count_pixels(tile)), 1));
    return divide_ceil(remaining, max_u32(chunk_count, 1));
}

static Tile take_requeued(TileQueue *queue, double sample_budget)
{
    Tile *last = &queue->requeued[queue->requeued_count - 1], tile = *last;
    tile.sample_count = compute_chunk_samples(last, last->sample_count, sample_budget);
    last->first_sample += tile.sample_count;
    last->sample_count -= tile.sample_count;
    queue->requeued_count -= last->sample_count == 0;
    queue->requeued_samples -= tile_count_samples(&tile);
    return tile;
}

static Tile take_from_front(TileQueue *queue, double sample_budget)
{
    Tile tile = grid_make_tile(&queue->grid, queue->front, 1, 1);
    tile.first_sample = queue->issued_samples[queue->front];
    tile.sample_count =
        compute_chunk_samples(&tile, count_pass_samples(queue, queue->front), sample_budget);
    queue->issued_samples[queue->front] += tile.sample_count;
    return tile;
}

/* Takes cells that need the same sample range: whole rows if possible, else part of the last
 * row. */
static Tile take_from_back(TileQueue *queue, uint32_t max_cells)
{
    const uint32_t last = queue->back - 1, first_sample = queue->issued_samples[last],
                   count = count_pass_samples(queue, last);
    uint32_t matching_count = 1, columns = queue->grid.columns, rows = 1;
    if (queue->back % columns != 0)
        max_cells = min_u32(max_cells, queue->back % columns);
    while (matching_count < min_u32(max_cells, queue->back - queue->front) &&
           queue->issued_samples[last - matching_count] == first_sample &&
           count_pass_samples(queue, last - matching_count) == count)
        matching_count++;
    if (matching_count >= columns)
        rows = matching_count / columns;
    else
        columns = matching_count;
    queue->back -= columns * rows;
    for (uint32_t cell = queue->back; cell <= last; cell++)
        queue->issued_samples[cell] += count;
    Tile tile = grid_make_tile(&queue->grid, queue->back, columns, rows);
    tile.first_sample = first_sample;
    tile.sample_count = count;
    return tile;
}

static uint64_t count_available_samples(const TileQueue *queue)
{
    bool is_past_deadline = isfinite(queue->deadline) && clock_get_seconds() >= queue->deadline;
    return queue->requeued_samples +
           (queue->is_paused || is_past_deadline ? 0 : queue->remaining_samples);
}

bool tile_queue_take_cells(TileQueue *queue, double sample_budget, uint32_t max_pixels, Tile *tile)
{
    sample_budget = fmin(sample_budget, TILE_MAX_SAMPLES);
    pthread_mutex_lock(&queue->lock);
    bool has_work = count_available_samples(queue) > 0;
    if (queue->requeued_count > 0) {
        *tile = take_requeued(queue, sample_budget);
    } else if (has_work) {
        skip_finished_cells(queue);
        double pixel_count =
            fmin(sample_budget / count_pass_samples(queue, queue->back - 1), max_pixels);
        uint32_t cell_count = (uint32_t)pixel_count / grid_count_full_cell_pixels(&queue->grid);
        *tile = cell_count > 0 ? take_from_back(queue, cell_count)
                               : take_from_front(queue, sample_budget);
        queue->remaining_samples -= tile_count_samples(tile);
    }
    pthread_mutex_unlock(&queue->lock);
    return has_work;
}

bool tile_queue_take_cell(TileQueue *queue, double sample_budget, Tile *tile)
{
    return tile_queue_take_cells(queue, sample_budget, 0, tile);
}

uint64_t tile_queue_count_available(TileQueue *queue)
{
    pthread_mutex_lock(&queue->lock);
    uint64_t remaining = count_available_samples(queue);
    pthread_mutex_unlock(&queue->lock);
    return remaining;
}

bool tile_queue_is_empty(TileQueue *queue)
{
    pthread_mutex_lock(&queue->lock);
    bool is_empty = queue->remaining_samples == 0;
    pthread_mutex_unlock(&queue->lock);
    return is_empty;
}

void tile_queue_set_paused(TileQueue *queue, bool is_paused)
{
    pthread_mutex_lock(&queue->lock);
    queue->is_paused = is_paused;
    pthread_mutex_unlock(&queue->lock);
}
