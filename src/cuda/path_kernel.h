/* The path tracer's launches. */
#pragma once

#include "cuda/cuda_scene.h"

/* Loads the kernel's code, and fills that range of cuda_scene->triangles and the leaves of the
 * first `node_count` nodes. */
bool path_kernel_prepare(const CudaScene *cuda_scene, IndexRange triangles, uint32_t node_count,
                         const ShapeId *leaf_shapes, Error *error);

bool path_kernel_launch(const CudaScene *cuda_scene, const GpuLaunch *launch, GpuTuning tuning,
                        Error *error);
