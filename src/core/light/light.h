/* Sampling of one light: triangles and quads by area, spheres and suns by subtended cone. PDFs are
 * with respect to solid angle, and include the light's selection probability. */
#pragma once

#include "core/geometry/shapes.h"
#include "core/sampler.h"
#include "core/sampling.h"

/* Values of Light.shape's kind field for lights that are not shapes. */
enum { LIGHT_POINT = 8, LIGHT_SUN, LIGHT_ENVIRONMENT };

typedef struct Light {
    Vec3 position; /* a corner, or the centre of a sphere or point */
    Vec3 u, v; /* edges from the corner; else u is a spot's or sun's axis, and v a spot's cosines */
    float radius; /* of a sphere; for a sun, 1 - cos of its angular radius */
    ShapeId shape;
    uint32_t emitting_sides;
    Vec3 radiance;  /* or a point's intensity */
    float area_pdf; /* 1 / area (1 without area), times the selection probability */
} __attribute__((aligned(16))) Light;

typedef struct LightSample {
    Vec3 direction;
    float max_distance; /* for the shadow ray: conservatively short of the light */
    float pdf;          /* 0 if the light emits nothing in this direction */
} LightSample;

TR_HOST_DEVICE float area_light_pdf(float area_pdf, float distance, float cosine)
{
    return area_pdf * distance * distance / fabsf(cosine);
}

TR_HOST_DEVICE Vec3 area_light_sample_point(Light light, RandomPair u2)
{
    float a = bits_to_float01(u2.first), b = bits_to_float01(u2.second);
    float root = sqrtf(a);
    if (shape_is(light.shape, SHAPE_TRIANGLE)) {
        a = root * (1.0f - b);
        b *= root;
    }
    Vec3 point = vec3_add_scaled(light.position, light.u, a);
    return vec3_add_scaled(point, light.v, b);
}

TR_HOST_DEVICE LightSample area_light_sample(Light light, Vec3 origin, RandomPair u2)
{
    Vec3 point = area_light_sample_point(light, u2);
    Vec3 normal = vec3_normalize_robust(vec3_cross(light.u, light.v));
    Vec3 offset = vec3_sub(point, origin);
    float distance = vec3_length(offset);
    LightSample sample;
    sample.direction = vec3_scale(offset, 1.0f / distance);
    float cosine = -vec3_dot(sample.direction, normal);
    float magnitude = vec3_sum(vec3_add(vec3_abs(point), vec3_abs(light.position))) + distance;
    sample.max_distance = distance - 2.0f * ROUNDING_ERROR * magnitude / fabsf(cosine);
    bool is_emitting = (light.emitting_sides == 2) | (cosine > 0.0f);
    sample.pdf = is_emitting ? area_light_pdf(light.area_pdf, distance, cosine) : 0.0f;
    return sample;
}

/* 1 - cos of the cone's half angle, in a form that does not cancel for a distant sphere. */
TR_HOST_DEVICE float sphere_one_minus_cos_max(float radius, float center_distance_squared)
{
    float sine_squared = radius * radius / center_distance_squared;
    return sine_squared / (1.0f + sqrt_clamped(1.0f - sine_squared));
}

/* 0 from inside the sphere, where every BSDF sample hits it. */
TR_HOST_DEVICE float sphere_light_pdf(float area_pdf, Sphere sphere, Vec3 origin)
{
    Vec3 offset = vec3_sub(sphere.center, origin);
    float distance_squared = vec3_dot(offset, offset),
          radius_squared = sphere.radius * sphere.radius;
    float pdf = 2.0f * area_pdf * radius_squared /
                sphere_one_minus_cos_max(sphere.radius, distance_squared);
    return distance_squared > radius_squared ? pdf : 0.0f;
}

TR_HOST_DEVICE LightSample sphere_light_sample(Light light, Vec3 origin, RandomPair u2)
{
    Vec3 offset = vec3_sub(light.position, origin);
    float distance_squared = vec3_dot(offset, offset), distance = sqrtf(distance_squared);
    float one_minus_cos =
        bits_to_float01(u2.first) * sphere_one_minus_cos_max(light.radius, distance_squared);
    float sine = sqrt_clamped(one_minus_cos * (2.0f - one_minus_cos));

    LightSample sample;
    sample.direction = direction_from_axis(vec3_scale(offset, 1.0f / distance),
                                           1.0f - one_minus_cos, sine, bits_to_float01(u2.second));
    float padded_radius = mul_add(4.0f * ROUNDING_ERROR, distance, light.radius),
          perpendicular = distance * sine;
    sample.max_distance =
        distance * (1.0f - one_minus_cos) -
        sqrt_clamped((padded_radius - perpendicular) * (padded_radius + perpendicular));
    Sphere sphere = {light.position, light.radius};
    sample.pdf = sphere_light_pdf(light.area_pdf, sphere, origin);
    return sample;
}

/* The pdf carries the inverse-square falloff and a spot light's angular falloff. */
TR_HOST_DEVICE LightSample point_light_sample(Light light, Vec3 origin)
{
    Vec3 offset = vec3_sub(light.position, origin);
    LightSample sample;
    sample.max_distance = vec3_length(offset);
    sample.direction = vec3_scale(offset, 1.0f / sample.max_distance);
    float cos_inner = light.v.x, cos_outer = light.v.y;
    float falloff = saturate_float((-vec3_dot(sample.direction, light.u) - cos_outer) /
                                   max_float(cos_inner - cos_outer, 1e-6f));
    sample.pdf =
        falloff > 1e-6f ? light.area_pdf * vec3_dot(offset, offset) / (falloff * falloff) : 0.0f;
    sample.max_distance -=
        2.0f * ROUNDING_ERROR * (sample.max_distance + vec3_length(light.position));
    return sample;
}

TR_HOST_DEVICE float sun_pdf(Light light)
{
    return light.area_pdf / (2.0f * TR_PI * light.radius);
}

/* Half the squared chord is 1 - cos, without the cancellation. */
TR_HOST_DEVICE bool sun_contains_direction(Light light, Vec3 direction)
{
    Vec3 chord = vec3_sub(direction, light.u);
    return 0.5f * vec3_dot(chord, chord) < light.radius;
}

TR_HOST_DEVICE LightSample sun_sample(Light light, RandomPair u2)
{
    float one_minus_cos = bits_to_float01(u2.first) * light.radius;
    LightSample sample = {direction_from_axis(light.u, 1.0f - one_minus_cos,
                                              sqrtf(one_minus_cos * (2.0f - one_minus_cos)),
                                              bits_to_float01(u2.second)),
                          TR_FAR, sun_pdf(light)};
    return sample;
}

/* Veach's power heuristic: the MIS weight of the strategy that sampled with `pdf`. */
TR_HOST_DEVICE float compute_power_heuristic(float pdf, float other_pdf)
{
    float pdf_ratio = other_pdf / pdf;
    return 1.0f / mul_add(pdf_ratio, pdf_ratio, 1.0f);
}
