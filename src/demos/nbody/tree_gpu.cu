/* Barnes-Hut on the GPU: one thread per body builds the tree, one warp per group traverses it. */
extern "C" {
#include "cuda/check.h"
#include "cuda/device_memory.h"
#include "cuda/gpu.h"
#include "cuda/morton_sort.h"
#include "demos/nbody/tree_build.h"
#include "demos/nbody/tree_outliers.h"
}

#include "cuda/warp.cuh"

#include <stdlib.h>

enum { BUILD_THREADS = 128, TRAVERSAL_WARPS = 2, MAX_TARGETS = TREE_GROUP_BODIES / GPU_WARP_SIZE };
static_assert(2 * TREE_PAIRS_PER_STEP == GPU_WARP_SIZE, "each lane must test one cell");

/* A tiny theta opens every cell, so a launch is sized for the cost of direct summation. */
static constexpr uint64_t MAX_PAIRS_PER_LAUNCH = 1ULL << 39;

typedef struct GpuTree {
    BodyTree tree;
    TreeBounds *trimmed_bounds;
    MortonSorter sorter;
    void *memory;
} GpuTree;

/* One block per axis. */
static __global__ void compute_trimmed_bounds(const PointMass *points, uint32_t count,
                                              TreeBounds *trimmed_bounds)
{
    __shared__ float values[TRIM_SAMPLE_COUNT];
    const uint32_t axis = blockIdx.x;
    values[threadIdx.x] = (&points[get_trim_sample_index(threadIdx.x, count)].position.x)[axis];
    __syncthreads();
    update_trimmed_bounds(values, threadIdx.x, &trimmed_bounds->low.x + axis,
                          &trimmed_bounds->high.x + axis);
}

/* `sorted_points` holds the mapped positions until the sort completes. */
static __global__ void map_bodies(BodyTree tree, const PointMass *points,
                                  const TreeBounds *trimmed_bounds)
{
    const uint32_t i = blockIdx.x * BUILD_THREADS + threadIdx.x;
    if (i < tree.count)
        tree.sorted_points[i] =
            PointMass{compress_outliers(*trimmed_bounds, points[i].position), 0.0f};
}

static __global__ void gather_bodies(BodyTree tree, const PointMass *points)
{
    const uint32_t i = blockIdx.x * BUILD_THREADS + threadIdx.x;
    if (i < tree.count)
        tree_gather_body(&tree, points, i);
}

static __global__ void build_bottom_up(BodyTree tree)
{
    const uint32_t i = blockIdx.x * BUILD_THREADS + threadIdx.x;
    if (i < tree.count)
        tree_build_bottom_up(&tree, i);
}

/* One warp's shared memory. */
typedef struct WarpStorage {
    union {
        Multipole moments[GPU_WARP_SIZE];
        PointMass bodies[4 * GPU_WARP_SIZE];
    };
    uint32_t stack[TREE_STACK_SIZE];
} WarpStorage;

/* The bodies of a group that one lane accumulates. */
template <int TARGETS, bool POTENTIALS> struct LaneTargets {
    Vec3 positions[TARGETS];
    Acceleration sums[TARGETS];
    float softening_squared;

    __device__ void add(const PointMass body)
    {
        for (int t = 0; t < TARGETS; t++) {
            const Vec3 offset = vec3_sub(body.position, positions[t]);
            sums[t] = acceleration_add_body(sums[t], offset,
                                            pair_inverse_distance(offset, softening_squared),
                                            body.mass, POTENTIALS);
        }
    }

    __device__ void add(const Multipole moments)
    {
        for (int t = 0; t < TARGETS; t++) {
            const Vec3 offset = vec3_sub(moments.center, positions[t]);
            sums[t] = acceleration_add_multipole(sums[t], offset,
                                                 pair_inverse_distance(offset, softening_squared),
                                                 &moments, POTENTIALS);
        }
    }

    template <typename Source> __device__ void add_all(const Source *sources, uint32_t count)
    {
        __syncwarp();
#pragma unroll 4
        for (uint32_t i = 0; i < count; i++)
            add(sources[i]);
        __syncwarp();
    }
};

/* Writes the values of the selected lanes to `list` in lane order, and returns their count. */
template <typename T> static __device__ uint32_t warp_compact(T *list, T value, bool is_selected)
{
    const uint32_t mask = __ballot_sync(FULL_WARP_MASK, is_selected);
    if (is_selected)
        list[get_lane_rank(mask)] = value;
    return __popc(mask);
}

static __device__ TreeBounds warp_reduce_bounds(TreeBounds bounds)
{
    for (int distance = GPU_WARP_SIZE / 2; distance > 0; distance /= 2) {
        const auto shuffle_xor = [=](Vec3 v) {
            return vec3_make(__shfl_xor_sync(FULL_WARP_MASK, v.x, distance),
                             __shfl_xor_sync(FULL_WARP_MASK, v.y, distance),
                             __shfl_xor_sync(FULL_WARP_MASK, v.z, distance));
        };
        bounds = tree_bounds_union(bounds,
                                   TreeBounds{shuffle_xor(bounds.low), shuffle_xor(bounds.high)});
    }
    return bounds;
}

/* Each lane supplies one leaf, possibly empty. The bodies are staged in shared memory. */
template <typename Targets>
static __device__ void add_leaves(Targets *local, const PointMass *sorted, BodyRange leaf,
                                  WarpStorage *storage)
{
    uint32_t end = leaf.count;
    for (uint32_t distance = 1; distance < GPU_WARP_SIZE; distance *= 2) {
        const uint32_t prefix = __shfl_up_sync(FULL_WARP_MASK, end, distance);
        end += get_lane_id() >= distance ? prefix : 0;
    }
    const uint32_t start = end - leaf.count,
                   total = __shfl_sync(FULL_WARP_MASK, end, GPU_WARP_SIZE - 1);
    const uint32_t capacity = TR_COUNT_OF(storage->bodies);
    for (uint32_t base = 0; base < total; base += capacity) {
        for (uint32_t i = max_u32(start, base); i < min_u32(end, base + capacity); i++)
            storage->bodies[i - base] = sorted[leaf.first + i - start];
        local->add_all(storage->bodies, min_u32(total - base, capacity));
    }
}

template <int TARGETS, bool POTENTIALS>
static __device__ void traverse_group(const BodyTree &tree, BodyRange group, WarpStorage *storage,
                                      Acceleration *accelerations)
{
    const uint32_t lane = get_lane_id();
    LaneTargets<TARGETS, POTENTIALS> local = {{}, {}, tree.softening_squared};
    for (int t = 0; t < TARGETS; t++)
        local.positions[t] =
            tree.sorted_points[group.first + min_u32(t * GPU_WARP_SIZE + lane, group.count - 1)]
                .position;
    static_assert(TARGETS <= 2, "the bounds cover only the first and last targets");
    const TreeBounds bounds =
        warp_reduce_bounds(tree_bounds_union(tree_bounds_from_point(local.positions[0]),
                                             tree_bounds_from_point(local.positions[TARGETS - 1])));

    if (lane == 0)
        storage->stack[0] = tree_get_root_pair(&tree);
    __syncwarp();
    for (uint32_t stack_size = 1; stack_size > 0;) {
        const uint32_t pair_count = min_u32(stack_size, TREE_PAIRS_PER_STEP);
        stack_size -= pair_count;
        TreeCell cell = {};
        OpeningDecision decision = {};
        if (lane / 2 < pair_count) {
            cell = tree.cells[2 * storage->stack[stack_size + lane / 2] + lane % 2];
            decision = tree_cell_test_opening(&cell, bounds);
        }
        __syncwarp();
        stack_size +=
            warp_compact(storage->stack + stack_size, cell.child_index, decision.open_children);
        local.add_all(storage->moments,
                      warp_compact(storage->moments, cell.moments, decision.use_multipole));
        if (__any_sync(FULL_WARP_MASK, decision.open_leaf))
            add_leaves(&local, tree.sorted_points,
                       BodyRange{cell.child_index, decision.open_leaf ? cell.count : 0}, storage);
    }

    for (int t = 0; t < TARGETS; t++)
        if (t * GPU_WARP_SIZE + lane < group.count)
            accelerations[tree.order[group.first + t * GPU_WARP_SIZE + lane]] = local.sums[t];
}

/* Processes every `launch_count`th group, in reverse order of creation: the last groups are next to
 * the largest cells and tend to take longest. */
template <bool POTENTIALS>
static __global__ void __launch_bounds__(TRAVERSAL_WARPS *GPU_WARP_SIZE)
    traverse_groups(BodyTree tree, Acceleration *accelerations, uint32_t launch_index,
                    uint32_t launch_count)
{
    __shared__ WarpStorage storage[TRAVERSAL_WARPS];
    const uint32_t warp = threadIdx.x / GPU_WARP_SIZE, group_count = *tree.group_count;
    for (uint32_t i = (blockIdx.x * TRAVERSAL_WARPS + warp) * launch_count + launch_index;
         i < group_count; i += gridDim.x * TRAVERSAL_WARPS * launch_count) {
        const BodyRange group = tree.groups[group_count - 1 - i];
        if (group.count <= GPU_WARP_SIZE)
            traverse_group<1, POTENTIALS>(tree, group, &storage[warp], accelerations);
        else
            traverse_group<MAX_TARGETS, POTENTIALS>(tree, group, &storage[warp], accelerations);
    }
}

static bool build_tree(const GpuTree *state, const PointMass *points, cudaStream_t stream,
                       Error *error)
{
    const BodyTree tree = state->tree;
    const uint32_t block_count = divide_ceil(tree.count, BUILD_THREADS);
    compute_trimmed_bounds<<<3, TRIM_SAMPLE_COUNT, 0, stream>>>(points, tree.count,
                                                                state->trimmed_bounds);
    map_bodies<<<block_count, BUILD_THREADS, 0, stream>>>(tree, points, state->trimmed_bounds);
    if (!CUDA_OK(cudaGetLastError(), error) ||
        !morton_sort(&state->sorter, tree.sorted_points, stream, error))
        return false;
    gather_bodies<<<block_count, BUILD_THREADS, 0, stream>>>(tree, points);
    build_bottom_up<<<block_count, BUILD_THREADS, 0, stream>>>(tree);
    return CUDA_OK(cudaGetLastError(), error);
}

static bool compute_tree(void *state_ptr, const PointMass *points, Acceleration *accelerations,
                         bool with_potentials, cudaStream_t stream, Error *error)
{
    const GpuTree *state = (const GpuTree *)state_ptr;
    if (!build_tree(state, points, stream, error))
        return false;
    const uint32_t count = state->tree.count;
    const uint32_t launch_count =
        (uint32_t)(((uint64_t)count * count - 1) / MAX_PAIRS_PER_LAUNCH + 1);
    /* Groups average more than GPU_WARP_SIZE bodies, so few warps process a second one. */
    const uint32_t block_count =
        divide_ceil(divide_ceil(count, launch_count), TRAVERSAL_WARPS * GPU_WARP_SIZE);
    const auto kernel = with_potentials ? traverse_groups<true> : traverse_groups<false>;
    for (uint32_t launch_index = 0; launch_index < launch_count; launch_index++)
        kernel<<<block_count, TRAVERSAL_WARPS * GPU_WARP_SIZE, 0, stream>>>(
            state->tree, accelerations, launch_index, launch_count);
    return CUDA_OK(cudaGetLastError(), error);
}

static void close_tree(void *state_ptr)
{
    GpuTree *state = (GpuTree *)state_ptr;
    if (!state)
        return;
    morton_sorter_free(&state->sorter);
    device_free(state->memory);
    free(state);
}

static void *open_tree(uint32_t count, const GravityRules *rules, const SimulatorSetup *,
                       Error *error)
{
    GpuTree *state = (GpuTree *)calloc(1, sizeof *state);
    if (!state) {
        error_set_out_of_memory(error);
        return nullptr;
    }
    BodyTree *tree = &state->tree;
    tree_configure(tree, count, rules);
    const DeviceArray arrays[] = {
        DEVICE_RESERVE(state->trimmed_bounds, 1), DEVICE_RESERVE(tree->sorted_points, count),
        DEVICE_RESERVE(tree->cells, 2 * count),   DEVICE_RESERVE(tree->bounds, 2 * count),
        DEVICE_RESERVE(tree->range_ends, count),  DEVICE_RESERVE(tree->groups, count),
        DEVICE_RESERVE(tree->group_count, 1),
    };
    if (!device_allocate(&state->memory, arrays, TR_COUNT_OF(arrays), error) ||
        !morton_sorter_create(&state->sorter, count, error)) {
        close_tree(state);
        return nullptr;
    }
    tree->keys = state->sorter.keys;
    tree->order = state->sorter.order;
    return state;
}

extern "C" const ForceSolver TREE_ON_GPU = {open_tree, close_tree, compute_tree};
