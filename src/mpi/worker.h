/* A rank that renders the tiles or frames that rank 0 dispatches. */
#pragma once

#include "mpi/cluster.h"
#include "sequence/frame_sequence.h"

/* The body of TAG_RENDER_FRAME, followed by a simulation's bodies. */
typedef struct FrameHeader {
    alignas(16) uint32_t number;
} FrameHeader;

/* The body of TAG_FRAME_RESULT, followed by each output's encoded file, or raw frame for a
 * video. */
typedef struct FrameResult {
    uint32_t number;
    RenderReport report;
    size_t sizes[MAX_OUTPUTS];
    char scene_warnings[2048]; /* of a trajectory frame */
} FrameResult;

/* Returns after TAG_SHUTDOWN. */
void worker_run(Cluster *cluster, int rank_count, FrameSequence *sequence);

/* On rank 0: shuts down the ranks from `first_rank` on, and discards their remaining replies. */
void shut_down_workers(Cluster *cluster, int first_rank, int rank_count);
