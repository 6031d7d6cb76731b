#include "mock_cuda.h"

#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

size_t mock_allocated_bytes;

#define DEFINE_STUB(call)                                                                          \
    cudaError_t call                                                                               \
    {                                                                                              \
        return cudaSuccess;                                                                        \
    }

DEFINE_STUB(cudaGetLastError())
DEFINE_STUB(cudaSetDevice(int device))
DEFINE_STUB(cudaGetDevice(int *device))
DEFINE_STUB(cudaGetDeviceCount(int *count))
DEFINE_STUB(cudaDriverGetVersion(int *driverVersion))
DEFINE_STUB(cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned flags))
DEFINE_STUB(cudaStreamSynchronize(cudaStream_t stream))
DEFINE_STUB(cudaStreamDestroy(cudaStream_t stream))
DEFINE_STUB(cudaEventCreate(cudaEvent_t *event))
DEFINE_STUB(cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags))
DEFINE_STUB(cudaEventRecord(cudaEvent_t event, cudaStream_t stream))
DEFINE_STUB(cudaEventSynchronize(cudaEvent_t event))
DEFINE_STUB(cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end))
DEFINE_STUB(cudaEventDestroy(cudaEvent_t event))

const char *cudaGetErrorString(cudaError_t error)
{
    return "error";
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device)
{
    *prop = (struct cudaDeviceProp){.multiProcessorCount = 1};
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device)
{
    *value = attr == cudaDevAttrClockRate ? MOCK_CLOCK_KHZ : 0;
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total)
{
    *free = *total = MOCK_MEMORY_BYTES;
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **devPtr, size_t size)
{
    if (size > MOCK_MEMORY_BYTES)
        return cudaErrorMemoryAllocation;
    mock_allocated_bytes += size;
    *devPtr = malloc(size);
    return cudaSuccess;
}

cudaError_t cudaMallocHost(void **ptr, size_t size)
{
    *ptr = malloc(size);
    return cudaSuccess;
}

cudaError_t cudaFree(void *devPtr)
{
    free(devPtr);
    return cudaSuccess;
}

cudaError_t cudaFreeHost(void *ptr)
{
    free(ptr);
    return cudaSuccess;
}

cudaError_t cudaMemcpy(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind)
{
    memcpy(dst, src, count);
    return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    memcpy(dst, src, count);
    return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void *devPtr, int value, size_t count, cudaStream_t stream)
{
    memset(devPtr, value, count);
    return cudaSuccess;
}
