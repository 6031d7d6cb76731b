/* Initialises CUDA in the background.
 *
 * That takes longer than many renders, and delays process exit once it has begun. A hybrid renderer
 * therefore waits briefly, during which the CPU may find that the job is short. */
#include "render/workers.h"

#include "util/clock.h"

#include <stdio.h>

static constexpr double HYBRID_START_DELAY_SECONDS = 0.015;

/* Divides the visible GPUs among the local ranks. Surplus ranks use only the CPU, except in cuda
 * mode, where they share a GPU. */
static GpuStatus assign_gpus(Renderer *renderer, Error *error)
{
    const RenderOptions *options = &renderer->options;
    bool is_present = false;
    const int visible_count = gpu_count_devices(&is_present, error),
              rank_count = options->local_rank_count;
    if (visible_count == 0)
        return is_present ? GPU_FAILED : GPU_ABSENT;
    const int candidate_count = options->gpu_count > 0
                                    ? options->gpu_count
                                    : (int)min_u32((uint32_t)visible_count, MAX_GPUS);
    const int first =
        options->mode == MODE_CUDA ? options->local_rank % candidate_count : options->local_rank;
    for (int i = first; i < candidate_count; i += rank_count) {
        const int device = options->gpu_count > 0 ? options->gpus[i] : i;
        if (device < 0 || device >= visible_count) {
            error_set(error, "there is no GPU %d; the last is %d", device, visible_count - 1);
            return GPU_FAILED;
        }
        renderer->gpus[renderer->gpu_count++].device = device;
    }
    if (renderer->gpu_count == 0)
        error_set(error, "no GPU can be used: all are assigned to other ranks");
    return renderer->gpu_count > 0 ? GPU_READY : GPU_ABSENT;
}

static GpuStatus open_first_gpu(Renderer *renderer, Error *error)
{
    GpuStatus status = assign_gpus(renderer, error);
    if (status != GPU_READY)
        return status;
    Gpu *first = renderer->gpus[0].pipelines[0] = gpu_open(renderer->gpus[0].device, error);
    if (first && renderer->gpu_count > 1)
        snprintf(renderer->gpu_name, sizeof renderer->gpu_name, "%.120s and %u more",
                 gpu_get_name(first), renderer->gpu_count - 1);
    else if (first)
        snprintf(renderer->gpu_name, sizeof renderer->gpu_name, "%.120s", gpu_get_name(first));
    return first ? GPU_READY : GPU_FAILED;
}

static void *run_init_thread(void *context)
{
    Renderer *renderer = context;
    pthread_mutex_lock(&renderer->lock);
    while (!renderer->is_closing && clock_get_seconds() < renderer->gpu_start_time)
        renderer_wait_for_change(renderer, renderer->gpu_start_time);
    bool should_open = !renderer->is_closing;
    pthread_mutex_unlock(&renderer->lock);
    if (!should_open)
        return nullptr;

    const GpuStatus status = open_first_gpu(renderer, &renderer->gpu_error);
    pthread_mutex_lock(&renderer->lock);
    renderer->gpu_status = status;
    pthread_cond_broadcast(&renderer->changed);
    pthread_mutex_unlock(&renderer->lock);
    return nullptr;
}

void renderer_start_gpu(Renderer *renderer, bool is_required)
{
    pthread_mutex_lock(&renderer->lock);
    renderer->gpu_start_time = is_required ? 0.0 : clock_get_seconds() + HYBRID_START_DELAY_SECONDS;
    pthread_cond_broadcast(&renderer->changed);
    if (renderer->gpu_status == GPU_NOT_STARTED) {
        renderer->has_gpu_init_thread =
            pthread_create(&renderer->gpu_init_thread, nullptr, run_init_thread, renderer) == 0;
        renderer->gpu_status = renderer->has_gpu_init_thread ? GPU_STARTING : GPU_FAILED;
        if (!renderer->has_gpu_init_thread)
            error_set(&renderer->gpu_error, "no GPU can be used: a thread could not be started");
    }
    pthread_mutex_unlock(&renderer->lock);
}

void renderer_postpone_gpu(Renderer *renderer)
{
    pthread_mutex_lock(&renderer->lock);
    if (renderer->gpu_start_time > 0.0)
        renderer->gpu_start_time = INFINITY;
    pthread_mutex_unlock(&renderer->lock);
}

void renderer_stop_gpu(Renderer *renderer)
{
    pthread_mutex_lock(&renderer->lock);
    renderer->is_closing = true;
    pthread_cond_broadcast(&renderer->changed);
    pthread_mutex_unlock(&renderer->lock);
    if (renderer->has_gpu_init_thread)
        pthread_join(renderer->gpu_init_thread, nullptr);
    for (size_t gpu = 0; gpu < renderer->gpu_count; gpu++)
        for (size_t i = 0; i < MAX_CONCURRENT_JOBS; i++)
            gpu_close(renderer->gpus[gpu].pipelines[i]);
}

bool renderer_select_first_gpu(const Renderer *renderer, Error *error)
{
    return gpu_select(renderer->gpus[0].device, error);
}
