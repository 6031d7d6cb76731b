/* The state behind tracer_scene and the handles that it owns. */
#pragma once

#include "import/load.h"
#include "render/render.h"
#include "scene/descriptors.h"

#include <pthread.h>

typedef enum HandleKind {
    HANDLE_MATERIAL, /* `index` is in material_descs */
    HANDLE_TEXTURE,  /* `index` is 1-based */
    HANDLE_LIGHT,
    HANDLE_GEOMETRY,
    HANDLE_OBJECT,
    HANDLE_INSTANCE,
} HandleKind;

/* The first member of every handle. */
typedef struct Handle {
    tracer_scene *owner;
    struct Handle *next;
    HandleKind kind;
    uint32_t index;
} Handle;

struct tracer_material {
    Handle handle;
};

struct tracer_texture {
    Handle handle;
};

/* The settings that scene_apply_defaults overwrites, as they were before it. */
typedef struct ExplicitSettings {
    uint32_t samples;
    SkyGradient sky;
    Background background;
    ToneMapping tone_mapping;
    SceneFloor floor;
    bool has_camera;
} ExplicitSettings;

typedef struct BuiltSpheres {
    tracer_geometry *geometry; /* nullptr unless it has spheres */
    size_t count;
} BuiltSpheres;

struct tracer_scene {
    Renderer *renderer;
    Scene *scene;
    RenderContext *context;    /* opened by the first commit */
    tracer_settings *settings; /* or nullptr; owns the strings of `options` */
    LoadOptions options;
    pthread_mutex_t lock; /* held by edits, commits and the start of a render */
    Handle *handles;

    bool needs_commit, is_corrupt;
    bool has_lighting, has_exact_camera, has_defaults;
    ExplicitSettings explicit_settings; /* if has_defaults */

    BuiltSpheres *built_spheres; /* one for each tracer_shapes of tracer_scene_build */
    size_t built_count;
};

bool check_not_null(const void *pointer, const char *name, Error *error);
#define CHECK_NOT_NULL(argument, error) check_not_null(argument, #argument, error)

/* These return the locked scene, or nullptr. Store the result in a SCOPED_LOCK variable. */
tracer_scene *scene_handle_lock(tracer_scene *scene, Error *error);
tracer_scene *scene_handle_begin_edit(tracer_scene *scene, Error *error);
tracer_scene *handle_begin_edit(const void *handle, const char *name, Error *error);

void scene_handle_unlock(tracer_scene *const *scene);
#define SCOPED_LOCK [[gnu::cleanup(scene_handle_unlock)]]

/* The rest require the lock. */
bool scene_handle_commit(tracer_scene *scene, Error *error);

/* Undoes the automatic camera, floor and lighting, for the next commit to choose again. */
void scene_handle_revert_defaults(tracer_scene *scene);

/* Returns a zeroed handle of `size` bytes that the scene owns, or nullptr. */
void *handle_create(tracer_scene *scene, HandleKind kind, uint32_t index, size_t size,
                    Error *error);

/* Frees the last handle created. Returns nullptr. */
void *handle_discard_last(tracer_scene *scene);

/* For a handle that has no other members. */
void *handle_find_or_create(tracer_scene *scene, HandleKind kind, uint32_t index, Error *error);

/* Fails unless `handle` belongs to `scene`. */
bool handle_check_owner(const tracer_scene *scene, const void *handle, const char *name,
                        Error *error);

/* Returns nullptr, with a suggestion in the message, if `name` is undefined. */
const Symbol *find_defined_name(const SymbolTable *table, const char *name, const char *label,
                                Error *error);

/* Validates `parameters` and assigns them to a descriptor, which a failure leaves partly changed.
 */
bool apply_parameters(const tracer_scene *scene, ParameterSet *set,
                      const tracer_parameter *parameters, size_t parameter_count, Error *error);
