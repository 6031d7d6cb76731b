/* One warp per patch and one thread per lane. Atomic additions are the bottleneck, so for each of
 * the first MERGED_STEPS iterations a thread accumulates hits in registers until the bin
 * changes. */
#include <curand_kernel.h>

extern "C" {
#include "cuda/check.h"
#include "demos/buddhabrot/gpu_orbits.h"
}

#include "cuda/warp.cuh"

static_assert((int)PATCH_LANES == (int)GPU_WARP_SIZE,
              "a patch must have one lane per thread of a warp");

enum : uint32_t { MERGED_STEPS = 14, UNROLLED_STEPS = 16 };

struct HitCounter {
    unsigned long long *counts;
    uint32_t weight, hits;
};

static __device__ __forceinline__ void count_hits(HitCounter *sink, uint32_t bin, uint32_t hits)
{
    if (bin == NO_BIN)
        return;
    atomicAdd(sink->counts + bin, (unsigned long long)(hits * sink->weight));
    sink->hits += hits;
}

/* Returns the band within whose limit the orbit escapes, or MAX_BANDS. */
static __device__ __forceinline__ uint32_t find_band(const BinGrid *grid, ComplexF c)
{
    if (!region_contains(c))
        return MAX_BANDS;
    ComplexF z = c;
    uint32_t cycle_check = FIRST_CYCLE_CHECK;
    for (uint32_t band = 0, step = 0; band < grid->band_count; band++) {
        const uint32_t limit = grid->limits[band];
        for (; step + UNROLLED_STEPS <= limit && !orbit_has_escaped(z); step += UNROLLED_STEPS) {
            if (step >= cycle_check) {
                if (orbit_is_periodic(z, c))
                    return MAX_BANDS;
                cycle_check *= 2;
            }
#pragma unroll
            for (uint32_t i = 0; i < UNROLLED_STEPS; i++)
                z = orbit_step(z, c);
        }
        for (; step < limit && !orbit_has_escaped(z); step++)
            z = orbit_step(z, c);
        if (orbit_has_escaped(z))
            return band;
    }
    return MAX_BANDS;
}

template <bool TWO_SIDED>
static __device__ __forceinline__ uint32_t project_point(const BinGrid *grid, ComplexF z,
                                                         uint32_t band_start, HitCounter *sink)
{
    if (TWO_SIDED) {
        uint32_t conjugate_bin = find_bin(grid, z, true);
        count_hits(sink, conjugate_bin == NO_BIN ? conjugate_bin : band_start + conjugate_bin, 1);
    }
    uint32_t bin = find_bin(grid, z, false);
    return bin == NO_BIN ? bin : band_start + bin;
}

template <bool RANDOM, bool TWO_SIDED, bool TESTED>
static __device__ __forceinline__ void count_run(const OrbitParams *params, const SampleRun *run,
                                                 HitCounter *sink)
{
    const BinGrid *grid = &params->grid;
    const uint32_t lane = get_lane_id();
    const LaneOrigin origin = compute_lane_origin(&params->lattice, run, lane);
    uint32_t pending_bins[MERGED_STEPS], pending_hits[MERGED_STEPS];
#pragma unroll
    for (uint32_t step = 0; step < MERGED_STEPS; step++)
        pending_bins[step] = NO_BIN, pending_hits[step] = 0;

    for (uint32_t index = run->first; index < run->end; index += run->weight) {
        __syncwarp();
        const ComplexF c = RANDOM ? sample_random_point(&params->lattice, run, lane, index)
                                  : sample_lattice(&params->lattice, origin, index);
        const uint32_t band = TESTED ? find_band(grid, c) : 0;
        if (TESTED)
            __syncwarp();
        if (band == MAX_BANDS)
            continue;
        const uint32_t band_start = band * get_band_size(grid);
        ComplexF z = c;
        bool has_escaped = false;
#pragma unroll
        for (uint32_t step = 0; step < MERGED_STEPS; step++) {
            z = orbit_step(z, c);
            const uint32_t bin = project_point<TWO_SIDED>(grid, z, band_start, sink);
            if (bin != pending_bins[step]) {
                count_hits(sink, pending_bins[step], pending_hits[step]);
                pending_bins[step] = bin;
                pending_hits[step] = 0;
            }
            pending_hits[step]++;
            has_escaped = orbit_has_escaped(z);
            if (has_escaped)
                break;
        }
        for (uint32_t step = MERGED_STEPS; !has_escaped && step < grid->limits[band]; step++) {
            z = orbit_step(z, c);
            count_hits(sink, project_point<TWO_SIDED>(grid, z, band_start, sink), 1);
            has_escaped = orbit_has_escaped(z);
        }
    }
    __syncwarp();
#pragma unroll
    for (uint32_t step = 0; step < MERGED_STEPS; step++)
        count_hits(sink, pending_bins[step], pending_hits[step]);
}

/* Warps claim `claim_size` samples at a time, in the order of tile_decode_sample. */
template <bool RANDOM, bool TWO_SIDED>
static __global__ void __launch_bounds__(1024, 1)
    count_orbits(const __grid_constant__ OrbitParams params,
                 const __grid_constant__ GpuLaunch launch, unsigned long long *counts,
                 uint32_t claim_size)
{
    const Tile *tile = &launch.tile;
    const uint32_t start_clock = (uint32_t)clock(), total = tile_count_samples(tile);
    unsigned long long hits = 0;
    for (;;) {
        uint32_t index = total;
        if (get_lane_id() == 0 && (uint32_t)clock() - start_clock < launch.cycle_budget)
            index = atomicAdd(&launch.counters->samples_claimed, claim_size);
        index = __shfl_sync(FULL_WARP_MASK, index, 0);
        if (index >= total)
            break;
        HitCounter sink = {counts, 1, 0};
        for (const uint32_t last = min_u32(index + claim_size, total); index < last;) {
            const PixelSample sample = tile_decode_sample(tile, index);
            const uint32_t end =
                sample_run_get_end(sample.sample, min_u32(tile->first_sample + tile->sample_count,
                                                          sample.sample + last - index));
            index += end - sample.sample;
            if (cell_map_get_class(&params.map, sample.x, sample.y) == CELL_EMPTY)
                continue;
            const SampleRun run = sample_run_make(&params, sample.x, sample.y, sample.sample, end);
            sink.weight = run.weight;
            if (run.needs_test)
                count_run<RANDOM, TWO_SIDED, true>(&params, &run, &sink);
            else
                count_run<RANDOM, TWO_SIDED, false>(&params, &run, &sink);
        }
        hits += sink.hits;
    }
    for (int distance = GPU_WARP_SIZE / 2; distance > 0; distance /= 2)
        hits += __shfl_down_sync(FULL_WARP_MASK, hits, distance);
    if (get_lane_id() == 0)
        atomicAdd(&launch.counters->ray_count, hits);
}

static auto select_kernel(const OrbitParams *params)
{
    if (params->lattice.sampler == SAMPLER_RANDOM)
        return params->grid.is_two_sided ? count_orbits<true, true> : count_orbits<true, false>;
    return params->grid.is_two_sided ? count_orbits<false, true> : count_orbits<false, false>;
}

/* Large claims reduce contention on the atomic counter; small ones balance the load. */
static uint32_t get_claim_size(uint32_t limit)
{
    uint32_t claim_size = limit <= 128 ? 4 * SCAN_LENGTH : SCAN_LENGTH;
    while (claim_size > 2 && claim_size * limit > 1 << 19)
        claim_size /= 2;
    return claim_size;
}

bool gpu_orbits_launch(const OrbitParams *params, uint64_t *counts, const GpuLaunch *launch,
                       Error *error)
{
    const uint32_t claim_size = get_claim_size(params->grid.limits[params->grid.band_count - 1]);
    int blocks_per_sm = 0;
    if (!CUDA_OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
                     &blocks_per_sm, select_kernel(params), launch->block_threads, 0),
                 error))
        return false;
    uint32_t block_count = gpu_compute_block_count(
        launch, blocks_per_sm, divide_ceil(tile_count_samples(&launch->tile), claim_size));
    select_kernel(params)<<<block_count, launch->block_threads, 0, launch->stream>>>(
        *params, *launch, (unsigned long long *)counts, claim_size);
    return CUDA_OK(cudaGetLastError(), error);
}

bool gpu_orbits_prepare(const OrbitParams *params, uint64_t *counts, size_t size, Error *error)
{
    cudaFuncAttributes attributes;
    return CUDA_OK(cudaMemset(counts, 0, size * sizeof *counts), error) &&
           CUDA_OK(cudaFuncGetAttributes(&attributes, select_kernel(params)), error) &&
           CUDA_OK(cudaStreamSynchronize(nullptr), error);
}
