/* Direct summation on the GPU. A warp holds a target chunk in registers and streams a run of source
 * tiles, 32 bodies each, through shared memory. At each step every lane processes a different
 * source, whose reaction is shuffled from lane to lane. */
extern "C" {
#include "cuda/check.h"
#include "cuda/device_memory.h"
#include "cuda/gpu.h"
#include "demos/nbody/forces.h"
#include "demos/nbody/pair.h"
#include "demos/nbody/ring.h"
}

#include "cuda/warp.cuh"

#include <stdlib.h>

enum : uint32_t {
    THREAD_TARGETS = 12, /* also the tiles per chunk */
    CHUNK_SIZE = THREAD_TARGETS * GPU_WARP_SIZE,
    MAX_SUMS = 1 << 24,     /* also limits a launch to a few milliseconds */
    SHORT_RUN_TILES = 2000, /* per pass; up to this, one warp per tile */
    MAX_RUN_TILES = 32,     /* longer sums would lose precision */
    DEFAULT_THREADS = 128,
    MAX_NO_SPILL_THREADS = 512, /* larger blocks leave a thread too few registers */
    MAX_THREADS = 1024,
    REDUCE_THREADS = 8,
};

struct RingPass {
    uint32_t count, chunk_count;
    uint32_t first_distance, distance_count;
    uint32_t run_tiles, run_count; /* per target chunk */
    float softening_squared;
    Acceleration *actions;   /* indexed by [run][body] */
    Acceleration *reactions; /* indexed by [distance][body] */
};

struct DirectSolver {
    RingPass full_pass;
    uint32_t block_threads;
    void *memory;
};

static __device__ PointMass load_point_padded(const PointMass *points, uint32_t i, uint32_t count)
{
    return i < count ? points[i] : PointMass{};
}

static __device__ float shuffle_from_next_lane(float value)
{
    return __shfl_sync(FULL_WARP_MASK, value, threadIdx.x + 1);
}

/* `sources` starts at this lane's source. Returns the reaction on that source. */
template <bool POTENTIALS>
static __device__ __forceinline__ Acceleration
accumulate_tile(const PointMass (&targets)[THREAD_TARGETS], Acceleration (&actions)[THREAD_TARGETS],
                const PointMass *sources, float softening_squared)
{
    Acceleration reaction = {};
#pragma unroll 8
    for (uint32_t step = 0; step < GPU_WARP_SIZE; step++) {
        const PointMass source = sources[step];
#pragma unroll
        for (uint32_t k = 0; k < THREAD_TARGETS; k++) {
            Vec3 offset = vec3_sub(source.position, targets[k].position);
            float inverse = pair_inverse_distance(offset, softening_squared);
            Acceleration &action = actions[k];
            action.vector = pair_add_acceleration(action.vector, offset, inverse, source.mass);
            reaction.vector =
                pair_add_acceleration(reaction.vector, offset, inverse, -targets[k].mass);
            if (POTENTIALS) {
                action.potential =
                    pair_add_potential(action.potential, offset, inverse, source.mass);
                reaction.potential =
                    pair_add_potential(reaction.potential, offset, inverse, targets[k].mass);
            }
        }
        reaction = {{shuffle_from_next_lane(reaction.vector.x),
                     shuffle_from_next_lane(reaction.vector.y),
                     shuffle_from_next_lane(reaction.vector.z)},
                    POTENTIALS ? shuffle_from_next_lane(reaction.potential) : 0.0f};
    }
    return reaction;
}

template <bool POTENTIALS, uint32_t THREADS>
static __global__ void __launch_bounds__(THREADS, 1)
    compute_interactions(const RingPass pass, const PointMass *points)
{
    /* Each warp's tile is stored twice, so that indices need no wrapping. */
    extern __shared__ PointMass tiles[];
    uint32_t lane = get_lane_id();
    PointMass *sources = tiles + 2 * (threadIdx.x - lane) + lane;

    uint32_t warp = (blockIdx.x * blockDim.x + threadIdx.x) / GPU_WARP_SIZE;
    uint32_t chunk = warp % pass.chunk_count, run = warp / pass.chunk_count;
    if (run >= pass.run_count)
        return;
    PointMass targets[THREAD_TARGETS];
    Acceleration actions[THREAD_TARGETS] = {};
#pragma unroll
    for (uint32_t k = 0; k < THREAD_TARGETS; k++)
        targets[k] =
            load_point_padded(points, chunk * CHUNK_SIZE + k * GPU_WARP_SIZE + lane, pass.count);

    uint32_t end = min_u32((run + 1) * pass.run_tiles, pass.distance_count * THREAD_TARGETS);
    for (uint32_t t = run * pass.run_tiles; t < end; t++) {
        uint32_t distance = pass.first_distance + t / THREAD_TARGETS;
        if (!ring_has_action(pass.chunk_count, chunk, distance))
            break;
        uint32_t i = ring_get_source(pass.chunk_count, chunk, distance) * CHUNK_SIZE +
                     t % THREAD_TARGETS * GPU_WARP_SIZE + lane;
        sources[0] = sources[GPU_WARP_SIZE] = load_point_padded(points, i, pass.count);
        __syncwarp();
        Acceleration reaction =
            accumulate_tile<POTENTIALS>(targets, actions, sources, pass.softening_squared);
        __syncwarp();
        if (i < pass.count)
            pass.reactions[(size_t)(t / THREAD_TARGETS) * pass.count + i] = reaction;
    }
#pragma unroll
    for (uint32_t k = 0; k < THREAD_TARGETS; k++) {
        uint32_t i = chunk * CHUNK_SIZE + k * GPU_WARP_SIZE + lane;
        if (i < pass.count)
            pass.actions[(size_t)run * pass.count + i] = actions[k];
    }
}

static __device__ Acceleration add_accelerations(Acceleration a, Acceleration b)
{
    return {vec3_add(a.vector, b.vector), a.potential + b.potential};
}

/* Several threads reduce each body's sum, or a small ring would be bound by load latency. */
static __global__ void reduce_accelerations(const RingPass pass, Acceleration *accelerations)
{
    __shared__ Acceleration partials[REDUCE_THREADS][GPU_WARP_SIZE];
    uint32_t i = min_u32(blockIdx.x * GPU_WARP_SIZE + threadIdx.x, pass.count - 1);
    Acceleration sum = {};
#pragma unroll 4
    for (uint32_t run = threadIdx.y; run < pass.run_count; run += REDUCE_THREADS)
        sum = add_accelerations(sum, pass.actions[(size_t)run * pass.count + i]);
#pragma unroll 4
    for (uint32_t d = threadIdx.y; d < pass.distance_count; d += REDUCE_THREADS) {
        if (ring_has_reaction(pass.chunk_count, i / CHUNK_SIZE, pass.first_distance + d))
            sum = add_accelerations(sum, pass.reactions[(size_t)d * pass.count + i]);
    }
    partials[threadIdx.y][threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.y > 0 || blockIdx.x * GPU_WARP_SIZE + threadIdx.x >= pass.count)
        return;
    for (uint32_t row = 1; row < REDUCE_THREADS; row++)
        sum = add_accelerations(sum, partials[row][threadIdx.x]);
    accelerations[i] = pass.first_distance > 0 ? add_accelerations(accelerations[i], sum) : sum;
}

static void close_direct(void *state)
{
    device_free(((DirectSolver *)state)->memory);
    free(state);
}

/* Depends only on `count`, because it determines the rounding of the sums. */
static RingPass plan_full_pass(uint32_t count)
{
    RingPass pass = {};
    pass.count = count;
    pass.chunk_count = divide_ceil(count, CHUNK_SIZE);
    pass.distance_count = ring_distances_per_pass(pass.chunk_count, CHUNK_SIZE, MAX_SUMS);
    /* Short runs balance the load across multiprocessors; long ones store fewer actions. */
    float tile_count = (float)pass.chunk_count * (float)(pass.distance_count * THREAD_TARGETS);
    pass.run_tiles =
        min_u32((uint32_t)ceilf(sqrtf(tile_count / (float)SHORT_RUN_TILES)), MAX_RUN_TILES);
    pass.run_count = divide_ceil(pass.distance_count * THREAD_TARGETS, pass.run_tiles);
    return pass;
}

static void *open_direct(uint32_t count, const GravityRules *rules, const SimulatorSetup *setup,
                         Error *error)
{
    DirectSolver *solver = (DirectSolver *)calloc(1, sizeof *solver);
    if (!solver) {
        error_set_out_of_memory(error);
        return nullptr;
    }
    RingPass &pass = solver->full_pass = plan_full_pass(count);
    pass.softening_squared = pair_softening_squared(rules);
    solver->block_threads = setup->block_threads
                                ? divide_ceil(setup->block_threads, GPU_WARP_SIZE) * GPU_WARP_SIZE
                                : DEFAULT_THREADS;
    const DeviceArray arrays[] = {
        DEVICE_RESERVE(pass.actions, (size_t)pass.run_count * count),
        DEVICE_RESERVE(pass.reactions, (size_t)pass.distance_count * count)};
    if (device_allocate(&solver->memory, arrays, TR_COUNT_OF(arrays), error))
        return solver;
    close_direct(solver);
    return nullptr;
}

static bool compute_direct(void *state, const PointMass *points, Acceleration *accelerations,
                           bool with_potentials, cudaStream_t stream, Error *error)
{
    const DirectSolver *solver = (const DirectSolver *)state;
    uint32_t threads = with_potentials ? DEFAULT_THREADS : solver->block_threads;
    auto kernel = with_potentials ? compute_interactions<true, DEFAULT_THREADS>
                  : threads <= MAX_NO_SPILL_THREADS
                      ? compute_interactions<false, MAX_NO_SPILL_THREADS>
                      : compute_interactions<false, MAX_THREADS>;
    RingPass pass = solver->full_pass;
    for (uint32_t end = ring_distance_count(pass.chunk_count); pass.first_distance < end;
         pass.first_distance += pass.distance_count) {
        pass.distance_count = min_u32(pass.distance_count, end - pass.first_distance);
        pass.run_count = divide_ceil(pass.distance_count * THREAD_TARGETS, pass.run_tiles);
        kernel<<<divide_ceil(pass.chunk_count * pass.run_count, threads / GPU_WARP_SIZE), threads,
                 2 * threads * sizeof(PointMass), stream>>>(pass, points);
        reduce_accelerations<<<divide_ceil(pass.count, GPU_WARP_SIZE),
                               dim3(GPU_WARP_SIZE, REDUCE_THREADS), 0, stream>>>(pass,
                                                                                 accelerations);
        if (!CUDA_OK(cudaGetLastError(), error))
            return false;
    }
    return true;
}

const ForceSolver DIRECT_ON_GPU = {open_direct, close_direct, compute_direct};
