/* Creates, locks, imports into and commits a tracer_scene. */
#include "api/scene_handle.h"

#include "api/settings.h"
#include "demos/demos.h"
#include "import/file_formats.h"

#include <stdlib.h>

bool check_not_null(const void *pointer, const char *name, Error *error)
{
    return pointer || error_set(error, "%s is NULL", name);
}

tracer_scene *tracer_scene_create(tracer_devices *devices, tracer_error *error)
{
    if (!CHECK_NOT_NULL(devices, error))
        return nullptr;
    Scene *scene_data = scene_create(renderer_get_thread_pool(devices), error);
    tracer_scene *scene = scene_data ? malloc(sizeof *scene) : nullptr;
    if (!scene) {
        scene_free(scene_data);
        error_set_out_of_memory(error);
        return nullptr;
    }
    scene_data->is_editable = true;
    *scene = (tracer_scene){devices, scene_data,
                            .options = {.seed = renderer_get_options(devices)->seed,
                                        .extra_statements = DEMO_STATEMENTS},
                            .lock = PTHREAD_MUTEX_INITIALIZER, .needs_commit = true};
    return scene;
}

static bool apply_settings(tracer_scene *scene, const tracer_settings *settings, Error *error)
{
    scene->settings = settings_copy(settings, error);
    if (!scene->settings || !resolve_options(&scene->settings->options, error))
        return false;
    scene->options = scene->settings->options.load;
    scene->options.seed = renderer_get_options(scene->renderer)->seed;
    scene->options.frame = scene->settings->options.first_frame;
    return true;
}

tracer_scene *tracer_scene_create_with_settings(tracer_devices *devices,
                                                const tracer_settings *settings,
                                                tracer_error *error)
{
    tracer_scene *scene = tracer_scene_create(devices, error);
    if (!scene || !settings || apply_settings(scene, settings, error))
        return scene;
    tracer_scene_free(scene);
    return nullptr;
}

void tracer_scene_free(tracer_scene *scene)
{
    if (!scene)
        return;
    render_context_close(scene->context);
    scene_free(scene->scene);
    while (scene->handles)
        handle_discard_last(scene);
    pthread_mutex_destroy(&scene->lock);
    tracer_settings_free(scene->settings);
    free(scene->built_spheres);
    free(scene);
}

tracer_scene *scene_handle_lock(tracer_scene *scene, Error *error)
{
    if (!CHECK_NOT_NULL(scene, error))
        return nullptr;
    pthread_mutex_lock(&scene->lock);
    if (!scene->is_corrupt)
        return scene;
    pthread_mutex_unlock(&scene->lock);
    error_set(error, "an earlier failure left the scene incomplete; it can only be freed");
    return nullptr;
}

void scene_handle_unlock(tracer_scene *const *scene)
{
    if (*scene)
        pthread_mutex_unlock(&(*scene)->lock);
}

tracer_scene *scene_handle_begin_edit(tracer_scene *scene, Error *error)
{
    if (!scene_handle_lock(scene, error))
        return nullptr;
    const Scene *scene_data = scene->scene;
    const char *reason =
        !scene_data->is_editable
            ? "it is from tracer_scene_load; use tracer_scene_create and tracer_scene_import"
        : scene_data->running_job_count > 0
            ? "a render of it is running; finish or free the render first"
        : scene_data->workload.ops ? "it is a fractal"
                                   : nullptr;
    scene->needs_commit |= !reason;
    if (!reason)
        return scene;
    pthread_mutex_unlock(&scene->lock);
    error_set(error, "the scene cannot be edited: %s", reason);
    return nullptr;
}

tracer_scene *handle_begin_edit(const void *handle, const char *name, Error *error)
{
    return check_not_null(handle, name, error)
               ? scene_handle_begin_edit(((const Handle *)handle)->owner, error)
               : nullptr;
}

void *handle_create(tracer_scene *scene, HandleKind kind, uint32_t index, size_t size, Error *error)
{
    Handle *handle = calloc(1, size);
    if (handle) {
        *handle = (Handle){scene, scene->handles, kind, index};
        scene->handles = handle;
    } else {
        error_set_out_of_memory(error);
    }
    return handle;
}

void *handle_discard_last(tracer_scene *scene)
{
    Handle *handle = scene->handles;
    scene->handles = handle->next;
    free(handle);
    return nullptr;
}

void *handle_find_or_create(tracer_scene *scene, HandleKind kind, uint32_t index, Error *error)
{
    for (Handle *handle = scene->handles; handle; handle = handle->next)
        if (handle->kind == kind && handle->index == index)
            return handle;
    return handle_create(scene, kind, index, sizeof(Handle), error);
}

bool handle_check_owner(const tracer_scene *scene, const void *handle, const char *name,
                        Error *error)
{
    return check_not_null(handle, name, error) &&
           (((const Handle *)handle)->owner == scene ||
            error_set(error, "%s belongs to another scene", name));
}

const Symbol *find_defined_name(const SymbolTable *table, const char *name, const char *label,
                                Error *error)
{
    const Symbol *symbol = name ? symbol_table_find(table, string_view_make(name)) : nullptr;
    if (symbol || !error)
        return symbol;
    error_set(error, "expected the name of %s that the statements define, found \"%s\"", label,
              name ? name : "(NULL)");
    const Suggestion suggestion = symbol_table_suggest(table, string_view_make(name ? name : ""));
    suggestion_append_to_error(&suggestion, error);
    return nullptr;
}

void scene_handle_revert_defaults(tracer_scene *scene)
{
    if (!scene->has_defaults)
        return;
    Scene *scene_data = scene->scene;
    const ExplicitSettings *settings = &scene->explicit_settings;
    scene_data->samples = settings->samples;
    scene_data->sky = settings->sky;
    scene_data->background = settings->background;
    scene_data->tone_mapping = settings->tone_mapping;
    scene_data->floor = settings->floor;
    scene_data->has_camera = settings->has_camera;
    if (!scene->has_lighting)
        scene_set_environment(scene_data, (Environment){});
    scene->has_defaults = false;
}

static bool apply_defaults(tracer_scene *scene, Error *error)
{
    Scene *scene_data = scene->scene;
    const SceneCamera camera = scene_data->camera;
    scene->explicit_settings =
        (ExplicitSettings){scene_data->samples,      scene_data->sky,   scene_data->background,
                           scene_data->tone_mapping, scene_data->floor, scene_data->has_camera};
    scene->has_defaults = true;
    if ((scene_data->has_updates && !scene_update_stats(scene_data, error)) ||
        !scene_apply_defaults(scene_data, &scene->options, !scene->has_lighting, &(SceneChoices){},
                              error)) {
        scene_handle_revert_defaults(scene);
        return false;
    }
    if (scene->has_exact_camera) /* the defaults of an asset round it */
        scene_data->camera = camera;
    return true;
}

bool scene_handle_commit(tracer_scene *scene, Error *error)
{
    if (!scene->needs_commit)
        return true;
    if (scene->scene->objects.is_open)
        return error_set(error, "an object is open; call tracer_scene_end_object first");
    if (!(scene->has_defaults || apply_defaults(scene, error)) ||
        !scene_commit(scene->scene, error))
        return false;
    if (!scene->context)
        scene->context =
            render_context_open(scene->renderer, scene->scene, (RenderContextOptions){}, error);
    scene->needs_commit = !scene->context;
    return !scene->needs_commit;
}

bool tracer_scene_commit(tracer_scene *scene, tracer_error *error)
{
    SCOPED_LOCK tracer_scene *locked = scene_handle_lock(scene, error);
    return locked && scene_handle_commit(scene, error ? error : &(Error){});
}

static bool import_contents(tracer_scene *scene, const char *path, const char *text, Error *error)
{
    SCOPED_LOCK tracer_scene *locked = scene_handle_begin_edit(scene, error);
    if (!locked)
        return false;
    Scene *scene_data = scene->scene;
    const bool is_asset = !text && is_asset_file(path);
    scene_handle_revert_defaults(scene);
    if (is_asset && scene_data->shape_count == 0 && !scene_data->has_camera &&
        !scene->options.overrides.z_up)
        scene_data->is_z_up |= asset_file_is_z_up(path);
    scene->has_lighting |= !is_asset;

    /* The render context is opened for one workload and one simulation. */
    LoadOptions options = scene->options;
    options.extra_statements = scene->context ? nullptr : options.extra_statements;
    scene->is_corrupt = !scene_import(scene_data, path, text, &options, error);
    return !scene->is_corrupt;
}

bool tracer_scene_import(tracer_scene *scene, const char *path, tracer_error *error)
{
    return CHECK_NOT_NULL(path, error) &&
           import_contents(scene, path, nullptr, error ? error : &(Error){});
}

bool tracer_scene_import_statements(tracer_scene *scene, const char *statements,
                                    tracer_error *error)
{
    return CHECK_NOT_NULL(statements, error) &&
           import_contents(scene, "statements", statements, error ? error : &(Error){});
}

tracer_scene *tracer_scene_load_with_settings(tracer_devices *devices, const char *path,
                                              const tracer_settings *settings, tracer_error *error)
{
    error = error ? error : &(Error){};
    tracer_scene *scene = CHECK_NOT_NULL(path, error)
                              ? tracer_scene_create_with_settings(devices, settings, error)
                              : nullptr;
    if (!scene)
        return nullptr;
    scene->scene->is_editable = false;
    scene->has_defaults = true;
    if (scene_import_with_defaults(scene->scene, path, nullptr, &scene->options, &(SceneChoices){},
                                   error) &&
        (scene_handle_commit(scene, error) || error_set(error, "%s: %s", path, error->message)))
        return scene;
    tracer_scene_free(scene);
    return nullptr;
}

tracer_scene *tracer_scene_load(tracer_devices *devices, const char *path, tracer_error *error)
{
    return tracer_scene_load_with_settings(devices, path, nullptr, error);
}

const char *tracer_scene_warnings(const tracer_scene *scene)
{
    return scene && scene->scene->warnings ? scene->scene->warnings : "";
}
