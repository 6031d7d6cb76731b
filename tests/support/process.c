#include "support/support.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static size_t count_strings(const char *const *strings)
{
    size_t count = 0;
    while (strings && strings[count])
        count++;
    return count;
}

static bool is_overridden(const char *variable, const char *const *overrides)
{
    size_t length = strcspn(variable, "=");
    for (size_t i = 0; i < count_strings(overrides); i++)
        if (strcspn(overrides[i], "=") == length && strncmp(overrides[i], variable, length) == 0)
            return true;
    return false;
}

static char **build_environment(const char *const *overrides)
{
    size_t old_count = count_strings((const char *const *)environ), count = 0;
    char **variables =
        free_at_exit(calloc(old_count + count_strings(overrides) + 1, sizeof *variables));
    for (size_t i = 0; i < old_count; i++)
        if (!is_overridden(environ[i], overrides))
            variables[count++] = environ[i];
    for (size_t i = 0; i < count_strings(overrides); i++)
        if (strchr(overrides[i], '='))
            variables[count++] = (char *)overrides[i];
    return variables;
}

Process process_start(ProcessSpec command)
{
    const char *directory = make_temp_directory();
    Process process = {.out_path = format_text("%s/out", directory),
                       .err_path = format_text("%s/err", directory)};
    const int write_flags = O_WRONLY | O_CREAT;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, process.out_path, write_flags, 0600);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, process.err_path, write_flags, 0600);
    if (command.directory)
        posix_spawn_file_actions_addchdir_np(&actions, command.directory);
    int error = posix_spawnp(&process.pid, command.argv[0], &actions, nullptr,
                             (char *const *)command.argv, build_environment(command.environment));
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        fail_test("cannot run %s: %s", command.argv[0], strerror(error));
    return process;
}

ProcessResult process_wait(Process process)
{
    int status = 0;
    assert_int_equal(waitpid(process.pid, &status, 0), process.pid);
    return (ProcessResult){.status =
                               WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                           .out = read_file(process.out_path, nullptr),
                           .err = read_file(process.err_path, nullptr)};
}

ProcessResult process_run(ProcessSpec command)
{
    return process_wait(process_start(command));
}
