/* Scalar building blocks of the code that both the C compiler and nvcc compile.
 *
 * The CPU runs that code in vectorised loops, so it calls nothing in libm but sqrtf, fabsf and
 * copysignf, and has no loops but those that unroll. */
#pragma once

#include <assert.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define TR_HOST_DEVICE static __host__ __device__ __forceinline__
#define TR_HOST_DEVICE_NOINLINE static __host__ __device__ __noinline__ __attribute__((unused))
#define TR_UNROLL
#ifdef __CUDA_ARCH__
#define TR_NO_UNROLL _Pragma("unroll 1")
#else
#define TR_NO_UNROLL
#endif
#define TR_PREFETCH(address) (void)(address)
#else
#define TR_HOST_DEVICE static inline __attribute__((always_inline))
#define TR_HOST_DEVICE_NOINLINE static __attribute__((noinline, unused)) /* for large functions */
#define TR_UNROLL _Pragma("GCC unroll 256")
#define TR_NO_UNROLL
#define TR_PREFETCH(address) __builtin_prefetch(address, 0, 2)
#endif

#define TR_PI 3.14159265358979323846f
#define TR_FAR 3.0e38f /* finite, unlike INFINITY, so multiplying it by zero gives zero */
#define TR_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* a * b + c. FMA is explicit and compiler contraction is disabled, so an expression rounds
 * identically wherever it is inlined. */
TR_HOST_DEVICE float mul_add(float a, float b, float c)
{
#if defined(__CUDA_ARCH__) || defined(__FP_FAST_FMAF)
    return fmaf(a, b, c);
#else
    return a * b + c;
#endif
}

/* a * b - c * d without cancellation, so its sign is always right (Kahan's method). */
TR_HOST_DEVICE float difference_of_products(float a, float b, float c, float d)
{
#if defined(__CUDA_ARCH__) || defined(__FP_FAST_FMAF)
    float rounded = c * d;
    return fmaf(a, b, -rounded) + fmaf(-c, d, rounded);
#else
    return (float)((double)a * b - (double)c * d);
#endif
}

TR_HOST_DEVICE float min_float(float a, float b)
{
#ifdef __CUDA_ARCH__
    return fminf(a, b);
#else
    return a < b ? a : b;
#endif
}

TR_HOST_DEVICE float max_float(float a, float b)
{
#ifdef __CUDA_ARCH__
    return fmaxf(a, b);
#else
    return a > b ? a : b;
#endif
}

/* Clamps to [0, 1]; NaN becomes 0. */
TR_HOST_DEVICE float saturate_float(float x)
{
    return min_float(max_float(x, 0.0f), 1.0f);
}

TR_HOST_DEVICE uint32_t min_u32(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

TR_HOST_DEVICE uint32_t max_u32(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

TR_HOST_DEVICE uint32_t divide_ceil(uint32_t dividend, uint32_t divisor)
{
    return (dividend + divisor - 1) / divisor;
}

/* For quantities that only rounding can make negative. */
TR_HOST_DEVICE float sqrt_clamped(float x)
{
    return sqrtf(max_float(x, 0.0f));
}

TR_HOST_DEVICE float inverse_sqrt(float x)
{
#ifdef __CUDA_ARCH__
    return rsqrtf(x);
#else
    return 1.0f / sqrtf(x);
#endif
}

/* For numbers below 2^31. CPUs have no vector integer division, and doubles are exact here. */
TR_HOST_DEVICE uint32_t divide_floor(uint32_t dividend, uint32_t divisor)
{
#ifdef __CUDA_ARCH__
    return dividend / divisor;
#else
    return (uint32_t)(int32_t)(((double)(int32_t)dividend + 0.5) *
                               (1.0 / (double)(int32_t)divisor));
#endif
}

TR_HOST_DEVICE uint32_t float_to_bits(float x)
{
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

TR_HOST_DEVICE float float_from_bits(uint32_t bits)
{
    float x;
    memcpy(&x, &bits, sizeof x);
    return x;
}
