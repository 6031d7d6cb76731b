/* Steps boids on one CPU thread. */
#pragma once

#include "cpu/isa.h"
#include "demos/flock/cell_sort.h"

typedef struct SteerKernel {
    /* Part of the kernel, so that initial cells are rounded exactly as in the search. */
    void (*import_boids)(const FlockBuffers *buffers, const BodyState *start);

    /* Updates and stores the boids in `slots`. */
    void (*steer)(const FlockBuffers *buffers, const SteeringRules *rules, SlotRange slots);
} SteerKernel;

extern const SteerKernel ISA_VERSIONS(STEER_KERNEL);
