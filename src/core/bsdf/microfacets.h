/* Anisotropic GGX and Beckmann distributions, in a frame whose z axis is the shading normal. */
#pragma once

#include "core/bsdf/bsdf_principled.h"
#include "util/fast_math.h"

#define SQRT_PI 1.77245385f

typedef struct Microfacets {
    float alpha_x, alpha_y;
    uint32_t distribution; /* MicrofacetDistribution */
} Microfacets;

/* For `base` in [0, 1] and `exponent` > 0. */
TR_HOST_DEVICE float fast_pow_fraction(float base, float exponent)
{
    return base > 1e-30f ? fast_exp_neg(max_float(-exponent * fast_log(base), 0.0f)) : 0.0f;
}

TR_HOST_DEVICE float microfacets_compute_alpha(const MaterialExtension *extension, float roughness)
{
    return extension->roughness_exponent == 2.0f
               ? ggx_roughness_to_alpha(roughness)
               : max_float(fast_pow_fraction(roughness, extension->roughness_exponent),
                           GGX_MIN_ALPHA);
}

/* erfc(x), given `gaussian` = exp(-x^2). Abramowitz and Stegun, 7.1.26. */
TR_HOST_DEVICE float fast_erfc(float x, float gaussian)
{
    const float t = 1.0f / mul_add(0.3275911f, fabsf(x), 1.0f);
    float series = mul_add(t, mul_add(t, 1.061405429f, -1.453152027f), 1.421413741f);
    series = t * mul_add(t, mul_add(t, series, -0.284496736f), 0.254829592f) * gaussian;
    return x < 0.0f ? 2.0f - series : series;
}

/* Smith's masking function, for a direction on either side of the surface. */
TR_HOST_DEVICE float microfacets_smith_g1(Microfacets microfacets, Vec3 w)
{
    const float x = microfacets.alpha_x * w.x, y = microfacets.alpha_y * w.y, z = fabsf(w.z);
    const float radial_squared = mul_add(x, x, y * y);
    if (microfacets.distribution == DISTRIBUTION_GGX)
        return 2.0f * z / (z + sqrtf(mul_add(z, z, radial_squared)));
    if (z * z > 16.0f * radial_squared)
        return 1.0f;
    const float cotangent = z * inverse_sqrt(radial_squared),
                gaussian = fast_exp_neg(cotangent * cotangent);
    return 2.0f * cotangent /
           mul_add(cotangent, fast_erfc(-cotangent, gaussian), gaussian * (1.0f / SQRT_PI));
}

TR_HOST_DEVICE float microfacets_eval_ndf(Microfacets microfacets, Vec3 wm)
{
    const float x = wm.x / microfacets.alpha_x, y = wm.y / microfacets.alpha_y;
    const float radial_squared = mul_add(x, x, y * y), z_squared = wm.z * wm.z,
                area = TR_PI * microfacets.alpha_x * microfacets.alpha_y;
    if (microfacets.distribution == DISTRIBUTION_GGX)
        return 1.0f / (area * (radial_squared + z_squared) * (radial_squared + z_squared));
    return radial_squared < 40.0f * z_squared
               ? fast_exp_neg(radial_squared / z_squared) / (area * z_squared * z_squared)
               : 0.0f;
}

/* Inverts the CDF of the density (cosine - x sine) exp(-x^2) of Beckmann's visible slopes x. The
 * CDF's logarithm is concave, so Newton's method converges monotonically from below the root. */
TR_HOST_DEVICE_NOINLINE float beckmann_sample_slope(float cosine, float sine, float u)
{
    const float max_slope = min_float(cosine / max_float(sine, 1e-6f), 5.0f),
                max_gaussian = fast_exp_neg(max_slope * max_slope);
    const float total = mul_add(cosine * SQRT_PI, fast_erfc(-max_slope, max_gaussian),
                                sine * max_gaussian),
                target = total * min_float(max_float(u, 1e-6f), 1.0f - 1e-5f);
    float x = -sqrt_clamped(-fast_log(target / mul_add(cosine, SQRT_PI, sine)));
    for (int iteration = 0; iteration < 20; iteration++) {
        const float gaussian = fast_exp_neg(x * x),
                    cdf = mul_add(cosine * SQRT_PI, fast_erfc(-x, gaussian), sine * gaussian),
                    density = 2.0f * mul_add(-x, sine, cosine) * gaussian,
                    step = fast_log(target / cdf) * cdf / max_float(density, 1e-20f);
        x = min_float(x + max_float(step, 0.0f), max_slope);
        if (!(step > 1e-2f))
            break;
    }
    return x;
}

TR_HOST_DEVICE Vec3 microfacets_stretch(Microfacets microfacets, Vec3 w)
{
    return vec3_normalize(vec3_make(microfacets.alpha_x * w.x, microfacets.alpha_y * w.y, w.z));
}

TR_HOST_DEVICE_NOINLINE Vec3 microfacets_sample_vndf(Microfacets microfacets, Vec3 wo,
                                                     RandomPair u2)
{
    const Vec3 stretched = microfacets_stretch(microfacets, wo);
    if (microfacets.distribution == DISTRIBUTION_GGX)
        return microfacets_stretch(
            microfacets, ggx_sample_vndf(1.0f, vec3_make(0.0f, 0.0f, 1.0f), stretched, u2));
    const float sine = sqrtf(mul_add(stretched.x, stretched.x, stretched.y * stretched.y));
    const float cos_phi = sine > 1e-6f ? stretched.x / sine : 1.0f,
                sin_phi = sine > 1e-6f ? stretched.y / sine : 0.0f;
    const float x = -beckmann_sample_slope(stretched.z, sine, bits_to_float01(u2.first)),
                y = -beckmann_sample_slope(1.0f, 0.0f, bits_to_float01(u2.second));
    return microfacets_stretch(
        microfacets, vec3_make(cos_phi * x - sin_phi * y, sin_phi * x + cos_phi * y, 1.0f));
}

/* The pdf of the direction reflected about `wm`, with visible-normal sampling. */
TR_HOST_DEVICE float microfacets_reflection_pdf(Microfacets microfacets, Vec3 wo, Vec3 wm)
{
    return microfacets_eval_ndf(microfacets, wm) * microfacets_smith_g1(microfacets, wo) /
           (4.0f * wo.z);
}
