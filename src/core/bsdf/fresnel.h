/* The reflectance of conductors and of thin films. */
#pragma once

#include "core/bsdf/bsdf_principled.h"
#include "util/fast_math.h"

/* Exact for unpolarised light and the relative IOR eta + i k. */
TR_HOST_DEVICE float fresnel_conductor(float eta, float k, float cos_i)
{
    const float cos_squared = cos_i * cos_i, sin_squared = 1.0f - cos_squared,
                real = eta * eta - k * k - sin_squared,
                modulus = sqrtf(mul_add(real, real, 4.0f * eta * eta * k * k)),
                cross_term = cos_i * sqrt_clamped(2.0f * (modulus + real));
    const float perpendicular =
        (modulus + cos_squared - cross_term) / (modulus + cos_squared + cross_term);
    const float even = mul_add(modulus, cos_squared, sin_squared * sin_squared) + 1e-30f,
                odd = cross_term * sin_squared;
    return saturate_float(0.5f * perpendicular * (1.0f + (even - odd) / (even + odd)));
}

TR_HOST_DEVICE Vec3 fresnel_conductor_rgb(Vec3 eta, Vec3 k, float cos_i)
{
    return vec3_make(fresnel_conductor(eta.x, k.x, cos_i), fresnel_conductor(eta.y, k.y, cos_i),
                     fresnel_conductor(eta.z, k.z, cos_i));
}

/* The k for which a conductor with an eta of 1 has `reflectance` at normal incidence. */
TR_HOST_DEVICE float conductor_reflectance_to_k(float reflectance)
{
    return 2.0f * sqrtf(reflectance / max_float(1.0f - reflectance, 1e-6f));
}

TR_HOST_DEVICE float fresnel_compute_f0(float ior)
{
    const float amplitude = (ior - 1.0f) / (ior + 1.0f);
    return amplitude * amplitude;
}

/* Thin films: Belcour and Barla, "A Practical Extension to Microfacet Theory for the Modeling of
 * Varying Iridescence", 2017, with the approximations of KHR_materials_iridescence. */

/* The Fourier transform of a Gaussian over wavenumbers, which are per nanometre. */
TR_HOST_DEVICE float film_transform_gaussian(float path_difference, float mean, float variance)
{
    const float turns = mean * path_difference, phase = 2.0f * TR_PI * path_difference;
    return -sample_unit_circle(turns - (float)floor_to_int(turns)).x *
           fast_exp_neg(variance * phase * phase);
}

/* The colour of cos(2 pi path_difference / wavelength), from Gaussian fits of the CIE colour
 * matching functions. It is white for a path_difference of 0. */
TR_HOST_DEVICE_NOINLINE Vec3 film_eval_sensitivity(float path_difference)
{
    const Vec3 xyz = {0.8462f * film_transform_gaussian(path_difference, 1.6810e-3f, 4.3278e-9f) +
                          0.1538f *
                              film_transform_gaussian(path_difference, 2.2399e-3f, 4.5282e-9f),
                      film_transform_gaussian(path_difference, 1.7953e-3f, 9.3046e-9f),
                      film_transform_gaussian(path_difference, 2.2084e-3f, 6.6121e-9f)};
    /* XYZ to Rec. 709, each row divided by its sum. */
    return vec3_make(vec3_dot(xyz, vec3_make(2.6896f, -1.2758f, -0.4138f)),
                     vec3_dot(xyz, vec3_make(-1.0221f, 1.9783f, 0.0438f)),
                     vec3_dot(xyz, vec3_make(0.0612f, -0.2245f, 1.1633f)));
}

/* One channel of Airy's sum. `first` and `second` are the sensitivities of its first two orders. */
TR_HOST_DEVICE float film_sum_reflections(float top, float film_ior, float cos_t, float base_f0,
                                          float first, float second)
{
    const float amplitude = sqrtf(min_float(base_f0, 0.9999f)),
                base_ior = (1.0f + amplitude) / (1.0f - amplitude),
                bottom_f0 = fresnel_compute_f0(base_ior / film_ior),
                bottom = mul_add(1.0f - bottom_f0, schlick_weight(cos_t), bottom_f0);
    const float round_trip = min_float(top * bottom, 0.9999f),
                transmitted = (1.0f - top) * (1.0f - top) * bottom / (1.0f - round_trip),
                ratio =
                    sqrtf(round_trip) * ((base_ior < film_ior) == (film_ior < 1.0f) ? -1.0f : 1.0f);
    return saturate_float(top + transmitted +
                          2.0f * (transmitted - 1.0f + top) * ratio *
                              mul_add(ratio, second, first));
}

/* `thickness` is in nanometres, and `base_f0` is the reflectance without the film. A film that is
 * much thinner than a wavelength fades out. */
TR_HOST_DEVICE_NOINLINE Vec3 fresnel_thin_film(float film_ior, float thickness, Vec3 base_f0,
                                               float cos_i)
{
    film_ior = mul_add(film_ior - 1.0f, saturate_float(thickness / 0.03f), 1.0f);
    const float cos_t = sqrt_clamped(refract_cos_squared(1.0f / film_ior, cos_i)),
                top_f0 = fresnel_compute_f0(film_ior),
                top = mul_add(1.0f - top_f0, schlick_weight(cos_i), top_f0),
                path_difference = 2.0f * film_ior * thickness * cos_t;
    const Vec3 first = film_eval_sensitivity(path_difference),
               second = film_eval_sensitivity(2.0f * path_difference);
    return vec3_make(film_sum_reflections(top, film_ior, cos_t, base_f0.x, first.x, second.x),
                     film_sum_reflections(top, film_ior, cos_t, base_f0.y, first.y, second.y),
                     film_sum_reflections(top, film_ior, cos_t, base_f0.z, first.z, second.z));
}
