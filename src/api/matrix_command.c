/* tracer matrix [cpu|cuda] add|sub|mul A B, and tracer matrix bench [LARGEST] */
#include "api/settings.h"
#include "demos/matrix/matrix_bench.h"
#include "demos/matrix/matrix_gpu.h"
#include "demos/matrix/matrix_text.h"
#include "util/format_float.h"
#include "util/number.h"

typedef struct MatrixOptions {
    uint32_t max_bench_size; /* 0 for an operation on files */
    bool force_cpu, force_cuda;
    MatrixOperation operation;
    const char *a_path, *b_path;
} MatrixOptions;

static bool argument_equals(const char *argument, const char *expected)
{
    return argument && strcmp(argument, expected) == 0;
}

static bool parse_arguments(const char *const *arguments, MatrixOptions *params, Error *error)
{
    *params = (MatrixOptions){.force_cpu = argument_equals(arguments[0], "cpu"),
                              .force_cuda = argument_equals(arguments[0], "cuda")};
    if (argument_equals(arguments[0], "bench") && !(arguments[1] && arguments[2])) {
        params->max_bench_size = UINT32_MAX;
        return !arguments[1] ||
               number_read_integer(string_view_make(arguments[1]), "the largest size", 5, 4096,
                                   &params->max_bench_size, error);
    }
    arguments += params->force_cpu || params->force_cuda;
    while (params->operation < MATRIX_OPERATION_COUNT &&
           !argument_equals(arguments[0], matrix_operation_names[params->operation]))
        params->operation++;
    if (params->operation == MATRIX_OPERATION_COUNT)
        return error_set(error,
                         "after 'matrix', give [cpu|cuda] add|sub|mul A B, or bench [LARGEST]");
    params->a_path = arguments[1];
    params->b_path = arguments[2];
    return (arguments[1] && arguments[2] && !arguments[3]) ||
           error_set(error, "'%s' takes two files", arguments[0]);
}

bool matrix_command_validate(const char *const *arguments, Error *error)
{
    MatrixOptions params;
    return parse_arguments(arguments, &params, error);
}

static bool compute_result(const MatrixOptions *params, const MatrixTask *task, Isa isa,
                           Error *error)
{
    MatrixGpu gpu;
    bool tries_gpu = params->force_cuda || (!params->force_cpu && matrix_should_use_gpu(task, isa));
    if (tries_gpu && matrix_gpu_init(&gpu, error) && matrix_gpu_compute(task, error))
        return true;
    return !params->force_cuda && matrix_cpu_compute(task, isa, error);
}

static void write_matrix(FILE *stream, const Matrix *m)
{
    char buffer[1 << 16], *end = buffer;
    const float *entry = m->entries;
    for (uint32_t row = 0; row < m->rows && !ferror(stream); row++) {
        for (uint32_t column = 0; column < m->columns; column++) {
            end = format_float_exact(end, *entry++);
            *end++ = column + 1 < m->columns ? ' ' : '\n';
            if (end >= buffer + sizeof buffer - MAX_FLOAT_CHARS) {
                fwrite(buffer, 1, (size_t)(end - buffer), stream);
                end = buffer;
            }
        }
    }
    fwrite(buffer, 1, (size_t)(end - buffer), stream);
}

bool matrix_command_run(const char *const *arguments, const tracer_settings *settings, FILE *stream,
                        Error *error)
{
    MatrixOptions params;
    Isa isa = ISA_BASELINE;
    if (!parse_arguments(arguments, &params, error) ||
        !isa_select(settings->options.render.instruction_set, &isa, error))
        return false;
    if (params.max_bench_size)
        return matrix_run_benchmark(stream, params.max_bench_size, isa, error);

    MatrixTask task = {.operation = params.operation};
    bool ok = matrix_text_read(&task, params.a_path, params.b_path, error) &&
              matrix_task_allocate_result(&task, error) &&
              compute_result(&params, &task, isa, error);
    if (ok)
        write_matrix(stream, &task.result);
    matrix_task_free(&task);
    return ok;
}
