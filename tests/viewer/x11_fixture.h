/* A private X server, with synthetic keyboard and mouse input. */
#pragma once

#include "cli/cli_fixture.h"

#include <X11/Xlib.h>

enum { X11_SCREEN_WIDTH = 800, X11_SCREEN_HEIGHT = 600 };

typedef struct X11Fixture {
    Process server;
    const char *display_env; /* "DISPLAY=..." */
    Display *connection;
    Process tracer;
    Window window;
} X11Fixture;

int x11_set_up(void **state);
int x11_tear_down(void **state);

/* The test's state is a fixture whose server is not started. It runs in a temporary directory. */
#define TEST_WITH_X11(test) cmocka_unit_test_setup_teardown(test, x11_set_up, x11_tear_down)

/* Skips the test where Xvfb or xdotool is missing. */
void x11_start_server(X11Fixture *fixture, bool with_opengl);

/* Does nothing if the server is not running. */
void x11_stop_server(X11Fixture *fixture);

void x11_launch_argv(X11Fixture *fixture, const char *const *arguments);
#define x11_launch(fixture, ...)                                                                   \
    x11_launch_argv(fixture, ARGV(get_program_path(), "cpu", "ball.txt", __VA_ARGS__))

/* Waits for a window whose title matches `text`, and selects it for the functions below. */
void x11_wait_for_title(X11Fixture *fixture, const char *text);

const char *x11_get_title(const X11Fixture *fixture);
Image x11_take_screenshot(const X11Fixture *fixture);
void x11_press_key(const X11Fixture *fixture, const char *key);

/* Waits until at most `max_mismatches` pixels differ from `expected`. */
void x11_wait_for_image(const X11Fixture *fixture, const Image *expected, size_t max_mismatches);

/* Presses `key`, and returns the printed line that starts with `prefix`. */
const char *x11_press_and_read_line(const X11Fixture *fixture, const char *key, const char *prefix);

/* Positions are in window pixels. The wheel scrolls away from the user. */
void x11_scroll_wheel(const X11Fixture *fixture, int x, int y, int notches);
void x11_drag_mouse(const X11Fixture *fixture, int button, int x, int y, int to_x, int to_y);

void x11_resize_window(const X11Fixture *fixture, unsigned width, unsigned height);
void x11_close_window(const X11Fixture *fixture);
