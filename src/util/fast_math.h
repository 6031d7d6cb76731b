/* Vectorisable elementary functions, accurate to about six digits. */
#pragma once

#include "util/portability.h"

/* e^-x, for x >= 0. */
TR_HOST_DEVICE float fast_exp_neg(float x)
{
#ifdef __CUDA_ARCH__
    return __expf(-x);
#else
    float exponent = min_float(x * 1.44269504f, 126.0f);
    int32_t integer = (int32_t)(exponent + 0.5f);
    float y = ((float)integer - exponent) * 0.693147181f;
    float series = mul_add(y, mul_add(y, mul_add(y, 1.0f / 720, 1.0f / 120), 1.0f / 24), 1.0f / 6);
    series = mul_add(y, mul_add(y, mul_add(y, series, 0.5f), 1.0f), 1.0f);
    return series * float_from_bits((uint32_t)(127 - integer) << 23);
#endif
}

/* Natural logarithm, for positive normal x. */
TR_HOST_DEVICE float fast_log(float x)
{
#ifdef __CUDA_ARCH__
    return __logf(x);
#else
    int32_t exponent = (int32_t)(float_to_bits(x) - float_to_bits(0.70710678f)) >> 23;
    float mantissa = float_from_bits(float_to_bits(x) - ((uint32_t)exponent << 23));
    float s = (mantissa - 1.0f) / (mantissa + 1.0f), s2 = s * s;
    float series = mul_add(s2, mul_add(s2, mul_add(s2, 2.0f / 7, 2.0f / 5), 2.0f / 3), 2.0f);
    return mul_add((float)exponent, 0.693147181f, s * series);
#endif
}

/* atan2(y, x) / (2 pi), in [-0.5, 0.5]. */
TR_HOST_DEVICE float atan2_turns(float y, float x)
{
    float larger = max_float(max_float(fabsf(x), fabsf(y)), 1e-30f),
          smaller = min_float(fabsf(x), fabsf(y));
    bool is_steep = smaller > 0.41421356f * larger; /* above 22.5 degrees: expand about 45 */
    float t = (is_steep ? smaller - larger : smaller) / (is_steep ? smaller + larger : larger),
          t2 = t * t;
    float series = mul_add(t2, mul_add(t2, mul_add(t2, -1.0f / 11, 1.0f / 9), -1.0f / 7), 1.0f / 5);
    series = t * mul_add(t2, mul_add(t2, series, -1.0f / 3), 1.0f);
    float turns = mul_add(series, 0.5f / TR_PI, is_steep ? 0.125f : 0.0f);
    turns = fabsf(y) > fabsf(x) ? 0.25f - turns : turns;
    return copysignf(x < 0.0f ? 0.5f - turns : turns, y);
}

/* For numbers that fit an int; baseline x86 has no instruction for floorf. */
TR_HOST_DEVICE int32_t floor_to_int(float x)
{
    x = min_float(max_float(x, -1e9f), 1e9f);
    int32_t truncated = (int32_t)x;
    return truncated - ((float)truncated > x);
}
