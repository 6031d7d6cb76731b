/* The steps that add radiance to a path: emission at hits and misses, and next-event estimation. */
#pragma once

#include "core/bsdf/material_eval.h"
#include "core/light/pane_tag.h"
#include "core/medium/volumes.h"
#include "core/path_scatter.h"

/* Adds emission found by BSDF sampling, MIS-weighted against `light_pdf`. */
TR_HOST_DEVICE void path_add_emission(Path *p, Vec3 radiance, float light_pdf)
{
    float mis_weight =
        p->state.bsdf_pdf > 0.0f ? compute_power_heuristic(p->state.bsdf_pdf, light_pdf) : 1.0f;
    p->state.radiance =
        vec3_add_scaled(p->state.radiance, vec3_mul(p->state.throughput, radiance), mis_weight);
}

/* Background. */

TR_HOST_DEVICE bool path_is_miss(const Path *p)
{
    return p->hit.shape == NO_SHAPE;
}

TR_HOST_DEVICE Vec3 sky_gradient_eval(const DeviceScene *world, Vec3 direction)
{
    return vec3_lerp(world->scene.sky.bottom, world->scene.sky.top,
                     saturate_float(mul_add(direction.y, 0.5f, 0.5f)));
}

TR_HOST_DEVICE void path_shade_sky_gradient(Path *p, const DeviceScene *world)
{
    if (!path_is_miss(p))
        return;
    p->state.radiance =
        vec3_add(p->state.radiance,
                 vec3_mul(p->state.throughput, sky_gradient_eval(world, p->state.ray.direction)));
    p->state.depth = 0;
}

TR_HOST_DEVICE void path_compute_environment_uv(Path *p, const DeviceScene *world)
{
    p->environment_uv =
        environment_direction_to_uv(&world->scene.environment, p->state.ray.direction);
}

TR_HOST_DEVICE bool path_is_indirect_miss(const Path *p)
{
    return path_is_miss(p) & (p->state.depth > 1);
}

TR_HOST_DEVICE void path_prefetch_environment(Path *p, const DeviceScene *world)
{
    const Environment *map = &world->scene.environment;
    environment_prefetch(map, p->environment_uv);
    TR_PREFETCH(environment_get_row_cdf(map, world->light_sampler.environment_distribution,
                                        coordinate_to_texel(p->environment_uv.y, map->height)) +
                coordinate_to_texel(p->environment_uv.x, map->width));
}

TR_HOST_DEVICE void path_add_background(Path *p, const DeviceScene *world)
{
    const LightSampler *sampler = &world->light_sampler;
    const Vec3 direction = p->state.ray.direction;
    if (p->state.depth == 1 && world->scene.background.kind != BACKGROUND_SKY) {
        bool is_transparent = world->scene.background.kind == BACKGROUND_TRANSPARENT;
        p->state.radiance = is_transparent
                                ? vec3_splat(vec3_sum(p->state.throughput) * (1.0f / 3))
                                : vec3_mul(p->state.throughput, world->scene.background.color);
        p->state.bsdf_pdf = is_transparent ? PATH_TRANSPARENT : 0.0f;
        return;
    }
    p->state.bsdf_pdf = pdf_remove_pane_tag(p->state.bsdf_pdf);
    const Environment *map = &world->scene.environment;
    if (map->texels) {
        const EnvironmentUv uv = p->environment_uv;
        float pdf = p->state.bsdf_pdf > 0.0f
                        ? environment_pdf(map, sampler->environment_distribution, uv)
                        : 0.0f;
        path_add_emission(p, environment_eval(map, uv), sampler->group_pmf * pdf);
    } else {
        path_add_emission(p, sky_gradient_eval(world, direction), 0.0f);
    }
    for (uint32_t i = 0; i < world->scene.sun_count; i++) {
        const Light *light = &sampler->lights[sampler->local_count + i];
        if (sun_contains_direction(*light, direction))
            path_add_emission(p, light->radiance, sampler->group_pmf * sun_pdf(*light));
    }
}

TR_HOST_DEVICE void path_shade_background(Path *p, const DeviceScene *world)
{
    path_add_background(p, world);
    p->state.depth = 0;
}

/* Emissive shapes. */

TR_HOST_DEVICE bool path_is_on_emitter(const Path *p)
{
    return p->material.emitting_sides > 0;
}

/* The pdf of light-sampling the hit from the ray's origin; 0 if the shape is not a light. */
TR_HOST_DEVICE float path_compute_light_pdf(const Path *p, const DeviceScene *world, float cosine)
{
    const LightSampler *sampler = &world->light_sampler;
    uint32_t index = 0;
    for (uint32_t remaining = sampler->local_count; remaining > 1; remaining -= remaining / 2)
        index += sampler->lights[index + remaining / 2].shape <= p->hit.shape ? remaining / 2 : 0;
    if (sampler->local_count == 0 || sampler->lights[index].shape != p->hit.shape)
        return 0.0f;
    const Light *light = &sampler->lights[index];
    float area_pdf = light->area_pdf * sampler->group_pmf;
    if (sampler->local_count > 1)
        area_pdf *=
            light_tree_mis_pmf(sampler->nodes, p->state.ray.origin, sampler->parent_links[index]);
    Sphere sphere = {light->position, light->radius};
    return path_hit_is(p, SHAPE_SPHERE) ? sphere_light_pdf(area_pdf, sphere, p->state.ray.origin)
                                        : area_light_pdf(area_pdf, p->hit.distance, cosine);
}

TR_HOST_DEVICE void path_shade_emitter(Path *p, const DeviceScene *world)
{
    float cosine = -vec3_dot(p->state.ray.direction, p->surface.normal);
    if (p->material.emitting_sides == 2 || cosine > 0.0f)
        path_add_emission(p, p->material.kind == MATERIAL_LIGHT ? p->material.color : p->emission,
                          p->state.bsdf_pdf > 0.0f ? path_compute_light_pdf(p, world, cosine)
                                                   : 0.0f);
}

/* Light sampling. */

TR_HOST_DEVICE Vec3 path_get_shading_origin(const Path *p)
{
    return offset_ray_origin(p->surface, p->shading_normal);
}

TR_HOST_DEVICE void path_set_single_light(Path *p, [[maybe_unused]] const DeviceScene *world,
                                          Light light)
{
    p->light = light;
    p->light_traversal.pmf = p->light_traversal.mis_pmf = 1.0f;
}

/* Selects a distant light, or else starts the traversal of the light tree. */
TR_HOST_DEVICE void path_begin_light_selection(Path *p, const DeviceScene *world)
{
    const LightSampler *sampler = &world->light_sampler;
    const uint32_t distant_count = sampler->count - sampler->local_count;
    const float u = path_get_sample_1d(p, world, path_get_dimension(p, DIMENSION_LIGHT_SELECT)) /
                    sampler->group_pmf;
    const float u_local = u - (float)(int32_t)distant_count;
    const uint32_t distant_index =
        sampler->local_count + min_u32((uint32_t)(int32_t)u, distant_count - 1);
    const bool is_local = (u_local >= 0.0f) & (sampler->local_count > 0);
    const bool is_two_sided =
        (p->material.kind == MATERIAL_MEDIUM) |
        ((p->material.kind == MATERIAL_PBR) & (p->principled.transmission > 0.0f));
    LightTreeTraversal traversal = {path_get_shading_origin(p),
                                    vec3_select(is_two_sided, vec3_splat(0.0f), p->shading_normal),
                                    u_local,
                                    1.0f,
                                    1.0f,
                                    is_local ? (sampler->local_count > 1 ? 0 : LIGHT_LEAF)
                                             : LIGHT_LEAF | distant_index};
    p->light_traversal = traversal;
}

TR_HOST_DEVICE bool path_is_in_light_tree(const Path *p)
{
    return light_tree_is_inner_node(p->light_traversal.node);
}

TR_HOST_DEVICE void path_descend_light_tree(Path *p, const DeviceScene *world)
{
    const int32_t node = path_is_in_light_tree(p) ? (int32_t)p->light_traversal.node : 0;
    p->light_traversal = light_tree_descend(
        p->light_traversal, light_tree_load_bounds(world->light_sampler.nodes, node, 0),
        light_tree_load_bounds(world->light_sampler.nodes, node, 1));
}

TR_HOST_DEVICE void path_fetch_selected_light(Path *p, const DeviceScene *world)
{
    const LightTreeTraversal traversal = p->light_traversal;
    p->light = world->light_sampler.lights[traversal.node & ~LIGHT_LEAF];
    p->light.area_pdf *= world->light_sampler.group_pmf * traversal.mis_pmf;
}

TR_HOST_DEVICE void path_sample_area_light(Path *p, [[maybe_unused]] const DeviceScene *world)
{
    p->light_sample = area_light_sample(p->light, path_get_shading_origin(p), p->samples.light);
}

TR_HOST_DEVICE void path_sample_sphere_light(Path *p, [[maybe_unused]] const DeviceScene *world)
{
    if (shape_is(p->light.shape, SHAPE_SPHERE))
        p->light_sample =
            sphere_light_sample(p->light, path_get_shading_origin(p), p->samples.light);
}

TR_HOST_DEVICE void path_sample_point_light(Path *p, [[maybe_unused]] const DeviceScene *world)
{
    if (shape_is(p->light.shape, LIGHT_POINT))
        p->light_sample = point_light_sample(p->light, path_get_shading_origin(p));
}

TR_HOST_DEVICE void path_sample_sun(Path *p, [[maybe_unused]] const DeviceScene *world)
{
    if (shape_is(p->light.shape, LIGHT_SUN))
        p->light_sample = sun_sample(p->light, p->samples.light);
}

TR_HOST_DEVICE bool path_light_is_environment(const Path *p)
{
    return shape_is(p->light.shape, LIGHT_ENVIRONMENT);
}

TR_HOST_DEVICE void path_sample_environment_row(Path *p, const DeviceScene *world)
{
    p->environment_sample = environment_sample_row(
        &world->scene.environment, world->light_sampler.environment_distribution, p->samples.light);
}

TR_HOST_DEVICE void path_prefetch_environment_cdf(Path *p, const DeviceScene *world)
{
    const Distribution2D distribution = world->light_sampler.environment_distribution;
    const uint16_t *guide =
        guide_table_get_entry(distribution, p->environment_sample.row, p->samples.light.second);
    TR_PREFETCH(environment_get_row_cdf(&world->scene.environment, distribution,
                                        p->environment_sample.row) +
                guide[0]);
    TR_PREFETCH(environment_get_row_cdf(&world->scene.environment, distribution,
                                        p->environment_sample.row) +
                guide[1] + 1);
}

TR_HOST_DEVICE void path_sample_environment_column(Path *p, const DeviceScene *world)
{
    p->environment_sample = environment_sample_column(&world->scene.environment,
                                                      world->light_sampler.environment_distribution,
                                                      p->samples.light, p->environment_sample);
    environment_prefetch(&world->scene.environment, p->environment_sample.uv);
}

TR_HOST_DEVICE void path_eval_environment_light(Path *p, const DeviceScene *world)
{
    p->light.radiance = environment_eval(&world->scene.environment, p->environment_sample.uv);
}

TR_HOST_DEVICE void path_sample_environment(Path *p, const DeviceScene *world)
{
    const bool is_selected = path_light_is_environment(p);
    const EnvironmentDirection sample =
        environment_sample_to_direction(&world->scene.environment, p->environment_sample);
    p->light_sample.direction =
        vec3_select(is_selected, sample.direction, p->light_sample.direction);
    p->light_sample.max_distance = is_selected ? TR_FAR : p->light_sample.max_distance;
    p->light_sample.pdf = is_selected ? p->light.area_pdf * sample.pdf : p->light_sample.pdf;
}

TR_HOST_DEVICE bool path_has_shape_light_sample(const Path *p)
{
    return (p->light.shape < shape_id_make(LIGHT_POINT, 0)) & (p->light_sample.pdf > 0.0f);
}

/* The radiance at `sample`, which is the point of a shape's light for `u2`, with textures and
 * alpha. */
TR_HOST_DEVICE Vec3 light_eval_material(const DeviceScene *world, Light light, Vec3 origin,
                                        LightSample sample, RandomPair u2)
{
    Ray ray = {origin, sample.direction};
    Vec3 point = shape_is(light.shape, SHAPE_SPHERE) ? ray_at(ray, sample.max_distance)
                                                     : area_light_sample_point(light, u2);
    Material material = device_scene_get_material(world, light.shape);
    const TextureContext context =
        texture_context_make(world, light.shape, point, device_scene_get_params(world, material));
    const MaterialParams *alpha_params = get_alpha_params(world, light.shape);
    return vec3_scale(material_eval_emission(world, material, &context),
                      alpha_params ? material_eval_opacity(world, alpha_params, &context) : 1.0f);
}

TR_HOST_DEVICE void path_eval_light_material(Path *p, const DeviceScene *world)
{
    p->light.radiance = light_eval_material(world, p->light, path_get_shading_origin(p),
                                            p->light_sample, p->samples.light);
}

TR_HOST_DEVICE void path_set_shadow_ray(Path *p, Vec3 direction, float distance, Vec3 radiance)
{
    p->direct_radiance = radiance;
    p->shadow_ray.origin = offset_ray_origin(p->surface, direction);
    p->shadow_ray.direction = direction;
    p->shadow_hit.distance = distance;
    p->shadow_hit.shape = NO_SHAPE;
}

/* A shadow ray that cannot contribute gets length 0 and is not traced. */
TR_HOST_DEVICE void path_connect_light_sample(Path *p, const DeviceScene *world, BsdfEval bsdf)
{
    float bsdf_pdf = shape_is(p->light.shape, LIGHT_POINT) ? 0.0f : bsdf.pdf;
    float weight = compute_power_heuristic(p->light_sample.pdf, bsdf_pdf) *
                   p->light_traversal.mis_pmf / (p->light_sample.pdf * p->light_traversal.pmf);
    Vec3 radiance =
        vec3_scale(vec3_mul(vec3_mul(p->state.throughput, bsdf.value), p->light.radiance), weight);
    bool contributes =
        path_can_continue(p, world) & (p->light_sample.pdf > 0.0f) & (vec3_sum(radiance) > 0.0f);
    float distance =
        max_float(mul_add(-2.0f, p->surface.error, p->light_sample.max_distance), 0.0f);
    path_set_shadow_ray(p, p->light_sample.direction, contributes ? distance : 0.0f,
                        vec3_select(contributes, radiance, vec3_splat(0.0f)));
}

TR_HOST_DEVICE void path_spawn_shadow_ray(Path *p, const DeviceScene *world, uint32_t features)
{
    path_connect_light_sample(p, world, path_eval_bsdf(p, features, p->light_sample.direction));
}

TR_HOST_DEVICE void path_clear_shadow_ray(Path *p, [[maybe_unused]] const DeviceScene *world)
{
    path_set_shadow_ray(p, p->shading_normal, 0.0f, vec3_splat(0.0f));
}

TR_HOST_DEVICE void path_attenuate_shadow_ray(Path *p, [[maybe_unused]] const DeviceScene *world,
                                              Volume volume)
{
    float transmittance = volume_eval_transmittance(volume, p->shadow_ray, p->shadow_hit.distance);
    p->direct_radiance =
        vec3_scale(p->direct_radiance, p->shadow_hit.distance > 0.0f ? transmittance : 0.0f);
}

TR_HOST_DEVICE void path_add_direct_light(Path *p, [[maybe_unused]] const DeviceScene *world)
{
    if (p->shadow_hit.shape == NO_SHAPE)
        p->state.radiance = vec3_add(p->state.radiance, p->direct_radiance);
}
