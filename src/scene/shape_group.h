/* Double-precision shapes of the scene root or of one prototype. */
#pragma once

#include "scene/mesh.h"

/* In each shape, the scene sets `object_id` to identify the statement that created it. */
typedef struct SceneSphere {
    Vec3d center;
    double radius;
    uint32_t material, object_id;
} SceneSphere;

typedef struct SceneQuad {
    Vec3d corner, u, v;
    uint32_t material, object_id;
} SceneQuad;

typedef struct SceneCylinder {
    Vec3d start, end;
    float radius;
    uint32_t material, object_id;
} SceneCylinder;

typedef struct ShapeCounts {
    uint64_t spheres, triangles, quads, cylinders;
} ShapeCounts;

typedef struct ShapeStats {
    ShapeCounts counts; /* includes particles and instanced shapes */
    Aabb3d bounds;      /* uses particle centres and excludes cylinders */
    Aabb3d full_bounds; /* encloses all geometry */
} ShapeStats;

/* The items of a FlatScene array that the last commit assigned to some shapes. */
typedef struct FlatSpan {
    IndexRange range;
    bool is_dynamic; /* an incremental commit has rewritten them */
} FlatSpan;

/* Shapes of one kind that are stored and replaced together. A pointer to it is a stable handle. */
typedef struct Geometry {
    Mesh mesh;     /* triangles, or spheres if it has only points */
    double radius; /* of spheres; the maximum if they have per-point radii */
    uint32_t material, object_id;

    /* Instead of `mesh`. With tints, a cylinder's material is the index of the sRGB colour that
     * multiplies the geometry's material. */
    bool has_cylinders;
    SceneCylinder *cylinders;
    Rgba8 *tints;
    size_t cylinder_count, cylinder_capacity, tint_count, tint_capacity;

    bool is_transient; /* a frame source replaces the arrays before each commit */

    /* Set by the scene. */
    Transform transform; /* applied to the arrays as they are added or replaced */
    ShapeStats stats;
    bool is_dirty, is_cylinder_list;
    uint32_t tint_position, first_tint; /* among the scene's materials, and the flat ones */
    FlatSpan flat_shapes, flat_vertices;
} Geometry;

typedef struct ShapeGroup {
    SceneSphere *spheres;
    SceneQuad *quads;
    Geometry **geometries;
    size_t sphere_count, quad_count, geometry_count;
    size_t sphere_capacity, quad_capacity, geometry_capacity;
    ShapeStats stats, base_stats; /* with and without the geometries */
    bool has_emitter_prototype;   /* its emitters were split into the next prototype */
    bool is_instanced;

    bool is_dirty; /* its spheres or quads changed */
    FlatSpan flat_spheres, flat_quads;
    uint32_t flat_prototype;
} ShapeGroup;

static inline ShapeKind geometry_get_kind(const Geometry *geometry)
{
    return geometry->has_cylinders             ? SHAPE_CYLINDER
           : geometry->mesh.triangle_count > 0 ? SHAPE_TRIANGLE
                                               : SHAPE_SPHERE;
}

static inline uint64_t shape_counts_sum(ShapeCounts counts)
{
    return counts.spheres + counts.triangles + counts.quads + counts.cylinders;
}

void shape_stats_add(ShapeStats *stats, ShapeStats other);
ShapeStats sphere_compute_stats(const SceneSphere *sphere);
ShapeStats quad_compute_stats(const SceneQuad *quad);
ShapeStats cylinder_compute_stats(const SceneCylinder *cylinder);
ShapeStats geometry_compute_stats(const Geometry *geometry);

SceneSphere transform_sphere(const Transform *transform, SceneSphere sphere);
SceneQuad transform_quad(const Transform *transform, SceneQuad quad);
SceneCylinder transform_cylinder(const Transform *transform, SceneCylinder cylinder);

/* Frees the arrays but the tints, and keeps their counts. */
void geometry_release_arrays(Geometry *geometry);
void geometry_free_arrays(Geometry *geometry);

ShapeGroup shape_group_create();
void shape_group_update_base_stats(ShapeGroup *group); /* from its spheres and quads */
void shape_group_update_stats(ShapeGroup *group);      /* from base_stats and its geometries */
void shape_group_free(ShapeGroup *group);
