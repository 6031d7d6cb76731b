#include "viewer/window/display.h"

#include <X11/Xlib.h>
#include <poll.h>

DisplayConnection *display_connect(Error *error)
{
    const char *name = XDisplayName(nullptr);
    Display *connection = XOpenDisplay(nullptr);
    if (!connection) {
        error_set(error, "cannot open the display '%s'", name);
        return nullptr;
    }
    int opcode = 0, first_event = 0, first_error = 0;
    if (!XQueryExtension(connection, "GLX", &opcode, &first_event, &first_error)) {
        XCloseDisplay(connection);
        error_set(error, "the display '%s' has no OpenGL", name);
        return nullptr;
    }
    return (DisplayConnection *)connection;
}

bool display_is_alive(DisplayConnection *display)
{
    struct pollfd hang_up = {.fd = XConnectionNumber((Display *)display), .events = POLLRDHUP};
    return poll(&hang_up, 1, 0) <= 0;
}

void display_disconnect(DisplayConnection *display)
{
    XCloseDisplay((Display *)display);
}
