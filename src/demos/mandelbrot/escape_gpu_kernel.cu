/* Persistent warps with one orbit per lane. When enough lanes have finished, they write their
 * samples together and start new ones.
 *
 * An orbit can outlast a launch, so a warp saves its lanes when its cycle budget expires. The
 * counter `rays` therefore allocates the samples, and `samples_claimed` counts the finished
 * ones. */
#include <curand_kernel.h> /* C++, which sampler.h would include inside extern "C" */

extern "C" {
#include "cuda/check.h"
#include "demos/mandelbrot/escape_gpu.h"
#include "demos/mandelbrot/perturb.h"
#include "demos/mandelbrot/shade.h"
}

#include "cuda/warp.cuh"

enum : uint32_t {
    CLOCK_CHECK_INTERVAL = 64,
    DIRECT_BLOCKS_PER_VOTE = 4,
};

/* Tuned by measurement: samples per claim, and the active lane count at which a warp refills. */
template <bool PERTURBED>
constexpr uint32_t SAMPLES_PER_CLAIM = PERTURBED ? 2 * GPU_WARP_SIZE : GPU_WARP_SIZE;
template <bool PERTURBED> constexpr int REFILL_THRESHOLD = PERTURBED ? 16 : 24;

/* Between blocks, the orbit only stores its last bounded state. */
static __device__ __forceinline__ void run_direct_blocks(const MandelbrotFrame &frame, Orbit &orbit)
{
    Complex z = orbit.z;
#pragma unroll
    for (int k = 0; k < DIRECT_BLOCKS_PER_VOTE * BLOCK_STEPS; k++) {
        if (k > 0 && k % BLOCK_STEPS == 0 && complex_is_bounded(z, ESCAPE_EXPONENT)) {
            orbit.z = z;
            orbit.iteration += BLOCK_STEPS;
        }
        z = direct_step(z, orbit.c);
    }
    direct_finish_block(&orbit, z, frame.max_iterations, true);
}

static __device__ __forceinline__ void run_perturbed_block(const MandelbrotFrame &frame,
                                                           Orbit &orbit)
{
    const double2 *ref_points = (const double2 *)frame.reference.points + orbit.ref_index;
    const double bla_threshold =
        __ldg(&frame.reference.bla_thresholds[orbit.ref_index / BLOCK_STEPS + 1]);
    uint32_t step = 0;
    double2 prefetched[2] = {__ldg(&ref_points[0]), __ldg(&ref_points[1])};
#pragma unroll
    for (; step < BLOCK_STEPS; step++) {
        const Complex ref_z = {prefetched[step % 2].x, prefetched[step % 2].y};
        if (step + 2 < BLOCK_STEPS)
            prefetched[step % 2] = __ldg(&ref_points[step + 2]);
        if (!perturb_can_step(orbit.z, ref_z))
            break;
        orbit.z = perturb_step(orbit.z, ref_z, orbit.c);
    }
    perturb_finish_block(&frame, &orbit, step, bla_threshold);
}

/* Runs until at most `threshold` lanes are active, or for CLOCK_CHECK_INTERVAL passes. */
template <bool PERTURBED>
static __device__ __forceinline__ void advance_orbits(const MandelbrotFrame &frame, Orbit &orbit,
                                                      int threshold)
{
    for (uint32_t pass = 0; pass < CLOCK_CHECK_INTERVAL; pass++) {
        if (__popc(__ballot_sync(FULL_WARP_MASK, orbit.status != ORBIT_FINISHED)) <= threshold)
            return;
        if (orbit.status == ORBIT_RUNNING)
            PERTURBED ? run_perturbed_block(frame, orbit) : run_direct_blocks(frame, orbit);
        __syncwarp();
        for (int k = 0; PERTURBED && k < BLOCK_STEPS && orbit.status == ORBIT_SLOW_PATH; k++)
            perturb_run_slow_path(&frame, &orbit);
    }
}

static __device__ __forceinline__ void finish_sample(const MandelbrotFrame &frame, const Tile &tile,
                                                     LaneState &lane)
{
    Orbit orbit = lane.orbit;
    for (int k = 0; k < MAX_FINAL_STEPS && orbit.iteration <= frame.max_iterations; k++)
        if (!orbit_final_step(&orbit))
            break;
    accumulate_sample(&frame, shade_orbit(&frame, orbit.z, orbit.iteration), tile.sums, lane.pixel);
    lane.has_sample = false;
}

static __device__ __forceinline__ bool claim_samples(const GpuLaunch &launch, LaneState &lane,
                                                     uint32_t count)
{
    const uint32_t total = tile_count_samples(&launch.tile);
    uint32_t first = 0;
    if (get_lane_id() == 0) {
        first = min_u32((uint32_t)atomicAdd(&launch.counters->ray_count, count), total);
        if (first + count > total)
            atomicAdd(&launch.counters->ray_count, -(unsigned long long)(first + count - total));
    }
    lane.next_sample = __shfl_sync(FULL_WARP_MASK, first, 0);
    lane.end_sample = min_u32(lane.next_sample + count, total);
    return lane.next_sample < lane.end_sample;
}

/* Assigns a sample to every empty lane. Returns false if none remain. */
template <bool PERTURBED>
static __device__ __forceinline__ bool refill_lanes(const MandelbrotFrame &frame,
                                                    const GpuLaunch &launch, LaneState &lane)
{
    const uint32_t empty_mask = __ballot_sync(FULL_WARP_MASK, !lane.has_sample),
                   needed = __popc(empty_mask);
    const uint32_t rank = get_lane_rank(empty_mask);
    const uint32_t available = min_u32(lane.end_sample - lane.next_sample, needed);
    uint32_t index = lane.next_sample + rank;
    lane.next_sample += available;
    bool has_more = true;
    if (available < needed) {
        has_more = claim_samples(launch, lane, SAMPLES_PER_CLAIM<PERTURBED>);
        if (rank >= available)
            index = lane.next_sample + rank - available;
        lane.next_sample = min_u32(lane.next_sample + needed - available, lane.end_sample);
    }
    if (!lane.has_sample && index < tile_count_samples(&launch.tile)) {
        PixelSample sample = tile_decode_sample(&launch.tile, index);
        lane.orbit = orbit_init(&frame, compute_sample_offset(&frame, sample, frame.is_antialiased),
                                PERTURBED);
        lane.pixel = get_tile_pixel_index(&launch.tile, sample);
        lane.has_sample = true;
    }
    return has_more;
}

template <bool PERTURBED>
static __global__ void __launch_bounds__(1024)
    iterate_orbits(const __grid_constant__ MandelbrotFrame frame, const GpuLaunch launch,
                   LaneState *saved_lanes)
{
    const uint32_t start_clock = (uint32_t)clock();
    LaneState *saved = &saved_lanes[blockIdx.x * blockDim.x + threadIdx.x];
    LaneState lane = {};
    if (saved->is_suspended) {
        lane = *saved;
        saved->is_suspended = false;
    }
    uint32_t finished_count = 0;
    for (bool has_more = true;;) {
        if (has_more)
            has_more = refill_lanes<PERTURBED>(frame, launch, lane);
        if (!__any_sync(FULL_WARP_MASK, lane.has_sample))
            break;
        advance_orbits<PERTURBED>(frame, lane.orbit, has_more ? REFILL_THRESHOLD<PERTURBED> : 0);
        if (lane.has_sample && lane.orbit.status == ORBIT_FINISHED) {
            finish_sample(frame, launch.tile, lane);
            finished_count++;
        }
        if (__any_sync(FULL_WARP_MASK, (uint32_t)clock() - start_clock > launch.cycle_budget)) {
            lane.is_suspended = true;
            *saved = lane;
            break;
        }
    }
    for (int distance = GPU_WARP_SIZE / 2; distance > 0; distance /= 2)
        finished_count += __shfl_xor_sync(FULL_WARP_MASK, finished_count, distance);
    if (get_lane_id() == 0)
        atomicAdd(&launch.counters->samples_claimed, finished_count);
}

static auto select_kernel(bool is_perturbed)
{
    return is_perturbed ? iterate_orbits<true> : iterate_orbits<false>;
}

bool escape_kernel_load(bool is_perturbed, Error *error)
{
    cudaFuncAttributes attributes;
    return CUDA_OK(cudaFuncGetAttributes(&attributes, select_kernel(is_perturbed)), error);
}

bool escape_kernel_launch(const MandelbrotFrame *frame, const GpuLaunch *launch,
                          LaneState *saved_lanes, uint32_t max_threads, Error *error)
{
    const uint32_t block_threads = launch->block_threads;
    const uint32_t block_count = min_u32(
        max_threads / block_threads, divide_ceil(tile_count_samples(&launch->tile), block_threads));
    select_kernel(frame->is_perturbed)<<<block_count, block_threads, 0, launch->stream>>>(
        *frame, *launch, saved_lanes);
    return CUDA_OK(cudaGetLastError(), error);
}
