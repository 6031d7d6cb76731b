/* Complex numbers: in double precision, and with an extended exponent for deep zooms. */
#pragma once

#include "util/portability.h"

typedef struct Complex {
    double x, y;
} Complex;

/* mantissa * 2^exponent. The larger component of `mantissa` is in [1, 2) unless the value is 0. */
typedef struct ComplexExp {
    Complex mantissa;
    int32_t exponent;
} ComplexExp;

enum { ZERO_EXPONENT = -(1 << 29) };

TR_HOST_DEVICE uint64_t double_to_bits(double x)
{
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

/* Returns 0 below the range of normal doubles. */
TR_HOST_DEVICE double power_of_two(int32_t exponent)
{
    uint64_t bits = (uint64_t)(exponent < -1023 ? 0 : exponent + 1023) << 52;
    double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

TR_HOST_DEVICE double mul_add_double(double a, double b, double c)
{
#if defined(__CUDA_ARCH__) || defined(__FP_FAST_FMA)
    return fma(a, b, c);
#else
    return a * b + c;
#endif
}

/* The GPU increments the exponent, which saves a quarter of an iteration's fp64 operations. That
 * maps 0 to 2^-1022 and corrupts values that have already overflowed. */
TR_HOST_DEVICE double multiply_by_two(double x)
{
#ifdef __CUDA_ARCH__
    return __hiloint2double(__double2hiint(x) + (1 << 20), __double2loint(x));
#else
    return x + x;
#endif
}

TR_HOST_DEVICE Complex complex_make(double x, double y)
{
    Complex p = {x, y};
    return p;
}

TR_HOST_DEVICE Complex complex_add(Complex a, Complex b)
{
    return complex_make(a.x + b.x, a.y + b.y);
}

TR_HOST_DEVICE Complex complex_scale(Complex a, double factor)
{
    return complex_make(a.x * factor, a.y * factor);
}

TR_HOST_DEVICE Complex complex_mul_add(Complex a, Complex b, Complex c)
{
    return complex_make(mul_add_double(a.x, b.x, mul_add_double(-a.y, b.y, c.x)),
                        mul_add_double(a.x, b.y, mul_add_double(a.y, b.x, c.y)));
}

TR_HOST_DEVICE Complex complex_select(bool condition, Complex a, Complex b)
{
    return complex_make(condition ? a.x : b.x, condition ? a.y : b.y);
}

TR_HOST_DEVICE double complex_norm(Complex a)
{
    return mul_add_double(a.x, a.x, a.y * a.y);
}

TR_HOST_DEVICE double complex_max_abs(Complex a)
{
    return fabs(a.x) > fabs(a.y) ? fabs(a.x) : fabs(a.y);
}

#ifdef __CUDA_ARCH__
/* The high word of complex_max_abs: it has the same ordering and needs no fp64 unit. */
TR_HOST_DEVICE uint32_t complex_max_high_word(Complex a)
{
    return max_u32(__double2hiint(a.x) & INT32_MAX, __double2hiint(a.y) & INT32_MAX);
}
#endif

/* Whether both components are below 2^exponent in magnitude; false for NaN. */
TR_HOST_DEVICE bool complex_is_bounded(Complex a, int32_t exponent)
{
#ifdef __CUDA_ARCH__
    return complex_max_high_word(a) < (uint32_t)(exponent + 1023) << 20;
#else
    return (fabs(a.x) < power_of_two(exponent)) & (fabs(a.y) < power_of_two(exponent));
#endif
}

/* Whether `a` is smaller than `b` by a factor of about 2^bits or more. */
TR_HOST_DEVICE bool complex_is_much_smaller(Complex a, Complex b, int32_t bits)
{
#ifdef __CUDA_ARCH__
    return complex_max_high_word(a) + (bits << 20) < complex_max_high_word(b);
#else
    return complex_max_abs(a) * power_of_two(bits) < complex_max_abs(b);
#endif
}

TR_HOST_DEVICE ComplexExp complex_exp_make(Complex mantissa, int32_t exponent)
{
    int32_t shift = (int32_t)(double_to_bits(complex_max_abs(mantissa)) >> 52) - 1023;
    bool is_zero = shift == -1023 || exponent + shift < ZERO_EXPONENT / 2;
    ComplexExp result = {complex_scale(mantissa, is_zero ? 0.0 : power_of_two(-shift)),
                         is_zero ? ZERO_EXPONENT : exponent + shift};
    return result;
}

TR_HOST_DEVICE Complex complex_exp_to_complex(ComplexExp a)
{
    return complex_scale(a.mantissa, power_of_two(a.exponent));
}

TR_HOST_DEVICE ComplexExp complex_exp_add(ComplexExp a, ComplexExp b)
{
    int32_t exponent = a.exponent > b.exponent ? a.exponent : b.exponent;
    return complex_exp_make(
        complex_add(complex_scale(a.mantissa, power_of_two(a.exponent - exponent)),
                    complex_scale(b.mantissa, power_of_two(b.exponent - exponent))),
        exponent);
}

/* The result is not normalised, so it is valid only as an argument of complex_exp_add. */
TR_HOST_DEVICE ComplexExp complex_exp_mul(ComplexExp a, ComplexExp b)
{
    ComplexExp product = {complex_mul_add(a.mantissa, b.mantissa, complex_make(0.0, 0.0)),
                          a.exponent + b.exponent};
    return product;
}
