/* The devices and short forms of tracer.h. */

#include "api/settings.h"

#include <stdlib.h>

const char *tracer_version()
{
    return TRACER_VERSION;
}

tracer_devices *tracer_open(const tracer_options *options, tracer_error *error)
{
    static const RenderMode MODES[] = {
        [TRACER_HYBRID] = MODE_HYBRID, [TRACER_CPU] = MODE_CPU, [TRACER_CUDA] = MODE_CUDA};
    const tracer_options input = options ? *options : (tracer_options){};
    if ((size_t)input.mode >= TR_COUNT_OF(MODES)) {
        error_set(error, "options.mode (%d) is not a tracer_mode", input.mode);
        return nullptr;
    }
    if (input.gpu_count > 0 && !CHECK_NOT_NULL(input.gpus, error))
        return nullptr;
    RenderOptions resolved = render_get_default_options();
    resolved.mode = MODES[input.mode];
    resolved.thread_count = input.threads ? input.threads : resolved.thread_count;
    resolved.seed = input.seed;
    resolved.gpu_count = input.gpu_count;
    for (int i = 0; i < input.gpu_count && i < MAX_GPUS; i++)
        resolved.gpus[i] = input.gpus[i];
    return renderer_open(&resolved, error ? error : &(Error){});
}

tracer_devices *tracer_open_with_settings(const tracer_settings *settings, tracer_error *error)
{
    const SequenceOptions options = settings_get_options(settings);
    return renderer_open(&options.render, error ? error : &(Error){});
}

void tracer_close(tracer_devices *devices)
{
    renderer_close(devices);
}

static bool add_shapes(tracer_scene *scene, const tracer_shapes *shapes, tracer_geometry **spheres,
                       Error *error)
{
    const size_t count = shapes->point_count;
    const bool is_mesh = shapes->triangle_count > 0;
    const tracer_array arrays[] = {
        {TRACER_POSITIONS, shapes->points, count},
        {TRACER_COLORS, shapes->colors, shapes->colors ? count : 0},
        {TRACER_TRIANGLES, shapes->triangles, shapes->triangle_count},
        {TRACER_NORMALS, shapes->normals, is_mesh && shapes->normals ? count : 0},
        {TRACER_RADII, shapes->radii ? shapes->radii : &shapes->radius,
         is_mesh         ? 0
         : shapes->radii ? count
                         : 1}};
    const tracer_material *material = tracer_scene_find_material(scene, shapes->material, error);
    tracer_geometry *geometry =
        material ? tracer_scene_add_geometry(scene, is_mesh ? TRACER_MESH : TRACER_SPHERES,
                                             material, arrays, TR_COUNT_OF(arrays), error)
                 : nullptr;
    *spheres = is_mesh || count == 0 ? nullptr : geometry;
    return geometry != nullptr;
}

static bool build_scene(tracer_scene *scene, const char *statements, const tracer_shapes *shapes,
                        size_t shapes_count, Error *error)
{
    if ((shapes_count > 0 && !CHECK_NOT_NULL(shapes, error)) ||
        !tracer_scene_import_statements(scene, statements ? statements : "", error))
        return false;
    if (shapes_count > 0 && !(scene->built_spheres = calloc(shapes_count, sizeof(BuiltSpheres))))
        return error_set_out_of_memory(error);
    scene->built_count = shapes_count;
    for (size_t i = 0; i < shapes_count; i++) {
        scene->built_spheres[i].count = shapes[i].point_count;
        if (!add_shapes(scene, &shapes[i], &scene->built_spheres[i].geometry, error))
            return error_set(error, "shapes[%zu]: %s", i, error->message);
    }
    return tracer_scene_commit(scene, error) || error_set(error, "statements: %s", error->message);
}

tracer_scene *tracer_scene_build(tracer_devices *devices, const char *statements,
                                 const tracer_shapes *shapes, size_t shapes_count,
                                 tracer_error *error)
{
    tracer_scene *scene = tracer_scene_create(devices, error);
    if (!scene || build_scene(scene, statements, shapes, shapes_count, error ? error : &(Error){}))
        return scene;
    tracer_scene_free(scene);
    return nullptr;
}

bool tracer_scene_move(tracer_scene *scene, size_t index, const float *points, tracer_error *error)
{
    if (!CHECK_NOT_NULL(scene, error))
        return false;
    if (index >= scene->built_count || !scene->built_spheres[index].geometry)
        return error_set(error, "shapes[%zu] has no spheres to move", index);
    const BuiltSpheres *spheres = &scene->built_spheres[index];
    return tracer_geometry_set_positions(spheres->geometry, points, nullptr, spheres->count, error);
}
