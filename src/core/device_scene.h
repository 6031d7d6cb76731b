/* A scene prepared for tracing: all data that a device needs, except its BVH. */
#pragma once

#include "core/bsdf/glass_albedo.h"
#include "core/bsdf/layer_table.h"
#include "core/camera.h"
#include "core/light/environment.h"
#include "core/light/light.h"
#include "core/light/light_tree.h"
#include "core/medium/interiors.h"
#include "core/view_params.h"
#include "util/error.h"

/* A render runs only the steps for the features that its scene has. */
typedef enum SceneFeature {
    FEATURE_SPHERES = 1 << SHAPE_SPHERE,
    FEATURE_TRIANGLES = 1 << SHAPE_TRIANGLE,
    FEATURE_QUADS = 1 << SHAPE_QUAD,
    FEATURE_CYLINDERS = 1 << SHAPE_CYLINDER,
    FEATURE_INSTANCES = 1 << SHAPE_INSTANCE,
    FEATURE_LARGE_SPHERES = 1 << SHAPE_LARGE_SPHERE,
    FEATURE_VOLUMES = 1 << SHAPE_VOLUME,

    FEATURE_VERTEX_NORMALS = 1 << 7,
    FEATURE_SHADING_NORMALS = 1 << 8, /* from vertex normals or a normal map */
    FEATURE_METAL = 1 << 9,
    FEATURE_DIELECTRIC = 1 << 10,
    FEATURE_PBR = 1 << 11,
    FEATURE_MATERIAL_EVAL = 1 << 12, /* MaterialParams or vertex colours */
    FEATURE_SPHERE_COLORS = 1 << 13,
    FEATURE_CUTOUTS = 1 << 14,
    FEATURE_SHADOW_CATCHER = 1 << 15,

    FEATURE_EMISSION = 1 << 16,
    FEATURE_AREA_LIGHTS = 1 << 17,
    FEATURE_SPHERE_LIGHTS = 1 << 18,
    FEATURE_POINT_LIGHTS = 1 << 19,
    FEATURE_SUNS = 1 << 20,
    FEATURE_ENVIRONMENT = 1 << 21,

    FEATURE_MEDIA = 1 << 22, /* other than Volumes */

    FEATURE_LENS = 1 << 23, /* rays start from more than one point, or there is a pixel filter */
    FEATURE_BACKGROUND = 1 << 24,
    FEATURE_RANDOM_SAMPLER = 1 << 25,
    FEATURE_AOV = 1 << 26,              /* instead of radiance */
    FEATURE_AFFINE_INSTANCES = 1 << 27, /* implies FEATURE_MATERIAL_EVAL */

    FEATURE_CATCHER_LIGHTS = 1 << 28, /* a shadow catcher and local lights */
    FEATURE_INTERIORS = 1 << 29,      /* glass that absorbs, or whose IOR is relative to vacuum */
    FEATURE_PANES = 1 << 30,          /* that shadow rays cross */
    FEATURE_MATERIAL_EXTENSIONS = 1U << 31, /* a MaterialExtension, or has_curved_cutouts */

    FEATURE_LIGHTS = FEATURE_AREA_LIGHTS | FEATURE_SPHERE_LIGHTS | FEATURE_POINT_LIGHTS |
                     FEATURE_SUNS | FEATURE_ENVIRONMENT,
    FEATURE_SHADOWS = FEATURE_LIGHTS | FEATURE_SHADOW_CATCHER,
    FEATURE_CLOSEST_SHADOW_HIT = FEATURE_CATCHER_LIGHTS | FEATURE_PANES | FEATURE_MEDIA,
} SceneFeature;

/* Spheres, triangles or quads are tested linearly, outside the BVH, if there are at most this many
 * of their kind. This keeps all lanes busy, and keeps floors and walls from enlarging the BVH's
 * boxes. */
enum { MAX_LINEAR_PRIMITIVES = 24 };

/* Local lights come first, in ascending `shape` order, then the suns and the environment. Each
 * distant light, and the local lights as a group, is selected with probability group_pmf. */
typedef struct LightSampler {
    uint32_t count, local_count;
    float group_pmf;
    Light *lights;
    LightTreeNode *nodes;   /* local_count - 1 */
    uint32_t *parent_links; /* one per local light */
    Distribution2D environment_distribution;
    float floor_irradiance;           /* from the environment, summed over the channels */
    uint32_t features;                /* include FEATURE_MATERIAL_EVAL if a light needs it */
    Vec3 max_radiance, max_intensity; /* of the lights that have an area, and of point lights */
} LightSampler;

typedef struct DeviceScene {
    FlatScene scene; /* borrowed */
    struct Camera camera;
    uint32_t features, aov;
    uint64_t hashed_seed;
    float fixed_point_scale; /* converts radiance to the units of Tile.sums */
    bool needs_wide_sums;    /* the low words are accumulated */
    bool has_wide_sums;      /* the film has low words; implied by needs_wide_sums */

    ShapeRanges linear_primitives, bvh_primitives; /* together, all shapes outside prototypes */
    QuadPlane *quad_planes;
    LightSampler light_sampler;
    Interior *interiors; /* the distinct ones, up to MAX_INTERIORS */
    uint32_t interior_count;
    float *byte_to_float_table;
    GgxAlbedo *albedo_table;
    bool has_albedo_table;
    const float *glass_albedo_table; /* nullptr unless the scene has rough solid glass */
    LayerTable *layer_tables;        /* scene.layer_table_count */
    bool has_curved_cutouts;         /* on spheres or cylinders */
    float max_environment_radiance;
    bool has_medium_interiors; /* a shape holds a medium that may contain the camera */
} DeviceScene;

/* Creates an empty scene. Call device_scene_free even on failure. */
bool device_scene_init(DeviceScene *world, SamplerKind sampler, uint64_t seed, Error *error);

/* Borrows `scene` and rebuilds the tables that depend on `changes`, to which it adds the groups
 * that it rebuilt for other reasons. The first update must mark every group. */
bool device_scene_update(DeviceScene *world, const FlatScene *scene, SceneChanges *changes,
                         Error *error);
void device_scene_free(DeviceScene *world);

/* A shallow copy, configured for one view. The arrays may be in device memory. */
DeviceScene device_scene_for_view(const DeviceScene *world, const ViewParams *params);

/* A shallow copy without those `excluded` ranges that are the last of their kinds. The shapes
 * before them become linear primitives if they are few. */
DeviceScene device_scene_exclude_shapes(const DeviceScene *world, const ShapeRanges *excluded);

TR_HOST_DEVICE IndexRange shape_ranges_get(const ShapeRanges *ranges, int kind)
{
    const IndexRange range = {ranges->first[kind], ranges->first[kind] + ranges->count[kind]};
    return range;
}

static inline void shape_ranges_set(ShapeRanges *ranges, int kind, IndexRange range)
{
    ranges->first[kind] = range.first;
    ranges->count[kind] = range.end - range.first;
}

/* The shapes of one kind that are outside prototypes. */
static inline IndexRange device_scene_get_root_shapes(const DeviceScene *world, int kind)
{
    IndexRange range = shape_ranges_get(&world->bvh_primitives, kind);
    range.end += world->linear_primitives.count[kind];
    return range;
}

TR_HOST_DEVICE uint32_t shape_ranges_count(const ShapeRanges *ranges)
{
    uint32_t count = 0;
    for (int kind = 0; kind < BVH_SHAPE_KIND_COUNT; kind++)
        count += ranges->count[kind];
    return count;
}

/* `index` runs through the kinds that a BVH can hold, in order. */
TR_HOST_DEVICE ShapeId shape_ranges_get_id(const ShapeRanges *ranges, uint32_t index)
{
    int kind = 0;
    while (kind + 1 < BVH_SHAPE_KIND_COUNT && index >= ranges->count[kind])
        index -= ranges->count[kind++];
    return shape_id_make(kind, ranges->first[kind] + index);
}

/* The words per pixel: RGB, plus transparency if the background is transparent. */
TR_HOST_DEVICE uint32_t device_scene_count_channels(const DeviceScene *world)
{
    return (world->scene.background.kind == BACKGROUND_TRANSPARENT ? 4U : 3U)
           << world->has_wide_sums;
}

/* For the kinds that can be tested linearly. */
TR_HOST_DEVICE float device_scene_intersect_shape(const DeviceScene *world, ShapeKind kind,
                                                  uint32_t index, Ray r)
{
    const FlatScene *scene = &world->scene;
    if (kind == SHAPE_SPHERE)
        return sphere_intersect(scene->spheres[index], r);
    if (kind == SHAPE_TRIANGLE)
        return triangle_intersect(triangle_get_vertices(scene->vertices, scene->triangles[index]),
                                  r);
    if (kind == SHAPE_QUAD)
        return quad_intersect(world->quad_planes[index], r);
    return large_sphere_intersect(scene->large_spheres[index], r);
}

TR_HOST_DEVICE bool shape_kind_can_be_linear(int kind)
{
    return kind != SHAPE_CYLINDER && kind != SHAPE_INSTANCE;
}

/* For a sphere, triangle or quad. */
TR_HOST_DEVICE Material device_scene_get_material(const DeviceScene *world, ShapeId shape)
{
    const FlatScene *scene = &world->scene;
    uint32_t index = shape_get_index(shape);
    return scene->materials[shape_is(shape, SHAPE_SPHERE)     ? scene->sphere_materials[index]
                            : shape_is(shape, SHAPE_TRIANGLE) ? scene->triangles[index].material
                                                              : scene->quads[index].material];
}

/* nullptr if the material has no MaterialParams. */
TR_HOST_DEVICE const MaterialParams *device_scene_get_params(const DeviceScene *world,
                                                             Material material)
{
    return material.params_index ? &world->scene.material_params[material.params_index - 1]
                                 : nullptr;
}

/* Whether the material can be part of a pane. */
TR_HOST_DEVICE bool device_scene_is_transmissive(const DeviceScene *world, Material material)
{
    const MaterialParams *params = device_scene_get_params(world, material);
    if (params && (params->extension.flags & EXTENSION_BLOCKS_SHADOW_RAYS))
        return false;
    return material.kind == MATERIAL_DIELECTRIC ||
           (material.kind == MATERIAL_PBR && params && params->transmission > 0.0f);
}

/* For a material that has one. */
TR_HOST_DEVICE Interior device_scene_get_interior(const DeviceScene *world, Material material)
{
    const MaterialParams *params = device_scene_get_params(world, material);
    const Interior interior = {params ? params->absorption : vec3_splat(0.0f), material.ior,
                               material.kind == MATERIAL_DIELECTRIC ||
                                   (params && params->has_relative_ior)};
    return interior;
}

/* Without textures and vertex or sphere colours. */
TR_HOST_DEVICE Vec3 device_scene_get_emission(const DeviceScene *world, Material material)
{
    if (material.kind == MATERIAL_LIGHT)
        return material.color;
    return material.emitting_sides && material.params_index
               ? device_scene_get_params(world, material)->emission
               : vec3_splat(0.0f);
}
