/* The part of a commit that writes the shapes. */
#pragma once

#include "scene/scene.h"

static inline Vec3 to_relative_float(Vec3d origin, Vec3d point)
{
    return vec3d_to_float(vec3d_sub(point, origin));
}

/* Writes the shapes that are dirty or whose indices have shifted, and adds them to scene->changes.
 * `floor_quad` is y-up, or nullptr. If `is_static`, frees each geometry's arrays once they are
 * copied. Returns false if out of memory. */
bool flatten_shapes(Scene *scene, const SceneQuad *floor_quad, bool is_static);

/* Its first step: makes the flat arrays large enough. Sets DIRTY_TOPOLOGY if that discards them. */
bool flatten_reserve_arrays(Scene *scene, bool is_static);

/* Its last step, if any shape's index has changed. */
bool flatten_object_ids(Scene *scene);
