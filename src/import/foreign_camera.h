/* What tracer needs of a camera, and the scenes of other renderers do not state. */
#pragma once

#include "scene/scene.h"

/* True if only z is perpendicular to the image's horizontal, or else is nearer its top. These are
 * the x and y axes of `camera_to_world`. */
bool is_camera_z_up(const Transform *camera_to_world);

/* The distance along the unit vector `forward` to a target, for orbiting and for the choice of
 * origin. It is the geometric mean of the shapes' depths, which is insensitive to a few distant
 * ones. */
double estimate_target_distance(const Scene *scene, Vec3d from, Vec3d forward);
