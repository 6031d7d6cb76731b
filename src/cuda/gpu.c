#include "cuda/gpu.h"

#include "cuda/check.h"
#include "cuda/device_memory.h"

#include <stdio.h>
#include <stdlib.h>

enum { SUMS_OFFSET = 256 }; /* counters, then sums, so one copy transfers both */

static constexpr double MAX_LAUNCH_SECONDS = 0.2;

typedef struct PipelineStage {
    cudaStream_t stream;
    cudaEvent_t start_event, end_event, copy_event;
    char *device_buffer, *host_buffer;
    Tile tile;
} PipelineStage;

struct Gpu {
    char name[256];
    int sm_count, clock_khz;
    cudaEvent_t last_end_event; /* end of the latest kernel that was timed */

    PipelineStage stages[GPU_PIPELINE_DEPTH];
    void *device_buffers, *host_buffers;
    size_t buffer_bytes;
    bool is_cleared; /* all idle buffers are zeroed, or queued to be */
    uint64_t submitted_count, collected_count;

    GpuWorkload workload;
    uint32_t block_threads;
    float target_sm_count;
};

static bool create_streams(Gpu *gpu, Error *error)
{
    const unsigned blocking_flags = cudaEventBlockingSync | cudaEventDisableTiming;
    for (PipelineStage *stage = gpu->stages; stage < gpu->stages + GPU_PIPELINE_DEPTH; stage++)
        if (!CUDA_OK(cudaStreamCreateWithFlags(&stage->stream, cudaStreamNonBlocking), error) ||
            !CUDA_OK(cudaEventCreate(&stage->start_event), error) ||
            !CUDA_OK(cudaEventCreate(&stage->end_event), error) ||
            !CUDA_OK(cudaEventCreateWithFlags(&stage->copy_event, blocking_flags), error))
            return false;
    return CUDA_OK(cudaEventCreate(&gpu->last_end_event), error);
}

int gpu_count_devices(bool *is_present, Error *error)
{
    int count = 0, driver_version = 0;
    cudaError_t status = cudaGetDeviceCount(&count);
    bool has_driver = cudaDriverGetVersion(&driver_version) == cudaSuccess && driver_version > 0;
    *is_present = has_driver && status != cudaErrorNoDevice && status != cudaErrorStubLibrary;
    if (status == cudaSuccess)
        return count;
    error_set(error, "no GPU can be used: %s",
              has_driver ? cudaGetErrorString(status) : "no NVIDIA driver is installed");
    return 0;
}

bool gpu_select(int device, Error *error)
{
    return CUDA_OK(cudaSetDevice(device), error);
}

Gpu *gpu_open(int device, Error *error)
{
    Gpu *gpu = calloc(1, sizeof *gpu);
    if (!gpu) {
        error_set_out_of_memory(error);
        return nullptr;
    }
    struct cudaDeviceProp properties;
    if (!gpu_select(device, error) ||
        !CUDA_OK(cudaGetDeviceProperties(&properties, device), error) ||
        !CUDA_OK(cudaDeviceGetAttribute(&gpu->clock_khz, cudaDevAttrClockRate, device), error) ||
        !create_streams(gpu, error)) {
        gpu_close(gpu);
        return nullptr;
    }
    snprintf(gpu->name, sizeof gpu->name, "%s", properties.name);
    gpu->sm_count = properties.multiProcessorCount;
    return gpu;
}

static void free_buffers(Gpu *gpu)
{
    device_free(gpu->device_buffers);
    if (gpu->host_buffers)
        cuda_clear_error(cudaFreeHost(gpu->host_buffers));
    gpu->device_buffers = gpu->host_buffers = nullptr;
    gpu->buffer_bytes = 0;
    gpu->is_cleared = false;
}

static void destroy_event(cudaEvent_t event)
{
    if (event)
        cuda_clear_error(cudaEventDestroy(event));
}

void gpu_close(Gpu *gpu)
{
    if (!gpu)
        return;
    free_buffers(gpu);
    for (PipelineStage *stage = gpu->stages; stage < gpu->stages + GPU_PIPELINE_DEPTH; stage++) {
        destroy_event(stage->start_event);
        destroy_event(stage->end_event);
        destroy_event(stage->copy_event);
        if (stage->stream)
            cuda_clear_error(cudaStreamDestroy(stage->stream));
    }
    destroy_event(gpu->last_end_event);
    free(gpu);
}

const char *gpu_get_name(const Gpu *gpu)
{
    return gpu->name;
}

static size_t compute_buffer_size(const Gpu *gpu, uint32_t pixel_count)
{
    return SUMS_OFFSET + (size_t)pixel_count * gpu->workload.channel_count * sizeof(uint64_t);
}

static bool grow_buffers(Gpu *gpu, size_t bytes, Error *error)
{
    free_buffers(gpu);
    DeviceArray arrays[GPU_PIPELINE_DEPTH];
    for (size_t i = 0; i < GPU_PIPELINE_DEPTH; i++)
        arrays[i] = (DeviceArray)DEVICE_RESERVE(gpu->stages[i].device_buffer, bytes);
    if (!device_allocate(&gpu->device_buffers, arrays, GPU_PIPELINE_DEPTH, error) ||
        !CUDA_OK(cudaMallocHost(&gpu->host_buffers, GPU_PIPELINE_DEPTH * bytes), error))
        return false;
    for (size_t i = 0; i < GPU_PIPELINE_DEPTH; i++)
        gpu->stages[i].host_buffer = (char *)gpu->host_buffers + i * bytes;
    gpu->buffer_bytes = bytes;
    return true;
}

/* A buffer is cleared after use, so that the next launch does not wait for the memset. */
static bool clear_buffer(const PipelineStage *stage, size_t bytes, Error *error)
{
    return CUDA_OK(cudaMemsetAsync(stage->device_buffer, 0, bytes, stage->stream), error);
}

bool gpu_begin(Gpu *gpu, GpuWorkload workload, uint32_t max_pixels, uint32_t block_threads,
               double sm_fraction, Error *error)
{
    gpu->workload = workload;
    gpu->target_sm_count = (float)(sm_fraction * gpu->sm_count);
    gpu->block_threads = divide_ceil(block_threads, GPU_WARP_SIZE) * GPU_WARP_SIZE;
    size_t bytes = compute_buffer_size(gpu, max_pixels);
    if (bytes > gpu->buffer_bytes && !grow_buffers(gpu, bytes, error))
        return false;
    for (const PipelineStage *stage = gpu->stages; stage < gpu->stages + GPU_PIPELINE_DEPTH;
         stage++)
        if (!gpu->is_cleared && !clear_buffer(stage, gpu->buffer_bytes, error))
            return false;
    gpu->is_cleared = true;
    return CUDA_OK(cudaEventRecord(gpu->last_end_event,
                                   gpu->stages[gpu->submitted_count % GPU_PIPELINE_DEPTH].stream),
                   error);
}

uint32_t gpu_count_in_flight(const Gpu *gpu)
{
    return (uint32_t)(gpu->submitted_count - gpu->collected_count);
}

static bool launch_and_copy(const Gpu *gpu, const PipelineStage *stage, Error *error)
{
    GpuLaunch launch = {.tile = stage->tile,
                        .gpu_index = gpu->workload.gpu_index,
                        .counters = (GpuCounters *)stage->device_buffer,
                        .cycle_budget = (uint32_t)(MAX_LAUNCH_SECONDS * 1e3 * gpu->clock_khz),
                        .block_threads = gpu->block_threads,
                        .sm_count = gpu->target_sm_count,
                        .stream = stage->stream};
    launch.tile.sums = (uint64_t *)(stage->device_buffer + SUMS_OFFSET);
    size_t bytes = compute_buffer_size(gpu, tile_count_pixels(&stage->tile));
    return CUDA_OK(cudaEventRecord(stage->start_event, stage->stream), error) &&
           gpu->workload.launch(gpu->workload.state, &launch, error) &&
           CUDA_OK(cudaEventRecord(stage->end_event, stage->stream), error) &&
           CUDA_OK(cudaMemcpyAsync(stage->host_buffer, stage->device_buffer, bytes,
                                   cudaMemcpyDeviceToHost, stage->stream),
                   error) &&
           CUDA_OK(cudaEventRecord(stage->copy_event, stage->stream), error);
}

bool gpu_submit(Gpu *gpu, const Tile *tile, Error *error)
{
    assert(gpu_count_in_flight(gpu) < GPU_PIPELINE_DEPTH);
    PipelineStage *stage = &gpu->stages[gpu->submitted_count++ % GPU_PIPELINE_DEPTH];
    stage->tile = *tile;
    stage->tile.sums = (uint64_t *)(stage->host_buffer + SUMS_OFFSET);
    return launch_and_copy(gpu, stage, error);
}

/* Kernels on different streams overlap, so only the time after last_end_event counts. */
static bool add_kernel_time(Gpu *gpu, PipelineStage *stage, double *seconds, Error *error)
{
    float kernel_ms = 0.0f, since_last_ms = 0.0f;
    if (!CUDA_OK(cudaEventElapsedTime(&kernel_ms, stage->start_event, stage->end_event), error) ||
        !CUDA_OK(cudaEventElapsedTime(&since_last_ms, gpu->last_end_event, stage->end_event),
                 error))
        return false;
    if (since_last_ms > 0.0f) {
        *seconds += 1e-3 * min_float(kernel_ms, since_last_ms);
        cudaEvent_t previous = gpu->last_end_event;
        gpu->last_end_event = stage->end_event;
        stage->end_event = previous;
    }
    return true;
}

bool gpu_collect(Gpu *gpu, GpuResult *result, Error *error)
{
    PipelineStage *stage = &gpu->stages[gpu->collected_count % GPU_PIPELINE_DEPTH];
    const GpuCounters *counters = (const GpuCounters *)stage->host_buffer;
    *result = (GpuResult){.tile = stage->tile};
    for (;;) {
        if (!CUDA_OK(cudaEventSynchronize(stage->copy_event), error) ||
            !add_kernel_time(gpu, stage, &result->seconds, error))
            return false;
        if (counters->samples_claimed >= tile_count_samples(&stage->tile))
            break;
        if (!launch_and_copy(gpu, stage, error))
            return false;
    }
    gpu->collected_count++;
    result->stats = (TileStats){counters->ray_count, counters->dropped_count};
    return clear_buffer(stage, compute_buffer_size(gpu, tile_count_pixels(&stage->tile)), error);
}

void gpu_end(Gpu *gpu)
{
    for (; gpu->collected_count != gpu->submitted_count; gpu->collected_count++) {
        cuda_clear_error(
            cudaStreamSynchronize(gpu->stages[gpu->collected_count % GPU_PIPELINE_DEPTH].stream));
        gpu->is_cleared = false;
    }
}
