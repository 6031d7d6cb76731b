/* Each tile from rank 0 is one iteration of this rank's job, divided among its local devices. */
#include "mpi/counter_message.h"
#include "mpi/tile_protocol.h"
#include "mpi/tile_result.h"
#include "render/workers.h"
#include "util/clock.h"

#include <stdlib.h>

static void send_tile_result(TileWorker *worker, RenderJob *job)
{
    const RenderReport *report = &job->report, *start_report = &worker->start_report;
    const TileResult header = {worker->tile,
                               {report->rays - start_report->rays,
                                report->dropped_samples - start_report->dropped_samples},
                               clock_get_seconds() -
                                   fmax(worker->tile_start_time, job->first_sample_time),
                               report->gpu_samples - start_report->gpu_samples >
                                   report->cpu_samples - start_report->cpu_samples};
    const size_t size =
        (size_t)tile_count_pixels(&worker->tile) * job->film.channel_count * sizeof(uint64_t);
    Message *reply = message_create(TAG_TILE_RESULT, &header, sizeof header, sizeof header + size);
    worker->tile.sums = ((TileResult *)reply->body)->sums;
    film_extract_tile(&job->film, &worker->tile);
    worker->tile = (Tile){};
    cluster_send(worker->cluster, 0, reply);
}

static void send_counters(TileWorker *worker, RenderJob *job)
{
    cpu_worker_flush(job);
    const ByteRange counters = job_get_workload_section(job, SNAPSHOT_COUNTERS);
    cluster_send(worker->cluster, 0,
                 counter_message_encode(counters.start, counters.size / sizeof(uint64_t)));
    memset(counters.start, 0, counters.size);
}

static void begin_tile(TileWorker *worker, RenderJob *job, const Tile *tile)
{
    worker->tile = *tile;
    worker->tile_start_time = clock_get_seconds();
    worker->start_report = job->report;
    job->future_samples = (double)job->film.grid.width * job->film.grid.height *
                          job->layout.samples / worker->rank_count;
    tile_queue_fill_from_tile(&job->queue, tile);
}

static bool plan_iteration(void *context, RenderJob *job)
{
    TileWorker *worker = context;
    if (job->cancelled)
        return false;
    if (worker->tile.sample_count > 0)
        send_tile_result(worker, job);
    while (worker->tile.sample_count == 0 && !worker->is_shut_down) {
        Message *command = cluster_receive_command(worker->cluster, INFINITY);
        if (command->tag == TAG_RENDER_TILE)
            begin_tile(worker, job, (const Tile *)command->body);
        else if (command->tag == TAG_GATHER_COUNTERS)
            send_counters(worker, job);
        else
            worker->is_shut_down = true;
        free(command);
    }
    return !worker->is_shut_down;
}

void tile_worker_init(TileWorker *worker, Cluster *cluster, int rank_count)
{
    *worker =
        (TileWorker){{worker, .plan_iteration = plan_iteration}, cluster, .rank_count = rank_count};
}
