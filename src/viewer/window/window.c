/* Forwards each call to the window module, which window_connect loads. */
#include "viewer/window/window.h"

#include "util/module.h"
#include "viewer/window/window_module.h"

#include <stdlib.h>

static const WindowModule *module;

static bool load_window_module(Error *error)
{
    if (!TRACER_HAS_WINDOW)
        return error_set(error, "this build has no window; install libcsfml-dev and libx11-dev, "
                                "and build again with TRACER_WINDOW on");
    const char *display = getenv("DISPLAY");
    if (!display || !*display)
        return error_set(error, "there is no display (DISPLAY is not set)");
    module = module_load("window", error);
    return module || error_set(error, "%s; the window needs CSFML, OpenGL and X11", error->message);
}

AppWindow *window_connect(Error *error)
{
    return module || load_window_module(error) ? module->connect(error) : nullptr;
}

bool window_open(AppWindow *window, ImageSize image, Error *error)
{
    return module->open(window, image, error);
}

ImageSize window_get_size(const AppWindow *window)
{
    return module->get_size(window);
}

void window_set_overlay(AppWindow *window, const char *caption, double timeline)
{
    module->set_overlay(window, caption, timeline);
}

void window_set_title(AppWindow *window, const char *utf8)
{
    module->set_title(window, utf8);
}

void window_show_image(AppWindow *window, const uint8_t *rgba, ImageSize size)
{
    module->show_image(window, rgba, size);
}

WindowEvent window_poll_event(AppWindow *window)
{
    return module->poll_event(window);
}

void window_close(AppWindow *window)
{
    if (window)
        module->close(window);
}
