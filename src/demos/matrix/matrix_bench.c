#include "demos/matrix/matrix_bench.h"

#include "demos/matrix/matrix_gpu.h"
#include "demos/matrix/timing.h"

#include <stdlib.h>

static const uint32_t SIZES[] = {5, 16, 64, 128, 192, 256, 384, 512, 1024, 2048, 3001, 4096};

typedef struct Benchmark {
    MatrixTask task;
    Isa isa;
    char cpu_name[128];
    bool has_gpu;
    MatrixGpu gpu;
} Benchmark;

static bool make_random_matrix(Matrix *m, uint32_t size, unsigned short seed, Error *error)
{
    unsigned short state[3] = {0, 0, seed};
    if (!matrix_allocate(m, size, size, error))
        return false;
    for (size_t i = 0; i < matrix_entry_count(m); i++)
        m->entries[i] = (float)(2.0 * erand48(state) - 1.0);
    return true;
}

static bool run_on_cpu(const void *context, unsigned repeat_count, Error *error)
{
    const Benchmark *benchmark = context;
    while (repeat_count--)
        if (!matrix_cpu_compute(&benchmark->task, benchmark->isa, error))
            return false;
    return true;
}

/* Also compares the GPU result with the CPU result, which may have been computed without FMA. */
static bool time_on_gpu(const MatrixTask *cpu_task, MatrixGpuTimings *seconds, Error *error)
{
    MatrixTask task = *cpu_task;
    bool ok =
        matrix_task_allocate_result(&task, error) && matrix_gpu_measure(&task, seconds, error);
    for (size_t i = 0; ok && i < matrix_entry_count(&task.result); i++)
        if (!(fabsf(task.result.entries[i] - cpu_task->result.entries[i]) <= 1e-3f))
            ok = error_set(error, "GPU and CPU results differ at size %u", task.a.rows);
    free(task.result.entries);
    return ok;
}

static bool print_row(FILE *csv, const Benchmark *benchmark, Error *error)
{
    const MatrixTask *task = &benchmark->task;
    double cpu_seconds = 0.0;
    MatrixGpuTimings gpu_seconds = {};
    if (!measure_seconds(run_on_cpu, benchmark, &cpu_seconds, error) ||
        (benchmark->has_gpu && !time_on_gpu(task, &gpu_seconds, error)))
        return false;
    fprintf(csv, "%s,%u,%.4g,", matrix_operation_names[task->operation], task->a.rows, cpu_seconds);
    if (benchmark->has_gpu)
        fprintf(csv, "%.4g,%.4g,%.4g,", gpu_seconds.kernel, gpu_seconds.with_copies,
                2.0 * sizeof(float) * (double)matrix_entry_count(&task->result) /
                    gpu_seconds.device_copy);
    else
        fputs(",,,", csv);
    fprintf(csv, "\"%s\",\"%s\"\n", benchmark->cpu_name, benchmark->gpu.name);
    fflush(csv);
    return true;
}

bool matrix_run_benchmark(FILE *csv, uint32_t max_size, Isa isa, Error *error)
{
    Benchmark benchmark = {.isa = isa};
    isa_describe_processor(isa, benchmark.cpu_name, sizeof benchmark.cpu_name);
    benchmark.has_gpu = matrix_gpu_init(&benchmark.gpu, error);
    fputs("operation,size,cpu_s,gpu_kernel_s,gpu_with_copies_s,gpu_copy_bytes_per_s,cpu,gpu\n",
          csv);
    bool ok = true;
    for (size_t i = 0; ok && i < TR_COUNT_OF(SIZES) && SIZES[i] <= max_size; i++) {
        MatrixTask *task = &benchmark.task;
        *task = (MatrixTask){.operation = MATRIX_ADD};
        ok = make_random_matrix(&task->a, SIZES[i], 1, error) &&
             make_random_matrix(&task->b, SIZES[i], 2, error) &&
             matrix_task_allocate_result(task, error);
        for (; ok && task->operation < MATRIX_OPERATION_COUNT; task->operation++)
            ok = print_row(csv, &benchmark, error);
        matrix_task_free(task);
    }
    return ok;
}
