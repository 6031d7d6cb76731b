/* The SIMD operations that auto-vectorisation does not produce, for the instruction set being
 * compiled. A mask has one bit per lane. */
#pragma once

#include "util/portability.h"

#if defined(__AVX512F__)
#define SIMD_WIDTH 16
#elif defined(__AVX2__)
#define SIMD_WIDTH 8
#else
#define SIMD_WIDTH 4
#endif

#ifdef __SSE2__
#include <immintrin.h>
#endif

typedef int32_t SimdInt __attribute__((vector_size(4 * SIMD_WIDTH)));

#define LANE_NONE INT32_MAX

/* Kept as a loop, since one that is unrolled first is no longer vectorised. */
#define FOR_EACH_LANE(lane)                                                                        \
    _Pragma("GCC unroll 1") for (size_t lane = 0; (lane) < SIMD_WIDTH; (lane)++)

#define FOR_EACH_BIT(bit, mask)                                                                    \
    for (uint32_t rest_ = (mask), bit; rest_ && ((bit) = __builtin_ctz(rest_), 1);                 \
         rest_ &= rest_ - 1)

TR_HOST_DEVICE SimdInt simd_load(const void *source)
{
    SimdInt v;
    memcpy(&v, source, sizeof v);
    return v;
}

TR_HOST_DEVICE void simd_store(void *destination, SimdInt v)
{
    memcpy(destination, &v, sizeof v);
}

TR_HOST_DEVICE SimdInt simd_splat(int32_t value)
{
    return (SimdInt){} + value;
}

TR_HOST_DEVICE SimdInt simd_iota(uint32_t first)
{
    static const int32_t STEPS[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return simd_load(STEPS) + (int32_t)first;
}

TR_HOST_DEVICE uint32_t mask_first_n(uint32_t count)
{
    return (1U << min_u32(count, SIMD_WIDTH)) - 1;
}

TR_HOST_DEVICE uint32_t mask_popcount(uint32_t mask)
{
#if SIMD_WIDTH == 4
    return (uint32_t)(0x4332322132212110U >> 4 * mask) & 7; /* SSE2 has no popcnt */
#else
    return (uint32_t)__builtin_popcount(mask);
#endif
}

#define FOUR_LANES(f, d, i) f(i, d), f((i) + 1, d), f((i) + 2, d), f((i) + 3, d)

#if SIMD_WIDTH == 16

TR_HOST_DEVICE SimdInt simd_min(SimdInt a, SimdInt b)
{
    return (SimdInt)_mm512_min_epi32((__m512i)a, (__m512i)b);
}

/* Packs the lanes selected by `mask` to the front, and fills the others with LANE_NONE. */
TR_HOST_DEVICE SimdInt simd_compress(SimdInt v, uint32_t mask)
{
    return (SimdInt)_mm512_mask_compress_epi32(_mm512_set1_epi32(LANE_NONE), mask, (__m512i)v);
}

#define LANE_LIST(f, d)                                                                            \
    FOUR_LANES(f, d, 0), FOUR_LANES(f, d, 4), FOUR_LANES(f, d, 8), FOUR_LANES(f, d, 12)

#elif SIMD_WIDTH == 8

TR_HOST_DEVICE SimdInt simd_min(SimdInt a, SimdInt b)
{
    return (SimdInt)_mm256_min_epi32((__m256i)a, (__m256i)b);
}

/* For each mask, one hex digit per output lane: 8 + the source lane, or 0 for none. */
#define COMPRESS_DIGIT(m, b)                                                                       \
    (((m) >> (b) & 1U) * (8U + (b)) << 4 * __builtin_popcount((m) & ((1U << (b)) - 1)))
#define COMPRESS_1(m)                                                                              \
    (COMPRESS_DIGIT(m, 0) | COMPRESS_DIGIT(m, 1) | COMPRESS_DIGIT(m, 2) | COMPRESS_DIGIT(m, 3) |   \
     COMPRESS_DIGIT(m, 4) | COMPRESS_DIGIT(m, 5) | COMPRESS_DIGIT(m, 6) | COMPRESS_DIGIT(m, 7))
#define COMPRESS_4(m) COMPRESS_1(m), COMPRESS_1((m) + 1), COMPRESS_1((m) + 2), COMPRESS_1((m) + 3)
#define COMPRESS_16(m) COMPRESS_4(m), COMPRESS_4((m) + 4), COMPRESS_4((m) + 8), COMPRESS_4((m) + 12)
#define COMPRESS_64(m)                                                                             \
    COMPRESS_16(m), COMPRESS_16((m) + 16), COMPRESS_16((m) + 32), COMPRESS_16((m) + 48)

TR_HOST_DEVICE SimdInt simd_compress(SimdInt v, uint32_t mask)
{
    static const uint32_t DIGITS[256] = {COMPRESS_64(0), COMPRESS_64(64), COMPRESS_64(128),
                                         COMPRESS_64(192)};
    __m256i permutation = (__m256i)(simd_splat((int32_t)DIGITS[mask]) >> 4 * simd_iota(0));
    return (SimdInt)_mm256_blendv_ps((__m256)simd_splat(LANE_NONE),
                                     _mm256_permutevar8x32_ps((__m256)v, permutation),
                                     (__m256)_mm256_slli_epi32(permutation, 28));
}

#define LANE_LIST(f, d) FOUR_LANES(f, d, 0), FOUR_LANES(f, d, 4)

#else

TR_HOST_DEVICE uint32_t simd_movemask(SimdInt comparison)
{
#ifdef __SSE2__
    return (uint32_t)_mm_movemask_ps((__m128)comparison);
#else
    SimdInt bits = comparison & (SimdInt){1, 2, 4, 8};
    return (uint32_t)(bits[0] + bits[1] + bits[2] + bits[3]);
#endif
}

TR_HOST_DEVICE SimdInt simd_min(SimdInt a, SimdInt b)
{
    return b ^ ((a ^ b) & (a < b));
}

TR_HOST_DEVICE SimdInt simd_compress(SimdInt v, uint32_t mask)
{
    static const uint8_t PERMUTATIONS[16][4] = {
        {4, 4, 4, 4}, {0, 4, 4, 4}, {1, 4, 4, 4}, {0, 1, 4, 4}, {2, 4, 4, 4}, {0, 2, 4, 4},
        {1, 2, 4, 4}, {0, 1, 2, 4}, {3, 4, 4, 4}, {0, 3, 4, 4}, {1, 3, 4, 4}, {0, 1, 3, 4},
        {2, 3, 4, 4}, {0, 2, 3, 4}, {1, 2, 3, 4}, {0, 1, 2, 3}};
    int32_t values[5] = {[4] = LANE_NONE};
    simd_store(values, v);
    const uint8_t *permutation = PERMUTATIONS[mask];
    return (SimdInt){values[permutation[0]], values[permutation[1]], values[permutation[2]],
                     values[permutation[3]]};
}

#define LANE_LIST(f, d) FOUR_LANES(f, d, 0)

#endif

#if SIMD_WIDTH == 16
#define SIMD_COMPARE(a, op, b, code) _mm512_cmp_epi32_mask((__m512i)(a), (__m512i)(b), code)
#elif SIMD_WIDTH == 8
#define SIMD_COMPARE(a, op, b, code) _mm256_movemask_ps((__m256)((a)op(b)))
#else
#define SIMD_COMPARE(a, op, b, code) simd_movemask((a)op(b))
#endif

TR_HOST_DEVICE uint32_t simd_cmp_lt(SimdInt a, SimdInt b)
{
    return SIMD_COMPARE(a, <, b, _MM_CMPINT_LT);
}

TR_HOST_DEVICE uint32_t simd_cmp_le(SimdInt a, SimdInt b)
{
    return SIMD_COMPARE(a, <=, b, _MM_CMPINT_LE);
}

TR_HOST_DEVICE uint32_t simd_cmp_eq(SimdInt a, SimdInt b)
{
    return SIMD_COMPARE(a, ==, b, _MM_CMPINT_EQ);
}

TR_HOST_DEVICE uint32_t simd_cmp_ne(SimdInt a, SimdInt b)
{
    return SIMD_COMPARE(a, !=, b, _MM_CMPINT_NE);
}

/* Halves two vectors' runs of 2 x `d` lanes by their minimum, and interleaves the results. */
#define FOLD_LOW(i, d) ((i) & (d) ? SIMD_WIDTH + (i) - (d) : (i))
#define FOLD_HIGH(i, d) (FOLD_LOW(i, d) + (d))
#define SIMD_FOLD(rows, d)                                                                         \
    TR_UNROLL for (int i = 0; i < (d); i++)(rows)[i] =                                             \
        simd_min(__builtin_shufflevector((rows)[i], (rows)[i + (d)], LANE_LIST(FOLD_LOW, d)),      \
                 __builtin_shufflevector((rows)[i], (rows)[i + (d)], LANE_LIST(FOLD_HIGH, d)))

/* Lane i is the minimum of rows[i], at a third of the cost of separate reductions. Clobbers
 * `rows`. */
TR_HOST_DEVICE SimdInt simd_reduce_min_rows(SimdInt rows[SIMD_WIDTH])
{
#if SIMD_WIDTH >= 16
    SIMD_FOLD(rows, 8);
#endif
#if SIMD_WIDTH >= 8
    SIMD_FOLD(rows, 4);
#endif
    SIMD_FOLD(rows, 2);
    SIMD_FOLD(rows, 1);
    return rows[0];
}

#define XOR_LANE(i, d) ((i) ^ (d))
#define SIMD_SHUFFLE_XOR(v, d) __builtin_shufflevector(v, v, LANE_LIST(XOR_LANE, d))

/* Broadcasts the minimum lane. Non-negative floats order as their bit patterns do. */
TR_HOST_DEVICE SimdInt simd_reduce_min(SimdInt v)
{
#if SIMD_WIDTH >= 16
    v = simd_min(v, SIMD_SHUFFLE_XOR(v, 8));
#endif
#if SIMD_WIDTH >= 8
    v = simd_min(v, SIMD_SHUFFLE_XOR(v, 4));
#endif
    v = simd_min(v, SIMD_SHUFFLE_XOR(v, 2));
    return simd_min(v, SIMD_SHUFFLE_XOR(v, 1));
}

/* Appends the lanes selected by `mask`, writing SIMD_WIDTH values. Returns the new length. */
TR_HOST_DEVICE uint32_t simd_append(void *array, uint32_t length, SimdInt v, uint32_t mask)
{
    simd_store((int32_t *)array + length, simd_compress(v, mask));
    return length + mask_popcount(mask);
}
