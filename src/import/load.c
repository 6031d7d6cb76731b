#include "import/load.h"

#include "import/file_formats.h"
#include "import/models/import.h"
#include "import/text/scene_writer.h"
#include "import/text/statements.h"
#include "import/trajectory/particle_source.h"
#include "util/mapped_file.h"

#include <stdlib.h>

bool is_asset_file(const char *path)
{
    return model_file_is_supported(path) || particle_file_is_supported(path);
}

/* Starts the message with the path, unless it does already. */
static bool locate_error(const char *path, Error *error)
{
    return !string_view_starts_with(string_view_make(error->message), path) &&
           error_set(error, "%s: %s", path, error->message);
}

static bool import_asset(Scene *scene, const char *path, const LoadContext *context, Error *error)
{
    const Transform identity = transform_identity();
    ParticleStyle style = style_make_default();
    style.preset = STYLE_AUTO;

    const bool ok =
        model_file_is_supported(path)
            ? model_import(&(ImportOptions){path, identity, .camera_index = MODEL_CAMERA_FIRST},
                           context, scene, error)
            : scene_add_material(scene, material_make_default(MATERIAL_LAMBERTIAN), error) &&
                  particles_import(scene, path, &style, (uint32_t)scene->material_count - 1,
                                   &identity, context, error);
    scene->next_object_id++;
    return ok || locate_error(path, error);
}

bool scene_import(Scene *scene, const char *path, const char *text, const LoadOptions *options,
                  Error *error)
{
    scene->is_read_as_0_1 = options->is_read_as_0_1;
    if (!scene->trajectories)
        scene->frame = options->frame;
    const LoadContext context = {.thread_pool = scene->thread_pool,
                                 .seed = options->seed,
                                 .frame = scene->frame,
                                 .extra_statements = options->extra_statements,
                                 .count_frames = options->count_frames,
                                 .asset_root = options->asset_root};
    if (text)
        return scene_parse(path, string_view_make(text), &context, scene, error);
    if (!scene_add_source(scene, path, error))
        return false;
    if (file_format_find(path)->import)
        return file_format_find(path)->import(path, &context, scene, error);
    if (is_asset_file(path))
        return import_asset(scene, path, &context, error);
    StringView bytes;
    if (!scene_file_check_format(path, &context, error) || !file_map(path, &bytes, error))
        return false;
    const bool ok = scene_parse(path, bytes, &context, scene, error);
    file_unmap(bytes);
    return ok;
}

bool scene_import_with_defaults(Scene *scene, const char *path, const char *text,
                                const LoadOptions *options, SceneChoices *choices, Error *error)
{
    if (!scene_import(scene, path, text, options, error))
        return false;
    const bool is_asset = !text && is_asset_file(path);
    LoadOptions resolved = *options;
    if (is_asset && resolved.overrides.z_up == OVERRIDE_NONE && asset_file_is_z_up(path))
        resolved.overrides.z_up = OVERRIDE_ON;
    return scene_apply_defaults(scene, &resolved, is_asset, choices, error) ||
           locate_error(path, error);
}

Scene *scene_load(const char *path, const char *text, const LoadOptions *options,
                  ThreadPool *thread_pool, Error *error)
{
    Scene *scene = scene_create(thread_pool, error);
    if (scene && scene_import_with_defaults(scene, path, text, options, &(SceneChoices){}, error) &&
        (scene_commit(scene, error) || locate_error(path, error)))
        return scene;
    scene_free(scene);
    return nullptr;
}

FileInfo scene_get_info(const Scene *scene)
{
    const ShapeStats *stats = &scene->root_group.stats;
    const Aabb3d bounds = aabb3d_union(stats->bounds, scene->bodies.bounds);
    const uint32_t last_frame = scene_is_trajectory(scene) ? scene_get_last_camera_frame(scene)
                                                           : scene_get_last_frame(scene);
    FileInfo info = {.sphere_count = stats->counts.spheres + scene->bodies.count,
                     .quad_count = stats->counts.quads,
                     .triangle_count = stats->counts.triangles,
                     .frame_count =
                         scene->frame_count > last_frame ? scene->frame_count : last_frame + 1,
                     .has_bounds = !aabb3d_is_empty(bounds)};
    if (info.has_bounds) {
        vec3d_store(bounds.min, info.bounds[0]);
        vec3d_store(bounds.max, info.bounds[1]);
    }
    return info;
}

static bool write_import_statement(FILE *output, const char *path, Error *error)
{
    if (!is_asset_file(path))
        return write_path_statement(output, "include", path, "", error);
    if (model_file_is_supported(path))
        return write_path_statement(output, "model file", path, "", error);
    return write_path_statement(output,
                                "material white lambertian color 1 1 1\nparticles white file", path,
                                "  style auto", error);
}

char *scene_export_text(const char *path, const LoadOptions *options, ThreadPool *thread_pool,
                        Error *error)
{
    char *text = nullptr;
    size_t size = 0;
    SceneChoices choices;
    Scene *scene = scene_create(thread_pool, error);
    FILE *output = open_memstream(&text, &size);
    bool ok = scene && output ? write_import_statement(output, path, error) &&
                                    scene_import_with_defaults(scene, path, nullptr, options,
                                                               &choices, error) &&
                                    write_choices(output, scene, &choices, error)
                              : error_set_out_of_memory(error);
    scene_free(scene);
    if (output && fclose(output) != 0 && ok)
        ok = error_set_out_of_memory(error);
    if (ok)
        return text;
    free(text);
    return nullptr;
}
