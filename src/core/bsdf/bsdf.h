/* The BSDFs of "Ray Tracing in One Weekend".
 *
 * Each is importance-sampled exactly, so a bounce multiplies the throughput by `color` alone, and
 * BSDF x cosine is color x pdf. `ray_direction` (-wo) points at the surface, and `normal` opposes
 * it. */
#pragma once

#include "core/sampler.h"
#include "core/sampling.h"

typedef struct BsdfSample {
    Vec3 direction;
    float side; /* 1 reflected, -1 transmitted, 0 absorbed */
} BsdfSample;

/* A BSDF evaluated for one direction. */
typedef struct BsdfEval {
    Vec3 value; /* BSDF x cosine */
    float pdf;  /* of sampling that direction */
} BsdfEval;

TR_HOST_DEVICE BsdfSample bsdf_sample_lambertian(Vec3 normal, RandomPair u2)
{
    float sine_squared = bits_to_float01(u2.first);
    BsdfSample sample = {direction_from_axis(normal, sqrtf(1.0f - sine_squared),
                                             sqrtf(sine_squared), bits_to_float01(u2.second)),
                         1.0f};
    return sample;
}

TR_HOST_DEVICE float bsdf_pdf_lambertian(Vec3 normal, Vec3 wi)
{
    return max_float(vec3_dot(normal, wi), 0.0f) * (1.0f / TR_PI);
}

TR_HOST_DEVICE BsdfSample bsdf_sample_metal(float fuzz, Vec3 ray_direction, Vec3 normal,
                                            RandomPair u2)
{
    float u = bits_to_float01(u2.first);
    float axial = mul_add(fuzz, 1.0f - 2.0f * u, 1.0f);
    float radial = 2.0f * fuzz * sqrtf(u * (1.0f - u));
    BsdfSample sample;
    sample.direction = direction_from_axis(reflect(ray_direction, normal), axial, radial,
                                           bits_to_float01(u2.second));
    sample.side = vec3_dot(sample.direction, normal) > 0.0f ? 1.0f : 0.0f;
    return sample;
}

/* Below this fuzz, floats cannot resolve the lobe, so only BSDF sampling reaches lights. */
#define METAL_MIN_SAMPLED_FUZZ 0.01f

/* `wi` intersects the sphere of radius `fuzz` around the tip of the mirror direction at up to two
 * distances. Each adds distance^2 / (sphere area x cosine) to the pdf. */
TR_HOST_DEVICE float bsdf_pdf_metal(float fuzz, Vec3 ray_direction, Vec3 normal, Vec3 wi)
{
    Vec3 mirror = reflect(ray_direction, normal);
    float t_closest = vec3_dot(mirror, wi);
    Vec3 perpendicular = vec3_add_scaled(mirror, wi, -t_closest);
    float half_chord_squared = mul_add(fuzz, fuzz, -vec3_dot(perpendicular, perpendicular));
    float half_chord = sqrt_clamped(half_chord_squared);
    float t_near = max_float(t_closest - half_chord, 0.0f),
          t_far = max_float(t_closest + half_chord, 0.0f);
    float pdf = mul_add(t_near, t_near, t_far * t_far) / (4.0f * TR_PI * fuzz * half_chord);
    bool is_valid = (fuzz >= METAL_MIN_SAMPLED_FUZZ) & (half_chord_squared > 0.0f) &
                    (vec3_dot(wi, normal) > 0.0f);
    return is_valid ? pdf : 0.0f;
}

/* Exact reflectance for unpolarised light. `eta` is the incident over the transmitted IOR. */
TR_HOST_DEVICE float fresnel_dielectric(float eta, float cos_i, float cos_t)
{
    float r_perpendicular = mul_add(eta, cos_i, -cos_t) / mul_add(eta, cos_i, cos_t);
    float r_parallel = mul_add(eta, cos_t, -cos_i) / mul_add(eta, cos_t, cos_i);
    return 0.5f * mul_add(r_perpendicular, r_perpendicular, r_parallel * r_parallel);
}

/* <= 0 for total internal reflection. */
TR_HOST_DEVICE float refract_cos_squared(float eta, float cos_i)
{
    return mul_add(eta * eta, mul_add(cos_i, cos_i, -1.0f), 1.0f);
}

TR_HOST_DEVICE BsdfSample bsdf_sample_dielectric(float eta, Vec3 ray_direction, Vec3 normal,
                                                 float u)
{
    float cos_i = -vec3_dot(ray_direction, normal);
    float cos_t_squared = refract_cos_squared(eta, cos_i);
    float cos_t = sqrt_clamped(cos_t_squared);
    bool is_transmitted = (cos_t_squared > 0.0f) & (u >= fresnel_dielectric(eta, cos_i, cos_t));
    Vec3 refracted =
        vec3_add_scaled(vec3_scale(ray_direction, eta), normal, mul_add(eta, cos_i, -cos_t));
    BsdfSample sample = {
        vec3_normalize(vec3_select(is_transmitted, refracted, reflect(ray_direction, normal))),
        is_transmitted ? -1.0f : 1.0f};
    return sample;
}

#define ISOTROPIC_PDF (0.25f / TR_PI)

TR_HOST_DEVICE BsdfSample phase_sample_isotropic(Vec3 normal, RandomPair u2)
{
    float u = bits_to_float01(u2.first);
    BsdfSample sample = {direction_from_axis(normal, 1.0f - 2.0f * u, 2.0f * sqrtf(u * (1.0f - u)),
                                             bits_to_float01(u2.second)),
                         copysignf(1.0f, 0.5f - u)};
    return sample;
}
