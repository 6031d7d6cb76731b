/* The linear BVH (LBVH), built on the GPU over partition.dynamic. */
#pragma once

#include "cuda/cuda_scene.h"

/* Synchronous. */
bool lbvh_build(const CudaSceneBuffers *buffers, Error *error);

/* Queues the update of the spheres from `bodies`, a device pointer. Call lbvh_build next. */
bool lbvh_update_bodies(const CudaSceneBuffers *buffers, const BodyState *bodies, Error *error);
