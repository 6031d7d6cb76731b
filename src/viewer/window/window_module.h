/* The functions of tracer-window.so, which links CSFML, OpenGL and X11. See window.h. */
#pragma once

#include "viewer/window/window.h"

typedef struct WindowModule {
    typeof(&window_connect) connect;
    typeof(&window_open) open;
    typeof(&window_get_size) get_size;
    typeof(&window_set_overlay) set_overlay;
    typeof(&window_set_title) set_title;
    typeof(&window_show_image) show_image;
    typeof(&window_poll_event) poll_event;
    typeof(&window_close) close;
} WindowModule;
