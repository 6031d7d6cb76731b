#pragma once

#include "demos/matrix/matrix.h"

/* Enqueues the kernels on the default stream. The entries must come from device_allocate. */
bool matrix_launch(const MatrixTask *task, Error *error);
