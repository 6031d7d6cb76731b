#include "render/film.h"

#include "util/memory.h"

#include <stdlib.h>

bool film_create(Film *film, TileGrid grid, uint32_t channel_count, Error *error)
{
    size_t pixel_count = (size_t)grid.width * grid.height;
    *film = (Film){
        .grid = grid,
        .channel_count = channel_count,
        .sums = array_allocate(pixel_count * channel_count, sizeof(uint64_t)),
        .cell_samples = calloc(grid_count_cells(&grid), sizeof(uint32_t)),
        .cell_gpu_samples = calloc(grid_count_cells(&grid), sizeof(uint32_t)),
    };
    for (int i = 0; i < FILM_LOCK_COUNT; i++)
        pthread_mutex_init(&film->locks[i], nullptr);
    if (film->sums && film->cell_samples && film->cell_gpu_samples)
        return true;
    return error_set(error, "out of memory: a %ux%u image needs %zu bytes", grid.width, grid.height,
                     pixel_count * channel_count * sizeof(uint64_t));
}

void film_free(Film *film)
{
    if (film->grid.width == 0) /* never created */
        return;
    for (int i = 0; i < FILM_LOCK_COUNT; i++)
        pthread_mutex_destroy(&film->locks[i]);
    free(film->sums);
    free(film->cell_samples);
    free(film->cell_gpu_samples);
}

typedef struct FilmVisit {
    Film *film;
    const Tile *tile; /* relative to the film's origin */
    FilmReader *reader;
    void *context;
    bool is_from_gpu;
} FilmVisit;

static uint32_t *get_row_sample_counts(const Film *film, uint32_t cell_row)
{
    return film->cell_samples + (size_t)cell_row * film->grid.columns;
}

/* Calls the reader on the tile's part of one row of cells, which the caller has locked. */
static void read_cell_row(const FilmVisit *visit, uint32_t cell_row)
{
    const Film *film = visit->film;
    const TileGrid *grid = &film->grid;
    const uint32_t *samples = get_row_sample_counts(film, cell_row);
    uint32_t top = cell_row * grid->cell_height;
    uint32_t bottom = min_u32(top + grid->cell_height, grid->height);
    uint32_t right = visit->tile->x + visit->tile->width;
    for (uint32_t x = visit->tile->x, end = x; x < right; x = end) {
        uint32_t count = samples[x / grid->cell_width];
        while (end < right && samples[end / grid->cell_width] == count)
            end = min_u32(end + grid->cell_width, right);
        for (uint32_t y = top; y < bottom; y++) {
            size_t first = (size_t)y * grid->width + x;
            visit->reader(visit->context, (FilmSpan){first, end - x, count,
                                                     film->sums + first * film->channel_count});
        }
    }
}

static void add_span(void *context, FilmSpan span)
{
    const FilmVisit *visit = context;
    const Film *film = visit->film;
    const Tile *tile = visit->tile;
    size_t x = span.first_pixel % film->grid.width - tile->x;
    size_t y = span.first_pixel / film->grid.width - tile->y;
    const uint64_t *restrict source = tile->sums + (y * tile->width + x) * film->channel_count;
    uint64_t *restrict destination = film->sums + span.first_pixel * film->channel_count;
    size_t count = (size_t)span.length * film->channel_count;
    if (span.sample_count == 0) {
        memcpy(destination, source, count * sizeof *destination);
        return;
    }
    for (size_t i = 0; i < count; i++)
        destination[i] += source[i];
}

static void visit_cell_row(void *context, size_t row_offset)
{
    const FilmVisit *visit = context;
    Film *film = visit->film;
    const Tile *tile = visit->tile;
    uint32_t cell_row = tile->y / film->grid.cell_height + (uint32_t)row_offset;
    pthread_mutex_t *lock = &film->locks[cell_row % FILM_LOCK_COUNT];
    pthread_mutex_lock(lock);
    read_cell_row(visit, cell_row);
    uint32_t first = cell_row * film->grid.columns + tile->x / film->grid.cell_width;
    for (uint32_t i = 0; i < divide_ceil(tile->width, film->grid.cell_width); i++) {
        film->cell_samples[first + i] += tile->sample_count;
        film->cell_gpu_samples[first + i] += visit->is_from_gpu ? tile->sample_count : 0;
    }
    pthread_mutex_unlock(lock);
}

void film_merge(Film *film, const Tile *tile, bool is_from_gpu, ThreadPool *thread_pool)
{
    Tile local = *tile;
    local.x -= film->grid.x;
    local.y -= film->grid.y;
    FilmVisit visit = {film, &local, add_span, &visit, is_from_gpu};
    thread_pool_run(thread_pool, divide_ceil(tile->height, film->grid.cell_height), visit_cell_row,
                    &visit);
}

void film_read(Film *film, ThreadPool *thread_pool, FilmReader *reader, void *context)
{
    Tile full_tile = {.width = film->grid.width, .height = film->grid.height};
    FilmVisit visit = {film, &full_tile, reader, context, false};
    thread_pool_run(thread_pool, film->grid.rows, visit_cell_row, &visit);
}

static void clear_if_unset(void *context, FilmSpan span)
{
    const Film *film = context;
    if (span.sample_count == 0)
        memset(film->sums + span.first_pixel * film->channel_count, 0,
               (size_t)span.length * film->channel_count * sizeof *span.sums);
}

void film_clear_unset(Film *film, ThreadPool *thread_pool)
{
    film_read(film, thread_pool, clear_if_unset, film);
}

uint64_t film_count_samples(Film *film, CellCounts *cell_counts)
{
    uint64_t total = 0;
    for (uint32_t row = 0, cell = 0; row < film->grid.rows; row++) {
        pthread_mutex_lock(&film->locks[row % FILM_LOCK_COUNT]);
        for (; cell < (row + 1) * film->grid.columns; cell++) {
            total += (uint64_t)film->cell_samples[cell] * grid_count_cell_pixels(&film->grid, cell);
            if (cell_counts)
                cell_counts[cell] =
                    (CellCounts){film->cell_samples[cell], film->cell_gpu_samples[cell]};
        }
        pthread_mutex_unlock(&film->locks[row % FILM_LOCK_COUNT]);
    }
    return total;
}

void film_extract_tile(Film *film, const Tile *tile)
{
    const TileGrid *grid = &film->grid;
    const size_t row_length = (size_t)tile->width * film->channel_count;
    for (size_t y = 0; y < tile->height; y++)
        memcpy(tile->sums + y * row_length,
               film->sums + ((tile->y - grid->y + y) * grid->width + tile->x - grid->x) *
                                film->channel_count,
               row_length * sizeof *tile->sums);
    for (uint32_t i = 0; i < grid_count_tile_cells(grid, tile); i++)
        film->cell_samples[grid_get_tile_cell(grid, tile, i)] = 0;
}
