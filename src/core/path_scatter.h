/* The steps that sample the BSDF and spawn the next ray. */
#pragma once

#include "core/path.h"

/* The features on which path_eval_bsdf depends. */
enum {
    BASIC_BSDF_FEATURES = FEATURE_METAL | FEATURE_SHADING_NORMALS | FEATURE_VOLUMES,
    ALL_BSDF_FEATURES = BASIC_BSDF_FEATURES | FEATURE_PBR,
};

TR_HOST_DEVICE BsdfEval bsdf_eval(const Path *p, uint32_t features, Vec3 wi)
{
    if ((features & FEATURE_PBR) && p->material.kind == MATERIAL_PBR)
        return bsdf_eval_principled(p->lobes, p->state.ray.direction, p->shading_normal, wi);
    float pdf = 0.0f;
    if (p->material.kind == MATERIAL_LAMBERTIAN)
        pdf = bsdf_pdf_lambertian(p->shading_normal, wi);
    if ((features & FEATURE_METAL) && p->material.kind == MATERIAL_METAL)
        pdf = bsdf_pdf_metal(p->material.fuzz, p->state.ray.direction, p->shading_normal, wi);
    if ((features & FEATURE_VOLUMES) && p->material.kind == MATERIAL_MEDIUM)
        pdf = ISOTROPIC_PDF;
    BsdfEval bsdf = {vec3_scale(p->material.color, pdf), pdf};
    return bsdf;
}

/* A shading normal can put a sample on the wrong side of the horizon.
 * path_reflect_below_horizon_sample mirrors it back to conserve energy, so two sampled directions
 * can map to `wi`. */
TR_HOST_DEVICE BsdfEval path_eval_bsdf(const Path *p, uint32_t features, Vec3 wi)
{
    if (!(features & FEATURE_SHADING_NORMALS))
        return bsdf_eval(p, features, wi);
    const Vec3 horizon_normal = path_get_horizon_normal(p);
    const float side = vec3_dot(wi, horizon_normal);
    BsdfEval total = {vec3_splat(0.0f), 0.0f};
    TR_UNROLL
    for (int mirrored = 0; mirrored < 2; mirrored++) {
        Vec3 direction = mirrored ? reflect(wi, horizon_normal) : wi;
        if (vec3_dot(direction, p->shading_normal) * side > 0.0f) {
            BsdfEval term = bsdf_eval(p, features, direction);
            total.value = vec3_add(total.value, term.value);
            total.pdf += term.pdf;
        }
    }
    return total;
}

TR_HOST_DEVICE void path_scatter_lambertian(Path *p, [[maybe_unused]] const DeviceScene *world)
{
    p->bsdf_sample = bsdf_sample_lambertian(p->shading_normal, p->samples.direction);
    p->bsdf_weight = p->material.color;
}

TR_HOST_DEVICE void path_scatter_metal(Path *p, [[maybe_unused]] const DeviceScene *world)
{
    if (p->material.kind == MATERIAL_METAL)
        p->bsdf_sample = bsdf_sample_metal(p->material.fuzz, p->state.ray.direction,
                                           p->shading_normal, p->samples.direction);
}

TR_HOST_DEVICE void path_scatter_dielectric(Path *p, [[maybe_unused]] const DeviceScene *world)
{
    if (p->material.kind != MATERIAL_DIELECTRIC)
        return;
    p->bsdf_sample =
        bsdf_sample_dielectric(path_get_eta(p), p->state.ray.direction, p->shading_normal,
                               bits_to_float01(p->samples.direction.first));
    p->bsdf_weight = vec3_select(p->bsdf_sample.side < 0.0f, p->material.color, vec3_splat(1.0f));
}

TR_HOST_DEVICE void path_scatter_medium(Path *p, [[maybe_unused]] const DeviceScene *world)
{
    if (p->material.kind == MATERIAL_MEDIUM)
        p->bsdf_sample = phase_sample_isotropic(p->shading_normal, p->samples.direction);
}

TR_HOST_DEVICE void path_scatter_principled(Path *p, const DeviceScene *world)
{
    float u = path_get_sample_1d(p, world, path_get_dimension(p, DIMENSION_LOBE_SELECT));
    if (p->material.kind == MATERIAL_PBR)
        p->bsdf_sample = bsdf_sample_principled(p->lobes, p->state.ray.direction, p->shading_normal,
                                                p->samples.direction, u);
}

TR_HOST_DEVICE void path_reflect_below_horizon_sample(Path *p,
                                                      [[maybe_unused]] const DeviceScene *world)
{
    Vec3 wi = p->bsdf_sample.direction;
    const Vec3 horizon_normal = path_get_horizon_normal(p);
    if (vec3_dot(wi, horizon_normal) * p->bsdf_sample.side < 0.0f)
        p->bsdf_sample.direction = reflect(wi, horizon_normal);
}

TR_HOST_DEVICE void path_compute_bsdf_weight(Path *p, [[maybe_unused]] const DeviceScene *world,
                                             uint32_t features)
{
    BsdfEval bsdf = path_eval_bsdf(p, features, p->bsdf_sample.direction);
    p->state.bsdf_pdf = p->material.kind == MATERIAL_SHADOW_CATCHER ? p->state.bsdf_pdf : bsdf.pdf;
    if ((features & FEATURE_PBR) && p->material.kind == MATERIAL_PBR)
        p->bsdf_weight =
            vec3_select(bsdf.pdf > 0.0f, vec3_scale(bsdf.value, 1.0f / bsdf.pdf), vec3_splat(0.0f));
}

/* Russian roulette. A path that is still diffuse after many bounces is likely in a dark region, so
 * it gets a smaller boost than a specular one. */
TR_HOST_DEVICE float compute_survival_probability(Vec3 throughput, uint32_t depth,
                                                  Material material)
{
    bool is_specular = (material.kind == MATERIAL_METAL) | (material.kind == MATERIAL_DIELECTRIC);
    float boost = is_specular ? 14.0f : max_float(14.0f / (float)(int32_t)depth, 1.0f);
    return min_float((depth < 3 ? 0x1p20f : boost) * vec3_max_component(throughput), 1.0f);
}

enum { LONG_PATH_DEPTH = 128, TRAPPED_PATH_DEPTH = 2048 };

TR_HOST_DEVICE bool path_is_long(const Path *p)
{
    return p->state.depth > LONG_PATH_DEPTH;
}

/* Without a depth limit, a path in a lossless enclosure keeps its throughput and would never end.
 * With this second roulette it reaches depth n with probability LONG_PATH_DEPTH / n, which is slow
 * enough that the long walks of a dense medium have little variance. A path that total internal
 * reflection has trapped is terminated, before rounding errors accumulate and let it escape. */
TR_HOST_DEVICE void path_apply_long_path_roulette(Path *p, const DeviceScene *world)
{
    const float probability = 1.0f - 1.0f / (float)p->state.depth,
                u = path_get_sample_1d(p, world, path_get_dimension(p, DIMENSION_LONG_PATH));
    const bool is_trapped = p->state.depth > TRAPPED_PATH_DEPTH &&
                            p->material.kind == MATERIAL_DIELECTRIC && p->bsdf_sample.side > 0.0f;
    p->bsdf_weight =
        vec3_scale(p->bsdf_weight, u < probability && !is_trapped ? 1.0f / probability : 0.0f);
}

TR_HOST_DEVICE void path_spawn_ray(Path *p, const DeviceScene *world)
{
    Vec3 throughput = vec3_mul(p->state.throughput, p->bsdf_weight);
    float probability = compute_survival_probability(throughput, p->state.depth, p->material);
    bool survives = path_can_continue(p, world) & (p->bsdf_sample.side != 0.0f) &
                    (bits_to_float01(p->samples.roulette) < probability);
    p->state.throughput = vec3_scale(throughput, 1.0f / probability);
    p->state.ray.origin = offset_ray_origin(p->surface, p->bsdf_sample.direction);
    p->state.ray.direction = p->bsdf_sample.direction;
    p->state.depth = survives ? p->state.depth + 1 : 0;
}

/* The shadow terminator. A reflected ray that is above the smooth surface's horizon but below the
 * triangle's starts on the smooth surface, from where it clears the mesh. */

TR_HOST_DEVICE Vec3 path_get_facet_normal(const Path *p)
{
    return vec3_scale(p->surface.normal,
                      copysignf(1.0f, vec3_dot(p->surface.normal, p->smooth_normal)));
}

TR_HOST_DEVICE bool path_is_below_facet(const Path *p, Vec3 direction)
{
    return (p->smooth_height > 0.0f) & (vec3_dot(direction, path_get_facet_normal(p)) <= 0.0f);
}

TR_HOST_DEVICE bool path_has_ray_below_facet(const Path *p)
{
    return path_is_below_facet(p, p->state.ray.direction) |
           (path_is_below_facet(p, p->shadow_ray.direction) & (p->shadow_hit.distance > 0.0f));
}

/* A shadow ray to a local light keeps its end point. */
TR_HOST_DEVICE void path_move_rays_to_smooth_surface(Path *p,
                                                     [[maybe_unused]] const DeviceScene *world)
{
    const Vec3 origin = vec3_add_scaled(p->surface.point, path_get_facet_normal(p),
                                        p->smooth_height + p->surface.error);
    if (path_is_below_facet(p, p->state.ray.direction))
        p->state.ray.origin = origin;
    if (!path_is_below_facet(p, p->shadow_ray.direction) || !(p->shadow_hit.distance > 0.0f))
        return;
    if (p->light_sample.max_distance < TR_FAR) {
        const Vec3 offset = vec3_sub(ray_at(p->shadow_ray, p->shadow_hit.distance), origin);
        p->shadow_ray.direction = vec3_normalize(offset);
        p->shadow_hit.distance = vec3_length(offset) * (1.0f - 4.0f * ROUNDING_ERROR);
    }
    p->shadow_ray.origin = origin;
}
