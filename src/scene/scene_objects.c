#include "scene/instance_emitters.h"

#include "util/arrays.h"

/* Composes `instance` with its parent's transform and motion. */
static SceneInstance transform_instance(SceneInstance instance, const Transform *parent,
                                        Vec3d motion)
{
    return (SceneInstance){instance.prototype, transform_compose(&instance.transform, parent),
                           .motion = vec3d_add(transform_vector(parent, instance.motion), motion)};
}

static bool check_instance_count(uint64_t count, Error *error)
{
    return count <= SCENE_MAX_INSTANCES ||
           error_set(error, "a scene may have at most %d instances, counting those inside objects",
                     SCENE_MAX_INSTANCES);
}

/* Moves the instances that one prototype expands to, and advances `cursor`. */
static bool move_instance(Scene *scene, SceneInstance moved, SceneInstance **cursor, Error *error)
{
    const uint32_t end =
        moved.prototype + 1 + scene->prototypes[moved.prototype].has_emitter_prototype;
    for (; moved.prototype < end; moved.prototype++, ++*cursor) {
        ShapeStats stats;
        if (scene_is_instance_visible(scene, &moved) &&
            !scene_check_instance(scene, &moved, &stats, error))
            return false;
        if ((*cursor)->is_copied && moved.transform.is_general &&
            scene->prototypes[moved.prototype].stats.counts.spheres > 0)
            scene_remove_emitter_copies(scene, *cursor); /* copies cannot be ellipsoids */
        (*cursor)->transform = moved.transform;
        (*cursor)->motion = moved.motion;
        (*cursor)->is_dirty = true;
    }
    return true;
}

/* Adds instances, or with a `cursor` moves those that an earlier call added. Recursion depth is
 * bounded by SCENE_MAX_OBJECT_DEPTH. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static bool instantiate_child(Scene *scene, ObjectChild child, SceneInstance **cursor, Error *error)
{
    if (!child.is_object)
        return cursor ? move_instance(scene, child.instance, cursor, error)
                      : scene_instantiate_prototype(scene, child.instance, error);
    const SceneObject *object = &scene->objects.items[child.instance.prototype];
    for (size_t i = 0; i < object->child_count; i++) {
        ObjectChild nested = scene->objects.children[object->first_child + i];
        nested.instance =
            transform_instance(nested.instance, &child.instance.transform, child.instance.motion);
        if (!instantiate_child(scene, nested, cursor, error))
            return false;
    }
    return true;
}

static bool add_child(Scene *scene, ObjectChild child, Error *error)
{
    ObjectTable *objects = &scene->objects;
    if (scene->is_prototype_open)
        return error_set(error, "a prototype cannot contain an instance");
    if (scene->implicit_instance.is_open)
        child.instance = transform_instance(child.instance, &scene->implicit_instance.transform,
                                            scene->implicit_instance.motion);
    SceneObject object = child.is_object ? objects->items[child.instance.prototype]
                                         : (SceneObject){.instance_count = 1};
    if (!objects->is_open)
        return check_instance_count(scene->instance_count + object.instance_count, error) &&
               instantiate_child(scene, child, nullptr, error);
    if (object.depth == SCENE_MAX_OBJECT_DEPTH)
        return error_set(error, "objects may be nested at most %d deep", SCENE_MAX_OBJECT_DEPTH);
    objects->current.depth = max_u32(objects->current.depth, object.depth + 1);
    objects->current.instance_count += object.instance_count;
    objects->current.child_count++;
    return check_instance_count(objects->current.instance_count, error) &&
           (ARRAY_APPEND(objects->children, objects->child_count, objects->child_capacity, child) ||
            error_set_out_of_memory(error));
}

bool scene_add_instance(Scene *scene, SceneInstance instance, Error *error)
{
    return add_child(scene, (ObjectChild){instance, false}, error);
}

bool scene_add_object_instance(Scene *scene, uint32_t object, const Transform *transform,
                               InstanceHandle *handle, Error *error)
{
    ObjectChild child = {{.prototype = object, .transform = *transform}, true};
    if (handle)
        *handle = (InstanceHandle){object, (uint32_t)scene->instance_count};
    child.instance.transform.is_modified |= scene->has_movable_instance = handle != nullptr;
    const bool ok = add_child(scene, child, error);
    scene->has_movable_instance = false;
    return ok;
}

bool scene_set_instance_transform(Scene *scene, InstanceHandle handle, const Transform *transform,
                                  Error *error)
{
    SceneInstance *cursor = scene->instances + handle.first_instance;
    scene->dirty_flags |= DIRTY_TRANSFORMS;
    scene->has_updates = true;
    scene->bounded_point_count = UINT32_MAX; /* boxes suffice for validation */
    return instantiate_child(
        scene, (ObjectChild){{.prototype = handle.object, .transform = *transform}, true}, &cursor,
        error);
}

/* Moves `shapes` into a new prototype and adds one instance of it. */
static bool instantiate_group(Scene *scene, ShapeGroup *shapes, Error *error)
{
    if (shape_counts_sum(shapes->stats.counts) == 0) {
        /* A trajectory may have shapes in a later frame. */
        return shapes->geometry_count == 0 || error_set(error, "expected a shape in the object");
    }
    if (!scene_begin_prototype(scene, error))
        return false;
    scene->prototypes[scene->prototype_count - 1] = *shapes;
    *shapes = shape_group_create();
    SceneInstance instance = {.transform = transform_identity()};
    return scene_end_prototype(scene, &instance.prototype, error) &&
           scene_add_instance(scene, instance, error);
}

bool scene_begin_object(Scene *scene, Error *error)
{
    ObjectTable *objects = &scene->objects;
    if (objects->is_open)
        return error_set(error,
                         "expected end before another object; to nest objects, define the inner "
                         "one first and use instance");
    objects->is_open = true;
    objects->current = (SceneObject){.first_child = objects->child_count};
    objects->shapes = shape_group_create();
    return true;
}

bool scene_end_object(Scene *scene, Error *error)
{
    ObjectTable *objects = &scene->objects;
    if (!instantiate_group(scene, &objects->shapes, error))
        return false;
    objects->is_open = false;
    if (objects->current.child_count == 0)
        return error_set(error, "expected a shape in the object");
    return ARRAY_APPEND(objects->items, objects->count, objects->capacity, objects->current) ||
           error_set_out_of_memory(error);
}

void scene_begin_implicit_instance(Scene *scene, const Transform *transform, Vec3d motion)
{
    assert(!scene->implicit_instance.is_open);
    scene->implicit_instance = (ImplicitInstance){true, shape_group_create(), *transform, motion};
}

bool scene_end_implicit_instance(Scene *scene, Error *error)
{
    bool ok = !scene->implicit_instance.is_open ||
              instantiate_group(scene, &scene->implicit_instance.shapes, error);
    scene->implicit_instance.is_open = false;
    return ok;
}
