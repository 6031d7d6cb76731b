/* Path tracing a tile on one CPU thread. */
#pragma once

#include "core/tile.h"
#include "cpu/isa.h"
#include "cpu/wide_bvh.h"

typedef struct PathKernel {
    uint32_t lane_count; /* the BVH width that it requires */

    /* One thread's working memory, to release with free(); nullptr if out of memory. */
    void *(*create_scratch)(const WideBvh *bvh);

    /* Adds to the tile's sums. */
    TileStats (*render_tile)(void *scratch, const DeviceScene *world, const Tile *tile);
} PathKernel;

extern const PathKernel ISA_VERSIONS(PATH_KERNEL);
