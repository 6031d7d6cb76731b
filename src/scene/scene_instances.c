/* Prototypes and their instances. */
#include "scene/instance_emitters.h"

#include "util/arrays.h"

/* Total number of points that are transformed individually to get exact instance bounds. */
enum { MAX_EXACT_BOUNDS_POINTS = 1 << 24 };

bool scene_begin_prototype(Scene *scene, Error *error)
{
    if (scene->is_prototype_open)
        return error_set(error, "prototypes cannot be nested");
    scene->is_prototype_open = ARRAY_APPEND(scene->prototypes, scene->prototype_count,
                                            scene->prototype_capacity, shape_group_create());
    return scene->is_prototype_open || error_set_out_of_memory(error);
}

bool scene_end_prototype(Scene *scene, uint32_t *index, Error *error)
{
    assert(scene->is_prototype_open);
    scene->is_prototype_open = false;
    *index = (uint32_t)scene->prototype_count - 1;
    if (shape_counts_sum(scene->prototypes[*index].stats.counts) == 0)
        return error_set(error, "expected a shape in the object");
    ShapeGroup emitters = shape_group_create();
    bool ok = scene_split_emitters(scene, &scene->prototypes[*index], &emitters);
    if (ok && shape_counts_sum(emitters.stats.counts) > 0) {
        scene->prototypes[*index].has_emitter_prototype = true;
        if (ARRAY_APPEND(scene->prototypes, scene->prototype_count, scene->prototype_capacity,
                         emitters))
            return true;
        ok = false;
    }
    shape_group_free(&emitters);
    return ok || error_set_out_of_memory(error);
}

static Aabb3d compute_instance_bounds(Scene *scene, const ShapeGroup *group,
                                      const Transform *transform)
{
    uint64_t point_count = 0;
    for (size_t i = 0; i < group->geometry_count; i++)
        point_count += group->geometries[i]->mesh.point_count;
    if (group->sphere_count + group->quad_count > 0 ||
        scene->bounded_point_count + point_count > MAX_EXACT_BOUNDS_POINTS)
        return transform_bounds(transform, group->stats.bounds);
    scene->bounded_point_count += point_count;
    Aabb3d bounds = aabb3d_empty();
    for (size_t m = 0; m < group->geometry_count; m++) {
        const Mesh *mesh = &group->geometries[m]->mesh;
        for (uint32_t i = 0; i < mesh->point_count; i++)
            bounds = aabb3d_add_point(bounds, transform_point(transform, mesh->points[i]));
    }
    return bounds;
}

bool scene_check_instance(Scene *scene, const SceneInstance *instance, ShapeStats *stats,
                          Error *error)
{
    const ShapeGroup *group = &scene->prototypes[instance->prototype];
    const Aabb3d bounds = compute_instance_bounds(scene, group, &instance->transform);
    const bool has_only_triangles =
        group->stats.counts.triangles == shape_counts_sum(group->stats.counts);
    const Aabb3d start = has_only_triangles
                             ? bounds
                             : transform_bounds(&instance->transform, group->stats.full_bounds);
    const Aabb3d end = {vec3d_add(start.min, instance->motion),
                        vec3d_add(start.max, instance->motion)};
    *stats = (ShapeStats){group->stats.counts, bounds, aabb3d_union(start, end)};
    const double size =
        vec3d_length(vec3d_sub(group->stats.full_bounds.max, group->stats.full_bounds.min));
    return scene_check_scale(&instance->transform, error) &&
           scene_check_length(transform_length(&instance->transform, size), "the instance's size",
                              error) &&
           scene_check_bounds(stats->full_bounds, "shape", error);
}

static bool append_instance(Scene *scene, SceneInstance instance, Error *error)
{
    instance.object_id = scene->next_object_id;
    if (scene_is_instance_visible(scene, &instance)) {
        ShapeStats stats;
        if (!scene_check_instance(scene, &instance, &stats, error) ||
            !scene_reserve_shapes(scene, 1, stats.full_bounds, error))
            return false;
        shape_stats_add(&scene->root_group.stats, stats);
        shape_stats_add(&scene->root_group.base_stats, stats);
        ShapeGroup *group = &scene->prototypes[instance.prototype];
        scene->dirty_flags |= group->is_instanced ? DIRTY_TRANSFORMS : DIRTY_TOPOLOGY;
        group->is_instanced = true;
    }
    return ARRAY_APPEND(scene->instances, scene->instance_count, scene->instance_capacity,
                        instance) ||
           error_set_out_of_memory(error);
}

bool scene_instantiate_prototype(Scene *scene, SceneInstance instance, Error *error)
{
    if (!append_instance(scene, instance, error))
        return false;
    if (!scene->prototypes[instance.prototype].has_emitter_prototype)
        return true;
    instance.prototype++;
    const char *reason = scene_get_uncopyable_reason(scene, &instance);
    if (reason)
        scene_add_warning(scene, "lights %s are not sampled directly, so their light will be noisy",
                          reason);
    return (reason || scene_copy_emitters(scene, &instance, error)) &&
           append_instance(scene, instance, error);
}

/* Returns whether any geometry changed. */
static bool update_prototype_stats(ShapeGroup *group)
{
    bool is_dirty = false;
    for (size_t i = 0; i < group->geometry_count; i++)
        is_dirty |= group->geometries[i]->is_dirty;
    shape_group_update_stats(group);
    return is_dirty;
}

static bool update_instances(Scene *scene, bool has_dirty_prototype, Error *error)
{
    ShapeGroup *root = &scene->root_group;
    for (SceneInstance *instance = scene->instances;
         instance < scene->instances + scene->instance_count; instance++) {
        if (instance->is_copied && (instance->is_dirty || has_dirty_prototype) &&
            !scene_update_emitter_copies(scene, instance, error))
            return false;
        instance->is_dirty = false;
    }
    shape_group_update_base_stats(root);
    for (size_t i = 0; i < scene->volume_count; i++)
        shape_stats_add(&root->base_stats, volume_compute_stats(&scene->volumes[i]));

    /* Only a new frame needs exact bounds, to get the origin that loading it would. */
    scene->bounded_point_count = scene->dirty_flags & DIRTY_FRAME ? 0 : MAX_EXACT_BOUNDS_POINTS;
    for (const SceneInstance *instance = scene->instances;
         instance < scene->instances + scene->instance_count; instance++) {
        ShapeStats stats;
        if (!scene_is_instance_visible(scene, instance))
            continue;
        if (!scene_check_instance(scene, instance, &stats, error))
            return false;
        shape_stats_add(&root->base_stats, stats);
    }
    return true;
}

bool scene_update_stats(Scene *scene, Error *error)
{
    bool has_dirty_prototype = false;
    for (size_t i = 0; (scene->dirty_flags & DIRTY_SHAPES) && i < scene->prototype_count; i++)
        has_dirty_prototype |= update_prototype_stats(&scene->prototypes[i]);
    scene->dirty_flags |= has_dirty_prototype ? DIRTY_TOPOLOGY | DIRTY_TRANSFORMS : 0;
    if ((scene->dirty_flags & DIRTY_TRANSFORMS) &&
        !update_instances(scene, has_dirty_prototype, error))
        return false;
    shape_group_update_stats(&scene->root_group);
    return true;
}
