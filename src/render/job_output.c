/* Reads a job's images and progress. */
#include "render/film_resolve.h"
#include "render/job.h"

void render_read_linear(RenderJob *job, float *rgb)
{
    job->ops->read_linear(job->frame_state, job->output_film, rgb);
}

void render_read_srgb(RenderJob *job, uint8_t *pixels, int channels)
{
    job->ops->read_srgb(job->frame_state, job->output_film, pixels, channels);
}

void render_read_alpha(RenderJob *job, float *alpha)
{
    const size_t pixel_count = (size_t)job->params.crop.width * job->params.crop.height;
    if (job->layout.has_transparency)
        film_resolve_channels(job->output_film, job->layout.fixed_point_scale, 3, 1,
                              job->renderer->thread_pool, alpha);
    for (size_t i = 0; i < pixel_count; i++)
        alpha[i] = job->layout.has_transparency ? saturate_float(1.0f - alpha[i]) : 1.0f;
}

void render_read_aov(RenderJob *job, Aov aov, void *values)
{
    assert(render_has_aov(job, aov));
    job->ops->read_aov(job->frame_state, aov, &job->aov_films[aov], values);
}

Rectangle render_get_region(const RenderJob *job)
{
    return job->params.crop;
}

bool render_has_aov(const RenderJob *job, Aov aov)
{
    return job->params.aov_mask & 1U << aov;
}

bool render_has_transparency(const RenderJob *job)
{
    return job->layout.has_transparency;
}

const TileGrid *render_get_grid(const RenderJob *job)
{
    return &job->film.grid;
}

double render_count_samples(RenderJob *job, CellCounts *cell_counts)
{
    const TileGrid *cells = &job->film.grid;
    return (double)film_count_samples(&job->film, cell_counts) / cells->width / cells->height /
           max_u32(job->layout.tile_samples_per_sample, 1);
}

double render_get_progress(RenderJob *job)
{
    if (render_wait(job, 0.0) && job->report.is_complete)
        return 1.0;
    double expected = job->expected_samples;
    return expected > 0.0 ? fmin((double)film_count_samples(&job->film, nullptr) / expected, 0.9999)
                          : 0.0;
}

const BodyState *render_get_bodies(RenderJob *job)
{
    return job_get_workload_section(job, SNAPSHOT_BODIES).start;
}
