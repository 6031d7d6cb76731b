/* The unit of work: a rectangle of pixels, a range of samples and an accumulation buffer.
 *
 * Samples are summed in fixed point. Integer addition is associative, so the image does not depend
 * on the thread count, the tile size or the order of completion. */
#pragma once

#include "core/flat_scene.h"

enum { TILE_MAX_SAMPLES = 1 << 30 }; /* over all its pixels */

typedef struct Tile {
    uint32_t x, y, width, height;
    uint32_t first_sample, sample_count;
    uint64_t *sums; /* row-major, with the film's channel count per pixel */
} Tile;

typedef struct TileStats {
    uint64_t ray_count, dropped_count;
} TileStats;

TR_HOST_DEVICE uint32_t tile_count_pixels(const Tile *tile)
{
    return tile->width * tile->height;
}

TR_HOST_DEVICE uint32_t tile_count_samples(const Tile *tile)
{
    return tile_count_pixels(tile) * tile->sample_count;
}

typedef struct PixelSample {
    uint32_t x, y, sample;
} PixelSample;

/* Maps `index` to a pixel and sample so that consecutive indices are coherent: a pixel's samples
 * are contiguous, and odd rows run backward. */
TR_HOST_DEVICE PixelSample tile_decode_sample(const Tile *tile, uint32_t index)
{
    uint32_t pixel_index = divide_floor(index, tile->sample_count);
    uint32_t row = divide_floor(pixel_index, tile->width), step = pixel_index - row * tile->width;
    uint32_t column = (row & 1) ? tile->width - 1 - step : step;
    PixelSample result = {tile->x + column, tile->y + row,
                          tile->first_sample + index - pixel_index * tile->sample_count};
    return result;
}

/* `pixel` is a SampleId.pixel. */
TR_HOST_DEVICE uint64_t *tile_get_pixel_sums(const Tile *tile, uint32_t pixel,
                                             uint32_t channel_count)
{
    uint32_t index = ((pixel >> 16) - tile->y) * tile->width + ((pixel & 0xffff) - tile->x);
    return tile->sums + (size_t)channel_count * index;
}

/* No pixel's mean exceeds `max_radiance`, so with this power of two SCENE_MAX_SAMPLES samples fit
 * in 64 bits, at a resolution of 2^-37 of `max_radiance`. */
static inline float compute_fixed_point_scale(float max_radiance)
{
    int exponent = 0;
    frexpf(max_float(max_radiance, 0x1p-80f), &exponent);
    return ldexpf(1.0f, 38 - exponent);
}

/* False for a sample that is NaN or too large to sum. */
TR_HOST_DEVICE bool sample_is_in_range(Vec3 scaled)
{
    return vec3_sum(vec3_abs(scaled)) < 0x1p62f;
}

/* Sums are signed, modulo 2^64: a shadow catcher's samples can be negative. */
TR_HOST_DEVICE uint64_t sample_to_fixed_point(float scaled)
{
    return (uint64_t)(int64_t)(scaled + 0.5f);
}

/* Where that resolution is too coarse, a pixel has wide sums: after its three or four sums, as many
 * low words accumulate their rounding errors, in units of 1 / LOW_WORD_SCALE. */
#define LOW_WORD_SCALE 0x1p39f

/* The offset from a sum to its low word; 0 if there are none. */
TR_HOST_DEVICE uint32_t get_low_word_offset(uint32_t channel_count)
{
    return channel_count > 4 ? channel_count / 2 : 0;
}

/* Rounds without the addition of 0.5, which is inexact for a float that has no fraction bits. */
TR_HOST_DEVICE uint64_t sample_to_high_word(float scaled)
{
    return (uint64_t)(int64_t)rintf(scaled);
}

TR_HOST_DEVICE uint64_t sample_to_low_word(float scaled)
{
    return sample_to_high_word((scaled - rintf(scaled)) * LOW_WORD_SCALE);
}

/* The value of one channel of the pixel at `sums`. */
static inline double read_sum(const uint64_t *sums, uint32_t channel_count, size_t channel)
{
    const uint32_t offset = get_low_word_offset(channel_count);
    const double high = (double)(int64_t)sums[channel];
    return offset ? high + (double)(int64_t)sums[offset + channel] / LOW_WORD_SCALE : high;
}
