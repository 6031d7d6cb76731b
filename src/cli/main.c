#include "cli/commands.h"
#include "cli/console.h"
#include "cli/exit.h"
#include "cli/sigbus_handler.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { STATUS_OK, STATUS_FAILED, STATUS_USAGE_ERROR };

/* Redirected scene text is data, whose paths must stay exact. */
static bool prepare_standard_output(const CliOptions *options)
{
    return (options->command->kind == COMMAND_SCENE && !isatty(STDOUT_FILENO)) ||
           escape_standard_output();
}

static int run_command(CliOptions *options, int argc, char **argv)
{
    Error error;
    const bool is_parsed = cli_parse_options(options, argc, argv, &error);
    const bool is_render = is_parsed && !options->show_help && !options->show_version &&
                           options->command->kind == COMMAND_RENDER;
    if (is_parsed && !is_render && settings_use_ranks(options->settings) && launcher_get_rank() > 0)
        return STATUS_OK; /* rank 0 runs the command for the job */
    if (!is_parsed) {
        print_error(&error);
        fputs("Usage: tracer [COMMAND] FILE [options]; see tracer --help\n", stderr);
        return STATUS_USAGE_ERROR;
    }
    if (options->show_help)
        print_help();
    else if (options->show_version)
        printf("tracer %s\n", tracer_version());
    else if (!prepare_standard_output(options) || !options->command->run(options))
        return STATUS_FAILED;
    return STATUS_OK;
}

int main(int argc, char **argv)
{
    /* A closed pipe or a limit on file size then fails the write, which is reported. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    install_sigbus_handler();

    launcher_undo_default_binding();
    CliOptions options;
    int status = run_command(&options, argc, argv);
    tracer_settings_free(options.settings);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        print_error_format("cannot write to standard output");
        status = STATUS_FAILED;
    }
    if (!CLEAN_UP_AT_EXIT)
        _exit(status);
    return status;
}
