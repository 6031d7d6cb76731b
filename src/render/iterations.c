#include "render/iterations.h"

#include "util/clock.h"

enum {
    MAX_AOV_SAMPLES = 16,
    MAX_SAMPLE_GROWTH = 3, /* a timed iteration adds at most this multiple of the samples so far */
};

static void set_target_samples(RenderJob *job, uint32_t samples)
{
    for (uint32_t cell = 0; cell < grid_count_cells(&job->queue.grid); cell++)
        job->queue.target_samples[cell] = samples;
}

static double get_pixel_count(const RenderJob *job)
{
    return (double)job->film.grid.width * job->film.grid.height;
}

void job_plan_aov(RenderJob *job, Aov aov)
{
    set_target_samples(job,
                       aov_is_unfiltered(aov) ? 1 : min_u32(job->layout.samples, MAX_AOV_SAMPLES));
    job->future_samples = get_pixel_count(job) * job->layout.samples;
    tile_queue_fill(&job->queue, job->aov_films[aov].cell_samples, INFINITY);
}

/* Lowers the target sample counts to fit the time limit, at the previous iteration's rate. Every
 * pixel gets at least one sample. Returns the samples that fit in the remaining time. */
static double clamp_targets_to_time(RenderJob *job, double done_samples, double *deadline)
{
    const uint32_t *cell_samples = job->film.cell_samples,
                   cell_count = grid_count_cells(&job->queue.grid);
    uint32_t *targets = job->queue.target_samples, min_samples = UINT32_MAX, max_samples = 0;
    double pixel_count = 0.0, now = clock_get_seconds(), sample_budget = INFINITY;
    for (uint32_t cell = 0; cell < cell_count; cell++) {
        max_samples = max_u32(max_samples, cell_samples[cell]);
        if (cell_samples[cell] < targets[cell]) {
            min_samples = min_u32(min_samples, cell_samples[cell]);
            pixel_count += grid_count_cell_pixels(&job->queue.grid, cell);
        }
    }
    double extra_samples = 1.0;
    if (job->first_sample_time > 0.0 && job->iteration_start_time > 0.0 && min_samples > 0) {
        double end = job->first_sample_time + job->params.time_limit;
        sample_budget = fmax(end - now, 0.0) * (done_samples - job->iteration_start_samples + 1.0) /
                        (now - job->iteration_start_time);
        extra_samples = fmin(fmax(floor(sample_budget / pixel_count),
                                  done_samples == job->iteration_start_samples && now < end),
                             (double)MAX_SAMPLE_GROWTH * min_samples);
        if (job->layout.channel_count > 0)
            *deadline = end;
        else /* tiles do not map to pixels, so all need equal sample counts */
            extra_samples = fmax(extra_samples, (double)max_samples - min_samples);
    }
    for (uint32_t cell = 0; cell < cell_count; cell++)
        targets[cell] = (uint32_t)fmin(targets[cell], min_samples + extra_samples);
    return sample_budget;
}

bool job_plan_iteration(RenderJob *job)
{
    const FrameParams *params = &job->params;
    double total_samples = get_pixel_count(job) * job->layout.samples, deadline = INFINITY;
    if (job->estimator.cells)
        total_samples = error_estimator_update(
            &job->estimator, &job->film, job->layout.fixed_point_scale, params->noise_threshold,
            job->layout.samples, job->renderer->thread_pool, job->queue.target_samples);
    else
        set_target_samples(job, job->layout.samples);
    const double done_samples = (double)film_count_samples(&job->film, nullptr);
    if (params->time_limit > 0.0)
        total_samples =
            fmin(total_samples, done_samples + clamp_targets_to_time(job, done_samples, &deadline));
    job->iteration_start_time = clock_get_seconds();
    job->iteration_start_samples = done_samples;
    const double queued_samples =
        (double)tile_queue_fill(&job->queue, job->film.cell_samples, deadline);
    job->future_samples = fmax(total_samples - done_samples - queued_samples, 0.0);
    job->expected_samples = done_samples + queued_samples + job->future_samples;
    return queued_samples > 0.0;
}
