/* Points, directions and colours. */
#pragma once

#include "util/portability.h"

typedef struct Vec3 {
    float x, y, z;
} Vec3;

TR_HOST_DEVICE Vec3 vec3_make(float x, float y, float z)
{
    Vec3 v = {x, y, z};
    return v;
}

TR_HOST_DEVICE Vec3 vec3_splat(float value)
{
    return vec3_make(value, value, value);
}

TR_HOST_DEVICE Vec3 vec3_add(Vec3 a, Vec3 b)
{
    return vec3_make(a.x + b.x, a.y + b.y, a.z + b.z);
}

TR_HOST_DEVICE Vec3 vec3_sub(Vec3 a, Vec3 b)
{
    return vec3_make(a.x - b.x, a.y - b.y, a.z - b.z);
}

TR_HOST_DEVICE Vec3 vec3_mul(Vec3 a, Vec3 b)
{
    return vec3_make(a.x * b.x, a.y * b.y, a.z * b.z);
}

TR_HOST_DEVICE Vec3 vec3_scale(Vec3 v, float factor)
{
    return vec3_make(v.x * factor, v.y * factor, v.z * factor);
}

TR_HOST_DEVICE Vec3 vec3_negate(Vec3 v)
{
    return vec3_make(-v.x, -v.y, -v.z);
}

/* a + b * factor */
TR_HOST_DEVICE Vec3 vec3_add_scaled(Vec3 a, Vec3 b, float factor)
{
    return vec3_make(mul_add(b.x, factor, a.x), mul_add(b.y, factor, a.y),
                     mul_add(b.z, factor, a.z));
}

TR_HOST_DEVICE Vec3 vec3_lerp(Vec3 a, Vec3 b, float t)
{
    return vec3_add_scaled(a, vec3_sub(b, a), t);
}

TR_HOST_DEVICE float vec3_dot(Vec3 a, Vec3 b)
{
    return mul_add(a.x, b.x, mul_add(a.y, b.y, a.z * b.z));
}

TR_HOST_DEVICE Vec3 vec3_cross(Vec3 a, Vec3 b)
{
    return vec3_make(mul_add(a.y, b.z, -(a.z * b.y)), mul_add(a.z, b.x, -(a.x * b.z)),
                     mul_add(a.x, b.y, -(a.y * b.x)));
}

TR_HOST_DEVICE float vec3_length(Vec3 v)
{
    return sqrtf(vec3_dot(v, v));
}

TR_HOST_DEVICE Vec3 vec3_normalize(Vec3 v)
{
    return vec3_scale(v, inverse_sqrt(vec3_dot(v, v)));
}

TR_HOST_DEVICE Vec3 vec3_abs(Vec3 v)
{
    return vec3_make(fabsf(v.x), fabsf(v.y), fabsf(v.z));
}

TR_HOST_DEVICE Vec3 vec3_min(Vec3 a, Vec3 b)
{
    return vec3_make(min_float(a.x, b.x), min_float(a.y, b.y), min_float(a.z, b.z));
}

TR_HOST_DEVICE Vec3 vec3_max(Vec3 a, Vec3 b)
{
    return vec3_make(max_float(a.x, b.x), max_float(a.y, b.y), max_float(a.z, b.z));
}

TR_HOST_DEVICE float vec3_max_component(Vec3 v)
{
    return max_float(v.x, max_float(v.y, v.z));
}

TR_HOST_DEVICE float vec3_sum(Vec3 v)
{
    return v.x + v.y + v.z;
}

/* Also works if the squared length would overflow or underflow, as for an area vector. */
TR_HOST_DEVICE Vec3 vec3_normalize_robust(Vec3 v)
{
    return vec3_normalize(vec3_scale(v, 1.0f / vec3_max_component(vec3_abs(v))));
}

/* `condition ? a : b`, a component at a time, which is the form that vectorises. */
TR_HOST_DEVICE Vec3 vec3_select(bool condition, Vec3 a, Vec3 b)
{
    return vec3_make(condition ? a.x : b.x, condition ? a.y : b.y, condition ? a.z : b.z);
}
