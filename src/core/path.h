/* A path and its initialisation. The steps that advance it are in path_surface.h, path_light.h and
 * path_scatter.h; ray_color.h sequences them. */
#pragma once

#include "core/bsdf/material_eval.h"
#include "core/medium/medium_stack.h"
#include "core/tile.h"

/* The state that persists across bounces. */
typedef struct PathState {
    struct Ray ray;
    Vec3 throughput, radiance;
    float bsdf_pdf; /* of `ray`; 0 if no light was sampled at its origin; see pane_tag.h if < 0 */
    SampleId id;
    uint32_t depth; /* segments so far, including `ray`; 0 once terminated */
} PathState;

/* As bsdf_pdf, marks a terminated path whose radiance holds its background transparency. */
#define PATH_TRANSPARENT (-1.0f)

/* The geometry of the hit. Only the member for the shape's kind is set. */
typedef union HitGeometry {
    Sphere sphere;
    LargeSphere large_sphere;
    TriangleVertices triangle;
    struct {
        Vec3 center, normal;
    } plane;
} HitGeometry;

/* The state of a shadow ray that may cross panes. */
typedef struct ShadowTraversal {
    Vec3 direction;     /* outside solid panes */
    float max_distance; /* that remains */
    uint32_t depth, tag;
    InteriorStack interiors;
} ShadowTraversal;

/* The state of a ray that crosses the boundaries of media. */
typedef struct MediaTraversal {
    MediumStack media; /* of a shadow ray or a camera probe */
    float distance;    /* from the segment's origin to the last crossing */
    uint32_t crossing_count, overflow_count;
} MediaTraversal;

/* What the steps of path_extension.h pass to each other. */
typedef struct PathExtension {
    uint32_t flags;          /* of the material, and EXTENSION_MIX if it is part of one */
    uint32_t emitting_sides; /* of that mix */
    Vec3 tangent, coat_normal;
    float anisotropy;
    BsdfSample sample;
    Vec3 weight;
    float pdf;
} PathExtension;

/* Every field consists of 32-bit words, because the CPU stores a batch in SoA layout. */
typedef struct Path {
    PathState state;
    struct Hit hit;
    uint32_t hit_instance;
    InteriorStack interiors; /* that contain the ray; persists across bounces, like `state` */
    MediumStack media;       /* likewise */

    float time;           /* within the shutter interval, in [0, 1] */
    struct Ray world_ray; /* saved while state.ray is in instance space */
    HitGeometry shape;
    TriangleVertices vertex_normals;
    struct Material material;
    struct SurfacePoint surface;
    Vec3 shading_normal; /* on the ray's side of the surface */
    Vec3 smooth_normal;  /* the shading normal before normal mapping; only if smooth_height > 0 */
    float smooth_height; /* of the convex surface that vertex normals imply, above the triangle; or
                            0 */
    TextureContext texture_context;
    InteriorStack far_interiors; /* beyond the hit, if its material has an interior */
    Vec3 emission;
    PrincipledParams principled;
    PrincipledLobes lobes;
    PathExtension extension;
    struct BounceSamples samples;

    EnvironmentUv environment_uv; /* of a ray that missed */
    struct EnvironmentSample environment_sample;
    struct LightTreeTraversal light_traversal;
    struct Light light;
    LightSample light_sample;
    struct Ray shadow_ray;
    struct Hit shadow_hit;
    uint32_t shadow_instance; /* of a closest hit */
    ShadowTraversal shadow_traversal;
    MediaTraversal media_traversal;
    Vec3 direct_radiance; /* added if the shadow ray is unoccluded */

    struct BsdfSample bsdf_sample;
    Vec3 bsdf_weight;
    float pane_reflected_pdf, pane_transmitted_pdf; /* the next bsdf_pdf, unless 0 */
} Path;
static_assert(sizeof(Path) <= 256 * sizeof(uint32_t),
              "TR_UNROLL must unroll a loop over its words");

enum {
    DIMENSION_DIRECTION,
    DIMENSION_LIGHT,
    DIMENSION_ROULETTE,
    DIMENSION_LIGHT_SELECT,
    DIMENSION_LOBE_SELECT,
    DIMENSION_TIME,
    DIMENSION_LONG_PATH = DIMENSION_TIME, /* the time uses only that of depth 0 */
    DIMENSION_FIRST_VOLUME,
    DIMENSIONS_PER_BOUNCE = DIMENSION_FIRST_VOLUME + SCENE_MAX_VOLUMES,
};

TR_HOST_DEVICE uint32_t path_get_dimension(const Path *p, uint32_t dimension)
{
    return p->state.depth * DIMENSIONS_PER_BOUNCE + dimension;
}

/* An extra sample in [0, 1), for dimensions that only some scenes use. */
TR_HOST_DEVICE float path_get_sample_1d(const Path *p, const DeviceScene *world, uint32_t dimension)
{
    uint32_t bits = sobol_sample_1d(world->hashed_seed, p->state.id, dimension);
    uint32_t random_mask = -(uint32_t)((world->features & FEATURE_RANDOM_SAMPLER) != 0);
    return bits_to_float01(bits ^ ((hash_bits(bits) ^ bits) & random_mask));
}

TR_HOST_DEVICE void path_generate_philox_samples(Path *p, const DeviceScene *world)
{
    p->samples = philox_generate_samples(world->hashed_seed, p->state.id, p->state.depth);
}

TR_HOST_DEVICE void path_generate_sobol_samples(Path *p, const DeviceScene *world)
{
    p->samples.direction = sobol_sample_2d(world->hashed_seed, p->state.id,
                                           path_get_dimension(p, DIMENSION_DIRECTION));
    p->samples.roulette =
        sobol_sample_1d(world->hashed_seed, p->state.id, path_get_dimension(p, DIMENSION_ROULETTE));
}

TR_HOST_DEVICE void path_generate_sobol_light_sample(Path *p, const DeviceScene *world)
{
    p->samples.light =
        sobol_sample_2d(world->hashed_seed, p->state.id, path_get_dimension(p, DIMENSION_LIGHT));
}

/* Constant along a path, so it is recomputed rather than stored in PathState. */
TR_HOST_DEVICE void path_compute_time(Path *p, const DeviceScene *world)
{
    p->time = path_get_sample_1d(p, world, DIMENSION_TIME);
}

/* Starts sample `index` of `tile`. `features` and `has_filter` must be constants for the call to
 * vectorise. */
TR_HOST_DEVICE void path_init(Path *p, const DeviceScene *world, uint32_t features, bool has_filter,
                              const Tile *tile, uint32_t index)
{
    PixelSample pixel = tile_decode_sample(tile, index);
    p->state.id = sample_id_make(pixel.x, pixel.y, pixel.sample);
    p->state.depth = 0;
    if (features & FEATURE_RANDOM_SAMPLER) {
        path_generate_philox_samples(p, world);
    } else {
        path_generate_sobol_samples(p, world);
        if (features & FEATURE_LENS)
            path_generate_sobol_light_sample(p, world);
    }
    Vec3 direction =
        camera_sample_direction(&world->camera, has_filter, pixel.x, pixel.y, p->samples.direction);
    if (features & FEATURE_LENS)
        p->state.ray = camera_generate_lens_ray(&world->camera, direction, p->samples.light);
    else
        p->state.ray = camera_generate_pinhole_ray(&world->camera, direction);
    p->state.throughput = vec3_splat(1.0f);
    p->state.radiance = vec3_splat(0.0f);
    p->state.bsdf_pdf = 0.0f;
    p->state.depth = 1;
    p->interiors = 0;
    p->media = medium_stack_make(0);
}

TR_HOST_DEVICE bool path_hit_is(const Path *p, ShapeKind kind)
{
    return shape_is(p->hit.shape, kind);
}

/* 1 for a front-face hit, else -1. */
TR_HOST_DEVICE float path_get_hit_side(const Path *p)
{
    return copysignf(1.0f, -vec3_dot(p->state.ray.direction, p->surface.normal));
}

/* Flipped to the ray's side of the surface. */
TR_HOST_DEVICE Vec3 path_get_geometric_normal(const Path *p)
{
    return vec3_scale(p->surface.normal, path_get_hit_side(p));
}

/* The normal of the plane that separates reflection from transmission, on the ray's side. */
TR_HOST_DEVICE Vec3 path_get_horizon_normal(const Path *p)
{
    return vec3_select(p->smooth_height > 0.0f, p->smooth_normal, path_get_geometric_normal(p));
}

/* The incident over the transmitted index of refraction. */
TR_HOST_DEVICE float path_get_eta(const Path *p)
{
    return path_get_hit_side(p) > 0.0f ? 1.0f / p->material.ior : p->material.ior;
}

TR_HOST_DEVICE bool path_can_continue(const Path *p, const DeviceScene *world)
{
    return (p->material.kind != MATERIAL_LIGHT) & (p->material.kind != MATERIAL_SHADOW_CATCHER) &
           (p->state.depth < world->scene.max_depth);
}
