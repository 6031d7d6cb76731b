#include "viewer/x11_fixture.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

static const uint8_t *get_pixel(const Image *image, size_t x, size_t y)
{
    return image->srgb + 3 * (y * image->width + x);
}

/* Neither the sky nor the sphere is black. */
static Image wait_for_nonblack_pixel(const X11Fixture *fixture, size_t x, size_t y)
{
    for (int poll_count = 0;; sleep_or_time_out(fixture->tracer, &poll_count)) {
        Image screenshot = x11_take_screenshot(fixture);
        if (get_pixel(&screenshot, x, y)[0] > 0)
            return screenshot;
    }
}

static void window_shows_written_image_until_escape(void **state)
{
    X11Fixture *fixture = *state;
    x11_start_server(fixture, true);
    x11_launch(fixture, "--size", "301x203");
    x11_wait_for_title(fixture, "ball.txt - done");
    Image written = read_srgb_file("ball.png");
    x11_wait_for_image(fixture, &written, 0);
    x11_press_key(fixture, "a");
    x11_press_key(fixture, "Escape");
    assert_status(wait_for_exit(fixture->tracer), 0);

    assert_status(run_tracer("cpu", "ball.txt", "--size", "301x203", "-o", "headless.png"), 0);
    assert_memory_equal(read_srgb_file("headless.png").srgb, written.srgb, 3 * 301 * 203);
}

static void large_image_is_downsampled_and_close_button_exits(void **state)
{
    X11Fixture *fixture = *state;
    x11_start_server(fixture, true);
    x11_launch(fixture, "--size", "1440x1000", "--samples", "1", "-o", "big.png", "--window");
    x11_wait_for_title(fixture, "done");
    x11_press_key(fixture, "i");
    Image screenshot = x11_take_screenshot(fixture), written = read_srgb_file("big.png");
    for (int poll_count = 0; get_pixel(&screenshot, 0, 0)[2] < 200;
         screenshot = x11_take_screenshot(fixture))
        sleep_or_time_out(fixture->tracer, &poll_count);
    assert_int_equal(screenshot.width, 720);
    assert_int_equal(screenshot.height, 500);
    for (size_t y = 0; y < 500; y++)
        for (size_t x = 0; x < 720; x++) {
            const uint8_t *upper = get_pixel(&written, 2 * x, 2 * y), *lower = upper + 3 * 1440;
            assert_near(get_pixel(&screenshot, x, y)[1],
                        (upper[1] + upper[4] + lower[1] + lower[4]) / 4.0, 0.5);
        }
    x11_close_window(fixture);
    assert_status(wait_for_exit(fixture->tracer), 0);
}

static void close_during_render_writes_partial_image(void **state)
{
    X11Fixture *fixture = *state;
    x11_start_server(fixture, true);
    x11_launch(fixture, "--size", "96x64", LONG_RENDER_ARGS);
    x11_wait_for_title(fixture, "ball.txt - 0%");
    wait_for_nonblack_pixel(fixture, 0, 0);
    wait_for_nonblack_pixel(fixture, 95, 63);
    assert_false(file_exists("ball.png"));
    x11_press_key(fixture, "q");
    ProcessResult result = wait_for_exit(fixture->tracer);
    assert_status(result, 1);
    assert_contains(result.err, "wrote the partial image");
    Image written = read_srgb_file("ball.png");
    assert_true(get_pixel(&written, 95, 63)[0] > 0);
}

static void sigint_after_render_closes_window(void **state)
{
    X11Fixture *fixture = *state;
    x11_start_server(fixture, true);
    x11_launch(fixture, "--size", "1x1");
    x11_wait_for_title(fixture, "done");
    kill(fixture->tracer.pid, SIGINT);
    assert_status(wait_for_exit(fixture->tracer), 0);
}

static void output_or_no_window_option_opens_no_window(void **state)
{
    X11Fixture *fixture = *state;
    x11_start_server(fixture, true);
    x11_launch(fixture, "-o", "a.png");
    assert_status(wait_for_exit(fixture->tracer), 0);
    x11_launch(fixture, "--no-window");
    assert_status(wait_for_exit(fixture->tracer), 0);
}

#define FRACTAL_SCENE "size 200 100\nsamples 1\nmandelbrot center -0.5 0  height 2  iterations 200"

static void fractal_navigation_updates_view_but_not_output(void **state)
{
    X11Fixture *fixture = *state;
    x11_start_server(fixture, true);
    write_text("ball.txt", FRACTAL_SCENE);
    x11_launch(fixture, "--window");
    x11_wait_for_title(fixture, "done");
    Image written = read_srgb_file("ball.png");
    x11_scroll_wheel(fixture, 74, 24, 2); /* at -1.01 + 0.51i */
    x11_drag_mouse(fixture, 1, 100, 50, 120, 60);
    const char *line = x11_press_and_read_line(fixture, "p", "mandelbrot center");
    char *cursor = nullptr;
    assert_near(strtod(line + strlen("mandelbrot center"), &cursor), -0.755 - 0.2, 1e-4);
    assert_near(strtod(cursor, nullptr), 0.255 + 0.1, 1e-4);
    assert_near(strtod(strstr(line, "height") + strlen("height"), nullptr), 1.0, 1e-4);

    write_text("expected.txt", format_text("size 200 100\nsamples 1\n%s", line));
    assert_status(run_tracer("cpu", "expected.txt"), 0);
    Image expected = read_srgb_file("expected.png");
    x11_wait_for_image(fixture, &expected,
                       20); /* the line is rounded, which shows in chaotic pixels */
    x11_press_key(fixture, "q");
    ProcessResult result = wait_for_exit(fixture->tracer);
    assert_status(result, 0);
    assert_string_equal(result.err, "");
    assert_memory_equal(read_srgb_file("ball.png").srgb, written.srgb, 3 * 200 * 100);
}

static void navigation_during_slow_render_cancels_it(void **state)
{
    X11Fixture *fixture = *state;
    x11_start_server(fixture, true);
    write_text("ball.txt", FRACTAL_SCENE);
    x11_launch(fixture, LONG_RENDER_ARGS);
    x11_wait_for_title(fixture, "0%");
    x11_scroll_wheel(fixture, 100, 50, 4);
    const char *height =
        strstr(x11_press_and_read_line(fixture, "p", "mandelbrot center"), "height") +
        strlen("height");
    assert_near(strtod(height, nullptr), 0.5, 1e-4);
    x11_press_key(fixture, "q");
    assert_status(wait_for_exit(fixture->tracer), 0);
    assert_false(file_exists("ball.png"));
}

static void sequence_ends_showing_its_last_frame(void **state)
{
    X11Fixture *fixture = *state;
    x11_start_server(fixture, true);
    write_text("ball.txt", FRACTAL_SCENE "  to 0.5  frames 6");
    x11_launch(fixture, "--frames", "0:");
    x11_wait_for_title(fixture, "frame 5 - done");
    Image written = read_srgb_file("ball-0005.png");
    x11_wait_for_image(fixture, &written, 0);
    x11_press_key(fixture, "q");
    assert_status(wait_for_exit(fixture->tracer), 0);
}

#define FLOCK_SCENE                                                                                \
    "size 120 80\nsamples 1\nmaterial m lambertian color 0.5 0.5 0.5\n"                            \
    "flock m count 100  extent 8  frames 2\n"

static void simulation_plays_pauses_and_steps_and_writes_nothing(void **state)
{
    X11Fixture *fixture = *state;
    x11_start_server(fixture, true);
    write_text("ball.txt", FLOCK_SCENE);
    x11_launch(fixture, "--seed", "1");
    x11_wait_for_title(fixture, "[0-9] frames/s");
    x11_press_key(fixture, "space");
    x11_wait_for_title(fixture, "paused");
    long frame = strtol(strstr(x11_get_title(fixture), "frame ") + strlen("frame "), nullptr, 10);
    for (const char *const *key = ARGV("Right", "period"); *key; key++) {
        x11_press_key(fixture, *key);
        x11_wait_for_title(fixture, format_text("frame %ld - paused", ++frame));
    }
    assert_int_equal(count_files("."), 1);
    assert_status(run_tracer("cpu", "ball.txt", "--seed", "1", "--frames",
                             format_text("%ld", frame), "-o", "a.png"),
                  0);
    Image expected = read_srgb_file("a.png");
    x11_wait_for_image(fixture, &expected, 0);
    x11_press_key(fixture, "space");
    x11_wait_for_title(fixture, "frames/s");
    x11_press_key(fixture, "q");
    assert_status(wait_for_exit(fixture->tracer), 0);
    assert_int_equal(count_files("."), 2);
}

static void trajectory_plays_to_its_last_frame_and_writes_nothing(void **state)
{
    X11Fixture *fixture = *state;
    x11_start_server(fixture, true);
    const char *frames = "";
    for (int i = 0; i < 6; i++)
        frames = format_text("%s2\n\nC 0 0 0\nO 1.2 %g 0\n", frames, 0.1 * i);
    write_text("pair.xyz", frames);
    write_text("ball.txt", "size 120 80\nsamples 1\ncamera from 0 0 5  at 0 0 0\n"
                           "material m lambertian color 0.5 0.5 0.5\nparticles m file pair.xyz\n");
    x11_launch(fixture, "--frames", "0:");
    x11_wait_for_title(fixture, "frame 5 - done");
    assert_int_equal(count_files("."), 2);
    assert_status(run_tracer("cpu", "ball.txt", "--frames", "0:", "-o", "a-%04d.png"), 0);
    Image last = read_srgb_file("a-0005.png");
    x11_wait_for_image(fixture, &last, 0);
    x11_press_key(fixture, "q");
    assert_status(wait_for_exit(fixture->tracer), 0);
}

static void dump_with_window_writes_all_frames(void **state)
{
    X11Fixture *fixture = *state;
    x11_start_server(fixture, true);
    write_text("ball.txt", FLOCK_SCENE);
    x11_launch(fixture, "--window", "--frames", "0:5", "--dump", "d.xyz");
    x11_wait_for_title(fixture, "frame 5 - done");
    assert_int_equal(count_lines(read_file("d.xyz", nullptr)), 6 * 102);
    x11_press_key(fixture, "q");
    assert_status(wait_for_exit(fixture->tracer), 0);
    assert_int_equal(count_files("."), 2);
}

static void assert_window_is_optional(X11Fixture *fixture, const char *expected_error)
{
    x11_launch(fixture, "--window");
    ProcessResult result = wait_for_exit(fixture->tracer);
    assert_status(result, 1);
    assert_contains(result.err, expected_error);
    x11_launch(fixture, "--samples", "1");
    assert_status(wait_for_exit(fixture->tracer), 0);
    assert_true(file_exists("ball.png"));
}

static void stale_display_still_writes_image(void **state)
{
    X11Fixture *fixture = *state;
    x11_start_server(fixture, true);
    x11_stop_server(fixture);
    assert_window_is_optional(fixture, "cannot open the display");
}

static void display_without_opengl_still_writes_image(void **state)
{
    X11Fixture *fixture = *state;
    x11_start_server(fixture, false);
    assert_window_is_optional(fixture, "no OpenGL");
}

int main()
{
    const struct CMUnitTest tests[] = {
        TEST_WITH_X11(window_shows_written_image_until_escape),
        TEST_WITH_X11(large_image_is_downsampled_and_close_button_exits),
        TEST_WITH_X11(close_during_render_writes_partial_image),
        TEST_WITH_X11(sigint_after_render_closes_window),
        TEST_WITH_X11(output_or_no_window_option_opens_no_window),
        TEST_WITH_X11(fractal_navigation_updates_view_but_not_output),
        TEST_WITH_X11(navigation_during_slow_render_cancels_it),
        TEST_WITH_X11(sequence_ends_showing_its_last_frame),
        TEST_WITH_X11(simulation_plays_pauses_and_steps_and_writes_nothing),
        TEST_WITH_X11(trajectory_plays_to_its_last_frame_and_writes_nothing),
        TEST_WITH_X11(dump_with_window_writes_all_frames),
        TEST_WITH_X11(stale_display_still_writes_image),
        TEST_WITH_X11(display_without_opengl_still_writes_image),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
