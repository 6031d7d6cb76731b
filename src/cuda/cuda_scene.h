/* A scene on the GPU, ready for path tracing. */
#pragma once

#include "core/geometry/bvh.h"
#include "core/geometry/instances.h"
#include "cuda/device_memory.h"
#include "cuda/gpu.h"
#include "cuda/morton_sort.h"

/* A triangle's vertices stored inline, which saves traversal a dependent load. */
typedef struct PackedTriangle {
    TriangleVertices vertices;
} __attribute__((aligned(16))) PackedTriangle;

/* The kernel's view: every pointer is a device pointer. A leaf of `nodes` is one shape, and its
 * child word is BVH_LEAF | that shape's id. */
typedef struct CudaScene {
    DeviceScene world;
    BvhNode *nodes;
    uint32_t sah_root, lbvh_root; /* built on the host and the GPU; or NO_NODE */
    BvhRoot *prototype_roots;
    PackedTriangle *triangles;
} CudaScene;

/* For the LBVH. */
TR_HOST_DEVICE CenteredAabb cuda_scene_compute_bounds(const CudaScene *cuda_scene, ShapeId id)
{
    const FlatScene *scene = &cuda_scene->world.scene;
    const uint32_t index = shape_get_index(id);
    if (shape_is(id, SHAPE_SPHERE))
        return sphere_compute_bounds(scene->spheres[index]);
    if (shape_is(id, SHAPE_TRIANGLE))
        return triangle_compute_bounds(cuda_scene->triangles[index].vertices);
    if (shape_is(id, SHAPE_CYLINDER))
        return cylinder_compute_bounds(scene->cylinders[index]);
    Vec3 low, high;
    if (shape_is(id, SHAPE_QUAD)) {
        quad_compute_min_max(scene->quads[index], &low, &high);
    } else {
        const Instance *instance = &scene->instances[index];
        const CenteredAabb bounds = cuda_scene->prototype_roots[instance->prototype].bounds;
        instance_compute_min_max(instance, instance_rotate_bounds(instance, bounds), &low, &high);
    }
    return aabb_from_min_max(low, high);
}

/* The host-built SAH tree that all GPUs share. Each GPU builds an LBVH over partition.dynamic. */
typedef struct HostBvh {
    Bvh bvh; /* may be freed after the upload */
    BvhPartition partition;
    uint32_t version; /* counts the builds */
    bool is_valid;
    bool uses_lbvh; /* for static shapes too */
} HostBvh;

/* One GPU's copy of the scene. Starts zeroed. */
typedef struct CudaSceneBuffers {
    CudaScene cuda_scene;
    DeviceStorage storage;
    BvhPartition partition;
    uint32_t bvh_version, sah_node_count;
    bool has_albedo_table;

    /* For the LBVH. */
    MortonSorter sorter;
    uint32_t *range_ends;
    double lbvh_seconds;
    BodyState *bodies; /* receives a copy of another GPU's bodies */
} CudaSceneBuffers;

/* What decides between the SAH tree and the LBVH, which builds faster and traces slower. */
typedef struct BvhCostModel {
    BvhBuilderKind builder;
    double frame_samples, frame_count;
    double idle_seconds; /* for which the thread pool has no other work */
} BvhCostModel;

/* Rebuilds the SAH tree if `changes` affect it, or it is not valid. Needs no GPU, so it can overlap
 * CUDA initialisation. */
bool cuda_scene_update_host_bvh(HostBvh *host, const DeviceScene *world,
                                const SceneChanges *changes, BvhCostModel costs,
                                ThreadPool *thread_pool, Error *error);

/* Uploads `changes`, or everything at first, and rebuilds the LBVH if necessary. `bodies` is
 * nullptr or a pointer on the first GPU. */
bool cuda_scene_update(CudaSceneBuffers *buffers, const DeviceScene *world,
                       const SceneChanges *changes, const HostBvh *host, const BodyState *bodies,
                       bool is_first_gpu, Error *error);

void cuda_scene_free(CudaSceneBuffers *buffers);
