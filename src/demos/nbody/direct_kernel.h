/* The interaction of two chunks of bodies on the CPU. */
#pragma once

#include "cpu/isa.h"
#include "demos/nbody/pair.h"

enum { CHUNK_SIZE = 512, CHUNK_ALIGNMENT = 16 };

typedef struct ChunkPoints {
    float x[CHUNK_SIZE], y[CHUNK_SIZE], z[CHUNK_SIZE], mass[CHUNK_SIZE];
    uint32_t count; /* padded to a multiple of CHUNK_ALIGNMENT with massless bodies */
} __attribute__((aligned(64))) ChunkPoints;

typedef struct ChunkAccelerations {
    float x[CHUNK_SIZE], y[CHUNK_SIZE], z[CHUNK_SIZE], potential[CHUNK_SIZE];
} __attribute__((aligned(64))) ChunkAccelerations;

/* Sets the first `count` accelerations of each chunk; the potentials only if `with_potentials`. */
typedef void ChunkPairKernel(const ChunkPoints *target, const ChunkPoints *source,
                             float softening_squared, bool with_potentials,
                             ChunkAccelerations *action, ChunkAccelerations *reaction);

ChunkPairKernel ISA_VERSIONS(compute_chunk_pair);
