#include "demos/matrix/matrix_gpu.h"

#include "cuda/check.h"
#include "cuda/device_memory.h"
#include "cuda/gpu.h"
#include "demos/matrix/matrix_launch.h"
#include "demos/matrix/timing.h"

#include <stdio.h>

typedef struct MirroredTask {
    MatrixTask host, device;
    void *memory;
} MirroredTask;

bool matrix_gpu_init(MatrixGpu *gpu, Error *error)
{
    bool is_present = false;
    Gpu *device = gpu_count_devices(&is_present, error) > 0 ? gpu_open(0, error) : nullptr;
    if (!device)
        return false;
    snprintf(gpu->name, sizeof gpu->name, "%s", gpu_get_name(device));
    gpu_close(device);
    return true;
}

static size_t get_byte_size(const Matrix *m)
{
    return matrix_entry_count(m) * sizeof *m->entries;
}

static bool allocate_mirror(MirroredTask *mirror, const MatrixTask *task, Error *error)
{
    *mirror = (MirroredTask){*task, *task, nullptr};
    DeviceArray arrays[] = {
        DEVICE_RESERVE(mirror->device.a.entries, matrix_entry_count(&task->a)),
        DEVICE_RESERVE(mirror->device.b.entries, matrix_entry_count(&task->b)),
        DEVICE_RESERVE(mirror->device.result.entries, matrix_entry_count(&task->result))};
    return device_allocate(&mirror->memory, arrays, TR_COUNT_OF(arrays), error);
}

static bool run_with_copies(const void *context, unsigned repeat_count, Error *error)
{
    const MirroredTask *mirror = context;
    const MatrixTask *host = &mirror->host, *device = &mirror->device;
    while (repeat_count--)
        if (!device_write(device->a.entries, host->a.entries, get_byte_size(&host->a), error) ||
            !device_write(device->b.entries, host->b.entries, get_byte_size(&host->b), error) ||
            !matrix_launch(device, error) ||
            !device_read(host->result.entries, device->result.entries, get_byte_size(&host->result),
                         error))
            return false;
    return true;
}

static bool run_kernel(const void *device_task, unsigned repeat_count, Error *error)
{
    while (repeat_count--)
        if (!matrix_launch(device_task, error))
            return false;
    return CUDA_OK(cudaStreamSynchronize(nullptr), error);
}

static bool run_device_copy(const void *device_task, unsigned repeat_count, Error *error)
{
    const MatrixTask *task = device_task;
    assert(get_byte_size(&task->a) >= get_byte_size(&task->result));
    while (repeat_count--)
        if (!CUDA_OK(cudaMemcpyAsync(task->result.entries, task->a.entries,
                                     get_byte_size(&task->result), cudaMemcpyDeviceToDevice,
                                     nullptr),
                     error))
            return false;
    return CUDA_OK(cudaStreamSynchronize(nullptr), error);
}

bool matrix_gpu_compute(const MatrixTask *task, Error *error)
{
    MirroredTask mirror;
    bool ok = allocate_mirror(&mirror, task, error) && run_with_copies(&mirror, 1, error);
    device_free(mirror.memory);
    return ok;
}

bool matrix_gpu_measure(const MatrixTask *task, MatrixGpuTimings *seconds, Error *error)
{
    MirroredTask mirror;
    bool ok = allocate_mirror(&mirror, task, error) &&
              measure_seconds(run_with_copies, &mirror, &seconds->with_copies, error) &&
              measure_seconds(run_kernel, &mirror.device, &seconds->kernel, error) &&
              measure_seconds(run_device_copy, &mirror.device, &seconds->device_copy, error);
    device_free(mirror.memory);
    return ok;
}
