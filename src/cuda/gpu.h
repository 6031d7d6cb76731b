/* One GPU and its tile pipeline: while one tile's kernel runs, the previous tile is copied to the
 * host on another stream. Use a Gpu from one thread at a time. */
#pragma once

#include "core/tile.h"
#include "util/error.h"

static constexpr int GPU_PIPELINE_DEPTH = 3;
static constexpr int GPU_WARP_SIZE = 32;
static constexpr int MAX_GPUS = 16;

typedef struct Gpu Gpu;

typedef enum BvhBuilderKind { BVH_BUILDER_AUTO, BVH_BUILDER_LBVH, BVH_BUILDER_SAH } BvhBuilderKind;

/* Manual overrides. Zero selects the measured best. */
typedef struct GpuTuning {
    uint32_t block_threads;
    uint32_t max_registers; /* 32, 40, 48 or 255; KERNEL_ANALYTIC scenes only */
    BvhBuilderKind bvh_builder;
} GpuTuning;

/* What a kernel reports, in device memory; zero at a tile's first launch. */
typedef struct GpuCounters {
    unsigned long long ray_count, dropped_count;
    uint32_t samples_claimed;
} GpuCounters;

/* A kernel claims samples until none remain or `cycle_budget` expires, and is relaunched for the
 * rest, so no scene can trigger the display watchdog. */
typedef struct GpuLaunch {
    Tile tile;          /* its sums are on the device */
    uint32_t gpu_index; /* among the renderer's GPUs */
    GpuCounters *counters;
    uint32_t cycle_budget;
    uint32_t block_threads;
    float sm_count; /* the multiprocessors (SMs) to occupy */
    struct CUstream_st *stream;
} GpuLaunch;

/* The blocks that occupy launch->sm_count multiprocessors, capped at `max_blocks`. */
static inline uint32_t gpu_compute_block_count(const GpuLaunch *launch, int blocks_per_sm,
                                               uint32_t max_blocks)
{
    return min_u32((uint32_t)ceilf((float)blocks_per_sm * launch->sm_count), max_blocks);
}

typedef struct GpuWorkload {
    void *state;
    bool (*launch)(void *state, const GpuLaunch *launch, Error *error);
    uint32_t channel_count, gpu_index;
} GpuWorkload;

/* Returns the number of CUDA devices, or 0 with `error` set; `*is_present` then tells whether a GPU
 * exists but is unusable. */
int gpu_count_devices(bool *is_present, Error *error);

/* Makes `device` current for the calling thread. */
bool gpu_select(int device, Error *error);

/* Also selects `device`. Blocks while CUDA initialises. */
Gpu *gpu_open(int device, Error *error);
void gpu_close(Gpu *gpu);

const char *gpu_get_name(const Gpu *gpu);

/* Prepares the pipeline for tiles of up to `max_pixels`, in launches that occupy `sm_fraction` of
 * the GPU. */
bool gpu_begin(Gpu *gpu, GpuWorkload workload, uint32_t max_pixels, uint32_t block_threads,
               double sm_fraction, Error *error);

uint32_t gpu_count_in_flight(const Gpu *gpu);

bool gpu_submit(Gpu *gpu, const Tile *tile, Error *error);

typedef struct GpuResult {
    Tile tile; /* its sums are on the host until the next gpu_submit */
    TileStats stats;
    double seconds; /* kernel time, excluding overlap with earlier kernels */
} GpuResult;

/* Waits for the oldest tile in flight. */
bool gpu_collect(Gpu *gpu, GpuResult *result, Error *error);

/* Waits for the tiles in flight, and discards them. */
void gpu_end(Gpu *gpu);
