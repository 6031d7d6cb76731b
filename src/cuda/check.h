/* Every CUDA call goes through CUDA_OK, which turns a failed status into an Error naming the
 * call. */
#pragma once

#include "util/error.h"

#include <cuda_runtime_api.h>

#define CUDA_OK(call, error) cuda_check_status(call, #call, error)

static inline bool cuda_check_status(cudaError_t status, const char *call, Error *error)
{
    if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorUnsupportedPtxVersion) {
        int device = 0, major = 0, minor = 0;
        cudaGetDevice(&device);
        cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device);
        cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device);
        return error_set(error,
                         "this build has no code for GPU %d (compute capability %d.%d); build "
                         "again with -DCMAKE_CUDA_ARCHITECTURES=%d%d",
                         device, major, minor, major, minor);
    }
    return status == cudaSuccess ||
           error_set(error, "CUDA: %s, in %s", cudaGetErrorString(status), call);
}

/* For clean-up calls, whose errors are already reported or have no effect. */
static inline void cuda_clear_error(cudaError_t status)
{
    if (status != cudaSuccess)
        cudaGetLastError();
}
