#include "render/job_denoise.h"

#include "render/film_resolve.h"
#include "util/memory.h"

#include <stdlib.h>

/* On a transparent background, the shadow catcher's noise is only in the transparency channel. */
static bool denoise_transparency(RenderJob *job, DenoiserInput input, Error *error)
{
    const size_t pixel_count = (size_t)input.width * input.height;
    float *values = input.color;
    film_resolve_channels(&job->film, job->layout.fixed_point_scale, 3, 1, nullptr, values);
    for (size_t i = 3 * pixel_count; i-- > 0;)
        values[i] = saturate_float(values[i / 3]);
    if (!denoiser_run(job->renderer->denoiser, input, &job->discarded, error))
        return false;
    for (size_t i = 0; i < pixel_count; i++)
        values[i] = values[3 * i + 1];
    film_store_channels(&job->denoised_film, job->layout.fixed_point_scale, 3, 1, values);
    return true;
}

static bool denoise_into_film(RenderJob *job, DenoiserInput input, Error *error)
{
    film_resolve_linear(&job->film, job->layout.fixed_point_scale, job->renderer->thread_pool,
                        input.color);
    if (!film_create(&job->denoised_film, job->film.grid, job->film.channel_count, error) ||
        !denoiser_run(job->renderer->denoiser, input, &job->discarded, error))
        return false;
    film_store_channels(&job->denoised_film, job->layout.fixed_point_scale, 0, 3, input.color);
    return !film_has_transparency(&job->film) || denoise_transparency(job, input, error);
}

bool job_denoise(RenderJob *job, Error *error)
{
    const TileGrid *cells = &job->film.grid;
    const size_t value_count = 3 * (size_t)cells->width * cells->height;
    if (film_count_samples(&job->film, nullptr) == 0)
        return true;
    float *color = array_allocate(3 * value_count, sizeof(float));
    if (!color)
        return error_set_out_of_memory(error);
    float *albedo = color + value_count, *normal = albedo + value_count;
    render_read_aov(job, AOV_DENOISING_ALBEDO, albedo);
    render_read_aov(job, AOV_DENOISING_NORMAL, normal);
    bool ok = denoise_into_film(
        job, (DenoiserInput){cells->width, cells->height, color, albedo, normal}, error);
    free(color);
    if (ok)
        job->output_film = &job->denoised_film;
    return ok;
}
