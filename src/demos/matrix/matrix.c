#include "demos/matrix/matrix.h"

#include "util/memory.h"

#include <stdlib.h>

const char *const matrix_operation_names[] = {"add", "sub", "mul"};

bool matrix_allocate(Matrix *m, uint32_t rows, uint32_t columns, Error *error)
{
    *m = (Matrix){rows, columns, nullptr};
    if (matrix_entry_count(m) > MATRIX_MAX_ENTRIES)
        return error_set(error, "a %ux%u matrix exceeds the limit of %d entries", rows, columns,
                         MATRIX_MAX_ENTRIES);
    m->entries = array_allocate(matrix_entry_count(m), sizeof(float));
    return m->entries || error_set_out_of_memory(error);
}

bool matrix_task_allocate_result(MatrixTask *task, Error *error)
{
    return matrix_allocate(&task->result, task->a.rows, task->b.columns, error);
}

void matrix_task_free(MatrixTask *task)
{
    free(task->a.entries);
    free(task->b.entries);
    free(task->result.entries);
}
