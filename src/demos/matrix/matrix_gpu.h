#pragma once

#include "demos/matrix/matrix.h"

typedef struct MatrixGpu {
    char name[256];
} MatrixGpu;

typedef struct MatrixGpuTimings {
    double kernel, with_copies;
    double device_copy; /* device-to-device copy of the result */
} MatrixGpuTimings;

/* Must be called first. Returns false and sets `error` if no GPU is usable. */
bool matrix_gpu_init(MatrixGpu *gpu, Error *error);

bool matrix_gpu_compute(const MatrixTask *task, Error *error);

/* For square matrices. Computes the result too. */
bool matrix_gpu_measure(const MatrixTask *task, MatrixGpuTimings *seconds, Error *error);
