#include "demos/mandelbrot/navigate.h"

#include "demos/mandelbrot/multiprecision.h"

#include <stdlib.h>
#include <string.h>

enum { GUARD_DIGITS = 12 }; /* centre digits beyond the height's: far below one pixel */

Scientific mandelbrot_view_get_height(const MandelbrotView *view, uint32_t frame)
{
    if (frame == 0 || view->zoom_frames == 0)
        return view->height;
    if (frame >= view->zoom_frames)
        return view->final_height;
    double first_log = scientific_log10(view->height),
           last_log = scientific_log10(view->final_height);
    double log_height = first_log + (last_log - first_log) * frame / view->zoom_frames;
    return scientific_make(pow(10.0, log_height - floor(log_height)), (int32_t)floor(log_height));
}

uint32_t mandelbrot_view_get_iterations(const MandelbrotView *view, uint32_t frame)
{
    if (view->iterations > 0)
        return view->iterations;
    double decades = fmax(-scientific_log10(mandelbrot_view_get_height(view, frame)), 0.0);
    return (uint32_t)fmin(1000.0 + 600.0 * pow(decades, 1.5), 1e6);
}

bool mandelbrot_view_copy(MandelbrotView *dst, const MandelbrotView *src, uint32_t frame,
                          Error *error)
{
    *dst = *src;
    dst->height = dst->final_height = mandelbrot_view_get_height(src, frame);
    dst->zoom_frames = 0;
    for (int axis = 0; axis < 2; axis++)
        dst->center[axis] = strdup(src->center[axis]);
    if (dst->center[0] && dst->center[1])
        return true;
    mandelbrot_view_free(dst);
    return error_set_out_of_memory(error);
}

void mandelbrot_view_free(MandelbrotView *view)
{
    for (int axis = 0; axis < 2; axis++) {
        free(view->center[axis]);
        view->center[axis] = nullptr;
    }
}

/* Returns coordinate + offset * height, with the precision that `new_height` requires. It is
 * printed as an integer and the decimal point is inserted afterwards, to be locale-independent. */
static char *offset_coordinate(const char *coordinate, double offset, Scientific height,
                               Scientific new_height)
{
    int decimals = GUARD_DIGITS + (new_height.exponent < 0 ? -new_height.exponent : 0);
    mpfr_t value, step;
    mpfr_inits2(mp_get_precision(new_height), value, step, (mpfr_ptr) nullptr);
    mpfr_set_str(value, coordinate, 10, MPFR_RNDN);
    mp_set_scientific(step, height);
    mpfr_mul_d(step, step, offset, MPFR_RNDN);
    mpfr_add(value, value, step, MPFR_RNDN);
    if (fabs(mpfr_get_d(value, MPFR_RNDN)) > MANDELBROT_MAX_COORDINATE)
        mpfr_set_si(value, (long)mpfr_sgn(value) * MANDELBROT_MAX_COORDINATE, MPFR_RNDN);
    const char *sign = mpfr_signbit(value) ? "-" : "";
    mpfr_abs(value, value, MPFR_RNDN);
    mp_set_scientific(step, (Scientific){1.0, decimals});
    mpfr_mul(value, value, step, MPFR_RNDN);

    char *digits = nullptr, *text = nullptr;
    int length = mpfr_asprintf(&digits, "%0*.0Rf", decimals + 1, value);
    mpfr_clears(value, step, (mpfr_ptr) nullptr);
    mp_free_thread_cache();
    if (length < 0)
        return nullptr;
    int integer_length = length - decimals;
    while (decimals > 1 && digits[integer_length + decimals - 1] == '0')
        decimals--;
    if (asprintf(&text, "%s%.*s.%.*s", sign, integer_length, digits, decimals,
                 digits + integer_length) < 0)
        text = nullptr;
    mpfr_free_str(digits);
    return text;
}

static bool move_view(MandelbrotView *view, double right, double up, Scientific height,
                      Error *error)
{
    if (!isfinite(right) || !isfinite(up))
        return error_set(error, "the view offset (%g, %g) must be finite", right, up);
    MandelbrotView next = *view;
    next.center[0] = offset_coordinate(view->center[0], right, view->height, height);
    next.center[1] = offset_coordinate(view->center[1], up, view->height, height);
    next.height = next.final_height = height;
    if (!next.center[0] || !next.center[1]) {
        mandelbrot_view_free(&next);
        return error_set_out_of_memory(error);
    }
    mandelbrot_view_free(view);
    *view = next;
    return true;
}

bool mandelbrot_view_pan(MandelbrotView *view, double right, double up, Error *error)
{
    return move_view(view, right, up, view->height, error);
}

bool mandelbrot_view_zoom(MandelbrotView *view, double magnification, double right, double up,
                          Error *error)
{
    if (!(magnification >= 1e-300 && magnification <= 1e300))
        return error_set(error, "magnification must be from 1e-300 to 1e300, got %g",
                         magnification);
    Scientific height =
        scientific_make(view->height.mantissa / magnification, view->height.exponent);
    if (height.exponent < MANDELBROT_MIN_EXPONENT ||
        scientific_log10(height) > log10(MANDELBROT_MAX_HEIGHT))
        return true;
    double fraction = 1.0 - 1.0 / magnification;
    return move_view(view, fraction * right, fraction * up, height, error);
}

char *mandelbrot_view_format(const MandelbrotView *view)
{
    static const char *const methods[] = {MANDELBROT_METHOD_NAMES};
    static const char *const palettes[] = {MANDELBROT_PALETTE_NAMES};
    char *line = nullptr;
    size_t length = 0;
    FILE *stream = open_memstream(&line, &length);
    if (!stream)
        return nullptr;
    fprintf(stream, "mandelbrot center %s %s  height %.15ge%d", view->center[0], view->center[1],
            view->height.mantissa, view->height.exponent);
    if (view->iterations > 0)
        fprintf(stream, "  iterations %u", view->iterations);
    if (view->method != METHOD_AUTO)
        fprintf(stream, "  method %s", methods[view->method]);
    if (view->tolerance != MANDELBROT_DEFAULT_TOLERANCE)
        fprintf(stream, "  tolerance %.15g", view->tolerance);
    if (view->palette != PALETTE_CLASSIC)
        fprintf(stream, "  palette %s", palettes[view->palette]);
    if (view->palette_frequency != 1.0)
        fprintf(stream, "  bands %.15g", view->palette_frequency);
    if (fclose(stream) == 0)
        return line;
    free(line);
    return nullptr;
}
