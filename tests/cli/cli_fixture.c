#include "cli/cli_fixture.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MICROSECONDS = 10000, MAX_POLL_COUNT = 6000 };

int enter_temp_directory(void **)
{
    assert_int_equal(chdir(make_temp_directory()), 0);
    write_text("ball.txt", "size 48 32\n"
                           "samples 4\n"
                           "depth 5\n"
                           "camera from 0 0 4  at 0 0 0  fov 40\n"
                           "material red lambertian color 0.8 0.2 0.1\n"
                           "sphere red center 0.5 0.25 0  radius 1\n");
    return 0;
}

void write_text(const char *path, const char *text)
{
    write_file(path, text, strlen(text));
}

ProcessResult run_tracer_argv(const char *const *arguments)
{
    return wait_for_exit(
        process_start((ProcessSpec){.argv = arguments, .environment = ARGV("DISPLAY")}));
}

void assert_status_at(const char *file, int line, ProcessResult result, int expected)
{
    if (result.status != expected)
        fail_test_at(file, line, "status %d, not %d:\n%s%s", result.status, expected, result.out,
                     result.err);
}

void sleep_or_time_out(Process child, int *poll_count)
{
    usleep(POLL_MICROSECONDS);
    if (++*poll_count < MAX_POLL_COUNT)
        return;
    kill(child.pid, SIGKILL);
    ProcessResult result = process_wait(child);
    fail_test("timed out:\n%s%s", result.out, result.err);
}

bool is_running(Process child)
{
    siginfo_t info = {};
    bool is_child = waitid(P_PID, (id_t)child.pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
    return is_child && info.si_pid == 0;
}

ProcessResult wait_for_exit(Process child)
{
    for (int poll_count = 0; is_running(child);)
        sleep_or_time_out(child, &poll_count);
    return process_wait(child);
}

void assert_files_equal(const char *a, const char *b)
{
    size_t size = 0, other_size = 0;
    const char *bytes = read_file(a, &size), *other_bytes = read_file(b, &other_size);
    if (size != other_size || memcmp(bytes, other_bytes, size) != 0)
        fail_test("%s and %s differ", a, b);
}

void skip_unless_ffmpeg()
{
    if (process_run((ProcessSpec){.argv = ARGV("sh", "-c", "command -v ffmpeg ffprobe")}).status !=
        0)
        skip_test("ffmpeg is not installed");
}

ProcessResult run_ffmpeg(const char *const *arguments)
{
    ProcessResult result = process_run((ProcessSpec){.argv = arguments});
    assert_status(result, 0);
    return result;
}

void skip_unless_exr()
{
#ifndef TRACER_HAS_EXR
    skip_test("this build has no EXR");
#endif
}
