/* Displays render jobs in a window. Without a window, every call does nothing. */
#pragma once

#include "api/internal.h"
#include "viewer/file_watch.h"
#include "viewer/window/window.h"

/* Also synthesised when one of the scene's files changes. */
enum { RELOAD_KEY = 'l' };

typedef struct PreviewWindow {
    AppWindow *window;
    tracer_sequence *sequence; /* nullptr until preview_open */
    bool is_required;
    ImageSize size, initial_size;        /* of the image, and of the window when opened */
    uint8_t *front_buffer, *back_buffer; /* RGBA8 images of `size` */
    ImageSize cell_size;                 /* of the job last captured */
    float *gpu_fractions;                /* of its cells; or nullptr */
    double displayed_samples;
    char frame_label[32], status[32], stats_text[400];
    char error[sizeof(Error)]; /* shown until it is cleared */
    double timeline;           /* playback position from 0 to 1; negative for a single frame */
    bool hides_stats, shows_devices;
    bool has_alpha; /* the background may be transparent */

    double displayed_progress, refresh_time, refresh_seconds;
    bool has_previous_image;   /* shown where the next job has no tiles yet */
    bool stops_on_navigation;  /* navigation stops the sequence and starts the viewer */
    bool is_interactive;       /* the user is waiting for every refresh */
    WindowEvent pending_event; /* that stopped the sequence, until it is polled */
    FileWatch watch;
} PreviewWindow;

/* These two fail only if `is_required` or the sequence needs a window; otherwise rendering
 * continues without one. The sequence must outlive the preview. */
bool preview_connect(PreviewWindow *preview, bool is_required, Error *error);
bool preview_open(PreviewWindow *preview, tracer_sequence *sequence, Error *error);

/* Call either many times per second. Both handle the keys that only affect the display. The second
 * is for a running sequence, and returns false once the user has closed the window or navigated. */
WindowEvent preview_poll_event(PreviewWindow *preview);
bool preview_process_events(PreviewWindow *preview);
bool preview_has_navigated(const PreviewWindow *preview);

/* Reads the job's image. An unfinished one is composited over the previous image. */
void preview_capture(PreviewWindow *preview, tracer_render *job, bool is_finished);

/* Shows the captured image. `status` goes in the title; nullptr keeps the previous status. */
void preview_present(PreviewWindow *preview, const char *status);

/* Each captures and presents, if a refresh is due. */
void preview_update_progress(PreviewWindow *preview, tracer_render *job);
void preview_update_frame(PreviewWindow *preview, tracer_render *job, uint32_t number);

void preview_show_final(PreviewWindow *preview);

void preview_set_frame_label(PreviewWindow *preview, uint32_t number);

/* Applies reproject_image to the displayed image, ahead of a new job. */
void preview_reproject(PreviewWindow *preview, double scale, ImageOffset shift);

/* Also passes it to the message callback. */
void preview_show_error(PreviewWindow *preview, const Error *error);

void preview_close(PreviewWindow *preview);
