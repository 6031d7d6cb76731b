/* Perturbation: iterates an orbit's delta d from the reference orbit Z by d' = (2 Z + d) d + (c -
 * C). Scalar C for CPU and GPU.
 *
 * Blocks of double-precision iterations do nearly all the work. perturb_run_slow_path handles the
 * rare cases: escape, rebasing, BLA steps, and deltas that underflow a double. */
#pragma once

#include "demos/mandelbrot/orbit.h"

/* Where z is much smaller than d, cancellation follows, so z becomes the delta from the start of
 * the reference orbit (Zhuoran's rebasing). A threshold of 2^3 costs little accuracy and lets most
 * blocks complete. */
enum { REBASE_BITS = 3 };

/* Returns false if the orbit must take the slow path first. */
TR_HOST_DEVICE bool perturb_can_step(Complex delta, Complex ref_z)
{
    Complex z = complex_add(ref_z, delta);
    bool is_bounded = complex_is_bounded(z, ESCAPE_EXPONENT);
    return is_bounded & !complex_is_much_smaller(z, delta, REBASE_BITS);
}

TR_HOST_DEVICE Complex perturb_step(Complex delta, Complex ref_z, Complex c)
{
    return complex_mul_add(complex_add(ref_z, complex_add(ref_z, delta)), delta, c);
}

/* Whether an orbit at a block boundary can take the fast path. */
TR_HOST_DEVICE bool perturb_can_run_block(const MandelbrotFrame *frame, const Orbit *orbit,
                                          double bla_threshold)
{
    double magnitude = complex_max_abs(orbit->z);
    return (orbit->iteration < frame->max_iterations) & (magnitude >= bla_threshold) &
           (magnitude >= frame->min_delta);
}

TR_HOST_DEVICE void perturb_finish_block(const MandelbrotFrame *frame, Orbit *orbit,
                                         uint32_t step_count, double next_threshold)
{
    orbit->iteration += step_count;
    orbit->ref_index += step_count;
    bool can_run =
        perturb_can_run_block(frame, orbit, next_threshold) & (step_count == BLOCK_STEPS);
    orbit->status = can_run ? ORBIT_RUNNING : ORBIT_SLOW_PATH;
}

/* Returns the length of the longest BLA step that is valid at `ref_index`, or 0. */
TR_HOST_DEVICE uint32_t find_bla_step(const ReferenceOrbit *reference, uint32_t ref_index,
                                      ComplexExp delta, ComplexExp c, const BlaStep **result)
{
    uint32_t max_length = 0;
    for (uint32_t level = 0; level < BLA_LEVEL_COUNT && reference->has_bla; level++) {
        uint32_t length = 1U << (BLA_MIN_LOG2_LENGTH + level);
        if ((ref_index & (length - 1)) || ref_index + length > reference->last_index)
            break;
        const BlaStep *candidate =
            &reference->bla_steps[reference->level_start[level] +
                                  (ref_index >> (BLA_MIN_LOG2_LENGTH + level))];
        if ((float)(delta.exponent + 1) > candidate->delta_radius ||
            (float)(c.exponent + 1) > candidate->offset_radius)
            break;
        *result = candidate;
        max_length = length;
    }
    return max_length;
}

/* Iterates to the end of the block, or until the orbit is rebased. */
TR_HOST_DEVICE ComplexExp run_extended_steps(const ReferenceOrbit *reference, Orbit *orbit,
                                             ComplexExp delta, ComplexExp c)
{
    do {
        ComplexExp ref_z = reference->extended_points[orbit->ref_index],
                   z = complex_exp_add(ref_z, delta);
        if (z.exponent + REBASE_BITS < delta.exponent) {
            orbit->ref_index = 0;
            return z;
        }
        delta = complex_exp_add(complex_exp_mul(complex_exp_add(ref_z, z), delta), c);
        orbit->iteration++;
        orbit->ref_index++;
    } while (orbit->ref_index % BLOCK_STEPS != 0 && orbit->ref_index < reference->last_index);
    return delta;
}

/* Handles one event of an ORBIT_SLOW_PATH orbit; call it until the status changes. The fast path
 * resumes only at a block boundary. */
TR_HOST_DEVICE void perturb_run_slow_path(const MandelbrotFrame *frame, Orbit *orbit)
{
    const ReferenceOrbit *reference = &frame->reference;
    Complex rounded = complex_scale(orbit->z, power_of_two(orbit->exponent));
    bool is_at_end = orbit->ref_index == reference->last_index;
    Complex z = complex_add(is_at_end ? reference->last_point : reference->points[orbit->ref_index],
                            rounded);
    if (orbit->iteration >= frame->max_iterations || !complex_is_bounded(z, ESCAPE_EXPONENT)) {
        orbit->z = z;
        orbit->c = complex_add(frame->center, orbit->c);
        orbit->status = ORBIT_FINISHED;
        return;
    }
    bool is_tiny = complex_max_abs(rounded) < frame->min_delta;
    if (is_at_end || (!is_tiny && complex_is_much_smaller(z, rounded, REBASE_BITS))) {
        orbit->z = z;
        orbit->ref_index = 0;
        orbit->exponent = 0;
        orbit->status = complex_max_abs(z) < frame->min_delta ? ORBIT_SLOW_PATH : ORBIT_RUNNING;
        return;
    }
    ComplexExp delta = complex_exp_make(orbit->z, orbit->exponent);
    ComplexExp c = complex_exp_make(complex_scale(orbit->offset, frame->pixel_size.mantissa.x),
                                    frame->pixel_size.exponent);
    const BlaStep *bla = nullptr;
    uint32_t length = find_bla_step(reference, orbit->ref_index, delta, c, &bla);
    if (length > 0) {
        delta = complex_exp_add(complex_exp_mul(bla->a, delta), complex_exp_mul(bla->b, c));
        orbit->iteration += length;
        orbit->ref_index += length;
    } else if (is_tiny) {
        delta = run_extended_steps(reference, orbit, delta, c);
    } else {
        delta.mantissa = rounded;
        delta.exponent = 0;
        orbit->status = ORBIT_RUNNING;
    }
    orbit->z = delta.mantissa;
    orbit->exponent = delta.exponent;
}
