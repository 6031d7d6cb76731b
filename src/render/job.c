#include "render/job.h"

#include "util/clock.h"

static constexpr double GPU_ONLY_SPEED_RATIO = 10.0;

void job_acquire_stage(RenderJob *job, JobStage stage)
{
    Renderer *renderer = job->renderer;
    pthread_mutex_lock(&renderer->lock);
    while (renderer->stage_release_counts[stage] < job->job_index ||
           renderer->stage_release_counts[STAGE_END] + MAX_CONCURRENT_JOBS <= job->job_index)
        pthread_cond_wait(&renderer->changed, &renderer->lock);
    pthread_mutex_unlock(&renderer->lock);
}

void job_release_stage(RenderJob *job, JobStage stage)
{
    job_acquire_stage(job, stage);
    pthread_mutex_lock(&job->renderer->lock);
    if (job->renderer->stage_release_counts[stage] == job->job_index)
        job->renderer->stage_release_counts[stage]++;
    pthread_cond_broadcast(&job->renderer->changed);
    pthread_mutex_unlock(&job->renderer->lock);
}

void job_release_stage_if_drained(RenderJob *job, JobStage stage)
{
    if (job->future_samples == 0.0 && tile_queue_is_empty(&job->queue))
        job_release_stage(job, stage);
}

void job_notify_all(RenderJob *job)
{
    pthread_mutex_lock(&job->renderer->lock);
    pthread_cond_broadcast(&job->renderer->changed);
    pthread_mutex_unlock(&job->renderer->lock);
}

void render_cancel(RenderJob *job)
{
    pthread_mutex_lock(&job->renderer->lock);
    job->cancelled = true;
    tile_queue_set_paused(&job->queue, true);
    pthread_cond_broadcast(&job->renderer->changed);
    pthread_mutex_unlock(&job->renderer->lock);
}

void job_set_error(RenderJob *job, const Error *error)
{
    pthread_mutex_lock(&job->renderer->lock);
    if (!job->failed)
        job->error = *error;
    job->failed = true;
    pthread_mutex_unlock(&job->renderer->lock);
    render_cancel(job);
}

void job_pause_if_requested(RenderJob *job)
{
    Renderer *renderer = job->renderer;
    pthread_mutex_lock(&renderer->lock);
    while (job->pause_requested && !job->cancelled) {
        if (!job->is_paused)
            pthread_cond_broadcast(&renderer->changed);
        job->is_paused = true;
        pthread_cond_wait(&renderer->changed, &renderer->lock);
    }
    job->is_paused = false;
    pthread_mutex_unlock(&renderer->lock);
}

void job_set_ended(RenderJob *job, bool is_complete)
{
    pthread_mutex_lock(&job->renderer->lock);
    job->ended = true;
    job->scene->running_job_count--;
    job->report.is_complete = is_complete;
    pthread_cond_broadcast(&job->renderer->changed);
    pthread_mutex_unlock(&job->renderer->lock);
}

void job_begin_sampling(RenderJob *job, double build_seconds)
{
    pthread_mutex_lock(&job->renderer->lock);
    if (job->first_sample_time == 0.0) {
        job->first_sample_time = clock_get_seconds();
        job->report.build_seconds += build_seconds;
    }
    pthread_mutex_unlock(&job->renderer->lock);
}

void job_merge_tile(RenderJob *job, const Tile *tile, TileStats counts, double gpu_seconds)
{
    film_merge(job->target_film, tile, gpu_seconds >= 0.0, job->renderer->thread_pool);
    pthread_mutex_lock(&job->renderer->lock);
    RenderReport *report = &job->report;
    if (job->target_film == &job->film) {
        *(gpu_seconds < 0.0 ? &report->cpu_samples : &report->gpu_samples) +=
            tile_count_samples(tile);
        report->dropped_samples += counts.dropped_count;
    }
    report->gpu_seconds += fmax(gpu_seconds, 0.0);
    report->rays += counts.ray_count;
    report->render_seconds = clock_get_seconds() - job->first_sample_time;
    pthread_mutex_unlock(&job->renderer->lock);
}

static double get_cpu_rate(RenderJob *job)
{
    return job->cpu_thread_rate * job->renderer->options.thread_count;
}

static double get_gpu_rate(RenderJob *job)
{
    double rate = 0.0;
    for (size_t gpu = 0; gpu < MAX_GPUS; gpu++)
        rate += job->gpus[gpu].rate;
    return rate;
}

ByteRange job_get_workload_section(RenderJob *job, SnapshotSection section)
{
    FrameSnapshot snapshot = {};
    if (job->ops->get_snapshot_sections)
        job->ops->get_snapshot_sections(job->frame_state, &snapshot);
    return snapshot.sections[section];
}

bool job_is_gpu_only(RenderJob *job)
{
    double cpu_rate = get_cpu_rate(job);
    return job->mode == MODE_CUDA || job->is_gpu_only ||
           (cpu_rate > 0.0 && get_gpu_rate(job) > GPU_ONLY_SPEED_RATIO * cpu_rate);
}

static double estimate_seconds(RenderJob *job, double samples)
{
    double rate = get_cpu_rate(job) + get_gpu_rate(job) + job->remote_rate;
    return rate > 0.0 ? samples / rate : INFINITY;
}

double job_estimate_iteration_seconds(RenderJob *job)
{
    return estimate_seconds(job, (double)tile_queue_count_available(&job->queue));
}

double job_estimate_remaining_seconds(RenderJob *job)
{
    double seconds = estimate_seconds(job, (double)tile_queue_count_available(&job->queue) +
                                               job->future_samples);
    return job->params.time_limit > 0.0 ? fmin(seconds, job->params.time_limit) : seconds;
}
