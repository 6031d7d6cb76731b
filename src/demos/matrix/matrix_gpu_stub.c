/* Replaces matrix_gpu.c in a build without CUDA. */
#include "demos/matrix/matrix_gpu.h"

bool matrix_gpu_init([[maybe_unused]] MatrixGpu *gpu, Error *error)
{
    return matrix_gpu_compute(nullptr, error);
}

bool matrix_gpu_compute([[maybe_unused]] const MatrixTask *task, Error *error)
{
    return error_set(error, "no GPU can be used: this build has no CUDA");
}

bool matrix_gpu_measure(const MatrixTask *task, [[maybe_unused]] MatrixGpuTimings *seconds,
                        Error *error)
{
    return matrix_gpu_compute(task, error);
}
