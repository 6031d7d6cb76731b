/* A frame sequence under an MPI launcher. Every rank makes both calls. */
#pragma once

#include "mpi/cluster.h"
#include "sequence/frame_sequence.h"

/* frame_sequence_load, after adapting the sequence's `options` to this rank. All ranks return the
 * same result, and rank 0 has the error. */
bool ranks_load_sequence(Cluster *cluster, const RankInfo *info, FrameSequence *sequence,
                         SequenceOptions *options, Error *error);

/* Rank 0 distributes the tiles or frames, and writes the outputs. The other ranks return true. */
bool ranks_run_sequence(Cluster *cluster, int rank_count, FrameSequence *sequence, Error *error);
