#include "mpi/counter_message.h"
#include "mpi/tile_protocol.h"
#include "mpi/tile_result.h"
#include "render/job.h"

#include <stdlib.h>

/* A rank already has its next tile when it finishes one. */
enum { MAX_TILES_IN_FLIGHT = 2 };

enum { REMAINING_TIME_DIVISOR = 8, MAX_TILE_GROWTH = 2, MIN_TILES_PER_RANK = 48 };
enum { FIRST_TILE_SAMPLES = 1 << 15, MAX_TILE_PIXELS = 1 << 20 };

/* Even the maximum leaves time for a checkpoint between mpirun's SIGTERM and its SIGKILL. */
static constexpr double MIN_TILE_SECONDS = 0.002;
static constexpr double MAX_TILE_SECONDS = 0.1;

typedef struct WorkerState {
    int pending_replies;
    double samples, seconds; /* exponentially decayed sums; 0 until the first reply */
    bool has_frame_header, has_counters, has_failed;
} WorkerState;

static double get_worker_rate(const WorkerState *worker)
{
    return worker->samples / fmax(worker->seconds, 1e-6);
}

/* The next tile may be far slower than the last, so its size is limited by the rank's recent
 * samples and by a fraction of the remaining time. */
static double compute_sample_budget(const WorkerState *worker, RenderJob *job)
{
    if (worker->samples == 0.0)
        return FIRST_TILE_SAMPLES;
    double seconds =
        fmin(fmax(job_estimate_iteration_seconds(job) / REMAINING_TIME_DIVISOR, MIN_TILE_SECONDS),
             MAX_TILE_SECONDS);
    return fmin(get_worker_rate(worker) * seconds, MAX_TILE_GROWTH * worker->samples);
}

static void send_frame_begin(TileCoordinator *coordinator, int rank, RenderJob *job)
{
    const FrameBeginHeader header = {job->film.grid.cell_width, job->film.grid.cell_height};
    const ByteRange bodies = job_get_workload_section(job, SNAPSHOT_BODIES);
    Message *message =
        message_create(TAG_FRAME_BEGIN, &header, sizeof header, sizeof header + bodies.size);
    if (bodies.size > 0)
        memcpy(message->body + sizeof header, bodies.start, bodies.size);
    cluster_send(coordinator->cluster, rank, message);
    coordinator->workers[rank].has_frame_header = true;
}

/* Lets all ranks prepare the scene concurrently. */
static void broadcast_frame_begin(void *context, RenderJob *job)
{
    TileCoordinator *coordinator = context;
    for (int rank = 1; rank < coordinator->rank_count; rank++)
        send_frame_begin(coordinator, rank, job);
}

static void dispatch_to_rank(TileCoordinator *coordinator, int rank, RenderJob *job)
{
    WorkerState *worker = &coordinator->workers[rank];
    while (!worker->has_failed &&
           worker->pending_replies < (worker->samples > 0.0 ? MAX_TILES_IN_FLIGHT : 1)) {
        Tile tile;
        if (!tile_queue_take_cells(
                &job->queue,
                fmin(compute_sample_budget(worker, job), coordinator->max_tile_samples),
                MAX_TILE_PIXELS, &tile))
            return;
        if (!worker->has_frame_header)
            send_frame_begin(coordinator, rank, job);
        cluster_send(coordinator->cluster, rank,
                     message_create(TAG_RENDER_TILE, &tile, sizeof tile, sizeof tile));
        worker->pending_replies++;
        worker->has_counters = job->ops->add_counters != nullptr;
        coordinator->dispatched_tile_count++;
    }
}

static void handle_reply(TileCoordinator *coordinator, Message *reply, RenderJob *job)
{
    WorkerState *worker = &coordinator->workers[reply->source];
    worker->pending_replies--;
    coordinator->bytes_received += reply->size;
    if (reply->tag == TAG_TILE_RESULT) {
        TileResult *result = (TileResult *)reply->body;
        result->tile.sums = result->sums;
        job_merge_tile(job, &result->tile, result->counts, result->is_from_gpu ? 0.0 : -1.0);
        worker->samples = 0.75 * worker->samples + tile_count_samples(&result->tile);
        worker->seconds = 0.75 * worker->seconds + result->seconds;
    } else if (reply->tag == TAG_COUNTERS) {
        counter_message_decode(
            reply, job_get_workload_section(job, SNAPSHOT_COUNTERS).size / sizeof(uint64_t),
            job->ops->add_counters, job->frame_state);
    } else {
        Error error;
        error_set(&error, "rank %d: %s", reply->source, reply->body);
        job_set_error(job, &error);
        *worker = (WorkerState){.has_failed = true};
    }
}

/* Returns whether any reply is pending. */
static bool dispatch_to_all_ranks(TileCoordinator *coordinator, RenderJob *job)
{
    bool has_pending = false;
    double rate = 0.0;
    for (int rank = 1; rank < coordinator->rank_count; rank++) {
        WorkerState *worker = &coordinator->workers[rank];
        dispatch_to_rank(coordinator, rank, job);
        if (worker->pending_replies == 0 && worker->has_counters) {
            cluster_send(coordinator->cluster, rank,
                         message_create(TAG_GATHER_COUNTERS, nullptr, 0, 0));
            worker->pending_replies++;
            worker->has_counters = false;
        }
        has_pending |= worker->pending_replies > 0;
        rate += get_worker_rate(worker);
    }
    job->remote_rate = rate;
    return has_pending;
}

static void dispatch_tiles(void *context, RenderJob *job)
{
    TileCoordinator *coordinator = context;
    /* A rate measured on an empty region would otherwise claim most of the image. */
    coordinator->max_tile_samples = fmax((double)tile_queue_count_available(&job->queue) /
                                             coordinator->rank_count / MIN_TILES_PER_RANK,
                                         FIRST_TILE_SAMPLES);
    while (dispatch_to_all_ranks(coordinator, job)) {
        Message *reply = cluster_receive_reply(coordinator->cluster, INFINITY);
        handle_reply(coordinator, reply, job);
        free(reply);
    }
}

bool tile_coordinator_init(TileCoordinator *coordinator, Cluster *cluster, int rank_count,
                           bool has_bodies)
{
    *coordinator =
        (TileCoordinator){{coordinator, .begin_frame = has_bodies ? nullptr : broadcast_frame_begin,
                           .dispatch_tiles = dispatch_tiles},
                          cluster,
                          rank_count,
                          .workers = calloc((size_t)rank_count, sizeof(WorkerState))};
    return coordinator->workers != nullptr;
}

void tile_coordinator_free(TileCoordinator *coordinator)
{
    free(coordinator->workers);
}
