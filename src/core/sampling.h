/* Mappings from the unit square to circles and spheres. None has a rejection loop, which preserves
 * stratification and avoids lane divergence. */
#pragma once

#include "util/vec3.h"

typedef struct CirclePoint {
    float x, y;
} CirclePoint;

/* The point on the unit circle at an angle of `turns`, in [0, 1], from (-1, 0). */
TR_HOST_DEVICE CirclePoint sample_unit_circle(float turns)
{
    float half_angle = mul_add(turns, TR_PI, -0.5f * TR_PI);
    CirclePoint point;
#ifdef __CUDA_ARCH__
    __sincosf(2.0f * half_angle, &point.y, &point.x);
#else
    /* Taylor series at half the angle, accurate to 4e-6; callers normalise their results. */
    float h2 = half_angle * half_angle;
    float sine = mul_add(h2, mul_add(h2, 1.0f / 362880, -1.0f / 5040), 1.0f / 120);
    sine = half_angle * mul_add(h2, mul_add(h2, sine, -1.0f / 6), 1.0f);
    float cosine = mul_add(h2, mul_add(h2, -1.0f / 3628800, 1.0f / 40320), -1.0f / 720);
    cosine = mul_add(h2, mul_add(h2, mul_add(h2, cosine, 1.0f / 24), -0.5f), 1.0f);
    point.x = mul_add(cosine, cosine, -(sine * sine));
    point.y = 2.0f * sine * cosine;
#endif
    return point;
}

/* Normalises axial * axis + radial * (the unit tangent at azimuth `turns`). The frame is that of
 * Duff et al., "Building an Orthonormal Basis, Revisited", 2017. */
TR_HOST_DEVICE Vec3 direction_from_axis(Vec3 axis, float axial, float radial, float turns)
{
    CirclePoint circle = sample_unit_circle(turns);
    float sign = copysignf(1.0f, axis.z);
    float x = radial * circle.x, y = radial * circle.y;
    float projection = mul_add(x, axis.x, y * axis.y);
    float axis_weight = axial - projection / (1.0f + fabsf(axis.z));
    return vec3_normalize(vec3_make(mul_add(axis_weight, axis.x, x),
                                    mul_add(axis_weight, axis.y, y),
                                    mul_add(axial, axis.z, -(sign * projection))));
}

TR_HOST_DEVICE Vec3 reflect(Vec3 direction, Vec3 normal)
{
    return vec3_add_scaled(direction, normal, -2.0f * vec3_dot(direction, normal));
}
