/* Boids simulators for the CPU and the GPU. */
#pragma once

#include "demos/simulation/simulator.h"

extern const SimulatorOps FLOCK_ON_CPU;

#ifdef TRACER_HAS_CUDA
extern const SimulatorOps FLOCK_ON_GPU;
#endif
