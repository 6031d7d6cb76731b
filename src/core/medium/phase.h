/* The Henyey-Greenstein phase function. A positive `asymmetry`, the mean cosine, scatters forward.
 * Both functions are arranged to avoid cancellation at its peak. */
#pragma once

#include "core/sampler.h"
#include "core/sampling.h"

/* Also the pdf of phase_sample_hg. */
TR_HOST_DEVICE float phase_eval_hg(float asymmetry, Vec3 ray_direction, Vec3 wi)
{
    const float g = fabsf(asymmetry);
    const Vec3 chord = vec3_add_scaled(wi, ray_direction, -copysignf(1.0f, asymmetry));
    const float base = mul_add(g, vec3_dot(chord, chord), (1.0f - g) * (1.0f - g));
    return (1.0f - g) * (1.0f + g) / (4.0f * TR_PI * base * sqrtf(base));
}

TR_HOST_DEVICE Vec3 phase_sample_hg(float asymmetry, Vec3 ray_direction, RandomPair u2)
{
    const float g = fabsf(asymmetry), u = bits_to_float01(u2.first);
    const float ratio = (1.0f - g) / mul_add(2.0f * g, u, 1.0f - g);
    const float versine = 2.0f * ratio * ratio * (1.0f - u) * mul_add(g, u, 1.0f);
    return direction_from_axis(ray_direction, copysignf(1.0f, asymmetry) * (1.0f - versine),
                               sqrt_clamped(versine * (2.0f - versine)),
                               bits_to_float01(u2.second));
}
