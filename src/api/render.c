/* Starts and reads a tracer_render. */
#include "api/settings.h"
#include "sequence/job_image.h"

#include <stdlib.h>

static bool validate_frame(const tracer_frame *frame, const Scene *scene, Error *error)
{
    const uint64_t pixel_count = (uint64_t)(frame->width ? frame->width : scene->width) *
                                 (frame->height ? frame->height : scene->height);
    if (scene->workload.ops && (frame->width || frame->height || frame->samples || frame->camera))
        return error_set(error, "a fractal takes its size, samples and view from its scene");
    if (frame->width > SCENE_MAX_SIDE || frame->height > SCENE_MAX_SIDE ||
        pixel_count > SCENE_MAX_PIXELS || frame->samples > SCENE_MAX_SAMPLES)
        return error_set(error,
                         "an image has at most %d pixels per side, %d in total, and %d samples",
                         SCENE_MAX_SIDE, SCENE_MAX_PIXELS, SCENE_MAX_SAMPLES);
    return (frame->seconds >= 0.0 && frame->noise >= 0.0) ||
           error_set(error, "frame.seconds (%g) and frame.noise (%g) must be >= 0", frame->seconds,
                     frame->noise);
}

static bool convert_camera(const Scene *scene, const tracer_camera *input, SceneCamera *camera,
                           Error *error)
{
    const Vec3d up = vec3d_load(input->up), vertical = {0.0, !scene->is_z_up, scene->is_z_up};
    *camera = (SceneCamera){vec3d_load(input->from), vec3d_load(input->at),
                            vec3d_length(up) == 0.0 ? vertical : up,
                            .fov = input->fov == 0.0 ? 40.0 : input->fov};
    return camera_resolve(camera, error);
}

/* Fills the zeros of `frame` from the options. A fractal's size and samples are set when it loads.
 */
static tracer_frame apply_frame_options(tracer_frame frame, const SequenceOptions *options,
                                        const Scene *scene)
{
    const LoadOptions load = scene->workload.ops ? (LoadOptions){} : options->load;
    frame.number = frame.number ? frame.number : options->first_frame;
    frame.seconds = frame.seconds != 0.0 ? frame.seconds : options->params.time_limit;
    frame.noise = frame.noise != 0.0 ? frame.noise : options->params.noise_threshold;
    frame.width = frame.width ? frame.width : load.width;
    frame.height = frame.height ? frame.height : load.height;
    frame.samples = frame.samples ? frame.samples : load.samples;
    return frame;
}

tracer_render *tracer_render_start_with_settings(tracer_scene *scene, const tracer_frame *frame,
                                                 const tracer_settings *settings,
                                                 tracer_error *error)
{
    error = error ? error : &(Error){};
    SequenceOptions options = settings ? settings->options : (SequenceOptions){};
    SCOPED_LOCK tracer_scene *locked = scene_handle_lock(scene, error);
    if (!locked || !resolve_options(&options, error) || !scene_handle_commit(scene, error))
        return nullptr;
    const tracer_frame input =
        apply_frame_options(frame ? *frame : (tracer_frame){}, &options, scene->scene);
    SceneCamera camera;
    if (!validate_frame(&input, scene->scene, error) ||
        (input.camera && !convert_camera(scene->scene, input.camera, &camera, error)))
        return nullptr;
    return render_context_start_job(
        scene->context,
        (FrameParams){input.number, options.params.crop, .time_limit = input.seconds,
                      .noise_threshold = input.noise, .width = input.width, .height = input.height,
                      .samples = input.samples, .camera = input.camera ? &camera : nullptr,
                      .aov_mask = options.params.aov_mask, .denoise = options.params.denoise},
        error);
}

tracer_render *tracer_render_start(tracer_scene *scene, const tracer_frame *frame,
                                   tracer_error *error)
{
    return tracer_render_start_with_settings(scene, frame, nullptr, error);
}

bool tracer_render_finish(tracer_render *job, tracer_error *error)
{
    RenderReport report;
    return CHECK_NOT_NULL(job, error) && render_finish(job, &report, error ? error : &(Error){});
}

void tracer_render_size(const tracer_render *job, uint32_t *width, uint32_t *height)
{
    const Rectangle region = job ? render_get_region(job) : (Rectangle){};
    if (width)
        *width = region.width;
    if (height)
        *height = region.height;
}

bool tracer_render_save(tracer_render *job, const char *path, tracer_error *error)
{
    error = error ? error : &(Error){};
    if (!CHECK_NOT_NULL(job, error) || !CHECK_NOT_NULL(path, error))
        return false;
    const ImageFormat *format = image_format_from_path(path, error);
    if (!format || format->is_video)
        return error_set(error, "cannot write %s: end the name with .png, .jpg, .pfm, .hdr or .exr",
                         path);
    Image image = {};
    image_add_metadata(&image, "Software", "tracer " TRACER_VERSION);
    bool ok = image_read_job(&image, job, format, error) && image_write(path, &image, error);
    image_free_buffers(&image);
    return ok;
}

bool tracer_render_wait(tracer_render *job, double seconds)
{
    return !job || render_wait(job, seconds);
}

double tracer_render_progress(tracer_render *job)
{
    return job ? render_get_progress(job) : 0.0;
}

void tracer_render_cancel(tracer_render *job)
{
    if (job)
        render_cancel(job);
}

void tracer_render_read_linear(tracer_render *job, float *rgb)
{
    if (job && rgb)
        render_read_linear(job, rgb);
}

void tracer_render_read_srgb(tracer_render *job, uint8_t *pixels, int channels)
{
    if (job && pixels && (channels == 3 || channels == 4))
        render_read_srgb(job, pixels, channels);
}

bool tracer_render_read_layer(tracer_render *job, const char *name, void *values,
                              tracer_error *error)
{
    static const char *const names[] = {[AOV_BEAUTY] = "alpha",  [AOV_ALBEDO] = "albedo",
                                        [AOV_NORMAL] = "normal", [AOV_DEPTH] = "depth",
                                        [AOV_OBJECT_ID] = "id",  nullptr};
    if (!CHECK_NOT_NULL(job, error) || !CHECK_NOT_NULL(name, error) ||
        !CHECK_NOT_NULL(values, error))
        return false;
    int aov = 0;
    Error cause;
    if (!parse_choice(name, names, &aov, &cause))
        return error_set(error, "layer '%s': %s", name, cause.message);
    if (aov == AOV_BEAUTY)
        render_read_alpha(job, values);
    else if (render_has_aov(job, (Aov)aov))
        render_read_aov(job, (Aov)aov, values);
    else
        return error_set(error, "the layer '%s' was not requested with the option layers", name);
    return true;
}

double tracer_render_get_number(tracer_render *job, const char *name)
{
    if (!job || !name)
        return NAN;
    RenderReport report;
    render_get_report(job, &report);
    const struct {
        const char *name;
        double value;
    } numbers[] = {{"samples", report.samples},
                   {"rays", (double)report.rays},
                   {"cpu_samples", (double)report.cpu_samples},
                   {"gpu_samples", (double)report.gpu_samples},
                   {"load_s", report.load_seconds},
                   {"build_s", report.build_seconds},
                   {"render_s", report.render_seconds},
                   {"gpu_s", report.gpu_seconds},
                   {"complete", report.is_complete}};
    for (size_t i = 0; i < TR_COUNT_OF(numbers); i++)
        if (strcmp(numbers[i].name, name) == 0)
            return numbers[i].value;
    return NAN;
}

void tracer_render_free(tracer_render *job)
{
    render_free(job);
}

RenderStatus render_get_status(tracer_render *render)
{
    RenderReport report;
    render_get_report(render, &report);
    RenderStatus status = {.is_complete = report.is_complete,
                           .has_transparency = render_has_transparency(render),
                           .cpu_samples = report.cpu_samples,
                           .gpu_samples = report.gpu_samples,
                           .samples = report.samples,
                           .build_seconds = report.build_seconds,
                           .render_seconds = report.render_seconds,
                           .cell_width = render_get_grid(render)->cell_width,
                           .cell_height = render_get_grid(render)->cell_height};
    static_assert(sizeof status.device == sizeof report.device);
    memcpy(status.device, report.device, sizeof status.device);
    return status;
}

float *render_get_gpu_fractions(tracer_render *render)
{
    const uint32_t cell_count = grid_count_cells(render_get_grid(render));
    CellCounts *cells = calloc(cell_count, sizeof *cells);
    float *fractions = cells ? calloc(cell_count, sizeof *fractions) : nullptr;
    if (fractions)
        render_count_samples(render, cells);
    for (uint32_t i = 0; fractions && i < cell_count; i++)
        fractions[i] =
            cells[i].samples ? (float)cells[i].gpu_samples / (float)cells[i].samples : -1.0f;
    free(cells);
    return fractions;
}
