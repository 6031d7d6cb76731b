/* Creates, waits for and destroys render jobs. */
#include "render/job_snapshot.h"
#include "render/job_thread.h"
#include "render/workers.h"
#include "util/clock.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_REMOTE_PASS_SAMPLES = 1 << 16 };

static void destroy_job(RenderJob *job)
{
    free(job->scratch);
    tile_queue_destroy(&job->queue);
    error_estimator_free(&job->estimator);
    film_free(&job->film);
    film_free(&job->denoised_film);
    for (Aov aov = 0; aov < AOV_COUNT; aov++)
        film_free(&job->aov_films[aov]);
    job->ops->close_frame(job->frame_state);
    render_context_close(job->owned_context);
    free(job);
}

static bool start_job_thread(RenderJob *job, Error *error)
{
    Renderer *renderer = job->renderer;
    pthread_mutex_lock(&renderer->lock);
    job->job_index = renderer->started_job_count;
    bool started = pthread_create(&job->thread, nullptr, job_run, job) == 0;
    job->scene->running_job_count += started;
    renderer->started_job_count += started;
    pthread_mutex_unlock(&renderer->lock);
    if (job->job_index == 1 &&
        job->mode == MODE_HYBRID) /* a second job suggests that more will follow */
        renderer_start_gpu(renderer, true);
    return started || error_set(error, "a thread could not be started");
}

/* Fills unset parameters from the scene, and validates them. */
static bool resolve_frame_params(FrameParams *params, const RenderContext *context, Error *error)
{
    const Scene *scene = context->scene;
    if (params->number > scene_get_max_frame(scene))
        return error_set(error, "there is no frame %u; the last is %u", params->number,
                         scene_get_max_frame(scene));
    params->width = params->width ? params->width : scene->width;
    params->height = params->height ? params->height : scene->height;
    params->samples = params->samples ? params->samples : scene->samples;
    Rectangle *crop = &params->crop;
    if (crop->width == 0)
        *crop = (Rectangle){0, 0, params->width, params->height};
    if (crop->height == 0 || (uint64_t)crop->x + crop->width > params->width ||
        (uint64_t)crop->y + crop->height > params->height)
        return error_set(error, "the crop %ux%u+%u+%u is not within the image, which is %ux%u",
                         crop->width, crop->height, crop->x, crop->y, params->width,
                         params->height);
    if (params->denoise)
        params->aov_mask |= 1U << AOV_DENOISING_ALBEDO | 1U << AOV_DENOISING_NORMAL;
    if (params->aov_mask && !context->ops->select_aov)
        return error_set(error, "a fractal has no layers, and cannot be denoised");
    return !params->denoise || renderer_open_denoiser(context->renderer, error);
}

static bool create_films(RenderJob *job, Error *error)
{
    const RenderOptions *options = &job->renderer->options;
    const FrameSnapshot *resumed = job->params.snapshot;
    const uint32_t width = max_u32(options->tile_width >> job->layout.cell_halvings, 1),
                   height = max_u32(options->tile_height >> job->layout.cell_halvings, 1);
    TileGrid cells = grid_create(job->layout.area, resumed ? resumed->cell_width : width,
                                 resumed ? resumed->cell_height : height);
    job->output_film = &job->film;
    job->scratch = calloc((size_t)options->thread_count, sizeof *job->scratch);
    if (!tile_queue_init(&job->queue, cells, job->preview) || !job->scratch)
        return error_set_out_of_memory(error);
    if (job->params.remote_hooks) /* a tile's message size is independent of its sample count */
        job->queue.max_pass_samples = MAX_REMOTE_PASS_SAMPLES;
    if (job->params.noise_threshold > 0.0 && job->layout.channel_count == 0)
        return error_set(error,
                         "a Buddhabrot has no per-tile noise estimate; limit its time or samples");
    if (job->params.noise_threshold > 0.0 && job->layout.channel_count >= 3 &&
        !error_estimator_create(&job->estimator, &cells))
        return error_set_out_of_memory(error);
    for (Aov aov = AOV_BEAUTY + 1; aov < AOV_COUNT; aov++)
        if ((job->params.aov_mask & 1U << aov) &&
            !film_create(&job->aov_films[aov], cells, 3, error))
            return false;
    return film_create(&job->film, cells, job->layout.channel_count, error) &&
           (!resumed || job_restore_snapshot(job, resumed, error));
}

RenderJob *render_context_start_job(RenderContext *context, FrameParams params, Error *error)
{
    if (!resolve_frame_params(&params, context, error))
        return nullptr;
    RenderJob *job = calloc(1, sizeof *job);
    if (!job) {
        error_set_out_of_memory(error);
        return nullptr;
    }
    job->renderer = context->renderer;
    job->ops = context->ops;
    job->params = params;
    job->scene = context->scene;
    job->scene_hash = params.hash_seed ? *params.hash_seed : 0;
    job->frame_state = job->ops->open_frame(context->workload_state, &params, &job->layout, error);
    if (!job->frame_state) {
        free(job);
        return nullptr;
    }
    job->mode = job->layout.gpu_only ? MODE_CUDA : job->renderer->options.mode;
    job->layout.depends_on_previous_frame |=
        params.time_limit > 0.0 || params.noise_threshold > 0.0;
    job->simulates_on_gpu = context->simulates_on_gpu;
    job->preview = context->preview;
    if (create_films(job, error) && start_job_thread(job, error))
        return job;
    destroy_job(job);
    return nullptr;
}

RenderJob *render_start(Renderer *renderer, Scene *scene, FrameParams params, Error *error)
{
    RenderContext *context = render_context_open(renderer, scene, (RenderContextOptions){}, error);
    RenderJob *job = context ? render_context_start_job(context, params, error) : nullptr;
    if (job)
        job->owned_context = context;
    else
        render_context_close(context);
    return job;
}

bool render_wait(RenderJob *job, double seconds)
{
    double deadline_seconds = clock_get_seconds() + seconds;
    Renderer *renderer = job->renderer;
    pthread_mutex_lock(&renderer->lock);
    while (!job->ended && renderer_wait_for_change(renderer, deadline_seconds))
        continue;
    bool ended = job->ended;
    pthread_mutex_unlock(&renderer->lock);
    return ended;
}

void render_wait_until_loaded(RenderJob *job)
{
    pthread_mutex_lock(&job->renderer->lock);
    while (!job->is_loaded)
        pthread_cond_wait(&job->renderer->changed, &job->renderer->lock);
    pthread_mutex_unlock(&job->renderer->lock);
}

uint32_t render_get_scene_hash(const RenderJob *job)
{
    return job->scene_hash;
}

static void format_device_names(const RenderJob *job, RenderReport *report)
{
    char processor[64] = "";
    pthread_mutex_lock(&job->renderer->lock);
    const bool has_gpu = job->renderer->gpu_status == GPU_READY;
    pthread_mutex_unlock(&job->renderer->lock);
    bool on_gpu = has_gpu && (report->gpu_samples > 0 || job->simulates_on_gpu);
    bool on_cpu = report->cpu_samples > 0 || (!on_gpu && job->mode != MODE_CUDA);
    if (on_cpu)
        isa_describe_processor(job->renderer->isa, processor, sizeof processor);
    snprintf(report->device, sizeof report->device, "%s%s%.160s", processor,
             on_cpu && on_gpu ? " + " : "", on_gpu ? job->renderer->gpu_name : "");
}

void render_get_report(RenderJob *job, RenderReport *report)
{
    pthread_mutex_lock(&job->renderer->lock);
    *report = job->report;
    pthread_mutex_unlock(&job->renderer->lock);
    report->samples = render_count_samples(job, nullptr);
    format_device_names(job, report);
}

bool render_finish(RenderJob *job, RenderReport *report, Error *error)
{
    render_wait(job, INFINITY);
    render_get_report(job, report);
    TileStats totals = {report->rays, report->dropped_samples};
    if (report->render_seconds > 0.0)
        job->ops->get_frame_stats(job->frame_state, &job->film, totals, report->render_seconds,
                                  &report->stats);
    if (job->failed)
        *error = job->error;
    return !job->failed;
}

void render_free(RenderJob *job)
{
    if (!job)
        return;
    job->discarded = true;
    render_cancel(job);
    pthread_join(job->thread, nullptr);
    destroy_job(job);
}
