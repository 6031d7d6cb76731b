/* The subcommands. Each prints its own errors, and returns false after one. */
#pragma once

#include "cli/cli_options.h"

typedef struct Subcommand {
    const char *name, *help;
    bool (*run)(const CliOptions *options);
    CommandKind kind;
    /* For a command that takes positional arguments instead of a file. False on a usage error. */
    bool (*validate_arguments)(const char *const *arguments, Error *error);
} Subcommand;

/* Terminated by an entry with no name. The render commands, named after their modes, are first. */
extern const Subcommand subcommands[];

bool command_render(const CliOptions *options);
bool command_compare(const CliOptions *options);

/* Creates the sequence of the input file, for a render or a comparison. Prints its own errors. */
tracer_sequence *create_sequence(const CliOptions *options, const char *output_suffix,
                                 bool has_window);
