/* Only rank 0 steps a simulation, and sends its bodies with each frame, since it would diverge
 * between devices. */
#include "mpi/frame_executor.h"

#include "mpi/worker.h"
#include "sequence/frame_pipeline.h"
#include "util/memory.h"

#include <pthread.h>
#include <stdlib.h>

/* Frames that may be buffered behind a slow earlier frame. */
enum { MAX_FRAMES_PER_RANK = 4 };

typedef struct MpiExecutor {
    Cluster *cluster;
    int rank_count;
    FrameSequence *sequence;
    bool *is_rank_busy;
    Message **results; /* of the frames in flight, by number modulo `capacity` */
    uint32_t capacity;
    Message *error_reply; /* the first, after which no reply is awaited */

    FrameSequence worker_sequence; /* of rank 0's own worker; zero until the split */
    pthread_t worker_thread;
    bool has_worker;
} MpiExecutor;

/* The local worker takes ownership of the renderer and the other mutable state. The simulation gets
 * a separate renderer and scene, so that it never waits for one of that worker's frames. */
static bool split_sequence(FrameSequence *sequence, FrameSequence *worker_sequence, Error *error)
{
    *worker_sequence = *sequence;
    worker_sequence->is_worker = true;
    worker_sequence->resumed = (Checkpoint){};

    sequence->renderer = nullptr;
    if (!frame_sequence_is_simulated(sequence))
        return true;
    const RenderContextOptions context_options = {
        .retain_bodies = true,
        .skip_images = true,
        .resumed_bodies = sequence->resumed.snapshot.sections[SNAPSHOT_BODIES].start,
        .resumed_frame = sequence->resumed.frame};
    return (sequence->renderer = renderer_open(&sequence->options->render, error)) &&
           (sequence->scene = frame_sequence_load_scene(sequence, sequence->first_frame, error)) &&
           (sequence->context =
                render_context_open(sequence->renderer, sequence->scene, context_options, error));
}

static void merge_sequence(FrameSequence *sequence, FrameSequence *worker_sequence)
{
    render_context_close(worker_sequence->context);
    render_context_close(sequence->context);
    if (sequence->scene != worker_sequence->scene)
        scene_free(sequence->scene);
    renderer_close(sequence->renderer);
    sequence->context = nullptr;
    sequence->renderer = worker_sequence->renderer;

    sequence->scene = worker_sequence->scene;
}

static void *run_local_worker(void *context)
{
    MpiExecutor *executor = context;
    worker_run(executor->cluster, executor->rank_count, &executor->worker_sequence);
    return nullptr;
}

static bool start_local_worker(void *context, Error *error)
{
    MpiExecutor *executor = context;
    executor->has_worker =
        split_sequence(executor->sequence, &executor->worker_sequence, error) &&
        (pthread_create(&executor->worker_thread, nullptr, run_local_worker, executor) == 0 ||
         error_set(error, "a thread could not be started"));
    return executor->has_worker;
}

/* `rank_count` if there is none. */
static int find_idle_rank(const MpiExecutor *executor)
{
    int rank = 0;
    while (rank < executor->rank_count && executor->is_rank_busy[rank])
        rank++;
    return rank;
}

static bool are_all_ranks_busy(void *context)
{
    const MpiExecutor *executor = context;
    return find_idle_rank(executor) == executor->rank_count;
}

/* Steps the simulation to `frame`, and copies its bodies to `bodies` and, if needed, the frame. */
static bool step_simulation(const FrameSequence *sequence, Frame *frame, ByteRange bodies,
                            Error *error)
{
    RenderJob *job =
        render_context_start_job(sequence->context, (FrameParams){.number = frame->number}, error);
    RenderReport report;
    const bool ok = job && render_finish(job, &report, error);
    if (ok)
        memcpy(bodies.start, render_get_bodies(job), bodies.size);
    render_free(job);
    if (!ok || !(sequence->options->dump_path || sequence->options->checkpoint_path))
        return ok;
    bodies.start = array_copy(bodies.start, bodies.size, 1);
    frame->snapshot.sections[SNAPSHOT_BODIES] = bodies;
    return bodies.start || error_set_out_of_memory(error);
}

static bool dispatch_frame(void *context, Frame *frame, Error *error)
{
    MpiExecutor *executor = context;
    const FrameSequence *sequence = executor->sequence;
    const FrameHeader header = {frame->number};
    const size_t body_bytes =
        sequence->context ? sequence->scene->bodies.count * sizeof(BodyState) : 0;
    Message *command =
        message_create(TAG_RENDER_FRAME, &header, sizeof header, sizeof header + body_bytes);
    frame->snapshot.cell_width = sequence->options->render.tile_width;
    frame->snapshot.cell_height = sequence->options->render.tile_height;
    if (body_bytes > 0 &&
        !step_simulation(sequence, frame, (ByteRange){command->body + sizeof header, body_bytes},
                         error)) {
        free(command);
        return false;
    }
    const int rank = find_idle_rank(executor);
    executor->is_rank_busy[rank] = true;
    cluster_send(executor->cluster, rank, command);
    return true;
}

/* Returns after any frame's result, so that its rank is given the next frame at once. */
static bool receive_result(void *context, Frame *frame, double timeout_seconds)
{
    MpiExecutor *executor = context;
    if (frame->is_cancelled || executor->error_reply ||
        executor->results[frame->number % executor->capacity])
        return true;
    Message *reply = cluster_receive_reply(executor->cluster, timeout_seconds);
    if (reply && reply->tag == TAG_ERROR) {
        executor->error_reply = reply;
    } else if (reply) {
        executor->is_rank_busy[reply->source] = false;
        executor->results[((FrameResult *)reply->body)->number % executor->capacity] = reply;
    }
    return executor->error_reply || executor->results[frame->number % executor->capacity];
}

static bool take_result(void *context, Frame *frame, RenderReport *report, Error *error)
{
    MpiExecutor *executor = context;
    Message *reply = executor->results[frame->number % executor->capacity];
    executor->results[frame->number % executor->capacity] = nullptr;
    *report = (RenderReport){};
    if (!reply)
        return !executor->error_reply ||
               error_set(error, "rank %d: %s", executor->error_reply->source,
                         executor->error_reply->body);
    FrameResult *result = (FrameResult *)reply->body;
    char *bytes = (char *)(result + 1);
    for (int i = 0; i < executor->sequence->outputs.count; bytes += result->sizes[i++])
        frame->encoded[i] = (ByteRange){bytes, result->sizes[i]};
    frame->storage = reply;
    *report = result->report;
    report->stats.metric_count = 0; /* their names are pointers into another process */
    frame_sequence_report_scene_warnings(executor->sequence, result->scene_warnings);
    return true;
}

bool mpi_executor_run(Cluster *cluster, int rank_count, FrameSequence *sequence, Error *error)
{
    MpiExecutor executor = {cluster, rank_count, sequence,
                            .capacity = MAX_FRAMES_PER_RANK * (uint32_t)rank_count};
    executor.is_rank_busy = calloc((size_t)rank_count, sizeof(bool));
    executor.results = calloc(executor.capacity, sizeof(Message *));
    const bool ok =
        ((executor.is_rank_busy && executor.results) || error_set_out_of_memory(error)) &&
        frame_sequence_count_frames(sequence, error) &&
        frame_pipeline_run(sequence,
                           (FrameExecutor){&executor, executor.capacity, start_local_worker,
                                           are_all_ranks_busy, dispatch_frame, receive_result,
                                           take_result},
                           error);
    shut_down_workers(cluster, !executor.has_worker, rank_count);
    if (executor.has_worker)
        pthread_join(executor.worker_thread, nullptr);
    if (executor.worker_sequence.options)
        merge_sequence(sequence, &executor.worker_sequence);
    for (uint32_t i = 0; executor.results && i < executor.capacity; i++)
        free(executor.results[i]);
    free(executor.results);
    free(executor.is_rank_busy);
    free(executor.error_reply);
    return ok;
}
