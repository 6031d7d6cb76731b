/* Camera motion: keyframes, the turntable and interactive navigation. */
#pragma once

#include "core/flat_scene.h"

CameraParams flat_scene_eval_camera(const FlatScene *scene, uint32_t frame);

/* The look-at point, which is also the orbit centre. */
static inline Vec3 camera_get_pivot(CameraParams view)
{
    return vec3_add_scaled(view.position, view.forward, view.pivot_distance);
}

/* Whether the camera is upright with no roll. */
bool camera_is_level(CameraParams view);

/* The yaw from `first` to `second`, in turns, counter-clockwise from above. */
float camera_compute_yaw_delta(CameraParams first, CameraParams second);

/* Orbits the pivot: `yaw` to the camera's right and `pitch` upward, in radians. The elevation stops
 * at the poles and does not decrease below `min_elevation`. */
CameraParams camera_orbit(CameraParams view, float yaw, float pitch, float min_elevation);

/* `right` and `up` are in image heights at the pivot. */
CameraParams camera_pan(CameraParams view, float right, float up);

/* Scales the apparent size of objects at the pivot by `magnification`. */
CameraParams camera_zoom(CameraParams view, float magnification);

/* Sets the focus and pivot distances to `depth`. */
CameraParams camera_set_focus(CameraParams view, float depth);
