/* Each frame is started, finished (which spawns its writer thread) and retired, in frame order. */
#include "sequence/frame_pipeline.h"

#include "sequence/resume.h"
#include "sequence/simulate_only.h"
#include "sequence/trajectory_writer.h"
#include "sequence/video_writer.h"
#include "util/clock.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

/* A frame that is being written holds its film, its image and the encoder's copies. */
static constexpr double WRITER_BYTES_PER_PIXEL = 40.0;
static constexpr double MAX_WRITER_BYTES = 4e9;

static constexpr double POLL_SECONDS = 1.0 / 30.0;

typedef struct FrameSlot {
    FrameSequence *sequence;
    VideoWriter *videos;
    Frame frame;

    pthread_t writer;
    bool is_complete, has_writer, write_failed;
    bool is_contiguous; /* all earlier frames were accepted */
} FrameSlot;

typedef struct FramePipeline {
    FrameSequence *sequence;
    FrameExecutor executor;
    DumpWriter trajectory;
    VideoWriter videos;
    Frame last_retired; /* retained for the final checkpoint */
    bool has_last_retired;
    double checkpoint_time;
    FrameSlot *ring;
    uint32_t capacity;
    uint32_t started_count, finished_count, retired_count;
    bool is_stopping, failed;
    Error *error;
} FramePipeline;

static uint32_t count_writers(const FrameSequence *sequence)
{
    double pixel_count = (double)frame_sequence_get_region(sequence).width *
                         frame_sequence_get_region(sequence).height;
    double max_writers = MAX_WRITER_BYTES / (WRITER_BYTES_PER_PIXEL * pixel_count);
    return (uint32_t)fmin(sequence->options->render.thread_count, max_writers);
}

static FrameSlot *get_slot(const FramePipeline *pipeline, uint32_t index)
{
    return &pipeline->ring[index % pipeline->capacity];
}

static void cancel_jobs(FramePipeline *pipeline)
{
    pipeline->is_stopping = true;
    for (uint32_t i = pipeline->started_count; i-- > pipeline->finished_count;) {
        Frame *frame = &get_slot(pipeline, i)->frame;
        frame->is_cancelled = true;
        if (frame->job)
            render_cancel(frame->job);
    }
}

/* Frames that have started still run to completion. */
static void record_error(FramePipeline *pipeline, const Error *error)
{
    if (!pipeline->failed)
        *pipeline->error = *error;
    pipeline->failed = true;
}

static void abort_with_error(FramePipeline *pipeline, const Error *error)
{
    record_error(pipeline, error);
    cancel_jobs(pipeline);
}

static bool can_start_frame(const FramePipeline *pipeline)
{
    const FrameExecutor *executor = &pipeline->executor;
    return !pipeline->is_stopping && !pipeline->failed &&
           !frame_sequence_is_cancelled(pipeline->sequence) &&
           pipeline->started_count < pipeline->sequence->frame_count &&
           pipeline->started_count - pipeline->finished_count < executor->max_in_flight &&
           pipeline->started_count - pipeline->retired_count < pipeline->capacity &&
           !(executor->is_busy && executor->is_busy(executor->context));
}

static void start_frames(FramePipeline *pipeline)
{
    FrameSequence *sequence = pipeline->sequence;
    while (can_start_frame(pipeline)) {
        Error error;
        FrameSlot *slot = get_slot(pipeline, pipeline->started_count);
        *slot = (FrameSlot){sequence, &pipeline->videos,
                            .frame.number = sequence->first_frame + pipeline->started_count};
        if (pipeline->executor.start(pipeline->executor.context, &slot->frame, &error))
            pipeline->started_count++;
        else
            record_error(pipeline, &error);
    }
}

static void *write_frame(void *context)
{
    FrameSlot *slot = context;
    slot->write_failed = !image_outputs_write(slot->sequence, &slot->frame, slot->is_complete);
    slot->write_failed |= !video_writer_add_frame(slot->videos, slot->sequence, &slot->frame);
    return nullptr;
}

static void start_writer(FrameSlot *slot)
{
    slot->has_writer = pthread_create(&slot->writer, nullptr, write_frame, slot) == 0;
    if (!slot->has_writer)
        write_frame(slot);
}

static void finish_frame(FramePipeline *pipeline)
{
    FrameSequence *sequence = pipeline->sequence;
    FrameSlot *slot = get_slot(pipeline, pipeline->finished_count);
    Frame *frame = &slot->frame;
    slot->is_contiguous = sequence->done_count == pipeline->finished_count++;
    RenderReport report;
    Error error;
    if (!pipeline->executor.finish(pipeline->executor.context, frame, &report, &error)) {
        abort_with_error(pipeline, &error);
        return;
    }
    double progress = frame->job ? render_get_progress(frame->job) : report.is_complete;
    bool is_accepted = sequence->frame_count > 1 ? report.is_complete && slot->is_contiguous
                                                 : progress > 0.0 && !sequence->discards_image;
    if (!is_accepted)
        return;
    slot->is_complete = report.is_complete;
    if (!dump_writer_add_frame(&pipeline->trajectory, sequence, frame, &error))
        abort_with_error(pipeline, &error);
    frame_sequence_add_report(sequence, &report, progress);
    if (sequence->outputs.count > 0)
        start_writer(slot);
    if (sequence->options->on_frame)
        sequence->options->on_frame(sequence->options->frame_context, frame->number,
                                    sequence->is_simulation_only ? nullptr : frame->job);
}

static bool try_join_writer(const FrameSlot *oldest, double timeout_seconds)
{
    struct timespec now; /* wall clock: ThreadSanitizer does not support pthread_clockjoin_np */
    timespec_get(&now, TIME_UTC);
    struct timespec deadline =
        clock_to_timespec((double)now.tv_sec + 1e-9 * (double)now.tv_nsec + timeout_seconds);
    return !oldest->has_writer || pthread_timedjoin_np(oldest->writer, nullptr, &deadline) == 0;
}

/* The sequence takes ownership of its last frame's job. */
static void release_frame(FramePipeline *pipeline, const Frame *frame)
{
    FrameSequence *sequence = pipeline->sequence;
    if (frame->job && frame->number + 1 == sequence->first_frame + sequence->frame_count)
        sequence->last_job = frame->job;
    else
        render_free(frame->job);
    free(frame->snapshot.sections[SNAPSHOT_BODIES].start);
    free(frame->storage);
}

static bool get_snapshot(const Frame *frame, FrameSnapshot *snapshot)
{
    *snapshot = frame->snapshot;
    return !frame->job || render_get_snapshot(frame->job, snapshot);
}

/* The job must be paused, and all earlier frames written. A failure stops the sequence, since
 * continuing would risk more work than the checkpoint interval allows. */
static void save_checkpoint(FramePipeline *pipeline, const Frame *frame)
{
    FrameSnapshot snapshot;
    Error error;
    if (get_snapshot(frame, &snapshot) &&
        !(frame_cache_sync(&pipeline->videos.cache, &error) &&
          resume_save_checkpoint(pipeline->sequence, frame->number,
                                 frame->job ? render_get_scene_hash(frame->job) : 0, &snapshot,
                                 &error)))
        abort_with_error(pipeline, &error);
    pipeline->checkpoint_time =
        clock_get_seconds() + pipeline->sequence->options->checkpoint_seconds;
}

static bool is_checkpoint_due(const FramePipeline *pipeline)
{
    return pipeline->sequence->options->checkpoint_path && !pipeline->is_stopping &&
           pipeline->finished_count < pipeline->started_count &&
           clock_get_seconds() >= pipeline->checkpoint_time;
}

static void save_checkpoint_when_paused(FramePipeline *pipeline)
{
    const Frame *oldest = &get_slot(pipeline, pipeline->finished_count)->frame;
    if (pipeline->retired_count < pipeline->finished_count ||
        (oldest->job && !render_pause(oldest->job, POLL_SECONDS)))
        return;
    save_checkpoint(pipeline, oldest);
    if (oldest->job)
        render_resume(oldest->job);
}

/* Blocks only if there is no job to wait for instead. */
static void retire_frames(FramePipeline *pipeline)
{
    FrameSequence *sequence = pipeline->sequence;
    double timeout_seconds =
        pipeline->finished_count == pipeline->started_count || is_checkpoint_due(pipeline)
            ? POLL_SECONDS
            : 0.0;
    while (pipeline->retired_count < pipeline->finished_count &&
           try_join_writer(get_slot(pipeline, pipeline->retired_count), timeout_seconds)) {
        const FrameSlot *oldest = get_slot(pipeline, pipeline->retired_count++);
        FrameSnapshot snapshot;
        if (sequence->options->checkpoint_path && oldest->is_contiguous &&
            !sequence->write_failed && get_snapshot(&oldest->frame, &snapshot)) {
            release_frame(pipeline, &pipeline->last_retired);
            pipeline->last_retired = oldest->frame;
            pipeline->has_last_retired = true;
        } else {
            release_frame(pipeline, &oldest->frame);
        }
        sequence->write_failed |= oldest->write_failed;
        timeout_seconds = 0.0;
    }
}

/* Returns the oldest frame's job, if it is still running. */
static RenderJob *poll_oldest_frame(FramePipeline *pipeline)
{
    if (pipeline->finished_count == pipeline->started_count)
        return nullptr;
    Frame *frame = &get_slot(pipeline, pipeline->finished_count)->frame;
    if (is_checkpoint_due(pipeline))
        save_checkpoint_when_paused(pipeline);
    if (is_checkpoint_due(pipeline) ||
        !pipeline->executor.wait(
            pipeline->executor.context, frame,
            fmin(POLL_SECONDS, pipeline->sequence->options->checkpoint_seconds)))
        return frame->job;
    finish_frame(pipeline);
    return nullptr;
}

static void report_progress(FramePipeline *pipeline, RenderJob *job)
{
    const FrameSequence *sequence = pipeline->sequence;
    const double progress =
        sequence->progress + (job ? render_get_progress(job) / sequence->frame_count : 0.0);
    if (!pipeline->is_stopping &&
        (sequence->write_failed || !frame_sequence_report_progress(sequence, progress, job)))
        cancel_jobs(pipeline);
}

static bool process_frames(FramePipeline *pipeline)
{
    FrameSequence *sequence = pipeline->sequence;
    pipeline->started_count = pipeline->finished_count = pipeline->retired_count =
        sequence->resumed_count;
    pipeline->capacity = pipeline->executor.max_in_flight + count_writers(sequence);
    pipeline->checkpoint_time = clock_get_seconds() + sequence->options->checkpoint_seconds;
    pipeline->ring = calloc(pipeline->capacity, sizeof *pipeline->ring);
    if (!pipeline->ring)
        return error_set_out_of_memory(pipeline->error);
    start_frames(pipeline);
    if (!pipeline->failed)
        report_progress(pipeline, nullptr);
    while (pipeline->retired_count < pipeline->started_count) {
        RenderJob *running_job = poll_oldest_frame(pipeline);
        start_frames(pipeline);
        retire_frames(pipeline);
        report_progress(pipeline, running_job);
        start_frames(pipeline);
    }
    if (pipeline->has_last_retired)
        save_checkpoint(pipeline, &pipeline->last_retired);
    release_frame(pipeline, &pipeline->last_retired);
    free(pipeline->ring);
    frame_sequence_report_warnings(sequence, &sequence->report);
    return !pipeline->failed;
}

bool frame_pipeline_run(FrameSequence *sequence, FrameExecutor executor, Error *error)
{
    FramePipeline pipeline = {sequence, executor, .error = error};
    if (!resume_from_checkpoint(sequence, error) || !executor.open(executor.context, error) ||
        !dump_writer_open(&pipeline.trajectory, sequence, error))
        return false;
    bool ok = video_writer_open(&pipeline.videos, sequence, error) && process_frames(&pipeline);
    sequence->write_failed |= !video_writer_close(&pipeline.videos, sequence);
    return dump_writer_close(&pipeline.trajectory, sequence, error) && ok &&
           frame_sequence_collect_stats(sequence, error);
}

bool frame_pipeline_run_locally(FrameSequence *sequence, Error *error)
{
    const SequenceOptions *options = sequence->options;
    return sequence->is_simulation_only && !options->dump_path && !options->checkpoint_path
               ? simulate_frames(sequence, error)
               : frame_pipeline_run(sequence, local_executor_create(sequence), error);
}
