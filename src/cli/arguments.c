/* Parses argv into CliOptions. */
#include "cli/commands.h"
#include "cli/console.h"

#include <getopt.h>
#include <string.h>

/* What getopt_long returns, besides short option names. */
enum { CODE_POSITIONAL = 1, CODE_FIRST_OPTION = 256 };

enum {
    OPTION_WINDOW,
    OPTION_NO_WINDOW,
    OPTION_RESULTS,
    OPTION_FOLDER,
    OPTION_HELP,
    OPTION_VERSION,
    CLIENT_OPTION_COUNT
};
enum { CLI_MAX_OPTIONS = MAX_LIBRARY_OPTIONS + CLIENT_OPTION_COUNT };

static const OptionInfo CLIENT_OPTIONS[CLIENT_OPTION_COUNT] = {
    [OPTION_WINDOW] = {"window", nullptr,
                       "show the render (default if there is a display and no -o)", COMMAND_RENDER,
                       0},
    [OPTION_NO_WINDOW] = {"no-window", nullptr, "never open a window",
                          COMMON_COMMANDS | COMMAND_MATRIX, 0},
    [OPTION_RESULTS] = {"results", "FILE",
                        "CSV to add a row to (default: results/timings.csv if results/ exists)",
                        IMAGE_COMMANDS, 0},
    [OPTION_FOLDER] = {"folder", "DIR", "output directory of bench (default: results)",
                       COMMAND_BENCH, 0},
    [OPTION_HELP] = {"help", nullptr, "show this text", COMMON_COMMANDS, 'h'},
    [OPTION_VERSION] = {"version", nullptr, "show the version", COMMON_COMMANDS, 0},
};

typedef struct ArgumentParser {
    struct option long_options[CLI_MAX_OPTIONS];
    char short_options[2 * CLI_MAX_OPTIONS + 2];
    bool is_present[CLI_MAX_OPTIONS];
    const char *positionals[CLI_MAX_ARGUMENTS + 2]; /* the command, its arguments, and one excess */
    int positional_count;
} ArgumentParser;

const OptionInfo *cli_get_option(size_t index)
{
    for (size_t i = 0; get_option_info(i); i++)
        if (get_option_info(i)->commands && index-- == 0)
            return get_option_info(i);
    return index < CLIENT_OPTION_COUNT ? &CLIENT_OPTIONS[index] : nullptr;
}

static bool apply_option(CliOptions *options, const OptionInfo *option, const char *value,
                         Error *error)
{
    if (option == &CLIENT_OPTIONS[OPTION_RESULTS]) {
        options->results_path = value;
        return value[0] || error_set(error, "--results '': expected the name of a CSV file");
    }
    if (option == &CLIENT_OPTIONS[OPTION_FOLDER]) {
        options->sweep_directory = value;
        return value[0] || error_set(error, "--folder '': expected the name of a directory");
    }
    if (option == &CLIENT_OPTIONS[OPTION_WINDOW])
        options->window = WINDOW_ALWAYS;
    else if (option == &CLIENT_OPTIONS[OPTION_NO_WINDOW])
        options->window = WINDOW_NEVER;
    else if (option == &CLIENT_OPTIONS[OPTION_HELP])
        options->show_help = true;
    else if (option == &CLIENT_OPTIONS[OPTION_VERSION])
        options->show_version = true;
    else
        return tracer_settings_set(options->settings, option->name,
                                   option->value_name ? value : nullptr, error);
    return true;
}

static int get_option_code(size_t index)
{
    const char short_name = cli_get_option(index)->short_name;
    return short_name ? short_name : CODE_FIRST_OPTION + (int)index;
}

/* -1 if there is none. */
static int find_option_index(int code)
{
    for (size_t i = 0; cli_get_option(i); i++)
        if (get_option_code(i) == code)
            return (int)i;
    return -1;
}

static void build_getopt_tables(ArgumentParser *parser)
{
    /* Return positional arguments in order, and suppress getopt's own messages. */
    char *cursor = stpcpy(parser->short_options, "-:");
    for (size_t i = 0; cli_get_option(i); i++) {
        const OptionInfo *option = cli_get_option(i);
        parser->long_options[i] =
            (struct option){option->name, option->value_name ? required_argument : no_argument,
                            nullptr, get_option_code(i)};
        if (option->short_name)
            *cursor++ = option->short_name;
        if (option->short_name && option->value_name)
            *cursor++ = ':';
    }
}

static void add_positional(ArgumentParser *parser, const char *argument)
{
    if (parser->positional_count < CLI_MAX_ARGUMENTS + 2)
        parser->positionals[parser->positional_count++] = argument;
}

static bool handle_argument(ArgumentParser *parser, CliOptions *options, int code,
                            const char *argument, Error *error)
{
    if (code == CODE_POSITIONAL) {
        add_positional(parser, optarg);
        return true;
    }
    if (code == ':')
        return error_set(error, "%s needs a value", argument);
    int index = find_option_index(code == '?' ? optopt : code);
    if (index < 0)
        return error_set(error, "unknown option '%s'", argument);
    const OptionInfo *option = cli_get_option((size_t)index);
    if (code == '?')
        return error_set(error, "--%s takes no value", option->name);
    parser->is_present[index] = true;
    return apply_option(options, option, optarg, error);
}

static const Subcommand *find_command(const char *name)
{
    for (const Subcommand *command = subcommands; command->name; command++)
        if (strcmp(command->name, name) == 0)
            return command;
    return nullptr;
}

static bool parse_positionals(const ArgumentParser *parser, CliOptions *options, Error *error)
{
    const Subcommand *command =
        parser->positional_count > 0 ? find_command(parser->positionals[0]) : nullptr;
    const char *const *operands = parser->positionals + (command ? 1 : 0);
    if (command && command->validate_arguments) {
        if (operands[CLI_MAX_ARGUMENTS])
            return error_set(error, "too many arguments after '%s'", command->name);
        memcpy(options->arguments, operands, sizeof options->arguments);
        options->command = command;
        return command->validate_arguments(options->arguments, error);
    }
    if (!operands[0])
        return error_set(error, "expected a scene, model or particle file");
    if (operands[1] && !command && !strpbrk(operands[0], "./"))
        return error_set(error, "unknown command '%s'", operands[0]);
    if (operands[1])
        return error_set(error, "expected one file, not both '%s' and '%s'", operands[0],
                         operands[1]);
    options->input = operands[0];
    options->command = command ? command : find_command("hybrid");
    return options->command->kind != COMMAND_RENDER ||
           tracer_settings_set(options->settings, "mode", options->command->name, error);
}

static bool validate_command_options(const ArgumentParser *parser, const Subcommand *command,
                                     Error *error)
{
    for (size_t i = 0; cli_get_option(i); i++)
        if (parser->is_present[i] && !(cli_get_option(i)->commands & command->kind))
            return error_set(error, "'%s' does not take --%s", command->name,
                             cli_get_option(i)->name);
    return true;
}

bool cli_parse_options(CliOptions *options, int argc, char **argv, Error *error)
{
    *options =
        (CliOptions){.settings = tracer_settings_create(error), .sweep_directory = "results"};
    if (!options->settings || !tracer_settings_set(options->settings, "alone", "off", error))
        return false;
    tracer_settings_set_message_callback(options->settings, print_message, nullptr);
    ArgumentParser parser = {};
    build_getopt_tables(&parser);
    for (;;) {
        const char *argument = argv[optind];
        int code = getopt_long(argc, argv, parser.short_options, parser.long_options, nullptr);
        if (code == -1)
            break;
        if (!handle_argument(&parser, options, code, argument, error))
            return false;
        if (options->show_help || options->show_version)
            return true;
    }
    for (int i = optind; i < argc; i++) /* those after "--" */
        add_positional(&parser, argv[i]);
    return parse_positionals(&parser, options, error) &&
           validate_command_options(&parser, options->command, error) &&
           settings_validate(options->settings, error);
}
