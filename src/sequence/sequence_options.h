/* What a frame sequence renders and writes, and how it reports to its caller. */
#pragma once

#include "import/load.h"
#include "render/render.h"

#include <stdatomic.h>

enum { MAX_OUTPUTS = 16 };

/* As the end of a range: the scene's last frame. */
#define SEQUENCE_LAST_FRAME UINT32_MAX

typedef struct SequenceOptions {
    const char *input;
    const char *outputs[MAX_OUTPUTS];
    int output_count;
    const char *output_suffix; /* inserted before each output's extension; or nullptr */
    const char *dump_path, *checkpoint_path; /* each may be nullptr */
    const char *results_path; /* or nullptr; written by the caller, so no output may use it */
    double checkpoint_seconds, frame_rate;
    FrameParams params; /* for every frame */
    bool no_output, discard_images, has_frames;
    uint32_t first_frame, last_frame;
    RenderOptions render; /* with `preview`, the caller has a window */
    LoadOptions load;     /* except the seed and frame */
    bool has_thread_count, is_standalone;

    const atomic_bool *is_cancelled;
    tracer_message_callback *on_message;   /* called from any thread */
    tracer_progress_callback *on_progress; /* this and on_frame may be nullptr */
    tracer_frame_callback *on_frame;
    void *message_context, *progress_context, *frame_context;
} SequenceOptions;

static inline bool sequence_uses_default_output(const SequenceOptions *options)
{
    return options->output_count == 0 && !options->no_output && !options->discard_images &&
           !options->dump_path;
}
