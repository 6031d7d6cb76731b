/* The steps that carry light sampling through panes: smooth thin sheets, and pairs of smooth, flat,
 * parallel faces of glass. Neither changes a ray's direction.
 *
 * A shadow ray to a point or distant light crosses them. A path that crosses them keeps its
 * bsdf_pdf (pane_tag.h) and samples no light on the way, so MIS counts a distant light once. Panes
 * block the shadow rays to emissive shapes, which BSDF sampling then finds at full weight. */
#pragma once

#include "core/path_interior.h"
#include "core/path_light.h"
#include "core/path_surface.h"

TR_HOST_DEVICE bool path_is_on_transmissive_surface(const Path *p)
{
    return (p->material.kind == MATERIAL_DIELECTRIC) |
           ((p->material.kind == MATERIAL_PBR) & (p->principled.transmission > 0.0f));
}

/* Whether the hit is on a smooth sheet, or on a face that may belong to a solid pane. */
TR_HOST_DEVICE bool path_is_on_pane(const Path *p)
{
    if (!path_is_on_transmissive_surface(p) || !shape_is_sphere_or_flat(p->hit.shape) ||
        (p->material.kind == MATERIAL_PBR && p->lobes.alpha > GGX_MIN_ALPHA))
        return false;
    return !path_is_on_interface(p) ||
           (!path_hit_is(p, SHAPE_SPHERE) &&
            vec3_dot(p->shading_normal, path_get_geometric_normal(p)) > 0.99999f);
}

/* The tag after transmission through the hit; 0 if a ray with `tag` does not cross a pane there. */
TR_HOST_DEVICE uint32_t path_get_transmitted_tag(const Path *p, uint32_t tag)
{
    if (!path_is_on_interface(p))
        return tag == PANE_TAG_OUTSIDE ? tag : 0;
    const uint32_t face_tag = pane_tag_make(path_get_geometric_normal(p), p->material.ior);
    if (path_get_hit_side(p) > 0.0f)
        return tag == PANE_TAG_OUTSIDE ? face_tag : 0;
    return tag == face_tag ? PANE_TAG_OUTSIDE : 0;
}

/* Likewise, after reflection inside a solid pane. */
TR_HOST_DEVICE uint32_t path_get_reflected_tag(const Path *p, uint32_t tag)
{
    const Vec3 normal = path_get_geometric_normal(p);
    const bool is_parallel = path_is_on_interface(p) && path_get_hit_side(p) < 0.0f &&
                             (tag & ~PANE_TAG_REVERSED) == pane_tag_make(normal, p->material.ior);
    return is_parallel
               ? pane_tag_make(vec3_negate(normal), p->material.ior) | (~tag & PANE_TAG_REVERSED)
               : 0;
}

/* Paths. */

/* Cancels the shadow ray if an earlier vertex's has covered its direction. */
TR_HOST_DEVICE void path_compute_pane_pdfs(Path *p, [[maybe_unused]] const DeviceScene *world)
{
    const float pdf = p->state.bsdf_pdf;
    const bool is_tracked = pdf != 0.0f && path_is_on_pane(p);
    const uint32_t reflected_tag =
                       is_tracked ? path_get_reflected_tag(p, pdf_get_pane_tag(pdf)) : 0,
                   transmitted_tag =
                       is_tracked ? path_get_transmitted_tag(p, pdf_get_pane_tag(pdf)) : 0;
    p->pane_reflected_pdf = reflected_tag ? pdf_set_pane_tag(pdf, reflected_tag) : 0.0f;
    p->pane_transmitted_pdf = transmitted_tag ? pdf_set_pane_tag(pdf, transmitted_tag) : 0.0f;
    if (vec3_dot(p->shadow_ray.direction, path_get_geometric_normal(p)) > 0.0f ? reflected_tag
                                                                               : transmitted_tag) {
        p->shadow_hit.distance = 0.0f;
        p->direct_radiance = vec3_splat(0.0f);
    }
}

TR_HOST_DEVICE void path_keep_pane_pdf(Path *p, [[maybe_unused]] const DeviceScene *world)
{
    const float pdf = p->bsdf_sample.side < 0.0f ? p->pane_transmitted_pdf : p->pane_reflected_pdf;
    p->state.bsdf_pdf = pdf != 0.0f ? pdf : p->state.bsdf_pdf;
}

/* Shadow rays. */

TR_HOST_DEVICE void path_begin_shadow_traversal(Path *p, [[maybe_unused]] const DeviceScene *world)
{
    const ShadowTraversal traversal = {p->shadow_ray.direction, p->shadow_hit.distance,
                                       p->state.depth + 1, PANE_TAG_OUTSIDE,
                                       path_get_shadow_interiors(p)};
    p->shadow_traversal = traversal;
}

/* The scalar equivalent of prepare_shading, for a sphere, triangle or quad. */
TR_HOST_DEVICE void path_prepare_pane(Path *p, const DeviceScene *world)
{
    const bool is_instanced = (world->features & FEATURE_INSTANCES) && path_is_in_instance(p);
    const bool is_affine = is_instanced && (world->features & FEATURE_AFFINE_INSTANCES);
    if (is_affine)
        path_enter_affine_instance(p, world);
    else if (is_instanced)
        path_enter_instance(p, world);
    if (path_hit_is(p, SHAPE_SPHERE)) {
        path_fetch_sphere(p, world);
        path_compute_sphere_surface(p, world);
    } else if (path_hit_is(p, SHAPE_QUAD)) {
        path_fetch_quad(p, world);
        path_compute_quad_surface(p, world);
    } else {
        path_fetch_triangle(p, world);
        path_compute_triangle_surface(p, world);
        if (world->features & FEATURE_VERTEX_NORMALS) {
            path_fetch_vertex_normals(p, world);
            path_interpolate_normal(p, world);
        }
    }
    if ((world->features & FEATURE_INTERIORS) && path_is_on_interface(p))
        path_resolve_interface(p, world);
    path_compute_texture_context(p, world);
    if (is_affine)
        path_exit_affine_instance(p, world);
    path_eval_material(p, world);
    if (p->material.kind == MATERIAL_PBR)
        path_compute_lobes(p, world);
    if (is_instanced && !is_affine)
        path_exit_instance(p, world);
}

typedef struct PaneCrossing {
    struct Ray ray;
    Vec3 transmittance;
    ShadowTraversal traversal; /* its tag is 0 if the ray is blocked */
} PaneCrossing;

TR_HOST_DEVICE_NOINLINE PaneCrossing shadow_ray_cross_pane(const DeviceScene *world, Ray ray,
                                                           Hit hit, uint32_t instance, float time,
                                                           ShadowTraversal traversal)
{
    Path probe;
    memset(&probe, 0, sizeof probe);
    probe.state.ray = ray;
    probe.state.throughput = vec3_splat(1.0f);
    probe.hit = hit;
    probe.hit_instance = instance;
    probe.time = time;
    probe.interiors = traversal.interiors;
    const bool is_inside = traversal.tag != PANE_TAG_OUTSIDE;
    if (is_inside)
        path_attenuate_segment(&probe, world);
    path_prepare_pane(&probe, world);

    const Vec3 absorbed = probe.state.throughput, normal = path_get_geometric_normal(&probe);
    PaneCrossing crossing = {ray,
                             vec3_mul(absorbed, probe.material.kind == MATERIAL_PBR
                                                    ? probe.lobes.transmission
                                                    : probe.material.color),
                             traversal};
    crossing.traversal.tag =
        path_is_on_pane(&probe) ? path_get_transmitted_tag(&probe, traversal.tag) : 0;
    crossing.traversal.depth++;
    crossing.traversal.max_distance -=
        hit.distance *
        (is_inside ? vec3_dot(ray.direction, normal) / vec3_dot(traversal.direction, normal)
                   : 1.0f);
    if (path_is_on_interface(&probe)) {
        const float eta = path_get_eta(&probe),
                    reflectance = fresnel_eval(eta, -vec3_dot(ray.direction, normal));
        crossing.ray.direction = bsdf_sample_dielectric(eta, ray.direction, normal, 1.0f).direction;
        crossing.transmittance = vec3_scale(crossing.transmittance, 1.0f - reflectance);
        crossing.traversal.interiors = probe.far_interiors;
        if (!(reflectance < 1.0f) ||
            (is_inside && vec3_dot(crossing.ray.direction, traversal.direction) < 0.999f))
            crossing.traversal.tag = 0;
        if (is_inside) { /* the geometric series of internal reflections */
            const Vec3 half_trip = vec3_scale(absorbed, reflectance),
                       loss = vec3_sub(vec3_splat(1.0f), vec3_mul(half_trip, half_trip));
            crossing.transmittance = vec3_mul(
                crossing.transmittance, vec3_make(1.0f / loss.x, 1.0f / loss.y, 1.0f / loss.z));
            crossing.ray.direction = traversal.direction;
        }
    }
    crossing.ray.origin = offset_ray_origin(probe.surface, crossing.ray.direction);
    return crossing;
}

TR_HOST_DEVICE bool path_has_shadow_ray(const Path *p)
{
    return (p->shadow_hit.distance > 0.0f) | (p->shadow_hit.shape != NO_SHAPE);
}

/* Continues the shadow ray beyond a pane, or else ends it, with the radiance 0 if it is blocked. */
TR_HOST_DEVICE void path_advance_shadow_ray(Path *p, const DeviceScene *world)
{
    const Hit hit = p->shadow_hit;
    p->shadow_hit.distance = 0.0f;
    p->shadow_hit.shape = NO_SHAPE;
    if (hit.shape == NO_SHAPE && p->shadow_traversal.tag == PANE_TAG_OUTSIDE)
        return;
    const Vec3 radiance = p->direct_radiance;
    p->direct_radiance = vec3_splat(0.0f);
    if ((p->light.shape < shape_id_make(LIGHT_POINT, 0) && !path_is_on_shadow_catcher(p)) ||
        !shape_is_sphere_or_flat(hit.shape) ||
        p->shadow_traversal.depth >= world->scene.max_depth ||
        !device_scene_is_transmissive(world, device_scene_get_material(world, hit.shape)))
        return;
    const PaneCrossing crossing = shadow_ray_cross_pane(
        world, p->shadow_ray, hit, p->shadow_instance, p->time, p->shadow_traversal);
    if (!crossing.traversal.tag || !(crossing.traversal.max_distance > 0.0f))
        return;
    p->direct_radiance = vec3_mul(radiance, crossing.transmittance);
    p->shadow_ray = crossing.ray;
    p->shadow_traversal = crossing.traversal;
    p->shadow_hit.distance = crossing.traversal.max_distance;
}
