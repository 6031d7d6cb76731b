#pragma once

#include "core/tile.h"

/* The body of TAG_TILE_RESULT. */
typedef struct TileResult {
    Tile tile;
    TileStats counts;
    double seconds;
    bool is_from_gpu; /* the majority of its samples */
    uint64_t sums[];
} TileResult;
