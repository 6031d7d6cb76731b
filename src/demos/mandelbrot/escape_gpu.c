#include "demos/mandelbrot/escape_gpu.h"

#include "cuda/check.h"
#include "cuda/device_memory.h"
#include "demos/mandelbrot/reference.h"

static bool init_device_buffers(EscapeGpu *gpu, const PaletteEntry *palette, Error *error)
{
    int device = 0, sm_count = 0;
    if (!CUDA_OK(cudaGetDevice(&device), error) ||
        !CUDA_OK(cudaDeviceGetAttribute(&sm_count, cudaDevAttrMultiProcessorCount, device), error))
        return false;
    gpu->max_threads = (uint32_t)sm_count * 1024;
    gpu->palette = palette;
    size_t lane_count = (size_t)MAX_STREAMS * gpu->max_threads;
    const DeviceArray arrays[] = {DEVICE_COPY(gpu->palette, PALETTE_SIZE),
                                  DEVICE_RESERVE(gpu->saved_lanes, lane_count)};
    return device_allocate(&gpu->memory, arrays, TR_COUNT_OF(arrays), error) &&
           CUDA_OK(cudaMemset(gpu->saved_lanes, 0, lane_count * sizeof(LaneState)), error) &&
           CUDA_OK(cudaStreamSynchronize(nullptr), error);
}

static bool upload_reference(EscapeGpu *gpu, const ReferenceOrbit *reference, Error *error)
{
    gpu->reference = *reference;
    const DeviceArray arrays[] = {
        DEVICE_COPY(gpu->reference.points, reference_point_count(reference)),
        DEVICE_COPY(gpu->reference.extended_points,
                    reference->extended_points ? reference->last_index + 1 : 0),
        DEVICE_COPY(gpu->reference.bla_thresholds, reference_threshold_count(reference)),
        DEVICE_COPY(gpu->reference.bla_steps, reference_bla_step_count(reference)),
    };
    return device_allocate(&gpu->reference_memory, arrays, TR_COUNT_OF(arrays), error);
}

static bool release_block(void **block)
{
    device_free(*block);
    *block = nullptr;
    return false;
}

bool escape_gpu_upload(EscapeGpu *gpu, const MandelbrotFrame *frame, Error *error)
{
    if (!gpu->memory && !init_device_buffers(gpu, frame->palette, error))
        return release_block(&gpu->memory);
    if (frame->is_perturbed && !gpu->reference_memory &&
        !upload_reference(gpu, &frame->reference, error))
        return release_block(&gpu->reference_memory);
    return escape_kernel_load(frame->is_perturbed, error);
}

void escape_gpu_free(EscapeGpu *gpu)
{
    release_block(&gpu->memory);
    release_block(&gpu->reference_memory);
}

bool escape_gpu_launch(EscapeGpu *gpu, const MandelbrotFrame *frame, const GpuLaunch *launch,
                       Error *error)
{
    size_t slot = 0;
    while (slot < MAX_STREAMS && gpu->streams[slot] && gpu->streams[slot] != launch->stream)
        slot++;
    if (slot == MAX_STREAMS)
        return error_set(error, "more than %d streams are in use", MAX_STREAMS);
    gpu->streams[slot] = launch->stream;
    MandelbrotFrame device_frame = *frame;
    device_frame.palette = gpu->palette;
    device_frame.reference = gpu->reference;
    return escape_kernel_launch(&device_frame, launch, gpu->saved_lanes + slot * gpu->max_threads,
                                gpu->max_threads, error);
}
