/* MPFR helpers for view coordinates. */
#pragma once

#include "demos/mandelbrot/mandelbrot_view.h"

#include <stdio.h> /* before mpfr.h, which then declares its printing functions */

#include <mpfr.h>

/* Returns the bits that resolve the pixels of an image of this height, plus 64 guard bits. */
static inline mpfr_prec_t mp_get_precision(Scientific height)
{
    return 80 + (mpfr_prec_t)(fmax(-scientific_log10(height), 0.0) * log2(10.0));
}

static inline void mp_set_scientific(mpfr_t dst, Scientific value)
{
    mpfr_set_si(dst, value.exponent, MPFR_RNDN);
    mpfr_exp10(dst, dst, MPFR_RNDN);
    mpfr_mul_d(dst, dst, value.mantissa, MPFR_RNDN);
}

/* Must be called before a thread that has used MPFR exits. */
static inline void mp_free_thread_cache()
{
    mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);
}
