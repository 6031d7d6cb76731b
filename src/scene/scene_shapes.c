/* Adds and updates a scene's shapes. */
#include "scene/scene.h"

#include "util/arrays.h"
#include "util/memory.h"

#include <stdlib.h>

/* Keeps massless bodies visible. */
#define MIN_RADIUS_RATIO 0.1

/* An invisible sphere or box shrinks by this fraction, so that a ray which crosses it still hits a
 * surface that was given the same position. */
#define BOUNDARY_INSET 1e-4

static double get_inset(const Scene *scene, uint32_t material_index)
{
    return scene->materials[material_index].kind == MATERIAL_MEDIUM ? BOUNDARY_INSET : 0.0;
}

bool scene_reserve_shapes(Scene *scene, int64_t shape_count, Aabb3d full_bounds, Error *error)
{
    if (scene->shape_count + shape_count > SCENE_MAX_SHAPES)
        return error_set(error, "a scene may have at most %d shapes and instances together",
                         SCENE_MAX_SHAPES);
    if (!aabb3d_is_empty(full_bounds) && !scene_check_bounds(full_bounds, "shape", error))
        return false;
    scene->shape_count += shape_count;
    return true;
}

bool scene_check_scale(const Transform *transform, Error *error)
{
    return scene_check_length(transform_compute_max_stretch(transform), "the scale", error) &&
           scene_check_length(transform_compute_min_stretch(transform), "the scale", error);
}

ShapeGroup *scene_get_active_group(Scene *scene)
{
    if (scene->is_prototype_open)
        return &scene->prototypes[scene->prototype_count - 1];
    if (scene->implicit_instance.is_open)
        return &scene->implicit_instance.shapes;
    return scene->objects.is_open ? &scene->objects.shapes : &scene->root_group;
}

/* For the shapes that are in no geometry. */
static bool register_shape(Scene *scene, ShapeStats stats, Error *error)
{
    if (!scene_reserve_shapes(scene, (int64_t)shape_counts_sum(stats.counts), stats.full_bounds,
                              error))
        return false;
    ShapeGroup *group = scene_get_active_group(scene);
    shape_stats_add(&group->stats, stats);
    shape_stats_add(&group->base_stats, stats);
    group->is_dirty = true;
    scene->dirty_flags |= DIRTY_SHAPES;
    return true;
}

bool scene_add_sphere(Scene *scene, SceneSphere shape, const Transform *transform, Error *error)
{
    shape.radius *= 1.0 - get_inset(scene, shape.material);
    shape = transform_sphere(transform, shape);
    shape.object_id = scene->next_object_id;
    ShapeGroup *group = scene_get_active_group(scene);
    return scene_check_length(shape.radius, "the radius", error) &&
           register_shape(scene, sphere_compute_stats(&shape), error) &&
           (ARRAY_APPEND(group->spheres, group->sphere_count, group->sphere_capacity, shape) ||
            error_set_out_of_memory(error));
}

bool scene_add_quad(Scene *scene, SceneQuad shape, const Transform *transform, Error *error)
{
    shape = transform_quad(transform, shape);
    shape.object_id = scene->next_object_id;
    const ShapeStats stats = quad_compute_stats(&shape);
    if (!scene_check_bounds(stats.full_bounds, "shape", error))
        return false;
    if (vec3d_are_parallel(shape.u, shape.v))
        return error_set(error, "the quad has no area; u and v must be non-zero and not parallel");
    ShapeGroup *group = scene_get_active_group(scene);
    return scene_check_length(vec3d_length(shape.u), "an edge", error) &&
           scene_check_length(vec3d_length(shape.v), "an edge", error) &&
           register_shape(scene, stats, error) &&
           (ARRAY_APPEND(group->quads, group->quad_count, group->quad_capacity, shape) ||
            error_set_out_of_memory(error));
}

bool scene_add_box(Scene *scene, Aabb3d shape, uint32_t material_index, const Transform *transform,
                   Error *error)
{
    const Vec3d inset =
        vec3d_scale(vec3d_sub(shape.max, shape.min), 0.5 * get_inset(scene, material_index));
    shape = (Aabb3d){vec3d_add(shape.min, inset), vec3d_sub(shape.max, inset)};
    Vec3d size = vec3d_sub(shape.max, shape.min);
    Vec3d edges[3] = {{size.x, 0, 0}, {0, size.y, 0}, {0, 0, size.z}};
    for (int axis = 0; axis < 3; axis++) {
        Vec3d u = edges[(axis + 1) % 3], v = edges[(axis + 2) % 3];
        SceneQuad low = {shape.min, v, u, .material = material_index};
        SceneQuad high = {vec3d_add(shape.min, edges[axis]), u, v, .material = material_index};
        if (!scene_add_quad(scene, low, transform, error) ||
            !scene_add_quad(scene, high, transform, error))
            return false;
    }
    return true;
}

ShapeStats volume_compute_stats(const SceneVolume *volume)
{
    const Aabb3d bounds = {vec3d_sub(volume->center, volume->half_extent),
                           vec3d_add(volume->center, volume->half_extent)};
    return (ShapeStats){.bounds = aabb3d_empty(),
                        .full_bounds = transform_bounds(&volume->transform, bounds)};
}

bool scene_add_volume(Scene *scene, SceneVolume volume, Error *error)
{
    assert(scene_get_active_group(scene) == &scene->root_group &&
           scene->volume_count < SCENE_MAX_VOLUMES);
    const double min_half_extent =
        fmin(volume.half_extent.x, fmin(volume.half_extent.y, volume.half_extent.z));
    if (!scene_check_length(transform_compute_min_stretch(&volume.transform) * min_half_extent,
                            "the medium's size", error) ||
        !register_shape(scene, volume_compute_stats(&volume), error))
        return false;
    scene->volumes[scene->volume_count++] = volume;
    return true;
}

static bool check_cylinder(const SceneCylinder *shape, Error *error)
{
    return scene_check_length(shape->radius, "the radius", error) &&
           scene_check_length(vec3d_length(vec3d_sub(shape->end, shape->start)),
                              "the cylinder's length", error);
}

/* Consecutive single cylinders share one geometry. */
bool scene_add_cylinder(Scene *scene, SceneCylinder shape, const Transform *transform, Error *error)
{
    shape = transform_cylinder(transform, shape);
    shape.object_id = scene->next_object_id;
    const ShapeStats stats = cylinder_compute_stats(&shape);
    if (!check_cylinder(&shape, error) || !scene_reserve_shapes(scene, 1, stats.full_bounds, error))
        return false;
    ShapeGroup *group = scene_get_active_group(scene);
    Geometry *list = group->geometry_count ? group->geometries[group->geometry_count - 1] : nullptr;
    if (!list || !list->is_cylinder_list)
        list = scene_add_geometry(
            scene,
            (Geometry){.material = shape.material, .has_cylinders = true, .is_cylinder_list = true},
            transform, error);
    if (!list)
        return false;
    shape_stats_add(&list->stats, stats);
    shape_stats_add(&group->stats, stats);
    list->is_dirty = true;
    scene->dirty_flags |= DIRTY_SHAPES;
    return ARRAY_APPEND(list->cylinders, list->cylinder_count, list->cylinder_capacity, shape) ||
           error_set_out_of_memory(error);
}

static int64_t count_vertices(const Geometry *geometry)
{
    return geometry->mesh.triangle_count > 0 ? geometry->mesh.point_count : 0;
}

/* Transforms and validates `data`, and counts it against the limits instead of `previous`. */
static bool prepare_geometry(Scene *scene, Geometry *data, const Geometry *previous, Error *error)
{
    const Transform *transform = &data->transform;
    mesh_transform(&data->mesh, transform, scene->thread_pool);
    data->radius = transform_length(transform, data->radius);
    for (size_t i = 0; i < data->cylinder_count; i++) {
        data->cylinders[i] = transform_cylinder(transform, data->cylinders[i]);
        data->cylinders[i].object_id = data->object_id;
        if (!check_cylinder(&data->cylinders[i], error))
            return false;
    }
    data->stats = geometry_compute_stats(data);
    const uint64_t vertex_count =
        scene->vertex_count + count_vertices(data) - count_vertices(previous);
    if (vertex_count > MESH_MAX_POINTS)
        return error_set(error, "a scene may have at most %d vertices", MESH_MAX_POINTS);
    if ((data->stats.counts.spheres > 0 &&
         !scene_check_length(data->radius, "the radius", error)) ||
        !scene_reserve_shapes(scene,
                              (int64_t)(shape_counts_sum(data->stats.counts) -
                                        shape_counts_sum(previous->stats.counts)),
                              data->stats.full_bounds, error))
        return false;
    scene->vertex_count = vertex_count;
    if (data->mesh.frame_count > scene->frame_count)
        scene->frame_count = data->mesh.frame_count;
    data->is_dirty = true;
    /* Tints shift the indices of the later materials. */
    scene->dirty_flags |= DIRTY_SHAPES | (data->tint_count > 0 ? DIRTY_MATERIALS : 0) |
                          (data->tint_count != previous->tint_count ? DIRTY_TOPOLOGY : 0);
    return true;
}

Geometry *scene_add_geometry(Scene *scene, Geometry data, const Transform *transform, Error *error)
{
    data.transform = *transform;
    data.object_id = scene->next_object_id;
    data.tint_position = (uint32_t)scene->material_count;
    ShapeGroup *group = scene_get_active_group(scene);
    if (!prepare_geometry(scene, &data, &(Geometry){}, error)) {
        geometry_free_arrays(&data);
        return nullptr;
    }
    Geometry *geometry = array_copy(&data, 1, sizeof data);
    if (!geometry || !ARRAY_APPEND(group->geometries, group->geometry_count,
                                   group->geometry_capacity, geometry)) {
        geometry_free_arrays(&data);
        free(geometry);
        error_set_out_of_memory(error);
        return nullptr;
    }
    shape_stats_add(&group->stats, data.stats);
    const bool may_have_tints = data.has_cylinders && !data.is_cylinder_list;
    if (!may_have_tints || ARRAY_APPEND(scene->tinted_geometries, scene->tinted_count,
                                        scene->tinted_capacity, geometry))
        return geometry;
    error_set_out_of_memory(error);
    return nullptr;
}

bool scene_update_geometry(Scene *scene, Geometry *geometry, Geometry data, Error *error)
{
    Geometry updated = *geometry;
    updated.mesh = data.mesh;
    updated.radius = data.radius;
    updated.cylinders = data.cylinders;
    updated.cylinder_count = data.cylinder_count;
    updated.tints = data.tints;
    updated.tint_count = data.tint_count;
    assert(data.has_cylinders == geometry->has_cylinders);
    const bool ok = prepare_geometry(scene, &updated, geometry, error);
    geometry_free_arrays(ok ? geometry : &data);
    if (ok)
        *geometry = updated;
    scene->has_updates |= ok;
    return ok;
}

typedef struct PositionTask {
    const Geometry *geometry;
    const float *points, *normals;
} PositionTask;

static void copy_positions(void *context, size_t begin, size_t end)
{
    const PositionTask *task = context;
    const Transform transform = task->geometry->transform;
    const Mesh *mesh = &task->geometry->mesh;
    for (size_t i = begin; i < end; i++) {
        const Vec3d point = vec3d_load_float(task->points, i);
        mesh->points[i] = transform.is_modified ? transform_point(&transform, point) : point;
    }
    for (size_t i = begin; task->normals && i < end; i++)
        mesh->normals[i] = vec3d_to_float(
            transform_normal(&transform, vec3d_normalize(vec3d_load_float(task->normals, i))));
}

bool scene_set_positions(Scene *scene, Geometry *geometry, const float *points,
                         const float *normals, Error *error)
{
    Mesh *mesh = &geometry->mesh;
    const Transform *transform = &geometry->transform;
    const float limit = (float)((SCENE_MAX_LENGTH - vec3d_length(transform->offset)) /
                                transform_compute_max_stretch(transform));
    if (normals && !mesh->normals)
        return error_set(error, "normals can be set only on a mesh that has them");
    for (size_t i = 0; i < 3 * (size_t)mesh->point_count; i++)
        if (!(fabsf(points[i]) <= limit))
            return error_set(error, "point %zu is not finite, or beyond %g", i / 3,
                             SCENE_MAX_LENGTH);
    parallel_for_ranges(scene->thread_pool, mesh->point_count, copy_positions,
                        &(PositionTask){geometry, points, normals});
    mesh_update_bounds(mesh, scene->thread_pool);
    geometry->stats = geometry_compute_stats(geometry);
    geometry->is_dirty = scene->has_updates = true;
    scene->dirty_flags |= DIRTY_SHAPES;
    return true;
}

Aabb3d compute_body_bounds(const SceneBodies *bodies, const Transform *transform)
{
    Aabb3d bounds = aabb3d_empty();
    for (uint32_t i = 0; i < bodies->count; i++)
        bounds = aabb3d_add_point(
            bounds,
            transform_point(transform, vec3d_from_float(bodies->initial_states[i].position)));
    return bounds;
}

double get_body_radius(const SceneBodies *bodies, uint32_t index)
{
    if (index < bodies->style.first_colored_body && bodies->star_radius > 0.0)
        return bodies->star_radius;
    if (bodies->radius_mass == 0.0)
        return bodies->radius;
    double ratio = cbrt(bodies->initial_states[index].mass / bodies->radius_mass);
    return bodies->radius * fmax(ratio, MIN_RADIUS_RATIO);
}

bool scene_add_bodies(Scene *scene, SceneBodies bodies, const Transform *transform, Error *error)
{
    bodies.transform = *transform;
    bodies.object_id = scene->next_object_id;
    bodies.radius = transform_length(transform, bodies.radius);
    bodies.star_radius = transform_length(transform, bodies.star_radius);
    bodies.bounds = compute_body_bounds(&bodies, transform);
    bodies.framing_bounds =
        aabb3d_expand(transform_bounds(transform, bodies.framing_bounds), bodies.radius);
    scene->bodies = bodies;
    scene->dirty_flags |= DIRTY_TOPOLOGY;
    if (scene_get_active_group(scene) != &scene->root_group)
        return error_set(error, "a simulation cannot have the move option or be part of an object");
    for (uint32_t i = 0; i < bodies.count; i++)
        if (!scene_check_length(get_body_radius(&bodies, i), "the radius", error))
            return false;
    return scene_reserve_shapes(scene, bodies.count,
                                aabb3d_union(bodies.bounds, bodies.framing_bounds), error) &&
           scene_check_scale(transform, error);
}
