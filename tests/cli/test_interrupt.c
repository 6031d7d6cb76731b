#include "cli/cli_fixture.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A long render whose standard error is a terminal. */
typedef struct TerminalRender {
    Process tracer;
    int terminal;
    const char *output;
} TerminalRender;

static void wait_for_text(TerminalRender *render, const char *text)
{
    for (int poll_count = 0; !strstr(render->output, text);
         sleep_or_time_out(render->tracer, &poll_count)) {
        char chunk[4096] = "";
        if (read(render->terminal, chunk, sizeof chunk - 1) > 0)
            render->output = format_text("%s%s", render->output, chunk);
    }
}

/* Returns once the progress bar shows a time estimate, so that part of the image is rendered. */
static TerminalRender start_long_render(const char *output)
{
    TerminalRender render = {.terminal = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC),
                             .output = ""};
    assert_int_equal(unlockpt(render.terminal), 0);
    render.tracer = process_start(
        (ProcessSpec){.argv = ARGV("sh", "-c", "exec \"$@\" 2>\"$0\"", ptsname(render.terminal),
                                   get_program_path(), "cpu", "ball.txt", LONG_RENDER_ARGS, "-o",
                                   output, "--results", "r.csv")});
    wait_for_text(&render, " left");
    assert_contains(render.output, "\r[");
    return render;
}

static void assert_signal_writes_partial_image(int signal_number)
{
    TerminalRender render = start_long_render("a.pfm");
    kill(render.tracer.pid, signal_number);
    wait_for_text(&render, "wrote the partial image");
    ProcessResult result = wait_for_exit(render.tracer);
    close(render.terminal);
    assert_status(result, 1);
    assert_contains(result.out, " of 16000000 samples");

    Image image = read_pfm_file("a.pfm");
    float max_value = 0.0f;
    for (int i = 0; i < 3 * 48 * 32; i++)
        max_value = image.linear[i] > max_value ? image.linear[i] : max_value;
    assert_near(max_value, 1.0, 0.01); /* the sky's blue */

    double path_count = strtod(read_csv_cell("r.csv", 1, "cpu_samples"), nullptr);
    assert_near(strtod(read_csv_cell("r.csv", 1, "samples"), nullptr), path_count / (48 * 32),
                1e-3);
    assert_string_equal(read_csv_cell("r.csv", 1, "complete"), "0");
}

static void sigint_writes_partial_image_and_sample_count(void **)
{
    assert_signal_writes_partial_image(SIGINT);
}

static void sigterm_writes_partial_image_and_sample_count(void **)
{
    assert_signal_writes_partial_image(SIGTERM);
}

static void sighup_writes_partial_image_and_sample_count(void **)
{
    assert_signal_writes_partial_image(SIGHUP);
}

static ProcessResult terminate_render(TerminalRender *render, const char *expected_message)
{
    kill(render->tracer.pid, SIGTERM);
    wait_for_text(render, expected_message);
    ProcessResult result = wait_for_exit(render->tracer);
    close(render->terminal);
    assert_status(result, 1);
    return result;
}

static void sigterm_with_existing_output_writes_partial_path(void **)
{
    write_text("a.png", "earlier");
    TerminalRender render = start_long_render("a.png");
    assert_contains(terminate_render(&render, "wrote the partial image").out, "a.partial.png: ");
    assert_string_equal(read_file("a.png", nullptr), "earlier");
    assert_int_equal(read_srgb_file("a.partial.png").width, 48);
}

static void sigterm_ends_write_to_unread_pipe(void **)
{
    assert_int_equal(mkfifo("unread.png", 0600), 0);
    TerminalRender render = start_long_render("unread.png");
    terminate_render(&render, "cannot write unread.png");
}

static void second_sigint_during_blocked_write_terminates_process(void **)
{
    assert_int_equal(mkfifo("unread.png", 0600), 0);
    TerminalRender render = start_long_render("unread.png");
    for (int poll_count = 0; is_running(render.tracer);
         sleep_or_time_out(render.tracer, &poll_count))
        kill(render.tracer.pid, SIGINT);
    close(render.terminal);
    assert_status(process_wait(render.tracer), 128 + SIGINT);
}

int main()
{
    const struct CMUnitTest tests[] = {
        TEST_IN_TEMP_DIRECTORY(sigint_writes_partial_image_and_sample_count),
        TEST_IN_TEMP_DIRECTORY(sigterm_writes_partial_image_and_sample_count),
        TEST_IN_TEMP_DIRECTORY(sighup_writes_partial_image_and_sample_count),
        TEST_IN_TEMP_DIRECTORY(sigterm_with_existing_output_writes_partial_path),
        TEST_IN_TEMP_DIRECTORY(sigterm_ends_write_to_unread_pipe),
        TEST_IN_TEMP_DIRECTORY(second_sigint_during_blocked_write_terminates_process),
    };
    signal(SIGHUP, SIG_DFL); /* in case the tests run under nohup */
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
