/* An orbit can hit any pixel, so tiles partition the values of c and the film is unused. */
#include "demos/buddhabrot/buddhabrot_workload.h"

#include "cuda/device_memory.h"
#include "demos/buddhabrot/classify_cells.h"
#include "demos/buddhabrot/gpu_orbits.h"
#include "demos/buddhabrot/histogram_resolve.h"
#include "util/clock.h"
#include "util/hash.h"
#include "util/memory.h"

#include <stdio.h>
#include <stdlib.h>

/* The interval grows if updates would take more than MAX_PREVIEW_FRACTION of the time. */
static constexpr double PREVIEW_INTERVAL_SECONDS = 0.1;
static constexpr double MAX_PREVIEW_FRACTION = 0.05;

/* A slow tile is split by samples, which shortens the scans and can halve the throughput. */
enum { CELL_HALVINGS = 2 };

typedef struct GpuHistogram {
    OrbitParams params;
    void *memory;
    uint64_t *device_counts, *host_counts;
} GpuHistogram;

typedef struct BuddhabrotFrame {
    WorkloadSetup setup;
    const OrbitKernel *kernel;
    Rectangle crop;
    OrbitParams params;
    Histogram histogram;
    GpuHistogram gpus[MAX_GPUS];
} BuddhabrotFrame;

typedef struct ThreadHistogram {
    double next_preview_time;
    uint16_t counts[];
} ThreadHistogram;

static void *open_workload(const WorkloadSetup *setup, Error *error)
{
    WorkloadSetup *copy = malloc(sizeof *copy);
    if (copy)
        *copy = *setup;
    else
        error_set_out_of_memory(error);
    return copy;
}

static void close_frame(void *frame)
{
    BuddhabrotFrame *state = frame;
#ifdef TRACER_HAS_CUDA
    for (GpuHistogram *local = state->gpus; local < state->gpus + MAX_GPUS; local++) {
        device_free(local->memory);
        free(local->host_counts);
    }
#endif
    free(state->params.map.classes);
    histogram_free(&state->histogram);
    free(state);
}

static void *open_frame(void *workload_state, const FrameParams *frame_params, FilmLayout *layout,
                        Error *error)
{
    static const OrbitKernel *const KERNELS[] = {ISA_ADDRESSES(ORBIT_KERNEL)};
    const WorkloadSetup *setup = workload_state;
    const Scene *scene = setup->scene;
    BuddhabrotFrame *state = calloc(1, sizeof *state);
    if (!state) {
        error_set_out_of_memory(error);
        return nullptr;
    }
    state->setup = *setup;
    state->crop = frame_params->crop;
    state->kernel = KERNELS[setup->isa];
    OrbitParams *params = &state->params;
    params->grid = bin_grid_create(buddhabrot_get_view(scene), scene->width, scene->height);
    params->lattice =
        lattice_create(buddhabrot_get_view(scene)->points, setup->sampler, setup->seed);
    const uint32_t samples_per_pass = params->lattice.layer_count * SCAN_LENGTH;
    *layout = (FilmLayout){{0, 0, params->lattice.columns, params->lattice.rows},
                           samples_per_pass *
                               min_u32(frame_params->samples, TILE_MAX_SAMPLES / samples_per_pass),
                           0,
                           .max_gpu_tile_pixels = TILE_MAX_SAMPLES / SCAN_LENGTH,
                           .tile_samples_per_sample = samples_per_pass,
                           .cell_halvings = CELL_HALVINGS};
    size_t size = (size_t)params->grid.band_count * get_band_size(&params->grid);
    if (histogram_create(&state->histogram, size, error))
        return state;
    close_frame(state);
    return nullptr;
}

static bool prepare_frame(void *frame, const atomic_bool *cancelled, Error *error)
{
    BuddhabrotFrame *state = frame;
    return classify_cells(&state->params, state->kernel, state->setup.thread_pool, cancelled,
                          error);
}

static double compute_next_preview_time(double update_start)
{
    return update_start + fmax(PREVIEW_INTERVAL_SECONDS,
                               (clock_get_seconds() - update_start) / MAX_PREVIEW_FRACTION);
}

static void *cpu_open_thread(void *frame)
{
    const BuddhabrotFrame *state = frame;
    size_t bytes = sizeof(ThreadHistogram) + state->histogram.size * sizeof(uint16_t);
    ThreadHistogram *local = array_allocate(bytes, 1);
    return local ? memset(local, 0, bytes) : nullptr;
}

static TileStats cpu_render(void *frame, void *scratch, const Tile *tile)
{
    BuddhabrotFrame *state = frame;
    ThreadHistogram *local = scratch;
    uint64_t hits =
        state->kernel->count_tile(&state->params, tile, local->counts, &state->histogram);
    double now = clock_get_seconds();
    if (state->setup.preview && now >= local->next_preview_time) {
        histogram_flush(&state->histogram, local->counts);
        local->next_preview_time = compute_next_preview_time(now);
    }
    return (TileStats){.ray_count = hits};
}

static void cpu_close_thread(void *frame, void *scratch)
{
    BuddhabrotFrame *state = frame;
    ThreadHistogram *local = scratch;
    histogram_flush(&state->histogram, local->counts);
    free(local);
}

#ifdef TRACER_HAS_CUDA

static bool gpu_upload(void *frame, uint32_t gpu_index, [[maybe_unused]] uint32_t gpu_count,
                       Error *error)
{
    BuddhabrotFrame *state = frame;
    GpuHistogram *local = &state->gpus[gpu_index];
    local->params = state->params;
    local->host_counts = array_allocate(state->histogram.size, sizeof *local->host_counts);
    CellMap *map = &local->params.map;
    const DeviceArray arrays[] = {DEVICE_COPY(map->classes, map->columns * map->rows),
                                  DEVICE_RESERVE(local->device_counts, state->histogram.size)};
    return (local->host_counts || error_set_out_of_memory(error)) &&
           device_allocate(&local->memory, arrays, TR_COUNT_OF(arrays), error) &&
           gpu_orbits_prepare(&local->params, local->device_counts, state->histogram.size, error);
}

static bool launch_on_gpu(void *frame, const GpuLaunch *launch, Error *error)
{
    const GpuHistogram *local = &((BuddhabrotFrame *)frame)->gpus[launch->gpu_index];
    return gpu_orbits_launch(&local->params, local->device_counts, launch, error);
}

static bool gpu_commit(void *frame, uint32_t gpu_index, Error *error)
{
    BuddhabrotFrame *state = frame;
    const GpuHistogram *local = &state->gpus[gpu_index];
    if (!device_read(local->host_counts, local->device_counts,
                     state->histogram.size * sizeof *local->host_counts, error) ||
        !gpu_orbits_prepare(&local->params, local->device_counts, state->histogram.size, error))
        return false;
    histogram_add(&state->histogram, 0, state->histogram.size, local->host_counts);
    return true;
}

#endif

static HistogramView get_histogram_view(BuddhabrotFrame *state)
{
    return (HistogramView){state->setup.scene, &state->params.grid, &state->histogram,
                           state->setup.thread_pool, state->crop};
}

static double count_sampled_points(const BuddhabrotFrame *state, Film *film)
{
    const Lattice *lattice = &state->params.lattice;
    double samples_per_pass =
        (double)lattice->columns * lattice->rows * lattice->layer_count * SCAN_LENGTH;
    return buddhabrot_get_view(state->setup.scene)->points *
           ((double)film_count_samples(film, nullptr) / samples_per_pass);
}

static void read_linear(void *frame, Film *film, float *rgb)
{
    histogram_resolve_linear(get_histogram_view(frame), count_sampled_points(frame, film), rgb);
}

static void read_srgb(void *frame, [[maybe_unused]] Film *film, uint8_t *pixels, int channels)
{
    histogram_resolve_srgb(get_histogram_view(frame), pixels, channels);
}

/* The rate is unweighted, so subsampling cannot inflate it. */
static void get_frame_stats(void *frame, Film *film, TileStats totals, double render_seconds,
                            FrameStats *stats)
{
    BuddhabrotFrame *state = frame;
    const Scene *scene = state->setup.scene;
    HistogramStats hits = histogram_compute_stats(get_histogram_view(state));
    double hits_per_pixel = hits.total / ((double)scene->width * scene->height);
    double traced_hits = (double)totals.ray_count * (state->params.grid.is_folded ? 2 : 1);
    *stats = (FrameStats){.metric_count = 7,
                          .metrics = {{"points", round(count_sampled_points(state, film))},
                                      {"hits", hits.total},
                                      {"hits_per_pixel", hits_per_pixel},
                                      {"largest_count", (double)hits.max_count},
                                      {"smallest_count", (double)hits.min_count},
                                      {"traced_hits", traced_hits},
                                      {"hits_per_s", traced_hits / render_seconds}}};
    snprintf(stats->summary, sizeof stats->summary,
             "%.5g hits, %.5g a pixel (largest %.0f, smallest %.0f), %.3g hits/s", hits.total,
             hits_per_pixel, (double)hits.max_count, (double)hits.min_count,
             traced_hits / render_seconds);
}

static void add_counters(void *frame, size_t first, size_t count, const uint64_t *counts)
{
    histogram_add(&((BuddhabrotFrame *)frame)->histogram, first, count, counts);
}

static void get_snapshot_sections(void *frame, FrameSnapshot *snapshot)
{
    Histogram *histogram = &((BuddhabrotFrame *)frame)->histogram;
    snapshot->sections[SNAPSHOT_COUNTERS] =
        (ByteRange){histogram->counts, histogram->size * sizeof(uint64_t)};
}

static uint32_t hash_scene(uint32_t hash, const Scene *scene)
{
    const BuddhabrotView *view = buddhabrot_get_view(scene);
    return HASH_NUMBERS(hash, 2, scene->width, scene->height, 1, view->points, view->iterations[0],
                        view->iterations[1], view->iterations[2], view->center_re, view->center_im,
                        view->height, view->width);
}

const WorkloadOps BUDDHABROT_WORKLOAD = {
    .hash_scene = hash_scene,
    .open = open_workload,
    .close = free,
    .open_frame = open_frame,
    .close_frame = close_frame,
    .prepare = prepare_frame,
    .cpu_open_thread = cpu_open_thread,
    .cpu_render = cpu_render,
    .cpu_close_thread = cpu_close_thread,
#ifdef TRACER_HAS_CUDA
    .gpu_upload = gpu_upload,
    .gpu_launch = launch_on_gpu,
    .gpu_commit = gpu_commit,
#endif
    .read_linear = read_linear,
    .read_srgb = read_srgb,
    .get_frame_stats = get_frame_stats,
    .add_counters = add_counters,
    .get_snapshot_sections = get_snapshot_sections,
};
