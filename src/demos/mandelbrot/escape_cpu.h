/* The CPU escape-time kernel, compiled once per instruction set. */
#pragma once

#include "core/tile.h"
#include "cpu/isa.h"
#include "demos/mandelbrot/frame.h"

typedef struct EscapeKernel {
    void *(*create_scratch)(); /* the caller frees it */
    void (*render_tile)(void *scratch, const MandelbrotFrame *frame, const Tile *tile);
} EscapeKernel;

extern const EscapeKernel ISA_VERSIONS(ESCAPE_KERNEL);
