/* Pixel reconstruction filters. They are importance sampled, so every sample has weight 1 and
 * contributes to one pixel. */
#pragma once

#include "core/sampling.h"
#include "util/fast_math.h"

typedef enum FilterKind { FILTER_BOX, FILTER_TENT, FILTER_GAUSSIAN } FilterKind;

/* All zeros is the default: a box that covers exactly the pixel. */
typedef struct PixelFilter {
    uint32_t kind; /* FilterKind */
    float radius;  /* pixels; half the side of a box or tent, and the cutoff of a Gaussian */
    float sigma;   /* pixels; a Gaussian's standard deviation */
} PixelFilter;

TR_HOST_DEVICE bool filter_is_default(PixelFilter filter)
{
    return filter.radius == 0.0f;
}

/* Returns an offset in [-1, 1] for a box or a tent. */
TR_HOST_DEVICE float filter_sample_axis(uint32_t kind, float u)
{
    float uniform = mul_add(u, 2.0f, -1.0f);
    float tent = copysignf(1.0f - sqrtf(1.0f - fabsf(uniform)), uniform);
    return kind == FILTER_TENT ? tent : uniform;
}

/* Returns an offset from the pixel centre. The Gaussian uses the Box-Muller transform. */
TR_HOST_DEVICE CirclePoint filter_sample(PixelFilter filter, float u1, float u2)
{
    float variance = max_float(filter.sigma * filter.sigma, 1e-12f);
    float mass = 1.0f - fast_exp_neg(0.5f * filter.radius * filter.radius / variance);
    float distance = sqrtf(max_float(-2.0f * variance * fast_log(1.0f - u1 * mass), 0.0f));
    CirclePoint circle = sample_unit_circle(u2);
    bool is_gaussian = filter.kind == FILTER_GAUSSIAN;
    float x = filter_sample_axis(filter.kind, u1), y = filter_sample_axis(filter.kind, u2);
    float scale = is_gaussian ? distance : filter.radius;
    CirclePoint offset = {scale * (is_gaussian ? circle.x : x),
                          scale * (is_gaussian ? circle.y : y)};
    return offset;
}
