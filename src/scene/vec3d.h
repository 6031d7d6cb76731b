/* Double-precision vectors and bounding boxes, for file coordinates. */
#pragma once

#include "util/vec3.h"

#define RADIANS_PER_DEGREE (M_PI / 180.0)

typedef struct Vec3d {
    double x, y, z;
} Vec3d;

typedef struct Aabb3d {
    Vec3d min, max;
} Aabb3d;

static inline Vec3d vec3d_add(Vec3d a, Vec3d b)
{
    return (Vec3d){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline Vec3d vec3d_sub(Vec3d a, Vec3d b)
{
    return (Vec3d){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline Vec3d vec3d_scale(Vec3d v, double factor)
{
    return (Vec3d){v.x * factor, v.y * factor, v.z * factor};
}

static inline Vec3d vec3d_splat(double value)
{
    return (Vec3d){value, value, value};
}

static inline Vec3d vec3d_mul(Vec3d a, Vec3d b)
{
    return (Vec3d){a.x * b.x, a.y * b.y, a.z * b.z};
}

static inline double vec3d_max_component(Vec3d v)
{
    return fmax(v.x, fmax(v.y, v.z));
}

static inline double vec3d_mean(Vec3d v)
{
    return (v.x + v.y + v.z) / 3.0;
}

static inline double vec3d_dot(Vec3d a, Vec3d b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Vec3d vec3d_cross(Vec3d a, Vec3d b)
{
    return (Vec3d){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double vec3d_length(Vec3d v)
{
    return sqrt(vec3d_dot(v, v));
}

/* Returns zero if the length of `v` is zero or not finite. */
static inline Vec3d vec3d_normalize(Vec3d v)
{
    double length = vec3d_length(v);
    return length > 0.0 && isfinite(length) ? vec3d_scale(v, 1.0 / length) : (Vec3d){};
}

/* True if the sine of their angle is below 1e-9, or either is zero. */
static inline bool vec3d_are_parallel(Vec3d a, Vec3d b)
{
    return vec3d_length(vec3d_cross(vec3d_normalize(a), vec3d_normalize(b))) < 1e-9;
}

static inline Vec3d vec3d_min(Vec3d a, Vec3d b)
{
    return (Vec3d){a.x < b.x ? a.x : b.x, a.y < b.y ? a.y : b.y, a.z < b.z ? a.z : b.z};
}

static inline Vec3d vec3d_max(Vec3d a, Vec3d b)
{
    return (Vec3d){a.x > b.x ? a.x : b.x, a.y > b.y ? a.y : b.y, a.z > b.z ? a.z : b.z};
}

/* False for NaN too. */
static inline bool vec3d_is_within(Vec3d v, double limit)
{
    return fabs(v.x) <= limit && fabs(v.y) <= limit && fabs(v.z) <= limit;
}

static inline Vec3 vec3d_to_float(Vec3d v)
{
    return vec3_make((float)v.x, (float)v.y, (float)v.z);
}

static inline Vec3d vec3d_from_float(Vec3 v)
{
    return (Vec3d){v.x, v.y, v.z};
}

static inline Vec3d vec3d_load(const double components[3])
{
    return (Vec3d){components[0], components[1], components[2]};
}

static inline Vec3d vec3d_load_float(const float *components, size_t index)
{
    return (Vec3d){components[3 * index], components[3 * index + 1], components[3 * index + 2]};
}

static inline void vec3d_store(Vec3d v, double components[3])
{
    components[0] = v.x;
    components[1] = v.y;
    components[2] = v.z;
}

static inline Aabb3d aabb3d_empty()
{
    return (Aabb3d){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

static inline bool aabb3d_is_empty(Aabb3d box)
{
    return box.min.x > box.max.x;
}

static inline Aabb3d aabb3d_union(Aabb3d a, Aabb3d b)
{
    return (Aabb3d){vec3d_min(a.min, b.min), vec3d_max(a.max, b.max)};
}

static inline Aabb3d aabb3d_add_point(Aabb3d box, Vec3d point)
{
    return aabb3d_union(box, (Aabb3d){point, point});
}

static inline Aabb3d aabb3d_expand(Aabb3d box, double margin)
{
    Vec3d padding = {margin, margin, margin};
    return (Aabb3d){vec3d_sub(box.min, padding), vec3d_add(box.max, padding)};
}
