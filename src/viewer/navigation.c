#include "viewer/navigation.h"

#include <math.h>

static constexpr double FRACTAL_NOTCHES_PER_OCTAVE = 2.0;
static constexpr double CAMERA_NOTCHES_PER_OCTAVE = 5.0;
static constexpr float RADIANS_PER_HEIGHT = (float)M_PI;

enum { RESET_KEY = 'r', DECREASE_APERTURE_KEY = '[', INCREASE_APERTURE_KEY = ']' };

static bool move_mandelbrot(ViewerScene *viewer_scene, const WindowEvent *event, ViewDelta *delta,
                            Error *error)
{
    if (event->kind != WINDOW_WHEEL && event->kind != WINDOW_DRAG && event->kind != WINDOW_PAN)
        return true;
    const double scale = exp2(event->wheel_delta / FRACTAL_NOTCHES_PER_OCTAVE);
    const ImageOffset pivot = event->pointer, drag = event->drag_delta;
    if (!(event->kind == WINDOW_WHEEL
              ? viewer_scene_zoom_fractal(viewer_scene, scale, pivot.right, pivot.up, error)
              : viewer_scene_pan_fractal(viewer_scene, -drag.right, -drag.up, error)))
        return false;
    *delta = (ViewDelta){delta->scale * scale,
                         {(delta->shift.right - pivot.right) * scale + pivot.right + drag.right,
                          (delta->shift.up - pivot.up) * scale + pivot.up + drag.up},
                         true};
    return true;
}

static bool move_camera(ViewerScene *viewer_scene, const WindowEvent *event)
{
    const float right = (float)event->drag_delta.right, up = (float)event->drag_delta.up;
    if (event->kind == WINDOW_DRAG)
        viewer_scene_edit_camera(viewer_scene, CAMERA_ORBIT, -RADIANS_PER_HEIGHT * right,
                                 -RADIANS_PER_HEIGHT * up);
    else if (event->kind == WINDOW_PAN)
        viewer_scene_edit_camera(viewer_scene, CAMERA_PAN, -right, -up);
    else if (event->kind == WINDOW_WHEEL)
        viewer_scene_edit_camera(viewer_scene, CAMERA_ZOOM,
                                 (float)exp2(event->wheel_delta / CAMERA_NOTCHES_PER_OCTAVE), 0.0f);
    else if (event->key == INCREASE_APERTURE_KEY || event->key == DECREASE_APERTURE_KEY)
        viewer_scene_edit_camera(viewer_scene, CAMERA_STEP_APERTURE,
                                 event->key == INCREASE_APERTURE_KEY ? 1.0f : -1.0f, 0.0f);
    else
        return false;
    return true;
}

bool navigation_handle_event(ViewerScene *viewer_scene, SceneKind kind, const WindowEvent *event,
                             ViewDelta *delta, Error *error)
{
    if (event->key == RESET_KEY)
        delta->has_changed |= viewer_scene_reset_view(viewer_scene);
    else if (kind == SCENE_KIND_SHAPES)
        delta->has_changed |= move_camera(viewer_scene, event);
    return kind != SCENE_KIND_MANDELBROT || move_mandelbrot(viewer_scene, event, delta, error);
}
