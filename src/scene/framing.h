/* Default camera and floor placement. */
#pragma once

#include "scene/framing_target.h"

/* In degrees. (0, 0) is the front view; azimuth increases to the right, elevation upward. */
typedef struct ViewDirection {
    double azimuth, elevation;
} ViewDirection;

/* A three-quarter view from above; more frontal for a flat target, and side-on for a long one. */
ViewDirection framing_choose_direction(const FramingTarget *target);

/* Returns the closest camera that frames the whole target at the scene's aspect ratio, in file
 * coordinates. */
SceneCamera framing_fit_camera(const FramingTarget *target, ViewDirection view, bool orthographic);

/* Returns the closest camera, aimed at the target's centre, that frames it at every azimuth. */
SceneCamera framing_fit_turntable_camera(const FramingTarget *target, ViewDirection view,
                                         bool orthographic);

double framing_compute_floor_height(const FramingTarget *target);

/* Records the target that the floor lies under, which spares framing_make_floor finding it. */
void framing_set_floor_target(Scene *scene, const FramingTarget *target);

/* Makes the floor's y-up quad. Returns false if it is disabled or the camera is below it. */
bool framing_make_floor(Scene *scene, SceneQuad *quad);
Material framing_make_floor_material(const Scene *scene);
