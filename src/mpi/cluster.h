/* The ranks of an MPI job, and messages between rank 0 and the others. Waits sleep, because MPI's
 * own would spin on a core that could be rendering. Thread-safe. */
#pragma once

#include "util/error.h"

#include <stddef.h>
#include <stdint.h>

typedef struct Cluster Cluster;

typedef struct RankInfo {
    int rank, rank_count;
    int thread_count;                 /* the node's cores assigned to this rank */
    int local_rank, local_rank_count; /* among the ranks that see the same GPUs */
} RankInfo;

/* nullptr on failure, as when MPI is not installed. These two and the next are collective calls. */
Cluster *cluster_init(RankInfo *info, Error *error);
void cluster_finalize(Cluster *cluster);

/* Whether all ranks are ready and have the same `hash`. If not, rank 0 receives the error of the
 * lowest failing rank. */
bool cluster_verify_ranks(Cluster *cluster, bool is_ready, uint32_t hash, Error *error);

typedef enum MessageTag {
    /* To a worker. */
    TAG_FRAME_BEGIN, /* tiles of the frame follow */
    TAG_RENDER_TILE,
    TAG_GATHER_COUNTERS,
    TAG_RENDER_FRAME,
    TAG_SHUTDOWN,

    /* To the coordinator, rank 0, which may also be a worker. */
    TAG_TILE_RESULT,
    TAG_COUNTERS,
    TAG_FRAME_RESULT,
    TAG_ERROR, /* the worker then only waits for TAG_SHUTDOWN */
    TAG_SHUTDOWN_ACK,
} MessageTag;

typedef struct Message {
    MessageTag tag;
    int source;
    size_t size;
    alignas(16) char body[];
} Message;

/* Allocates a message with a body of `size` bytes and copies `header_size` bytes of `header` into
 * it. The caller frees it or passes it to cluster_send. Calls MPI_Abort if the allocation fails. */
Message *message_create(MessageTag tag, const void *header, size_t header_size, size_t size);

/* Frees the message. A large message blocks until it is received. */
void cluster_send(Cluster *cluster, int destination, Message *message);

/* nullptr on timeout. */
Message *cluster_receive_command(Cluster *cluster, double timeout_seconds);
Message *cluster_receive_reply(Cluster *cluster, double timeout_seconds);
