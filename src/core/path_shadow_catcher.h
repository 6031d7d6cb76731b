/* The steps that shade the floor. It shows the background times the unoccluded fraction of its
 * irradiance: one shadow ray, aimed in proportion to the irradiance, estimates that fraction. */
#pragma once

#include "core/path_light.h"
#include "core/path_surface.h"

/* The cosine-weighted mean over the upper hemisphere, summed over the channels. */
TR_HOST_DEVICE float sky_gradient_compute_mean(const DeviceScene *world)
{
    return vec3_sum(sky_gradient_eval(world, vec3_make(0.0f, 2.0f / 3, 0.0f)));
}

/* From the sky and the suns, summed over the channels. */
TR_HOST_DEVICE float shadow_catcher_compute_distant_irradiance(const DeviceScene *world)
{
    const FlatScene *scene = &world->scene;
    float total = scene->environment.texels ? world->light_sampler.floor_irradiance
                                            : TR_PI * sky_gradient_compute_mean(world);
    for (uint32_t i = 0; i < scene->sun_count; i++)
        total += vec3_sum(scene->suns[i].irradiance) * max_float(scene->suns[i].direction.y, 0.0f);
    return total;
}

/* Samples the distant light incident on a horizontal floor. The result's `pdf` field holds a weight
 * with mean 1. */
TR_HOST_DEVICE LightSample shadow_catcher_sample_light(const Path *p, const DeviceScene *world)
{
    const FlatScene *scene = &world->scene;
    const Vec3 up = {0.0f, 1.0f, 0.0f};
    float u = shadow_catcher_compute_distant_irradiance(world) *
              path_get_sample_1d(p, world, path_get_dimension(p, DIMENSION_LOBE_SELECT));

    LightSample sample = {up, TR_FAR, 1.0f};
    for (uint32_t i = 0; i < scene->sun_count; i++) {
        u -= vec3_sum(scene->suns[i].irradiance) * max_float(scene->suns[i].direction.y, 0.0f);
        if (u < 0.0f) {
            sample.direction =
                sun_sample(world->light_sampler.lights[world->light_sampler.local_count + i],
                           p->samples.direction)
                    .direction;
            return sample;
        }
    }
    if (scene->environment.texels) {
        /* Only the rows above the horizon light the floor. */
        const Distribution2D distribution = world->light_sampler.environment_distribution;
        const uint64_t upper_cdf =
            (uint64_t)(distribution.marginal_cdf[(scene->environment.height + 1) / 2] - 1) + 1;
        RandomPair u2 = p->samples.direction;
        u2.first = (uint32_t)(u2.first * upper_cdf >> 32);
        EnvironmentDirection map_sample = environment_sample(&scene->environment, distribution, u2);
        sample.direction = map_sample.direction;
        sample.pdf = vec3_sum(environment_eval(&scene->environment, map_sample.uv)) *
                     map_sample.direction.y * (float)upper_cdf * 0x1p-32f /
                     (map_sample.pdf * world->light_sampler.floor_irradiance);
    } else {
        sample.direction = bsdf_sample_lambertian(up, p->samples.direction).direction;
        sample.pdf =
            vec3_sum(sky_gradient_eval(world, sample.direction)) / sky_gradient_compute_mean(world);
    }
    return sample;
}

/* Estimating the occluded part leaves no noise where there is no shadow. */
TR_HOST_DEVICE void path_shade_shadow_catcher(Path *p, const DeviceScene *world)
{
    path_compute_environment_uv(p, world);
    path_add_background(p, world);
    const LightSample sample = p->light_sample;
    bool contributes = sample.pdf > 0.0f && sample.pdf < TR_FAR && sample.direction.y > 0.0f;
    Vec3 unshadowed = vec3_scale(p->state.radiance, contributes ? sample.pdf : 0.0f);
    p->state.radiance = vec3_sub(p->state.radiance, unshadowed);
    path_set_shadow_ray(p, sample.direction, contributes ? sample.max_distance : 0.0f, unshadowed);
}

TR_HOST_DEVICE void path_sample_distant_catcher_light(Path *p, const DeviceScene *world)
{
    p->light_sample = shadow_catcher_sample_light(p, world);
    p->light.shape = shape_id_make(LIGHT_ENVIRONMENT, 0);
}

/* Local lights. Their irradiance has no closed form, so one sample is resampled from candidates in
 * proportion to theirs (Talbot et al., "Importance Resampling for Global Illumination", 2005). */

enum { CATCHER_CANDIDATE_COUNT = 16 };

typedef struct LightCandidate {
    LightSample sample;
    ShapeId shape;
    float irradiance; /* summed over the channels */
} LightCandidate;

/* Candidate `index` of `count`. Few lights are enumerated, and many are stratified over the tree.
 */
TR_HOST_DEVICE LightCandidate shadow_catcher_sample_candidate(const DeviceScene *world, Vec3 origin,
                                                              BounceSamples samples, uint32_t index,
                                                              uint32_t count)
{
    const LightSampler *sampler = &world->light_sampler;
    const bool is_enumerated = sampler->local_count <= CATCHER_CANDIDATE_COUNT;
    LightTreeTraversal traversal = {origin,
                                    vec3_make(0.0f, 1.0f, 0.0f),
                                    ((float)index + bits_to_float01(samples.roulette)) /
                                        (float)count,
                                    is_enumerated ? 1.0f / (float)sampler->local_count : 1.0f,
                                    1.0f,
                                    is_enumerated ? LIGHT_LEAF | index % sampler->local_count : 0};
    while (light_tree_is_inner_node(traversal.node))
        traversal = light_tree_descend(traversal, sampler->nodes[traversal.node].bounds[0],
                                       sampler->nodes[traversal.node].bounds[1]);
    Light light = sampler->lights[traversal.node & ~LIGHT_LEAF];
    /* The R2 sequence, in fixed point. */
    const RandomPair u2 = {samples.light.first + index * 0xc13fa9a9U,
                           samples.light.second + index * 0x91e10da5U};
    const bool is_point = shape_is(light.shape, LIGHT_POINT);
    const LightSample sample = is_point ? point_light_sample(light, origin)
                               : shape_is(light.shape, SHAPE_SPHERE)
                                   ? sphere_light_sample(light, origin, u2)
                                   : area_light_sample(light, origin, u2);
    LightCandidate candidate = {sample, light.shape, 0.0f};
    if (!(sample.pdf > 0.0f && sample.direction.y > 0.0f))
        return candidate;
    if (!is_point && (world->light_sampler.features & FEATURE_MATERIAL_EVAL))
        light.radiance = light_eval_material(world, light, origin, sample, u2);
    candidate.irradiance =
        vec3_sum(light.radiance) * sample.direction.y / (sample.pdf * traversal.pmf * (float)count);
    return candidate;
}

/* Replaces the distant sample with a local one, with the probability of the local irradiance. */
TR_HOST_DEVICE void path_resample_catcher_light(Path *p, const DeviceScene *world)
{
    const uint32_t light_count = world->light_sampler.local_count;
    const bool has_area = world->features & (FEATURE_AREA_LIGHTS | FEATURE_SPHERE_LIGHTS);
    const uint32_t count = light_count > CATCHER_CANDIDATE_COUNT ? (uint32_t)CATCHER_CANDIDATE_COUNT
                           : has_area ? CATCHER_CANDIDATE_COUNT / light_count * light_count
                                      : light_count;
    float total = shadow_catcher_compute_distant_irradiance(world),
          u = path_get_sample_1d(p, world, path_get_dimension(p, DIMENSION_LIGHT_SELECT));
    for (uint32_t i = 0; i < count; i++) {
        const LightCandidate candidate = shadow_catcher_sample_candidate(
            world, path_get_shading_origin(p), p->samples, i, count);
        if (!(candidate.irradiance > 0.0f))
            continue;
        total += candidate.irradiance;
        const float probability = candidate.irradiance / total;
        const bool is_selected = u < probability;
        u = min_float(is_selected ? u / probability : (u - probability) / (1.0f - probability),
                      0x1.fffffep-1f);
        if (!is_selected)
            continue;
        p->light.shape = candidate.shape;
        p->light_sample.direction = candidate.sample.direction;
        p->light_sample.max_distance =
            max_float(mul_add(-2.0f, p->surface.error, candidate.sample.max_distance), 0.0f);
        p->light_sample.pdf = 1.0f;
    }
}

/* An emitter that hides another, as the near side of a closed light hides the far side, casts no
 * shadow. Requires the closest hit. */
TR_HOST_DEVICE void path_ignore_occluding_emitter(Path *p, const DeviceScene *world)
{
    if (p->light.shape < shape_id_make(LIGHT_POINT, 0) &&
        shape_is_sphere_or_flat(p->shadow_hit.shape) &&
        device_scene_get_material(world, p->shadow_hit.shape).emitting_sides > 0)
        p->shadow_hit.shape = NO_SHAPE;
}
