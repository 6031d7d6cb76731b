#include "render/job_thread.h"

#include "render/iterations.h"
#include "render/job_denoise.h"
#include "render/workers.h"
#include "util/clock.h"

static void load_frame(RenderJob *job)
{
    job_acquire_stage(job, STAGE_PREPARE);
    const double start = clock_get_seconds();
    Error error;
    if (job->ops->load && !job->ops->load(job->frame_state, &job->cancelled, &error))
        job_set_error(job, &error);
    pthread_mutex_lock(&job->renderer->lock);
    job->report.load_seconds = clock_get_seconds() - start;
    job->is_loaded = true;
    pthread_cond_broadcast(&job->renderer->changed);
    pthread_mutex_unlock(&job->renderer->lock);
}

static void prepare_frame(RenderJob *job)
{
    load_frame(job);
    job_acquire_stage(job, job->layout.depends_on_previous_frame ? STAGE_END : STAGE_PREPARE);
    double start = clock_get_seconds();
    Error error;
    if ((job->simulates_on_gpu && !renderer_select_first_gpu(job->renderer, &error)) ||
        (job->ops->prepare && !job->ops->prepare(job->frame_state, &job->cancelled, &error)))
        job_set_error(job, &error);
    job->is_prepared = !job->cancelled;
    if (job->is_prepared && job->params.hash_seed)
        job->scene_hash = job->ops->hash_scene(job->scene_hash, job->scene);
    pthread_mutex_lock(&job->renderer->lock);
    job->report.build_seconds = clock_get_seconds() - start;
    pthread_mutex_unlock(&job->renderer->lock);
    job_release_stage(job, STAGE_PREPARE);
}

static void *run_gpu_thread(void *context)
{
    RenderJob *job = context;
    gpu_worker_run(job);
    job->gpu_is_starting = false;
    return nullptr;
}

static void *run_remote_thread(void *context)
{
    RenderJob *job = context;
    job->params.remote_hooks->dispatch_tiles(job->params.remote_hooks->context, job);
    return nullptr;
}

static void run_hybrid(RenderJob *job)
{
    Renderer *renderer = job->renderer;
    pthread_t gpu_thread;
    job->is_gpu_only = renderer->gpu_only_workload == job->ops;
    if (job->is_gpu_only) {
        gpu_worker_run(job);
    } else if (pthread_create(&gpu_thread, nullptr, run_gpu_thread, job) == 0) {
        cpu_worker_run(job);
        job_notify_all(job);
        job_release_stage_if_drained(job, STAGE_CPU);
        pthread_join(gpu_thread, nullptr);
    }
    const bool has_requeued_tiles =
        tile_queue_count_available(&job->queue) > 0; /* from a failed GPU */
    renderer->gpu_only_workload = !has_requeued_tiles && job_is_gpu_only(job) ? job->ops : nullptr;
    job->is_gpu_only = false;
    for (size_t gpu = 0; has_requeued_tiles && gpu < MAX_GPUS; gpu++)
        job->gpus[gpu].rate = 0.0;
    if (has_requeued_tiles)
        cpu_worker_run(job);
}

/* Runs until the queue is empty and every tile is merged. */
static void run_iteration(RenderJob *job)
{
    pthread_t remote_thread;
    const RemoteTileHooks *remote = job->params.remote_hooks;
    const bool has_remote_thread =
        remote && remote->dispatch_tiles && job->target_film == &job->film &&
        pthread_create(&remote_thread, nullptr, run_remote_thread, job) == 0;
    if (job->mode == MODE_HYBRID)
        run_hybrid(job);
    else if (job->mode == MODE_CUDA)
        gpu_worker_run(job);
    else
        cpu_worker_run(job);
    job_release_stage_if_drained(job, STAGE_CPU);
    if (!remote || !remote->plan_iteration) /* otherwise the coordinator requests the results */
        cpu_worker_flush(job);
    if (has_remote_thread)
        pthread_join(remote_thread, nullptr);
}

static void select_aov(RenderJob *job, Aov aov)
{
    job->target_film = aov == AOV_BEAUTY ? &job->film : &job->aov_films[aov];
    job->cpu_thread_rate = 0.0;
    for (size_t gpu = 0; gpu < MAX_GPUS; gpu++)
        job->gpus[gpu].rate = 0.0;
    if (job->ops->select_aov)
        job->ops->select_aov(job->frame_state, aov);
}

/* Returns whether the image is complete. */
static bool render_beauty(RenderJob *job)
{
    select_aov(job, AOV_BEAUTY);
    const RemoteTileHooks *remote = job->params.remote_hooks;
    while (remote && remote->plan_iteration ? remote->plan_iteration(remote->context, job)
                                            : job_plan_iteration(job)) {
        if (job->cancelled)
            return false;
        run_iteration(job);
        job_pause_if_requested(job);
    }
    return true;
}

/* AOVs are rendered first, so that an interrupted image has them too. */
void *job_run(void *context)
{
    RenderJob *job = context;
    const RemoteTileHooks *remote = job->params.remote_hooks;
    if (remote && remote->begin_frame)
        remote->begin_frame(remote->context, job);
    prepare_frame(job);
    for (Aov aov = AOV_BEAUTY + 1; aov < AOV_COUNT && !job->cancelled; aov++)
        if (job->params.aov_mask & 1U << aov) {
            select_aov(job, aov);
            job_plan_aov(job, aov);
            run_iteration(job);
        }
    const bool is_complete = job->is_prepared && render_beauty(job) && !job->failed;
    cpu_worker_flush(job);
    for (JobStage stage = STAGE_CPU; stage <= STAGE_END; stage++)
        job_release_stage(job, stage);
    Error error;
    if (job->params.denoise && !job->failed && !job->discarded && !job_denoise(job, &error))
        job_set_error(job, &error);
    job_set_ended(job, is_complete);
    return nullptr;
}
