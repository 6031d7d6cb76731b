#include "render/scene_hash.h"

#include "util/hash.h"

enum { FORMAT_1_KINDS = 6, FORMAT_1_DEFAULT_DEPTH = 50 };

/* The fields of checkpoint format 1. */
static const HashField SKY_FIELDS[] = {HASH_FIELD(SkyGradient, bottom),
                                       HASH_FIELD(SkyGradient, top)};
static const HashField BACKGROUND_FIELDS[] = {HASH_FIELD(Background, kind),
                                              HASH_FIELD(Background, color)};
static const HashField SUN_FIELDS[] = {HASH_FIELD(Sun, direction), HASH_FIELD(Sun, irradiance),
                                       HASH_FIELD(Sun, angular_radius)};
static const HashField POINT_LIGHT_FIELDS[] = {
    HASH_FIELD(PointLight, position), HASH_FIELD(PointLight, intensity),
    HASH_FIELD(PointLight, axis), HASH_FIELD(PointLight, cos_inner),
    HASH_FIELD(PointLight, cos_outer)};
static const HashField MATERIAL_FIELDS[] = {
    HASH_FIELD(Material, color),          HASH_FIELD(Material, kind),
    HASH_FIELD(Material, fuzz),           HASH_FIELD(Material, ior),
    HASH_FIELD(Material, emitting_sides), HASH_FIELD(Material, params_index)};
static const HashField PARAMS_FIELDS[] = {
    HASH_FIELD(MaterialParams, metallic),
    HASH_FIELD(MaterialParams, roughness),
    HASH_FIELD(MaterialParams, transmission),
    HASH_FIELD(MaterialParams, coat),
    HASH_FIELD(MaterialParams, coat_roughness),
    HASH_FIELD(MaterialParams, emission),
    HASH_FIELD(MaterialParams, absorption),
    HASH_FIELD(MaterialParams, alpha),
    HASH_FIELD(MaterialParams, alpha_cutoff),
    HASH_FIELD(MaterialParams, normal_strength),
    {offsetof(MaterialParams, textures), (SLOT_COAT_ROUGHNESS + 1) * sizeof(uint32_t)}};
static const HashField TEXTURE_FIELDS[] = {
    HASH_FIELD(Texture, kind),           HASH_FIELD(Texture, channel),
    HASH_FIELD(Texture, first_texel),    HASH_FIELD(Texture, width),
    HASH_FIELD(Texture, height),         HASH_FIELD(Texture, is_srgb),
    HASH_FIELD(Texture, filter_nearest), HASH_FIELD(Texture, wrap),
    HASH_FIELD(Texture, u_transform),    HASH_FIELD(Texture, v_transform),
    HASH_FIELD(Texture, colors),         HASH_FIELD(Texture, phase),
    HASH_FIELD(Texture, frequency)};
static const HashField SPHERE_FIELDS[] = {HASH_FIELD(Sphere, center), HASH_FIELD(Sphere, radius)};
static const HashField LARGE_SPHERE_FIELDS[] = {
    HASH_FIELD(LargeSphere, pole), HASH_FIELD(LargeSphere, radius),
    HASH_FIELD(LargeSphere, pole_normal), HASH_FIELD(LargeSphere, material)};
static const HashField QUAD_FIELDS[] = {HASH_FIELD(Quad, corner), HASH_FIELD(Quad, u),
                                        HASH_FIELD(Quad, v), HASH_FIELD(Quad, material)};
static const HashField CYLINDER_FIELDS[] = {
    HASH_FIELD(Cylinder, start), HASH_FIELD(Cylinder, radius), HASH_FIELD(Cylinder, axis),
    HASH_FIELD(Cylinder, material)};
static const HashField VOLUME_FIELDS[] = {
    HASH_FIELD(Volume, center), HASH_FIELD(Volume, inverse_axes), HASH_FIELD(Volume, is_box),
    HASH_FIELD(Volume, density), HASH_FIELD(Volume, material)};
static const HashField TRIANGLE_FIELDS[] = {HASH_FIELD(Triangle, vertex),
                                            HASH_FIELD(Triangle, material)};
static const HashField INSTANCE_FIELDS[] = {
    HASH_FIELD(Instance, axes), HASH_FIELD(Instance, offset), HASH_FIELD(Instance, motion),
    HASH_FIELD(Instance, scale), HASH_FIELD(Instance, prototype)};
static const HashField PROTOTYPE_FIELDS[] = {
    {offsetof(ShapeRanges, first), FORMAT_1_KINDS * sizeof(uint32_t)},
    {offsetof(ShapeRanges, count), FORMAT_1_KINDS * sizeof(uint32_t)}};
static const HashField CAMERA_FIELDS[] = {HASH_FIELD(CameraParams, position),
                                          HASH_FIELD(CameraParams, forward),
                                          HASH_FIELD(CameraParams, up)};

static const HashField MEDIUM_FIELDS[] = {
    HASH_FIELD(Medium, absorption), HASH_FIELD(Medium, scattering),
    HASH_FIELD(Medium, emission),   HASH_FIELD(Medium, asymmetry),
    HASH_FIELD(Medium, material),   HASH_FIELD(Medium, is_subsurface),
    HASH_FIELD(Medium, grid)};

/* For arrays of scalars and vectors. */
#define HASH_VALUES(hash, items, count) hash_bytes(hash, items, (size_t)(count) * sizeof *(items))

static uint32_t hash_camera(uint32_t hash, const CameraParams *camera)
{
    if (camera->near_clip > 0.0f)
        hash = HASH_NUMBERS(hash, camera->near_clip);
    return HASH_NUMBERS(HASH_ITEMS(hash, camera, 1, CAMERA_FIELDS), camera->fov,
                        camera->defocus_angle, camera->focus_distance,
                        camera->orthographic | camera->is_mirrored << 1);
}

static uint32_t hash_camera_and_lights(uint32_t hash, const FlatScene *scene)
{
    hash = hash_camera(hash, &scene->view);
    for (const CameraKeyframe *key = scene->keyframes;
         key < scene->keyframes + scene->keyframe_count; key++)
        hash = HASH_NUMBERS(hash_camera(hash, &key->view), key->frame, key->view.pivot_distance);
    if (scene->turntable_frames)
        hash = HASH_NUMBERS(hash, scene->turntable_frames, scene->view.pivot_distance);
    if (!filter_is_default(scene->filter))
        hash = HASH_NUMBERS(hash, scene->filter.kind, scene->filter.radius, scene->filter.sigma);
    const Environment *map = &scene->environment;
    hash = HASH_ITEMS(hash, &scene->sky, 1, SKY_FIELDS);
    hash = HASH_ITEMS(hash, &scene->background, 1, BACKGROUND_FIELDS);
    hash = HASH_NUMBERS(hash, map->width, map->strength, map->rotation, map->follows_camera);
    /* The studio is generated with libm, whose last digits vary between hosts. */
    hash =
        HASH_VALUES(hash, map->texels, map->follows_camera ? 0 : (size_t)map->width * map->height);
    hash = HASH_ITEMS(hash, scene->suns, scene->sun_count, SUN_FIELDS);
    return HASH_ITEMS(hash, scene->point_lights, scene->point_light_count, POINT_LIGHT_FIELDS);
}

static uint32_t hash_material_extensions(uint32_t hash, const FlatScene *scene)
{
    for (uint32_t i = 0; i < scene->material_params_count; i++) {
        const MaterialParams *params = &scene->material_params[i];
        if (params->extension.flags)
            hash = HASH_VALUES(HASH_VALUES(HASH_NUMBERS(hash, i), &params->extension, 1),
                               params->textures, TEXTURE_SLOT_COUNT);
    }
    return hash;
}

static uint32_t hash_shapes(uint32_t hash, const FlatScene *scene)
{
    hash = HASH_ITEMS(hash, scene->materials, scene->material_count, MATERIAL_FIELDS);
    hash = HASH_ITEMS(hash, scene->material_params, scene->material_params_count, PARAMS_FIELDS);
    hash = hash_material_extensions(hash, scene);
    hash = HASH_ITEMS(hash, scene->textures, scene->texture_count, TEXTURE_FIELDS);
    for (uint32_t i = 0; i < scene->texture_count; i++)
        if (scene->textures[i].format != TEXELS_8_BIT)
            hash = HASH_NUMBERS(hash, i, scene->textures[i].format, scene->textures[i].max_value);
    hash = HASH_VALUES(hash, scene->texels, scene->texel_count);
    hash = HASH_ITEMS(hash, scene->spheres, scene->sphere_count, SPHERE_FIELDS);
    hash = HASH_VALUES(hash, scene->sphere_materials, scene->sphere_count);
    hash = HASH_VALUES(hash, scene->sphere_colors, scene->sphere_count);
    hash = HASH_ITEMS(hash, scene->large_spheres, scene->large_sphere_count, LARGE_SPHERE_FIELDS);
    hash = HASH_ITEMS(hash, scene->quads, scene->quad_count, QUAD_FIELDS);
    hash = HASH_ITEMS(hash, scene->cylinders, scene->cylinder_count, CYLINDER_FIELDS);
    hash = HASH_ITEMS(hash, scene->volumes, scene->volume_count, VOLUME_FIELDS);
    hash = HASH_ITEMS(hash, scene->triangles, scene->triangle_count, TRIANGLE_FIELDS);
    hash = HASH_VALUES(hash, scene->vertices, scene->vertex_count);
    hash = HASH_VALUES(hash, scene->normals, scene->vertex_count);
    hash = HASH_VALUES(hash, scene->uvs, scene->vertex_count);
    hash = HASH_VALUES(hash, scene->vertex_colors, scene->vertex_count);
    hash = HASH_ITEMS(hash, scene->prototypes, scene->prototype_count, PROTOTYPE_FIELDS);
    /* The instances' axes determine instance_inverses. */
    return HASH_ITEMS(hash, scene->instances, scene->instance_count, INSTANCE_FIELDS);
}

/* A basic medium is determined by its material. */
static uint32_t hash_media(uint32_t hash, const Scene *scene)
{
    const FlatScene *flat = &scene->flat;
    for (uint32_t i = 0; i < flat->medium_count; i++)
        if (!scene->media[i].is_basic)
            hash = HASH_ITEMS(hash, &flat->media[i], 1, MEDIUM_FIELDS);
    hash = HASH_VALUES(hash, flat->voxels, flat->voxel_count);
    return flat->exterior_medium ? HASH_NUMBERS(hash, flat->exterior_medium) : hash;
}

uint32_t hash_shape_scene(uint32_t hash, const Scene *scene)
{
    const FrameSource *source = scene->bodies.source;
    const bool has_default_depth = !scene->has_depth && scene->depth == SCENE_MAX_DEPTH;
    hash = HASH_NUMBERS(hash, 0, scene->width, scene->height,
                        has_default_depth ? FORMAT_1_DEFAULT_DEPTH : scene->depth);
    hash = hash_shapes(hash_camera_and_lights(hash, &scene->flat), &scene->flat);
    hash = hash_media(hash, scene);
    return source ? source->ops->hash(source, &scene->flat, hash) : hash;
}
