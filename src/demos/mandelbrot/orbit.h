/* Orbit initialisation, direct iteration and termination. Scalar C for CPU and GPU. */
#pragma once

#include "core/sampler.h"
#include "core/tile.h"
#include "demos/mandelbrot/frame.h"

enum {
    PERIOD_CHECK_START = 256, /* iterations; most escaping orbits finish earlier */
    MAX_FINAL_STEPS = BLOCK_STEPS + 1,
};

typedef enum OrbitStatus { ORBIT_FINISHED, ORBIT_RUNNING, ORBIT_SLOW_PATH } OrbitStatus;

/* Until a perturbed orbit finishes, z and c are deltas from the reference orbit. */
typedef struct Orbit {
    Complex z, c;
    Complex saved_z;    /* direct: an earlier z, for periodicity detection */
    Complex offset;     /* perturbed: c minus the view centre, in pixels */
    uint32_t iteration; /* from z = 0 */
    uint32_t ref_index; /* perturbed: index into the reference orbit */
    int32_t exponent;   /* perturbed: z is scaled by 2^exponent; 0 while running */
    uint32_t status;
} Orbit;

TR_HOST_DEVICE Complex compute_sample_offset(const MandelbrotFrame *frame, PixelSample sample,
                                             bool is_antialiased)
{
    Complex subpixel = {0.5, 0.5};
    if (is_antialiased) {
        RandomPair u = sobol_sample_2d(frame->hashed_seed,
                                       sample_id_make(sample.x, sample.y, sample.sample), 0);
        subpixel = complex_make(bits_to_float01(u.first), bits_to_float01(u.second));
    }
    return complex_make((int32_t)sample.x + subpixel.x - frame->half_size.x,
                        frame->half_size.y - ((int32_t)sample.y + subpixel.y));
}

/* The margin exceeds all rounding error, including that of c, so the test is valid at any depth. */
TR_HOST_DEVICE bool is_in_cardioid_or_bulb(Complex c)
{
    const double margin = 1e-14;
    double q = complex_norm(complex_make(c.x - 0.25, c.y));
    return (q * (q + c.x - 0.25) + margin < 0.25 * c.y * c.y) |
           (complex_norm(complex_make(c.x + 1.0, c.y)) + margin < 0.0625);
}

TR_HOST_DEVICE Orbit orbit_init(const MandelbrotFrame *frame, Complex offset, bool is_perturbed)
{
    Complex delta_c = complex_scale(offset, complex_exp_to_complex(frame->pixel_size).x);
    Complex c = complex_add(frame->center, delta_c);
    /* The set's real points are known, and multiply_by_two could move them off the axis. */
    bool is_on_real_segment = !is_perturbed & (c.y == 0.0) & (c.x >= -2.0) & (c.x <= 0.25);
    bool is_interior = is_on_real_segment | is_in_cardioid_or_bulb(c);
    uint32_t status = is_perturbed && frame->min_delta > 0.0 ? ORBIT_SLOW_PATH : ORBIT_RUNNING;
    Orbit orbit = {{0.0, 0.0},
                   is_perturbed ? delta_c : c,
                   {8.0, 8.0}, /* unreachable for a running orbit */
                   offset,
                   is_interior ? frame->max_iterations + 1 : 0,
                   0,
                   0,
                   is_interior ? (uint32_t)ORBIT_FINISHED : status};
    return orbit;
}

TR_HOST_DEVICE Complex direct_step(Complex z, Complex c)
{
    double x = mul_add_double(z.x, z.x, mul_add_double(-z.y, z.y, c.x));
    return complex_make(x, multiply_by_two(mul_add_double(z.x, z.y, 0.5 * c.y)));
}

/* Tests `z`, the result of a block of unchecked iterations. A block in which the orbit escaped is
 * rolled back, and orbit_final_step repeats it. Periodicity detection (Brent's method) requires
 * exact equality, so it never changes the image. */
TR_HOST_DEVICE void direct_finish_block(Orbit *orbit, Complex z, uint32_t max_iterations,
                                        bool check_period)
{
    bool is_bounded = complex_is_bounded(z, ESCAPE_EXPONENT);
    bool is_periodic = check_period & (double_to_bits(z.x) == double_to_bits(orbit->saved_z.x)) &
                       (double_to_bits(z.y) == double_to_bits(orbit->saved_z.y));
    uint32_t iteration = orbit->iteration + (is_bounded ? BLOCK_STEPS : 0);
    orbit->z = complex_select(is_bounded, z, orbit->z);
    orbit->saved_z =
        complex_select(check_period & ((iteration & (iteration - 1)) == 0), z, orbit->saved_z);
    orbit->iteration = is_periodic ? max_iterations + 1 : iteration;
    orbit->status =
        (is_bounded & (orbit->iteration < max_iterations)) ? ORBIT_RUNNING : ORBIT_FINISHED;
}

TR_HOST_DEVICE bool has_escaped(Complex z)
{
    return complex_norm(z) >= 36.0;
}

/* MAX_FINAL_STEPS calls advance a finished orbit to its first escaped term or past the limit. */
TR_HOST_DEVICE bool orbit_final_step(Orbit *orbit)
{
    bool is_active = !has_escaped(orbit->z);
    orbit->z = complex_select(is_active, direct_step(orbit->z, orbit->c), orbit->z);
    orbit->iteration += is_active;
    return is_active;
}
