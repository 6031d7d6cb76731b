/* A window that shows one image, scaled to fit. Use it from one thread. */
#pragma once

#include "util/error.h"
#include "viewer/window/reproject.h"

typedef enum WindowEventKind {
    WINDOW_IDLE, /* no event */
    WINDOW_KEY,
    WINDOW_WHEEL,
    WINDOW_CLICK,
    WINDOW_DRAG,   /* with the left button down */
    WINDOW_PAN,    /* with another button, or with shift */
    WINDOW_SCRUB,  /* along the timeline */
    WINDOW_CLOSED, /* by the user: Esc, Q or the close button */
    WINDOW_LOST,   /* the display has disconnected */
} WindowEventKind;

/* These keys are reported as Unicode arrows. */
enum { WINDOW_LEFT_ARROW = 0x2190, WINDOW_RIGHT_ARROW = 0x2192, WINDOW_HOME = 0x2196 };

typedef struct WindowEvent {
    WindowEventKind kind;
    uint32_t key;           /* the character typed, with ASCII letters in lower case */
    double wheel_delta;     /* in notches, positive away from the user */
    ImageOffset pointer;    /* for the wheel, a click and a drag */
    ImageOffset drag_delta; /* since the previous drag event */
    double fraction;        /* of the timeline, left of the pointer */
} WindowEvent;

typedef struct AppWindow AppWindow;

/* Connects to the display without showing anything. nullptr on failure. */
AppWindow *window_connect(Error *error);

/* Shows a black window for an image of this size. */
bool window_open(AppWindow *window, ImageSize image, Error *error);

ImageSize window_get_size(const AppWindow *window);

/* Applies from the next window_show_image. `caption` may be empty. `timeline` is the playback
 * position from 0 to 1, or negative to hide it. */
void window_set_overlay(AppWindow *window, const char *caption, double timeline);

void window_set_title(AppWindow *window, const char *utf8);

/* RGBA8, top row first; of any size. */
void window_show_image(AppWindow *window, const uint8_t *rgba, ImageSize size);

/* Returns the next event. Call it until WINDOW_IDLE, many times per second. */
WindowEvent window_poll_event(AppWindow *window);

/* Accepts nullptr. */
void window_close(AppWindow *window);
