/* A separate connection to the X server. CSFML exits the process when the display is missing or
 * disconnects, so this connection is checked first. */
#pragma once

#include "util/error.h"

typedef struct DisplayConnection DisplayConnection;

/* nullptr if there is no display that CSFML could use. */
DisplayConnection *display_connect(Error *error);

bool display_is_alive(DisplayConnection *display);

void display_disconnect(DisplayConnection *display);
