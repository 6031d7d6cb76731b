#include "api/sequence.h"
#include "core/camera_motion.h"
#include "demos/mandelbrot/mandelbrot_workload.h"
#include "demos/mandelbrot/navigate.h"
#include "import/text/scene_writer.h"
#include "scene/commit.h"

#include <stdio.h>
#include <stdlib.h>

static constexpr float MIN_DEFOCUS = 0.25f;
static constexpr float MAX_DEFOCUS = 32.0f;

struct ViewerScene {
    FrameSequence *sequence; /* its scene and context are replaced as needed */
    uint32_t frame;
    bool has_user_view;
    CameraParams camera; /* with has_user_view; a Mandelbrot uses the next member */
    MandelbrotView mandelbrot_view;
    Scene *fractal_scene; /* of the latest job, if that is not the sequence's scene */
};

static CameraStatement format_view(const Scene *scene, CameraParams view)
{
    const SceneCamera camera = scene_unflatten_camera(scene, view);
    return format_camera_statement(&camera);
}

static bool is_same_camera(const Scene *a, const Scene *b)
{
    return strcmp(format_view(a, a->flat.view).text, format_view(b, b->flat.view).text) == 0;
}

/* Preserves the user's camera position in file coordinates when the scene's origin changes. */
static void rebase_camera(ViewerScene *viewer_scene, Vec3d old_origin)
{
    const Vec3d shift = vec3d_sub(old_origin, viewer_scene->sequence->scene->commit.origin);
    viewer_scene->camera.position = vec3_add(viewer_scene->camera.position, vec3d_to_float(shift));
}

static bool load_frame(ViewerScene *viewer_scene, uint32_t frame, Error *error)
{
    Scene *scene = viewer_scene->sequence->scene;
    const Vec3d old_origin = scene->commit.origin;
    if (!scene_seek(scene, &(FrameRequest){.frame = frame}, error) || !scene_commit(scene, error))
        return false;
    frame_sequence_report_scene_warnings(viewer_scene->sequence, scene->warnings);
    rebase_camera(viewer_scene, old_origin);
    return true;
}

ViewerScene *viewer_scene_open(tracer_sequence *handle, uint32_t frame, Error *error)
{
    FrameSequence *sequence = &handle->frames;
    ViewerScene *viewer_scene = calloc(1, sizeof *viewer_scene);
    if (!viewer_scene) {
        error_set_out_of_memory(error);
        return nullptr;
    }
    *viewer_scene = (ViewerScene){.sequence = sequence, .frame = frame};
    render_free(sequence->last_job);
    sequence->last_job = nullptr;

    /* A simulation's context may be unable to rewind, or may copy the bodies. */
    if (frame_sequence_is_simulated(sequence)) {
        render_context_close(sequence->context);
        sequence->context = nullptr;
    }
    if (!scene_is_trajectory(sequence->scene) || sequence->is_interactive_only ||
        load_frame(viewer_scene, frame, error))
        return viewer_scene;
    free(viewer_scene);
    return nullptr;
}

void viewer_scene_close(ViewerScene *viewer_scene)
{
    mandelbrot_view_free(&viewer_scene->mandelbrot_view);
    scene_free(viewer_scene->fractal_scene);
    free(viewer_scene);
}

/* A simulation has no last frame, unless the options give one. A trajectory's is an estimate. */
FrameRange viewer_scene_get_range(const ViewerScene *viewer_scene)
{
    const FrameSequence *sequence = viewer_scene->sequence;
    const SequenceOptions *options = sequence->options;
    const bool has_range = options->first_frame < options->last_frame;
    const uint32_t scene_last = scene_get_last_frame(sequence->scene);
    FrameRange range = {
        viewer_scene->frame, min_u32(has_range ? options->first_frame : 0, viewer_scene->frame),
        .last = frame_sequence_is_simulated(sequence) ? SCENE_MAX_FRAME : scene_last};
    if (has_range)
        range.last = min_u32(range.last, options->last_frame);
    range.timeline_end = max_u32(range.last == SCENE_MAX_FRAME ? scene_last : range.last,
                                 max_u32(range.current, range.first + 1));
    range.loops = sequence->scene->turntable_frames == range.last - range.first + 1;
    return range;
}

bool viewer_scene_seek(ViewerScene *viewer_scene, uint32_t frame, Error *error)
{
    if (frame == viewer_scene->frame)
        return true;
    if (scene_is_trajectory(viewer_scene->sequence->scene) &&
        !load_frame(viewer_scene, frame, error))
        return false;
    viewer_scene->has_user_view &= viewer_scene->sequence->scene->workload.ops == nullptr;
    viewer_scene->frame = frame;
    return true;
}

bool viewer_scene_reload(ViewerScene *viewer_scene, Error *error)
{
    FrameSequence *sequence = viewer_scene->sequence;
    Scene *previous = sequence->scene;
    sequence->warning_log = (WarningLog){}; /* a reload repeats the warnings that still apply */
    Scene *loaded = frame_sequence_load_scene(
        sequence, scene_is_trajectory(previous) ? viewer_scene->frame : 0, error);
    if (!loaded)
        return false;
    viewer_scene->has_user_view &=
        !loaded->workload.ops && !previous->workload.ops && is_same_camera(loaded, previous);
    if (scene_is_trajectory(loaded) ? !scene_is_trajectory(previous)
                                    : viewer_scene->frame > scene_get_max_frame(loaded))
        viewer_scene->frame = 0;
    render_context_close(sequence->context);
    sequence->context = nullptr;
    sequence->scene = loaded;
    rebase_camera(viewer_scene, previous->commit.origin);
    scene_free(previous);
    return true;
}

static RenderJob *start_mandelbrot_job(ViewerScene *viewer_scene, FrameParams params, Error *error)
{
    const Scene *scene = viewer_scene->sequence->scene;
    const bool has_user_view = viewer_scene->has_user_view;
    scene_free(viewer_scene->fractal_scene);
    viewer_scene->fractal_scene = mandelbrot_create_scene(
        has_user_view ? &viewer_scene->mandelbrot_view : scene->workload.settings,
        has_user_view ? 0 : viewer_scene->frame, params.width, params.height, scene->samples,
        error);
    if (!viewer_scene->fractal_scene)
        return nullptr;
    return render_start(
        viewer_scene->sequence->renderer, viewer_scene->fractal_scene,
        (FrameParams){.time_limit = params.time_limit, .noise_threshold = params.noise_threshold},
        error);
}

static RenderJob *start_job(ViewerScene *viewer_scene, FrameParams params, Error *error)
{
    FrameSequence *sequence = viewer_scene->sequence;
    Scene *scene = sequence->scene;
    if (scene->workload.ops == &MANDELBROT_WORKLOAD &&
        (viewer_scene->has_user_view || params.width != scene->width ||
         params.height != scene->height))
        return start_mandelbrot_job(viewer_scene, params, error);
    if (!sequence->context)
        sequence->context =
            render_context_open(sequence->renderer, scene, (RenderContextOptions){}, error);
    SceneCamera camera;
    if (scene->workload.ops) {
        params.width = params.height = 0;
    } else if (viewer_scene->has_user_view) {
        camera = scene_unflatten_camera(scene, viewer_scene->camera);
        params.camera = &camera;
    }
    params.number = viewer_scene->frame;
    return sequence->context ? render_context_start_job(sequence->context, params, error) : nullptr;
}

tracer_render *viewer_scene_start_render(ViewerScene *viewer_scene, uint32_t width, uint32_t height,
                                         uint32_t samples, Error *error)
{
    const FrameParams limits = samples ? (FrameParams){} : viewer_scene->sequence->options->params;
    return start_job(viewer_scene,
                     (FrameParams){.time_limit = limits.time_limit,
                                   .noise_threshold = limits.noise_threshold,
                                   .width = width,
                                   .height = height,
                                   .samples = samples,
                                   .denoise = limits.denoise},
                     error);
}

bool viewer_scene_reset_view(ViewerScene *viewer_scene)
{
    const bool had_user_view = viewer_scene->has_user_view;
    viewer_scene->has_user_view = false;
    return had_user_view;
}

static CameraParams get_camera(const ViewerScene *viewer_scene)
{
    return viewer_scene->has_user_view
               ? viewer_scene->camera
               : flat_scene_eval_camera(&viewer_scene->sequence->scene->flat, viewer_scene->frame);
}

static void set_camera(ViewerScene *viewer_scene, CameraParams camera)
{
    viewer_scene->camera = camera;
    viewer_scene->has_user_view = true;
}

void viewer_scene_edit_camera(ViewerScene *viewer_scene, CameraEdit edit, float x, float y)
{
    CameraParams camera = get_camera(viewer_scene);
    const float min_elevation = viewer_scene->sequence->scene->floor.is_enabled ? 0.02f : -TR_PI;
    if (edit == CAMERA_ORBIT)
        camera = camera_orbit(camera, x, y, min_elevation);
    else if (edit == CAMERA_PAN)
        camera = camera_pan(camera, x, y);
    else if (edit == CAMERA_ZOOM)
        camera = camera_zoom(camera, x);
    else if (x > 0.0f)
        camera.defocus_angle = fminf(fmaxf(2.0f * camera.defocus_angle, MIN_DEFOCUS), MAX_DEFOCUS);
    else
        camera.defocus_angle =
            camera.defocus_angle > MIN_DEFOCUS ? 0.5f * camera.defocus_angle : 0.0f;
    set_camera(viewer_scene, camera);
}

static bool detach_mandelbrot_view(ViewerScene *viewer_scene, Error *error)
{
    if (!viewer_scene->has_user_view) {
        mandelbrot_view_free(&viewer_scene->mandelbrot_view);
        viewer_scene->mandelbrot_view = (MandelbrotView){};
        viewer_scene->has_user_view = mandelbrot_view_copy(
            &viewer_scene->mandelbrot_view, viewer_scene->sequence->scene->workload.settings,
            viewer_scene->frame, error);
    }
    return viewer_scene->has_user_view;
}

bool viewer_scene_zoom_fractal(ViewerScene *viewer_scene, double scale, double right, double up,
                               Error *error)
{
    return detach_mandelbrot_view(viewer_scene, error) &&
           mandelbrot_view_zoom(&viewer_scene->mandelbrot_view, scale, right, up, error);
}

bool viewer_scene_pan_fractal(ViewerScene *viewer_scene, double right, double up, Error *error)
{
    return detach_mandelbrot_view(viewer_scene, error) &&
           mandelbrot_view_pan(&viewer_scene->mandelbrot_view, right, up, error);
}

bool viewer_scene_focus_at(ViewerScene *viewer_scene, double right, double up, uint32_t width,
                           uint32_t height, Error *error)
{
    const double x = 0.5 * width + right * height, y = (0.5 - up) * height;
    if (!(x >= 0.0 && x < width && y >= 0.0 && y < height))
        return true;
    FrameParams probe = {.crop = {(uint32_t)x, (uint32_t)y, 1, 1},
                         .width = width,
                         .height = height,
                         .samples = 1,
                         .aov_mask = 1U << AOV_DEPTH};
    RenderJob *job = start_job(viewer_scene, probe, error);
    RenderReport report;
    float depth = TR_FAR;
    bool ok = job && render_finish(job, &report, error);
    if (ok)
        render_read_aov(job, AOV_DEPTH, &depth);
    render_free(job);
    if (depth < TR_FAR)
        set_camera(viewer_scene, camera_set_focus(get_camera(viewer_scene), depth));
    return ok;
}

static char *format_mandelbrot_statement(const ViewerScene *viewer_scene, Error *error)
{
    MandelbrotView view = {};
    char *statement = nullptr;
    if (mandelbrot_view_copy(&view,
                             viewer_scene->has_user_view
                                 ? &viewer_scene->mandelbrot_view
                                 : viewer_scene->sequence->scene->workload.settings,
                             viewer_scene->has_user_view ? 0 : viewer_scene->frame, error) &&
        !(statement = mandelbrot_view_format(&view)))
        error_set_out_of_memory(error);
    mandelbrot_view_free(&view);
    return statement;
}

bool viewer_scene_write_view(const ViewerScene *viewer_scene, FILE *stream, Error *error)
{
    const Scene *scene = viewer_scene->sequence->scene;
    if (scene->workload.ops == nullptr)
        fprintf(stream, "%s\n", format_view(scene, get_camera(viewer_scene)).text);
    if (scene->workload.ops == &MANDELBROT_WORKLOAD) {
        char *statement = format_mandelbrot_statement(viewer_scene, error);
        if (!statement)
            return false;
        fprintf(stream, "%s\n", statement);
        free(statement);
    }
    fflush(stream);
    return true;
}
