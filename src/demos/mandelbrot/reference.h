/* Computes the reference orbit in MPFR, and its BLA table. Neither depends on the view height, so
 * all frames of a zoom share them. */
#pragma once

#include "demos/mandelbrot/frame.h"
#include "demos/mandelbrot/mandelbrot_view.h"
#include "util/error.h"

#include <stdatomic.h>

typedef struct ReferenceParams {
    const MandelbrotView *view;
    Scientific min_height;
    uint32_t max_iterations;
    bool is_deep; /* whether extended_points are needed */
} ReferenceParams;

/* If `cancelled` is set, returns true and leaves `points` nullptr. */
bool reference_compute(ReferenceOrbit *reference, ReferenceParams params,
                       const atomic_bool *cancelled, Error *error);
void reference_free(ReferenceOrbit *reference);

/* Array lengths. */
size_t reference_point_count(const ReferenceOrbit *reference);
size_t reference_threshold_count(const ReferenceOrbit *reference);
size_t reference_bla_step_count(const ReferenceOrbit *reference);
