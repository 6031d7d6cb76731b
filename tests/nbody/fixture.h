/* Runs simulations on every available device through the simulator interface. */
#pragma once

#include "support/support.h"

#include "demos/nbody/nbody.h"

typedef struct TestDevice {
    bool is_gpu;
    Isa isa;
    int threads;            /* 0 for two */
    uint32_t block_threads; /* 0 for the default */
} TestDevice;

/* Test list entries. The tests call `get_test_device(state)`, which skips them if the device is
 * absent. Slower tests use only the best instruction set. */
#define ON_DEVICE(test, device)                                                                    \
    ((struct CMUnitTest){#test " (" device ")", test, nullptr, nullptr, device})
#define ON_BOTH_DEVICES(test) ON_DEVICE(test, "cpu"), ON_DEVICE(test, "cuda")
#define ON_EACH_DEVICE(test)                                                                       \
    ON_DEVICE(test, "baseline"), ON_DEVICE(test, "avx2"), ON_DEVICE(test, "avx512"),               \
        ON_DEVICE(test, "cuda")

TestDevice get_test_device(void **state);

typedef struct NbodyFixture {
    const SimulatorOps *simulator;
    void *state;
    SimulatorSetup setup;
    bool is_gpu;
} NbodyFixture;

NbodyFixture nbody_fixture_open(const Simulation *simulation, TestDevice device);
void nbody_fixture_close(NbodyFixture *fixture);
void nbody_fixture_advance(NbodyFixture *fixture, uint32_t step_count);
BodyState *nbody_fixture_get_bodies(NbodyFixture *fixture); /* valid until the program exits */
double nbody_fixture_get_metric(NbodyFixture *fixture, const char *name);

BodyState *simulate_steps(const Simulation *simulation, TestDevice device, uint32_t step_count);

/* Direct summation with G = 1 and no softening, of a copy of the bodies. */
Simulation make_simulation(const BodyState *bodies, uint32_t count, float dt);

/* At rest in [-10, 10]^3, with masses in [0.5, 1.5] and a softening of 0.1. */
Simulation make_random_cloud(uint32_t count, float dt);
