#include "sequence/frame_sequence.h"

#include "sequence/resume.h"

#include "util/atomic_file.h"
#include "util/clock.h"
#include "util/path.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool frame_sequence_open(FrameSequence *sequence, Error *error)
{
    const SequenceOptions *options = sequence->options;
    if (sequence->start_time == 0.0)
        sequence->start_time = clock_get_seconds();
    if (!sequence->renderer)
        sequence->renderer = renderer_open(&options->render, error);
    return sequence->renderer &&
           (!options->params.denoise || renderer_open_denoiser(sequence->renderer, error));
}

void frame_sequence_report(const FrameSequence *sequence, tracer_severity severity,
                           const char *format, ...)
{
    char message[2 * PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    escape_control_bytes(message, sizeof message);
    sequence->options->on_message(sequence->options->message_context, severity, message);
}

bool frame_sequence_report_error(const FrameSequence *sequence, const Error *error)
{
    frame_sequence_report(sequence, TRACER_FAILURE, "%s", error->message);
    return false;
}

bool frame_sequence_report_progress(const FrameSequence *sequence, double progress, RenderJob *job)
{
    const SequenceOptions *options = sequence->options;
    return (!options->on_progress ||
            options->on_progress(options->progress_context, progress, job)) &&
           !frame_sequence_is_cancelled(sequence);
}

static bool resolve_frame_range(FrameSequence *sequence, Error *error)
{
    const SequenceOptions *options = sequence->options;
    const uint32_t first = options->first_frame, max_frame = scene_get_max_frame(sequence->scene);
    const bool has_last = options->last_frame != SEQUENCE_LAST_FRAME;
    const uint32_t last =
        has_last ? options->last_frame : max_u32(first, scene_get_last_frame(sequence->scene));
    if (first > max_frame || last > max_frame)
        return error_set(error, "%s has no frame %u; the last is %u", options->input,
                         first > max_frame ? first : last, max_frame);
    sequence->is_open_ended = !has_last && scene_is_trajectory(sequence->scene);
    sequence->first_frame = first;
    sequence->frame_count = sequence->is_open_ended ? 1 + (last > first) : last - first + 1;
    return true;
}

void frame_sequence_report_scene_warnings(FrameSequence *sequence, const char *warnings)
{
    if (sequence->is_worker)
        return;
    char *new_warnings = warning_log_select_new(&sequence->warning_log, warnings);
    report_warning_lines(new_warnings, sequence->options->on_message,
                         sequence->options->message_context);
    free(new_warnings);
}

Scene *frame_sequence_load_scene(FrameSequence *sequence, uint32_t number, Error *error)
{
    const SequenceOptions *options = sequence->options;
    LoadOptions load_options = options->load;
    load_options.seed = options->render.seed;
    load_options.frame = number;
    load_options.is_read_as_0_1 = sequence->is_read_as_0_1;
    const double start = clock_get_seconds();
    Scene *scene = scene_load(options->input, nullptr, &load_options,
                              renderer_get_thread_pool(sequence->renderer), error);
    sequence->load_seconds += clock_get_seconds() - start;
    if (scene)
        frame_sequence_report_scene_warnings(sequence, scene->warnings);
    return scene;
}

/* Fails if the dump, the results or one of the checkpoint's files is a source of the scene. */
static bool check_auxiliary_outputs(const FrameSequence *sequence, Error *error)
{
    const SequenceOptions *options = sequence->options;
    const char *const outputs[][2] = {{options->dump_path, ""},
                                      {options->results_path, ""},
                                      {options->checkpoint_path, ""},
                                      {options->checkpoint_path, ".part"},
                                      {options->checkpoint_path, ".frames"}};
    for (size_t i = 0; i < TR_COUNT_OF(outputs); i++) {
        if (!outputs[i][0])
            continue;
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s%s", outputs[i][0], outputs[i][1]);
        if (!source_set_check_output(&sequence->sources, path, error))
            return false;
    }
    return true;
}

static bool check_results_writable(const char *path, Error *error)
{
    return !path || (access(path, F_OK) == 0 ? path_check_writable(path, error)
                                             : atomic_file_check_writable(path, error));
}

static void select_mode(FrameSequence *sequence)
{
    const SequenceOptions *options = sequence->options;
    const bool is_simulated = frame_sequence_is_simulated(sequence),
               has_window = options->render.preview;
    const bool can_play =
        is_simulated || (!sequence->scene->workload.ops && sequence->frame_count > 1);
    sequence->is_interactive_only = can_play && has_window && options->output_count == 0 &&
                                    !options->dump_path && !options->checkpoint_path;
    sequence->is_simulation_only = is_simulated && !has_window && options->output_count == 0 &&
                                   !options->discard_images &&
                                   !sequence_uses_default_output(options);
}

bool frame_sequence_load(FrameSequence *sequence, Error *error)
{
    const SequenceOptions *options = sequence->options;
    if (!(sequence->is_worker || check_results_writable(options->results_path, error)) ||
        !frame_sequence_open(sequence, error))
        return false;
    if (!sequence->scene &&
        (sequence->scene = frame_sequence_load_scene(sequence, options->first_frame, error)))
        resume_select_scene(sequence);
    if (!sequence->scene ||
        !source_set_init(&sequence->sources, options->input, sequence->scene->sources, error) ||
        !(sequence->is_worker || check_auxiliary_outputs(sequence, error)) ||
        !resolve_frame_range(sequence, error))
        return false;
    select_mode(sequence);
    return true;
}

bool frame_sequence_count_frames(FrameSequence *sequence, Error *error)
{
    if (!sequence->is_open_ended)
        return true;
    Scene *scene = sequence->scene;
    if (!scene_seek(scene, &(FrameRequest){sequence->first_frame, .count_frames = true}, error) ||
        !scene_commit(scene, error))
        return false;
    frame_sequence_report_scene_warnings(sequence, scene->warnings);
    sequence->frame_count = scene_get_last_frame(scene) + 1 - sequence->first_frame;
    sequence->is_open_ended = false;
    return true;
}

bool frame_sequence_open_context(FrameSequence *sequence, Error *error)
{
    if (sequence->context)
        return true;
    RenderContextOptions context_options = {
        .no_preview = frame_sequence_is_simulated(sequence) && sequence->frame_count > 1,
        .retain_bodies =
            !sequence->is_worker && (sequence->options->dump_path ||
                                     sequence->options->checkpoint_path || sequence->remote_hooks),
        .skip_images = sequence->is_simulation_only,
        .resumed_bodies = sequence->resumed.snapshot.sections[SNAPSHOT_BODIES].start,
        .resumed_frame = sequence->resumed.frame};
    sequence->context =
        render_context_open(sequence->renderer, sequence->scene, context_options, error);
    return sequence->context != nullptr;
}

RenderJob *frame_sequence_start_job(FrameSequence *sequence, uint32_t number, Error *error)
{
    FrameParams params = sequence->options->params;
    if (sequence->is_worker && sequence->remote_hooks) /* rank 0 handles the other parameters */
        params = (FrameParams){.crop = params.crop};
    params.number = number;
    params.remote_hooks = sequence->remote_hooks;
    if (sequence->resumed.snapshot.cell_width && number == sequence->resumed.frame)
        params.snapshot = &sequence->resumed.snapshot;
    if (!scene_is_trajectory(sequence->scene))
        return render_context_start_job(sequence->context, params, error);
    const uint32_t hash_seed = resume_hash_options(sequence);
    params.hash_seed = sequence->options->checkpoint_path ? &hash_seed : nullptr;
    if (params.snapshot && !resume_validate_frame(sequence, error))
        return nullptr;
    RenderJob *job = render_context_start_job(sequence->context, params, error);
    if (!job)
        return nullptr;
    render_wait_until_loaded(job);
    frame_sequence_report_scene_warnings(sequence, sequence->scene->warnings);
    if (sequence->is_open_ended)
        sequence->frame_count =
            max_u32(number, scene_get_last_frame(sequence->scene)) + 1 - sequence->first_frame;
    return job;
}

bool frame_sequence_collect_stats(FrameSequence *sequence, Error *error)
{
    return !sequence->context ||
           render_context_get_stats(sequence->context, &sequence->simulation_stats, error);
}

void frame_sequence_add_report(FrameSequence *sequence, const RenderReport *frame,
                               double frame_progress)
{
    RenderReport *total = &sequence->report;
    double now = clock_get_seconds();
    /* Frames overlap, so the sum of their render times would overcount. */
    const uint32_t previous_count = sequence->done_count - sequence->resumed_count;
    if (previous_count == 0)
        sequence->first_sample_time = now - frame->render_seconds;
    if (!sequence->is_simulation_only)
        total->render_seconds = now - sequence->first_sample_time;
    sequence->progress = (sequence->done_count++ + frame_progress) / sequence->frame_count;
    total->is_complete = frame->is_complete && sequence->done_count == sequence->frame_count;
    total->samples += (frame->samples - total->samples) / (previous_count + 1);
    total->cpu_samples += frame->cpu_samples;
    total->gpu_samples += frame->gpu_samples;
    total->rays += frame->rays;
    total->dropped_samples += frame->dropped_samples;
    sequence->load_seconds += frame->load_seconds;
    total->build_seconds += frame->build_seconds;
    total->gpu_seconds += frame->gpu_seconds;
    total->stats = frame->stats;
    bool has_more_devices = strlen(frame->device) > strlen(total->device);
    if (has_more_devices)
        memcpy(total->device, frame->device, sizeof total->device);
    if (frame->warning[0])
        memcpy(total->warning, frame->warning, sizeof total->warning);
}

void frame_sequence_report_warnings(const FrameSequence *sequence, const RenderReport *report)
{
    if (report->warning[0])
        frame_sequence_report(sequence, TRACER_WARNING, "%s", report->warning);
    if (report->dropped_samples > 0)
        frame_sequence_report(sequence, TRACER_WARNING,
                              "dropped %" PRIu64 " samples that were not finite",
                              report->dropped_samples);
}

double frame_sequence_get_samples(const FrameSequence *sequence)
{
    if (sequence->is_simulation_only)
        return 0.0;
    return sequence->report.samples;
}

double frame_sequence_get_frame_rate(const FrameSequence *sequence)
{
    bool is_known = sequence->frame_count > 1 && sequence->report.render_seconds > 0.0;
    return is_known
               ? (sequence->done_count - sequence->resumed_count) / sequence->report.render_seconds
               : 0.0;
}

void frame_sequence_close(FrameSequence *sequence)
{
    render_free(sequence->last_job);
    source_set_free(&sequence->sources);
    render_context_close(sequence->context);
    scene_free(sequence->scene);
    checkpoint_free(&sequence->resumed);

    renderer_close(sequence->renderer);
}
