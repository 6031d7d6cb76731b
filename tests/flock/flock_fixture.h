/* Creates flocks, runs them on each backend, and checks a step against a double-precision
 * reference. */
#pragma once

#include "support/support.h"

#include "demos/flock/flock.h"

/* With the default rules, at rest and uniformly distributed in the domain. */
Simulation make_random_flock(uint32_t count, float extent, uint64_t seed);

/* Sets every velocity component to a random value in [-max_value, max_value]. */
void randomize_velocities(Simulation *flock, double max_value);

typedef struct FlockRunOptions {
    uint32_t steps;
    uint32_t steps_per_call; /* 0 for all at once */
    uint32_t threads;        /* 0 for every core */
    uint32_t block_threads;  /* 0 for the default */
} FlockRunOptions;

/* Runs on the current backend and returns the final state. */
BodyState *run_flock(const Simulation *flock, FlockRunOptions options);

/* Runs one step with every search and cell layout. All must be bit-identical, with velocities
 * within `tolerance` of an all-pairs sum in double precision. */
void assert_step_matches_reference(Simulation flock, double tolerance);

void assert_bodies_equal(const BodyState *a, const BodyState *b, uint32_t count);

bool is_running_on_gpu();

/* Runs on each supported instruction set, then on the GPU. Returns the number of failures. */
int run_on_all_backends(const struct CMUnitTest *tests, size_t count);
