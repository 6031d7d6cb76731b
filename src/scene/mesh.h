/* The contents of a mesh or particle file: points and optional triangles. */
#pragma once

#include "core/flat_scene.h"
#include "scene/transform.h"
#include "util/error.h"
#include "util/string_view.h"
#include "util/thread_pool.h"

enum { MESH_MAX_POINTS = SCENE_MAX_SHAPES };

typedef struct Mesh {
    uint32_t point_count, triangle_count;
    Vec3d *points;       /* finite */
    Vec3 *normals;       /* nullptr or per point: unit length, or zero if invalid in the file */
    TexCoord *uvs;       /* nullptr or per point, as are the next two */
    Rgba8 *colors;       /* sRGB */
    float *radii;        /* of particles, > 0 */
    Triangle *triangles; /* materials are unset */
    Aabb3d bounds;
    uint64_t frame_count; /* 1 unless `count_frames` was set */
    const char *warning;  /* nullptr, or describes data that was ignored */
} Mesh;

/* Shared by all readers during one load. */
typedef struct LoadContext {
    ThreadPool *thread_pool;
    uint64_t seed;
    uint32_t frame;
    const struct Statement *extra_statements; /* see LoadOptions */
    bool count_frames;                        /* requires reading the entire trajectory */
    const char *asset_root;                   /* see LoadOptions */
} LoadContext;

/* Reverses the winding if the transform mirrors. Points may overflow: check the bounds. */
void mesh_transform(Mesh *mesh, const Transform *transform, ThreadPool *thread_pool);

/* Points to the front, and its length is twice the triangle's area. */
static inline Vec3d mesh_compute_face_normal(const Mesh *mesh, uint32_t triangle)
{
    const uint32_t *face = mesh->triangles[triangle].vertex;
    return vec3d_cross(vec3d_sub(mesh->points[face[1]], mesh->points[face[0]]),
                       vec3d_sub(mesh->points[face[2]], mesh->points[face[0]]));
}

/* Makes each triangle's front that of its shading normals, then reverses it if `is_reversed`. */
void mesh_orient_faces(Mesh *mesh, bool is_reversed);

void mesh_update_bounds(Mesh *mesh, ThreadPool *thread_pool);

void mesh_free(Mesh *mesh);
