/* The shapes, objects and instances of a tracer_scene. */
#include "api/array_shapes.h"
#include "api/scene_handle.h"
#include "scene/media.h"

struct tracer_geometry {
    Handle handle;
    tracer_geometry_kind kind;
    Geometry *geometry;
};

struct tracer_object {
    Handle handle;
};

struct tracer_instance {
    Handle handle;
    bool is_nested;
    InstanceHandle instance;
    Transform transform;
};

/* Sets `index` to the material's in the Scene. */
static bool get_material_index(const tracer_scene *scene, const tracer_material *material,
                               uint32_t *index, Error *error)
{
    if (!handle_check_owner(scene, material, "material", error))
        return false;
    *index = scene->scene->material_descs[material->handle.index].index;
    return true;
}

/* Each addition outside an object has its own object ID. Returns true. */
static bool finish_addition(tracer_scene *scene)
{
    scene->scene->next_object_id += !scene->scene->objects.is_open;
    scene_handle_revert_defaults(scene);
    return true;
}

static bool add_volume(Scene *scene, uint32_t material, Vec3d center, Vec3d half_extent,
                       bool is_box, Error *error)
{
    return scene_add_volume(scene,
                            (SceneVolume){center, half_extent, is_box, transform_identity(),
                                          scene->materials[material].density, material},
                            error);
}

static bool read_vector(const double values[3], const char *name, Vec3d *vector, Error *error)
{
    if (!check_not_null(values, name, error))
        return false;
    *vector = vec3d_load(values);
    return vec3d_is_within(*vector, SCENE_MAX_LENGTH) ||
           error_set(error, "%s is not finite, or beyond %g", name, SCENE_MAX_LENGTH);
}

bool tracer_scene_set_exterior_medium(tracer_scene *scene, const tracer_material *material,
                                      tracer_error *error)
{
    SCOPED_LOCK tracer_scene *locked = scene_handle_begin_edit(scene, error);
    uint32_t index = 0;
    return locked && get_material_index(scene, material, &index, error) &&
           scene_set_exterior_medium(scene->scene, index, error);
}

bool tracer_scene_add_sphere(tracer_scene *scene, const tracer_material *material,
                             const double center[3], double radius, tracer_error *error)
{
    SCOPED_LOCK tracer_scene *locked = scene_handle_begin_edit(scene, error);
    const Transform identity = transform_identity();
    SceneSphere sphere = {.radius = radius};
    return locked && get_material_index(scene, material, &sphere.material, error) &&
           read_vector(center, "center", &sphere.center, error) &&
           (scene_should_use_volume(scene->scene, sphere.material)
                ? add_volume(scene->scene, sphere.material, sphere.center,
                             (Vec3d){radius, radius, radius}, false, error)
                : scene_add_sphere(scene->scene, sphere, &identity, error)) &&
           finish_addition(scene);
}

bool tracer_scene_add_box(tracer_scene *scene, const tracer_material *material, const double min[3],
                          const double max[3], tracer_error *error)
{
    SCOPED_LOCK tracer_scene *locked = scene_handle_begin_edit(scene, error);
    const Transform identity = transform_identity();
    uint32_t index = 0;
    Aabb3d box = {};
    if (!locked || !get_material_index(scene, material, &index, error) ||
        !read_vector(min, "min", &box.min, error) || !read_vector(max, "max", &box.max, error))
        return false;
    for (int axis = 0; axis < 3; axis++)
        if (!scene_check_length(max[axis] - min[axis], "max - min", error))
            return false;
    const Vec3d half_extent = vec3d_scale(vec3d_sub(box.max, box.min), 0.5);
    return (scene_should_use_volume(scene->scene, index)
                ? add_volume(scene->scene, index, vec3d_add(box.min, half_extent), half_extent,
                             true, error)
                : scene_add_box(scene->scene, box, index, &identity, error)) &&
           finish_addition(scene);
}

bool tracer_scene_add_quad(tracer_scene *scene, const tracer_material *material,
                           const double corner[3], const double u[3], const double v[3],
                           tracer_error *error)
{
    SCOPED_LOCK tracer_scene *locked = scene_handle_begin_edit(scene, error);
    const Transform identity = transform_identity();
    SceneQuad quad = {};
    return locked && get_material_index(scene, material, &quad.material, error) &&
           read_vector(corner, "corner", &quad.corner, error) &&
           read_vector(u, "u", &quad.u, error) && read_vector(v, "v", &quad.v, error) &&
           scene_add_quad(scene->scene, quad, &identity, error) && finish_addition(scene);
}

tracer_geometry *tracer_scene_add_geometry(tracer_scene *scene, tracer_geometry_kind kind,
                                           const tracer_material *material,
                                           const tracer_array *arrays, size_t array_count,
                                           tracer_error *error)
{
    SCOPED_LOCK tracer_scene *locked = scene_handle_begin_edit(scene, error);
    const Transform identity = transform_identity();
    Geometry data = {};
    tracer_geometry *result =
        locked ? handle_create(scene, HANDLE_GEOMETRY, 0, sizeof *result, error) : nullptr;
    if (!result)
        return nullptr;
    result->kind = kind;
    if (!get_material_index(scene, material, &data.material, error) ||
        !geometry_from_arrays(kind, arrays, array_count, scene->scene->thread_pool, &data, error) ||
        !(result->geometry = scene_add_geometry(scene->scene, data, &identity, error)))
        return handle_discard_last(scene);
    finish_addition(scene);
    return result;
}

bool tracer_geometry_set_arrays(tracer_geometry *geometry, const tracer_array *arrays,
                                size_t array_count, tracer_error *error)
{
    SCOPED_LOCK tracer_scene *scene = handle_begin_edit(geometry, "geometry", error);
    if (!scene)
        return false;
    Geometry data = {.material = geometry->geometry->material};
    return geometry_from_arrays(geometry->kind, arrays, array_count, scene->scene->thread_pool,
                                &data, error) &&
           scene_update_geometry(scene->scene, geometry->geometry, data, error);
}

bool tracer_geometry_set_positions(tracer_geometry *geometry, const float *positions,
                                   const float *normals, size_t position_count, tracer_error *error)
{
    SCOPED_LOCK tracer_scene *scene = handle_begin_edit(geometry, "geometry", error);
    if (!scene || !CHECK_NOT_NULL(positions, error))
        return false;
    if (geometry->kind == TRACER_CYLINDERS)
        return error_set(error, "cylinders are moved with tracer_geometry_set_arrays");
    if (position_count != geometry->geometry->mesh.point_count)
        return error_set(error, "position_count is %zu, but the geometry has %u positions",
                         position_count, geometry->geometry->mesh.point_count);
    return scene_set_positions(scene->scene, geometry->geometry, positions, normals, error);
}

bool tracer_scene_begin_object(tracer_scene *scene, tracer_error *error)
{
    SCOPED_LOCK tracer_scene *locked = scene_handle_begin_edit(scene, error);
    return locked && scene_begin_object(scene->scene, error);
}

tracer_object *tracer_scene_end_object(tracer_scene *scene, tracer_error *error)
{
    SCOPED_LOCK tracer_scene *locked = scene_handle_begin_edit(scene, error);
    if (!locked)
        return nullptr;
    ObjectTable *objects = &scene->scene->objects;
    if (!objects->is_open) {
        error_set(error, "no object is open; call tracer_scene_begin_object first");
        return nullptr;
    }
    shape_group_update_stats(&objects->shapes); /* its geometries may have been edited */
    return scene_end_object(scene->scene, error)
               ? handle_create(scene, HANDLE_OBJECT, (uint32_t)objects->count - 1,
                               sizeof(tracer_object), error)
               : nullptr;
}

tracer_object *tracer_scene_find_object(tracer_scene *scene, const char *name, tracer_error *error)
{
    SCOPED_LOCK tracer_scene *locked = scene_handle_begin_edit(scene, error);
    const Symbol *symbol =
        locked ? find_defined_name(&scene->scene->object_names, name, "an object", error) : nullptr;
    return symbol ? handle_find_or_create(scene, HANDLE_OBJECT, symbol->value, error) : nullptr;
}

static bool convert_transform(const double matrix[12], Transform *transform, Error *error)
{
    *transform = transform_identity();
    return !matrix || transform_from_matrix(matrix, transform, error);
}

tracer_instance *tracer_scene_add_instance(tracer_scene *scene, const tracer_object *object,
                                           const double transform[12], tracer_error *error)
{
    SCOPED_LOCK tracer_scene *locked = scene_handle_begin_edit(scene, error);
    tracer_instance *result = locked && handle_check_owner(scene, object, "object", error)
                                  ? handle_create(scene, HANDLE_INSTANCE, 0, sizeof *result, error)
                                  : nullptr;
    if (!result)
        return nullptr;
    Scene *scene_data = scene->scene;
    const uint64_t previous_total = scene_data->instance_count + scene_data->copied_emitter_count;
    result->is_nested = scene_data->objects.is_open;
    if (!convert_transform(transform, &result->transform, error) ||
        !scene_add_object_instance(scene_data, object->handle.index, &result->transform,
                                   result->is_nested ? nullptr : &result->instance, error)) {
        scene->is_corrupt =
            scene_data->instance_count + scene_data->copied_emitter_count != previous_total;
        return handle_discard_last(scene);
    }
    finish_addition(scene);
    return result;
}

bool tracer_instance_set_transform(tracer_instance *instance, const double transform[12],
                                   tracer_error *error)
{
    SCOPED_LOCK tracer_scene *scene = handle_begin_edit(instance, "instance", error);
    Transform converted;
    if (!scene || !convert_transform(transform, &converted, error))
        return false;
    if (instance->is_nested)
        return error_set(error, "an instance inside an object cannot be moved");
    if (scene_set_instance_transform(scene->scene, instance->instance, &converted, error)) {
        instance->transform = converted;
        return true;
    }
    scene_set_instance_transform(scene->scene, instance->instance, &instance->transform, nullptr);
    return false;
}
