#include "render/workers.h"

#include "util/clock.h"

#include <stdlib.h>

RenderOptions render_get_default_options()
{
    return (RenderOptions){.mode = MODE_HYBRID,
                           .sampler = SAMPLER_SOBOL,
                           .thread_count =
                               (int)min_u32(get_available_core_count(), THREAD_POOL_MAX_THREADS),
                           .tile_width = 32,
                           .tile_height = 32,
                           .block_width = 32,
                           .block_height = 4,
                           .gpu_percent = 100,
                           .local_rank_count = 1};
}

static bool validate_options(const RenderOptions *options, Error *error)
{
    uint64_t block_threads = (uint64_t)options->block_width * options->block_height;
    if (options->thread_count < 1 || options->thread_count > THREAD_POOL_MAX_THREADS)
        return error_set(error, "threads must be from 1 to %d, not %d", THREAD_POOL_MAX_THREADS,
                         options->thread_count);
    if (options->gpu_count < 0 || options->gpu_count > MAX_GPUS)
        return error_set(error, "gpu_count must be from 0 to %d, not %d", MAX_GPUS,
                         options->gpu_count);
    if (options->tile_width == 0 || options->tile_height == 0)
        return error_set(error, "a tile must be at least 1x1");
    if (block_threads == 0 || block_threads > RENDER_MAX_BLOCK_THREADS)
        return error_set(error, "a block must have from 1 to %d threads", RENDER_MAX_BLOCK_THREADS);
    return true;
}

Renderer *renderer_open(const RenderOptions *options, Error *error)
{
    Isa isa = ISA_BASELINE;
    if (!validate_options(options, error) || !isa_select(options->instruction_set, &isa, error))
        return nullptr;
    Renderer *renderer = malloc(sizeof *renderer);
    ThreadPool *thread_pool = thread_pool_create(options->thread_count);
    if (!renderer || !thread_pool) {
        free(renderer);
        thread_pool_destroy(thread_pool);
        error_set_out_of_memory(error);
        return nullptr;
    }
    *renderer = (Renderer){.options = *options, .isa = isa, .thread_pool = thread_pool};
    pthread_mutex_init(&renderer->lock, nullptr);
    pthread_cond_init(&renderer->changed, nullptr);
    if (options->mode != MODE_CPU)
        renderer_start_gpu(renderer, options->mode == MODE_CUDA);
    return renderer;
}

void renderer_close(Renderer *renderer)
{
    if (!renderer)
        return;
    renderer_stop_gpu(renderer);
    denoiser_close(renderer->denoiser);
    thread_pool_destroy(renderer->thread_pool);
    pthread_cond_destroy(&renderer->changed);
    pthread_mutex_destroy(&renderer->lock);
    free(renderer);
}

bool renderer_wait_for_change(Renderer *renderer, double deadline_seconds)
{
    struct timespec deadline = clock_to_timespec(deadline_seconds);
    return !pthread_cond_clockwait(&renderer->changed, &renderer->lock, CLOCK_MONOTONIC, &deadline);
}

bool renderer_open_denoiser(Renderer *renderer, Error *error)
{
    if (!renderer->denoiser)
        renderer->denoiser = denoiser_open(renderer->options.thread_count, error);
    return renderer->denoiser != nullptr;
}

const RenderOptions *renderer_get_options(const Renderer *renderer)
{
    return &renderer->options;
}

ThreadPool *renderer_get_thread_pool(Renderer *renderer)
{
    return renderer->thread_pool;
}

bool renderer_has_gpu(Renderer *renderer, Error *error)
{
    renderer_start_gpu(renderer, true);
    pthread_mutex_lock(&renderer->lock);
    while (renderer->gpu_status == GPU_STARTING)
        pthread_cond_wait(&renderer->changed, &renderer->lock);
    bool is_ready = renderer->gpu_status == GPU_READY;
    pthread_mutex_unlock(&renderer->lock);
    if (!is_ready)
        *error = renderer->gpu_error;
    return is_ready;
}
