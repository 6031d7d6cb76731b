/* PLY meshes and point clouds: ASCII, little-endian or big-endian. */
#pragma once

#include "scene/mesh.h"

/* On failure `mesh` is empty. */
bool ply_read(const char *path, const LoadContext *context, Mesh *mesh, Error *error);
