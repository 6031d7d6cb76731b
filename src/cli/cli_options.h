/* The parsed command line. */
#pragma once

#include "api/internal.h"

enum { CLI_MAX_ARGUMENTS = 8 };

typedef enum WindowMode { WINDOW_AUTO, WINDOW_ALWAYS, WINDOW_NEVER } WindowMode;

typedef struct CliOptions {
    const struct Subcommand *command;
    const char *input;
    const char *arguments[CLI_MAX_ARGUMENTS + 1]; /* with validate_arguments; nullptr-terminated */
    tracer_settings *settings;                    /* the library's options */
    const char *results_path;                     /* nullptr for the default */
    const char *sweep_directory;
    WindowMode window;
    bool show_help, show_version;
} CliOptions;

/* The library's options, then the command line's own; nullptr after the last. */
const OptionInfo *cli_get_option(size_t index);

/* False on a usage error. `options` points into `argv`. Free its settings even on failure. */
bool cli_parse_options(CliOptions *options, int argc, char **argv, Error *error);

void print_help();
