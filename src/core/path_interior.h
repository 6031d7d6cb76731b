/* The steps that track which interiors contain a path. An unbounded segment is not attenuated,
 * because only an open shape has one inside it. */
#pragma once

#include "core/path.h"

TR_HOST_DEVICE bool path_is_in_interior(const Path *p)
{
    return p->interiors != 0;
}

TR_HOST_DEVICE void path_attenuate_segment(Path *p, const DeviceScene *world)
{
    p->state.throughput = vec3_mul(
        p->state.throughput,
        interior_stack_eval_transmittance(world->interiors, p->interiors, p->hit.distance));
}

TR_HOST_DEVICE bool path_is_on_interface(const Path *p)
{
    return material_has_interior(p->material);
}

/* Sets `far_interiors`, and makes the material's IOR relative to the interior outside its shape.
 * A ray that leaves an interior while inside a later one crosses no optical boundary. */
TR_HOST_DEVICE void path_resolve_interface(Path *p, const DeviceScene *world)
{
    const Interior interior = device_scene_get_interior(world, p->material);
    const uint32_t index = interior_find(world->interiors, world->interior_count, interior);
    const bool is_entering = path_get_hit_side(p) > 0.0f;
    const InteriorStack outside =
        is_entering ? p->interiors : interior_stack_remove(p->interiors, index);
    p->far_interiors = is_entering && index ? interior_stack_push(outside, index) : outside;
    if (interior.is_relative)
        return;
    if (outside != p->interiors && interior_stack_get_top(p->interiors) != index) {
        const Material invisible = {vec3_splat(1.0f), MATERIAL_DIELECTRIC, {0.0f}, 1.0f, 0, 0};
        p->material = invisible;
    } else {
        p->material.ior /= interior_stack_compute_ior(world->interiors, outside);
    }
}

/* Call before the next ray is spawned. */
TR_HOST_DEVICE InteriorStack path_get_shadow_interiors(const Path *p)
{
    const bool is_transmitted =
        vec3_dot(p->shadow_ray.direction, path_get_geometric_normal(p)) < 0.0f;
    return (path_is_on_interface(p) & is_transmitted) ? p->far_interiors : p->interiors;
}

TR_HOST_DEVICE bool path_has_shadow_ray_in_interior(const Path *p)
{
    return (path_get_shadow_interiors(p) != 0) & (p->shadow_hit.distance > 0.0f) &
           (p->light_sample.max_distance < TR_FAR);
}

TR_HOST_DEVICE void path_attenuate_shadow_segment(Path *p, const DeviceScene *world)
{
    p->direct_radiance =
        vec3_mul(p->direct_radiance,
                 interior_stack_eval_transmittance(world->interiors, path_get_shadow_interiors(p),
                                                   p->shadow_hit.distance));
}

TR_HOST_DEVICE void path_cross_interface(Path *p, [[maybe_unused]] const DeviceScene *world)
{
    p->interiors =
        (path_is_on_interface(p) & (p->bsdf_sample.side < 0.0f)) ? p->far_interiors : p->interiors;
}
