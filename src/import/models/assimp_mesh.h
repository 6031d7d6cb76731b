/* Converts an aiMesh to a Mesh. */
#pragma once

#include "scene/mesh.h"
#include "scene/transform.h"
#include "util/srgb.h"

#include <assimp/mesh.h>

typedef struct MeshDesc {
    const struct aiMesh *source;
    Transform transform;
    uint32_t uv_set;
    bool use_normals, use_colors;
    const SrgbTable *srgb_table; /* encodes linear colors; nullptr if they are already sRGB */
} MeshDesc;

uint64_t assimp_mesh_count_triangles(const struct aiMesh *source);

/* The source must have 1 to SCENE_MAX_SHAPES triangles. Free `mesh` even on failure. */
bool assimp_mesh_convert(const MeshDesc *desc, Mesh *mesh, Error *error);
