/* Loop's subdivision surfaces. */
#pragma once

#include "scene/mesh.h"

enum { LOOP_MAX_TRIANGLES = 1 << 26 };

/* Subdivides `level_count` times, moves the points to the limit surface and gives them normals.
 * The mesh must have only points and triangles. The caller frees it, even on failure. */
bool mesh_subdivide_loop(Mesh *mesh, uint32_t level_count, Error *error);
