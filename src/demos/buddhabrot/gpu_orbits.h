/* Counts orbit hits on the GPU. */
#pragma once

#include "cuda/gpu.h"
#include "demos/buddhabrot/lattice.h"

/* params->map and `counts` are in device memory. The launch's `rays` counts unweighted hits. */
bool gpu_orbits_launch(const OrbitParams *params, uint64_t *counts, const GpuLaunch *launch,
                       Error *error);

/* Clears `counts` and loads the kernel, which would otherwise delay the first tile. */
bool gpu_orbits_prepare(const OrbitParams *params, uint64_t *counts, size_t size, Error *error);
