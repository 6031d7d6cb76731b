#include "scene/commit.h"

#include "core/camera_motion.h"
#include "scene/color_maps.h"
#include "scene/flatten_shapes.h"
#include "scene/framing.h"
#include "scene/material_extensions.h"
#include "scene/media.h"
#include "scene/up_axis.h"
#include "util/memory.h"

#include <stdlib.h>

/* An edit keeps the origin, and so the flat shapes, while the best origin is within this many view
 * heights of it. Rounding then stays below 1% of a pixel at 4K. */
#define MAX_ORIGIN_DRIFT 32.0

/* The look-at point, clamped to the scene bounds in case it only marks a direction. */
static Vec3d choose_origin(const Scene *scene, const SceneQuad *floor_quad)
{
    const Transform rotation = transform_to_y_up(scene, transform_identity());
    Aabb3d bounds = aabb3d_union(scene->root_group.stats.full_bounds, scene->bodies.framing_bounds);
    if (scene->is_z_up)
        bounds = transform_bounds(&rotation, bounds);
    if (floor_quad)
        bounds = aabb3d_union(bounds, quad_compute_stats(floor_quad).full_bounds);
    const Vec3d at = file_to_y_up(scene, scene->camera.at);
    return aabb3d_is_empty(bounds) ? at : vec3d_min(vec3d_max(at, bounds.min), bounds.max);
}

static void update_origin(Scene *scene, const SceneQuad *floor_quad)
{
    const SceneCamera *camera = &scene->camera;
    const Vec3d origin = choose_origin(scene, floor_quad);
    const double view_height = 2.0 * vec3d_length(vec3d_sub(camera->at, camera->from)) *
                               fmin(tan(0.5 * camera->fov * RADIANS_PER_DEGREE), 0.5);
    const double max_drift =
        scene->dirty_flags & DIRTY_FRAME ? 0.0 : MAX_ORIGIN_DRIFT * view_height;
    if (vec3d_length(vec3d_sub(origin, scene->commit.origin)) > max_drift ||
        scene->is_z_up != scene->flat.file_has_z_up)
        scene->dirty_flags |= DIRTY_TOPOLOGY;
    if (!(scene->dirty_flags & DIRTY_TOPOLOGY))
        return;
    scene->dirty_flags |= DIRTY_MATERIALS | DIRTY_LIGHTS | DIRTY_TRANSFORMS;
    scene->commit.origin = origin;
    scene->commit.view_distance =
        vec3d_length(vec3d_sub(file_to_y_up(scene, camera->from), origin));
}

CameraParams scene_flatten_camera(const Scene *scene, const SceneCamera *camera)
{
    const Vec3d from = file_to_y_up(scene, camera->from);
    const Vec3d view = vec3d_sub(file_to_y_up(scene, camera->at), from),
                forward = vec3d_normalize(view);
    const Vec3d right =
        vec3d_normalize(vec3d_cross(forward, vec3d_normalize(file_to_y_up(scene, camera->up))));
    return (CameraParams){.position = to_relative_float(scene->commit.origin, from),
                          .forward = vec3d_to_float(forward),
                          .up = vec3d_to_float(vec3d_cross(right, forward)),
                          .fov = (float)camera->fov,
                          .defocus_angle = (float)camera->defocus,
                          .focus_distance = (float)camera->focus,
                          .pivot_distance = (float)vec3d_length(view),
                          .orthographic = camera->orthographic,
                          .is_mirrored = camera->is_mirrored,
                          .near_clip = (float)camera->near_clip};
}

SceneCamera scene_unflatten_camera(const Scene *scene, CameraParams view)
{
    const Vec3d from = vec3d_add(scene->commit.origin, vec3d_from_float(view.position));
    const Vec3d at =
        vec3d_add(from, vec3d_scale(vec3d_from_float(view.forward), view.pivot_distance));
    const Vec3d up = camera_is_level(view) ? (Vec3d){0, 1, 0} : vec3d_from_float(view.up);
    return (SceneCamera){y_up_to_file(scene, from),
                         y_up_to_file(scene, at),
                         y_up_to_file(scene, up),
                         view.fov,
                         view.defocus_angle,
                         view.focus_distance,
                         view.orthographic,
                         view.is_mirrored,
                         view.near_clip};
}

/* Replaces an array without keeping its contents. */
#define REALLOCATE(array, count) (free(array), (array) = array_allocate(count, sizeof *(array)))

static Vec3 convert_direction(const Scene *scene, Vec3 v)
{
    return vec3d_to_float(file_to_y_up(scene, vec3d_from_float(v)));
}

static bool flatten_settings(Scene *scene)
{
    FlatScene *flat = &scene->flat;
    flat->max_depth = scene->depth;
    vec3d_store(scene->commit.origin, flat->origin);
    flat->file_has_z_up = scene->is_z_up;
    flat->view = scene_flatten_camera(scene, &scene->camera);
    flat->turntable_frames = scene->turntable_frames;
    flat->filter = scene->filter;
    flat->sky = scene->sky;
    flat->environment = scene->environment;
    flat->background = scene->background;
    flat->texels = scene->texels;
    flat->texel_count = (uint32_t)scene->texel_count;
    flat->keyframe_count = (uint32_t)scene->keyframe_count;
    if (!REALLOCATE(flat->keyframes, flat->keyframe_count))
        return false;
    for (size_t i = 0; i < scene->keyframe_count; i++)
        flat->keyframes[i] = (CameraKeyframe){
            scene->keyframes[i].frame, scene_flatten_camera(scene, &scene->keyframes[i].camera)};
    return true;
}

static bool flatten_lights(Scene *scene)
{
    FlatScene *flat = &scene->flat;
    flat->sun_count = (uint32_t)scene->sun_count;
    for (size_t i = 0; i < scene->sun_count; i++) {
        flat->suns[i] = scene->suns[i];
        flat->suns[i].direction = convert_direction(scene, scene->suns[i].direction);
    }
    if (scene->has_sky_sun)
        flat->suns[flat->sun_count++] = scene->sky_sun;
    flat->point_light_count = (uint32_t)scene->point_light_count;
    if (!REALLOCATE(flat->point_lights, flat->point_light_count))
        return false;
    for (size_t i = 0; i < scene->point_light_count; i++) {
        PointLight *light = &flat->point_lights[i];
        *light = scene->point_lights[i].light;
        light->position = to_relative_float(scene->commit.origin,
                                            file_to_y_up(scene, scene->point_lights[i].position));
        light->axis = convert_direction(scene, light->axis);
    }
    return true;
}

static Vec3 compute_texture_phase(const Texture *texture, Vec3d origin)
{
    Vec3d cell =
        vec3d_add(vec3d_scale(origin, texture->frequency), vec3d_from_float(texture->phase));
    return vec3d_to_float((Vec3d){fmod(cell.x, NOISE_PERIOD), fmod(cell.y, NOISE_PERIOD),
                                  fmod(cell.z, NOISE_PERIOD)});
}

static void append_tints(const Scene *scene, Geometry *geometry, FlatScene *flat)
{
    geometry->first_tint = flat->material_count;
    for (size_t i = 0; i < geometry->tint_count; i++) {
        Material tinted = scene->materials[geometry->material];
        tinted.color = vec3_mul(tinted.color, color_unpack_linear(geometry->tints[i]));
        flat->materials[flat->material_count++] = tinted;
    }
}

/* The flat table holds each geometry's tints where the geometry was added, and the floor last. */
static bool flatten_materials(Scene *scene)
{
    FlatScene *flat = &scene->flat;
    uint32_t **indices = &scene->commit.material_indices;
    size_t max_count = scene->material_count + 1;
    for (size_t i = 0; i < scene->tinted_count; i++)
        max_count += scene->tinted_geometries[i]->tint_count;
    flat->material_params_count = (uint32_t)scene->params_count;
    flat->texture_count = (uint32_t)scene->texture_count;
    if (!REALLOCATE(flat->materials, max_count) || !REALLOCATE(*indices, scene->material_count) ||
        !REALLOCATE(flat->material_params, scene->params_count) ||
        !REALLOCATE(flat->textures, scene->texture_count))
        return false;
    flat->material_count = 0;
    for (size_t i = 0, tinted = 0; i <= scene->material_count; i++) {
        while (tinted < scene->tinted_count && scene->tinted_geometries[tinted]->tint_position == i)
            append_tints(scene, scene->tinted_geometries[tinted++], flat);
        if (i < scene->material_count)
            flat->materials[(*indices)[i] = flat->material_count++] = scene->materials[i];
    }
    scene->commit.floor_material = flat->material_count;
    for (size_t i = 0; i < scene->params_count; i++)
        flat->material_params[i] = scene->material_params[i];
    flatten_material_extensions(flat, *indices);
    for (size_t i = 0; i < scene->texture_count; i++) {
        flat->textures[i] = scene->textures[i];
        flat->textures[i].phase = compute_texture_phase(&scene->textures[i], scene->commit.origin);
    }
    return true;
}

static void set_floor_material(Scene *scene, bool has_floor)
{
    FlatScene *flat = &scene->flat;
    flat->material_count = scene->commit.floor_material + has_floor;
    flat->materials[scene->commit.floor_material] = framing_make_floor_material(scene);
}

/* Nothing but a full commit reads these again. */
static void release_shapes(Scene *scene)
{
    shape_group_free(&scene->root_group);
    for (size_t i = 0; i < scene->prototype_count; i++)
        shape_group_free(&scene->prototypes[i]);
    free(scene->instances);
    scene->instances = nullptr;
    scene->instance_count = scene->instance_capacity = scene->tinted_count = 0;
}

bool scene_commit(Scene *scene, Error *error)
{
    if (scene->workload.ops || scene->dirty_flags == 0)
        return true;
    /* Adding keeps the stats current, so the first commit has them unless there were updates. */
    if (scene->has_updates && !scene_update_stats(scene, error))
        return false;
    SceneQuad floor_quad;
    const bool has_floor = framing_make_floor(scene, &floor_quad);
    const bool had_floor = !range_is_empty(scene->commit.floor.range);
    update_origin(scene, has_floor ? &floor_quad : nullptr);

    const uint32_t flags = scene->dirty_flags;
    const bool is_static = !scene->is_editable && !scene_is_trajectory(scene);
    bool ok = flatten_settings(scene) && (!(flags & DIRTY_LIGHTS) || flatten_lights(scene)) &&
              (!(flags & DIRTY_MATERIALS) || (flatten_materials(scene) && flatten_media(scene)));
    if (ok)
        set_floor_material(scene, has_floor);
    if (!ok || !flatten_shapes(scene, has_floor ? &floor_quad : nullptr, is_static)) {
        scene->dirty_flags = DIRTY_ALL;
        return error_set_out_of_memory(error);
    }
    const bool is_dirty[GROUP_COUNT] = {[GROUP_MATERIALS] =
                                            (flags & DIRTY_MATERIALS) || has_floor || had_floor,
                                        [GROUP_TEXELS] = flags & DIRTY_TEXELS,
                                        [GROUP_ENVIRONMENT] = flags & DIRTY_ENVIRONMENT,
                                        [GROUP_LIGHTS] = flags & DIRTY_LIGHTS,
                                        [GROUP_SETTINGS] = true};
    for (int group = 0; group < GROUP_COUNT; group++)
        if (is_dirty[group])
            changes_mark_group(&scene->changes, group);
    if (is_static)
        release_shapes(scene);
    scene->dirty_flags = 0;
    scene->has_updates = false;
    return true;
}
