/* The sheen of KHR_materials_sheen: Estevez and Kulla, "Production Friendly Microfacet Sheen BRDF",
 * 2017. Directions are in a frame whose z axis is the shading normal. */
#pragma once

#include "core/bsdf/microfacets.h"

TR_HOST_DEVICE float sheen_roughness_to_alpha(float roughness)
{
    return max_float(roughness * roughness, 0.01f);
}

/* The paper's fit of the logarithm of Smith's lambda, for a `cosine` up to 0.5. */
TR_HOST_DEVICE float sheen_fit_log_lambda(float alpha, float cosine)
{
    const float t = (1.0f - alpha) * (1.0f - alpha);
    const float power = fast_pow_fraction(cosine, mul_add(t, -0.03022f, 0.19823f));
    return mul_add(t, 3.7772f, 21.5473f) / mul_add(mul_add(t, -0.50552f, 3.82987f), power, 1.0f) +
           mul_add(mul_add(t, 0.70367f, -1.97760f), cosine, mul_add(t, -0.53913f, -4.32054f));
}

TR_HOST_DEVICE_NOINLINE float sheen_eval_lambda(float alpha, float cosine)
{
    const float exponent = cosine < 0.5f ? sheen_fit_log_lambda(alpha, cosine)
                                         : 2.0f * sheen_fit_log_lambda(alpha, 0.5f) -
                                               sheen_fit_log_lambda(alpha, 1.0f - cosine);
    const float inverse = fast_exp_neg(fabsf(exponent));
    return exponent < 0.0f ? inverse : 1.0f / inverse;
}

/* BSDF x cosine. */
TR_HOST_DEVICE float sheen_eval(float alpha, Vec3 wo, Vec3 wi)
{
    const Vec3 wm = vec3_normalize(vec3_add(wo, wi));
    const float ndf = (2.0f + 1.0f / alpha) * (0.5f / TR_PI) *
                      fast_pow_fraction(mul_add(wm.x, wm.x, wm.y * wm.y), 0.5f / alpha);
    return ndf /
           (4.0f * wo.z * (1.0f + sheen_eval_lambda(alpha, wo.z) + sheen_eval_lambda(alpha, wi.z)));
}
