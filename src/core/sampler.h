/* Random numbers as a pure function of (seed, pixel, sample, dimension).
 *
 * The default is Sobol's first two dimensions, Owen-scrambled and shuffled afresh for each pair
 * of numbers (Burley, "Practical Hash-based Owen Scrambling", 2020). */
#pragma once

#include "util/portability.h"

#ifdef __CUDACC__
#include <curand_kernel.h>
#endif

typedef enum SamplerKind { SAMPLER_SOBOL, SAMPLER_RANDOM } SamplerKind;

typedef struct SampleId {
    uint32_t pixel;          /* y << 16 | x */
    uint32_t reversed_index; /* scrambling works on bit-reversed numbers */
} SampleId;

/* Uniform over all 32-bit values. */
typedef struct RandomPair {
    uint32_t first, second;
} RandomPair;

/* The random numbers of one bounce. */
typedef struct BounceSamples {
    RandomPair direction; /* for a camera ray: the position in the pixel */
    RandomPair light;     /* for a camera ray: the position on the lens */
    uint32_t roulette;
} BounceSamples;

/* In [0, 1). */
TR_HOST_DEVICE float bits_to_float01(uint32_t bits)
{
    return (float)(int32_t)(bits >> 8) * 0x1p-24f;
}

static inline uint32_t reverse_bytes(uint32_t x)
{
#if defined __SSE2__ && !defined __SSSE3__
    /* SSE2 cannot vectorise a byte swap, so this is in a form that gcc does not recognise. */
    const uint32_t difference = (x ^ x >> 8) & 0x00ff00ffU;
    x ^= difference | difference << 8;
    return x << 16 | x >> 16;
#else
    return __builtin_bswap32(x);
#endif
}

TR_HOST_DEVICE uint32_t reverse_bits(uint32_t x)
{
#ifdef __CUDA_ARCH__
    return __brev(x);
#else
    x = (x << 1 & 0xaaaaaaaaU) | (x >> 1 & 0x55555555U);
    x = (x << 2 & 0xccccccccU) | (x >> 2 & 0x33333333U);
    return reverse_bytes((x << 4 & 0xf0f0f0f0U) | (x >> 4 & 0x0f0f0f0fU));
#endif
}

TR_HOST_DEVICE uint32_t mix_bits(uint32_t x)
{
    x *= 0x846ca68bU;
    return x ^ x >> 16;
}

/* A bijection, so no two pixels share a key. */
TR_HOST_DEVICE uint32_t hash_bits(uint32_t x)
{
    x = (x ^ x >> 16) * 0x7feb352dU;
    return mix_bits(x ^ x >> 15);
}

/* Decorrelates consecutive seeds (the SplitMix64 finaliser). */
TR_HOST_DEVICE uint64_t hash_seed(uint64_t seed)
{
    seed += 0x9e3779b97f4a7c15U;
    seed = (seed ^ seed >> 30) * 0xbf58476d1ce4e5b9U;
    seed = (seed ^ seed >> 27) * 0x94d049bb133111ebU;
    return seed ^ seed >> 31;
}

TR_HOST_DEVICE SampleId sample_id_make(uint32_t x, uint32_t y, uint32_t index)
{
    SampleId id = {y << 16 | x, reverse_bits(index)};
    return id;
}

/* Flips each bit by a hash of the bits below it: Owen's scramble of the reversed number.
 * The form is Laine and Karras's; the constants are Vegdahl's. */
TR_HOST_DEVICE uint32_t owen_scramble_reversed(uint32_t x, uint32_t key)
{
    x ^= x * 0x3d20adeaU;
    x = (x + key) * (key >> 16 | 1);
    x ^= x * 0x05526c56U;
    return x ^ x * 0x53a22864U;
}

/* Sobol's second dimension, bit-reversed. Its matrix is Pascal's triangle modulo 2. */
TR_HOST_DEVICE uint32_t sobol_second_reversed(uint32_t index)
{
    index ^= index >> 16;
    index ^= index >> 8 & 0x00ff00ffU;
    index ^= index >> 4 & 0x0f0f0f0fU;
    index ^= index >> 2 & 0x33333333U;
    return index ^ (index >> 1 & 0x55555555U);
}

TR_HOST_DEVICE uint32_t hash_dimension(uint64_t hashed_seed, SampleId id, uint32_t dimension)
{
    uint32_t pixel_key =
        hash_bits(id.pixel ^ (uint32_t)hashed_seed) + (uint32_t)(hashed_seed >> 32);
    return hash_bits(pixel_key + dimension * 0x9e3779b9U);
}

TR_HOST_DEVICE uint32_t sobol_sample_1d(uint64_t hashed_seed, SampleId id, uint32_t dimension)
{
    return owen_scramble_reversed(id.reversed_index, hash_dimension(hashed_seed, id, dimension));
}

TR_HOST_DEVICE RandomPair sobol_sample_2d(uint64_t hashed_seed, SampleId id, uint32_t dimension)
{
    uint32_t key = hash_dimension(hashed_seed, id, dimension);
    uint32_t first_key = mix_bits(key), second_key = mix_bits(first_key);
    uint32_t index = reverse_bits(owen_scramble_reversed(id.reversed_index, key));
    RandomPair pair = {
        reverse_bits(owen_scramble_reversed(index, first_key)),
        reverse_bits(owen_scramble_reversed(sobol_second_reversed(index), second_key))};
    return pair;
}

/* In a fixed-point CDF, interval i is [cdf[i], cdf[i + 1]); the last entry wraps to 0. */
TR_HOST_DEVICE float cdf_get_pmf(const uint32_t *cdf, uint32_t i)
{
    return ((float)(cdf[i + 1] - cdf[i] - 1) + 1.0f) * 0x1p-32f;
}

/* Returns the interval that holds `bits`; `*u_remapped` is the position in it, in [0, 1]. */
TR_HOST_DEVICE uint32_t cdf_sample(const uint32_t *cdf, uint32_t count, uint32_t bits,
                                   float *u_remapped)
{
    uint32_t low = 0;
    for (uint32_t remaining = count; remaining > 1; remaining -= remaining / 2)
        low += cdf[low + remaining / 2] <= bits ? remaining / 2 : 0;
    *u_remapped = (float)(bits - cdf[low]) * 0x1p-32f / cdf_get_pmf(cdf, low);
    return low;
}

typedef struct PhiloxBlock {
    uint32_t x, y, z, w;
} PhiloxBlock;

/* Philox 4x32-10: cuRAND on a GPU, and a bit-identical implementation on a CPU. */
TR_HOST_DEVICE PhiloxBlock philox_generate_block(uint64_t seed, uint64_t stream, uint32_t block)
{
#ifdef __CUDA_ARCH__
    curandStatePhilox4_32_10_t state;
    curand_init(seed, stream, 4ULL * block, &state);
    uint4 words = curand4(&state);
    PhiloxBlock bits = {words.x, words.y, words.z, words.w};
#else
    PhiloxBlock bits = {block, 0, (uint32_t)stream, (uint32_t)(stream >> 32)};
    TR_UNROLL
    for (uint32_t round = 0; round < 10; round++) {
        uint64_t left = (uint64_t)bits.x * 0xd2511f53U, right = (uint64_t)bits.z * 0xcd9e8d57U;
        bits.x = (uint32_t)(right >> 32) ^ bits.y ^ ((uint32_t)seed + round * 0x9e3779b9U);
        bits.z = (uint32_t)(left >> 32) ^ bits.w ^ ((uint32_t)(seed >> 32) + round * 0xbb67ae85U);
        bits.y = (uint32_t)right;
        bits.w = (uint32_t)left;
    }
#endif
    return bits;
}

TR_HOST_DEVICE BounceSamples philox_generate_samples(uint64_t seed, SampleId id, uint32_t depth)
{
    PhiloxBlock bits =
        philox_generate_block(seed, (uint64_t)id.pixel << 32 | id.reversed_index, depth);
    /* bits_to_float01 ignores the low byte, so the roulette sample is built from those bytes. */
    BounceSamples samples = {{bits.x, bits.y},
                             {bits.z, bits.w},
                             bits.x << 24 | (bits.y & 0xff) << 16 | (bits.w & 0xff) << 8};
    return samples;
}
