/* ray_color on a GPU: a PathBatch is a warp with one path per lane.
 *
 * Warps are persistent and claim samples dynamically. A warp starts 32 adjacent camera rays
 * together, since those are coherent. Surviving paths are queued in shared memory until there are
 * 32, so paths that terminate early do not leave lanes idle. */
#pragma once

#include <curand_kernel.h>

extern "C" {
#include "core/bsdf/curved_cutout.h"
#include "core/path_aov.h"
#include "core/path_extension.h"
#include "core/path_media.h"
#include "core/path_panes.h"
#include "core/path_shadow_catcher.h"
#include "cuda/cuda_scene.h"
}

#include "cuda/intersect.cuh"
#include "cuda/warp.cuh"

enum {
    MAX_BLOCK_THREADS = 1024,
    SAMPLES_PER_CLAIM = 4 * GPU_WARP_SIZE,
    STATE_VECTOR_COUNT = sizeof(PathState) / sizeof(uint4),
    QUEUE_BYTES_PER_THREAD = sizeof(PathState),
};
static_assert(sizeof(PathState) == 64, "1024 queued paths must fit in 64 KiB of shared memory");

/* Kernels specialised for fewer features need fewer registers and instructions. */
enum : uint32_t {
    SPECULAR_FEATURES = FEATURE_METAL | FEATURE_DIELECTRIC,
    KERNEL_ANALYTIC =
        FEATURE_SPHERES | FEATURE_LARGE_SPHERES | FEATURE_QUADS | SPECULAR_FEATURES | FEATURE_LENS,
    KERNEL_DIFFUSE_MESH =
        FEATURE_TRIANGLES | FEATURE_QUADS | FEATURE_EMISSION | FEATURE_AREA_LIGHTS,
    EXTENDED_FEATURES = FEATURE_MATERIAL_EVAL | FEATURE_PBR | FEATURE_CUTOUTS | FEATURE_INSTANCES |
                        FEATURE_VOLUMES | FEATURE_CLOSEST_SHADOW_HIT | FEATURE_INTERIORS,
    RARE_FEATURES = FEATURE_AFFINE_INSTANCES | FEATURE_MATERIAL_EXTENSIONS | FEATURE_MEDIA,
    KERNEL_BASIC = ~(EXTENDED_FEATURES | RARE_FEATURES),
    KERNEL_FULL = ~RARE_FEATURES,
    KERNEL_COMPLETE = ~0U,
};

/* KERNEL_BASIC and its supersets exceed the instruction cache. Their blocks fill a multiprocessor
 * and run the loop in lockstep, so one instruction fetch serves every warp. */
TR_HOST_DEVICE bool is_large_kernel(uint32_t features)
{
    return (features & ~KERNEL_ANALYTIC) && (features & ~KERNEL_DIFFUSE_MESH);
}

typedef struct PathBatch {
    Path path;
    bool is_active;
    uint32_t ray_count;
    MediumStack queued_media; /* of the queue slot with this lane's index */

    /* Warp-uniform. */
    const CudaScene *cuda_scene;
    const GpuLaunch *launch;
    uint32_t compiled_features;
    uint4 *shared_queue;
    uint32_t queued_count, next_sample, deadline;
} PathBatch;

#define TR_BATCH TR_DEVICE

#define BATCH_APPLY(paths, step, ...)                                                              \
    do {                                                                                           \
        if ((paths)->is_active)                                                                    \
            step(&(paths)->path, &(paths)->cuda_scene->world, ##__VA_ARGS__);                      \
    } while (0)
#define BATCH_APPLY_SPECIALIZED(paths, step) BATCH_APPLY(paths, step, batch_get_features(paths))
#define PREFETCH_IF(paths, test, step) (void)0
#define BATCH_ANY(paths, test) ((paths)->is_active && test(&(paths)->path))
#define BATCH_ANY_UNIFORM(paths, test) __any_sync(FULL_WARP_MASK, BATCH_ANY(paths, test))
#define BATCH_APPLY_SCALAR BATCH_APPLY
#define BATCH_APPLY_IF(paths, test, step, ...)                                                     \
    do {                                                                                           \
        if (test(&(paths)->path, ##__VA_ARGS__))                                                   \
            BATCH_APPLY(paths, step);                                                              \
    } while (0)
#define BATCH_APPLY_ON(paths, kind, step) BATCH_APPLY_IF(paths, path_hit_is, step, kind)

TR_DEVICE const DeviceScene *batch_get_scene(const PathBatch *paths)
{
    return &paths->cuda_scene->world;
}

TR_DEVICE uint32_t batch_get_features(const PathBatch *paths)
{
    return paths->compiled_features & paths->cuda_scene->world.features;
}

TR_DEVICE bool batch_has(const PathBatch *paths, uint32_t features)
{
    return batch_get_features(paths) & features;
}

TR_DEVICE void batch_synchronize(const PathBatch *paths)
{
    if (is_large_kernel(paths->compiled_features))
        __syncthreads();
    else
        __syncwarp();
}

/* A queued path holds its interior stack in the unused bits of its depth and sample index. */
static_assert(SCENE_MAX_DEPTH < 1 << 16 && SCENE_MAX_SAMPLES <= 1 << 24 &&
              INTERIOR_STACK_BITS <= 24);

TR_DEVICE void queue_push_path(PathBatch *paths, uint32_t slot)
{
    uint4 vectors[STATE_VECTOR_COUNT];
    PathState state = paths->path.state;
    if (paths->compiled_features & FEATURE_INTERIORS) {
        state.depth |= paths->path.interiors << 16;
        state.id.reversed_index |= paths->path.interiors >> 16;
    }
    memcpy(vectors, &state, sizeof vectors);
#pragma unroll
    for (int i = 0; i < STATE_VECTOR_COUNT; i++)
        paths->shared_queue[i * GPU_WARP_SIZE + slot] = vectors[i];
}

TR_DEVICE void queue_pop_path(PathBatch *paths, uint32_t slot)
{
    uint4 vectors[STATE_VECTOR_COUNT];
#pragma unroll
    for (int i = 0; i < STATE_VECTOR_COUNT; i++)
        vectors[i] = paths->shared_queue[i * GPU_WARP_SIZE + slot];
    PathState *state = &paths->path.state;
    memcpy(state, vectors, sizeof vectors);
    if (paths->compiled_features & FEATURE_INTERIORS) {
        paths->path.interiors = state->depth >> 16 | (state->id.reversed_index & 0xff) << 16;
        state->depth &= 0xffff;
        state->id.reversed_index &= ~0xffU;
    }
}

/* A queued path's medium stack does not fit in its PathState, and a larger queue would exceed the
 * shared memory of some GPUs. So lane i keeps that of slot i. All lanes must call these. */

TR_DEVICE MediumStack shuffle_media(MediumStack media, uint32_t source_lane)
{
    return {__shfl_sync(FULL_WARP_MASK, media.low, source_lane),
            __shfl_sync(FULL_WARP_MASK, media.high, source_lane)};
}

TR_DEVICE void queue_push_media(PathBatch *paths, uint32_t active_lanes)
{
    const uint32_t rank = get_lane_id() - paths->queued_count;
    const bool is_pushed = rank < (uint32_t)__popc(active_lanes);
    const MediumStack media =
        shuffle_media(paths->path.media, is_pushed ? __fns(active_lanes, 0, rank + 1) : 0);
    paths->queued_media = medium_stack_select(is_pushed, media, paths->queued_media);
}

TR_DEVICE void queue_pop_media(PathBatch *paths, bool is_popped, uint32_t slot)
{
    const MediumStack media = shuffle_media(paths->queued_media, is_popped ? slot : 0);
    paths->path.media = medium_stack_select(is_popped, media, paths->path.media);
}

/* With many samples per pixel, sequential claims would make all warps contend for the same few
 * sums, so consecutive claims are placed about a pixel apart. The remainder is not permuted. */
TR_DEVICE uint32_t permute_claim(const Tile *tile, uint32_t first_sample)
{
    const uint32_t stride = tile->sample_count / SAMPLES_PER_CLAIM;
    if (stride < 2)
        return first_sample;
    const uint32_t claim = first_sample / SAMPLES_PER_CLAIM;
    const uint32_t group_count = tile_count_samples(tile) / SAMPLES_PER_CLAIM / stride;
    return claim < group_count * stride
               ? (claim % group_count * stride + claim / group_count) * SAMPLES_PER_CLAIM
               : first_sample;
}

/* Claims more samples if needed, and returns whether the warp has any to start. */
TR_DEVICE bool batch_claim_samples(PathBatch *paths)
{
    const uint32_t sample_count = tile_count_samples(&paths->launch->tile);
    if (paths->next_sample % SAMPLES_PER_CLAIM == 0 && paths->next_sample < sample_count) {
        uint32_t claimed = sample_count;
        if (get_lane_id() == 0 && (int32_t)(paths->deadline - (uint32_t)clock()) > 0)
            claimed = atomicAdd(&paths->launch->counters->samples_claimed, SAMPLES_PER_CLAIM);
        paths->next_sample =
            permute_claim(&paths->launch->tile, __shfl_sync(FULL_WARP_MASK, claimed, 0));
    }
    return paths->next_sample < sample_count;
}

TR_DEVICE bool fill_lanes(PathBatch *paths)
{
    /* Only the state is live across a bounce; resetting the other fields frees their registers. */
    const PathState state = paths->path.state;
    const InteriorStack interiors = paths->path.interiors;
    const MediumStack media = paths->path.media;
    paths->path = Path{};
    paths->path.state = state;
    if (paths->compiled_features & FEATURE_INTERIORS)
        paths->path.interiors = interiors;
    if (paths->compiled_features & FEATURE_MEDIA)
        paths->path.media = media;

    const uint32_t active_lanes = __ballot_sync(FULL_WARP_MASK, paths->is_active);
    const uint32_t active_count = __popc(active_lanes);
    __syncwarp();
    if (active_count + paths->queued_count < GPU_WARP_SIZE && batch_claim_samples(paths)) {
        if (paths->is_active)
            queue_push_path(paths, paths->queued_count + get_lane_rank(active_lanes));
        if (batch_has(paths, FEATURE_MEDIA))
            queue_push_media(paths, active_lanes);
        paths->queued_count += active_count;
        uint32_t index = paths->next_sample + get_lane_id();
        paths->next_sample += GPU_WARP_SIZE;
        paths->is_active = index < tile_count_samples(&paths->launch->tile);
        const DeviceScene *world = &paths->cuda_scene->world;
        const uint32_t features = batch_get_features(paths);
        path_init(&paths->path, world, features,
                  (features & FEATURE_LENS) && !filter_is_default(world->camera.filter),
                  &paths->launch->tile, index);
        return true;
    }
    const uint32_t rank = get_lane_rank(~active_lanes);
    const uint32_t resumed_count = min_u32(GPU_WARP_SIZE - active_count, paths->queued_count);
    paths->queued_count -= resumed_count;
    if (batch_has(paths, FEATURE_MEDIA))
        queue_pop_media(paths, !paths->is_active && rank < resumed_count,
                        paths->queued_count + rank);
    if (!paths->is_active && rank < resumed_count) {
        queue_pop_path(paths, paths->queued_count + rank);
        paths->is_active = true;
    }
    return active_count + resumed_count > 0;
}

TR_DEVICE bool batch_refill(PathBatch *paths)
{
    bool has_paths = fill_lanes(paths);
    return is_large_kernel(paths->compiled_features) ? __syncthreads_or(has_paths) : has_paths;
}

TR_DEVICE void batch_intersect(PathBatch *paths)
{
    if (paths->is_active) {
        RayQuery query = {
            paths->path.state.ray, paths->path.time, false, {TR_FAR, NO_SHAPE}, NO_INSTANCE};
        intersect_scene(paths->cuda_scene, paths->compiled_features, &query);
        paths->path.hit = query.hit;
        paths->path.hit_instance = query.hit_instance;
        paths->ray_count++;
    }
    batch_synchronize(paths);
}

TR_DEVICE void batch_trace_shadow_rays(PathBatch *paths)
{
    Path *p = &paths->path;
    if (paths->is_active && p->shadow_hit.distance > 0.0f) {
        RayQuery query = {p->shadow_ray, p->time, !batch_has(paths, FEATURE_CLOSEST_SHADOW_HIT),
                          p->shadow_hit, NO_INSTANCE};
        intersect_scene(paths->cuda_scene, paths->compiled_features, &query);
        p->shadow_hit = query.hit;
        p->shadow_instance = query.hit_instance;
        paths->ray_count++;
    }
    __syncwarp();
}

TR_DEVICE void add_to_sum(const PathBatch *paths, unsigned long long *sum, float scaled)
{
    const DeviceScene *world = batch_get_scene(paths);
    if (!world->needs_wide_sums) {
        atomicAdd(sum, sample_to_fixed_point(scaled));
        return;
    }
    atomicAdd(sum, sample_to_high_word(scaled));
    atomicAdd(sum + get_low_word_offset(device_scene_count_channels(world)),
              sample_to_low_word(scaled));
}

TR_DEVICE void batch_retire(PathBatch *paths)
{
    if (!paths->is_active || paths->path.state.depth > 0)
        return;
    paths->is_active = false;
    Vec3 scaled =
        vec3_scale(paths->path.state.radiance, paths->cuda_scene->world.fixed_point_scale);
    if (!sample_is_in_range(scaled)) {
        atomicAdd(&paths->launch->counters->dropped_count, 1ULL);
        return;
    }
    unsigned long long *sums = (unsigned long long *)tile_get_pixel_sums(
        &paths->launch->tile, paths->path.state.id.pixel,
        device_scene_count_channels(batch_get_scene(paths)));
    if (batch_has(paths, FEATURE_BACKGROUND) && paths->path.state.bsdf_pdf == PATH_TRANSPARENT) {
        add_to_sum(paths, sums + 3, scaled.x);
        return;
    }
    add_to_sum(paths, sums + 0, scaled.x);
    add_to_sum(paths, sums + 1, scaled.y);
    add_to_sum(paths, sums + 2, scaled.z);
}

#include "core/ray_color.h"

TR_DEVICE void trace_tile(const CudaScene *cuda_scene, const GpuLaunch *launch, uint32_t features)
{
    extern __shared__ uint4 shared_queue[];
    PathBatch paths;
    paths.is_active = false;
    paths.queued_media = {};
    paths.ray_count = paths.queued_count = paths.next_sample = 0;
    paths.cuda_scene = cuda_scene;
    paths.launch = launch;
    paths.compiled_features = features;
    paths.shared_queue =
        shared_queue + threadIdx.x / GPU_WARP_SIZE * GPU_WARP_SIZE * STATE_VECTOR_COUNT;
    paths.deadline = (uint32_t)clock() + launch->cycle_budget;
    ray_color(&paths);

    for (int lane_offset = GPU_WARP_SIZE / 2; lane_offset > 0; lane_offset /= 2)
        paths.ray_count += __shfl_down_sync(FULL_WARP_MASK, paths.ray_count, lane_offset);
    if (get_lane_id() == 0 && paths.ray_count > 0)
        atomicAdd(&launch->counters->ray_count, (unsigned long long)paths.ray_count);
}

typedef void CudaPathKernel(CudaScene, GpuLaunch);

/* KERNEL_ANALYTIC compiled for `max_registers`; nullptr if there is no such variant. */
CudaPathKernel *get_register_sweep_kernel(uint32_t max_registers);
