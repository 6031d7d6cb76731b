/* Polygon triangulation. */
#pragma once

#include "core/flat_scene.h"
#include "scene/vec3d.h"

/* `fan` is the fan triangulation of a polygon. If it covers area outside the polygon, it is
 * replaced by an ear-clipping triangulation. */
void retriangulate_fan(const Vec3d *points, Triangle *fan, size_t count);
