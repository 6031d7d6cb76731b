/* ray_color on a CPU: a PathBatch stores paths in SoA layout, and each step is a vectorised loop.
 * This file is compiled once for each instruction set. */
#include "cpu/path_kernel.h"
#include "core/path_scatter.h"
#include "cpu/intersect.h"
#include "util/memory.h"

#include <stdlib.h>

typedef struct TerminatedPath {
    Vec3 radiance;
    float bsdf_pdf;
    uint32_t pixel;
} TerminatedPath;

typedef struct PathBatch {
    uint32_t words[WORD_COUNT(Path) * BATCH_STRIDE];
    uint32_t terminated[WORD_COUNT(TerminatedPath) * BATCH_STRIDE];
    uint32_t predicates[BATCH_STRIDE], selected[BATCH_STRIDE];
    TwoLevelTraversal traversal;

    DeviceScene world;
    const WideBvh *bvh;
    Tile tile;
    uint32_t count, first_camera_ray, next_sample;
    TileStats stats;
} __attribute__((aligned(64))) PathBatch;

#define TR_BATCH TR_NOINLINE

#define PATH_FIELD(paths, member)                                                                  \
    ((paths)->words + offsetof(Path, member) / sizeof(uint32_t) * BATCH_STRIDE)

/* Stores only the words that a step may have changed, which is resolved at compile time. */
TR_HOST_DEVICE void store_changes(PathBatch *paths, size_t i, const Path *before, const Path *after)
{
    TR_UNROLL
    for (size_t k = 0; k < WORD_COUNT(Path); k++) {
        uint32_t old_word, new_word;
        memcpy(&old_word, (const char *)before + k * sizeof old_word, sizeof old_word);
        memcpy(&new_word, (const char *)after + k * sizeof new_word, sizeof new_word);
        if (!__builtin_constant_p(old_word == new_word) || old_word != new_word)
            paths->words[k * BATCH_STRIDE + i] = new_word;
    }
}

#define RUN_STEP(paths, world, i, step, ...)                                                       \
    do {                                                                                           \
        Path before, after;                                                                        \
        soa_load(&before, sizeof before, (paths)->words, BATCH_STRIDE, i);                         \
        soa_load(&after, sizeof after, (paths)->words, BATCH_STRIDE, i);                           \
        step(&after, world, ##__VA_ARGS__);                                                        \
        store_changes(paths, i, &before, &after);                                                  \
    } while (0)

#define BATCH_APPLY(paths, step, ...)                                                              \
    do {                                                                                           \
        const DeviceScene world = (paths)->world;                                                  \
        FOR_EACH_PATH(i, (paths)->count)                                                           \
            RUN_STEP(paths, &world, i, step, ##__VA_ARGS__);                                       \
    } while (0)

/* The step must be correct for any superset of the scene's features. */
#define BATCH_APPLY_SPECIALIZED(paths, step)                                                       \
    do {                                                                                           \
        if (batch_has(paths, FEATURE_PBR))                                                         \
            BATCH_APPLY(paths, step, ALL_BSDF_FEATURES);                                           \
        else if (batch_has(paths, BASIC_BSDF_FEATURES))                                            \
            BATCH_APPLY(paths, step, BASIC_BSDF_FEATURES);                                         \
        else                                                                                       \
            BATCH_APPLY(paths, step, 0);                                                           \
    } while (0)

#define BATCH_APPLY_SCALAR(paths, step)                                                            \
    do {                                                                                           \
        for (size_t i = 0, end = (paths)->count; i < end; i++)                                     \
            RUN_STEP(paths, &(paths)->world, i, step);                                             \
    } while (0)

/* Compacting the selected indices first avoids a mispredicted branch per path. */
#define BATCH_APPLY_IF(paths, test, step, ...)                                                     \
    do {                                                                                           \
        FOR_EACH_PATH(i, (paths)->count) {                                                         \
            Path loaded;                                                                           \
            soa_load(&loaded, sizeof loaded, (paths)->words, BATCH_STRIDE, i);                     \
            (paths)->predicates[i] = test(&loaded, ##__VA_ARGS__);                                 \
        }                                                                                          \
        for (size_t n = 0, end = compact_selected_paths(paths); n < end; n++) {                    \
            size_t i = (paths)->selected[n];                                                       \
            RUN_STEP(paths, &(paths)->world, i, step);                                             \
        }                                                                                          \
    } while (0)

#define BATCH_APPLY_ON(paths, kind, step) BATCH_APPLY_IF(paths, path_hit_is, step, kind)

#define PREFETCH_IF BATCH_APPLY_IF

#define BATCH_ANY(paths, test)                                                                     \
    ({                                                                                             \
        uint32_t any = 0;                                                                          \
        for (size_t i = 0, end = (paths)->count; i < end; i++) {                                   \
            Path loaded;                                                                           \
            soa_load(&loaded, sizeof loaded, (paths)->words, BATCH_STRIDE, i);                     \
            any |= test(&loaded);                                                                  \
        }                                                                                          \
        any;                                                                                       \
    })

#define BATCH_ANY_UNIFORM BATCH_ANY

static uint32_t compact_selected_paths(PathBatch *paths)
{
    uint32_t selected_count = 0;
    for (uint32_t i = 0, count = paths->count; i < count; i += SIMD_WIDTH)
        selected_count = simd_append(paths->selected, selected_count, simd_iota(i),
                                     simd_cmp_ne(simd_load(paths->predicates + i), simd_splat(0)) &
                                         mask_first_n(count - i));
    return selected_count;
}

static const DeviceScene *batch_get_scene(const PathBatch *paths)
{
    return &paths->world;
}

static bool batch_has(const PathBatch *paths, uint32_t features)
{
    return paths->world.features & features;
}

TR_HOST_DEVICE void init_paths(PathBatch *paths, uint32_t count, uint32_t features, bool has_filter)
{
    const DeviceScene world = paths->world;
    const Tile tile = paths->tile;
    const size_t first = paths->count;
    const uint32_t first_index = paths->next_sample;
    FOR_EACH_PATH(offset, count) /* vectorised */
        RUN_STEP(paths, &world, first + offset, path_init, features, has_filter, &tile,
                 first_index + (uint32_t)offset);
}

TR_BATCH bool batch_refill(PathBatch *paths)
{
    uint32_t free_count = (BATCH_SIZE - paths->count) / PACKET_SIZE * PACKET_SIZE;
    uint32_t count = min_u32(free_count, tile_count_samples(&paths->tile) - paths->next_sample);
    const bool has_filter = !filter_is_default(paths->world.camera.filter);
    if (batch_has(paths, FEATURE_RANDOM_SAMPLER) && has_filter)
        init_paths(paths, count, FEATURE_RANDOM_SAMPLER | FEATURE_LENS, true);
    else if (batch_has(paths, FEATURE_RANDOM_SAMPLER))
        init_paths(paths, count, FEATURE_RANDOM_SAMPLER | FEATURE_LENS, false);
    else if (has_filter)
        init_paths(paths, count, FEATURE_LENS, true);
    else if (batch_has(paths, FEATURE_LENS))
        init_paths(paths, count, FEATURE_LENS, false);
    else
        init_paths(paths, count, 0, false);
    paths->first_camera_ray = paths->count;
    paths->count += count;
    paths->next_sample += count;
    return paths->count > 0;
}

static void batch_intersect(PathBatch *paths)
{
    RayBatch batch = {
        PATH_FIELD(paths, state.ray),    PATH_FIELD(paths, hit), PATH_FIELD(paths, time),
        PATH_FIELD(paths, hit_instance), &paths->world,          false};
    ray_batch_intersect(&paths->traversal, paths->bvh, batch, paths->first_camera_ray,
                        paths->count);
    paths->stats.ray_count += paths->count;
}

static void batch_trace_shadow_rays(PathBatch *paths)
{
    RayBatch batch = {PATH_FIELD(paths, shadow_ray),
                      PATH_FIELD(paths, shadow_hit),
                      PATH_FIELD(paths, time),
                      PATH_FIELD(paths, shadow_instance),
                      &paths->world,
                      !batch_has(paths, FEATURE_CLOSEST_SHADOW_HIT)};
    uint32_t ray_count = 0;
    for (size_t i = 0, count = paths->count; i < count; i++)
        ray_count += BATCH_GET_HIT(batch, i).distance > 0.0f;
    paths->stats.ray_count += ray_count;
    ray_batch_test_occlusion(&paths->traversal, paths->bvh, batch, paths->count);
}

TR_HOST_DEVICE void add_to_sum(uint64_t *sum, uint32_t low_word_offset, float scaled)
{
    *sum += low_word_offset ? sample_to_high_word(scaled) : sample_to_fixed_point(scaled);
    if (low_word_offset)
        sum[low_word_offset] += sample_to_low_word(scaled);
}

TR_HOST_DEVICE void accumulate_terminated_paths(PathBatch *paths, uint32_t count,
                                                uint32_t low_word_offset)
{
    const float scale = paths->world.fixed_point_scale;
    const Tile tile = paths->tile;
    const uint32_t channel_count = device_scene_count_channels(&paths->world);
    for (size_t i = 0; i < count; i++) {
        TerminatedPath path = SOA_GET(TerminatedPath, paths->terminated, BATCH_STRIDE, i);
        Vec3 scaled = vec3_scale(path.radiance, scale);
        if (!sample_is_in_range(scaled)) {
            paths->stats.dropped_count++;
            continue;
        }
        uint64_t *pixel = tile_get_pixel_sums(&tile, path.pixel, channel_count);
        if (channel_count % 4 == 0 && path.bsdf_pdf == PATH_TRANSPARENT) {
            add_to_sum(pixel + 3, low_word_offset, scaled.x);
            continue;
        }
        add_to_sum(pixel + 0, low_word_offset, scaled.x);
        add_to_sum(pixel + 1, low_word_offset, scaled.y);
        add_to_sum(pixel + 2, low_word_offset, scaled.z);
    }
}

/* Compacts the active paths, so that every lane of the next step has work. */
TR_BATCH void batch_retire(PathBatch *paths)
{
    const bool has_interiors = batch_has(paths, FEATURE_INTERIORS),
               has_media = batch_has(paths, FEATURE_MEDIA);
    uint32_t active_count = 0, terminated_count = 0;
    for (uint32_t i = 0, count = paths->count; i < count; i += SIMD_WIDTH) {
        uint32_t valid_mask = mask_first_n(count - i);
        uint32_t terminated_mask =
            valid_mask & simd_cmp_eq(simd_load(PATH_FIELD(paths, state.depth) + i), simd_splat(0));
        TR_UNROLL
        for (size_t k = 0; k < WORD_COUNT(TerminatedPath); k++) {
            const uint32_t *column = k < offsetof(TerminatedPath, pixel) / sizeof(uint32_t)
                                         ? PATH_FIELD(paths, state.radiance) + k * BATCH_STRIDE
                                         : PATH_FIELD(paths, state.id.pixel);
            simd_append(paths->terminated + k * BATCH_STRIDE, terminated_count,
                        simd_load(column + i), terminated_mask);
        }
        TR_UNROLL
        for (size_t k = 0; k < offsetof(Path, interiors) / sizeof(uint32_t); k++) {
            uint32_t *column = paths->words + k * BATCH_STRIDE;
            simd_append(column, active_count, simd_load(column + i), valid_mask & ~terminated_mask);
        }
        if (has_interiors)
            simd_append(PATH_FIELD(paths, interiors), active_count,
                        simd_load(PATH_FIELD(paths, interiors) + i), valid_mask & ~terminated_mask);
        for (size_t k = 0; has_media && k < WORD_COUNT(MediumStack); k++) {
            uint32_t *column = PATH_FIELD(paths, media) + k * BATCH_STRIDE;
            simd_append(column, active_count, simd_load(column + i), valid_mask & ~terminated_mask);
        }
        terminated_count += mask_popcount(terminated_mask);
        active_count += mask_popcount(valid_mask & ~terminated_mask);
    }
    paths->count = active_count;
    if (paths->world.needs_wide_sums)
        accumulate_terminated_paths(
            paths, terminated_count,
            get_low_word_offset(device_scene_count_channels(&paths->world)));
    else
        accumulate_terminated_paths(paths, terminated_count, 0);
}

#include "core/ray_color.h"

static void *create_scratch(const WideBvh *bvh)
{
    PathBatch *paths = array_allocate(
        1, sizeof(PathBatch) + 2 * BATCH_SIZE * compute_stack_capacity(bvh) * sizeof(int32_t));
    if (!paths)
        return nullptr;
    memset(paths, 0, sizeof *paths);
    paths->bvh = bvh;
    paths->traversal.outer.stacks = (int32_t *)(paths + 1);
    paths->traversal.inner.stacks =
        paths->traversal.outer.stacks + BATCH_SIZE * compute_stack_capacity(bvh);
    return paths;
}

static TileStats render_tile(void *scratch, const DeviceScene *world, const Tile *tile)
{
    PathBatch *paths = scratch;
    paths->world = *world;
    paths->tile = *tile;
    paths->next_sample = 0;
    paths->stats = (TileStats){};
    ray_color(paths);
    return paths->stats;
}

const PathKernel FOR_THIS_ISA(PATH_KERNEL) = {SIMD_WIDTH, create_scratch, render_tile};
