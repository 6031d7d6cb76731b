/* A scene's lifetime, camera and frames. */
#include "scene/scene.h"

#include "util/arrays.h"

#include <float.h>
#include <stdlib.h>

Scene *scene_create(ThreadPool *thread_pool, Error *error)
{
    Scene *scene = malloc(sizeof *scene);
    if (!scene) {
        error_set_out_of_memory(error);
        return nullptr;
    }
    *scene = (Scene){.width = 1280,
                     .height = 720,
                     .samples = 30,
                     .depth = SCENE_MAX_DEPTH,
                     .sky = {.bottom = {1.0f, 1.0f, 1.0f}, .top = {0.5f, 0.7f, 1.0f}},
                     .frame_count = 1,
                     .next_object_id = 1,
                     .bodies = {.framing_bounds = aabb3d_empty(), .bounds = aabb3d_empty()},
                     .root_group = shape_group_create(),
                     .thread_pool = thread_pool,
                     .last_trajectory_frame = SCENE_MAX_FRAME,
                     .dirty_flags = DIRTY_ALL};
    return scene;
}

static void free_sources(FrameSource *source)
{
    for (FrameSource *next; source; source = next) {
        next = source->next;
        source->ops->free(source);
    }
}

void scene_free(Scene *scene)
{
    if (!scene)
        return;
    free_sources(scene->trajectories);
    free_sources(scene->bodies.source);
    if (scene->workload.settings)
        scene->workload.free_settings(scene->workload.settings);
    shape_group_free(&scene->root_group);
    for (size_t i = 0; i < scene->prototype_count; i++)
        shape_group_free(&scene->prototypes[i]);
    shape_group_free(&scene->objects.shapes);
    shape_group_free(&scene->implicit_instance.shapes);
    symbol_table_free(&scene->material_names);
    symbol_table_free(&scene->texture_names);
    symbol_table_free(&scene->object_names);
    flat_scene_free(&scene->flat);
    free(scene->commit.material_indices);
    free(scene->tinted_geometries);
    free(scene->objects.items);
    free(scene->objects.children);
    free(scene->environment.texels);
    free(scene->materials);
    free(scene->material_params);
    free(scene->material_descs);
    free(scene->textures);
    free(scene->texels);
    free(scene->media);
    free(scene->grids);
    free(scene->voxels);
    free(scene->point_lights);
    free(scene->prototypes);
    free(scene->instances);
    free(scene->warnings);
    free(scene->sources);
    free(scene->keyframes);
    free(scene);
}

bool scene_check_bounds(Aabb3d bounds, const char *label, Error *error)
{
    if (vec3d_is_within(bounds.min, SCENE_MAX_LENGTH) &&
        vec3d_is_within(bounds.max, SCENE_MAX_LENGTH))
        return true;
    return error_set(error, "the %s has a coordinate beyond %g; scale the scene down", label,
                     SCENE_MAX_LENGTH);
}

bool scene_check_length(double length, const char *label, Error *error)
{
    if (length >= SCENE_MIN_LENGTH && length <= SCENE_MAX_LENGTH)
        return true;
    return error_set(error, "%s is %g; expected a length from %g to %g", label, length,
                     SCENE_MIN_LENGTH, SCENE_MAX_LENGTH);
}

bool scene_set_filter(Scene *scene, FilterKind kind, double radius, double sigma, Error *error)
{
    sigma = sigma == 0.0 ? 0.5 : sigma;
    if (radius == 0.0)
        radius = kind == FILTER_BOX ? 0.5 : kind == FILTER_TENT ? 1.0 : 4.0 * sigma;
    if (!(sigma >= 0.01 && sigma <= 16.0))
        return error_set(error, "expected a filter sigma from 0.01 to 16 pixels, found %g", sigma);
    if (!(radius >= 0.01 && radius <= 64.0))
        return error_set(error, "expected a filter radius from 0.01 to 64 pixels, found %g",
                         radius);
    const PixelFilter filter = {kind, (float)radius, kind == FILTER_GAUSSIAN ? (float)sigma : 0.0f};
    scene->filter = kind == FILTER_BOX && radius == 0.5 ? (PixelFilter){} : filter;
    scene->dirty_flags |= DIRTY_SETTINGS;
    return true;
}

bool check_image_size(uint32_t width, uint32_t height, Error *error)
{
    if (min_u32(width, height) == 0 || max_u32(width, height) > SCENE_MAX_SIDE ||
        (uint64_t)width * height > SCENE_MAX_PIXELS)
        return error_set(
            error,
            "expected a size of 1 to %d pixels a side and at most %d pixels in all, found %ux%u",
            SCENE_MAX_SIDE, SCENE_MAX_PIXELS, width, height);
    return true;
}

bool scene_set_size(Scene *scene, uint32_t width, uint32_t height, Error *error)
{
    if (!check_image_size(width, height, error))
        return false;
    scene->width = width;
    scene->height = height;
    scene->has_size = true;
    return true;
}

bool camera_resolve(SceneCamera *camera, Error *error)
{
    Vec3d view = vec3d_sub(camera->at, camera->from);
    if (!scene_check_bounds((Aabb3d){camera->from, camera->at}, "camera", error))
        return false;
    if (vec3d_length(view) < SCENE_MIN_LENGTH)
        return error_set(error, "the camera's from and at are the same point; move one of them");
    if (!vec3d_is_within(camera->up, DBL_MAX))
        return error_set(error, "the camera's up is not finite");
    if (vec3d_are_parallel(view, camera->up))
        return error_set(error, "the camera's up is zero or parallel to the view direction");
    if (!(camera->fov >= CAMERA_MIN_ANGLE && camera->fov <= CAMERA_MAX_ANGLE))
        return error_set(error, "the camera's fov is %g; expected degrees between 0 and 180",
                         camera->fov);
    if (!(camera->near_clip >= 0.0 && camera->near_clip <= SCENE_MAX_LENGTH))
        return error_set(error, "the camera's near_clip is %g; expected 0 to %g", camera->near_clip,
                         SCENE_MAX_LENGTH);
    if (camera->focus == 0.0)
        camera->focus = vec3d_length(view);
    return scene_check_length(camera->focus, "the camera's focus", error);
}

bool camera_set_view_height(SceneCamera *camera, double height, Error *error)
{
    camera->fov = 2.0 * atan(0.5 * height / camera->focus) / RADIANS_PER_DEGREE;
    return (camera->fov >= CAMERA_MIN_ANGLE && camera->fov <= CAMERA_MAX_ANGLE) ||
           error_set(error, "orthographic height %g is too large or too small for focus %g", height,
                     camera->focus);
}

bool scene_set_camera(Scene *scene, SceneCamera camera, Error *error)
{
    if (!camera_resolve(&camera, error))
        return false;
    scene->camera = camera;
    scene->has_camera = true;
    scene->keyframe_count = 0;
    scene->dirty_flags |= DIRTY_SETTINGS;
    return true;
}

bool scene_add_keyframe(Scene *scene, SceneKeyframe keyframe, Error *error)
{
    if (!camera_resolve(&keyframe.camera, error))
        return false;
    if (scene->keyframe_count > 0) {
        const SceneKeyframe *last = &scene->keyframes[scene->keyframe_count - 1];
        if (keyframe.frame <= last->frame)
            return error_set(error, "expected a frame after %u, the previous keyframe",
                             last->frame);
        if (keyframe.camera.is_mirrored != last->camera.is_mirrored)
            return error_set(error, "expected all keyframes to be mirrored, or none");
        if (keyframe.camera.orthographic != last->camera.orthographic)
            return error_set(error, "expected all keyframes to be orthographic, or none");
    }
    if (!ARRAY_APPEND(scene->keyframes, scene->keyframe_count, scene->keyframe_capacity, keyframe))
        return error_set_out_of_memory(error);
    scene->camera = scene->keyframes[0].camera;
    scene->has_camera = true;
    scene->dirty_flags |= DIRTY_SETTINGS;
    return true;
}

void scene_add_trajectory(Scene *scene, FrameSource *source)
{
    source->next = scene->trajectories;
    scene->trajectories = source;
    scene->last_trajectory_frame = min_u32(scene->last_trajectory_frame, source->last_frame);
}

uint32_t scene_get_last_frame(const Scene *scene)
{
    if (scene_is_trajectory(scene))
        return scene->last_trajectory_frame;
    const FrameSource *simulation = scene->bodies.source;
    return max_u32(scene_get_last_camera_frame(scene),
                   simulation ? simulation->last_frame : scene->workload.last_frame);
}

uint32_t scene_get_max_frame(const Scene *scene)
{
    return scene->trajectories || scene->bodies.source ? SCENE_MAX_FRAME
                                                       : scene_get_last_frame(scene);
}

bool scene_seek(Scene *scene, const FrameRequest *request, Error *error)
{
    FrameSource *simulation = scene->bodies.source;
    if (simulation)
        return simulation->ops->seek(simulation, scene, request, error);
    if (!scene->trajectories || (request->frame == scene->frame && !request->count_frames))
        return true;
    scene->frame = UINT32_MAX;
    scene->dirty_flags |= DIRTY_FRAME;
    scene->floor.has_target = false;
    uint32_t last_frame = SCENE_MAX_FRAME;
    for (FrameSource *source = scene->trajectories; source; source = source->next) {
        if (!source->ops->seek(source, scene, request, error))
            return false;
        last_frame = min_u32(last_frame, source->last_frame);
    }
    scene->frame = request->frame;
    scene->last_trajectory_frame = last_frame;
    return true;
}
