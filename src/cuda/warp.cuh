/* Warp lane helpers. Blocks must be one-dimensional. */
#pragma once

extern "C" {
#include "cuda/gpu.h"
}

#define TR_DEVICE static __device__ __forceinline__

enum : uint32_t { FULL_WARP_MASK = 0xffffffff };

TR_DEVICE uint32_t get_lane_id()
{
    return threadIdx.x % GPU_WARP_SIZE;
}

/* The number of lanes in `mask` below the calling lane. */
TR_DEVICE uint32_t get_lane_rank(uint32_t mask)
{
    return __popc(mask & ((1U << get_lane_id()) - 1));
}
