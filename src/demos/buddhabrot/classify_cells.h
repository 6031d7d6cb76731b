/* Builds the cell map: which values of c the kernels skip, count untested or subsample. */
#pragma once

#include "demos/buddhabrot/orbit_kernel.h"
#include "util/thread_pool.h"

#include <stdatomic.h>

/* Sets params->map. The caller frees its classes, even on failure. If `cancelled` is set, the map
 * is still valid but less efficient. */
bool classify_cells(OrbitParams *params, const OrbitKernel *kernel, ThreadPool *thread_pool,
                    const atomic_bool *cancelled, Error *error);
