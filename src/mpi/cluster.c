/* Forwards communication to the MPI module, which cluster_init loads. */
#include "mpi/cluster.h"

#include "mpi/launcher.h"
#include "mpi/mpi_module.h"
#include "util/memory.h"
#include "util/module.h"

#include <stdlib.h>
#include <string.h>

static const MpiModule *module;

static bool load_mpi_module(Error *error)
{
    if (!TRACER_HAS_MPI)
        return error_set(error, "this build has no MPI; install libopenmpi-dev and build again");
    /* MPI_Init would end the process with a message of its own. */
    if (!launcher_connects_ranks())
        return error_set(error,
                         "srun started %d tasks without MPI support; use srun --mpi=pmix (or pmi2) "
                         "for one shared render",
                         launcher_get_rank_count());
    module = module_load("mpi", error);
    return module || error_set(error, "%s; install the MPI library that tracer was built with",
                               error->message);
}

Cluster *cluster_init(RankInfo *info, Error *error)
{
    if (load_mpi_module(error))
        return module->init(launcher_get_rank_count(), info, error);
    error_set(error, "%s, or give --alone for separate renders", error->message);
    return nullptr;
}

void cluster_finalize(Cluster *cluster)
{
    module->finalize(cluster);
}

bool cluster_verify_ranks(Cluster *cluster, bool is_ready, uint32_t hash, Error *error)
{
    return module->verify_ranks(cluster, is_ready, hash, error);
}

static size_t count_blocks(size_t body_size)
{
    return (sizeof(Message) + body_size + BLOCK_BYTES - 1) / BLOCK_BYTES;
}

Message *message_create(MessageTag tag, const void *header, size_t header_size, size_t size)
{
    Message *message = array_allocate(count_blocks(size), BLOCK_BYTES);
    if (!message) {
        if (module)
            module->abort_out_of_memory();
        abort();
    }
    memset((char *)message + (count_blocks(size) - 1) * BLOCK_BYTES, 0, BLOCK_BYTES);
    *message = (Message){tag, .size = size};
    if (header_size > 0)
        memcpy(message->body, header, header_size);
    return message;
}

void cluster_send(Cluster *cluster, int destination, Message *message)
{
    module->send(cluster, destination,
                 message->tag < TAG_TILE_RESULT ? CHANNEL_COMMAND : CHANNEL_REPLY, message,
                 count_blocks(message->size));
    free(message);
}

Message *cluster_receive_command(Cluster *cluster, double timeout_seconds)
{
    return module->receive(cluster, CHANNEL_COMMAND, timeout_seconds);
}

Message *cluster_receive_reply(Cluster *cluster, double timeout_seconds)
{
    return module->receive(cluster, CHANNEL_REPLY, timeout_seconds);
}
