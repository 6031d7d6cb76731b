/* Window state shared by window_module.c and events.c. */
#pragma once

#include "viewer/window/csfml.h"
#include "viewer/window/display.h"
#include "viewer/window/window.h"

enum { TIMELINE_HEIGHT = 14 };

typedef struct PointerState {
    WindowEventKind gesture; /* of the button that is down, or WINDOW_IDLE */
    bool has_moved, shift_is_down;
    sfVector2i position;
} PointerState;

struct AppWindow {
    DisplayConnection *display;
    sfRenderWindow *handle;
    sfRectangleShape *quad;
    sfTexture *image, *caption; /* the caption may be nullptr */
    ImageSize image_size;       /* before any downsampling */
    double timeline;            /* negative for none */
    double next_repaint_time;
    PointerState pointer;
};

/* WINDOW_IDLE for an event that is ignored. */
WindowEvent window_translate_event(AppWindow *window, const sfEvent *event);
