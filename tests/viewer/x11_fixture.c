#include "viewer/x11_fixture.h"

#include <X11/Xutil.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

void x11_start_server(X11Fixture *fixture, bool with_opengl)
{
    const char *probe_command = "command -v Xvfb && command -v xdotool";
    if (process_run((ProcessSpec){.argv = ARGV("sh", "-c", probe_command)}).status != 0)
        skip_test("no Xvfb or xdotool; install xvfb and xdotool");
    /* The server picks a free display, and prints its number when it is ready. */
    fixture->server = process_start(
        (ProcessSpec){.argv = ARGV("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0",
                                   format_text("%dx%dx24", X11_SCREEN_WIDTH, X11_SCREEN_HEIGHT),
                                   with_opengl ? "+extension" : "-extension", "GLX")});
    for (int poll_count = 0; count_lines(read_file(fixture->server.out_path, nullptr)) == 0;)
        sleep_or_time_out(fixture->server, &poll_count);
    long number = strtol(read_file(fixture->server.out_path, nullptr), nullptr, 10);
    /* "unix/" prevents clients from falling back to TCP after the server exits. */
    fixture->display_env = format_text("DISPLAY=unix/:%ld", number);
    fixture->connection = XOpenDisplay(strchr(fixture->display_env, '=') + 1);
    assert_non_null(fixture->connection);
}

void x11_stop_server(X11Fixture *fixture)
{
    if (!fixture->connection)
        return;
    XCloseDisplay(fixture->connection);
    fixture->connection = nullptr;
    kill(fixture->server.pid, SIGTERM);
    wait_for_exit(fixture->server);
}

void x11_launch_argv(X11Fixture *fixture, const char *const *arguments)
{
    /* OpenGL drivers leak, and are unloaded before a suppression could name them. */
    const char *const *environment = ARGV(fixture->display_env, "LSAN_OPTIONS=detect_leaks=0");
    fixture->tracer = process_start((ProcessSpec){.argv = arguments, .environment = environment});
}

static ProcessResult run_xdotool(const X11Fixture *fixture, const char *const *arguments)
{
    return process_run((ProcessSpec){.argv = arguments, .environment = ARGV(fixture->display_env)});
}

void x11_wait_for_title(X11Fixture *fixture, const char *text)
{
    for (int poll_count = 0;; sleep_or_time_out(fixture->tracer, &poll_count)) {
        if (!is_running(fixture->tracer))
            fail_test("exited without a window: %s", process_wait(fixture->tracer).err);
        ProcessResult result =
            run_xdotool(fixture, ARGV("xdotool", "search", "--onlyvisible", "--name", text));
        fixture->window = strtoul(result.out, nullptr, 10);
        if (fixture->window)
            return;
    }
}

const char *x11_get_title(const X11Fixture *fixture)
{
    return run_xdotool(fixture,
                       ARGV("xdotool", "getwindowname", format_text("%lu", fixture->window)))
        .out;
}

Image x11_take_screenshot(const X11Fixture *fixture)
{
    XWindowAttributes attributes;
    XGetWindowAttributes(fixture->connection, fixture->window, &attributes);
    Image screenshot = {.width = (uint32_t)attributes.width, .height = (uint32_t)attributes.height};
    screenshot.srgb = free_at_exit(malloc(3 * (size_t)screenshot.width * screenshot.height));
    XImage *pixels = XGetImage(fixture->connection, fixture->window, 0, 0, screenshot.width,
                               screenshot.height, AllPlanes, ZPixmap);
    uint8_t *cursor = screenshot.srgb;
    for (int y = 0; y < attributes.height; y++)
        for (int x = 0; x < attributes.width; x++)
            for (int shift = 16; shift >= 0; shift -= 8)
                *cursor++ = (uint8_t)(XGetPixel(pixels, x, y) >> shift);
    XDestroyImage(pixels);
    return screenshot;
}

void x11_press_key(const X11Fixture *fixture, const char *key)
{
    const char *window = format_text("%lu", fixture->window);
    assert_status(
        run_xdotool(fixture, ARGV("xdotool", "windowfocus", "--sync", window, "key", key)), 0);
}

static void move_pointer(const X11Fixture *fixture, int x, int y)
{
    assert_status(run_xdotool(fixture, ARGV("xdotool", "mousemove", "--window",
                                            format_text("%lu", fixture->window),
                                            format_text("%d", x), format_text("%d", y))),
                  0);
}

void x11_scroll_wheel(const X11Fixture *fixture, int x, int y, int notches)
{
    move_pointer(fixture, x, y);
    const char *count = format_text("%d", notches);
    assert_status(
        run_xdotool(fixture, ARGV("xdotool", "click", "--repeat", count, "--delay", "5", "4")), 0);
}

void x11_drag_mouse(const X11Fixture *fixture, int button, int x, int y, int to_x, int to_y)
{
    move_pointer(fixture, x, y);
    assert_status(run_xdotool(fixture, ARGV("xdotool", "mousedown", format_text("%d", button))), 0);
    move_pointer(fixture, to_x, to_y);
    assert_status(run_xdotool(fixture, ARGV("xdotool", "mouseup", format_text("%d", button))), 0);
}

void x11_resize_window(const X11Fixture *fixture, unsigned width, unsigned height)
{
    XMoveResizeWindow(fixture->connection, fixture->window, 0, 0, width, height);
    XSync(fixture->connection, False);
}

/* What a window manager sends for its close button. */
void x11_close_window(const X11Fixture *fixture)
{
    XEvent event = {.xclient = {.type = ClientMessage, .window = fixture->window, .format = 32}};
    event.xclient.message_type = XInternAtom(fixture->connection, "WM_PROTOCOLS", False);
    event.xclient.data.l[0] = (long)XInternAtom(fixture->connection, "WM_DELETE_WINDOW", False);
    XSendEvent(fixture->connection, fixture->window, False, NoEventMask, &event);
    XSync(fixture->connection, False);
}

int x11_set_up(void **state)
{
    *state = free_at_exit(calloc(1, sizeof(X11Fixture)));
    return enter_temp_directory(state);
}

int x11_tear_down(void **state)
{
    X11Fixture *fixture = *state;
    if (fixture->tracer.pid && is_running(fixture->tracer))
        kill(fixture->tracer.pid, SIGKILL);
    x11_stop_server(fixture);
    return 0;
}

void x11_wait_for_image(const X11Fixture *fixture, const Image *expected, size_t max_mismatches)
{
    for (int poll_count = 0;; sleep_or_time_out(fixture->tracer, &poll_count)) {
        Image screenshot = x11_take_screenshot(fixture);
        assert_int_equal(screenshot.width, expected->width);
        assert_int_equal(screenshot.height, expected->height);
        size_t mismatch_count = 0;
        for (size_t i = 0; i < 3 * (size_t)screenshot.width * screenshot.height; i += 3)
            mismatch_count += memcmp(screenshot.srgb + i, expected->srgb + i, 3) != 0;
        if (mismatch_count <= max_mismatches)
            return;
    }
}

const char *x11_press_and_read_line(const X11Fixture *fixture, const char *key, const char *prefix)
{
    size_t offset = 0;
    read_file(fixture->tracer.out_path, &offset);
    x11_press_key(fixture, key);
    for (int poll_count = 0;; sleep_or_time_out(fixture->tracer, &poll_count)) {
        const char *line = strstr(read_file(fixture->tracer.out_path, nullptr) + offset, prefix);
        if (line && strchr(line, '\n'))
            return line;
    }
}
