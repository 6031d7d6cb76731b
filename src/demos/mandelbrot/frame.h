/* Kernel parameters for one frame. Pointers refer to the memory of the executing device. */
#pragma once

#include "demos/mandelbrot/complex_math.h"
#include "util/vec3.h"

enum {
    BLOCK_STEPS = 16,          /* iterations between escape tests */
    BLA_MIN_LOG2_LENGTH = 6,   /* a BLA step under 2^6 iterations saves no time */
    BLA_LEVEL_COUNT = 20,      /* each doubles the step length */
    UNDERFLOW_EXPONENT = -400, /* a delta below 2^-400 could underflow within a block */
    ESCAPE_EXPONENT = 2,       /* z with a component >= 2^2 escapes within one iteration */
};

static constexpr int PALETTE_SIZE = 4096;

/* Bilinear approximation (BLA) of many iterations: delta' = a * delta + b * offset of c. */
typedef struct BlaStep {
    ComplexExp a, b;
    float delta_radius, offset_radius; /* log2 of the validity radii */
} BlaStep;

/* The orbit of the view centre, from z = 0. */
typedef struct ReferenceOrbit {
    uint32_t last_index;
    Complex last_point;                /* `points` holds a block of huge sentinels from here */
    const Complex *points;             /* rounded to doubles */
    const ComplexExp *extended_points; /* nullptr unless some frame is deep */
    const double *bla_thresholds;      /* per block: try BLA for a delta below this */
    const BlaStep *bla_steps;
    uint32_t level_start[BLA_LEVEL_COUNT];
    bool has_bla;
} ReferenceOrbit;

typedef struct PaletteEntry {
    Vec3 linear;
    uint32_t srgb; /* red in the lowest byte */
} PaletteEntry;

typedef struct MandelbrotFrame {
    Complex center, half_size; /* half_size is in pixels */
    ComplexExp pixel_size;     /* real-valued */
    uint32_t max_iterations;
    bool is_perturbed, is_antialiased;
    double min_delta; /* 2^UNDERFLOW_EXPONENT if pixel_size is below that, else 0 */
    uint64_t hashed_seed;
    float bands;
    const PaletteEntry *palette;
    ReferenceOrbit reference;
} MandelbrotFrame;
