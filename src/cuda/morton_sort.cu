#include <cub/device/device_radix_sort.cuh>

extern "C" {
#include "cuda/check.h"
#include "cuda/device_memory.h"
#include "cuda/morton_sort.h"
}

#include "cuda/warp.cuh"

enum { BLOCK_THREADS = 256, MAX_BOUNDS_BLOCKS = 256, BOUND_COUNT = 6 };

/* Orders floats as unsigned integers, for atomicMin. */
static __device__ uint32_t float_to_ordered(float x)
{
    uint32_t bits = __float_as_uint(x);
    return bits ^ (bits >> 31 ? 0xffffffffU : 0x80000000U);
}

static __device__ float ordered_to_float(uint32_t bits)
{
    return __uint_as_float(bits ^ (bits >> 31 ? 0x80000000U : 0xffffffffU));
}

/* Computes the minima of x, y, z, -x, -y and -z. */
static __global__ void reduce_bounds(MortonSorter sorter, const float4 *points)
{
    float minima[BOUND_COUNT] = {TR_FAR, TR_FAR, TR_FAR, TR_FAR, TR_FAR, TR_FAR};
    for (uint32_t i = blockIdx.x * BLOCK_THREADS + threadIdx.x; i < sorter.count;
         i += gridDim.x * BLOCK_THREADS) {
        const float4 point = points[i];
        const float values[BOUND_COUNT] = {point.x, point.y, point.z, -point.x, -point.y, -point.z};
        for (int k = 0; k < BOUND_COUNT; k++)
            minima[k] = fminf(minima[k], values[k]);
    }
    for (int k = 0; k < BOUND_COUNT; k++) {
        for (int lane_offset = 16; lane_offset > 0; lane_offset /= 2)
            minima[k] = fminf(minima[k], __shfl_xor_sync(FULL_WARP_MASK, minima[k], lane_offset));
        if (threadIdx.x % 32 == 0)
            atomicMin(&sorter.bounds[k], float_to_ordered(minima[k]));
    }
}

static __global__ void compute_keys(MortonSorter sorter, const float4 *points)
{
    const uint32_t i = blockIdx.x * BLOCK_THREADS + threadIdx.x;
    if (i >= sorter.count)
        return;
    float minima[BOUND_COUNT];
    for (int k = 0; k < BOUND_COUNT; k++)
        minima[k] = ordered_to_float(sorter.bounds[k]);
    const MortonCube cube = morton_cube_from_min_max(vec3_make(minima[0], minima[1], minima[2]),
                                                     vec3_make(-minima[3], -minima[4], -minima[5]));
    if (i == 0)
        *sorter.cube = cube;
    const float4 point = points[i];
    sorter.unsorted_keys[i] = morton_encode(cube, vec3_make(point.x, point.y, point.z));
    sorter.indices[i] = i;
}

/* If sorter->scratch is nullptr, only sets `*scratch_bytes` to the required size. */
static cudaError_t sort_pairs(const MortonSorter *sorter, size_t *scratch_bytes,
                              cudaStream_t stream)
{
    return cub::DeviceRadixSort::SortPairs(sorter->scratch, *scratch_bytes, sorter->unsorted_keys,
                                           sorter->keys, sorter->indices, sorter->order,
                                           sorter->count, 0, MORTON_BITS, stream);
}

bool morton_sorter_create(MortonSorter *sorter, uint32_t count, Error *error)
{
    *sorter = MortonSorter{count};
    if (!CUDA_OK(sort_pairs(sorter, &sorter->scratch_bytes, nullptr), error))
        return false;
    const DeviceArray arrays[] = {
        DEVICE_RESERVE(sorter->cube, 1),
        DEVICE_RESERVE(sorter->keys, count),
        DEVICE_RESERVE(sorter->order, count),
        DEVICE_RESERVE(sorter->bounds, BOUND_COUNT),
        DEVICE_RESERVE(sorter->indices, count),
        DEVICE_RESERVE(sorter->unsorted_keys, count),
        DEVICE_RESERVE(sorter->scratch, sorter->scratch_bytes),
    };
    return device_allocate(&sorter->memory, arrays, TR_COUNT_OF(arrays), error);
}

void morton_sorter_free(MortonSorter *sorter)
{
    device_free(sorter->memory);
    sorter->memory = nullptr;
}

bool morton_sort(const MortonSorter *sorter, const void *points, cudaStream_t stream, Error *error)
{
    const uint32_t block_count = divide_ceil(sorter->count, BLOCK_THREADS);
    if (!CUDA_OK(cudaMemsetAsync(sorter->bounds, 0xff, BOUND_COUNT * sizeof(uint32_t), stream),
                 error))
        return false;
    reduce_bounds<<<min_u32(block_count, MAX_BOUNDS_BLOCKS), BLOCK_THREADS, 0, stream>>>(
        *sorter, (const float4 *)points);
    compute_keys<<<block_count, BLOCK_THREADS, 0, stream>>>(*sorter, (const float4 *)points);
    size_t scratch_bytes = sorter->scratch_bytes;
    return CUDA_OK(cudaGetLastError(), error) &&
           CUDA_OK(sort_pairs(sorter, &scratch_bytes, stream), error);
}
