/* Scene navigation, driven by real key and mouse events. */
#include "viewer/x11_fixture.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SETTINGS "size 200 100\nsamples 4\nmaterial red lambertian color 0.8 0.2 0.1\n"
#define SPHERE_SCENE SETTINGS "sphere red center 0 0 0  radius 1\n"
#define CAMERA "camera from 0 0 4  at 0 0 0  fov 40\n"

static X11Fixture *open_viewer(void **state, const char *text)
{
    X11Fixture *fixture = *state;
    x11_start_server(fixture, true);
    write_text("ball.txt", text);
    x11_launch(fixture, "--window");
    x11_wait_for_title(fixture, "done");
    return fixture;
}

static void assert_point(const char *line, const char *keyword, double x, double y, double z)
{
    const char *cursor = strstr(line, keyword) + strlen(keyword);
    const double expected[3] = {x, y, z};
    for (int axis = 0; axis < 3; axis++) {
        char *end;
        assert_near(strtod(cursor, &end), expected[axis], 0.01);
        cursor = end;
    }
}

static void wait_for_render(const X11Fixture *fixture, const char *text, const char *frame,
                            size_t max_mismatches)
{
    assert_status(run_tracer("cpu", write_temp_text("expected.txt", text), "--frames", frame, "-o",
                             make_temp_path("expected.png")),
                  0);
    const Image expected = read_srgb_file(make_temp_path("expected.png"));
    x11_wait_for_image(fixture, &expected, max_mismatches);
}

static void orbit_pan_and_zoom_update_printed_camera(void **state)
{
    X11Fixture *fixture = open_viewer(state, SPHERE_SCENE CAMERA);
    x11_drag_mouse(fixture, 1, 100, 50, 50, 50); /* half a height is a quarter turn */
    assert_point(x11_press_and_read_line(fixture, "p", "camera"), "from", 4, 0, 0);
    x11_scroll_wheel(fixture, 100, 50, 5);
    assert_point(x11_press_and_read_line(fixture, "p", "camera"), "from", 2, 0, 0);
    x11_drag_mouse(fixture, 3, 100, 50, 100, 75);
    const char *line = x11_press_and_read_line(fixture, "p", "camera");
    assert_point(line, " at", 0, tan(M_PI / 9), 0);
    wait_for_render(fixture, format_text(SPHERE_SCENE "%s", line), "0",
                    200); /* the line is rounded */
    x11_press_key(fixture, "r");
    wait_for_render(fixture, SPHERE_SCENE CAMERA, "0", 0);
}

static void click_focuses_on_surface_under_pointer(void **state)
{
    X11Fixture *fixture = open_viewer(state, SPHERE_SCENE CAMERA);
    x11_press_key(fixture, "bracketright");
    x11_drag_mouse(fixture, 1, 100, 50, 100, 50);
    const char *line = nullptr;
    for (int poll_count = 0;
         strstr(line = x11_press_and_read_line(fixture, "p", "camera"), "focus 4");)
        sleep_or_time_out(fixture->tracer, &poll_count);
    assert_near(strtod(strstr(line, " focus") + strlen(" focus"), nullptr), 3, 0.001);
    assert_point(line, " at", 0, 0, 1);
}

static void resize_rerenders_and_screenshot_matches(void **state)
{
    X11Fixture *fixture = open_viewer(state, SPHERE_SCENE CAMERA);
    write_text("ball-view-1.png", "earlier");
    x11_resize_window(fixture, 150, 220);
    wait_for_render(fixture, SPHERE_SCENE CAMERA "size 150 220\n", "0", 0);
    x11_press_and_read_line(fixture, "s", "ball-view-2.png");
    const Image saved = read_srgb_file("ball-view-2.png");
    x11_wait_for_image(fixture, &saved, 0);
    assert_string_equal(read_file("ball-view-1.png", nullptr), "earlier");
}

static void wait_for_pixel(const X11Fixture *fixture, size_t x, size_t y,
                           bool (*predicate)(const uint8_t *rgb))
{
    for (int poll_count = 0;; sleep_or_time_out(fixture->tracer, &poll_count)) {
        Image screenshot = x11_take_screenshot(fixture);
        if (predicate(screenshot.srgb + 3 * (y * screenshot.width + x)))
            return;
    }
}

static bool is_dark(const uint8_t *rgb)
{
    return rgb[2] < 100;
}

static bool is_cpu_blue(const uint8_t *rgb)
{
    return rgb[0] < 100 && rgb[2] > 200;
}

static void file_change_reloads_and_error_retains_image(void **state)
{
    write_text("part.txt", CAMERA);
    X11Fixture *fixture = open_viewer(state, SPHERE_SCENE "include part.txt\n");
    write_text("ball.txt", SPHERE_SCENE "include part.txt\nsamples 0\n");
    x11_wait_for_title(fixture, "error");
    assert_contains(read_file(fixture->tracer.err_path, nullptr), "ball.txt:6:");
    wait_for_pixel(fixture, 1, 1, is_dark);
    const Image screenshot = x11_take_screenshot(fixture), first = read_srgb_file("ball.png");
    const size_t bottom_offset = (size_t)3 * 200 * 70;
    assert_memory_equal(screenshot.srgb + bottom_offset, first.srgb + bottom_offset, 3 * 200 * 30);

    write_text("ball.txt", SPHERE_SCENE "include part.txt\nsky color 0 1 0\n");
    wait_for_render(fixture, SPHERE_SCENE CAMERA "sky color 0 1 0\n", "0", 0);
    write_text("part.txt", "camera from 0 5 5  at 0 0 0\n");
    wait_for_render(fixture, SPHERE_SCENE "camera from 0 5 5  at 0 0 0\nsky color 0 1 0\n", "0", 0);
}

#define WIDE_TURNTABLE                                                                             \
    SETTINGS "sphere red center 1 0 0  radius 1\n" CAMERA "size 400 100\nturntable frames 101\n"

static void overlays_toggle_and_timeline_scrubs(void **state)
{
    X11Fixture *fixture = open_viewer(state, WIDE_TURNTABLE);
    wait_for_pixel(fixture, 1, 1, is_dark);
    wait_for_pixel(fixture, 399, 99, is_dark);
    x11_drag_mouse(fixture, 1, 300, 95, 120, 60);
    x11_wait_for_title(fixture, "frame 30 - paused");
    x11_press_key(fixture, "Left");
    x11_wait_for_title(fixture, "frame 29 - paused");
    x11_press_key(fixture, "i");
    x11_press_key(fixture, "d");
    wait_for_pixel(fixture, 32, 32, is_cpu_blue);
    x11_press_key(fixture, "d");
    wait_for_render(fixture, WIDE_TURNTABLE, "29", 0);
    x11_press_key(fixture, "space");
    x11_wait_for_title(fixture, "frame 1.*frames/s");
}

#define FLOCK_SCENE SETTINGS "flock red count 100  extent 8  frames 2\n"

static void simulation_after_rewind_renders_same_image(void **state)
{
    X11Fixture *fixture = *state;
    x11_start_server(fixture, true);
    write_text("ball.txt", FLOCK_SCENE);
    x11_launch(fixture, "--window");
    x11_wait_for_title(fixture, "[0-9] frames/s");
    x11_press_key(fixture, "Home");
    x11_press_key(fixture, "period");
    x11_wait_for_title(fixture, "frame 1 - paused");
    wait_for_render(fixture, FLOCK_SCENE, "1", 0);
}

int main()
{
    const struct CMUnitTest tests[] = {
        TEST_WITH_X11(orbit_pan_and_zoom_update_printed_camera),
        TEST_WITH_X11(click_focuses_on_surface_under_pointer),
        TEST_WITH_X11(resize_rerenders_and_screenshot_matches),
        TEST_WITH_X11(file_change_reloads_and_error_retains_image),
        TEST_WITH_X11(overlays_toggle_and_timeline_scrubs),
        TEST_WITH_X11(simulation_after_rewind_renders_same_image),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
