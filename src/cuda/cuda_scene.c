#include "cuda/cuda_scene.h"

#include "cuda/device_memory.h"
#include "cuda/lbvh.h"
#include "cuda/path_kernel.h"
#include "util/clock.h"

/* The host BVH build needs 100 bytes per shape. */
enum { MAX_HOST_BVH_SHAPES = 1 << 25 };

/* Measured on an H200 with 16 CPU cores. The LBVH penalty is larger on a slower GPU. */
static constexpr double SERIAL_SECONDS_PER_SHAPE = 0.04e-6;
static constexpr double PARALLEL_SECONDS_PER_SHAPE = 0.5e-6;
static constexpr double LBVH_PENALTY_SECONDS_PER_SAMPLE = 0.3e-9;
static constexpr double LBVH_BUILD_SECONDS = 0.004;

static double estimate_build_seconds(uint32_t shape_count, const ThreadPool *thread_pool)
{
    return shape_count * (SERIAL_SECONDS_PER_SHAPE +
                          PARALLEL_SECONDS_PER_SHAPE / thread_pool_get_size(thread_pool));
}

/* Bodies always go in the LBVH, since their positions are on the GPU. */
static ShapeRanges select_lbvh_shapes(const DeviceScene *world, bool has_static, bool has_dynamic)
{
    const FlatScene *scene = &world->scene;
    ShapeRanges shapes = {};
    for (int kind = 0; kind < BVH_SHAPE_KIND_COUNT; kind++) {
        const bool takes_all = has_static && kind != SHAPE_QUAD && kind != SHAPE_INSTANCE;
        IndexRange range = range_intersect(shape_ranges_get(&world->bvh_primitives, kind),
                                           takes_all     ? (IndexRange){0, UINT32_MAX}
                                           : has_dynamic ? scene->dynamic_shapes[kind]
                                                         : (IndexRange){});
        if (kind == SHAPE_SPHERE)
            range = range_merge(
                range, (IndexRange){flat_scene_get_first_body(scene), scene->sphere_count});
        if (!range_is_empty(range))
            shape_ranges_set(&shapes, kind, range);
    }
    return shapes;
}

static bool should_use_lbvh(const DeviceScene *world, BvhCostModel costs,
                            const ThreadPool *thread_pool)
{
    if (costs.builder != BVH_BUILDER_AUTO)
        return costs.builder == BVH_BUILDER_LBVH;
    const ShapeRanges shapes = select_lbvh_shapes(world, true, false);
    const uint32_t shape_count = shape_ranges_count(&shapes) - world->scene.body_count;
    return shape_count > MAX_HOST_BVH_SHAPES ||
           estimate_build_seconds(shape_count, thread_pool) - costs.idle_seconds >
               LBVH_BUILD_SECONDS +
                   costs.frame_samples * costs.frame_count * LBVH_PENALTY_SECONDS_PER_SAMPLE;
}

/* Dynamic shapes stay in the SAH tree if a frame is long enough to repay rebuilding all of it. */
static bool should_use_dynamic_lbvh(const DeviceScene *world, BvhCostModel costs,
                                    const ThreadPool *thread_pool)
{
    uint32_t shape_count = shape_ranges_count(&world->bvh_primitives);
    for (uint32_t i = 0; i < world->scene.prototype_count; i++)
        shape_count += shape_ranges_count(&world->scene.prototypes[i]);
    return estimate_build_seconds(shape_count, thread_pool) >
           costs.frame_samples * LBVH_PENALTY_SECONDS_PER_SAMPLE;
}

static BvhPartition make_partition(const DeviceScene *world, bool has_static, bool has_dynamic)
{
    const ShapeRanges lbvh_shapes = select_lbvh_shapes(world, has_static, has_dynamic);
    const DeviceScene remaining = device_scene_exclude_shapes(world, &lbvh_shapes);
    return bvh_partition_make(&remaining, &lbvh_shapes);
}

bool cuda_scene_update_host_bvh(HostBvh *host, const DeviceScene *world,
                                const SceneChanges *changes, BvhCostModel costs,
                                ThreadPool *thread_pool, Error *error)
{
    const bool has_dynamic = should_use_dynamic_lbvh(world, costs, thread_pool);
    const BvhPartition previous = host->partition;
    host->partition = make_partition(world, host->uses_lbvh, has_dynamic);
    if (host->is_valid && bvh_static_is_valid(&previous, &host->partition, changes))
        return true;
    host->uses_lbvh = should_use_lbvh(world, costs, thread_pool);
    host->partition = make_partition(world, host->uses_lbvh, has_dynamic);
    host->version++;
    bvh_free(&host->bvh);
    const DeviceScene remaining = device_scene_exclude_shapes(world, &host->partition.dynamic);
    const BvhBuildOptions options = {.leaf_size = 1, .excluded = host->partition.dynamic};
    host->is_valid = bvh_build(&host->bvh, &remaining, options, thread_pool, error);
    return host->is_valid;
}

static bool upload_arrays(CudaSceneBuffers *buffers, const SceneChanges *changes, const Bvh *bvh,
                          bool needs_body_copy, Error *error)
{
    CudaScene *cuda_scene = &buffers->cuda_scene;
    DeviceScene *world = &cuda_scene->world;
    FlatScene *scene = &world->scene;
    LightSampler *sampler = &world->light_sampler;
    Distribution2D *distribution = &sampler->environment_distribution;
    const size_t width = scene->environment.width, height = scene->environment.height;
    const IndexRange *changed = changes->ranges, all = {0, UINT32_MAX}, none = {};
    const IndexRange albedo_changed =
        world->has_albedo_table && !buffers->has_albedo_table ? all : none;
    const uint32_t lbvh_count = shape_ranges_count(&buffers->partition.dynamic);
    ShapeId *leaf_shapes = bvh ? bvh->shapes : nullptr;
    cuda_scene->prototype_roots = bvh ? bvh->roots : nullptr;
    buffers->has_albedo_table = world->has_albedo_table;

#define UPDATE(pointer, count, range) DEVICE_UPDATE(pointer, count, (range).first, (range).end)
#define UPDATE_FLAT_ARRAY(array, count, group) UPDATE(scene->array, scene->count, changed[group]),
    const DeviceArray arrays[] = {
        UPDATE(scene->texels, scene->texel_count, changed[GROUP_TEXELS]),
        UPDATE(scene->voxels, scene->voxel_count, changed[GROUP_TEXELS]),
        UPDATE(scene->environment.texels, width * height, changed[GROUP_ENVIRONMENT]),
        FLAT_SCENE_ARRAYS(UPDATE_FLAT_ARRAY) /* each with a comma */
        UPDATE(world->quad_planes, scene->quad_count, changed[SHAPE_QUAD]),
        UPDATE(world->byte_to_float_table, BYTE_TO_FLOAT_TABLE_SIZE, none),
        UPDATE(world->albedo_table, ALBEDO_ROWS * ALBEDO_COLUMNS, albedo_changed),
        UPDATE(world->glass_albedo_table, GLASS_ALBEDO_TABLE_SIZE, changed[GROUP_MATERIALS]),
        UPDATE(world->layer_tables, scene->layer_table_count, changed[GROUP_MATERIALS]),
        UPDATE(world->interiors, world->interior_count, changed[GROUP_MATERIALS]),
        UPDATE(sampler->lights, sampler->count, changed[GROUP_LIGHTS]),
        UPDATE(sampler->nodes, sampler->local_count - 1, changed[GROUP_LIGHTS]),
        UPDATE(sampler->parent_links, sampler->local_count, changed[GROUP_LIGHTS]),
        UPDATE(distribution->marginal_cdf, height + 1, changed[GROUP_ENVIRONMENT]),
        UPDATE(distribution->conditional_cdfs, height * (width + 1), changed[GROUP_ENVIRONMENT]),
        UPDATE(distribution->guide_tables, (height + 1) * GUIDE_TABLE_SIZE,
               changed[GROUP_ENVIRONMENT]),
        bvh ? (DeviceArray)UPDATE(cuda_scene->prototype_roots, scene->prototype_count, all)
            : (DeviceArray)DEVICE_RESERVE(cuda_scene->prototype_roots, scene->prototype_count),
        UPDATE(leaf_shapes, bvh ? bvh->shape_count : 0, all),
        DEVICE_RESERVE(cuda_scene->nodes, buffers->sah_node_count + lbvh_count),
        DEVICE_RESERVE(cuda_scene->triangles, scene->triangle_count),
        DEVICE_RESERVE(buffers->range_ends, lbvh_count),
        DEVICE_RESERVE(buffers->bodies, needs_body_copy ? scene->body_count : 0),
    };
    static_assert(TR_COUNT_OF(arrays) <= MAX_STORAGE_ARRAYS);
    const uint32_t node_count = bvh ? bvh->node_count : 0;
    const IndexRange triangles =
        range_intersect((IndexRange){0, scene->triangle_count},
                        buffers->storage.block ? changed[SHAPE_TRIANGLE] : all);
    return device_storage_update(&buffers->storage, arrays, TR_COUNT_OF(arrays), error) &&
           device_write(cuda_scene->nodes, bvh ? bvh->nodes : nullptr, node_count * sizeof(BvhNode),
                        error) &&
           path_kernel_prepare(cuda_scene, triangles, node_count, leaf_shapes, error);
}

static bool rebuild_lbvh(CudaSceneBuffers *buffers, Error *error)
{
    const uint32_t count = shape_ranges_count(&buffers->partition.dynamic);
    if (count == 0)
        return true;
    if (count != buffers->sorter.count) {
        morton_sorter_free(&buffers->sorter);
        if (!morton_sorter_create(&buffers->sorter, count, error))
            return false;
    }
    const double start = clock_get_seconds();
    const bool ok = lbvh_build(buffers, error);
    buffers->lbvh_seconds = clock_get_seconds() - start;
    return ok;
}

bool cuda_scene_update(CudaSceneBuffers *buffers, const DeviceScene *world,
                       const SceneChanges *changes, const HostBvh *host, const BodyState *bodies,
                       bool is_first_gpu, Error *error)
{
    CudaScene *cuda_scene = &buffers->cuda_scene;
    const Bvh *bvh = buffers->bvh_version == host->version ? nullptr : &host->bvh;
    const bool keeps_lbvh =
        !bvh && bvh_dynamic_is_valid(&buffers->partition, &host->partition, changes);
    if (!keeps_lbvh || changes_include(changes, GROUP_SETTINGS)) {
        const uint32_t lbvh_count = shape_ranges_count(&host->partition.dynamic);
        if (bvh) {
            buffers->sah_node_count = bvh->node_count;
            cuda_scene->sah_root = bvh->roots[bvh->root_count - 1].node;
        }
        buffers->bvh_version = host->version;
        buffers->partition = host->partition;
        cuda_scene->world = device_scene_exclude_shapes(world, &host->partition.dynamic);
        cuda_scene->lbvh_root = lbvh_count ? buffers->sah_node_count + lbvh_count - 1 : NO_NODE;
        if (!upload_arrays(buffers, changes, bvh, !is_first_gpu, error))
            return false;
    }
    if (bodies && !is_first_gpu &&
        !device_copy(buffers->bodies, bodies, world->scene.body_count * sizeof *bodies, error))
        return false;
    if (bodies && !lbvh_update_bodies(buffers, is_first_gpu ? bodies : buffers->bodies, error))
        return false;
    return (keeps_lbvh && !bodies) || rebuild_lbvh(buffers, error);
}

void cuda_scene_free(CudaSceneBuffers *buffers)
{
    morton_sorter_free(&buffers->sorter);
    device_storage_free(&buffers->storage);
    *buffers = (CudaSceneBuffers){};
}
