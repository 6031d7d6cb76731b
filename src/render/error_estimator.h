/* Estimates the error of each film cell from the difference between each batch of samples and the
 * earlier ones, for adaptive sampling.
 *
 * The metric is the root mean square, over a cell's pixels and channels, of the error divided by
 * sqrt(value^2 + 0.01). All pixels of a cell stop together, which avoids the darkening bias of
 * stopping each pixel on its own variance estimate. */
#pragma once

#include "render/film.h"

typedef struct CellError {
    float weighted_variance; /* the variance of one sample, times `weight` */
    uint32_t weight;         /* samples in the batches that were compared */
    uint32_t sample_count;   /* in `means` */
} CellError;

typedef struct ErrorEstimator {
    CellError *cells;
    float *means; /* three per pixel */
} ErrorEstimator;

/* Call error_estimator_free even if this fails. */
bool error_estimator_create(ErrorEstimator *estimator, const TileGrid *grid);
void error_estimator_free(ErrorEstimator *estimator);

/* Call with no tile in flight. Updates each cell that has finished a batch or has `max_samples`,
 * and sets its target to the end of its next batch, or to its current count if its error is below
 * `threshold`. So a target depends only on its cell's samples. Returns an estimate of the final
 * total sample count. */
double error_estimator_update(ErrorEstimator *estimator, Film *film, float fixed_point_scale,
                              double threshold, uint32_t max_samples, ThreadPool *thread_pool,
                              uint32_t *target_samples);
