/* Homogeneous media. Each is tested independently, so they may overlap, share a boundary with glass
 * or contain the camera, and they are not on the interior stack. */
#pragma once

#include "core/geometry/aabb.h"
#include "util/fast_math.h"

/* The interval of the ray inside the volume, clipped to [0, t_max]; it may be empty. */
TR_HOST_DEVICE RayInterval volume_intersect(Volume volume, Ray r, float t_max)
{
    Vec3 offset = vec3_sub(r.origin, volume.center), d = r.direction;
    Ray local = {vec3_make(vec3_dot(offset, volume.inverse_axes[0]),
                           vec3_dot(offset, volume.inverse_axes[1]),
                           vec3_dot(offset, volume.inverse_axes[2])),
                 vec3_make(vec3_dot(d, volume.inverse_axes[0]), vec3_dot(d, volume.inverse_axes[1]),
                           vec3_dot(d, volume.inverse_axes[2]))};
    float inv_length = inverse_sqrt(vec3_dot(local.direction, local.direction));
    local.direction = vec3_scale(local.direction, inv_length);

    CenteredAabb cube = {vec3_splat(0.0f), vec3_splat(1.0f)};
    RayInterval box_interval = aabb_intersect(cube, slab_ray_make(local));
    float t_closest = -vec3_dot(local.origin, local.direction);
    Vec3 perpendicular = ray_at(local, t_closest);
    float half_chord = sqrt_clamped(1.0f - vec3_dot(perpendicular, perpendicular)),
          box_weight = (float)(int32_t)volume.is_box;
    float t_enter =
        mul_add(box_weight, box_interval.t_min, (1.0f - box_weight) * (t_closest - half_chord));
    float t_exit =
        mul_add(box_weight, box_interval.t_max, (1.0f - box_weight) * (t_closest + half_chord));
    RayInterval interval = {max_float(t_enter * inv_length, 0.0f),
                            min_float(t_exit * inv_length, t_max)};
    return interval;
}

/* Samples a free-flight distance below `t_max`, or returns MISS_DISTANCE. `u` is in [0, 1). */
TR_HOST_DEVICE float volume_sample_distance(Volume volume, Ray r, float t_max, float u)
{
    RayInterval interval = volume_intersect(volume, r, t_max);
    float distance = interval.t_min - fast_log(1.0f - u) / volume.density;
    return distance < interval.t_max ? distance : MISS_DISTANCE;
}

TR_HOST_DEVICE float volume_eval_transmittance(Volume volume, Ray r, float t_max)
{
    RayInterval interval = volume_intersect(volume, r, t_max);
    return fast_exp_neg(max_float(interval.t_max - interval.t_min, 0.0f) * volume.density);
}
