/* The functions of tracer.h that read a file without rendering it. */
#include "api/settings.h"
#include "sequence/warning_log.h"

#include <inttypes.h>
#include <stdlib.h>

static char *format_file_info(const FileInfo *info, Error *error)
{
    const double *min = info->bounds[0], *max = info->bounds[1];
    char bounds[256] = "null", *text = nullptr;
    if (info->has_bounds)
        snprintf(bounds, sizeof bounds, "[[%.15g, %.15g, %.15g], [%.15g, %.15g, %.15g]]", min[0],
                 min[1], min[2], max[0], max[1], max[2]);
    if (asprintf(&text,
                 "{\"spheres\": %" PRIu64 ", \"triangles\": %" PRIu64 ", \"quads\": %" PRIu64
                 ", \"frames\": %" PRIu64 ", \"bounds\": %s}\n",
                 info->sphere_count, info->triangle_count, info->quad_count, info->frame_count,
                 bounds) >= 0)
        return text;
    error_set_out_of_memory(error);
    return nullptr;
}

static char *describe_file(const SequenceOptions *options, ThreadPool *thread_pool, Error *error)
{
    const LoadOptions load_options = {.count_frames = true,
                                      .extra_statements = options->load.extra_statements,
                                      .asset_root = options->load.asset_root};
    Scene *scene = scene_create(thread_pool, error);
    char *text = nullptr;
    if (scene && scene_import(scene, options->input, nullptr, &load_options, error)) {
        const FileInfo info = scene_get_info(scene);
        report_warning_lines(scene->warnings, options->on_message, options->message_context);
        text = format_file_info(&info, error);
    }
    scene_free(scene);
    return text;
}

static char *export_file(const SequenceOptions *options, ThreadPool *thread_pool, Error *error)
{
    return scene_export_text(options->input, &options->load, thread_pool, error);
}

typedef char *FileFormatter(const SequenceOptions *options, ThreadPool *thread_pool, Error *error);

static char *format_file(const char *path, const tracer_settings *settings, FileFormatter *format,
                         Error *error)
{
    SequenceOptions options = settings_get_options(settings);
    options.input = path;
    if (!CHECK_NOT_NULL(path, error) || !resolve_options(&options, error))
        return nullptr;
    ThreadPool *thread_pool = thread_pool_create(options.render.thread_count);
    if (!thread_pool) {
        error_set_out_of_memory(error);
        return nullptr;
    }
    char *text = format(&options, thread_pool, error ? error : &(Error){});
    thread_pool_destroy(thread_pool);
    return text;
}

char *tracer_file_describe(const char *path, const tracer_settings *settings, tracer_error *error)
{
    return format_file(path, settings, describe_file, error);
}

char *tracer_file_export(const char *path, const tracer_settings *settings, tracer_error *error)
{
    return format_file(path, settings, export_file, error);
}

void tracer_text_free(char *text)
{
    free(text);
}
