#include "render/error_estimator.h"

#include <stdlib.h>

enum {
    MIN_BATCH_SAMPLES = 8,
    MIN_CELL_PATHS = 8192, /* before a cell's estimate is trusted */
};

static constexpr float RELATIVE_ERROR_EPSILON = 0.01f;

bool error_estimator_create(ErrorEstimator *estimator, const TileGrid *grid)
{
    *estimator = (ErrorEstimator){calloc(grid_count_cells(grid), sizeof(CellError)),
                                  calloc((size_t)grid->width * grid->height, sizeof(float[3]))};
    return estimator->cells && estimator->means;
}

void error_estimator_free(ErrorEstimator *estimator)
{
    free(estimator->cells);
    free(estimator->means);
}

typedef struct EstimateState {
    ErrorEstimator *estimator;
    const Film *film;
    double inverse_scale, threshold;
    uint32_t max_samples;
} EstimateState;

static double estimate_required_samples(const EstimateState *state, uint32_t cell)
{
    const CellError *estimate = &state->estimator->cells[cell];
    double required =
        estimate->weight > 0
            ? estimate->weighted_variance / (estimate->weight * state->threshold * state->threshold)
            : estimate->sample_count + 8.0 * MIN_BATCH_SAMPLES;
    return fmin(
        fmax(required, (double)MIN_CELL_PATHS / grid_count_cell_pixels(&state->film->grid, cell)),
        state->max_samples);
}

/* Batches double in length far from the target and shrink near it. Each is a power of two long and
 * aligned to its length, which preserves Sobol stratification. */
static uint32_t compute_batch_end(const EstimateState *state, uint32_t cell)
{
    const uint32_t samples = state->estimator->cells[cell].sample_count;
    const double remaining = estimate_required_samples(state, cell) - samples;
    if (!(remaining > 0.0))
        return samples;
    uint32_t length = max_u32(0x80000000U >> __builtin_clz(samples | 1), MIN_BATCH_SAMPLES);
    while (length > MIN_BATCH_SAMPLES && length > remaining && 16 * length > samples)
        length /= 2;
    return min_u32((samples / length + 1) * length, state->max_samples);
}

/* Returns the mean squared relative change. */
static float update_means(const EstimateState *state, uint32_t cell, uint32_t samples)
{
    const TileGrid *grid = &state->film->grid;
    const Tile tile = grid_make_tile(grid, cell, 1, 1);
    const float inverse_scale = (float)(state->inverse_scale / samples);
    float sum_of_squares = 0.0f;
    for (uint32_t y = 0; y < tile.height; y++) {
        size_t first = (size_t)(tile.y - grid->y + y) * grid->width + tile.x - grid->x;
        for (size_t pixel = first; pixel < first + tile.width; pixel++)
            for (size_t channel = 0; channel < 3; channel++) {
                float mean = (float)read_sum(state->film->sums + pixel * state->film->channel_count,
                                             state->film->channel_count, channel) *
                             inverse_scale;
                float *previous = &state->estimator->means[3 * pixel + channel];
                float change = (mean - *previous) / sqrtf(mean * mean + RELATIVE_ERROR_EPSILON);
                sum_of_squares += change * change;
                *previous = mean;
            }
    }
    return sum_of_squares / (3.0f * (float)tile_count_pixels(&tile));
}

static void update_cell_row(void *context, size_t row)
{
    const EstimateState *state = context;
    const uint32_t columns = state->film->grid.columns;
    for (uint32_t cell = (uint32_t)row * columns; cell < (row + 1) * columns; cell++) {
        CellError *estimate = &state->estimator->cells[cell];
        const uint32_t samples = state->film->cell_samples[cell];
        if (samples == estimate->sample_count || samples < compute_batch_end(state, cell))
            continue;
        /* A mean that goes from n samples to n + m changes by a variance of m / (n (n + m)). */
        estimate->weighted_variance +=
            update_means(state, cell, samples) * (float)estimate->sample_count * (float)samples;
        estimate->weight += estimate->sample_count > 0 ? samples - estimate->sample_count : 0;
        estimate->sample_count = samples;
    }
}

double error_estimator_update(ErrorEstimator *estimator, Film *film, float fixed_point_scale,
                              double threshold, uint32_t max_samples, ThreadPool *thread_pool,
                              uint32_t *target_samples)
{
    const TileGrid *grid = &film->grid;
    EstimateState state = {estimator, film, 1.0 / fixed_point_scale, threshold, max_samples};
    thread_pool_run(thread_pool, grid->rows, update_cell_row, &state);
    double total = 0.0;
    for (uint32_t cell = 0; cell < grid_count_cells(grid); cell++) {
        target_samples[cell] = compute_batch_end(&state, cell);
        total += grid_count_cell_pixels(grid, cell) *
                 fmax(estimate_required_samples(&state, cell), target_samples[cell]);
    }
    return total;
}
