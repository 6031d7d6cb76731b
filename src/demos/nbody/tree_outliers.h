/* Morton keys resolve 1/65536 of their cube, so one distant outlier could put all other bodies in
 * one cell. Keys therefore come from a mapping that is linear within the trimmed bounds and
 * logarithmic outside them. It affects only the order of the bodies. */
#pragma once

#include "demos/nbody/tree_cell.h"

/* The trimmed bounds are those of a sample, excluding TRIM_OUTLIER_COUNT bodies on each side. */
enum { TRIM_SAMPLE_COUNT = 128, TRIM_OUTLIER_COUNT = 1 };

/* Uses a golden-ratio sequence, which does not alias with a regular ordering of the bodies. */
TR_HOST_DEVICE uint32_t get_trim_sample_index(uint32_t sample, uint32_t count)
{
    const uint32_t fraction = sample * 0x9e3779b9U;
    return (uint32_t)((uint64_t)fraction * count >> 32);
}

/* Sets *low or *high for one axis if values[sample] has that rank. Equal values rank by index and
 * NaN ranks last, so exactly one sample sets each bound. */
TR_HOST_DEVICE void update_trimmed_bounds(const float *values, uint32_t sample, float *low,
                                          float *high)
{
    const float value = min_float(values[sample], TR_FAR);
    uint32_t rank = 0;
    for (uint32_t i = 0; i < TRIM_SAMPLE_COUNT; i++) {
        const float other_value = min_float(values[i], TR_FAR);
        rank += (other_value < value) | ((other_value == value) & (i < sample));
    }
    if (rank == TRIM_OUTLIER_COUNT)
        *low = value;
    if (rank == TRIM_SAMPLE_COUNT - 1 - TRIM_OUTLIER_COUNT)
        *high = value;
}

TR_HOST_DEVICE Vec3 compress_outliers(TreeBounds trimmed_bounds, Vec3 position)
{
    const Vec3 half_size = vec3_scale(vec3_sub(trimmed_bounds.high, trimmed_bounds.low), 0.5f);
    const Vec3 offset = vec3_sub(position, vec3_add(trimmed_bounds.low, half_size));
    const float radius = max_float(vec3_max_component(half_size), 1e-30f);
    const float distance = max_float(vec3_max_component(vec3_abs(offset)), radius);
    /* A float's bit pattern approximates its base-2 logarithm. */
    const float log2_ratio =
        (float)(int32_t)(float_to_bits(distance) - float_to_bits(radius)) * 0x1p-23f;
    return vec3_scale(offset, mul_add(0.5f, log2_ratio, 1.0f) / distance);
}
