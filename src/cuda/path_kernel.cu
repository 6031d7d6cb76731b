/* The path tracer's kernels, one for each set of features, and their launches. */
#include "cuda/path_batch.cuh"

extern "C" {
#include "cuda/check.h"
#include "cuda/path_kernel.h"
}

#ifdef TRACER_MAXRREGCOUNT
#define PATH_KERNEL_BOUNDS /* they would override nvcc's -maxrregcount */
#else
#define PATH_KERNEL_BOUNDS __launch_bounds__(MAX_BLOCK_THREADS, 1)
#endif

template <uint32_t FEATURES>
static __global__ void PATH_KERNEL_BOUNDS trace_paths(const __grid_constant__ CudaScene cuda_scene,
                                                      const __grid_constant__ GpuLaunch launch)
{
    trace_tile(&cuda_scene, &launch, FEATURES);
}

static CudaPathKernel *select_kernel(uint32_t features)
{
    if (!(features & ~KERNEL_ANALYTIC))
        return trace_paths<KERNEL_ANALYTIC>;
    if (!(features & ~KERNEL_DIFFUSE_MESH))
        return trace_paths<KERNEL_DIFFUSE_MESH>;
    if (features & RARE_FEATURES)
        return trace_paths<KERNEL_COMPLETE>;
    return (features & EXTENDED_FEATURES) ? trace_paths<KERNEL_FULL> : trace_paths<KERNEL_BASIC>;
}

static __global__ void inline_leaves_and_vertices(CudaScene cuda_scene, IndexRange triangles,
                                                  uint32_t node_count, const ShapeId *leaf_shapes)
{
    const uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
    const FlatScene *scene = &cuda_scene.world.scene;
    const uint32_t triangle = triangles.first + i;
    if (triangle < triangles.end)
        cuda_scene.triangles[triangle].vertices =
            triangle_get_vertices(scene->vertices, scene->triangles[triangle]);
    for (int side = 0; side < 2 && i < node_count; side++) {
        uint32_t *child = &cuda_scene.nodes[i].child[side];
        if (*child & BVH_LEAF)
            *child = BVH_LEAF | leaf_shapes[*child & ~BVH_LEAF];
    }
}

static bool load_kernel(CudaPathKernel *kernel, Error *error)
{
    return CUDA_OK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                        MAX_BLOCK_THREADS * QUEUE_BYTES_PER_THREAD),
                   error);
}

bool path_kernel_prepare(const CudaScene *cuda_scene, IndexRange triangles, uint32_t node_count,
                         const ShapeId *leaf_shapes, Error *error)
{
    uint32_t item_count = max_u32(node_count, triangles.end - triangles.first);
    if (item_count > 0)
        inline_leaves_and_vertices<<<divide_ceil(item_count, 256), 256>>>(*cuda_scene, triangles,
                                                                          node_count, leaf_shapes);
    return CUDA_OK(cudaGetLastError(), error) && CUDA_OK(cudaStreamSynchronize(nullptr), error) &&
           load_kernel(select_kernel(cuda_scene->world.features), error);
}

/* In a large BVH, traversal times diverge and a synchronised block waits for its slowest ray. That
 * pays off only if shading executes much of the kernel's code. */
static bool should_use_full_blocks(const DeviceScene *world)
{
    enum { LARGE_BVH_SHAPE_COUNT = 20000 };
    const FlatScene *scene = &world->scene;
    return is_large_kernel(world->features) &&
           ((world->features &
             (FEATURE_MATERIAL_EVAL | FEATURE_PBR | FEATURE_VOLUMES | FEATURE_MEDIA)) ||
            scene->sphere_count + scene->triangle_count + scene->instance_count <
                LARGE_BVH_SHAPE_COUNT);
}

bool path_kernel_launch(const CudaScene *cuda_scene, const GpuLaunch *launch, GpuTuning tuning,
                        Error *error)
{
    CudaPathKernel *sweep_kernel = (cuda_scene->world.features & ~KERNEL_ANALYTIC)
                                       ? nullptr
                                       : get_register_sweep_kernel(tuning.max_registers);
    CudaPathKernel *kernel =
        sweep_kernel ? sweep_kernel : select_kernel(cuda_scene->world.features);
    cudaFuncAttributes attributes;
    if (!load_kernel(kernel, error) || !CUDA_OK(cudaFuncGetAttributes(&attributes, kernel), error))
        return false;
    const bool use_full_blocks =
        should_use_full_blocks(&cuda_scene->world) && tuning.block_threads == 0;
    const uint32_t thread_count =
        use_full_blocks ? attributes.maxThreadsPerBlock : launch->block_threads;
    const uint32_t shared_bytes = thread_count * QUEUE_BYTES_PER_THREAD;
    int blocks_per_sm = 0;
    if (!CUDA_OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_per_sm, kernel, thread_count,
                                                               shared_bytes),
                 error))
        return false;
    if (blocks_per_sm == 0)
        return error_set(error,
                         "a block of %u threads needs more registers than the GPU has; use a "
                         "smaller --block, or build with a smaller TRACER_MAXRREGCOUNT",
                         thread_count);
    uint32_t block_count = gpu_compute_block_count(
        launch, blocks_per_sm, divide_ceil(tile_count_samples(&launch->tile), thread_count));
    kernel<<<block_count, thread_count, shared_bytes, launch->stream>>>(*cuda_scene, *launch);
    return CUDA_OK(cudaGetLastError(), error);
}
