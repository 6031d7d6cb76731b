#pragma once

#include "demos/mandelbrot/mandelbrot_view.h"
#include "render/workload.h"

/* The Mandelbrot set: a single image or the frames of a zoom. */
extern const WorkloadOps MANDELBROT_WORKLOAD;

/* The workload's settings are an allocated MandelbrotView. */
void mandelbrot_free_settings(void *settings);

/* A still of one frame of `view`, with its own copy of it. nullptr on failure. */
Scene *mandelbrot_create_scene(const MandelbrotView *view, uint32_t frame, uint32_t width,
                               uint32_t height, uint32_t samples, Error *error);
