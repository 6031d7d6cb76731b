#include "viewer/preview_window.h"

#include "util/clock.h"
#include "util/path.h"
#include "viewer/overlay.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Refreshes are spaced so that they use this fraction of one thread's time. */
static constexpr double STATIC_DUTY_CYCLE = 0.05;
static constexpr double INTERACTIVE_DUTY_CYCLE = 0.25;

enum { SAVE_KEY = 's', STATS_KEY = 'i', DEVICES_KEY = 'd' };

/* In a narrower window, the statistics would hide the image. */
enum { MIN_WIDTH_FOR_STATS = 320 };

bool preview_connect(PreviewWindow *preview, bool is_required, Error *error)
{
    *preview = (PreviewWindow){window_connect(error), .is_required = is_required, .timeline = -1.0};
    return preview->window || !is_required || error_set(error, "--window: %s", error->message);
}

static size_t get_image_bytes(ImageSize size)
{
    return 4 * (size_t)size.width * size.height;
}

/* False if out of memory; the buffers are then unchanged. */
static bool resize_buffers(PreviewWindow *preview, ImageSize size, bool keeps_image)
{
    if (image_size_equals(size, preview->size))
        return true;
    uint8_t *front = calloc(get_image_bytes(size), 1), *back = malloc(get_image_bytes(size));
    if (front && back && keeps_image)
        resample_nearest(preview->front_buffer, preview->size, front, size);
    free(front && back ? preview->front_buffer : front);
    free(front && back ? preview->back_buffer : back);
    if (!front || !back)
        return false;
    preview->front_buffer = front;
    preview->back_buffer = back;
    preview->size = size;
    return true;
}

bool preview_open(PreviewWindow *preview, tracer_sequence *sequence, Error *error)
{
    preview->sequence = sequence;
    if (!preview->window)
        return true;
    const SequenceStatus status = sequence_get_status(sequence);
    const ImageSize size = {status.width, status.height};
    preview->stops_on_navigation =
        status.frame_count == 1 && !status.has_named_output && status.kind != SCENE_KIND_BUDDHABROT;
    if ((resize_buffers(preview, size, false) || error_set_out_of_memory(error)) &&
        window_open(preview->window, size, error)) {
        preview->initial_size = window_get_size(preview->window);
        preview_present(preview, "0%");
        return true;
    }
    preview_close(preview);
    if (preview->is_required || status.is_interactive_only)
        return false;
    error_set(error, "continuing without a window: %s", error->message);
    sequence_report_message(sequence, TRACER_NOTICE, error->message);
    return true;
}

void preview_present(PreviewWindow *preview, const char *status)
{
    if (!preview->window)
        return;
    if (status)
        snprintf(preview->status, sizeof preview->status, "%s", status);
    const bool has_stats =
        !preview->hides_stats && window_get_size(preview->window).width >= MIN_WIDTH_FOR_STATS;
    char text[sizeof preview->stats_text + sizeof preview->error + NAME_MAX];
    snprintf(text, sizeof text, "%s%s%s", has_stats ? preview->stats_text : "",
             has_stats && preview->error[0] ? "\n" : "", preview->error);
    window_set_overlay(preview->window, text, has_stats ? preview->timeline : -1.0);

    const bool is_tinted = preview->shows_devices && preview->gpu_fractions;
    uint8_t *pixels =
        preview->has_alpha || is_tinted
            ? memcpy(preview->back_buffer, preview->front_buffer, get_image_bytes(preview->size))
            : preview->front_buffer;
    if (preview->has_alpha)
        overlay_composite_checkerboard(pixels, preview->size);
    if (is_tinted)
        overlay_tint_by_device(pixels, preview->size, preview->cell_size, preview->gpu_fractions);
    window_show_image(preview->window, pixels, preview->size);
    snprintf(text, sizeof text, "%s - %s%s%s - tracer",
             path_get_basename(sequence_get_status(preview->sequence).input), preview->frame_label,
             preview->status, preview->error[0] ? " - error" : "");
    window_set_title(preview->window, text);
}

void preview_show_error(PreviewWindow *preview, const Error *error)
{
    sequence_report_message(preview->sequence, TRACER_FAILURE, error->message);
    snprintf(preview->error, sizeof preview->error, "%s", error->message);
    preview_present(preview, nullptr);
}

/* Uses the first unused file name. */
static void save_screenshot(PreviewWindow *preview)
{
    const char *stem = path_get_basename(sequence_get_status(preview->sequence).input);
    char name[NAME_MAX + 32];
    unsigned number = 0;
    do
        snprintf(name, sizeof name, "%.*s-view-%u.png", (int)(path_get_extension(stem) - stem),
                 stem, ++number);
    while (faccessat(AT_FDCWD, name, F_OK, AT_SYMLINK_NOFOLLOW) == 0);
    Error error;
    if (sequence_write_image(preview->sequence, name, preview->front_buffer, preview->size.width,
                             preview->size.height, preview->displayed_samples, &error))
        puts(name);
    else
        preview_show_error(preview, &error);
    fflush(stdout);
}

static bool handle_key(PreviewWindow *preview, uint32_t key)
{
    if (key == SAVE_KEY)
        save_screenshot(preview);
    preview->hides_stats ^= key == STATS_KEY;
    preview->shows_devices ^= key == DEVICES_KEY;
    if (key == STATS_KEY || key == DEVICES_KEY)
        preview_present(preview, nullptr);
    return key == SAVE_KEY || key == STATS_KEY || key == DEVICES_KEY;
}

WindowEvent preview_poll_event(PreviewWindow *preview)
{
    WindowEvent event = preview->pending_event;
    preview->pending_event.kind = WINDOW_IDLE;
    if (!preview->window || event.kind != WINDOW_IDLE)
        return event;
    do
        event = window_poll_event(preview->window);
    while (event.kind == WINDOW_KEY && handle_key(preview, event.key));
    if (event.kind == WINDOW_CLOSED || event.kind == WINDOW_LOST)
        preview_close(preview);
    else if (event.kind == WINDOW_IDLE &&
             (preview->stops_on_navigation || preview->is_interactive) &&
             file_watch_poll(&preview->watch, sequence_get_status(preview->sequence).input,
                             sequence_get_status(preview->sequence).sources))
        event = (WindowEvent){WINDOW_KEY, .key = RELOAD_KEY};
    return event;
}

bool preview_process_events(PreviewWindow *preview)
{
    for (WindowEvent event; (event = preview_poll_event(preview)).kind != WINDOW_IDLE;) {
        if (preview->stops_on_navigation &&
            (event.kind == WINDOW_WHEEL || event.kind == WINDOW_DRAG || event.kind == WINDOW_PAN ||
             event.key == RELOAD_KEY))
            preview->pending_event = event;
        if (event.kind == WINDOW_CLOSED || preview_has_navigated(preview))
            return false;
    }
    return true;
}

bool preview_has_navigated(const PreviewWindow *preview)
{
    return preview->pending_event.kind != WINDOW_IDLE;
}

static void swap_buffers(PreviewWindow *preview)
{
    uint8_t *front = preview->front_buffer;
    preview->front_buffer = preview->back_buffer;
    preview->back_buffer = front;
}

void preview_capture(PreviewWindow *preview, tracer_render *job, bool is_finished)
{
    if (!preview->window)
        return;
    const bool is_composited = !is_finished && preview->has_previous_image;
    ImageSize size;
    tracer_render_size(job, &size.width, &size.height);
    if (!resize_buffers(preview, size, is_composited))
        return;
    const RenderStatus status = render_get_status(job);
    preview->cell_size = (ImageSize){status.cell_width, status.cell_height};
    free(preview->gpu_fractions);
    preview->gpu_fractions = render_get_gpu_fractions(job);
    preview->displayed_samples = status.samples;
    preview->has_alpha = status.has_transparency;
    overlay_format_stats(&status, preview->stats_text, sizeof preview->stats_text);
    tracer_render_read_srgb(job, preview->back_buffer, 4);
    if (is_composited)
        composite_tiles(preview->back_buffer, preview->front_buffer, preview->size,
                        preview->cell_size);
    else
        swap_buffers(preview);
    preview->has_previous_image |= is_finished;
    preview->displayed_progress = 0.0;
}

static void refresh_preview(PreviewWindow *preview, tracer_render *job, double progress)
{
    char percent[16];
    snprintf(percent, sizeof percent, "%d%%", (int)(100.0 * progress));
    preview->refresh_time = clock_get_seconds();
    preview_capture(preview, job, progress == 1.0);
    preview_present(preview, percent);
    preview->refresh_seconds = clock_get_seconds() - preview->refresh_time;
}

static bool is_refresh_due(const PreviewWindow *preview, double duty_cycle)
{
    return preview->window &&
           clock_get_seconds() >= preview->refresh_time + preview->refresh_seconds / duty_cycle;
}

void preview_update_progress(PreviewWindow *preview, tracer_render *job)
{
    if (!is_refresh_due(preview,
                        preview->is_interactive ? INTERACTIVE_DUTY_CYCLE : STATIC_DUTY_CYCLE))
        return;
    double progress = tracer_render_progress(job);
    if (progress != preview->displayed_progress)
        refresh_preview(preview, job, progress);
    preview->displayed_progress = progress;
}

void preview_set_frame_label(PreviewWindow *preview, uint32_t number)
{
    snprintf(preview->frame_label, sizeof preview->frame_label, "frame %u - ", number);
}

void preview_update_frame(PreviewWindow *preview, tracer_render *job, uint32_t number)
{
    if (!preview->window || sequence_get_status(preview->sequence).frame_count == 1)
        return;
    preview_set_frame_label(preview, number);
    if (is_refresh_due(preview, INTERACTIVE_DUTY_CYCLE))
        refresh_preview(preview, job, 1.0);
}

void preview_show_final(PreviewWindow *preview)
{
    if (!preview->window)
        return;
    preview_capture(preview, sequence_get_status(preview->sequence).last_render, true);
    preview_present(preview, "done");
}

void preview_reproject(PreviewWindow *preview, double scale, ImageOffset shift)
{
    if (!preview->window)
        return;
    reproject_image(preview->front_buffer, preview->back_buffer, preview->size, scale, shift);
    swap_buffers(preview);
    preview->has_previous_image = true;
    preview_present(preview, "0%");
}

void preview_close(PreviewWindow *preview)
{
    window_close(preview->window);
    free(preview->front_buffer);
    free(preview->back_buffer);
    free(preview->gpu_fractions);
    preview->window = nullptr;
    preview->front_buffer = preview->back_buffer = nullptr;
    preview->gpu_fractions = nullptr;
}
