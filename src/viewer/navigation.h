/* Mouse and keyboard navigation. */
#pragma once

#include "api/internal.h"
#include "viewer/window/window.h"

/* The accumulated effect of several events on a Mandelbrot image, as input to reproject_image. */
typedef struct ViewDelta {
    double scale;
    ImageOffset shift;
    bool has_changed; /* for any scene */
} ViewDelta;

/* Ignores other events. Exceeding a view limit fails and leaves the view unchanged. */
bool navigation_handle_event(ViewerScene *viewer_scene, SceneKind kind, const WindowEvent *event,
                             ViewDelta *delta, Error *error);
