#pragma once

#include "mpi/cluster.h"
#include "sequence/frame_sequence.h"

/* On rank 0: runs the frame pipeline with an executor that dispatches entire frames to the ranks,
 * itself included. Then shuts down the workers. */
bool mpi_executor_run(Cluster *cluster, int rank_count, FrameSequence *sequence, Error *error);
