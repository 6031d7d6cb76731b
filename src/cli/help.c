#include "cli/commands.h"

#include <stdio.h>

enum { HELP_COLUMN = 22 };

static void print_option(const OptionInfo *option)
{
    int column = printf("  ");
    if (option->short_name)
        column += printf("-%c, ", option->short_name);
    column += printf("--%s %s", option->name, option->value_name ? option->value_name : "");
    printf("%*s%s\n", HELP_COLUMN - column, "", option->help);
}

void print_help()
{
    puts("Usage: tracer [COMMAND] FILE [options]\n\n"
         "Renders FILE: a scene, a fractal, a model or a particle file.\n\n"
         "Commands:");
    for (const Subcommand *command = subcommands; command->name; command++)
        printf("  %-*s%s\n", HELP_COLUMN - 2, command->name, command->help);
    puts("\nOptions:");
    for (size_t i = 0; cli_get_option(i); i++)
        print_option(cli_get_option(i));
    puts("\nCtrl-C ends a render and writes the partial image, or keeps the finished frames.\n"
         "In the window: drag to orbit, right-drag to pan, wheel to zoom, click to focus; space\n"
         "plays, arrows step, S saves, P prints the view, R resets it, I and D toggle overlays.\n"
         "Exit status: 0 success, 1 failed or interrupted, 2 usage error.");
}
