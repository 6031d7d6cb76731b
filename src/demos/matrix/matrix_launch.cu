/* Each block computes one square tile of a product, with each thread's entries in registers. Slices
 * of A and B are double-buffered in shared memory. */
#include <cuda_runtime.h>

extern "C" {
#include "cuda/check.h"
#include "demos/matrix/matrix_launch.h"
}

enum {
    COMBINE_THREADS = 256,
    TILE_SIZE = 128,
    SLICE_DEPTH = 8,
    THREAD_ROWS = 8,
    THREAD_COLUMNS = 8,
    THREADS_Y = TILE_SIZE / THREAD_ROWS,
    THREADS_X = TILE_SIZE / THREAD_COLUMNS,
    THREADS = THREADS_Y * THREADS_X,
    LOADS_PER_THREAD = TILE_SIZE * SLICE_DEPTH / THREADS,
    PADDED_TILE_SIZE = TILE_SIZE + 4, /* avoids bank conflicts when transposing A */
};

/* Four entries per thread. device_allocate pads arrays, so the last float4 may exceed the size. */
static __global__ void combine_entries(MatrixOperation operation, const float4 *a, const float4 *b,
                                       float4 *result, uint32_t count)
{
    uint32_t i = blockIdx.x * COMBINE_THREADS + threadIdx.x;
    if (i >= count)
        return;
    float4 p = a[i], q = b[i];
    result[i] = {matrix_combine(operation, p.x, q.x), matrix_combine(operation, p.y, q.y),
                 matrix_combine(operation, p.z, q.z), matrix_combine(operation, p.w, q.w)};
}

/* A thread's rows and columns are in groups of four, interleaved with those of other threads. */
static __device__ uint32_t get_tile_offset(uint32_t index, uint32_t thread, uint32_t threads)
{
    return (index / 4 * threads + thread) * 4 + index % 4;
}

/* Accumulates the terms for k in [begin, end) onto the earlier ones. */
static __global__ void __launch_bounds__(THREADS, 2)
    multiply_tiles(Matrix a, Matrix b, Matrix result, uint32_t begin, uint32_t end)
{
    __shared__ __align__(16) float a_slices[2][SLICE_DEPTH][PADDED_TILE_SIZE],
        b_slices[2][SLICE_DEPTH][TILE_SIZE];
    const uint32_t tile_columns = divide_ceil(b.columns, TILE_SIZE);
    const uint32_t top = blockIdx.x / tile_columns * TILE_SIZE,
                   left = blockIdx.x % tile_columns * TILE_SIZE;
    /* A warp covers 4 x 8 threads, so that it reads few distinct values. */
    const uint32_t x = threadIdx.x % 8 + threadIdx.x / (8 * THREADS_Y) * 8;
    const uint32_t y = threadIdx.x / 8 % THREADS_Y;

    auto for_each_entry = [&](auto visit) {
#pragma unroll
        for (uint32_t i = 0; i < THREAD_ROWS; i++) {
#pragma unroll
            for (uint32_t j = 0; j < THREAD_COLUMNS; j++) {
                uint32_t row = top + get_tile_offset(i, y, THREADS_Y);
                uint32_t column = left + get_tile_offset(j, x, THREADS_X);
                if (row < result.rows && column < result.columns)
                    visit(i, j, result.entries[row * result.columns + column]);
            }
        }
    };
    float sums[THREAD_ROWS][THREAD_COLUMNS] = {};
    if (begin > 0)
        for_each_entry([&](uint32_t i, uint32_t j, float &entry) { sums[i][j] = entry; });

    /* Rows and columns are clamped to the matrix; terms with k >= end are zero. */
    const uint32_t a_row = threadIdx.x / SLICE_DEPTH, a_k = threadIdx.x % SLICE_DEPTH;
    const uint32_t b_column = threadIdx.x % TILE_SIZE,
                   b_k = threadIdx.x / TILE_SIZE * LOADS_PER_THREAD;
    float a_fetched[LOADS_PER_THREAD], b_fetched[LOADS_PER_THREAD];
    auto fetch = [&](uint32_t k) {
#pragma unroll
        for (uint32_t i = 0; i < LOADS_PER_THREAD; i++) {
            uint32_t row = min(top + a_row + i * (THREADS / SLICE_DEPTH), a.rows - 1);
            uint32_t column = min(left + b_column, b.columns - 1);
            a_fetched[i] = k + a_k < end ? __ldg(&a.entries[row * a.columns + k + a_k]) : 0.0f;
            b_fetched[i] =
                k + b_k + i < end ? __ldg(&b.entries[(k + b_k + i) * b.columns + column]) : 0.0f;
        }
    };

    fetch(begin);
    for (uint32_t k = begin, buffer = 0; k < end; k += SLICE_DEPTH, buffer ^= 1) {
#pragma unroll
        for (uint32_t i = 0; i < LOADS_PER_THREAD; i++) {
            a_slices[buffer][a_k][a_row + i * (THREADS / SLICE_DEPTH)] = a_fetched[i];
            b_slices[buffer][b_k + i][b_column] = b_fetched[i];
        }
        __syncthreads();
        fetch(k + SLICE_DEPTH);
#pragma unroll
        for (uint32_t step = 0; step < SLICE_DEPTH; step++) {
            const float *a_values = a_slices[buffer][step], *b_values = b_slices[buffer][step];
#pragma unroll
            for (uint32_t i = 0; i < THREAD_ROWS; i++)
#pragma unroll
                for (uint32_t j = 0; j < THREAD_COLUMNS; j++)
                    sums[i][j] = mul_add(a_values[get_tile_offset(i, y, THREADS_Y)],
                                         b_values[get_tile_offset(j, x, THREADS_X)], sums[i][j]);
        }
    }
    for_each_entry([&](uint32_t i, uint32_t j, float &entry) { entry = sums[i][j]; });
}

static bool launch_multiply(const MatrixTask *task, Error *error)
{
    const uint32_t tile_count =
        divide_ceil(task->a.rows, TILE_SIZE) * divide_ceil(task->b.columns, TILE_SIZE);
    /* At most 2^38 terms per launch and 2^15 per entry, well below the display watchdog. */
    const uint32_t stride =
        min_u32(1 << 15, divide_ceil((1 << 24) / SLICE_DEPTH, tile_count) * SLICE_DEPTH);
    for (uint32_t begin = 0, depth = task->a.columns; begin < depth; begin += stride) {
        multiply_tiles<<<tile_count, THREADS>>>(task->a, task->b, task->result, begin,
                                                min_u32(begin + stride, depth));
        if (!CUDA_OK(cudaGetLastError(), error))
            return false;
    }
    return true;
}

bool matrix_launch(const MatrixTask *task, Error *error)
{
    if (task->operation == MATRIX_MUL)
        return launch_multiply(task, error);
    uint32_t count = divide_ceil((uint32_t)matrix_entry_count(&task->result), 4);
    combine_entries<<<divide_ceil(count, COMBINE_THREADS), COMBINE_THREADS>>>(
        task->operation, (const float4 *)task->a.entries, (const float4 *)task->b.entries,
        (float4 *)task->result.entries, count);
    return CUDA_OK(cudaGetLastError(), error);
}
