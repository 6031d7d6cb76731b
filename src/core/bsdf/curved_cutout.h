/* The alpha test for spheres and cylinders, which a ray can intersect twice. */
#pragma once

#include "core/bsdf/material_eval.h"
#include "core/medium/boundary.h"

TR_HOST_DEVICE bool shape_is_curved(ShapeId shape)
{
    return shape_is(shape, SHAPE_SPHERE) || shape_is(shape, SHAPE_CYLINDER);
}

/* The intersection after the one at `distance`, which is symmetric to it about the closest approach
 * to the centre or the axis; MISS_DISTANCE if there is none. */
TR_HOST_DEVICE float curved_shape_intersect_again(const FlatScene *scene, ShapeId shape, Ray r,
                                                  float distance)
{
    const uint32_t index = shape_get_index(shape);
    if (shape_is(shape, SHAPE_SPHERE)) {
        const float t_closest =
            vec3_dot(vec3_sub(scene->spheres[index].center, r.origin), r.direction);
        return distance < t_closest ? 2.0f * t_closest - distance : MISS_DISTANCE;
    }
    const Cylinder cylinder = scene->cylinders[index];
    const Vec3 radial = cylinder_project_radial(cylinder, r.direction);
    const float t_closest =
                    vec3_dot(vec3_sub(cylinder.start, r.origin), radial) / vec3_dot(radial, radial),
                t_far = 2.0f * t_closest - distance;
    return distance < t_closest && cylinder_is_in_range(cylinder, r, t_far) ? t_far : MISS_DISTANCE;
}

/* The first intersection from `distance` on that passes the alpha test, or MISS_DISTANCE. */
TR_HOST_DEVICE_NOINLINE float curved_shape_find_opaque_hit(const DeviceScene *world, ShapeId shape,
                                                           Ray r, float distance)
{
    const FlatScene *scene = &world->scene;
    const MaterialParams *params =
        device_scene_get_params(world, scene->materials[shape_get_material_index(scene, shape)]);
    if (!params || !material_has_cutout(params))
        return distance;
    while (distance < TR_FAR && alpha_test_rejects_point(world, params, shape, r, distance))
        distance = curved_shape_intersect_again(scene, shape, r, distance);
    return distance;
}
