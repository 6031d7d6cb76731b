#include "demos/matrix/matrix.h"
#include "demos/matrix/matrix_cpu.h"

bool matrix_cpu_compute(const MatrixTask *task, Isa isa, Error *error)
{
    static MatrixKernel *const KERNELS[] = {ISA_ADDRESSES(MATRIX_KERNEL)};
    return KERNELS[isa](task) || error_set_out_of_memory(error);
}

bool matrix_should_use_gpu(const MatrixTask *task, Isa isa)
{
    /* Rounded from `tracer matrix bench`. Addition takes less time than the transfer. */
    static const double CPU_FLOPS[ISA_COUNT] = {2.5e10, 8e10, 1.4e11};
    const double init_seconds = 0.25, copy_entries_per_second = 2e9;
    size_t copy_count = matrix_entry_count(&task->a) + matrix_entry_count(&task->b) +
                        matrix_entry_count(&task->result);
    double flop_count = 2.0 * (double)matrix_entry_count(&task->result) * task->a.columns;
    return task->operation == MATRIX_MUL &&
           flop_count / CPU_FLOPS[isa] >
               init_seconds + (double)copy_count / copy_entries_per_second;
}
