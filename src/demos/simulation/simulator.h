/* The interface of one simulation on one kind of device. Its functions are called from one thread
 * at a time, and for the GPU only after CUDA is initialised. */
#pragma once

#include "core/bodies.h"
#include "cpu/isa.h"
#include "demos/flock/flock_rules.h"
#include "demos/nbody/gravity_rules.h"
#include "render/frame_stats.h"
#include "util/error.h"
#include "util/thread_pool.h"

/* Checkpoint fingerprints include these values. */
typedef enum SimulationKind { SIMULATION_FLOCK = 1, SIMULATION_NBODY } SimulationKind;

typedef struct Simulation {
    SimulationKind kind;
    uint32_t count;
    uint32_t steps_per_frame;
    BodyState *initial_bodies; /* a boid's mass is 1 */
    FlockRules flock;
    GravityRules gravity;
} Simulation;

typedef struct SimulatorSetup {
    const Simulation *simulation; /* outlives the simulator */
    ThreadPool *thread_pool;
    Isa isa;
    uint32_t block_threads; /* 0 for the simulator's default */
} SimulatorSetup;

typedef struct SimulatorOps {
    void *(*open)(const SimulatorSetup *setup, Error *error); /* nullptr on failure */
    void (*close)(void *state);

    /* Synchronous. The result is bit-identical however the steps are grouped into calls. */
    bool (*advance)(void *state, uint32_t step_count, Error *error);

    /* Synchronous. Writes the bodies in their initial order; to device memory for the GPU. */
    bool (*export_bodies)(void *state, BodyState *bodies, Error *error);

    /* Optional. Adds metrics and a summary for all steps so far; `step_seconds` is their mean time,
     * or 0 if there were none. It is called once per run, so it may cost as much as a few steps. */
    bool (*get_stats)(void *state, double step_seconds, FrameStats *stats, Error *error);
} SimulatorOps;
