/* Built bottom-up in one launch (Apetrei, "Fast and Simple Agglomerative LBVH Construction", 2014).
 * Node i splits between the sorted shapes i and i + 1, and the one remaining node holds a copy of
 * the root. */
#include <curand_kernel.h>

extern "C" {
#include "core/particle_update.h"
#include "cuda/check.h"
#include "cuda/lbvh.h"
}

enum { BLOCK_THREADS = 256 };

#define NOT_VISITED 0xffffffffU

static __global__ void update_bodies(DeviceScene world, const BodyState *bodies)
{
    const uint32_t i = blockIdx.x * BLOCK_THREADS + threadIdx.x;
    if (i < world.scene.body_count)
        device_scene_update_body(&world, i, bodies[i]);
}

static __global__ void update_lights(DeviceScene world)
{
    const uint32_t i = blockIdx.x * BLOCK_THREADS + threadIdx.x;
    if (i < world.light_sampler.local_count)
        device_scene_update_light(&world, i);
}

static __global__ void compute_centroids(const __grid_constant__ CudaScene cuda_scene,
                                         const __grid_constant__ ShapeRanges shapes,
                                         float4 *centroids)
{
    const uint32_t i = blockIdx.x * BLOCK_THREADS + threadIdx.x;
    if (i >= shape_ranges_count(&shapes))
        return;
    const Vec3 center =
        cuda_scene_compute_bounds(&cuda_scene, shape_ranges_get_id(&shapes, i)).center;
    centroids[i] = make_float4(center.x, center.y, center.z, 0.0f);
}

/* The octree distance between sorted shapes i and i + 1. Indices break ties between equal keys. */
static __device__ uint64_t compute_key_delta(const uint64_t *keys, uint32_t i)
{
    uint64_t difference = keys[i] ^ keys[i + 1];
    return difference ? difference | 1ULL << 63 : i ^ (i + 1);
}

/* Bypasses L1, which is not coherent between multiprocessors. */
static __device__ BvhNode load_node_from_l2(const BvhNode *source)
{
    float4 words[sizeof(BvhNode) / sizeof(float4)];
    for (size_t i = 0; i < TR_COUNT_OF(words); i++)
        words[i] = __ldcg((const float4 *)source + i);
    BvhNode node;
    memcpy(&node, words, sizeof node);
    return node;
}

/* Of the two threads that reach a node, the first stores its end of the range and exits. */
static __global__ void build_hierarchy(const __grid_constant__ CudaScene cuda_scene,
                                       const __grid_constant__ ShapeRanges shapes,
                                       MortonSorter sorter, uint32_t *range_ends)
{
    const uint32_t last = sorter.count - 1, first_node = cuda_scene.lbvh_root - last;
    uint32_t low = blockIdx.x * BLOCK_THREADS + threadIdx.x, high = low;
    if (low > last)
        return;
    const ShapeId id = shape_ranges_get_id(&shapes, sorter.order[low]);
    uint32_t child = BVH_LEAF | id;
    CenteredAabb bounds = cuda_scene_compute_bounds(&cuda_scene, id);
    BvhNode node = {{bounds, centered_aabb_make_empty()}, {child, child}};
    while (low > 0 || high < last) {
        const bool is_left =
            low == 0 || (high < last && compute_key_delta(sorter.keys, high) <
                                            compute_key_delta(sorter.keys, low - 1));
        const uint32_t parent = is_left ? high : low - 1;
        BvhNode *parent_node = &cuda_scene.nodes[first_node + parent];
        parent_node->bounds[!is_left] = bounds;
        parent_node->child[!is_left] = child;
        __threadfence();
        const uint32_t other_end = atomicExch(&range_ends[parent], is_left ? low : high);
        if (other_end == NOT_VISITED)
            return;
        __threadfence();
        low = is_left ? low : other_end;
        high = is_left ? other_end : high;
        node = load_node_from_l2(parent_node);
        bounds = centered_aabb_union(node.bounds[0], node.bounds[1]);
        child = first_node + parent;
    }
    cuda_scene.nodes[cuda_scene.lbvh_root] = node;
}

bool lbvh_build(const CudaSceneBuffers *buffers, Error *error)
{
    const CudaScene *cuda_scene = &buffers->cuda_scene;
    const uint32_t count = buffers->sorter.count, block_count = divide_ceil(count, BLOCK_THREADS);
    /* The centroids are not needed after the sort, so they reuse the nodes' memory. */
    float4 *centroids = (float4 *)(cuda_scene->nodes + cuda_scene->lbvh_root + 1 - count);
    compute_centroids<<<block_count, BLOCK_THREADS>>>(*cuda_scene, buffers->partition.dynamic,
                                                      centroids);
    if (!morton_sort(&buffers->sorter, centroids, nullptr, error) ||
        !CUDA_OK(cudaMemsetAsync(buffers->range_ends, 0xff, count * sizeof(uint32_t), nullptr),
                 error))
        return false;
    build_hierarchy<<<block_count, BLOCK_THREADS>>>(*cuda_scene, buffers->partition.dynamic,
                                                    buffers->sorter, buffers->range_ends);
    return CUDA_OK(cudaGetLastError(), error) && CUDA_OK(cudaStreamSynchronize(nullptr), error);
}

bool lbvh_update_bodies(const CudaSceneBuffers *buffers, const BodyState *bodies, Error *error)
{
    const DeviceScene *world = &buffers->cuda_scene.world;
    update_bodies<<<divide_ceil(world->scene.body_count, BLOCK_THREADS), BLOCK_THREADS>>>(*world,
                                                                                          bodies);
    if (world->features & FEATURE_SPHERE_LIGHTS)
        update_lights<<<divide_ceil(world->light_sampler.local_count, BLOCK_THREADS),
                        BLOCK_THREADS>>>(*world);
    return CUDA_OK(cudaGetLastError(), error);
}
