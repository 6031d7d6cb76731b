#pragma once

#include "demos/mandelbrot/frame.h"
#include "demos/mandelbrot/mandelbrot_view.h"

/* Fills `table` with one period of a cyclic palette. */
void palette_fill(PaletteEntry table[PALETTE_SIZE], MandelbrotPalette palette);
