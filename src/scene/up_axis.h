/* The renderer's sky and floor assume y-up, so the commit rotates z-up scenes. */
#pragma once

#include "scene/scene.h"

static inline Vec3d file_to_y_up(const Scene *scene, Vec3d v)
{
    return scene->is_z_up ? (Vec3d){v.x, v.z, -v.y} : v;
}

/* Converts from y-up, z-front coordinates to the scene's. */
static inline Vec3d y_up_to_file(const Scene *scene, Vec3d v)
{
    return scene->is_z_up ? (Vec3d){v.x, -v.z, v.y} : v;
}

static inline Transform transform_to_y_up(const Scene *scene, Transform transform)
{
    for (int axis = 0; axis < 3; axis++)
        transform.basis[axis] = file_to_y_up(scene, transform.basis[axis]);
    transform.offset = file_to_y_up(scene, transform.offset);
    return transform;
}
