#include "cuda/device_memory.h"

#include "cuda/check.h"

#include <string.h>

static size_t align_size(size_t bytes)
{
    return (bytes + 255) / 256 * 256;
}

bool device_allocate(void **block, const DeviceArray *arrays, size_t count, Error *error)
{
    size_t required_bytes = 0;
    for (size_t i = 0; i < count; i++)
        required_bytes += align_size(arrays[i].bytes);
    *block = nullptr;
    cudaError_t status = cudaMalloc(block, required_bytes);
    if (status == cudaErrorMemoryAllocation) {
        cuda_clear_error(status);
        size_t free_bytes = 0, total_bytes = 0;
        return CUDA_OK(cudaMemGetInfo(&free_bytes, &total_bytes), error) &&
               error_set(error,
                         "the GPU has too little memory: %zu bytes are needed and %zu are free",
                         required_bytes, free_bytes);
    }
    if (!cuda_check_status(status, "cudaMalloc", error))
        return false;

    char *next = *block;
    for (const DeviceArray *array = arrays; array < arrays + count; array++) {
        if (array->host_data && !device_write(next, array->host_data, array->bytes, error))
            return false;
        const char *start = array->bytes ? next : nullptr;
        memcpy(array->pointer_address, &start, sizeof start);
        next += align_size(array->bytes);
    }
    return true;
}

void device_free(void *block)
{
    if (block)
        cuda_clear_error(cudaFree(block));
}

static bool update_array(DeviceStorage *storage, size_t index, const DeviceArray *array,
                         Error *error)
{
    typeof(*storage->arrays) *stored = &storage->arrays[index];
    if (array->bytes > stored->capacity) {
        const typeof(*stored) previous = *stored;
        stored->capacity = array->bytes + array->bytes / 4;
        const DeviceArray grown = DEVICE_RESERVE(stored->data, stored->capacity);
        const bool ok =
            device_allocate(&stored->block, &grown, 1, error) &&
            (!previous.data || device_copy(stored->data, previous.data, previous.capacity, error));
        device_free(previous.block);
        if (!ok)
            return false;
    }
    const char *data = array->bytes ? stored->data : nullptr;
    memcpy(array->pointer_address, &data, sizeof data);
    const size_t begin = array->changed_begin,
                 end = array->changed_end < array->bytes ? array->changed_end : array->bytes;
    return begin >= end || device_write(stored->data + begin,
                                        (const char *)array->host_data + begin, end - begin, error);
}

bool device_storage_update(DeviceStorage *storage, const DeviceArray *arrays, size_t count,
                           Error *error)
{
    if (storage->block) {
        for (size_t i = 0; i < count; i++)
            if (!update_array(storage, i, &arrays[i], error))
                return false;
        return true;
    }
    if (!device_allocate(&storage->block, arrays, count, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        memcpy(&storage->arrays[i].data, arrays[i].pointer_address, sizeof(char *));
        storage->arrays[i].capacity = arrays[i].bytes;
    }
    return true;
}

void device_storage_free(DeviceStorage *storage)
{
    for (size_t i = 0; i < MAX_STORAGE_ARRAYS; i++)
        device_free(storage->arrays[i].block);
    device_free(storage->block);
    *storage = (DeviceStorage){};
}

bool device_write(void *device_data, const void *host_data, size_t bytes, Error *error)
{
    /* A copy from pageable memory can return early, and non-blocking streams do not wait for it. */
    return bytes == 0 ||
           (CUDA_OK(cudaMemcpy(device_data, host_data, bytes, cudaMemcpyHostToDevice), error) &&
            CUDA_OK(cudaStreamSynchronize(nullptr), error));
}

bool device_read(void *host_data, const void *device_data, size_t bytes, Error *error)
{
    return CUDA_OK(cudaMemcpy(host_data, device_data, bytes, cudaMemcpyDeviceToHost), error);
}

bool device_copy(void *destination, const void *source, size_t bytes, Error *error)
{
    return CUDA_OK(cudaMemcpy(destination, source, bytes, cudaMemcpyDefault), error) &&
           CUDA_OK(cudaStreamSynchronize(nullptr), error);
}
