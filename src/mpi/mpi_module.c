#include "mpi/mpi_module.h"

#include "util/clock.h"
#include "util/memory.h"
#include "util/thread_pool.h"

#include <mpi.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { LARGE_MESSAGE_BYTES = 1 << 19 };

static constexpr double MIN_BACKOFF_SECONDS = 50e-6;
static constexpr double MAX_BACKOFF_SECONDS = 1e-3;

struct Cluster {
    pthread_mutex_t lock; /* around each call to MPI */
    MPI_Datatype block_type;
    int rank, rank_count;
};

/* The sleep time grows with the time already waited. */
static void sleep_with_backoff(double wait_start)
{
    usleep((useconds_t)(1e6 *
                        fmin(fmax(0.25 * (clock_get_seconds() - wait_start), MIN_BACKOFF_SECONDS),
                             MAX_BACKOFF_SECONDS)));
}

/* MPI may transfer a large message in fragments, one per call at both ends, so that wait yields
 * instead of sleeping. */
static void wait_for_request(Cluster *cluster, MPI_Request *request, size_t bytes)
{
    const double start = clock_get_seconds();
    for (int is_done = 0;;
         bytes < LARGE_MESSAGE_BYTES ? sleep_with_backoff(start) : (void)sched_yield()) {
        pthread_mutex_lock(&cluster->lock);
        MPI_Test(request, &is_done, MPI_STATUS_IGNORE);
        pthread_mutex_unlock(&cluster->lock);
        if (is_done)
            return;
    }
}

/* Each core counts as 1/n for each of the n ranks that may use it. Rounding the prefix sum
 * distributes the remainder. */
static int compute_rank_thread_count(MPI_Comm node)
{
    cpu_set_t allowed = {};
    int is_allowed[CPU_SETSIZE], ranks_per_core[CPU_SETSIZE], core_count = 0;
    sched_getaffinity(0, sizeof allowed, &allowed);
    for (int core = 0; core < CPU_SETSIZE; core++)
        core_count += is_allowed[core] = CPU_ISSET(core, &allowed) != 0;
    MPI_Allreduce(is_allowed, ranks_per_core, CPU_SETSIZE, MPI_INT, MPI_SUM, node);
    double fractional_cores = 0.0, prefix_sum = 0.0;
    for (int core = 0; core < CPU_SETSIZE; core++)
        fractional_cores += is_allowed[core] ? (double)get_available_core_count() / core_count /
                                                   ranks_per_core[core]
                                             : 0.0;
    MPI_Scan(&fractional_cores, &prefix_sum, 1, MPI_DOUBLE, MPI_SUM, node);
    return (int)fmax(round(prefix_sum) - round(prefix_sum - fractional_cores), 1.0);
}

static void assign_node_resources(RankInfo *info)
{
    MPI_Comm node, same_gpus;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    info->thread_count = compute_rank_thread_count(node);
    unsigned hash = 0;
    for (const char *cursor = getenv("CUDA_VISIBLE_DEVICES"); cursor && *cursor; cursor++)
        hash = 31 * hash + (unsigned char)*cursor;
    MPI_Comm_split(node, (int)(hash % INT32_MAX), 0, &same_gpus);
    MPI_Comm_rank(same_gpus, &info->local_rank);
    MPI_Comm_size(same_gpus, &info->local_rank_count);
    MPI_Comm_free(&same_gpus);
    MPI_Comm_free(&node);
}

static Cluster *init_cluster(int expected_rank_count, RankInfo *info, Error *error)
{
    int thread_level = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &thread_level);
    MPI_Comm_rank(MPI_COMM_WORLD, &info->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &info->rank_count);
    if (info->rank_count != expected_rank_count || thread_level < MPI_THREAD_SERIALIZED) {
        error_set(error, "%s",
                  thread_level < MPI_THREAD_SERIALIZED
                      ? "this MPI does not allow threads"
                      : "MPI cannot see the other ranks; use srun --mpi=pmix or the mpirun of "
                        "tracer's own MPI, or give --alone for separate renders");
        MPI_Finalize();
        return nullptr;
    }
    Cluster *cluster = malloc(sizeof *cluster);
    if (!cluster) {
        error_set_out_of_memory(error);
        return nullptr;
    }
    *cluster =
        (Cluster){PTHREAD_MUTEX_INITIALIZER, .rank = info->rank, .rank_count = info->rank_count};
    MPI_Type_contiguous(BLOCK_BYTES, MPI_BYTE, &cluster->block_type);
    MPI_Type_commit(&cluster->block_type);
    assign_node_resources(info);
    return cluster;
}

static void finalize_cluster(Cluster *cluster)
{
    MPI_Type_free(&cluster->block_type);
    MPI_Finalize();
    free(cluster);
}

static bool verify_ranks(Cluster *cluster, bool is_ready, uint32_t hash, Error *error)
{
    MPI_Request request;
    uint32_t root_hash = hash;
    MPI_Ibcast(&root_hash, 1, MPI_UINT32_T, 0, MPI_COMM_WORLD, &request);
    wait_for_request(cluster, &request, sizeof root_hash);
    if (is_ready && hash != root_hash)
        is_ready = error_set(
            error, "its scene or options differ from rank 0's; for separate renders, give --alone");
    int first_failed_rank = is_ready ? cluster->rank_count : cluster->rank;
    MPI_Iallreduce(MPI_IN_PLACE, &first_failed_rank, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD, &request);
    wait_for_request(cluster, &request, sizeof first_failed_rank);
    if (first_failed_rank == cluster->rank_count)
        return true;
    MPI_Bcast(error->message, sizeof error->message, MPI_CHAR, first_failed_rank, MPI_COMM_WORLD);
    return first_failed_rank > 0 &&
           error_set(error, "rank %d: %s", first_failed_rank, error->message);
}

[[noreturn]] static void abort_out_of_memory()
{
    fputs("tracer: out of memory\n", stderr);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    abort();
}

static void send_message(Cluster *cluster, int destination, Channel channel, Message *message,
                         size_t block_count)
{
    MPI_Request request;
    message->source = cluster->rank;
    pthread_mutex_lock(&cluster->lock);
    MPI_Isend(message, (int)block_count, cluster->block_type, destination, (int)channel,
              MPI_COMM_WORLD, &request);
    pthread_mutex_unlock(&cluster->lock);
    wait_for_request(cluster, &request, block_count * BLOCK_BYTES);
}

static Message *receive_message(Cluster *cluster, Channel channel, double timeout_seconds)
{
    const double start = clock_get_seconds();
    Message *message = nullptr;
    int block_count = 0;
    MPI_Request request;
    for (;; sleep_with_backoff(start)) {
        MPI_Message handle;
        MPI_Status status;
        int has_message = 0;
        pthread_mutex_lock(&cluster->lock);
        MPI_Improbe(MPI_ANY_SOURCE, (int)channel, MPI_COMM_WORLD, &has_message, &handle, &status);
        if (has_message) {
            MPI_Get_count(&status, cluster->block_type, &block_count);
            message = array_allocate(block_count, BLOCK_BYTES);
            if (!message)
                abort_out_of_memory();
            MPI_Imrecv(message, block_count, cluster->block_type, &handle, &request);
        }
        pthread_mutex_unlock(&cluster->lock);
        if (has_message || clock_get_seconds() - start >= timeout_seconds)
            break;
    }
    if (message)
        wait_for_request(cluster, &request, (size_t)block_count * BLOCK_BYTES);
    return message;
}

const MpiModule tracer_module = {init_cluster, finalize_cluster, verify_ranks,
                                 send_message, receive_message,  abort_out_of_memory};
