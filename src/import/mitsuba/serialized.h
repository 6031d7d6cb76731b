/* Mitsuba's .serialized meshes, versions 3 and 4. */
#pragma once

#include "scene/mesh.h"

/* Reads one of the file's meshes, without its bounds. Messages begin with the path. On failure
 * `mesh` is empty. */
bool serialized_read(const char *path, uint32_t shape_index, Mesh *mesh, Error *error);
