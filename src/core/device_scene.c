#include "core/device_scene.h"

#include "core/camera_motion.h"
#include "core/geometry/aabb.h"
#include "core/light/light_sampler.h"
#include "core/medium/media_features.h"
#include "core/tile.h"
#include "util/memory.h"
#include "util/srgb.h"

#include <stdlib.h>

/* Wide sums are used if the dimmest source is below this many fixed-point units. */
static constexpr float MIN_NARROW_SUM_UNITS = 0x1p14f;

static QuadPlane make_quad_plane(Quad quad)
{
    Quad padded = quad_pad(quad);
    Vec3 normal = vec3_normalize(vec3_cross(vec3_normalize(quad.u), vec3_normalize(quad.v)));
    Vec3 inverse_u = vec3_cross(padded.v, normal), inverse_v = vec3_cross(normal, padded.u);
    return (QuadPlane){
        .center = vec3_add_scaled(quad.corner, vec3_add(quad.u, quad.v), 0.5f),
        .normal = normal,
        .inverse_u = vec3_scale(inverse_u, 2.0f / vec3_dot(inverse_u, padded.u)),
        .inverse_v = vec3_scale(inverse_v, 2.0f / vec3_dot(inverse_v, padded.v)),
    };
}

static uint32_t get_extension_features(uint32_t flags)
{
    return (flags ? FEATURE_MATERIAL_EXTENSIONS : 0) |
           (flags & EXTENSION_BUMP ? FEATURE_SHADING_NORMALS : 0) |
           (flags & EXTENSION_UNLIT ? FEATURE_EMISSION : 0);
}

static uint32_t get_material_features(const DeviceScene *world, Material material)
{
    static const uint32_t KIND_FEATURES[] = {[MATERIAL_METAL] = FEATURE_METAL,
                                             [MATERIAL_DIELECTRIC] = FEATURE_DIELECTRIC,
                                             [MATERIAL_PBR] = FEATURE_PBR,
                                             [MATERIAL_SHADOW_CATCHER] = FEATURE_SHADOW_CATCHER};
    uint32_t features =
        KIND_FEATURES[material.kind] | (material.emitting_sides ? FEATURE_EMISSION : 0);
    const MaterialParams *params = device_scene_get_params(world, material);
    if (params)
        features |= FEATURE_MATERIAL_EVAL | (material_has_cutout(params) ? FEATURE_CUTOUTS : 0) |
                    (params->textures[SLOT_NORMAL] ? FEATURE_SHADING_NORMALS : 0) |
                    get_extension_features(params->extension.flags);
    return features;
}

static uint32_t get_camera_features(CameraParams view, PixelFilter filter)
{
    return view.defocus_angle > 0.0f || view.orthographic || view.near_clip > 0.0f ||
                   !filter_is_default(filter)
               ? FEATURE_LENS
               : 0;
}

static uint32_t get_scene_features(const DeviceScene *world)
{
    const FlatScene *scene = &world->scene;
    uint32_t features =
        (scene->normals ? FEATURE_VERTEX_NORMALS | FEATURE_SHADING_NORMALS : 0) |
        (scene->vertex_colors ? FEATURE_MATERIAL_EVAL : 0) |
        (scene->sphere_colors ? FEATURE_SPHERE_COLORS : 0) |
        (scene->volume_count ? FEATURE_VOLUMES : 0) |
        (scene->instance_inverses ? FEATURE_AFFINE_INSTANCES | FEATURE_MATERIAL_EVAL : 0) |
        get_camera_features(scene->view, scene->filter) |
        (scene->background.kind != BACKGROUND_SKY ? FEATURE_BACKGROUND : 0);
    for (uint32_t i = 0; i < scene->material_count; i++)
        features |= get_material_features(world, scene->materials[i]);
    return features;
}

static bool has_unlit_material(const FlatScene *scene)
{
    for (uint32_t i = 0; i < scene->material_params_count; i++)
        if (scene->material_params[i].extension.flags & EXTENSION_UNLIT)
            return true;
    return false;
}

static Vec3 compute_max_emission(const DeviceScene *world, Material material)
{
    const MaterialParams *params = device_scene_get_params(world, material);
    const uint32_t map =
        params ? params->textures[material.kind == MATERIAL_LIGHT ? SLOT_COLOR : SLOT_EMISSION] : 0;
    return vec3_scale(device_scene_get_emission(world, material),
                      map ? max_float(world->scene.textures[map - 1].max_value, 1.0f) : 1.0f);
}

/* A point light has unbounded radiance, so it is evaluated at 1% of the focus distance. */
static float compute_max_radiance(const DeviceScene *world)
{
    const FlatScene *scene = &world->scene;
    Vec3 max_radiance =
        vec3_max(vec3_max(scene->sky.bottom, scene->sky.top), scene->background.color);
    if (scene->background.kind == BACKGROUND_TRANSPARENT || has_unlit_material(scene))
        max_radiance = vec3_max(max_radiance, vec3_splat(1.0f));
    for (uint32_t i = 0; i < scene->material_count; i++)
        max_radiance = vec3_max(max_radiance, compute_max_emission(world, scene->materials[i]));
    for (uint32_t i = 0; i < scene->medium_count; i++)
        max_radiance = vec3_max(max_radiance, scene->media[i].emission);
    float min_distance = 0.01f * scene->view.focus_distance;
    const LightSampler *sampler = &world->light_sampler;
    max_radiance =
        vec3_max(vec3_max(max_radiance, sampler->max_radiance),
                 vec3_scale(sampler->max_intensity, 1.0f / (min_distance * min_distance)));
    return max_float(vec3_max_component(max_radiance), world->max_environment_radiance);
}

/* Keeps `minimum` if `color` is black. */
static float update_min_radiance(float minimum, Vec3 color)
{
    const float radiance = vec3_max_component(color);
    return radiance > 0.0f ? min_float(minimum, radiance) : minimum;
}

/* The level of the dimmest source, at most 1: its radiance, or its irradiance at the origin. */
static float compute_min_radiance(const DeviceScene *world)
{
    const FlatScene *scene = &world->scene;
    float minimum = update_min_radiance(1.0f, vec3_max(scene->sky.bottom, scene->sky.top));
    minimum = update_min_radiance(minimum, scene->background.color);
    minimum = update_min_radiance(minimum, vec3_splat(world->max_environment_radiance));
    for (uint32_t i = 0; i < scene->material_count; i++)
        minimum =
            update_min_radiance(minimum, device_scene_get_emission(world, scene->materials[i]));
    for (uint32_t i = 0; i < scene->medium_count; i++)
        minimum = update_min_radiance(minimum, scene->media[i].emission);
    for (uint32_t i = 0; i < scene->sun_count; i++)
        minimum = update_min_radiance(minimum, scene->suns[i].irradiance);
    for (uint32_t i = 0; i < scene->point_light_count; i++) {
        const PointLight *light = &scene->point_lights[i];
        minimum = update_min_radiance(
            minimum,
            vec3_scale(light->intensity, 1.0f / vec3_dot(light->position, light->position)));
    }
    return minimum;
}

static bool has_cutout(const DeviceScene *world, uint32_t material_index)
{
    const MaterialParams *params =
        device_scene_get_params(world, world->scene.materials[material_index]);
    return params && material_has_cutout(params);
}

static void find_curved_cutouts(DeviceScene *world)
{
    const FlatScene *scene = &world->scene;
    const bool has_any = world->features & FEATURE_CUTOUTS;
    bool is_found = false;
    for (uint32_t i = 0; has_any && !is_found && i < scene->sphere_count; i++)
        is_found = has_cutout(world, scene->sphere_materials[i]);
    for (uint32_t i = 0; has_any && !is_found && i < scene->cylinder_count; i++)
        is_found = has_cutout(world, scene->cylinders[i].material);
    world->has_curved_cutouts = is_found;
    world->features |= is_found ? FEATURE_MATERIAL_EXTENSIONS : 0;
}

/* Only BVH traversal runs the alpha test, so the kinds that need it go in the BVH. */
static void assign_shape_range(DeviceScene *world, int kind, uint32_t first, uint32_t end)
{
    bool needs_alpha_test =
        kind == SHAPE_SPHERE ? world->has_curved_cutouts : (world->features & FEATURE_CUTOUTS) != 0;
    bool is_linear =
        kind >= BVH_SHAPE_KIND_COUNT || (shape_kind_can_be_linear(kind) && !needs_alpha_test &&
                                         end - first <= MAX_LINEAR_PRIMITIVES);
    world->linear_primitives.first[kind] = world->bvh_primitives.first[kind] = first;
    world->linear_primitives.count[kind] = is_linear ? end - first : 0;
    world->bvh_primitives.count[kind] = is_linear ? 0 : end - first;
}

DeviceScene device_scene_exclude_shapes(const DeviceScene *world, const ShapeRanges *excluded)
{
    DeviceScene result = *world;
    for (int kind = 0; kind < BVH_SHAPE_KIND_COUNT; kind++) {
        const IndexRange all = device_scene_get_root_shapes(world, kind);
        if (excluded->count[kind] > 0 && shape_ranges_get(excluded, kind).end == all.end)
            assign_shape_range(&result, kind, all.first, excluded->first[kind]);
    }
    return result;
}

static void classify_shapes(DeviceScene *world)
{
    const FlatScene *scene = &world->scene;
    const uint32_t counts[SHAPE_KIND_COUNT] = {
        [SHAPE_SPHERE] = scene->sphere_count,     [SHAPE_TRIANGLE] = scene->triangle_count,
        [SHAPE_QUAD] = scene->quad_count,         [SHAPE_CYLINDER] = scene->cylinder_count,
        [SHAPE_INSTANCE] = scene->instance_count, [SHAPE_LARGE_SPHERE] = scene->large_sphere_count};
    for (int kind = 0; kind < SHAPE_KIND_COUNT; kind++) {
        uint32_t prototype_shape_count = 0;
        for (uint32_t i = 0; i < scene->prototype_count; i++)
            prototype_shape_count += scene->prototypes[i].count[kind];
        world->features |= counts[kind] > 0 ? 1U << kind : 0;
        assign_shape_range(world, kind, prototype_shape_count, counts[kind]);
    }
}

static GgxAlbedo integrate_albedo(float roughness, float cos_o)
{
    enum { SAMPLE_BITS = 8, SAMPLES = 1 << SAMPLE_BITS };
    const Vec3 normal = {0.0f, 0.0f, 1.0f}, wo = {sqrt_clamped(1.0f - cos_o * cos_o), 0.0f, cos_o};
    const float alpha = ggx_roughness_to_alpha(roughness);
    GgxAlbedo sum = {0.0f, 0.0f};
    for (uint32_t i = 0; i < SAMPLES; i++) {
        RandomPair u2 = {(2 * i + 1) << (31 - SAMPLE_BITS), i * 0x9e3779b9U};
        Vec3 wm = ggx_sample_vndf(alpha, normal, wo, u2);
        float weight = ggx_smith_g1(alpha, max_float(-reflect(wo, wm).z, 0.0f)) / SAMPLES;
        float schlick = schlick_weight(vec3_dot(wo, wm));
        sum.scale += weight * (1.0f - schlick);
        sum.bias += weight * schlick;
    }
    return sum;
}

static bool update_quad_planes(DeviceScene *world, uint32_t previous_count, IndexRange changed)
{
    const FlatScene *scene = &world->scene;
    if (!world->quad_planes || scene->quad_count > previous_count) {
        free(world->quad_planes);
        world->quad_planes = array_allocate(scene->quad_count, sizeof(QuadPlane));
        changed = (IndexRange){0, scene->quad_count};
    }
    for (uint32_t i = changed.first;
         world->quad_planes && i < min_u32(changed.end, scene->quad_count); i++)
        world->quad_planes[i] = make_quad_plane(scene->quads[i]);
    return world->quad_planes != nullptr;
}

static void fill_albedo_table(GgxAlbedo *table)
{
    for (int i = 0; i < ALBEDO_ROWS * ALBEDO_COLUMNS; i++) {
        int row = i / ALBEDO_COLUMNS, column = i % ALBEDO_COLUMNS;
        float root = max_float((float)column / (ALBEDO_COLUMNS - 1), 0.01f);
        table[i] = integrate_albedo((float)row / (ALBEDO_ROWS - 1), root * root);
    }
}

/* An index-matched interface is shaded as a dielectric. */
static void update_interiors(DeviceScene *world)
{
    world->interior_count = 0;
    for (uint32_t i = 0; i < world->scene.material_count; i++) {
        if (!material_has_interior(world->scene.materials[i]))
            continue;
        const Interior interior = device_scene_get_interior(world, world->scene.materials[i]);
        world->features |= FEATURE_DIELECTRIC;
        if (!interior.is_relative || vec3_max_component(interior.absorption) > 0.0f)
            world->features |= FEATURE_INTERIORS;
        if (world->interior_count < MAX_INTERIORS &&
            !interior_find(world->interiors, world->interior_count, interior))
            world->interiors[world->interior_count++] = interior;
    }
}

static bool is_smooth_glass(const DeviceScene *world, uint32_t material_index)
{
    const Material material = world->scene.materials[material_index];
    const MaterialParams *params = device_scene_get_params(world, material);
    return device_scene_is_transmissive(world, material) &&
           (!params || params->textures[SLOT_ROUGHNESS] ||
            ggx_roughness_to_alpha(params->roughness) <= GGX_MIN_ALPHA);
}

/* Whether the scene has a smooth sheet, or smooth glass with a flat face. */
static bool has_panes(const DeviceScene *world)
{
    const FlatScene *scene = &world->scene;
    bool has_solid = false;
    for (uint32_t i = 0; i < scene->material_count; i++) {
        if (!is_smooth_glass(world, i))
            continue;
        if (!material_has_interior(scene->materials[i]))
            return true;
        has_solid = true;
    }
    for (uint32_t i = 0; has_solid && i < scene->quad_count; i++)
        if (is_smooth_glass(world, scene->quads[i].material))
            return true;
    for (uint32_t i = 0; has_solid && i < scene->triangle_count; i++)
        if (is_smooth_glass(world, scene->triangles[i].material))
            return true;
    return false;
}

static bool has_rough_solid_glass(const DeviceScene *world)
{
    for (uint32_t i = 0; i < world->scene.material_count; i++) {
        const Material material = world->scene.materials[i];
        const MaterialParams *params = device_scene_get_params(world, material);
        if (material.kind == MATERIAL_PBR && material.is_solid &&
            (params->roughness > 0.0f || (params->extension.flags & EXTENSION_BSDF)))
            return true;
    }
    return false;
}

static bool update_layer_tables(DeviceScene *world)
{
    const FlatScene *scene = &world->scene;
    free(world->layer_tables);
    world->layer_tables = nullptr;
    if (scene->layer_table_count == 0)
        return true;
    world->layer_tables = calloc(scene->layer_table_count, sizeof(LayerTable));
    uint32_t previous_index = 0; /* consecutive tints share their parameters */
    for (uint32_t i = 0; world->layer_tables && i < scene->material_count; i++) {
        const Material material = scene->materials[i];
        const MaterialParams *params = device_scene_get_params(world, material);
        if (params && (params->extension.flags & EXTENSION_LAYER_TABLE) &&
            material.params_index != previous_index)
            layer_table_fill(&world->layer_tables[params->extension.table_index], params,
                             material.ior);
        previous_index = material.params_index;
    }
    return world->layer_tables != nullptr;
}

static bool update_environment(DeviceScene *world)
{
    const Environment *map = &world->scene.environment;
    Vec3 max_radiance = vec3_splat(0.0f);
    for (size_t i = 0; map->texels && i < (size_t)map->width * map->height; i++)
        max_radiance = vec3_max(max_radiance, vec3_scale(map->texels[i], map->strength));
    world->max_environment_radiance = vec3_max_component(max_radiance);
    return light_sampler_update_environment(world);
}

bool device_scene_update(DeviceScene *world, const FlatScene *scene, SceneChanges *changes,
                         Error *error)
{
    const uint32_t previous_features = world->features,
                   previous_quad_count = world->scene.quad_count;
    world->scene = *scene;
    world->features = get_scene_features(world) | (previous_features & FEATURE_RANDOM_SAMPLER);
    find_curved_cutouts(world);
    classify_shapes(world);
    update_interiors(world);
    device_scene_classify_media(world);
    if ((world->features ^ previous_features) & FEATURE_SHADOW_CATCHER)
        changes_mark_group(changes, GROUP_ENVIRONMENT);
    if ((world->features & FEATURE_PBR) && !world->has_albedo_table) {
        fill_albedo_table(world->albedo_table);
        world->has_albedo_table = true;
    }
    world->glass_albedo_table = has_rough_solid_glass(world) ? get_glass_albedo_table() : nullptr;
    if (!update_quad_planes(world, previous_quad_count, changes->ranges[SHAPE_QUAD]) ||
        (changes_include(changes, GROUP_MATERIALS) && !update_layer_tables(world)) ||
        (changes_include(changes, GROUP_LIGHTS) && !light_sampler_update_lights(world)) ||
        (changes_include(changes, GROUP_ENVIRONMENT) && !update_environment(world)))
        return error_set_out_of_memory(error);
    world->features |= world->light_sampler.features;
    if ((world->features & FEATURE_SHADOW_CATCHER) && world->light_sampler.local_count > 0)
        world->features |= FEATURE_CATCHER_LIGHTS;
    if ((world->features &
         (FEATURE_POINT_LIGHTS | FEATURE_SUNS | FEATURE_ENVIRONMENT | FEATURE_SHADOW_CATCHER)) &&
        has_panes(world))
        world->features |= FEATURE_PANES;
    world->fixed_point_scale = compute_fixed_point_scale(compute_max_radiance(world));
    world->needs_wide_sums =
        compute_min_radiance(world) * world->fixed_point_scale < MIN_NARROW_SUM_UNITS;
    return true;
}

bool device_scene_init(DeviceScene *world, SamplerKind sampler, uint64_t seed, Error *error)
{
    *world = (DeviceScene){
        .features = sampler == SAMPLER_RANDOM ? FEATURE_RANDOM_SAMPLER : 0,
        .hashed_seed = hash_seed(seed),
        .interiors = calloc(MAX_INTERIORS, sizeof(Interior)),
        .byte_to_float_table = array_allocate(BYTE_TO_FLOAT_TABLE_SIZE, sizeof(float)),
        .albedo_table = calloc(ALBEDO_ROWS * ALBEDO_COLUMNS, sizeof(GgxAlbedo)),
    };
    if (!world->interiors || !world->byte_to_float_table || !world->albedo_table)
        return error_set_out_of_memory(error);
    for (int byte = 0; byte < BYTE_VALUE_COUNT; byte++) {
        world->byte_to_float_table[byte] = (float)byte / 255.0f;
        world->byte_to_float_table[BYTE_VALUE_COUNT + byte] = srgb_decode((float)byte / 255.0f);
    }
    return true;
}

static void configure_aov(DeviceScene *world, const ViewParams *params)
{
    FlatScene *scene = &world->scene;
    world->aov = params->aov;
    world->needs_wide_sums = world->has_wide_sums = false;
    world->fixed_point_scale = params->aov == AOV_DEPTH
                                   ? compute_fixed_point_scale(params->camera.focus_distance)
                                   : 0x1p24f;
    world->features |= FEATURE_AOV;
    world->features &= ~(FEATURE_EMISSION | FEATURE_SHADOW_CATCHER | FEATURE_CATCHER_LIGHTS |
                         FEATURE_PANES | (aov_is_denoising(params->aov) ? 0 : FEATURE_VOLUMES));
    if (scene->background.kind == BACKGROUND_TRANSPARENT)
        scene->background = (Background){.kind = BACKGROUND_COLOR};
    if (aov_is_unfiltered(params->aov))
        camera_disable_jitter(&world->camera);
    if (params->aov != AOV_DENOISING_ALBEDO) { /* the only AOV with a background */
        world->features &= ~(FEATURE_LIGHTS | FEATURE_BACKGROUND);
        scene->sky = (SkyGradient){};
    }
}

DeviceScene device_scene_for_view(const DeviceScene *world, const ViewParams *params)
{
    DeviceScene result = *world;
    result.camera =
        camera_create(params->camera, world->scene.filter, params->width, params->height);
    result.features = (result.features & ~FEATURE_LENS) |
                      get_camera_features(params->camera, world->scene.filter);
    if (result.scene.environment.follows_camera)
        result.scene.environment.rotation +=
            camera_compute_yaw_delta(world->scene.view, params->camera);
    if (params->aov != AOV_BEAUTY)
        configure_aov(&result, params);
    return result;
}

void device_scene_free(DeviceScene *world)
{
    free(world->quad_planes);
    free(world->interiors);
    free(world->byte_to_float_table);
    free(world->albedo_table);
    free(world->layer_tables);
    light_sampler_free(&world->light_sampler);
    *world = (DeviceScene){};
}
