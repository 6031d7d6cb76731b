/* The steps that carry paths and shadow rays through media.
 *
 * An invisible boundary is not a vertex: it adds no depth and leaves MIS unchanged. The rest of a
 * segment beyond one is traced as the path's `shadow_ray`, which is free at that stage. */
#pragma once

#include "core/medium/boundary.h"
#include "core/medium/phase.h"
#include "core/medium/tracking.h"
#include "core/path_panes.h"
#include "core/path_shadow_catcher.h"

/* A ray that crosses more boundaries ends there. */
enum { MAX_BOUNDARY_CROSSINGS = 4096 };

typedef enum MediumDimension {
    MEDIUM_DIMENSION_FLIGHT = 0, /* these two take three dimensions each */
    MEDIUM_DIMENSION_SHADOW = 3,
    MEDIUM_DIMENSION_SUBSURFACE = 6,
} MediumDimension;

/* Each depth and crossing has eight dimensions, in a range that path_get_dimension never reaches.
 */
TR_HOST_DEVICE uint32_t get_medium_dimension(uint32_t depth, uint32_t crossing_count,
                                             MediumDimension dimension)
{
    return 0xc0000000U | hash_bits(depth << 16 | crossing_count) << 3 | dimension;
}

TR_HOST_DEVICE TrackingSamples path_generate_tracking_samples(const Path *p,
                                                              const DeviceScene *world,
                                                              uint32_t depth, MediumDimension first)
{
    const uint32_t dimension =
        get_medium_dimension(depth, p->media_traversal.crossing_count, first);
    const TrackingSamples samples = {
        path_get_sample_1d(p, world, dimension), path_get_sample_1d(p, world, dimension + 1),
        hash_bits(sobol_sample_1d(world->hashed_seed, p->state.id, dimension + 2))};
    return samples;
}

/* Returns the hit of `shadow_ray`, and ends that ray. */
TR_HOST_DEVICE Hit path_take_shadow_hit(Path *p)
{
    const Hit hit = p->shadow_hit;
    p->shadow_hit.distance = 0.0f;
    p->shadow_hit.shape = NO_SHAPE;
    return hit;
}

/* Continues `shadow_ray` beyond `hit`, and returns whether it enters the shape. */
TR_HOST_DEVICE bool path_pass_shadow_hit(Path *p, const DeviceScene *world, Hit hit)
{
    const BoundaryCrossing crossing =
        ray_cross_boundary(world, p->shadow_ray, hit, p->shadow_instance, p->time);
    p->shadow_ray.origin = crossing.origin;
    p->shadow_hit.distance = TR_FAR;
    p->media_traversal.crossing_count++;
    return crossing.is_entering;
}

TR_HOST_DEVICE bool path_can_cross_boundary(const Path *p)
{
    return p->media_traversal.crossing_count < MAX_BOUNDARY_CROSSINGS;
}

/* The media that contain the camera. A probe runs backward through every surface, and a shape that
 * it leaves without having entered it contains its origin. */

TR_HOST_DEVICE void path_begin_camera_probe(Path *p, [[maybe_unused]] const DeviceScene *world)
{
    const MediaTraversal traversal = {{0, 0}, 0.0f, 0, 0};
    p->media_traversal = traversal;
    p->shadow_ray.origin = p->state.ray.origin;
    p->shadow_ray.direction = vec3_negate(p->state.ray.direction);
    p->shadow_hit.distance = p->state.depth == 1 ? TR_FAR : 0.0f;
    p->shadow_hit.shape = NO_SHAPE;
}

TR_HOST_DEVICE void path_advance_camera_probe(Path *p, const DeviceScene *world)
{
    const Hit hit = path_take_shadow_hit(p);
    if (hit.shape == NO_SHAPE || !path_can_cross_boundary(p))
        return;
    const bool is_entering = path_pass_shadow_hit(p, world, hit);
    const uint32_t index = shape_get_medium_index(&world->scene, hit.shape);
    if (!index || index == MEDIUM_VACUUM || world->scene.media[index - 1].is_subsurface)
        return;
    MediaTraversal *probe = &p->media_traversal;
    if (is_entering)
        probe->overflow_count += medium_stack_is_full(probe->media);
    if (is_entering || medium_stack_contains(probe->media, index))
        probe->media = medium_stack_cross(probe->media, index, is_entering);
    else if (probe->overflow_count > 0)
        probe->overflow_count--;
    else
        p->media = medium_stack_append(p->media, index);
}

/* Segments. A collision is a hit of kind SHAPE_VOLUME whose index follows those of the volumes. */

/* Afterward `hit` holds only a collision with a Volume, which limits the segment. */
TR_HOST_DEVICE void path_begin_media_traversal(Path *p, [[maybe_unused]] const DeviceScene *world)
{
    p->media_traversal.distance = 0.0f;
    p->media_traversal.crossing_count = 0;
    p->shadow_ray = p->state.ray;
    p->shadow_hit = p->hit;
    p->shadow_instance = p->hit_instance;
    p->hit.distance = TR_FAR;
    p->hit.shape = NO_SHAPE;
}

/* Applies the medium up to `hit`, and returns the collision before it, or else `hit`. */
TR_HOST_DEVICE Hit path_sample_free_flight(Path *p, const DeviceScene *world, Hit hit)
{
    const Medium *medium = flat_scene_get_medium(&world->scene, p->media);
    if (!medium || (world->aov != AOV_BEAUTY && !aov_is_denoising(world->aov)))
        return hit;
    const FreeFlight flight = medium_sample_flight(
        medium, world->scene.voxels, p->shadow_ray, hit.distance, p->state.throughput,
        path_generate_tracking_samples(p, world, p->state.depth, MEDIUM_DIMENSION_FLIGHT));
    p->state.throughput = flight.throughput;
    if (flight.distance == MISS_DISTANCE)
        return hit;
    if (world->aov == AOV_BEAUTY)
        p->state.radiance =
            vec3_add(p->state.radiance,
                     vec3_mul(vec3_mul(flight.throughput, medium->absorption), medium->emission));
    p->state.throughput = vec3_mul(flight.throughput, medium->scattering);
    const Hit collision = {
        flight.distance,
        shape_id_make(SHAPE_VOLUME, SCENE_MAX_VOLUMES + (uint32_t)(medium - world->scene.media))};
    return collision;
}

/* A ray that hits nothing is in no shape, although it may have entered an open one. */
TR_HOST_DEVICE void path_advance_through_media(Path *p, const DeviceScene *world)
{
    Hit hit = path_take_shadow_hit(p);
    const float start = p->media_traversal.distance;
    if (hit.shape == NO_SHAPE)
        p->media = medium_stack_make(0);
    if (p->hit.shape != NO_SHAPE)
        hit = hit_keep_closer(hit, max_float(p->hit.distance - start, 0.0f), p->hit.shape);
    hit = path_sample_free_flight(p, world, hit);
    if (!shape_is(hit.shape, SHAPE_VOLUME) &&
        shape_is_invisible_boundary(&world->scene, hit.shape)) {
        if (!path_can_cross_boundary(p)) {
            p->state.throughput = vec3_splat(0.0f);
            return;
        }
        p->media = medium_stack_cross(p->media, shape_get_medium_index(&world->scene, hit.shape),
                                      path_pass_shadow_hit(p, world, hit));
        p->media_traversal.distance += hit.distance;
        return;
    }
    /* Each crossing displaces the ray by a rounding error, so the origin follows the last part. */
    p->state.ray.origin = ray_at(p->shadow_ray, -start);
    p->hit.distance = start + hit.distance;
    p->hit.shape = hit.shape;
    p->hit_instance = p->shadow_instance;
}

/* Collisions. */

TR_HOST_DEVICE bool path_is_at_collision(const Path *p)
{
    return path_hit_is(p, SHAPE_VOLUME) & (shape_get_index(p->hit.shape) >= SCENE_MAX_VOLUMES);
}

TR_HOST_DEVICE const Medium *path_get_collision_medium(const Path *p, const DeviceScene *world)
{
    return &world->scene.media[shape_get_index(p->hit.shape) - SCENE_MAX_VOLUMES];
}

/* Replaces path_compute_volume_interaction. The throughput includes the albedo, but not a texture.
 */
TR_HOST_DEVICE void path_compute_medium_interaction(Path *p, const DeviceScene *world)
{
    if (!path_is_at_collision(p)) {
        path_compute_volume_interaction(p, world);
        return;
    }
    const Material owner = world->scene.materials[path_get_collision_medium(p, world)->material];
    const Material white = {vec3_splat(1.0f),
                            MATERIAL_MEDIUM,
                            {0.0f},
                            1.0f,
                            0,
                            owner.kind == MATERIAL_MEDIUM ? owner.params_index : 0};
    p->material = white;
    const SurfacePoint interaction = {path_get_hit_point(p), vec3_negate(p->state.ray.direction),
                                      0.0f};
    path_set_surface(p, interaction);
}

TR_HOST_DEVICE void path_spawn_collision_shadow_ray(Path *p, const DeviceScene *world)
{
    const float pdf = phase_eval_hg(path_get_collision_medium(p, world)->asymmetry,
                                    p->state.ray.direction, p->light_sample.direction);
    const BsdfEval phase = {vec3_scale(p->material.color, pdf), pdf};
    path_connect_light_sample(p, world, phase);
}

TR_HOST_DEVICE void path_scatter_at_collision(Path *p, const DeviceScene *world)
{
    const float asymmetry = path_get_collision_medium(p, world)->asymmetry;
    p->bsdf_sample.direction =
        phase_sample_hg(asymmetry, p->state.ray.direction, p->samples.direction);
    p->bsdf_sample.side = 1.0f;
    p->bsdf_weight = p->material.color;
    p->state.bsdf_pdf = phase_eval_hg(asymmetry, p->state.ray.direction, p->bsdf_sample.direction);
}

/* Surfaces that bound a medium. */

/* Selects the diffuse lobe of a principled surface as `material.color`, or else removes it. */
TR_HOST_DEVICE bool path_select_diffuse_lobe(Path *p, const DeviceScene *world)
{
    PrincipledLobes *lobes = &p->lobes;
    const uint32_t dimension = get_medium_dimension(p->state.depth, 0, MEDIUM_DIMENSION_SUBSURFACE);
    if (path_get_sample_1d(p, world, dimension) < lobes->diffuse_pmf) {
        p->material.color = vec3_scale(lobes->diffuse, 1.0f / lobes->diffuse_pmf);
        return true;
    }
    const float scale = 1.0f / (1.0f - lobes->diffuse_pmf);
    p->state.throughput = vec3_scale(p->state.throughput, scale);
    lobes->specular_pmf *= scale;
    lobes->coat_pmf *= scale;
    lobes->diffuse_pmf = 0.0f;
    lobes->diffuse = vec3_splat(0.0f);
    return false;
}

/* Moves the path to the other side of the surface, where it reflects diffusely. The walk yields the
 * material's constant colour, so only textures and vertex colours tint the entry. A back face is
 * opaque to a path that is not in the medium. */
TR_HOST_DEVICE void path_cross_subsurface_boundary(Path *p, const DeviceScene *world,
                                                   uint32_t index)
{
    const bool is_entering = path_get_hit_side(p) > 0.0f;
    if (is_entering ? p->material.kind == MATERIAL_PBR && !path_select_diffuse_lobe(p, world)
                    : !medium_stack_contains(p->media, index))
        return;
    const Vec3 base = vec3_max(world->scene.materials[world->scene.media[index - 1].material].color,
                               vec3_splat(1e-20f));
    const Vec3 color = p->material.color;
    const Material diffuse = {is_entering
                                  ? vec3_make(color.x / base.x, color.y / base.y, color.z / base.z)
                                  : vec3_splat(1.0f),
                              MATERIAL_LAMBERTIAN,
                              {0.0f},
                              1.0f,
                              0,
                              0};
    p->material = diffuse;
    p->media = medium_stack_cross(p->media, index, is_entering);
    p->state.ray.direction = vec3_negate(p->state.ray.direction);
    p->shading_normal = vec3_negate(p->shading_normal);
    p->smooth_height = 0.0f;
}

/* Sets media_traversal.media to those beyond the hit. Glass that holds a medium is not a pane, so
 * it ends the tracking of panes. */
TR_HOST_DEVICE void path_resolve_medium_interface(Path *p, const DeviceScene *world)
{
    const uint32_t index = path_hit_is(p, SHAPE_VOLUME) || p->material.kind == MATERIAL_LIGHT
                               ? 0
                               : shape_get_medium_index(&world->scene, p->hit.shape);
    const bool has_medium = index && index != MEDIUM_VACUUM;
    const bool is_subsurface = has_medium && world->scene.media[index - 1].is_subsurface;
    if (is_subsurface)
        path_cross_subsurface_boundary(p, world, index);
    if (has_medium)
        p->state.bsdf_pdf = 0.0f;
    p->media_traversal.media =
        index && !is_subsurface ? medium_stack_cross(p->media, index, path_get_hit_side(p) > 0.0f)
                                : p->media;
}

/* Sets the media of the shadow ray and of the next segment. Call before that is spawned. */
TR_HOST_DEVICE void path_cross_medium_interface(Path *p, [[maybe_unused]] const DeviceScene *world)
{
    const MediumStack near_media = p->media, far_media = p->media_traversal.media;
    p->media_traversal.media =
        medium_stack_select(vec3_dot(p->shadow_ray.direction, path_get_geometric_normal(p)) < 0.0f,
                            far_media, near_media);
    p->media = medium_stack_select(p->bsdf_sample.side < 0.0f, far_media, near_media);
}

/* Shadow rays. */

TR_HOST_DEVICE void path_begin_shadow_media_traversal(Path *p,
                                                      [[maybe_unused]] const DeviceScene *world)
{
    p->shadow_traversal.max_distance = p->shadow_hit.distance;
    p->media_traversal.crossing_count = 0;
}

/* A ray to a local light keeps its end point, so that it stays short of the light. */
TR_HOST_DEVICE void path_cross_boundary_with_shadow_ray(Path *p, const DeviceScene *world)
{
    const Hit hit = path_take_shadow_hit(p);
    float *remaining = &p->shadow_traversal.max_distance;
    const Vec3 end = ray_at(p->shadow_ray, *remaining);
    p->media_traversal.media = medium_stack_cross(p->media_traversal.media,
                                                  shape_get_medium_index(&world->scene, hit.shape),
                                                  path_pass_shadow_hit(p, world, hit));
    if (*remaining < 0.5f * TR_FAR) {
        const Vec3 offset = vec3_sub(end, p->shadow_ray.origin);
        const bool is_ahead = vec3_dot(offset, p->shadow_ray.direction) > 0.0f;
        *remaining = is_ahead ? vec3_length(offset) * (1.0f - 4.0f * ROUNDING_ERROR) : 0.0f;
        p->shadow_ray.direction = vec3_normalize(offset);
    }
    p->shadow_hit.distance = *remaining;
}

/* Ends the shadow ray, or continues it beyond a pane. */
TR_HOST_DEVICE void path_resolve_shadow_hit(Path *p, const DeviceScene *world)
{
    if ((world->features & FEATURE_CATCHER_LIGHTS) && path_is_on_shadow_catcher(p))
        path_ignore_occluding_emitter(p, world);
    const ShapeId shape = p->shadow_hit.shape;
    const uint32_t index = shape == NO_SHAPE ? 0 : shape_get_medium_index(&world->scene, shape);
    if (!(world->features & FEATURE_PANES) || (index && index != MEDIUM_VACUUM)) {
        if (path_take_shadow_hit(p).shape != NO_SHAPE)
            p->direct_radiance = vec3_splat(0.0f);
        return;
    }
    path_advance_shadow_ray(p, world);
    if (index)
        p->media_traversal.media = medium_stack_cross(p->media_traversal.media, index,
                                                      p->shadow_traversal.tag != PANE_TAG_OUTSIDE);
    p->media_traversal.crossing_count++;
}

TR_HOST_DEVICE void path_advance_shadow_ray_through_media(Path *p, const DeviceScene *world)
{
    const Ray ray = p->shadow_ray;
    const Hit hit = p->shadow_hit;
    const bool is_unbounded = hit.distance > 0.5f * TR_FAR;
    const Medium *medium = flat_scene_get_medium(
        &world->scene, is_unbounded ? medium_stack_make(0) : p->media_traversal.media);
    const TrackingSamples samples = path_generate_tracking_samples(
        p, world, p->shadow_traversal.depth, MEDIUM_DIMENSION_SHADOW);
    if (shape_is_invisible_boundary(&world->scene, hit.shape) && path_can_cross_boundary(p))
        path_cross_boundary_with_shadow_ray(p, world);
    else
        path_resolve_shadow_hit(p, world);
    if (!medium || vec3_sum(p->direct_radiance) == 0.0f)
        return;
    const Vec3 transmittance =
        medium_eval_transmittance(medium, world->scene.voxels, ray, hit.distance, samples);
    p->direct_radiance = vec3_mul(p->direct_radiance, transmittance);
    if (vec3_sum(transmittance) == 0.0f)
        p->shadow_hit.distance = 0.0f;
}
