/* Initial conditions for simulations. Each body has its own random stream, so the result depends
 * only on the parameters. Discs are perpendicular to the y axis. */
#pragma once

#include "core/bodies.h"
#include "util/thread_pool.h"

typedef enum Preset {
    PRESET_PLUMMER,
    PRESET_DISC,
    PRESET_GALAXIES,
    PRESET_CUBE,
    PRESET_FLOCK,
} Preset;

typedef struct InitialConditions {
    Preset preset;
    uint32_t count;
    uint64_t seed;
    double gravity, softening; /* for computing orbital velocities */
    double extent;             /* of a flock */
    double planet_mass;
    double ring[2]; /* min and max orbital radius; zeros to fill the square */
} InitialConditions;

/* Returns `count` bodies, which the caller frees; nullptr if out of memory. */
BodyState *generate_initial_state(const InitialConditions *params, ThreadPool *thread_pool);
