/* Ray intersection and surface points for each shape kind.
 *
 * There is no fixed ray epsilon. A hit point is reprojected onto its surface and carries a bound on
 * its remaining rounding error; the next ray's origin is offset by that bound. */
#pragma once

#include "core/flat_scene.h"

typedef struct Ray {
    Vec3 origin;
    Vec3 direction; /* unit */
} Ray;

enum { SHAPE_INDEX_BITS = 28 };

/* A kind and an index into that kind's array. The top bit is free for a BVH's use. */
typedef uint32_t ShapeId;
#define NO_SHAPE 0x7fffffffU

TR_HOST_DEVICE ShapeId shape_id_make(int kind, uint32_t index)
{
    return (uint32_t)kind << SHAPE_INDEX_BITS | index;
}

TR_HOST_DEVICE ShapeKind shape_get_kind(ShapeId id)
{
    return (ShapeKind)(id >> SHAPE_INDEX_BITS);
}

TR_HOST_DEVICE bool shape_is(ShapeId id, int kind)
{
    return id >> SHAPE_INDEX_BITS == (uint32_t)kind;
}

/* A sphere, triangle or quad; false for NO_SHAPE. */
TR_HOST_DEVICE bool shape_is_sphere_or_flat(ShapeId id)
{
    return id >> SHAPE_INDEX_BITS <= SHAPE_QUAD;
}

TR_HOST_DEVICE uint32_t shape_get_index(ShapeId id)
{
    return id & ((1U << SHAPE_INDEX_BITS) - 1);
}

/* A ray query initialises it to the maximum distance and NO_SHAPE. */
typedef struct Hit {
    float distance;
    ShapeId shape;
} Hit;

/* The *_intersect functions return this, or more, for a miss. */
#define MISS_DISTANCE 3.4e38f

/* For shapes that are always tested in the same order. */
TR_HOST_DEVICE Hit hit_keep_closer(Hit current, float distance, ShapeId shape)
{
    bool is_closer = distance < current.distance;
    Hit result = {min_float(distance, current.distance), is_closer ? shape : current.shape};
    return result;
}

/* Ties go to the lower id, so the result does not depend on the traversal order. */
TR_HOST_DEVICE bool hit_is_closer(Hit a, Hit b)
{
    return (a.distance < b.distance) | ((a.distance == b.distance) & (a.shape < b.shape));
}

typedef struct SurfacePoint {
    Vec3 point;
    Vec3 normal; /* unit, outward */
    float error; /* the true surface is within this distance of `point` */
} SurfacePoint;

#define ROUNDING_ERROR 0x1p-21f /* relative error of eight float roundings */

TR_HOST_DEVICE Vec3 ray_at(Ray r, float distance)
{
    return vec3_add_scaled(r.origin, r.direction, distance);
}

TR_HOST_DEVICE float select_positive_root(float t_near, float t_far, bool has_roots)
{
    float distance = t_near > 0.0f ? t_near : t_far;
    return (has_roots & (distance > 0.0f)) ? distance : MISS_DISTANCE;
}

/* Measures from the ray's closest approach to the centre, which does not cancel for a small,
 * distant sphere as b^2 - c does. */
TR_HOST_DEVICE float sphere_intersect(Sphere sphere, Ray r)
{
    Vec3 to_center = vec3_sub(sphere.center, r.origin);
    float t_closest = vec3_dot(to_center, r.direction);
    Vec3 perpendicular = vec3_add_scaled(to_center, r.direction, -t_closest);
    float half_chord_squared =
        mul_add(sphere.radius, sphere.radius, -vec3_dot(perpendicular, perpendicular));
    float half_chord = sqrt_clamped(half_chord_squared);
    return select_positive_root(t_closest - half_chord, t_closest + half_chord,
                                half_chord_squared > 0.0f);
}

TR_HOST_DEVICE SurfacePoint sphere_compute_surface(Sphere sphere, Vec3 hit_point)
{
    SurfacePoint surface;
    surface.normal = vec3_normalize(vec3_sub(hit_point, sphere.center));
    surface.point = vec3_add_scaled(sphere.center, surface.normal, sphere.radius);
    float magnitude = vec3_dot(vec3_abs(surface.normal), vec3_abs(surface.point));
    surface.error = ROUNDING_ERROR * mul_add(4.0f, sphere.radius, 0.5f * magnitude);
    return surface;
}

/* |point - centre|^2 - radius^2, without forming either large term. */
TR_HOST_DEVICE float large_sphere_eval_implicit(LargeSphere sphere, Vec3 from_pole)
{
    return mul_add(2.0f * sphere.radius, vec3_dot(from_pole, sphere.pole_normal),
                   vec3_dot(from_pole, from_pole));
}

TR_HOST_DEVICE float large_sphere_intersect(LargeSphere sphere, Ray r)
{
    Vec3 from_pole = vec3_sub(r.origin, sphere.pole);
    float implicit_value = large_sphere_eval_implicit(sphere, from_pole);
    float t_closest =
        -vec3_dot(vec3_add_scaled(from_pole, sphere.pole_normal, sphere.radius), r.direction);
    float half_chord_squared = mul_add(t_closest, t_closest, -implicit_value);
    float large_root = t_closest + copysignf(sqrt_clamped(half_chord_squared), t_closest);
    float small_root = implicit_value / large_root;
    return select_positive_root(small_root, large_root, half_chord_squared > 0.0f);
}

TR_HOST_DEVICE SurfacePoint large_sphere_compute_surface(LargeSphere sphere, Vec3 hit_point)
{
    Vec3 from_pole = vec3_sub(hit_point, sphere.pole);
    SurfacePoint surface;
    surface.normal = vec3_normalize(vec3_add_scaled(from_pole, sphere.pole_normal, sphere.radius));
    float height = 0.5f * large_sphere_eval_implicit(sphere, from_pole) / sphere.radius;
    surface.point = vec3_add_scaled(hit_point, surface.normal, -height);
    surface.error =
        2.0f * ROUNDING_ERROR * vec3_sum(vec3_add(vec3_abs(hit_point), vec3_abs(sphere.pole)));
    return surface;
}

/* The component of `v` perpendicular to the axis. */
TR_HOST_DEVICE Vec3 cylinder_project_radial(Cylinder cylinder, Vec3 v)
{
    return vec3_add_scaled(v, cylinder.axis,
                           -vec3_dot(v, cylinder.axis) *
                               (1.0f / vec3_dot(cylinder.axis, cylinder.axis)));
}

TR_HOST_DEVICE bool cylinder_is_in_range(Cylinder cylinder, Ray r, float distance)
{
    float height = vec3_dot(vec3_sub(ray_at(r, distance), cylinder.start), cylinder.axis);
    return (distance > 0.0f) & (height >= 0.0f) &
           (height <= vec3_dot(cylinder.axis, cylinder.axis));
}

TR_HOST_DEVICE float cylinder_intersect(Cylinder cylinder, Ray r)
{
    Vec3 to_axis = cylinder_project_radial(cylinder, vec3_sub(cylinder.start, r.origin));
    Vec3 radial_direction = cylinder_project_radial(cylinder, r.direction);
    float inv_length_squared = 1.0f / vec3_dot(radial_direction, radial_direction);
    float t_closest = vec3_dot(to_axis, radial_direction) * inv_length_squared;
    Vec3 perpendicular = vec3_add_scaled(to_axis, radial_direction, -t_closest);
    float half_chord_squared =
        mul_add(cylinder.radius, cylinder.radius, -vec3_dot(perpendicular, perpendicular)) *
        inv_length_squared;
    float t_near = t_closest - sqrt_clamped(half_chord_squared),
          t_far = t_closest + sqrt_clamped(half_chord_squared);
    float distance = cylinder_is_in_range(cylinder, r, t_far) ? t_far : MISS_DISTANCE;
    distance = cylinder_is_in_range(cylinder, r, t_near) ? t_near : distance;
    return half_chord_squared > 0.0f ? distance : MISS_DISTANCE;
}

TR_HOST_DEVICE SurfacePoint cylinder_compute_surface(Cylinder cylinder, Vec3 hit_point)
{
    Vec3 from_start = vec3_sub(hit_point, cylinder.start),
         outward = cylinder_project_radial(cylinder, from_start);
    SurfacePoint surface;
    surface.normal = vec3_normalize(outward);
    surface.point = vec3_add_scaled(vec3_sub(hit_point, outward), surface.normal, cylinder.radius);
    surface.error = ROUNDING_ERROR * mul_add(4.0f, vec3_length(from_start), vec3_length(hit_point));
    return surface;
}

/* A quad prepared for intersection: a point is inside if its offset from the centre, dotted with
 * inverse_u and with inverse_v, is within [-1, 1]. */
typedef struct QuadPlane {
    Vec3 center, normal, inverse_u, inverse_v;
} __attribute__((aligned(16))) QuadPlane;

TR_HOST_DEVICE float quad_intersect(QuadPlane plane, Ray r)
{
    Vec3 from_center = vec3_sub(r.origin, plane.center);
    float distance = -vec3_dot(from_center, plane.normal) / vec3_dot(r.direction, plane.normal);
    Vec3 offset = vec3_add_scaled(from_center, r.direction, distance);
    float max_coordinate = max_float(fabsf(vec3_dot(offset, plane.inverse_u)),
                                     fabsf(vec3_dot(offset, plane.inverse_v)));
    return ((max_coordinate <= 1.0f) & (distance > 0.0f)) ? distance : MISS_DISTANCE;
}

typedef struct TriangleVertices {
    Vec3 a, b, c;
} TriangleVertices;

TR_HOST_DEVICE TriangleVertices triangle_get_vertices(const Vec3 *vertices, Triangle triangle)
{
    TriangleVertices result = {vertices[triangle.vertex[0]], vertices[triangle.vertex[1]],
                               vertices[triangle.vertex[2]]};
    return result;
}

/* Its length is twice the area. */
TR_HOST_DEVICE Vec3 triangle_compute_normal(TriangleVertices triangle)
{
    return vec3_cross(vec3_sub(triangle.b, triangle.a), vec3_sub(triangle.c, triangle.a));
}

/* A vertex projected along the ray, which maps to (0, 0). */
typedef struct RaySpaceVertex {
    float x, y;
} RaySpaceVertex;

TR_HOST_DEVICE RaySpaceVertex project_to_ray_space(Ray r, Vec3 point)
{
    Vec3 d = r.direction, offset = vec3_sub(point, r.origin);
    float diagonal = 1.0f + fabsf(d.z), z_scale = -copysignf(diagonal, d.z), skew = -(d.x * d.y);
    RaySpaceVertex result = {
        vec3_dot(offset, vec3_make(mul_add(-d.x, d.x, diagonal), skew, d.x * z_scale)),
        vec3_dot(offset, vec3_make(skew, mul_add(-d.y, d.y, diagonal), d.y * z_scale))};
    return result;
}

/* The sign gives the side of the edge that the ray passes. */
TR_HOST_DEVICE float compute_edge_function(RaySpaceVertex from, RaySpaceVertex to)
{
    return difference_of_products(from.x, to.y, from.y, to.x);
}

/* Watertight, after Woop, Benthin and Wald, 2013: all triangles that share a vertex project it
 * identically, so no ray passes between them. */
TR_HOST_DEVICE float triangle_intersect(TriangleVertices triangle, Ray r)
{
    RaySpaceVertex a = project_to_ray_space(r, triangle.a), b = project_to_ray_space(r, triangle.b),
                   c = project_to_ray_space(r, triangle.c);
    float ab = compute_edge_function(a, b), bc = compute_edge_function(b, c),
          ca = compute_edge_function(c, a);
    bool is_inside =
        (min_float(ab, min_float(bc, ca)) < 0.0f) != (max_float(ab, max_float(bc, ca)) > 0.0f);
    Vec3 normal = triangle_compute_normal(triangle);
    float distance =
        vec3_dot(vec3_sub(triangle.a, r.origin), normal) / vec3_dot(r.direction, normal);
    return (is_inside & (distance > 0.0f)) ? distance : MISS_DISTANCE;
}

/* `plane_point` and `normal` must be exactly those that the intersection test used. */
TR_HOST_DEVICE SurfacePoint plane_compute_surface(Vec3 plane_point, Vec3 normal, Vec3 hit_point)
{
    SurfacePoint surface;
    surface.normal = normal;
    float height = vec3_dot(vec3_sub(hit_point, plane_point), normal);
    surface.point = vec3_add_scaled(hit_point, normal, -height);
    surface.error = ROUNDING_ERROR * vec3_dot(vec3_abs(normal),
                                              vec3_add(vec3_abs(hit_point), vec3_abs(plane_point)));
    return surface;
}

TR_HOST_DEVICE Vec3 triangle_compute_barycentrics(TriangleVertices triangle, Vec3 normal,
                                                  Vec3 point)
{
    Vec3 a = vec3_sub(triangle.a, point), b = vec3_sub(triangle.b, point),
         c = vec3_sub(triangle.c, point);
    Vec3 areas = vec3_make(vec3_dot(vec3_cross(b, c), normal), vec3_dot(vec3_cross(c, a), normal),
                           vec3_dot(vec3_cross(a, b), normal));
    return vec3_scale(areas, 1.0f / vec3_sum(areas));
}

TR_HOST_DEVICE Vec3 interpolate_barycentric(TriangleVertices values, Vec3 weights)
{
    Vec3 sum = vec3_add_scaled(vec3_scale(values.a, weights.x), values.b, weights.y);
    return vec3_add_scaled(sum, values.c, weights.z);
}

/* Offsets the point by its error bound, to the side that `direction` points to. */
TR_HOST_DEVICE Vec3 offset_ray_origin(SurfacePoint surface, Vec3 direction)
{
    return vec3_add_scaled(surface.point, surface.normal,
                           copysignf(surface.error, vec3_dot(direction, surface.normal)));
}
