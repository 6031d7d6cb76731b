/* Objects: named, instanceable groups of shapes and other objects. */
#pragma once

#include "scene/shape_group.h"

enum {
    SCENE_MAX_INSTANCES = 1 << 24,
    SCENE_MAX_OBJECT_DEPTH = 32,
    SCENE_MAX_COPIED_EMITTERS = 1 << 20,
};

typedef struct SceneInstance {
    uint32_t prototype;
    Transform transform;
    Vec3d motion; /* over the shutter interval */
    uint32_t object_id;

    /* An instance of emitters is replaced by copies in the root group, from these indices. */
    bool is_copied, is_dirty;
    uint32_t first_sphere, first_quad, first_geometry;
} SceneInstance;

/* A handle for moving an instance of an object, which expands to consecutive SceneInstances. */
typedef struct InstanceHandle {
    uint32_t object, first_instance;
} InstanceHandle;

typedef struct ObjectChild {
    SceneInstance instance;
    bool is_object; /* if so, `instance.prototype` is an object index */
} ObjectChild;

typedef struct SceneObject {
    size_t first_child, child_count;
    uint64_t instance_count; /* after expanding nested objects */
    uint32_t depth;
} SceneObject;

typedef struct ObjectTable {
    SceneObject *items;
    ObjectChild *children;
    size_t count, capacity, child_count, child_capacity;

    bool is_open;
    SceneObject current;
    ShapeGroup shapes; /* of `current` */
} ObjectTable;

/* Collects the shapes of one statement that needs an instance. */
typedef struct ImplicitInstance {
    bool is_open;
    ShapeGroup shapes;
    Transform transform;
    Vec3d motion;
} ImplicitInstance;
