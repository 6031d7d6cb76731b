#include "render/workers.h"

#include "util/clock.h"
#include "util/memory.h"

#include <stdlib.h>

enum { FIRST_TILE_SAMPLES = 4096 };

/* Long enough to amortise the per-tile overhead, short enough to respond promptly to Ctrl-C or
 * camera navigation. */
static constexpr double MAX_TILE_SECONDS = 0.03;
static constexpr double MAX_PREVIEW_TILE_SECONDS = 0.005;

static constexpr double IDLE_POLL_SECONDS = 0.002;
static constexpr double MAX_CPU_ONLY_SECONDS = 0.4;

/* CUDA initialises faster on idle cores. That is worth more than the CPU's samples, unless the CPU
 * may still finish the image alone. */
static int choose_thread_count(RenderJob *job)
{
    int thread_count = thread_pool_get_size(job->renderer->thread_pool);
    if (job_is_gpu_only(job))
        return 0;
    if (!job->gpu_is_starting)
        return thread_count;
    return job_estimate_remaining_seconds(job) > MAX_CPU_ONLY_SECONDS
               ? (thread_count + 7) / 8
               : thread_count - thread_count / 4;
}

/* Once one thread finds that the thread count should change, all return and cpu_worker_run restarts
 * them. */
static bool validate_thread_count(RenderJob *job)
{
    if (choose_thread_count(job) != job->cpu_thread_count)
        job->cpu_thread_count = 0;
    return job->cpu_thread_count > 0;
}

static void render_tiles(RenderJob *job, void *scratch, uint64_t *sums)
{
    double sample_budget = FIRST_TILE_SAMPLES, samples = 0.0, seconds = 0.0;
    for (Tile tile;
         validate_thread_count(job) && tile_queue_take_cell(&job->queue, sample_budget, &tile);) {
        double start = clock_get_seconds();
        tile.sums = memset(sums, 0,
                           (size_t)tile_count_pixels(&tile) * job->target_film->channel_count *
                               sizeof *sums);
        TileStats counts = job->ops->cpu_render(job->frame_state, scratch, &tile);
        job_merge_tile(job, &tile, counts, -1.0);

        samples = 0.75 * samples + tile_count_samples(&tile);
        seconds = 0.75 * seconds + (clock_get_seconds() - start);
        job->cpu_thread_rate = samples / seconds;
        sample_budget = samples / seconds *
                        fmin(0.5 * job_estimate_iteration_seconds(job),
                             job->preview ? MAX_PREVIEW_TILE_SECONDS : MAX_TILE_SECONDS);
    }
}

static void run_thread(void *context, size_t thread)
{
    RenderJob *job = context;
    const WorkloadOps *ops = job->ops;
    if (tile_queue_count_available(&job->queue) == 0)
        return;
    if (ops->cpu_open_thread && !job->scratch[thread])
        job->scratch[thread] = ops->cpu_open_thread(job->frame_state);
    void *scratch = job->scratch[thread];
    uint64_t *sums = array_allocate((size_t)grid_count_full_cell_pixels(&job->film.grid) *
                                        job->target_film->channel_count,
                                    sizeof *sums);
    if (sums && (scratch || !ops->cpu_open_thread)) {
        unsigned denormals = isa_flush_denormals();
        render_tiles(job, scratch, sums);
        isa_restore_denormals(denormals);
    } else {
        Error error;
        error_set_out_of_memory(&error);
        job_set_error(job, &error);
    }
    free(sums);
}

static void close_thread(void *context, size_t thread)
{
    RenderJob *job = context;
    if (job->scratch[thread])
        job->ops->cpu_close_thread(job->frame_state, job->scratch[thread]);
    job->scratch[thread] = nullptr;
}

void cpu_worker_flush(RenderJob *job)
{
    ThreadPool *thread_pool = job->renderer->thread_pool;
    thread_pool_run(job->ops->add_counters && job->cpu_is_prepared ? thread_pool : nullptr,
                    (size_t)thread_pool_get_size(thread_pool), close_thread, job);
}

static void wait_while_idle(Renderer *renderer)
{
    pthread_mutex_lock(&renderer->lock);
    renderer_wait_for_change(renderer, clock_get_seconds() + IDLE_POLL_SECONDS);
    pthread_mutex_unlock(&renderer->lock);
}

void cpu_worker_run(RenderJob *job)
{
    job_acquire_stage(job, STAGE_CPU);
    if (tile_queue_count_available(&job->queue) == 0)
        return;
    double start = clock_get_seconds();
    Error error;
    if (!job->cpu_is_prepared && job->ops->cpu_prepare &&
        !job->ops->cpu_prepare(job->frame_state, &error)) {
        job_set_error(job, &error);
        return;
    }
    job->cpu_is_prepared = true;
    job_begin_sampling(job, clock_get_seconds() - start);
    while (tile_queue_count_available(&job->queue) > 0) {
        job->cpu_thread_count = choose_thread_count(job);
        if (job->cpu_thread_count > 0)
            thread_pool_run_exclusive(job->renderer->thread_pool, (size_t)job->cpu_thread_count,
                                      run_thread, job);
        else
            wait_while_idle(job->renderer);
    }
}
