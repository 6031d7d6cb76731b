/* The faces of an OBJ file as one mesh, for scene formats that supply their own materials. */
#pragma once

#include "scene/mesh.h"

/* Corners share a vertex if their three indices are equal. Sets no bounds. Messages begin with the
 * path and line. On failure `mesh` is empty. */
bool obj_mesh_read(const char *path, Mesh *mesh, Error *error);
