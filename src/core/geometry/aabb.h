/* Axis-aligned bounding boxes and the ray-slab test. */
#pragma once

#include "core/geometry/shapes.h"

/* In centre and half-size form, the slab test takes nine multiply-adds and no sign tests. */
typedef struct CenteredAabb {
    Vec3 center, half_size;
} CenteredAabb;

/* Padded by more than the intersection tests' rounding error, so the bounds are conservative. */
TR_HOST_DEVICE CenteredAabb aabb_from_min_max(Vec3 low, Vec3 high)
{
    CenteredAabb result = {vec3_scale(vec3_add(low, high), 0.5f),
                           vec3_scale(vec3_sub(high, low), 0.5f)};
    float magnitude = vec3_max_component(vec3_add(vec3_abs(result.center), result.half_size));
    result.half_size = vec3_add(result.half_size, vec3_splat(ROUNDING_ERROR * magnitude));
    return result;
}

TR_HOST_DEVICE CenteredAabb centered_aabb_union(CenteredAabb a, CenteredAabb b)
{
    return aabb_from_min_max(
        vec3_min(vec3_sub(a.center, a.half_size), vec3_sub(b.center, b.half_size)),
        vec3_max(vec3_add(a.center, a.half_size), vec3_add(b.center, b.half_size)));
}

TR_HOST_DEVICE CenteredAabb sphere_compute_bounds(Sphere sphere)
{
    Vec3 half_size = vec3_splat(sphere.radius);
    return aabb_from_min_max(vec3_sub(sphere.center, half_size),
                             vec3_add(sphere.center, half_size));
}

TR_HOST_DEVICE CenteredAabb triangle_compute_bounds(TriangleVertices triangle)
{
    return aabb_from_min_max(vec3_min(triangle.a, vec3_min(triangle.b, triangle.c)),
                             vec3_max(triangle.a, vec3_max(triangle.b, triangle.c)));
}

/* Enlarges a quad by its rounding error, so that adjacent quads leave no gap. */
TR_HOST_DEVICE Quad quad_pad(Quad quad)
{
    float u_length = vec3_length(quad.u), v_length = vec3_length(quad.v);
    float margin =
        0.5f * ROUNDING_ERROR * (vec3_max_component(vec3_abs(quad.corner)) + u_length + v_length);
    Vec3 u_margin = vec3_scale(quad.u, margin / u_length);
    Vec3 v_margin = vec3_scale(quad.v, margin / v_length);
    quad.corner = vec3_sub(quad.corner, vec3_add(u_margin, v_margin));
    quad.u = vec3_add_scaled(quad.u, u_margin, 2.0f);
    quad.v = vec3_add_scaled(quad.v, v_margin, 2.0f);
    return quad;
}

TR_HOST_DEVICE void quad_compute_min_max(Quad quad, Vec3 *low, Vec3 *high)
{
    const Quad padded = quad_pad(quad);
    const Vec3 zero = vec3_splat(0.0f);
    *low = vec3_add(padded.corner, vec3_add(vec3_min(padded.u, zero), vec3_min(padded.v, zero)));
    *high = vec3_add(padded.corner, vec3_add(vec3_max(padded.u, zero), vec3_max(padded.v, zero)));
}

TR_HOST_DEVICE CenteredAabb cylinder_compute_bounds(Cylinder cylinder)
{
    Vec3 end = vec3_add(cylinder.start, cylinder.axis), half_size = vec3_splat(cylinder.radius);
    return aabb_from_min_max(vec3_sub(vec3_min(cylinder.start, end), half_size),
                             vec3_add(vec3_max(cylinder.start, end), half_size));
}

/* No ray intersects it. */
TR_HOST_DEVICE CenteredAabb centered_aabb_make_empty()
{
    CenteredAabb result = {vec3_splat(0.0f), vec3_splat(-1e20f)};
    return result;
}

/* A ray prepared for slab tests: it reaches coordinate c at t = c * inv_direction + offset. */
typedef struct SlabRay {
    Vec3 inv_direction, offset;
} SlabRay;

/* Finite even for zero, where infinity times zero would make every slab test pass. */
TR_HOST_DEVICE float safe_reciprocal(float x)
{
    return 1.0f / copysignf(max_float(fabsf(x), 1e-12f), x);
}

TR_HOST_DEVICE SlabRay slab_ray_make(Ray r)
{
    SlabRay result;
    result.inv_direction = vec3_make(safe_reciprocal(r.direction.x), safe_reciprocal(r.direction.y),
                                     safe_reciprocal(r.direction.z));
    result.offset = vec3_negate(vec3_mul(r.origin, result.inv_direction));
    return result;
}

/* A range of distances along a ray. */
typedef struct RayInterval {
    float t_min, t_max;
} RayInterval;

TR_HOST_DEVICE RayInterval interval_intersect(RayInterval a, RayInterval b)
{
    RayInterval overlap = {max_float(a.t_min, b.t_min), min_float(a.t_max, b.t_max)};
    return overlap;
}

TR_HOST_DEVICE RayInterval interval_clip(RayInterval interval, float t_max)
{
    interval.t_max = min_float(interval.t_max, t_max);
    return interval;
}

/* The tolerance covers rounding error that grows with distance, which box padding cannot. */
TR_HOST_DEVICE bool interval_is_hit(RayInterval interval)
{
    return (interval.t_min <= interval.t_max * (1.0f + 2.0f * ROUNDING_ERROR)) &
           (interval.t_max >= 0.0f);
}

TR_HOST_DEVICE RayInterval slab_intersect(float center, float half_size, float inv_direction,
                                          float offset)
{
    float t_center = mul_add(center, inv_direction, offset);
    RayInterval interval = {mul_add(-half_size, fabsf(inv_direction), t_center),
                            mul_add(half_size, fabsf(inv_direction), t_center)};
    return interval;
}

TR_HOST_DEVICE RayInterval aabb_intersect(CenteredAabb bounds, SlabRay r)
{
    RayInterval x =
        slab_intersect(bounds.center.x, bounds.half_size.x, r.inv_direction.x, r.offset.x);
    RayInterval y =
        slab_intersect(bounds.center.y, bounds.half_size.y, r.inv_direction.y, r.offset.y);
    return interval_intersect(
        interval_intersect(x, y),
        slab_intersect(bounds.center.z, bounds.half_size.z, r.inv_direction.z, r.offset.z));
}
