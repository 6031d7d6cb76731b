/* Transforms between world space and the local space of an instance's prototype. */
#pragma once

#include "core/geometry/aabb.h"

#define NO_INSTANCE 0xffffffffU

TR_HOST_DEVICE Vec3 instance_rotate(const Instance *instance, Vec3 v)
{
    TriangleVertices axes = {instance->axes[0], instance->axes[1], instance->axes[2]};
    return interpolate_barycentric(axes, v);
}

TR_HOST_DEVICE Vec3 instance_inverse_rotate(const Instance *instance, Vec3 v)
{
    return vec3_make(vec3_dot(v, instance->axes[0]), vec3_dot(v, instance->axes[1]),
                     vec3_dot(v, instance->axes[2]));
}

TR_HOST_DEVICE Vec3 instance_get_offset(const Instance *instance, float time)
{
    return vec3_add_scaled(instance->offset, instance->motion, time);
}

/* Distances along the result are world distances divided by `scale`. */
TR_HOST_DEVICE Ray instance_ray_to_local(const Instance *instance, Ray r, float time)
{
    Vec3 origin =
        instance_inverse_rotate(instance, vec3_sub(r.origin, instance_get_offset(instance, time)));
    Ray local = {vec3_scale(origin, 1.0f / instance->scale),
                 vec3_normalize(instance_inverse_rotate(instance, r.direction))};
    return local;
}

/* The error bound grows by the rounding of this transform and of the next ray's inverse one. */
TR_HOST_DEVICE SurfacePoint instance_surface_to_world(const Instance *instance, SurfacePoint local,
                                                      float time)
{
    Vec3 offset = instance_get_offset(instance, time);
    SurfacePoint result;
    result.point = vec3_add_scaled(offset, instance_rotate(instance, local.point), instance->scale);
    result.normal = instance_rotate(instance, local.normal);
    float magnitude = vec3_dot(vec3_abs(result.normal), vec3_abs(result.point));
    result.error = mul_add(instance->scale,
                           mul_add(2.0f * ROUNDING_ERROR, vec3_length(local.point), local.error),
                           ROUNDING_ERROR * magnitude);
    return result;
}

/* An affine instance scales distances by a factor that depends on the ray's `direction`. Returns an
 * instance with that scale, for which instance_ray_to_local applies `inverse`. */
TR_HOST_DEVICE Instance affine_instance_for_ray(Instance instance, InstanceInverse inverse,
                                                Vec3 direction)
{
    for (int i = 0; i < 3; i++)
        instance.axes[i] = inverse.rows[i];
    instance.scale = 1.0f / vec3_length(instance_inverse_rotate(&instance, direction));
    for (int i = 0; i < 3; i++)
        instance.axes[i] = vec3_scale(inverse.rows[i], instance.scale);
    return instance;
}

/* Applies the inverse transpose, without normalising. */
TR_HOST_DEVICE Vec3 affine_normal_to_world(const InstanceInverse *inverse, Vec3 normal)
{
    const TriangleVertices rows = {inverse->rows[0], inverse->rows[1], inverse->rows[2]};
    return interpolate_barycentric(rows, normal);
}

/* Multiplies `v` by the matrix of `columns`, both in absolute values. */
TR_HOST_DEVICE Vec3 multiply_magnitudes(const Vec3 columns[3], Vec3 v)
{
    const TriangleVertices magnitudes = {vec3_abs(columns[0]), vec3_abs(columns[1]),
                                         vec3_abs(columns[2])};
    return interpolate_barycentric(magnitudes, vec3_abs(v));
}

/* A unit step along the world normal changes the local height above the surface by the length of
 * `gradient`, which converts the local error bound and the rounding of both matrix products. */
TR_HOST_DEVICE SurfacePoint affine_surface_to_world(const Instance *instance,
                                                    const InstanceInverse *inverse,
                                                    SurfacePoint local, float time)
{
    const Vec3 gradient = affine_normal_to_world(inverse, local.normal);
    const float inv_length = 1.0f / vec3_length(gradient);
    const float local_magnitude = vec3_dot(multiply_magnitudes(inverse->rows, local.normal),
                                           multiply_magnitudes(instance->axes, local.point));
    SurfacePoint result;
    result.point =
        vec3_add(instance_get_offset(instance, time), instance_rotate(instance, local.point));
    result.normal = vec3_scale(gradient, inv_length);
    result.error =
        mul_add(inv_length, mul_add(2.0f * ROUNDING_ERROR, local_magnitude, local.error),
                ROUNDING_ERROR * vec3_dot(vec3_abs(result.normal), vec3_abs(result.point)));
    return result;
}

/* Bounds a box of the prototype after multiplication by the instance's axes. */
TR_HOST_DEVICE CenteredAabb instance_rotate_bounds(const Instance *instance, CenteredAabb bounds)
{
    const CenteredAabb rotated = {instance_rotate(instance, bounds.center),
                                  multiply_magnitudes(instance->axes, bounds.half_size)};
    return rotated;
}

/* Bounds the instance over the shutter interval, given the `rotated` bounds of its prototype. */
TR_HOST_DEVICE void instance_compute_min_max(const Instance *instance, CenteredAabb rotated,
                                             Vec3 *low, Vec3 *high)
{
    const float margin = ROUNDING_ERROR * vec3_max_component(vec3_abs(instance->offset));
    const Vec3 half_size = vec3_add_scaled(vec3_splat(margin), rotated.half_size, instance->scale);
    const Vec3 start = vec3_add_scaled(instance->offset, rotated.center, instance->scale);
    const Vec3 end = vec3_add(start, instance->motion);
    *low = vec3_sub(vec3_min(start, end), half_size);
    *high = vec3_add(vec3_max(start, end), half_size);
}
