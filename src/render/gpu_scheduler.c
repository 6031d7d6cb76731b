#include "render/gpu_scheduler.h"

#include "util/clock.h"

enum { FIRST_TILE_SAMPLES = 1 << 24, MAX_PENDING_TILES = 64 };

static constexpr double MIN_TILE_SECONDS = 0.001;
static constexpr double MAX_TILE_SECONDS = 0.05;
static constexpr double MAX_PREVIEW_TILE_SECONDS = 0.005;

/* Interval between downloads of results that accumulate on the GPU. */
static constexpr double COMMIT_SECONDS = 1.0;
static constexpr double PREVIEW_COMMIT_SECONDS = 0.1;

typedef struct GpuTileScheduler {
    RenderJob *job;
    uint32_t device_index, max_pixels;
    Gpu *pipeline;

    /* Dequeued but not yet merged, oldest first. The first `finished_count` have left the
     * pipeline. */
    GpuResult pending[MAX_PENDING_TILES];
    size_t pending_count, finished_count;
    double commit_time;

    double samples, seconds; /* exponentially decayed sums */
} GpuTileScheduler;

/* Samples for the next tile; 0 to wait for the first throughput measurement, since a slow GPU must
 * not take work that the other devices would finish sooner. */
static double compute_sample_budget(const GpuTileScheduler *scheduler)
{
    RenderJob *job = scheduler->job;
    const double rate = job->gpus[scheduler->device_index].rate;
    const bool is_only_device =
        job_is_gpu_only(job) && job_get_gpu_count(job) == 1 && job->remote_rate == 0.0;
    if (gpu_count_in_flight(scheduler->pipeline) == GPU_PIPELINE_DEPTH ||
        scheduler->pending_count == MAX_PENDING_TILES ||
        (scheduler->finished_count > 0 && clock_get_seconds() > scheduler->commit_time))
        return 0.0;
    if (rate > 0.0) {
        double tile_seconds =
            is_only_device ? INFINITY : job_estimate_iteration_seconds(job) / GPU_PIPELINE_DEPTH;
        return rate * fmin(fmax(tile_seconds, MIN_TILE_SECONDS),
                           job->preview ? MAX_PREVIEW_TILE_SECONDS : MAX_TILE_SECONDS);
    }
    if (is_only_device)
        return FIRST_TILE_SAMPLES;
    if (gpu_count_in_flight(scheduler->pipeline) > 0)
        return 0.0;
    return fmin(FIRST_TILE_SAMPLES, (double)tile_queue_count_available(&job->queue) / 4 + 1);
}

static void merge_finished_tiles(GpuTileScheduler *scheduler)
{
    for (const GpuResult *result = scheduler->pending;
         result < scheduler->pending + scheduler->finished_count; result++)
        job_merge_tile(scheduler->job, &result->tile, result->stats, result->seconds);
    scheduler->pending_count -= scheduler->finished_count;
    memmove(scheduler->pending, scheduler->pending + scheduler->finished_count,
            scheduler->pending_count * sizeof *scheduler->pending);
    scheduler->finished_count = 0;
    scheduler->commit_time =
        clock_get_seconds() + (scheduler->job->preview ? PREVIEW_COMMIT_SECONDS : COMMIT_SECONDS);
}

static bool collect_tile(GpuTileScheduler *scheduler, Error *error)
{
    RenderJob *job = scheduler->job;
    GpuResult result;
    if (!gpu_collect(scheduler->pipeline, &result, error))
        return false;
    scheduler->pending[scheduler->finished_count++] = result;
    scheduler->samples = 0.75 * scheduler->samples + tile_count_samples(&result.tile);
    scheduler->seconds = 0.75 * scheduler->seconds + result.seconds;
    job->gpus[scheduler->device_index].rate = scheduler->samples / fmax(scheduler->seconds, 1e-6);
    job->gpu_is_starting = false;
    if (!job->ops->gpu_commit)
        merge_finished_tiles(scheduler);
    return true;
}

static bool render_tiles(GpuTileScheduler *scheduler, Error *error)
{
    RenderJob *job = scheduler->job;
    for (merge_finished_tiles(scheduler);;) {
        Tile tile;
        const double sample_budget = compute_sample_budget(scheduler);
        if (sample_budget > 0.0 &&
            tile_queue_take_cells(&job->queue, sample_budget, scheduler->max_pixels, &tile)) {
            scheduler->pending[scheduler->pending_count++].tile = tile;
            if (!gpu_submit(scheduler->pipeline, &tile, error))
                return false;
            continue;
        }
        job_release_stage_if_drained(job, STAGE_GPU);
        if (scheduler->pending_count == 0)
            return true;
        if (scheduler->finished_count < scheduler->pending_count) {
            if (!collect_tile(scheduler, error))
                return false;
        } else if (job->ops->gpu_commit(job->frame_state, scheduler->device_index, error)) {
            merge_finished_tiles(scheduler);
        } else {
            return false;
        }
    }
}

static bool begin_gpu_job(GpuTileScheduler *scheduler, Gpu **pipeline, Error *error)
{
    RenderJob *job = scheduler->job;
    const Renderer *renderer = job->renderer;
    const int device = renderer->gpus[scheduler->device_index].device;
    if (!gpu_select(device, error) ||
        !(scheduler->pipeline = *pipeline ? *pipeline : (*pipeline = gpu_open(device, error))))
        return false;
    bool *has_scene = &job->gpus[scheduler->device_index].has_scene;
    *has_scene =
        *has_scene || !job->ops->gpu_upload ||
        job->ops->gpu_upload(job->frame_state, scheduler->device_index, renderer->gpu_count, error);
    const GpuWorkload workload = {job->frame_state, job->ops->gpu_launch,
                                  job->target_film->channel_count, scheduler->device_index};
    return *has_scene && gpu_begin(scheduler->pipeline, workload, scheduler->max_pixels,
                                   renderer->options.block_width * renderer->options.block_height,
                                   renderer->options.gpu_percent / 100.0, error);
}

bool gpu_render_tiles(RenderJob *job, uint32_t device_index, double build_seconds, Error *error)
{
    GpuSlot *slot = &job->renderer->gpus[device_index];
    size_t pipeline = 0;
    while (atomic_exchange(&slot->is_busy[pipeline], true))
        pipeline = (pipeline + 1) % MAX_CONCURRENT_JOBS;
    const TileGrid *cells = &job->film.grid;
    const uint32_t cell_pixels = grid_count_full_cell_pixels(cells);
    GpuTileScheduler scheduler = {
        job, device_index,
        .max_pixels = max_u32(cell_pixels, min_u32(job->layout.max_gpu_tile_pixels,
                                                   grid_count_cells(cells) * cell_pixels))};

    const double start = clock_get_seconds();
    bool ok = begin_gpu_job(&scheduler, &slot->pipelines[pipeline], error);
    if (ok) {
        job_begin_sampling(job, build_seconds + clock_get_seconds() - start);
        ok = render_tiles(&scheduler, error);
        if (!ok)
            slot->has_failed = true;
    }
    if (scheduler.pipeline)
        gpu_end(scheduler.pipeline);
    slot->is_busy[pipeline] = false;
    for (size_t i = 0; i < scheduler.pending_count && job->mode == MODE_HYBRID; i++)
        if (!tile_queue_requeue(&job->queue, &scheduler.pending[i].tile))
            job_set_error(job, error);
    return ok;
}
