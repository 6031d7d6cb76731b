/* Distributes one frame's tiles among ranks. Rank 0's job treats each other rank as a device. */
#pragma once

#include "mpi/cluster.h"
#include "render/render.h"

/* The body of TAG_FRAME_BEGIN, followed by a simulation's bodies. */
typedef struct FrameBeginHeader {
    alignas(16) uint32_t cell_width;
    uint32_t cell_height;
} FrameBeginHeader;

typedef struct TileCoordinator {
    RemoteTileHooks hooks; /* for the frame's parameters */
    Cluster *cluster;
    int rank_count;
    struct WorkerState *workers;
    double max_tile_samples;
    uint64_t dispatched_tile_count, bytes_received;
} TileCoordinator;

/* False if out of memory. `coordinator` must not be moved. With `has_bodies`, workers start only
 * once the simulation has been stepped. */
bool tile_coordinator_init(TileCoordinator *coordinator, Cluster *cluster, int rank_count,
                           bool has_bodies);
void tile_coordinator_free(TileCoordinator *coordinator);

typedef struct TileWorker {
    RemoteTileHooks hooks;
    Cluster *cluster;
    int rank_count;
    bool is_shut_down;

    /* The current tile, if its sample count is not 0. */
    Tile tile;
    double tile_start_time;
    RenderReport start_report;
} TileWorker;

/* A job with these hooks receives its tiles from rank 0, until it fails or is shut down. */
void tile_worker_init(TileWorker *worker, Cluster *cluster, int rank_count);
