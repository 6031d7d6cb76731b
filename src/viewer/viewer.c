/* While the view or the frame changes, coarse images are rendered, with the resolution and sample
 * count that fit the frame time. Once input stops, the full image is refined over the last of
 * them. */
#include "viewer/viewer.h"

#include "util/clock.h"
#include "viewer/navigation.h"
#include "viewer/playback.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

static constexpr double COARSE_SECONDS = 0.014; /* of a 1/30 s frame; the rest is for display */
static constexpr double REFINE_DELAY_SECONDS = 0.08;
static constexpr double POLL_SECONDS = 0.002;
enum { PRINT_KEY = 'p', FIRST_COARSE_SAMPLES = 1 << 15, MIN_COARSE_SAMPLES = 1 << 10 };

typedef struct Viewer {
    PreviewWindow *preview;
    ViewerScene *scene;
    FrameRange range;
    Playback playback;
    ImageSize window_size;

    tracer_render *job;
    bool job_is_coarse;
    double coarse_samples; /* over all pixels */

    /* Pending work, done once there is no job. */
    bool is_stale, needs_refining, needs_reload, needs_focus;
    ImageOffset focus_position;
    double change_time;
} Viewer;

static SequenceStatus get_status(const Viewer *viewer)
{
    return sequence_get_status(viewer->preview->sequence);
}

/* The scene's image size, reduced to fit, until the user resizes the window. */
static ImageSize get_image_size(const Viewer *viewer)
{
    const SequenceStatus status = get_status(viewer);
    const ImageSize scene_size = {status.scene_width, status.scene_height};
    if (!image_size_equals(viewer->window_size, viewer->preview->initial_size))
        return viewer->window_size;
    return scene_size.width <= viewer->window_size.width &&
                   scene_size.height <= viewer->window_size.height
               ? scene_size
               : image_size_fit(scene_size, viewer->window_size);
}

static void update_frame_range(Viewer *viewer)
{
    Playback *playback = &viewer->playback;
    viewer->range = viewer_scene_get_range(viewer->scene);
    playback->first = viewer->range.first;
    playback->last = viewer->range.last;
    playback->loops = viewer->range.loops;
    playback->target_frame = viewer->range.current;
    bool is_single_frame = playback->first == playback->last;
    viewer->preview->timeline = is_single_frame
                                    ? -1.0
                                    : (double)(playback->target_frame - playback->first) /
                                          (viewer->range.timeline_end - playback->first);
    viewer->preview->frame_label[0] = '\0';
    if (!is_single_frame)
        preview_set_frame_label(viewer->preview, playback->target_frame);
}

static void invalidate_view(Viewer *viewer)
{
    viewer->is_stale = true;
    viewer->change_time = clock_get_seconds();
    if (viewer->job &&
        !(viewer->job_is_coarse && viewer->playback.target_frame == viewer->range.current))
        tracer_render_cancel(viewer->job);
}

static void handle_event(Viewer *viewer, const WindowEvent *event, ViewDelta *delta)
{
    Error error;
    const bool is_focus =
        event->kind == WINDOW_CLICK && get_status(viewer).kind == SCENE_KIND_SHAPES;
    if (is_focus)
        viewer->focus_position = event->pointer;
    viewer->needs_focus |= is_focus;
    viewer->needs_reload |= event->key == RELOAD_KEY;
    if (is_focus || event->key == RELOAD_KEY ||
        playback_handle_event(&viewer->playback, event, viewer->range.timeline_end))
        invalidate_view(viewer);
    else if (!(event->key == PRINT_KEY
                   ? viewer_scene_write_view(viewer->scene, stdout, &error)
                   : navigation_handle_event(viewer->scene, get_status(viewer).kind, event, delta,
                                             &error)))
        preview_show_error(viewer->preview, &error);
}

static void handle_events(Viewer *viewer)
{
    ViewDelta delta = {.scale = 1.0};
    for (WindowEvent event; (event = preview_poll_event(viewer->preview)).kind != WINDOW_IDLE;)
        handle_event(viewer, &event, &delta);
    if (!viewer->preview->window)
        return;
    const ImageSize size = window_get_size(viewer->preview->window);
    if (delta.has_changed || (!image_size_equals(size, viewer->window_size) &&
                              get_status(viewer).kind != SCENE_KIND_BUDDHABROT))
        invalidate_view(viewer);
    viewer->window_size = size;
    if (delta.has_changed && get_status(viewer).kind == SCENE_KIND_MANDELBROT) {
        viewer->playback.is_playing = false;
        preview_reproject(viewer->preview, delta.scale, delta.shift);
    }
}

/* On any failure, the last valid image stays on screen. */
static void update_scene(Viewer *viewer)
{
    Error error;
    ViewerScene *viewer_scene = viewer->scene;
    if (viewer->needs_reload)
        viewer->preview->error[0] = '\0';
    if ((viewer->needs_reload && !viewer_scene_reload(viewer_scene, &error)) ||
        !viewer_scene_seek(viewer_scene,
                           viewer->needs_reload ? viewer_scene_get_range(viewer_scene).current
                                                : viewer->playback.target_frame,
                           &error) ||
        (viewer->needs_focus &&
         !viewer_scene_focus_at(viewer_scene, viewer->focus_position.right,
                                viewer->focus_position.up, get_image_size(viewer).width,
                                get_image_size(viewer).height, &error))) {
        preview_show_error(viewer->preview, &error);
        viewer->playback.is_playing = false;
        viewer->is_stale = false;
    } else if (viewer->needs_reload) {
        viewer->preview->watch = (FileWatch){};
    }
    viewer->needs_reload = viewer->needs_focus = false;
    update_frame_range(viewer);
}

static void start_job(Viewer *viewer, bool is_coarse)
{
    ImageSize size = get_image_size(viewer);
    uint32_t samples = 0;
    if (is_coarse) {
        double samples_per_pixel = viewer->coarse_samples / ((double)size.width * size.height);
        double divisor = ceil(2.0 / sqrt(fmin(samples_per_pixel, 1.0))) / 2.0;
        size = (ImageSize){(uint32_t)ceil(size.width / divisor),
                           (uint32_t)ceil(size.height / divisor)};
        samples = (uint32_t)fmin(fmax(samples_per_pixel, 1.0), get_status(viewer).scene_samples);
    }
    Error error;
    viewer->job =
        viewer_scene_start_render(viewer->scene, size.width, size.height, samples, &error);
    viewer->job_is_coarse = viewer->needs_refining = is_coarse;
    if (!viewer->job) {
        viewer->needs_refining = viewer->playback.is_playing = false;
        preview_show_error(viewer->preview, &error);
    }
}

static void start_next_job(Viewer *viewer)
{
    viewer->is_stale = viewer->is_stale || playback_advance(&viewer->playback, clock_get_seconds());
    if (viewer->is_stale)
        update_scene(viewer);
    if (viewer->is_stale)
        start_job(viewer, get_status(viewer).kind == SCENE_KIND_SHAPES);
    else if (viewer->needs_refining && !viewer->playback.is_playing &&
             clock_get_seconds() > viewer->change_time + REFINE_DELAY_SECONDS)
        start_job(viewer, false);
    viewer->is_stale = false;
}

/* During playback, a frame that is slow to prepare is sampled for equally long. */
static void update_sample_budget(Viewer *viewer, const RenderStatus *report)
{
    double sample_rate =
        (double)(report->cpu_samples + report->gpu_samples) / fmax(report->render_seconds, 1e-4);
    double seconds =
        viewer->playback.is_playing ? fmax(COARSE_SECONDS, report->build_seconds) : COARSE_SECONDS;
    viewer->coarse_samples =
        fmax(sqrt(viewer->coarse_samples * sample_rate * seconds), MIN_COARSE_SAMPLES);
}

/* The next job starts before this one is presented. */
static void finish_job(Viewer *viewer)
{
    Error error;
    const bool is_animating = viewer->job_is_coarse || viewer->playback.is_playing;
    bool ok = tracer_render_finish(viewer->job, &error);
    const RenderStatus report = render_get_status(viewer->job);
    bool should_display = ok && report.is_complete && (is_animating || !viewer->is_stale);
    if (should_display)
        preview_capture(viewer->preview, viewer->job, true);
    if (should_display && viewer->job_is_coarse)
        update_sample_budget(viewer, &report);
    tracer_render_free(viewer->job);
    viewer->job = nullptr;
    if (!ok) {
        viewer->needs_refining = viewer->playback.is_playing = false;
        preview_show_error(viewer->preview, &error);
    }
    char status[32];
    snprintf(status, sizeof status, "%s", viewer->playback.is_paused ? "paused" : "done");
    if (should_display && is_animating) {
        playback_count_frame(&viewer->playback, clock_get_seconds());
        snprintf(status, sizeof status,
                 viewer->playback.frame_rate > 0.0 ? "%.1f frames/s" : "moving",
                 viewer->playback.frame_rate);
        viewer->needs_refining = true;
        start_next_job(viewer);
    }
    if (should_display)
        preview_present(viewer->preview, status);
}

/* A cancelled job is polled like any other, so the window stays responsive. */
static void update_viewer(Viewer *viewer)
{
    if (!viewer->job)
        start_next_job(viewer);
    if (!viewer->job)
        usleep((useconds_t)(1e6 * POLL_SECONDS));
    else if (tracer_render_wait(viewer->job, POLL_SECONDS))
        finish_job(viewer);
    else if (!viewer->job_is_coarse && !viewer->is_stale && !viewer->playback.is_playing)
        preview_update_progress(viewer->preview, viewer->job);
}

bool viewer_run(PreviewWindow *preview, Error *error)
{
    if (!preview->window)
        return true;
    Viewer viewer = {preview, .window_size = preview->initial_size,
                     .coarse_samples = FIRST_COARSE_SAMPLES};
    const SequenceStatus status = get_status(&viewer);
    viewer.scene = viewer_scene_open(
        preview->sequence,
        status.first_frame + (status.is_interactive_only ? 0 : status.frame_count - 1), error);
    if (!viewer.scene)
        return false;
    viewer.is_stale = viewer.playback.is_playing = status.is_interactive_only;
    viewer.needs_refining = status.done_count == 0;
    preview->is_interactive = true;
    update_frame_range(&viewer);
    if (preview->timeline >= 0.0)
        preview_present(preview, nullptr);
    while (preview->window && !get_status(&viewer).is_cancelled) {
        handle_events(&viewer);
        update_viewer(&viewer);
    }
    tracer_render_free(viewer.job);
    viewer_scene_close(viewer.scene);
    return true;
}
