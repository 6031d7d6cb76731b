/* Shades finished orbits and writes them to the film. Scalar C for CPU and GPU.
 *
 * At one sample per pixel the film has one channel, because memory traffic dominates a 4K frame:
 * the float value in the low word and the sRGB colour in the high word. Otherwise it has four
 * sums. */
#pragma once

#include "demos/mandelbrot/orbit.h"

enum { VALUE_CHANNEL = 3, SUM_CHANNEL_COUNT = 4 };

#define COLOR_SUM_SCALE 0x1p24f
#define VALUE_SUM_SCALE 0x1p15f

typedef struct ShadedSample {
    float value; /* n + 1 - log2(log2 |z|), or 0 inside */
    PaletteEntry color;
} ShadedSample;

/* The colour depends only on the value, so it is stable during a zoom. */
TR_HOST_DEVICE ShadedSample shade_orbit(const MandelbrotFrame *frame, Complex z, uint32_t iteration)
{
    ShadedSample result = {0.0f, {{0.0f, 0.0f, 0.0f}, 0}};
    if (iteration > frame->max_iterations || !has_escaped(z))
        return result;
    result.value = (float)iteration - log2f(0.5f * log2f((float)complex_norm(z)));
    float phase = 0.1f * frame->bands * sqrt_clamped(result.value);
    result.color = frame->palette[(uint32_t)((phase - floorf(phase)) * PALETTE_SIZE)];
    return result;
}

TR_HOST_DEVICE void add_to_sum(uint64_t *sum, float scaled)
{
#ifdef __CUDA_ARCH__
    atomicAdd((unsigned long long *)sum, sample_to_fixed_point(scaled));
#else
    *sum += sample_to_fixed_point(scaled);
#endif
}

TR_HOST_DEVICE uint32_t get_tile_pixel_index(const Tile *tile, PixelSample sample)
{
    return (sample.y - tile->y) * tile->width + sample.x - tile->x;
}

TR_HOST_DEVICE void accumulate_sample(const MandelbrotFrame *frame, ShadedSample sample,
                                      uint64_t *sums, uint32_t pixel)
{
    if (!frame->is_antialiased) {
        sums[pixel] = (uint64_t)sample.color.srgb << 32 | float_to_bits(sample.value);
        return;
    }
    sums += (size_t)pixel * SUM_CHANNEL_COUNT;
    add_to_sum(&sums[0], sample.color.linear.x * COLOR_SUM_SCALE);
    add_to_sum(&sums[1], sample.color.linear.y * COLOR_SUM_SCALE);
    add_to_sum(&sums[2], sample.color.linear.z * COLOR_SUM_SCALE);
    add_to_sum(&sums[VALUE_CHANNEL], sample.value * VALUE_SUM_SCALE);
}
