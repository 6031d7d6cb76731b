/* Gravitational N-body simulation with a drift-kick-drift leapfrog integrator. */
#pragma once

#include "demos/simulation/simulator.h"

extern const SimulatorOps NBODY_ON_CPU, NBODY_ON_GPU;
