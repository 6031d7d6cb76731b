#include "demos/mandelbrot/reference.h"

#include "demos/mandelbrot/multiprecision.h"
#include "util/memory.h"

#include <stdlib.h>

enum { BLA_MIN_LENGTH = 1 << BLA_MIN_LOG2_LENGTH };
static_assert(MANDELBROT_MAX_ITERATIONS < 1 << (BLA_MIN_LOG2_LENGTH + BLA_LEVEL_COUNT - 1),
              "top level is empty");

static const ComplexExp ZERO = {{0.0, 0.0}, ZERO_EXPONENT}, ONE = {{1.0, 0.0}, 0};

size_t reference_point_count(const ReferenceOrbit *reference)
{
    return (size_t)reference->last_index + BLOCK_STEPS;
}

size_t reference_threshold_count(const ReferenceOrbit *reference)
{
    return (size_t)reference->last_index / BLOCK_STEPS + 2;
}

size_t reference_bla_step_count(const ReferenceOrbit *reference)
{
    return (size_t)reference->last_index / BLA_MIN_LENGTH * 2 + 1;
}

void reference_free(ReferenceOrbit *reference)
{
    free((void *)reference->points);
    free((void *)reference->extended_points);
    free((void *)reference->bla_thresholds);
    free((void *)reference->bla_steps);
    *reference = (ReferenceOrbit){};
}

static ComplexExp complex_exp_from_mpfr(mpfr_t x, mpfr_t y)
{
    long x_exponent = 0, y_exponent = 0;
    Complex real = {mpfr_get_d_2exp(&x_exponent, x, MPFR_RNDN), 0.0};
    Complex imaginary = {0.0, mpfr_get_d_2exp(&y_exponent, y, MPFR_RNDN)};
    return complex_exp_add(complex_exp_make(real, (int32_t)x_exponent),
                           complex_exp_make(imaginary, (int32_t)y_exponent));
}

/* Returns the index of the last point. */
static uint32_t iterate_center(ComplexExp *points, ReferenceParams params,
                               const atomic_bool *cancelled)
{
    mpfr_t cx, cy, x, y, sum, difference;
    mpfr_inits2(mp_get_precision(params.min_height), cx, cy, x, y, sum, difference,
                (mpfr_ptr) nullptr);
    mpfr_set_str(cx, params.view->center[0], 10, MPFR_RNDN);
    mpfr_set_str(cy, params.view->center[1], 10, MPFR_RNDN);
    mpfr_set_zero(x, 1);
    mpfr_set_zero(y, 1);
    uint32_t last_index = 0;
    points[0] = ZERO;
    while (last_index < params.max_iterations && points[last_index].exponent < ESCAPE_EXPONENT &&
           !*cancelled) {
        mpfr_add(sum, x, y, MPFR_RNDN);
        mpfr_sub(difference, x, y, MPFR_RNDN);
        mpfr_mul(y, x, y, MPFR_RNDN);
        mpfr_mul_2ui(y, y, 1, MPFR_RNDN);
        mpfr_add(y, y, cy, MPFR_RNDN);
        mpfr_mul(x, sum, difference, MPFR_RNDN);
        mpfr_add(x, x, cx, MPFR_RNDN);
        points[++last_index] = complex_exp_from_mpfr(x, y);
    }
    mpfr_clears(cx, cy, x, y, sum, difference, (mpfr_ptr) nullptr);
    mp_free_thread_cache();
    return last_index;
}

static float log2_magnitude(ComplexExp a)
{
    return (float)a.exponent + 0.5f * log2f(max_float((float)complex_norm(a.mantissa), 1.0f));
}

/* One iteration is linear while the delta is below tolerance * |Z|. */
static BlaStep bla_make_step(ComplexExp z, float log2_tolerance)
{
    return (BlaStep){complex_exp_add(z, z), ONE, log2_magnitude(z) + log2_tolerance, TR_FAR};
}

/* The two radii are stored separately, so the table is valid for offsets of any magnitude. */
static BlaStep bla_merge(const BlaStep *first, const BlaStep *second)
{
    float radius = second->delta_radius;
    return (BlaStep){
        complex_exp_add(complex_exp_mul(second->a, first->a), ZERO),
        complex_exp_add(complex_exp_mul(second->a, first->b), second->b),
        min_float(first->delta_radius, radius - log2_magnitude(first->a)),
        min_float(min_float(first->offset_radius, second->offset_radius),
                  radius - log2_magnitude(first->b)),
    };
}

static void build_bla_table(ReferenceOrbit *reference, BlaStep *bla_steps, double *bla_thresholds,
                            double tolerance)
{
    uint32_t count = reference->last_index / BLA_MIN_LENGTH;
    float log2_tolerance = (float)log2(tolerance);
    for (uint32_t i = 0; i < count; i++) {
        const ComplexExp *z = reference->extended_points + (size_t)i * BLA_MIN_LENGTH;
        bla_steps[i] = bla_make_step(z[0], log2_tolerance);
        for (uint32_t k = 1; k < BLA_MIN_LENGTH; k++) {
            BlaStep step = bla_make_step(z[k], log2_tolerance);
            bla_steps[i] = bla_merge(&bla_steps[i], &step);
        }
        bla_thresholds[(size_t)i * (BLA_MIN_LENGTH / BLOCK_STEPS)] =
            power_of_two((int32_t)floorf(bla_steps[i].delta_radius));
    }
    for (uint32_t level = 1; level < BLA_LEVEL_COUNT; level++, count /= 2) {
        const BlaStep *children = bla_steps + reference->level_start[level - 1];
        reference->level_start[level] = reference->level_start[level - 1] + count;
        for (uint32_t i = 0; i < count / 2; i++, children += 2)
            bla_steps[reference->level_start[level] + i] = bla_merge(&children[0], &children[1]);
    }
    reference->has_bla = true;
}

static bool build_tables(ReferenceOrbit *reference, double tolerance)
{
    Complex *points = array_allocate(reference_point_count(reference), sizeof *points);
    double *bla_thresholds = calloc(reference_threshold_count(reference), sizeof *bla_thresholds);
    BlaStep *bla_steps = calloc(reference_bla_step_count(reference), sizeof *bla_steps);
    reference->points = points;
    reference->bla_thresholds = bla_thresholds;
    reference->bla_steps = bla_steps;
    if (!points || !bla_thresholds || !bla_steps)
        return false;
    for (size_t i = 0; i < reference_point_count(reference); i++)
        points[i] = i < reference->last_index
                        ? complex_exp_to_complex(reference->extended_points[i])
                        : complex_make(1e100, 0.0);
    reference->last_point =
        complex_exp_to_complex(reference->extended_points[reference->last_index]);
    if (tolerance > 0.0)
        build_bla_table(reference, bla_steps, bla_thresholds, tolerance);
    return true;
}

bool reference_compute(ReferenceOrbit *reference, ReferenceParams params,
                       const atomic_bool *cancelled, Error *error)
{
    ComplexExp *points = array_allocate((size_t)params.max_iterations + 1, sizeof *points);
    if (!points)
        return error_set_out_of_memory(error);
    *reference = (ReferenceOrbit){.last_index = iterate_center(points, params, cancelled),
                                  .extended_points = points};
    bool is_cancelled = *cancelled;
    if (is_cancelled || !build_tables(reference, params.view->tolerance)) {
        reference_free(reference);
        return is_cancelled || error_set_out_of_memory(error);
    }
    if (!params.is_deep) {
        free(points);
        reference->extended_points = nullptr;
    }
    return true;
}
