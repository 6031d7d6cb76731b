#pragma once

#include "demos/matrix/matrix.h"

/* Returns false if out of memory. */
typedef bool MatrixKernel(const MatrixTask *task);

MatrixKernel ISA_VERSIONS(MATRIX_KERNEL);
