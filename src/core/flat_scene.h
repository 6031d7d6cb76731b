/* The scene as flat arrays, with indices instead of pointers.
 *
 * Coordinates are floats relative to `origin`, a point near the camera's target, so precision does
 * not depend on the magnitude of the file's coordinates. */
#pragma once

#include "core/bodies.h"

#include "core/light/light_types.h"

#include "core/bsdf/material.h"
#include "core/medium/medium_types.h"
#include "core/pixel_filter.h"
#include "util/vec3.h"

enum {
    SCENE_MAX_SIDE = 65536,
    SCENE_MAX_PIXELS = 1 << 29,
    SCENE_MAX_SAMPLES = 1 << 24,
    SCENE_MAX_DEPTH = 65535,
    SCENE_MAX_SHAPES = (1 << 28) - 1, /* of all kinds together */
    SCENE_MAX_LARGE_SPHERES = 16,
    SCENE_MAX_VOLUMES = 64,
    SCENE_MAX_FRAME = 999999999,
};

typedef struct Sphere {
    Vec3 center;
    float radius; /* > 0; the material index is in a parallel array */
} Sphere;
static_assert(sizeof(Sphere) == 16, "four spheres fill a cache line");

/* A sphere much larger than the view, such as a ground. A float centre would locate its surface
 * only to within radius / 2^24, so it is stored by its point nearest the origin, `pole`. */
typedef struct LargeSphere {
    Vec3 pole;
    float radius;
    Vec3 pole_normal; /* unit, outward */
    uint32_t material;
} LargeSphere;

/* The parallelogram corner + a u + b v, for a and b in [0, 1]. Outside is where u x v points. */
typedef struct Quad {
    Vec3 corner, u, v;
    uint32_t material;
} Quad;

typedef struct Triangle {
    uint32_t vertex[3]; /* counter-clockwise from outside */
    uint32_t material;
} Triangle;

/* Has no end caps. */
typedef struct Cylinder {
    Vec3 start;
    float radius;
    Vec3 axis; /* from start to end; not zero */
    uint32_t material;
} __attribute__((aligned(16))) Cylinder;

/* A prototype may hold the kinds before SHAPE_INSTANCE, a BVH those before SHAPE_LARGE_SPHERE. */
typedef enum ShapeKind {
    SHAPE_SPHERE,
    SHAPE_TRIANGLE,
    SHAPE_QUAD,
    SHAPE_CYLINDER,
    SHAPE_INSTANCE,
    SHAPE_LARGE_SPHERE,
    SHAPE_VOLUME,
} ShapeKind;
enum { BVH_SHAPE_KIND_COUNT = SHAPE_LARGE_SPHERE, SHAPE_KIND_COUNT = SHAPE_VOLUME };

/* A contiguous range of each kind's array. */
typedef struct ShapeRanges {
    uint32_t first[SHAPE_KIND_COUNT], count[SHAPE_KIND_COUNT];
} ShapeRanges;

/* Maps a prototype's point p to offset + time * motion + scale * (p.x axes[0] + ...), where time is
 * in [0, 1] over the shutter interval. Emissive instances are not sampled as lights. */
typedef struct Instance {
    Vec3 axes[3]; /* orthonormal, of either handedness, unless there are instance_inverses */
    Vec3 offset, motion;
    float scale; /* > 0 */
    uint32_t prototype;
} __attribute__((aligned(16))) Instance;

/* The inverse of the matrix whose columns are an instance's axes. */
typedef struct InstanceInverse {
    Vec3 rows[3];
} __attribute__((aligned(16))) InstanceInverse;

/* A homogeneous medium. Point p is inside if the dot products of p - center with `inverse_axes` lie
 * within the unit sphere or, for a box, within [-1, 1] on each axis. */
typedef struct Volume {
    Vec3 center, inverse_axes[3];
    uint32_t is_box;
    float density; /* extinction per unit length, > 0 */
    uint32_t material;
} Volume;

typedef struct CameraParams {
    Vec3 position;
    Vec3 forward, up;     /* orthonormal */
    float fov;            /* vertical, degrees */
    float defocus_angle;  /* degrees */
    float focus_distance; /* > 0 */
    float pivot_distance; /* to the look-at point, > 0 */
    /* The orthographic view covers `fov` at focus_distance. Not a bool, which would leave padding
     * in a struct that is compared with memcmp. */
    uint32_t orthographic;
    uint32_t is_mirrored; /* left and right are exchanged in the image */
    float near_clip;      /* the depth at which rays start, >= 0 */
} CameraParams;

static inline Vec3 camera_get_right(CameraParams view)
{
    return vec3_scale(vec3_cross(view.forward, view.up), view.is_mirrored ? -1.0f : 1.0f);
}

typedef struct CameraKeyframe {
    uint32_t frame;
    CameraParams view;
} CameraKeyframe;

/* The shapes from first_shape up to the next range's come from one statement. */
typedef struct ObjectIdRange {
    uint32_t first_shape, object_id;
} ObjectIdRange;

/* The indices in [first, end). */
typedef struct IndexRange {
    uint32_t first, end;
} IndexRange;

TR_HOST_DEVICE bool range_is_empty(IndexRange range)
{
    return range.first >= range.end;
}

/* An empty result is all zeros. */
TR_HOST_DEVICE IndexRange range_intersect(IndexRange a, IndexRange b)
{
    const IndexRange common = {max_u32(a.first, b.first), min_u32(a.end, b.end)}, empty = {0, 0};
    return range_is_empty(common) ? empty : common;
}

/* The smallest range that contains both. */
TR_HOST_DEVICE IndexRange range_merge(IndexRange a, IndexRange b)
{
    const IndexRange hull = {min_u32(a.first, b.first), max_u32(a.end, b.end)};
    return range_is_empty(a) ? b : range_is_empty(b) ? a : hull;
}

typedef struct FlatScene {
    uint32_t max_depth;
    double origin[3];
    bool file_has_z_up; /* its (x, y, z) are (x, z, -y) here */
    CameraParams view;
    PixelFilter filter;
    uint32_t keyframe_count, turntable_frames; /* 0 for none */
    CameraKeyframe *keyframes;                 /* in ascending frame order */
    struct SkyGradient sky;
    struct Environment environment;
    struct Background background;

    uint32_t sun_count, point_light_count;
    Sun suns[SCENE_MAX_SUNS];
    PointLight *point_lights;

    uint32_t material_params_count, texture_count, texel_count;
    uint32_t layer_table_count; /* of the material_params with EXTENSION_LAYER_TABLE */
    MaterialParams *material_params;
    Texture *textures;
    Rgba8 *texels;

    uint32_t material_count, sphere_count, large_sphere_count, quad_count, triangle_count,
        vertex_count;
    Material *materials;
    Sphere *spheres;
    uint32_t *sphere_materials;
    LargeSphere *large_spheres;
    Quad *quads;
    Triangle *triangles;
    Vec3 *vertices;
    Vec3 *normals; /* nullptr, or one per vertex: unit, or zero for a flat-shaded mesh */

    /* Each nullptr, or one for every vertex or sphere. Colours are sRGB, and multiply the
     * material's.
     */
    TexCoord *uvs;
    Rgba8 *vertex_colors, *sphere_colors;

    /* Each prototype holds at least one shape. Prototype shapes come first in each array, and are
     * visible only through instances. */
    uint32_t cylinder_count, volume_count, prototype_count, instance_count;
    Cylinder *cylinders;
    Volume *volumes;
    ShapeRanges *prototypes;
    Instance *instances;
    /* nullptr if all instances are similarities; else one per instance, and every scale is 1. */
    InstanceInverse *instance_inverses;

    uint32_t medium_count, voxel_count;
    uint32_t exterior_medium; /* fills the space outside all shapes; 1-based, or 0 for none */
    Medium *media;
    uint32_t *material_media; /* nullptr without media; else 1-based per material, or 0 for none */
    float *voxels;

    uint32_t object_range_count;
    ObjectIdRange *object_ranges; /* ascending; excludes prototype shapes */

    uint32_t body_count; /* the last spheres, positioned for frame 0 */
    BodyStyle body_style;
    bool has_dynamic_lights; /* lights are then selected by power only, ignoring position */

    /* Per kind, ranges that enclose the shapes that have been updated since the first commit, and
     * the emitters outside prototypes. */
    IndexRange dynamic_shapes[SHAPE_KIND_COUNT], emissive_shapes[SHAPE_KIND_COUNT];
} FlatScene;

/* Arrays that are updated together. The groups up to GROUP_VOLUMES are the ShapeKind values. */
typedef enum ArrayGroup {
    GROUP_VOLUMES = SHAPE_VOLUME,
    GROUP_VERTICES,
    GROUP_MATERIALS,
    GROUP_TEXELS, /* and voxels */
    GROUP_ENVIRONMENT,
    GROUP_LIGHTS,
    GROUP_SETTINGS, /* the members that are not arrays; marked by every commit */
    GROUP_COUNT
} ArrayGroup;

/* The items of each group that commits have rewritten. All zeros is no change. */
typedef struct SceneChanges {
    IndexRange ranges[GROUP_COUNT];
} SceneChanges;

static inline bool changes_include(const SceneChanges *changes, int group)
{
    return !range_is_empty(changes->ranges[group]);
}

static inline void changes_mark_group(SceneChanges *changes, int group)
{
    changes->ranges[group].first = 0;
    changes->ranges[group].end = UINT32_MAX;
}

static inline SceneChanges changes_make_all()
{
    SceneChanges changes;
    for (int group = 0; group < GROUP_COUNT; group++)
        changes_mark_group(&changes, group);
    return changes;
}

static inline void changes_merge(SceneChanges *changes, const SceneChanges *other)
{
    for (int group = 0; group < GROUP_COUNT; group++)
        changes->ranges[group] = range_merge(changes->ranges[group], other->ranges[group]);
}

/* X(array, count, group) for the arrays that kernels read and a FlatScene owns. */
#define FLAT_SCENE_ARRAYS(X)                                                                       \
    X(materials, material_count, GROUP_MATERIALS)                                                  \
    X(material_params, material_params_count, GROUP_MATERIALS)                                     \
    X(textures, texture_count, GROUP_MATERIALS)                                                    \
    X(media, medium_count, GROUP_MATERIALS)                                                        \
    X(material_media, material_count, GROUP_MATERIALS)                                             \
    X(spheres, sphere_count, SHAPE_SPHERE)                                                         \
    X(sphere_materials, sphere_count, SHAPE_SPHERE)                                                \
    X(sphere_colors, sphere_count, SHAPE_SPHERE)                                                   \
    X(large_spheres, large_sphere_count, SHAPE_LARGE_SPHERE)                                       \
    X(quads, quad_count, SHAPE_QUAD)                                                               \
    X(cylinders, cylinder_count, SHAPE_CYLINDER)                                                   \
    X(volumes, volume_count, SHAPE_VOLUME)                                                         \
    X(instances, instance_count, SHAPE_INSTANCE)                                                   \
    X(instance_inverses, instance_count, SHAPE_INSTANCE)                                           \
    X(triangles, triangle_count, SHAPE_TRIANGLE)                                                   \
    X(vertices, vertex_count, GROUP_VERTICES)                                                      \
    X(normals, vertex_count, GROUP_VERTICES)                                                       \
    X(uvs, vertex_count, GROUP_VERTICES)                                                           \
    X(vertex_colors, vertex_count, GROUP_VERTICES)

TR_HOST_DEVICE uint32_t flat_scene_get_first_body(const FlatScene *scene)
{
    return scene->sphere_count - scene->body_count;
}

/* The 1-based index of the statement that created a shape or instance; 0 for the floor. */
uint32_t flat_scene_get_object_id(const FlatScene *scene, uint32_t shape);

/* Frees every array except the voxels and all texels, which are borrowed. */
void flat_scene_free(FlatScene *scene);
