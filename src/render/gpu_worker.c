#include "render/workers.h"

#include "render/gpu_scheduler.h"
#include "util/clock.h"

#include <stdio.h>

/* Time of the GPU's upload and LBVH build, as a fraction of the CPU's BVH build time. */
static constexpr double GPU_SETUP_COST_RATIO = 0.5;

/* CUDA's initialisation time, and its total overhead including shutdown. */
static constexpr double CUDA_START_SECONDS = 0.15;
static constexpr double CUDA_OVERHEAD_SECONDS = 0.3;

static constexpr double POLL_SECONDS = 0.002;

/* Returns GPU_STARTING on timeout, or if the tile queue empties first. */
static GpuStatus wait_for_gpu(RenderJob *job, double seconds)
{
    Renderer *renderer = job->renderer;
    double deadline_seconds = clock_get_seconds() + seconds;
    pthread_mutex_lock(&renderer->lock);
    while (renderer->gpu_status == GPU_STARTING && tile_queue_count_available(&job->queue) > 0 &&
           renderer_wait_for_change(renderer, deadline_seconds))
        continue;
    GpuStatus status = renderer->gpu_status;
    pthread_mutex_unlock(&renderer->lock);
    return status;
}

/* Fatal only in cuda mode: the other devices can finish a hybrid job. */
static void report_gpu_error(RenderJob *job, const Error *error)
{
    if (job->mode == MODE_CUDA) {
        job_set_error(job, error);
        return;
    }
    pthread_mutex_lock(&job->renderer->lock);
    snprintf(job->report.warning, sizeof job->report.warning, "%s", error->message);
    pthread_mutex_unlock(&job->renderer->lock);
}

typedef struct GpuTask {
    RenderJob *job;
    double build_seconds;
    uint32_t device_index;
    bool has_thread;
    pthread_t thread;
} GpuTask;

static void *run_gpu_task(void *context)
{
    const GpuTask *task = context;
    RenderJob *job = task->job;
    const GpuSlot *slot = &job->renderer->gpus[task->device_index];
    Error error;
    if (job->gpus[task->device_index].is_unusable ||
        (slot->has_failed && job->mode == MODE_HYBRID) ||
        gpu_render_tiles(job, task->device_index, task->build_seconds, &error))
        return nullptr;
    job->gpus[task->device_index].is_unusable = true;
    job->gpus[task->device_index].rate = 0.0;
    error_set(&error, "GPU %d%s: %s", slot->device,
              job->mode == MODE_HYBRID ? " left its tiles to the other devices" : "",
              error.message);
    report_gpu_error(job, &error);
    return nullptr;
}

static void run_gpu_tasks(RenderJob *job, double build_seconds)
{
    job_acquire_stage(job, STAGE_GPU);
    GpuTask tasks[MAX_GPUS];
    const uint32_t count = job_get_gpu_count(job);
    for (uint32_t i = 0; i < count; i++) {
        GpuTask *task = &tasks[i];
        *task = (GpuTask){job, build_seconds, .device_index = i};
        task->has_thread =
            i + 1 < count && pthread_create(&task->thread, nullptr, run_gpu_task, task) == 0;
        if (!task->has_thread)
            run_gpu_task(task);
    }
    for (uint32_t i = 0; i < count; i++)
        if (tasks[i].has_thread)
            pthread_join(tasks[i].thread, nullptr);
}

/* Whether work will remain after `delay` seconds plus the GPU's BVH build. */
static bool should_use_gpu(RenderJob *job, double delay)
{
    pthread_mutex_lock(&job->renderer->lock);
    delay += job->ops->gpu_prepare && !job->gpu_is_prepared
                 ? GPU_SETUP_COST_RATIO * job->report.build_seconds
                 : 0.0;
    pthread_mutex_unlock(&job->renderer->lock);
    return tile_queue_count_available(&job->queue) > 0 &&
           job_estimate_remaining_seconds(job) > delay;
}

/* In hybrid mode, skips preparation for a GPU that is absent or would be ready too late. */
static bool should_prepare(RenderJob *job)
{
    if (job->mode == MODE_CUDA)
        return tile_queue_count_available(&job->queue) > 0;
    for (bool is_requested = false; tile_queue_count_available(&job->queue) > 0;) {
        GpuStatus status = wait_for_gpu(job, POLL_SECONDS);
        if (status != GPU_STARTING)
            return status == GPU_READY && should_use_gpu(job, 0.0);
        if (is_requested) { /* a missing driver would have been reported by now */
            job->gpu_is_starting = true;
            return true;
        }
        if (job->cpu_thread_rate == 0.0)
            continue;
        is_requested = should_use_gpu(job, CUDA_OVERHEAD_SECONDS);
        if (is_requested)
            renderer_start_gpu(job->renderer, true);
        else
            renderer_postpone_gpu(job->renderer);
    }
    renderer_postpone_gpu(job->renderer);
    return false;
}

/* Uses a separate thread pool, since in hybrid mode the renderer's threads are tracing. */
static bool prepare_on_host(RenderJob *job, Error *error)
{
    if (!job->ops->gpu_prepare || job->gpu_is_prepared)
        return true;
    bool is_idle = job->mode == MODE_CUDA && wait_for_gpu(job, 0.0) == GPU_STARTING;
    ThreadPool *build_pool = thread_pool_create(job->renderer->options.thread_count);
    bool ok = build_pool ? job->ops->gpu_prepare(job->frame_state, build_pool,
                                                 is_idle ? CUDA_START_SECONDS : 0.0, error)
                         : error_set_out_of_memory(error);
    thread_pool_destroy(build_pool);
    job->gpu_is_prepared = ok;
    return ok;
}

void gpu_worker_run(RenderJob *job)
{
    if (job->gpu_is_unusable)
        return;
    Error error;
    bool is_prepared = should_prepare(job);
    double start = clock_get_seconds();
    if (is_prepared && !prepare_on_host(job, &error)) {
        job->gpu_is_unusable = true;
        report_gpu_error(job, &error);
        return;
    }
    double build_seconds = clock_get_seconds() - start;

    /* Faults in the film's pages and starts the pool's threads before the first tile. */
    if (job->mode == MODE_CUDA && wait_for_gpu(job, 0.0) == GPU_STARTING)
        film_clear_unset(job->target_film, job->renderer->thread_pool);
    GpuStatus status = wait_for_gpu(job, INFINITY);
    bool is_required = job->mode == MODE_CUDA;
    if (status == GPU_READY && is_prepared && tile_queue_count_available(&job->queue) > 0)
        run_gpu_tasks(job, build_seconds);
    else if (status == GPU_FAILED || (status == GPU_ABSENT && is_required))
        report_gpu_error(job, &job->renderer->gpu_error);
}
