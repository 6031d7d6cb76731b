#include "mpi/worker.h"

#include "mpi/tile_protocol.h"
#include "sequence/image_writer.h"

#include <stdlib.h>

static constexpr double POLL_SECONDS = 0.02;

typedef struct RankWorker {
    Cluster *cluster;
    int rank_count;
    FrameSequence *sequence;
    bool is_shut_down;
} RankWorker;

/* Starts as if from a checkpoint with no samples. The message must outlive the job. */
static RenderJob *start_frame(FrameSequence *sequence, uint32_t number, FrameSnapshot snapshot,
                              Error *error)
{
    if (sequence->context && frame_sequence_is_simulated(sequence)) {
        render_context_close(sequence->context);
        sequence->context = nullptr;
    }
    sequence->resumed = (Checkpoint){.frame = number, .snapshot = snapshot};
    return frame_sequence_open_context(sequence, error)
               ? frame_sequence_start_job(sequence, number, error)
               : nullptr;
}

static ByteRange get_payload(Message *command, size_t header_size)
{
    return (ByteRange){command->size > header_size ? command->body + header_size : nullptr,
                       command->size - header_size};
}

static bool render_tiles(RankWorker *worker, Message *command, Error *error)
{
    const FrameBeginHeader *header = (const FrameBeginHeader *)command->body;
    TileWorker tile_worker;
    tile_worker_init(&tile_worker, worker->cluster, worker->rank_count);
    worker->sequence->remote_hooks = &tile_worker.hooks;
    RenderJob *job = start_frame(
        worker->sequence, worker->sequence->first_frame,
        (FrameSnapshot){header->cell_width, header->cell_height,
                        .sections[SNAPSHOT_BODIES] = get_payload(command, sizeof *header)},
        error);
    RenderReport report;
    bool ok = job && render_finish(job, &report, error);
    if (ok && report.warning[0])
        frame_sequence_report(worker->sequence, TRACER_WARNING, "%s", report.warning);
    render_free(job);
    worker->sequence->remote_hooks = nullptr;
    worker->is_shut_down = tile_worker.is_shut_down;
    return ok;
}

static bool send_frame_result(RankWorker *worker, RenderJob *job, FrameResult result, Error *error)
{
    char *bytes = nullptr;
    size_t size = 0;
    FILE *stream = open_memstream(&bytes, &size);
    if (!stream)
        return error_set_out_of_memory(error);
    bool ok = image_outputs_encode(worker->sequence, job, stream, result.sizes, error);
    ok = (fclose(stream) == 0 || error_set_out_of_memory(error)) && ok;
    if (ok) {
        Message *reply =
            message_create(TAG_FRAME_RESULT, &result, sizeof result, sizeof result + size);
        memcpy(reply->body + sizeof result, bytes, size);
        cluster_send(worker->cluster, 0, reply);
    }
    free(bytes);
    return ok;
}

/* While a frame renders, the only possible command is TAG_SHUTDOWN. */
static bool render_frame(RankWorker *worker, Message *command, Error *error)
{
    const RenderOptions *options = &worker->sequence->options->render;
    FrameResult result = {.number = ((const FrameHeader *)command->body)->number};
    RenderJob *job = start_frame(
        worker->sequence, result.number,
        (FrameSnapshot){options->tile_width, options->tile_height,
                        .sections[SNAPSHOT_BODIES] = get_payload(command, sizeof(FrameHeader))},
        error);
    if (job && scene_is_trajectory(worker->sequence->scene) && worker->sequence->scene->warnings)
        snprintf(result.scene_warnings, sizeof result.scene_warnings, "%s",
                 worker->sequence->scene->warnings);
    while (job && !worker->is_shut_down && !render_wait(job, POLL_SECONDS)) {
        Message *shutdown_message = cluster_receive_command(worker->cluster, 0.0);
        worker->is_shut_down = shutdown_message != nullptr;
        free(shutdown_message);
    }
    bool ok = job && (worker->is_shut_down || (render_finish(job, &result.report, error) &&
                                               send_frame_result(worker, job, result, error)));
    render_free(job);
    return ok;
}

void worker_run(Cluster *cluster, int rank_count, FrameSequence *sequence)
{
    RankWorker worker = {cluster, rank_count, .sequence = sequence};
    Error error;
    bool ok = image_outputs_init(sequence, &error), is_error_sent = false;
    while (!worker.is_shut_down) {
        Message *command = cluster_receive_command(cluster, INFINITY);
        if (command->tag == TAG_SHUTDOWN)
            worker.is_shut_down = true;
        else if (ok)
            ok = command->tag == TAG_FRAME_BEGIN ? render_tiles(&worker, command, &error)
                                                 : render_frame(&worker, command, &error);
        free(command);
        if (!ok && !is_error_sent)
            cluster_send(cluster, 0, message_create(TAG_ERROR, &error, sizeof error, sizeof error));
        is_error_sent = !ok;
    }
    cluster_send(cluster, 0, message_create(TAG_SHUTDOWN_ACK, nullptr, 0, 0));
}

void shut_down_workers(Cluster *cluster, int first_rank, int rank_count)
{
    for (int rank = first_rank; rank < rank_count; rank++)
        cluster_send(cluster, rank, message_create(TAG_SHUTDOWN, nullptr, 0, 0));
    for (int active_count = rank_count - first_rank; active_count > 0;) {
        Message *reply = cluster_receive_reply(cluster, INFINITY);
        active_count -= reply->tag == TAG_SHUTDOWN_ACK;
        free(reply);
    }
}
