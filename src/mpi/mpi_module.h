/* The functions of tracer-mpi.so. It is the only code that depends on the ABI of one MPI. */
#pragma once

#include "mpi/cluster.h"

/* MPI counts are ints, so message sizes are counted in blocks. */
enum { BLOCK_BYTES = 64 };

typedef enum Channel { CHANNEL_COMMAND, CHANNEL_REPLY } Channel;

typedef struct MpiModule {
    Cluster *(*init)(int expected_rank_count, RankInfo *info, Error *error);
    typeof(&cluster_finalize) finalize;
    typeof(&cluster_verify_ranks) verify_ranks;
    /* Sets message->source. */
    void (*send)(Cluster *cluster, int destination, Channel channel, Message *message,
                 size_t block_count);
    /* nullptr on timeout. */
    Message *(*receive)(Cluster *cluster, Channel channel, double timeout_seconds);
    /* Ends every rank. */
    void (*abort_out_of_memory)();
} MpiModule;
