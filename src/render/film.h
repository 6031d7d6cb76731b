/* Accumulates finished tiles on the host. Thread-safe. */
#pragma once

#include "render/grid.h"
#include "util/error.h"
#include "util/thread_pool.h"

#include <pthread.h>

enum { FILM_LOCK_COUNT = 64 };

typedef struct Film {
    TileGrid grid;
    uint32_t channel_count;     /* words per pixel, including the low words of wide sums */
    uint64_t *sums;             /* row-major; uninitialised in cells without samples */
    uint32_t *cell_samples;     /* samples per pixel, for each cell */
    uint32_t *cell_gpu_samples; /* the part of cell_samples rendered by a GPU */
    pthread_mutex_t locks[FILM_LOCK_COUNT]; /* striped over the rows of cells */
} Film;

static inline bool film_has_transparency(const Film *film)
{
    return film->channel_count == 4 || film->channel_count == 8;
}

/* Call film_free even if this fails. */
bool film_create(Film *film, TileGrid grid, uint32_t channel_count, Error *error);
void film_free(Film *film);

void film_merge(Film *film, const Tile *tile, bool is_from_gpu, ThreadPool *thread_pool);

/* Moves the sums of the tile's cells into `tile` and zeroes their sample counts. No tile may be in
 * flight. */
void film_extract_tile(Film *film, const Tile *tile);

/* Zeroes the sums of cells without samples, so that all of `sums` can be stored. */
void film_clear_unset(Film *film, ThreadPool *thread_pool);

typedef struct CellCounts {
    uint32_t samples, gpu_samples;
} CellCounts;

/* Returns the total over all pixels. `cell_counts` may be nullptr. */
uint64_t film_count_samples(Film *film, CellCounts *cell_counts);

/* Consecutive pixels of one row that have the same sample count. */
typedef struct FilmSpan {
    size_t first_pixel;
    uint32_t length, sample_count;
    const uint64_t *sums; /* uninitialised if sample_count is 0 */
} FilmSpan;

typedef void FilmReader(void *context, FilmSpan span);

/* Passes every pixel to `reader` once, from several threads. */
void film_read(Film *film, ThreadPool *thread_pool, FilmReader *reader, void *context);
