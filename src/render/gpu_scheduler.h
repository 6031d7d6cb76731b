/* Schedules tiles on the renderer's GPUs. CUDA builds only. */
#pragma once

#include "render/job.h"

/* Submits tiles to one GPU until the queue is empty. On failure in hybrid mode, its pending tiles
 * are requeued for the CPU. */
bool gpu_render_tiles(RenderJob *job, uint32_t device_index, double build_seconds, Error *error);
