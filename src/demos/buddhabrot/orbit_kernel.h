/* Counts orbit hits on one CPU thread. */
#pragma once

#include "core/tile.h"
#include "cpu/isa.h"
#include "demos/buddhabrot/histogram.h"
#include "demos/buddhabrot/lattice.h"

/* A pilot run is too small to fill the SIMD lanes, so longer orbits are not worth their cost. */
enum { PILOT_POINTS = 32, PILOT_STEPS = 5000 };

typedef struct OrbitStats {
    uint64_t hits, steps;
} OrbitStats;

typedef struct OrbitKernel {
    /* Adds to the thread's `counts`. Returns the unweighted number of hits. */
    uint64_t (*count_tile)(const OrbitParams *params, const Tile *tile, uint16_t *counts,
                           Histogram *histogram);

    /* Iterates PILOT_POINTS values of c, independent of the lattice, in one cell of the map. */
    OrbitStats (*run_pilot)(const OrbitParams *params, uint32_t column, uint32_t row);
} OrbitKernel;

extern const OrbitKernel ISA_VERSIONS(ORBIT_KERNEL);
