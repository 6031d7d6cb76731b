/* The frame source that steps a simulation on one device. */
#pragma once

#include "demos/simulation/simulator.h"
#include "scene/frame_source.h"

/* Takes ownership of the initial bodies, even on failure. nullptr if out of memory. */
FrameSource *simulation_source_create(Simulation simulation, uint32_t last_frame, Error *error);

const Simulation *simulation_source_get_settings(const FrameSource *source);
