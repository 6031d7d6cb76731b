#include "api/sequence.h"

#include "demos/buddhabrot/buddhabrot_workload.h"
#include "demos/mandelbrot/mandelbrot_workload.h"
#include "mpi/ranks.h"
#include "mpi/worker.h"
#include "sequence/frame_pipeline.h"
#include "sequence/image_writer.h"
#include "util/clock.h"

#include <signal.h>
#include <stdlib.h>

static void forward_message(void *context, tracer_severity severity, const char *message)
{
    tracer_sequence *sequence = context;
    const SequenceOptions *caller = &sequence->settings->options;
    pthread_mutex_lock(&sequence->message_lock);
    if (severity == TRACER_FAILURE && !sequence->first_failure.message[0])
        error_set(&sequence->first_failure, "%s", message);
    caller->on_message(caller->message_context, severity, message);
    pthread_mutex_unlock(&sequence->message_lock);
}

tracer_sequence *tracer_sequence_create(const char *path, const tracer_settings *settings,
                                        tracer_error *error)
{
    if (!CHECK_NOT_NULL(path, error))
        return nullptr;
    tracer_sequence *sequence = calloc(1, sizeof *sequence);
    if (!sequence) {
        error_set_out_of_memory(error);
        return nullptr;
    }
    pthread_mutex_init(&sequence->message_lock, nullptr);
    SequenceOptions *options = &sequence->options;
    sequence->frames.options = options;
    sequence->settings = settings_copy(settings, error);
    *options = settings_get_options(sequence->settings);
    options->input = sequence->input = strdup(path);
    options->is_cancelled = &sequence->is_cancelled;
    options->on_message = forward_message;
    options->message_context = sequence;
    if (sequence->settings && (sequence->input || error_set_out_of_memory(error)) &&
        resolve_options(options, error))
        return sequence;
    tracer_sequence_free(sequence);
    return nullptr;
}

tracer_sequence *tracer_sequence_create_from_scene(tracer_scene *scene,
                                                   const tracer_settings *settings,
                                                   tracer_error *error)
{
    tracer_sequence *sequence =
        CHECK_NOT_NULL(scene, error) ? tracer_sequence_create("scene", settings, error) : nullptr;
    if (!sequence)
        return nullptr;
    sequence->scene = scene;
    sequence->options.render = *renderer_get_options(scene->renderer);
    /* The scene's context renders every frame. */
    sequence->options.discard_images |= sequence->options.no_output;
    return sequence;
}

void tracer_sequence_set_progress_callback(tracer_sequence *sequence,
                                           tracer_progress_callback *callback, void *context)
{
    if (!sequence)
        return;
    sequence->options.on_progress = callback;
    sequence->options.progress_context = context;
}

void tracer_sequence_set_frame_callback(tracer_sequence *sequence, tracer_frame_callback *callback,
                                        void *context)
{
    if (!sequence)
        return;
    sequence->options.on_frame = callback;
    sequence->options.frame_context = context;
}

static bool borrow_scene(tracer_sequence *sequence, Error *error)
{
    if (!tracer_scene_commit(sequence->scene, error))
        return false;
    FrameSequence *frames = &sequence->frames;
    frames->renderer = sequence->scene->renderer;
    frames->scene = sequence->scene->scene;
    frames->context = sequence->scene->context;
    return !frame_sequence_is_simulated(frames) ||
           !(sequence->options.dump_path || sequence->options.checkpoint_path) ||
           error_set(
               error,
               "a simulation's dump or checkpoint needs tracer_sequence_create with its file");
}

static bool load_sequence(tracer_sequence *sequence, Error *error)
{
    if (sequence->scene)
        return borrow_scene(sequence, error) && frame_sequence_load(&sequence->frames, error);
    if (!settings_use_ranks(sequence->settings))
        return frame_sequence_load(&sequence->frames, error);
    sequence->cluster = cluster_init(&sequence->rank_info, error);
    return sequence->cluster && ranks_load_sequence(sequence->cluster, &sequence->rank_info,
                                                    &sequence->frames, &sequence->options, error);
}

bool tracer_sequence_load(tracer_sequence *sequence, tracer_error *error)
{
    if (!CHECK_NOT_NULL(sequence, error))
        return false;
    if (sequence->state == SEQUENCE_LOAD_FAILED)
        return error_set(error, "%s has already failed to load", sequence->input);
    if (sequence->state == SEQUENCE_CREATED)
        sequence->state = load_sequence(sequence, error ? error : &(Error){})
                              ? SEQUENCE_LOADED
                              : SEQUENCE_LOAD_FAILED;
    return sequence->state != SEQUENCE_LOAD_FAILED;
}

/* SIGPIPE is blocked in this thread and the writer threads, so that a write to a closed pipe fails
 * whatever the program's signal disposition is. */
static bool run_sequence(tracer_sequence *sequence, Error *error)
{
    sigset_t pipe_signal, previous_mask;
    sigemptyset(&pipe_signal);
    sigaddset(&pipe_signal, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &pipe_signal, &previous_mask);
    FrameSequence *frames = &sequence->frames;
    const bool ok =
        sequence->cluster
            ? ranks_run_sequence(sequence->cluster, sequence->rank_info.rank_count, frames, error)
            : image_outputs_init(frames, error) && frame_pipeline_run_locally(frames, error);
    if (!sigismember(&previous_mask, SIGPIPE))
        sigtimedwait(&pipe_signal, nullptr, &(struct timespec){});
    pthread_sigmask(SIG_SETMASK, &previous_mask, nullptr);
    return ok;
}

bool tracer_sequence_run(tracer_sequence *sequence, tracer_error *error)
{
    if (!tracer_sequence_load(sequence, error))
        return false;
    if (sequence->state == SEQUENCE_STARTED)
        return error_set(error, "the sequence has already been run");
    if (sequence->scene && !tracer_scene_commit(sequence->scene, error))
        return false;
    sequence->state = SEQUENCE_STARTED;
    const bool ok = run_sequence(sequence, error ? error : &(Error){});
    sequence->total_seconds = clock_get_seconds() - sequence->frames.start_time;
    sequence->only_write_failed = ok && sequence->frames.write_failed;
    return sequence->only_write_failed ? error_set(error, "%s", sequence->first_failure.message)
                                       : ok;
}

void tracer_sequence_cancel(tracer_sequence *sequence)
{
    if (sequence)
        sequence->is_cancelled = true;
}

const char *tracer_sequence_get_output(tracer_sequence *sequence, size_t index)
{
    if (!sequence)
        return nullptr;
    const FrameSequence *frames = &sequence->frames;
    const char *partial_dump = frames->partial_paths[DUMP_OUTPUT_INDEX];
    if (sequence->options.dump_path && index-- == 0)
        return partial_dump[0] ? partial_dump : sequence->options.dump_path;
    if (index >= (size_t)frames->outputs.count)
        return nullptr;
    if (frames->partial_paths[index][0])
        return frames->partial_paths[index];
    if (frames->frame_count > 1)
        return frames->outputs.patterns[index];
    frame_pattern_format(frames->outputs.patterns[index], frames->outputs.number_fields[index],
                         frames->first_frame, sequence->output_path);
    return sequence->output_path;
}

void tracer_sequence_free(tracer_sequence *sequence)
{
    if (!sequence)
        return;
    if (sequence->leaks_devices || sequence->scene)
        sequence->frames.renderer = nullptr;
    if (sequence->scene) {
        sequence->frames.scene = nullptr;
        sequence->frames.context = nullptr;
    }
    if (sequence->cluster && sequence->state == SEQUENCE_LOADED && !sequence->frames.is_worker)
        shut_down_workers(sequence->cluster, 1, sequence->rank_info.rank_count);
    frame_sequence_close(&sequence->frames);
    if (sequence->cluster)
        cluster_finalize(sequence->cluster);
    pthread_mutex_destroy(&sequence->message_lock);
    tracer_settings_free(sequence->settings);
    free(sequence->input);
    free(sequence);
}

void sequence_set_client(tracer_sequence *sequence, SequenceClient client)
{
    SequenceOptions *options = &sequence->options;
    options->is_cancelled = client.is_cancelled;
    options->results_path = client.results_path;
    options->output_suffix = client.output_suffix;
    options->discard_images |= client.output_suffix && options->output_count == 0;
    options->render.preview = client.has_window;
    sequence->leaks_devices = client.leaks_devices;
}

bool sequence_wait_for_gpu(tracer_sequence *sequence, Error *error)
{
    return frame_sequence_open(&sequence->frames, error) &&
           renderer_has_gpu(sequence->frames.renderer, error);
}

SequenceStatus sequence_get_status(const tracer_sequence *sequence)
{
    const FrameSequence *frames = &sequence->frames;
    const SequenceOptions *options = &sequence->options;
    const Scene *scene = frames->scene;
    return (SequenceStatus){
        .input = options->input,
        .sources = scene->sources,
        .kind = scene->workload.ops == &MANDELBROT_WORKLOAD   ? SCENE_KIND_MANDELBROT
                : scene->workload.ops == &BUDDHABROT_WORKLOAD ? SCENE_KIND_BUDDHABROT
                                                              : SCENE_KIND_SHAPES,
        .scene_width = scene->width,
        .scene_height = scene->height,
        .scene_samples = scene->samples,
        .width = frame_sequence_get_region(frames).width,
        .height = frame_sequence_get_region(frames).height,
        .first_frame = frames->first_frame,
        .frame_count = frames->frame_count,
        .done_count = frames->done_count,
        .has_named_output =
            options->output_count > 0 || options->dump_path || options->checkpoint_path,
        .has_early_stop = frame_sequence_has_early_stop(frames),
        .is_simulation_only = frames->is_simulation_only,
        .is_interactive_only = frames->is_interactive_only,
        .is_cancelled = frame_sequence_is_cancelled(frames),
        .is_complete = frames->report.is_complete,
        .only_write_failed = sequence->only_write_failed,
        .progress = frames->progress,
        .samples = frame_sequence_get_samples(frames),
        .frame_rate = frame_sequence_get_frame_rate(frames),
        .build_seconds = frames->report.build_seconds,
        .render_seconds = frames->report.render_seconds,
        .total_seconds = sequence->total_seconds,
        .device = frames->report.device,
        .frame_summary = frames->report.stats.summary,
        .simulation_summary = frames->simulation_stats.summary,
        .last_render = frames->last_job};
}

void sequence_discard_image(tracer_sequence *sequence)
{
    sequence->frames.discards_image = true;
}

void sequence_report_message(const tracer_sequence *sequence, tracer_severity severity,
                             const char *message)
{
    frame_sequence_report(&sequence->frames, severity, "%s", message);
}

bool sequence_write_image(const tracer_sequence *sequence, const char *path, uint8_t *rgba,
                          uint32_t width, uint32_t height, double samples, Error *error)
{
    Image image = make_image_header(&sequence->frames, samples);
    image.width = width;
    image.height = height;
    image.srgb = rgba;
    image.has_alpha = true;
    return image_write(path, &image, error);
}

bool sequence_is_worker(const tracer_sequence *sequence)
{
    return sequence->frames.is_worker;
}

bool sequence_reduce_result(tracer_sequence *sequence, bool ok)
{
    return sequence->cluster ? cluster_verify_ranks(sequence->cluster, ok, 0, &(Error){}) : ok;
}
