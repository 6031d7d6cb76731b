#pragma once

#include "viewer/preview_window.h"

/* Runs the interactive viewer until the window is closed: after the sequence has rendered, or
 * instead if it is interactive only. */
bool viewer_run(PreviewWindow *preview, Error *error);
