#include "mpi/ranks.h"

#include "mpi/frame_executor.h"
#include "mpi/tile_protocol.h"
#include "mpi/worker.h"
#include "sequence/frame_pipeline.h"
#include "sequence/image_writer.h"
#include "sequence/resume.h"
#include "util/hash.h"

#include <stdio.h>
#include <stdlib.h>

/* Omits a simulation's scene: nodes' maths libraries may round its initial conditions differently,
 * and the bodies come from rank 0 anyway. */
static uint32_t hash_render_settings(const FrameSequence *sequence)
{
    const uint32_t counts[] = {sequence->first_frame,
                               sequence->frame_count,
                               sequence->scene->width,
                               sequence->scene->height,
                               sequence->scene->samples,
                               sequence->scene->bodies.count,
                               (uint32_t)sequence->options->output_count};
    return hash_bytes(frame_sequence_is_simulated(sequence)
                          ? 0
                          : render_hash_scene(resume_hash_options(sequence), sequence->scene),
                      counts, sizeof counts);
}

static bool run_tile_coordinator(Cluster *cluster, int rank_count, FrameSequence *sequence,
                                 Error *error)
{
    TileCoordinator coordinator;
    sequence->remote_hooks = &coordinator.hooks;
    bool ok = tile_coordinator_init(&coordinator, cluster, rank_count,
                                    frame_sequence_is_simulated(sequence))
                  ? frame_pipeline_run_locally(sequence, error)
                  : error_set_out_of_memory(error);
    sequence->remote_hooks = nullptr;
    frame_stats_add_metric(&sequence->report.stats, "tiles_dealt",
                           (double)coordinator.dispatched_tile_count);
    frame_stats_add_metric(&sequence->report.stats, "bytes_received",
                           (double)coordinator.bytes_received);
    tile_coordinator_free(&coordinator);
    return ok;
}

bool ranks_load_sequence(Cluster *cluster, const RankInfo *info, FrameSequence *sequence,
                         SequenceOptions *options, Error *error)
{
    if (!options->has_thread_count)
        options->render.thread_count = info->thread_count;
    options->render.local_rank = info->local_rank;
    options->render.local_rank_count = info->local_rank_count;
    sequence->is_worker = info->rank > 0;
    *error = (Error){};
    const bool is_ready = frame_sequence_load(sequence, error) &&
                          (!options->render.preview ||
                           error_set(error, "--window cannot be used with several ranks"));
    return cluster_verify_ranks(cluster, is_ready, is_ready ? hash_render_settings(sequence) : 0,
                                error);
}

bool ranks_run_sequence(Cluster *cluster, int rank_count, FrameSequence *sequence, Error *error)
{
    if (sequence->is_worker) {
        worker_run(cluster, rank_count, sequence);
        return true;
    }
    bool ok = image_outputs_init(sequence, error);
    if (ok && sequence->frame_count > 1 && !sequence->is_simulation_only) {
        ok = mpi_executor_run(cluster, rank_count, sequence, error);
    } else {
        ok = ok && run_tile_coordinator(cluster, rank_count, sequence, error);
        shut_down_workers(cluster, 1, rank_count);
    }
    char *device = sequence->report.device;
    snprintf(device + strlen(device), sizeof sequence->report.device - strlen(device), "; %d ranks",
             rank_count);
    frame_stats_add_metric(&sequence->report.stats, "ranks", rank_count);
    return ok;
}
