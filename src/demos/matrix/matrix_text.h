/* Text matrices: one row per line, with space-separated numbers. */
#pragma once

#include "demos/matrix/matrix.h"

/* Reads `a` and `b`, and validates their shapes for the task's operation. The caller frees the task
 * even on failure. */
bool matrix_text_read(MatrixTask *task, const char *a_path, const char *b_path, Error *error);
