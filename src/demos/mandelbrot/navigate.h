/* Pans and zooms a view at any depth. Offsets are from the centre, in image heights. */
#pragma once

#include "demos/mandelbrot/mandelbrot_view.h"
#include "util/error.h"

Scientific mandelbrot_view_get_height(const MandelbrotView *view, uint32_t frame);

/* Returns the view's iteration limit or, if that is 0, one derived from the frame's depth. */
uint32_t mandelbrot_view_get_iterations(const MandelbrotView *view, uint32_t frame);

/* Makes a single-frame view of `frame` that owns its centre strings. */
bool mandelbrot_view_copy(MandelbrotView *dst, const MandelbrotView *src, uint32_t frame,
                          Error *error);
void mandelbrot_view_free(MandelbrotView *view);

/* Both take a single-frame view, respect the view limits, and leave it unchanged on failure.
 * Panning moves the centre by the offset; zooming keeps the point at the offset fixed. */
bool mandelbrot_view_pan(MandelbrotView *view, double right, double up, Error *error);
bool mandelbrot_view_zoom(MandelbrotView *view, double magnification, double right, double up,
                          Error *error);

/* Formats a single-frame view as a scene statement, without a newline. The caller frees it. Returns
 * nullptr if out of memory. */
char *mandelbrot_view_format(const MandelbrotView *view);
