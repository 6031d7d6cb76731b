/* An orbit of z -> z^2 + c, and the histogram bins that it hits; for CPU and GPU.
 *
 * The image is symmetric about the real axis, so a view centred on it stores only half the bins.
 * Each iteration limit has a band of bins. An orbit is counted once, in the band of the lowest
 * limit within which it escapes. */
#pragma once

#include "demos/buddhabrot/buddhabrot_view.h"
#include "util/portability.h"

enum { MAX_BANDS = 3 };

#define NO_BIN UINT32_MAX

typedef struct ComplexF {
    float re, im;
} ComplexF;

TR_HOST_DEVICE ComplexF orbit_step(ComplexF z, ComplexF c)
{
    ComplexF next = {mul_add(z.re, z.re, mul_add(-z.im, z.im, c.re)),
                     mul_add(z.re + z.re, z.im, c.im)};
    return next;
}

/* Remains true in later iterations, even after overflow, so it need not be tested after each. */
TR_HOST_DEVICE bool orbit_has_escaped(ComplexF z)
{
    return !(mul_add(z.re, z.re, z.im * z.im) <= 4.0f);
}

/* Kernels test for periodicity after this many iterations, and after each doubling. */
enum { FIRST_CYCLE_CHECK = 256, MAX_CYCLE_LENGTH = 24 };

/* Requires exact equality, so a periodic orbit could never have escaped. */
TR_HOST_DEVICE bool orbit_is_periodic(ComplexF z, ComplexF c)
{
    bool is_periodic = false;
    ComplexF next = z;
    TR_UNROLL
    for (int step = 0; step < MAX_CYCLE_LENGTH; step++) {
        next = orbit_step(next, c);
        is_periodic |= (next.re == z.re) & (next.im == z.im);
    }
    return is_periodic & !orbit_has_escaped(z);
}

/* Adding this rounds a float to an integer in its low bits, faster than a conversion. */
#define ROUNDING_BIAS 0x1.8p23f

typedef struct BinAxis {
    float anchor;       /* centre of the pixel nearest zero, where floats are most precise */
    float anchor_index; /* that pixel's index + ROUNDING_BIAS */
    float scale;        /* pixels per unit */
    uint32_t length;
} BinAxis;

/* Returns a value >= `length` if `x` is out of range. */
TR_HOST_DEVICE uint32_t bin_axis_get_index(const BinAxis *axis, float x)
{
    return float_to_bits(mul_add(x - axis->anchor, axis->scale, axis->anchor_index)) -
           float_to_bits(ROUNDING_BIAS);
}

typedef struct BinGrid {
    BinAxis rows, columns;
    uint32_t band_count, limits[MAX_BANDS]; /* ascending */
    bool is_folded;                         /* a hit also counts for its conjugate */
    bool is_two_sided;  /* off centre but spans the axis: z and its conjugate may be in view */
    ComplexF low, high; /* bounds of (re, |im|) in view */
    double pixel_area;
} BinGrid;

BinGrid bin_grid_create(const BuddhabrotView *view, uint32_t width, uint32_t height);

TR_HOST_DEVICE uint32_t get_band_size(const BinGrid *grid)
{
    return grid->rows.length * grid->columns.length;
}

/* Returns the bin, within a band, of whichever of z and its conjugate is on the view centre's side
 * of the real axis, or of the other if `is_far_side`. */
TR_HOST_DEVICE uint32_t find_bin(const BinGrid *grid, ComplexF z, bool is_far_side)
{
    uint32_t row = bin_axis_get_index(&grid->rows, z.re);
    uint32_t column = bin_axis_get_index(&grid->columns, is_far_side ? -fabsf(z.im) : fabsf(z.im));
    bool is_inside = (row < grid->rows.length) & (column < grid->columns.length);
    return is_inside ? row * grid->columns.length + column : NO_BIN;
}
