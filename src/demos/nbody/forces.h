/* Interface of a solver that computes every body's acceleration on one kind of device. */
#pragma once

#include "demos/simulation/simulator.h"

struct CUstream_st;

/* The integrator chooses power-of-two units in which G is 1, all masses are in [0, 1], and the
 * initial positions are within 2^POINT_EXTENT_EXPONENT of the origin. */
enum { POINT_EXTENT_EXPONENT = 12 };

typedef struct PointMass {
    Vec3 position;
    float mass;
} __attribute__((aligned(16))) PointMass;

typedef struct Acceleration {
    Vec3 vector;
    float potential; /* <= 0; excludes the body itself */
} __attribute__((aligned(16))) Acceleration;

typedef struct ForceSolver {
    /* Returns nullptr on failure. `count` is at least 1. `rules` are in the points' units, and
     * their constant is unused. Neither they nor `setup` need outlive the call; the setup's
     * simulation is not read. */
    void *(*open)(uint32_t count, const GravityRules *rules, const SimulatorSetup *setup,
                  Error *error);
    void (*close)(void *state);

    /* Sets accelerations[i] for points[i]; potentials are unspecified unless `with_potentials`. The
     * result depends only on the points. Non-finite points give invalid values but no other fault.
     *
     * On the CPU, `stream` is nullptr. On the GPU, both arrays are in device memory and the work is
     * enqueued on `stream` asynchronously. */
    bool (*compute)(void *state, const PointMass *points, Acceleration *accelerations,
                    bool with_potentials, struct CUstream_st *stream, Error *error);
} ForceSolver;

extern const ForceSolver DIRECT_ON_CPU, DIRECT_ON_GPU, TREE_ON_CPU, TREE_ON_GPU;
