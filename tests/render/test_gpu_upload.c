/* Checks the GPU's copy of an edited scene, with the mock runtime and host versions of the
 * launches. */
#include "cuda/lbvh.h"
#include "cuda/path_kernel.h"
#include "import/load.h"
#include "support/support.h"
#include "util/memory.h"

#include <stdlib.h>

enum { MAX_SHAPES = 512, GEOMETRY_COUNT = 4, INSTANCE_COUNT = 3 };

/* The bounds that the last LBVH was built from. */
static CenteredAabb lbvh_bounds[BVH_SHAPE_KIND_COUNT * MAX_SHAPES];
static uint32_t lbvh_shape_count;

bool morton_sorter_create(MortonSorter *sorter, uint32_t count, Error *)
{
    sorter->count = count;
    return true;
}

void morton_sorter_free(MortonSorter *sorter)
{
    sorter->count = 0;
}

bool lbvh_update_bodies(const CudaSceneBuffers *, const BodyState *, Error *)
{
    fail_test("the scene has no bodies");
}

bool lbvh_build(const CudaSceneBuffers *buffers, Error *)
{
    const CudaScene *scene = &buffers->cuda_scene;
    lbvh_shape_count = buffers->sorter.count;
    for (uint32_t i = 0; i < lbvh_shape_count; i++) {
        lbvh_bounds[i] =
            cuda_scene_compute_bounds(scene, shape_ranges_get_id(&buffers->partition.dynamic, i));
        scene->nodes[scene->lbvh_root - i] = (BvhNode){};
        buffers->range_ends[i] = 0;
    }
    return true;
}

bool path_kernel_prepare(const CudaScene *scene, IndexRange triangles, uint32_t node_count,
                         const ShapeId *leaf_shapes, Error *)
{
    const FlatScene *flat = &scene->world.scene;
    for (uint32_t i = triangles.first; i < triangles.end; i++)
        scene->triangles[i].vertices = triangle_get_vertices(flat->vertices, flat->triangles[i]);
    for (uint32_t i = 0; i < 2 * node_count; i++) {
        uint32_t *child = &scene->nodes[i / 2].child[i % 2];
        if (*child & BVH_LEAF)
            *child = BVH_LEAF | leaf_shapes[*child & ~BVH_LEAF];
    }
    return true;
}

typedef uint8_t ReferenceCounts[BVH_SHAPE_KIND_COUNT][MAX_SHAPES];

static void count_reference(const CudaScene *scene, ShapeId id, CenteredAabb bounds,
                            ReferenceCounts counts)
{
    const CenteredAabb actual = cuda_scene_compute_bounds(scene, id);
    assert_near(vec3_length(vec3_sub(actual.center, bounds.center)), 0, 1e-4);
    counts[shape_get_kind(id)][shape_get_index(id)]++;
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by BVH_MAX_DEPTH
static void count_leaves(const CudaScene *scene, uint32_t node_index, ReferenceCounts counts)
{
    for (int side = 0; side < 2 && node_index != NO_NODE; side++) {
        const BvhNode *node = &scene->nodes[node_index];
        if (!(node->child[side] & BVH_LEAF))
            count_leaves(scene, node->child[side], counts);
        else if (node->leaf_count[side] > 0)
            count_reference(scene, node->child[side] & ~BVH_LEAF, node->bounds[side], counts);
    }
}

static void assert_each_shape_is_reachable_once(const CudaSceneBuffers *buffers)
{
    const CudaScene *scene = &buffers->cuda_scene;
    const FlatScene *flat = &scene->world.scene;
    const ShapeRanges *linear = &scene->world.linear_primitives,
                      *dynamic = &buffers->partition.dynamic;
    ReferenceCounts counts = {};
    count_leaves(scene, scene->sah_root, counts);
    for (uint32_t i = 0; i < flat->prototype_count; i++)
        count_leaves(scene, scene->prototype_roots[i].node, counts);
    if (scene->lbvh_root != NO_NODE)
        assert_int_equal(lbvh_shape_count, shape_ranges_count(dynamic));
    for (uint32_t i = 0; scene->lbvh_root != NO_NODE && i < lbvh_shape_count; i++)
        count_reference(scene, shape_ranges_get_id(dynamic, i), lbvh_bounds[i], counts);
    const uint32_t shape_counts[BVH_SHAPE_KIND_COUNT] = {flat->sphere_count, flat->triangle_count,
                                                         flat->quad_count, flat->cylinder_count,
                                                         flat->instance_count};
    for (int kind = 0; kind < BVH_SHAPE_KIND_COUNT; kind++)
        for (uint32_t i = 0; i < shape_counts[kind]; i++)
            assert_int_equal(counts[kind][i] + (i - linear->first[kind] < linear->count[kind]), 1);
}

#define ASSERT_UPLOADED(member, count)                                                             \
    if (host->member && (count) > 0) {                                                             \
        assert_ptr_not_equal(device->member, host->member);                                        \
        assert_memory_equal(device->member, host->member, (count) * sizeof *host->member);         \
    }
#define ASSERT_FLAT_ARRAY_UPLOADED(array, count, group)                                            \
    ASSERT_UPLOADED(scene.array, host->scene.count)

static void assert_arrays_are_uploaded(const CudaScene *scene, const DeviceScene *host)
{
    const DeviceScene *device = &scene->world;
    FLAT_SCENE_ARRAYS(ASSERT_FLAT_ARRAY_UPLOADED)
    ASSERT_UPLOADED(quad_planes, host->scene.quad_count)
    ASSERT_UPLOADED(light_sampler.lights, host->light_sampler.count)
    ASSERT_UPLOADED(light_sampler.parent_links, host->light_sampler.local_count)
    ASSERT_UPLOADED(albedo_table, host->has_albedo_table * (size_t)ALBEDO_ROWS * ALBEDO_COLUMNS)
    ASSERT_UPLOADED(layer_tables, host->scene.layer_table_count)
    for (uint32_t i = 0; i < host->scene.triangle_count; i++) {
        const TriangleVertices expected =
            triangle_get_vertices(host->scene.vertices, host->scene.triangles[i]);
        assert_memory_equal(&scene->triangles[i].vertices, &expected, sizeof expected);
    }
}

static Vec3d make_random_point(TestRng *rng)
{
    return (Vec3d){rng_uniform(rng, -1, 1), rng_uniform(rng, -1, 1), rng_uniform(rng, -1, 1)};
}

/* Even geometries are spheres, and odd ones meshes. The counts straddle the BVH's threshold. */
static Geometry make_random_geometry(TestRng *rng, uint32_t index)
{
    const uint32_t counts[] = {1, 3, 30, 60},
                   count = counts[rng_next_u32(rng) % TR_COUNT_OF(counts)];
    Mesh mesh = {index % 2 ? 3 * count : count, index % 2 ? count : 0, .frame_count = 1};
    mesh.points = array_allocate(mesh.point_count, sizeof(Vec3d));
    mesh.triangles = index % 2 ? array_allocate(count, sizeof(Triangle)) : nullptr;
    for (uint32_t i = 0; i < mesh.point_count; i++)
        mesh.points[i] = make_random_point(rng);
    for (uint32_t i = 0; i < mesh.triangle_count; i++)
        mesh.triangles[i] = (Triangle){.vertex = {3 * i, 3 * i + 1, 3 * i + 2}};
    mesh_update_bounds(&mesh, nullptr);
    return (Geometry){mesh, .radius = 0.05, .material = index / 2};
}

typedef struct EditableScene {
    Scene *scene;
    Geometry *geometries[GEOMETRY_COUNT];
    InstanceHandle instances[INSTANCE_COUNT];
} EditableScene;

static Transform make_random_transform(TestRng *rng)
{
    const Vec3d offset = make_random_point(rng);
    const double stretch = rng_next_u32(rng) % 4 ? 1.0 : 1.5;
    const double matrix[12] = {stretch, 0, 0, offset.x, 0, 1, 0, offset.y, 0, 0, 1, offset.z};
    Transform transform;
    assert_true(transform_from_matrix(matrix, &transform, nullptr));
    return transform;
}

static EditableScene make_scene(TestRng *rng, ThreadPool *thread_pool)
{
    EditableScene result = {.scene = scene_create(thread_pool, nullptr)};
    const Transform identity = transform_identity();
    result.scene->is_editable = true;
    assert_true(
        scene_import(result.scene, "scene.txt",
                     "camera from 0 0 9  at 0 0 0\n"
                     "material grey lambertian color 0.5 0.5 0.5\nmaterial glow light color 1 1 1\n"
                     "object crate\nbox grey min 0 0 0  max 0.1 0.2 0.3\nend\n"
                     "cylinder grey from 0 0 0  to 0 1 0  radius 0.1\n",
                     &(LoadOptions){}, nullptr));
    for (uint32_t i = 0; i < GEOMETRY_COUNT; i++)
        result.geometries[i] =
            scene_add_geometry(result.scene, make_random_geometry(rng, i), &identity, nullptr);
    for (uint32_t i = 0; i < INSTANCE_COUNT; i++)
        assert_true(scene_add_object_instance(result.scene, 0,
                                              (Transform[]){make_random_transform(rng)},
                                              &result.instances[i], nullptr));
    return result;
}

static void apply_random_edit(const EditableScene *editable, TestRng *rng)
{
    Scene *scene = editable->scene;
    const uint32_t index = rng_next_u32(rng) % GEOMETRY_COUNT, choice = rng_next_u32(rng) % 6;
    Geometry *geometry = editable->geometries[index];
    float points[3 * MAX_SHAPES];
    for (size_t i = 0; i < TR_COUNT_OF(points); i++)
        points[i] = (float)rng_uniform(rng, -1, 1);
    Material material = material_make_default(index % 2 ? MATERIAL_LIGHT : MATERIAL_LAMBERTIAN);
    material.color.x = fabsf(points[0]);
    const Transform transform = make_random_transform(rng);
    assert_true(
        choice < 2 ? scene_set_positions(scene, geometry, points, nullptr, nullptr)
        : choice == 2
            ? scene_update_geometry(scene, geometry, make_random_geometry(rng, index), nullptr)
        : choice == 3 ? scene_set_instance_transform(
                            scene, editable->instances[index % INSTANCE_COUNT], &transform, nullptr)
        : choice == 4
            ? scene_set_material(scene, 1, material, &(MaterialParams){.alpha = 1.0f}, nullptr)
            : scene_set_camera(scene, scene->camera, nullptr));
}

/* The GPU skips some frames, as it may in a hybrid render. */
static void gpu_copy_after_random_edits_matches_host(void **)
{
    ThreadPool *thread_pool = thread_pool_create(1);
    for (uint32_t seed = 1; seed <= 200; seed++) {
        TestRng rng = {seed};
        const EditableScene editable = make_scene(&rng, thread_pool);
        Scene *scene = editable.scene;
        DeviceScene world;
        HostBvh host = {};
        CudaSceneBuffers buffers = {};
        SceneChanges pending = {};
        scene->changes = changes_make_all();
        assert_true(device_scene_init(&world, SAMPLER_SOBOL, 0, nullptr));
        for (int frame = 0; frame < 20; frame++, apply_random_edit(&editable, &rng)) {
            assert_true(scene_commit(scene, nullptr) &&
                        device_scene_update(&world, &scene->flat, &scene->changes, nullptr));
            changes_merge(&pending, &scene->changes);
            scene->changes = (SceneChanges){};
            if (rng_next_u32(&rng) % 4 == 0)
                continue;
            const BvhCostModel costs = {seed % 3, rng_next_u32(&rng) % 8 ? 1.0 : 1e12, 1.0, 0.0};
            Error error;
            if (!cuda_scene_update_host_bvh(&host, &world, &pending, costs, thread_pool, &error) ||
                !cuda_scene_update(&buffers, &world, &pending, &host, nullptr, true, &error))
                fail_test("%s", error.message);
            bvh_free(&host.bvh);
            pending = (SceneChanges){};
            assert_arrays_are_uploaded(&buffers.cuda_scene, &world);
            assert_each_shape_is_reachable_once(&buffers);
        }
        cuda_scene_free(&buffers);
        device_scene_free(&world);
        scene_free(scene);
    }
    thread_pool_destroy(thread_pool);
}

int main()
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(gpu_copy_after_random_edits_matches_host)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
