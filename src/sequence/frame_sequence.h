/* The requested frames of one input file in one render mode, from loading to completion. */
#pragma once

#include "sequence/checkpoint.h"
#include "sequence/output_path.h"
#include "sequence/sequence_options.h"
#include "sequence/warning_log.h"

#include <limits.h>

enum { DUMP_OUTPUT_INDEX = MAX_OUTPUTS };

typedef struct ImageOutputs {
    char patterns[MAX_OUTPUTS][PATH_MAX];
    FrameNumberField number_fields[MAX_OUTPUTS];
    int count;
    bool is_default;
    InputHash input_hash; /* recorded in a default output */
} ImageOutputs;

typedef struct FrameSequence {
    const SequenceOptions *options;
    Renderer *renderer;
    Scene *scene;
    bool is_read_as_0_1; /* see LoadOptions */
    SourceSet sources;
    WarningLog warning_log;
    ImageOutputs outputs;
    uint32_t first_frame, frame_count;

    bool is_open_ended;       /* frame_count is an estimate until the last frame is read */
    bool is_simulation_only;  /* no images are rendered */
    bool is_interactive_only; /* played in a window, with no output files */
    bool is_worker;           /* renders for rank 0, and writes nothing */
    const struct RemoteTileHooks *remote_hooks; /* or nullptr */
    RenderContext *context;
    RenderJob *last_job; /* of the last frame, once the sequence has reached it */

    Checkpoint resumed;
    uint32_t scene_hash, settings_hash, resumed_count;

    /* Over the accepted frames, including resumed ones. The report holds totals, but the latest
     * frame's stats. */
    uint32_t done_count;
    double progress;
    RenderReport report;
    FrameStats simulation_stats; /* valid after the last frame */
    bool write_failed;
    bool discards_image; /* a single frame is not written when it ends */
    /* Each is empty unless its output was redirected. */
    char partial_paths[DUMP_OUTPUT_INDEX + 1][PATH_MAX];

    double start_time, load_seconds, first_sample_time;
} FrameSequence;

/* Opens the renderer, unless it is open. Zero-initialise `sequence` with its `options`, which must
 * outlive it, and call frame_sequence_close even if a step fails. */
bool frame_sequence_open(FrameSequence *sequence, Error *error);

/* Opens the renderer, loads the input unless there is a scene, and resolves the frame range and the
 * mode. */
bool frame_sequence_load(FrameSequence *sequence, Error *error);

static inline bool frame_sequence_is_simulated(const FrameSequence *sequence)
{
    return sequence->scene->bodies.source != nullptr;
}

static inline bool frame_sequence_is_cancelled(const FrameSequence *sequence)
{
    return *sequence->options->is_cancelled;
}

/* Whether a time or noise limit may end an image before its sample count is reached. */
static inline bool frame_sequence_has_early_stop(const FrameSequence *sequence)
{
    return sequence->options->params.time_limit > 0.0 ||
           sequence->options->params.noise_threshold > 0.0;
}

/* The region of each image that is rendered. */
static inline Rectangle frame_sequence_get_region(const FrameSequence *sequence)
{
    const Rectangle crop = sequence->options->params.crop;
    return crop.width ? crop : (Rectangle){0, 0, sequence->scene->width, sequence->scene->height};
}

[[gnu::format(printf, 3, 4)]]
/* Both pass a message to the caller. The second returns false. */
void frame_sequence_report(const FrameSequence *sequence, tracer_severity severity,
                           const char *format, ...);
bool frame_sequence_report_error(const FrameSequence *sequence, const Error *error);

/* False if the caller asks to stop. `job` is the oldest running job, or nullptr. */
bool frame_sequence_report_progress(const FrameSequence *sequence, double progress, RenderJob *job);

/* Reports the lines of `warnings` that no earlier frame had. A worker reports nothing. */
void frame_sequence_report_scene_warnings(FrameSequence *sequence, const char *warnings);

/* Loads another copy of the input, at a trajectory's frame `number`, and reports its new warnings.
 */
Scene *frame_sequence_load_scene(FrameSequence *sequence, uint32_t number, Error *error);

/* Scans an open-ended trajectory to make frame_count exact. */
bool frame_sequence_count_frames(FrameSequence *sequence, Error *error);

/* Does nothing if there is a context. */
bool frame_sequence_open_context(FrameSequence *sequence, Error *error);

/* Call for each frame in order. For a trajectory it waits until the frame is read. */
RenderJob *frame_sequence_start_job(FrameSequence *sequence, uint32_t number, Error *error);

/* Fills `simulation_stats`. Call while no job is running. */
bool frame_sequence_collect_stats(FrameSequence *sequence, Error *error);

/* Adds a frame that has just ended to the totals. */
void frame_sequence_add_report(FrameSequence *sequence, const RenderReport *frame,
                               double frame_progress);

void frame_sequence_report_warnings(const FrameSequence *sequence, const RenderReport *report);

/* Mean samples per pixel over the images. */
double frame_sequence_get_samples(const FrameSequence *sequence);

/* 0 unless several frames were rendered. */
double frame_sequence_get_frame_rate(const FrameSequence *sequence);

void frame_sequence_close(FrameSequence *sequence);
