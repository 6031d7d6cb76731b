/* Reads a simulation's bodies from XYZ or extended XYZ. */
#pragma once

#include "demos/simulation/simulator.h"

/* Sets the body count and initial state from `frame`. On failure nothing remains allocated. */
bool body_file_read(const char *path, uint32_t frame, ThreadPool *thread_pool,
                    Simulation *simulation, Error *error);
