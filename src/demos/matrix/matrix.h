/* Sums, differences and products of dense float matrices. Each entry of a product is accumulated in
 * order of k with mul_add, so all devices with FMA give the same value. */
#pragma once

#include "cpu/isa.h"
#include "util/portability.h"

enum { MATRIX_MAX_ENTRIES = 1 << 30 };

typedef struct Matrix {
    uint32_t rows, columns;
    float *entries; /* row-major */
} Matrix;

typedef enum MatrixOperation {
    MATRIX_ADD,
    MATRIX_SUB,
    MATRIX_MUL,
    MATRIX_OPERATION_COUNT
} MatrixOperation;

extern const char *const matrix_operation_names[MATRIX_OPERATION_COUNT];

/* The shapes of `a` and `b` must be valid for the operation. */
typedef struct MatrixTask {
    MatrixOperation operation;
    Matrix a, b, result;
} MatrixTask;

TR_HOST_DEVICE size_t matrix_entry_count(const Matrix *m)
{
    return (size_t)m->rows * m->columns;
}

TR_HOST_DEVICE float matrix_combine(MatrixOperation operation, float a, float b)
{
    return operation == MATRIX_ADD ? a + b : a - b;
}

/* The entries are uninitialised. */
bool matrix_allocate(Matrix *m, uint32_t rows, uint32_t columns, Error *error);
bool matrix_task_allocate_result(MatrixTask *task, Error *error);
void matrix_task_free(MatrixTask *task);

/* Single-threaded. */
bool matrix_cpu_compute(const MatrixTask *task, Isa isa, Error *error);

/* Whether a GPU is likely to be faster, including transfers and CUDA initialisation. */
bool matrix_should_use_gpu(const MatrixTask *task, Isa isa);
