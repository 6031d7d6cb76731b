#include "cli/commands.h"

#include "cli/console.h"
#include "cli/interrupt.h"

/* Frees `text`; if that is nullptr, prints `error` instead. */
static bool print_text(char *text, const Error *error)
{
    if (!text)
        return print_error(error);
    fputs(text, stdout);
    tracer_text_free(text);
    return true;
}

static bool command_info(const CliOptions *options)
{
    Error error;
    return print_text(tracer_file_describe(options->input, options->settings, &error), &error);
}

static bool command_scene(const CliOptions *options)
{
    Error error;
    return print_text(tracer_file_export(options->input, options->settings, &error), &error);
}

static bool command_bench(const CliOptions *options)
{
    Error error;
    const SweepRequest request = {options->arguments, options->settings, options->sweep_directory,
                                  stdout, interrupt_get_flag()};
    interrupt_install_handler();
    return sweeps_run(&request, &error) || print_error(&error);
}

static bool command_matrix(const CliOptions *options)
{
    Error error;
    return matrix_command_run(options->arguments, options->settings, stdout, &error) ||
           print_error(&error);
}

const Subcommand subcommands[] = {
    {"cpu", "render on the CPU", command_render, COMMAND_RENDER, nullptr},
    {"cuda", "render on the GPU; an error without one", command_render, COMMAND_RENDER, nullptr},
    {"hybrid", "render on the CPU and any GPUs together (the default)", command_render,
     COMMAND_RENDER, nullptr},
    {"compare", "render in every available mode: times, speed-ups, image difference",
     command_compare, COMMAND_COMPARE, nullptr},
    {"info", "describe the contents of FILE as one JSON object", command_info, COMMAND_INFO,
     nullptr},
    {"scene", "print the editable scene that FILE and the options produce", command_scene,
     COMMAND_SCENE, nullptr},
    {"bench", "[cpu|cuda] [SWEEP...]: run parameter sweeps and write CSV files", command_bench,
     COMMAND_BENCH, sweeps_validate},
    {"matrix", "[cpu|cuda] add|sub|mul A B, for text matrices; or bench [LARGEST]", command_matrix,
     COMMAND_MATRIX, matrix_command_validate},
    {}, /* NOLINT(bugprone-invalid-enum-default-initialization): the end */
};
