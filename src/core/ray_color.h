/* The path tracing loop, shared by all devices.
 *
 * A device advances many paths together as a PathBatch: a warp on the GPU, SoA arrays on the CPU.
 * Before including this file it defines that type, the function qualifier TR_BATCH, and:
 *
 * batch_get_scene(paths): the DeviceScene
 * batch_has(paths, features): whether the scene has any of `features`
 * batch_refill(paths): replaces terminated paths with new ones; false if none remain
 * batch_intersect(paths): sets `hit` and `hit_instance` for each path's ray
 * batch_trace_shadow_rays(paths): sets `shadow_hit` if `shadow_ray` is occluded; with
 * FEATURE_CLOSEST_SHADOW_HIT, to the closest hit, and `shadow_instance` too
 * batch_retire(paths): accumulates terminated paths into their pixels
 *
 * BATCH_APPLY(paths, step, ...): runs step(path, world, ...), which must vectorise
 * BATCH_APPLY_SPECIALIZED(paths, step): also passes the features for path_eval_bsdf
 * BATCH_APPLY_SCALAR(paths, step): for a step that gathers, loops or calls
 * BATCH_APPLY_IF(paths, test, step): scalar, where test(path) holds
 * BATCH_APPLY_ON(paths, kind, step): scalar, where the path hit a shape of that kind
 * PREFETCH_IF(paths, test, step): for a step that only prefetches; may be a no-op
 * BATCH_ANY(paths, test): whether test(path) holds for any path; may ignore the other lanes
 * BATCH_ANY_UNIFORM(paths, test): the same, with one result for all lanes */
#pragma once

#include "core/path_aov.h"
#include "core/path_extension.h"
#include "core/path_media.h"
#include "core/path_panes.h"
#include "core/path_shadow_catcher.h"

TR_BATCH void intersect_volumes(PathBatch *paths)
{
    for (uint32_t n = 0; n < batch_get_scene(paths)->scene.volume_count; n++) {
        const Volume volume = batch_get_scene(paths)->scene.volumes[n];
        BATCH_APPLY(paths, path_intersect_volume, volume, n);
    }
}

/* Continues each ray through invisible boundaries, up to a surface or a collision. */
TR_BATCH void traverse_media(PathBatch *paths)
{
    if (batch_get_scene(paths)->has_medium_interiors) {
        BATCH_APPLY(paths, path_begin_camera_probe);
        while (BATCH_ANY_UNIFORM(paths, path_has_shadow_ray)) {
            batch_trace_shadow_rays(paths);
            BATCH_APPLY_IF(paths, path_has_shadow_ray, path_advance_camera_probe);
        }
    }
    BATCH_APPLY(paths, path_begin_media_traversal);
    if (batch_has(paths, FEATURE_VOLUMES))
        intersect_volumes(paths);
    for (;;) {
        BATCH_APPLY_IF(paths, path_has_shadow_ray, path_advance_through_media);
        if (!BATCH_ANY_UNIFORM(paths, path_has_shadow_ray))
            return;
        batch_trace_shadow_rays(paths);
    }
}

TR_BATCH void shade_background(PathBatch *paths)
{
    if (batch_has(paths, FEATURE_ENVIRONMENT)) {
        BATCH_APPLY(paths, path_compute_environment_uv);
        PREFETCH_IF(paths, path_is_indirect_miss, path_prefetch_environment);
    }
    if (batch_has(paths, FEATURE_ENVIRONMENT | FEATURE_SUNS | FEATURE_BACKGROUND))
        BATCH_APPLY_IF(paths, path_is_miss, path_shade_background);
    else
        BATCH_APPLY(paths, path_shade_sky_gradient);
}

TR_BATCH void compute_surface_points(PathBatch *paths)
{
    if (batch_has(paths, FEATURE_SPHERES)) {
        BATCH_APPLY_ON(paths, SHAPE_SPHERE, path_fetch_sphere);
        BATCH_APPLY(paths, path_compute_sphere_surface);
    }
    if (batch_has(paths, FEATURE_LARGE_SPHERES)) {
        BATCH_APPLY_ON(paths, SHAPE_LARGE_SPHERE, path_fetch_large_sphere);
        BATCH_APPLY(paths, path_compute_large_sphere_surface);
    }
    if (batch_has(paths, FEATURE_QUADS)) {
        BATCH_APPLY_ON(paths, SHAPE_QUAD, path_fetch_quad);
        BATCH_APPLY(paths, path_compute_quad_surface);
    }
    if (batch_has(paths, FEATURE_TRIANGLES)) {
        BATCH_APPLY_ON(paths, SHAPE_TRIANGLE, path_fetch_triangle);
        BATCH_APPLY(paths, path_compute_triangle_surface);
    }
    if (batch_has(paths, FEATURE_VERTEX_NORMALS)) {
        BATCH_APPLY_ON(paths, SHAPE_TRIANGLE, path_fetch_vertex_normals);
        BATCH_APPLY(paths, path_interpolate_normal);
    }
    if (batch_has(paths, FEATURE_CYLINDERS))
        BATCH_APPLY_ON(paths, SHAPE_CYLINDER, path_compute_cylinder_surface);
    if (batch_has(paths, FEATURE_MEDIA))
        BATCH_APPLY_ON(paths, SHAPE_VOLUME, path_compute_medium_interaction);
    else if (batch_has(paths, FEATURE_VOLUMES))
        BATCH_APPLY_ON(paths, SHAPE_VOLUME, path_compute_volume_interaction);
}

/* The steps of path_extension.h, in separate functions that other scenes never call. */

TR_BATCH void resolve_mixes(PathBatch *paths)
{
    BATCH_APPLY_SCALAR(paths, path_clear_extension);
    BATCH_APPLY_IF(paths, path_has_material_params, path_resolve_mix);
}

TR_BATCH void apply_extensions(PathBatch *paths)
{
    BATCH_APPLY_IF(paths, path_has_extension, path_apply_extension, EXTENSION_ANY);
}

TR_BATCH void shade_extensions(PathBatch *paths)
{
    BATCH_APPLY_IF(paths, path_has_extension, path_shade_extension, EXTENSION_BLOCKS_SHADOW_RAYS);
}

TR_BATCH void prepare_shading(PathBatch *paths)
{
    const bool is_affine = batch_has(paths, FEATURE_AFFINE_INSTANCES);
    if (batch_has(paths, FEATURE_INTERIORS))
        BATCH_APPLY_IF(paths, path_is_in_interior, path_attenuate_segment);
    if (batch_has(paths, FEATURE_INSTANCES)) {
        BATCH_APPLY(paths, path_compute_time);
        if (is_affine)
            BATCH_APPLY_IF(paths, path_is_in_instance, path_enter_affine_instance);
        else
            BATCH_APPLY_IF(paths, path_is_in_instance, path_enter_instance);
    }
    compute_surface_points(paths);
    if (batch_has(paths, FEATURE_MATERIAL_EXTENSIONS))
        resolve_mixes(paths);
    if (batch_has(paths, FEATURE_INTERIORS))
        BATCH_APPLY_IF(paths, path_is_on_interface, path_resolve_interface);
    if (batch_has(paths, FEATURE_MATERIAL_EXTENSIONS))
        BATCH_APPLY_IF(paths, path_has_material_params, path_fetch_extension);
    if (batch_has(paths, FEATURE_MATERIAL_EVAL)) {
        const uint32_t tinted_kinds = device_scene_get_tinted_kinds(batch_get_scene(paths));
        BATCH_APPLY_IF(paths, path_needs_material_eval, path_compute_texture_context, tinted_kinds);
        PREFETCH_IF(paths, path_needs_texture_prefetch, path_prefetch_textures);
        if (is_affine)
            BATCH_APPLY_IF(paths, path_is_in_instance, path_exit_affine_instance);
        BATCH_APPLY_IF(paths, path_needs_material_eval, path_eval_material, tinted_kinds);
    } else if (batch_has(paths, FEATURE_SPHERE_COLORS)) {
        BATCH_APPLY_ON(paths, SHAPE_SPHERE, path_apply_sphere_color);
    }
    if (batch_has(paths, FEATURE_PBR))
        BATCH_APPLY(paths, path_compute_lobes);
    if (batch_has(paths, FEATURE_PBR) && batch_get_scene(paths)->glass_albedo_table)
        BATCH_APPLY_IF(paths, path_is_on_rough_solid_glass, path_compensate_glass);
    if (batch_has(paths, FEATURE_SHADOW_CATCHER))
        BATCH_APPLY(paths, path_make_indirect_catcher_diffuse);
    if (batch_has(paths, FEATURE_INSTANCES) && !is_affine)
        BATCH_APPLY_IF(paths, path_is_in_instance, path_exit_instance);
    if (batch_has(paths, FEATURE_MATERIAL_EXTENSIONS))
        apply_extensions(paths);
}

TR_BATCH void generate_samples(PathBatch *paths)
{
    if (batch_has(paths, FEATURE_RANDOM_SAMPLER)) {
        BATCH_APPLY(paths, path_generate_philox_samples);
        return;
    }
    BATCH_APPLY(paths, path_generate_sobol_samples);
    if (batch_has(paths, FEATURE_LIGHTS))
        BATCH_APPLY(paths, path_generate_sobol_light_sample);
}

TR_BATCH void sample_lights(PathBatch *paths)
{
    if (batch_get_scene(paths)->light_sampler.count == 1) {
        const Light light = batch_get_scene(paths)->light_sampler.lights[0];
        BATCH_APPLY(paths, path_set_single_light, light);
    } else {
        BATCH_APPLY(paths, path_begin_light_selection);
        if (batch_has(paths, FEATURE_MATERIAL_EXTENSIONS))
            BATCH_APPLY_IF(paths, path_has_extension, path_select_lights_on_both_sides,
                           EXTENSION_DIFFUSE_TRANSMISSION);
        while (BATCH_ANY(paths, path_is_in_light_tree))
            BATCH_APPLY(paths, path_descend_light_tree);
        BATCH_APPLY_SCALAR(paths, path_fetch_selected_light);
    }
    if (batch_has(paths, FEATURE_AREA_LIGHTS))
        BATCH_APPLY(paths, path_sample_area_light);
    if (batch_has(paths, FEATURE_SPHERE_LIGHTS))
        BATCH_APPLY(paths, path_sample_sphere_light);
    if (batch_has(paths, FEATURE_POINT_LIGHTS))
        BATCH_APPLY(paths, path_sample_point_light);
    if (batch_has(paths, FEATURE_SUNS))
        BATCH_APPLY(paths, path_sample_sun);
    if (batch_has(paths, FEATURE_ENVIRONMENT)) {
        BATCH_APPLY_IF(paths, path_light_is_environment, path_sample_environment_row);
        PREFETCH_IF(paths, path_light_is_environment, path_prefetch_environment_cdf);
        BATCH_APPLY_IF(paths, path_light_is_environment, path_sample_environment_column);
        BATCH_APPLY_IF(paths, path_light_is_environment, path_eval_environment_light);
        BATCH_APPLY(paths, path_sample_environment);
    }
    if (batch_has(paths, FEATURE_MATERIAL_EVAL) &&
        (batch_get_scene(paths)->light_sampler.features & FEATURE_MATERIAL_EVAL))
        BATCH_APPLY_IF(paths, path_has_shape_light_sample, path_eval_light_material);
}

TR_BATCH void spawn_shadow_rays(PathBatch *paths)
{
    if (batch_has(paths, FEATURE_LIGHTS)) {
        sample_lights(paths);
        BATCH_APPLY_SPECIALIZED(paths, path_spawn_shadow_ray);
        if (batch_has(paths, FEATURE_MEDIA))
            BATCH_APPLY_IF(paths, path_is_at_collision, path_spawn_collision_shadow_ray);
    } else {
        BATCH_APPLY(paths, path_clear_shadow_ray);
    }
    if (batch_has(paths, FEATURE_MATERIAL_EXTENSIONS))
        shade_extensions(paths);
    for (uint32_t n = 0;
         batch_has(paths, FEATURE_VOLUMES) && n < batch_get_scene(paths)->scene.volume_count; n++) {
        const Volume volume = batch_get_scene(paths)->scene.volumes[n];
        BATCH_APPLY(paths, path_attenuate_shadow_ray, volume);
    }
    if (batch_has(paths, FEATURE_INTERIORS))
        BATCH_APPLY_IF(paths, path_has_shadow_ray_in_interior, path_attenuate_shadow_segment);
    if (batch_has(paths, FEATURE_SHADOW_CATCHER)) {
        BATCH_APPLY_IF(paths, path_is_on_shadow_catcher, path_sample_distant_catcher_light);
        if (batch_has(paths, FEATURE_CATCHER_LIGHTS))
            BATCH_APPLY_IF(paths, path_is_on_shadow_catcher, path_resample_catcher_light);
        BATCH_APPLY_IF(paths, path_is_on_shadow_catcher, path_shade_shadow_catcher);
    }
    if (batch_has(paths, FEATURE_PANES))
        BATCH_APPLY_IF(paths, path_is_on_transmissive_surface, path_compute_pane_pdfs);
    if (batch_has(paths, FEATURE_PANES | FEATURE_MEDIA))
        BATCH_APPLY(paths, path_begin_shadow_traversal);
}

TR_BATCH void scatter(PathBatch *paths)
{
    BATCH_APPLY(paths, path_scatter_lambertian);
    if (batch_has(paths, FEATURE_METAL))
        BATCH_APPLY(paths, path_scatter_metal);
    if (batch_has(paths, FEATURE_DIELECTRIC))
        BATCH_APPLY(paths, path_scatter_dielectric);
    if (batch_has(paths, FEATURE_VOLUMES))
        BATCH_APPLY(paths, path_scatter_medium);
    if (batch_has(paths, FEATURE_PBR))
        BATCH_APPLY(paths, path_scatter_principled);
    if (batch_has(paths, FEATURE_SHADING_NORMALS))
        BATCH_APPLY(paths, path_reflect_below_horizon_sample);
    if (batch_has(paths, FEATURE_LIGHTS | FEATURE_PBR))
        BATCH_APPLY_SPECIALIZED(paths, path_compute_bsdf_weight);
    if (batch_has(paths, FEATURE_MATERIAL_EXTENSIONS))
        BATCH_APPLY_IF(paths, path_has_extension, path_scatter_layered, EXTENSION_BSDF);
    if (batch_has(paths, FEATURE_PANES))
        BATCH_APPLY_IF(paths, path_is_on_transmissive_surface, path_keep_pane_pdf);
    if (batch_has(paths, FEATURE_INTERIORS))
        BATCH_APPLY(paths, path_cross_interface);
    if (batch_has(paths, FEATURE_MEDIA)) {
        BATCH_APPLY_IF(paths, path_is_at_collision, path_scatter_at_collision);
        BATCH_APPLY(paths, path_cross_medium_interface);
    }
    if (batch_get_scene(paths)->scene.max_depth == SCENE_MAX_DEPTH)
        BATCH_APPLY_IF(paths, path_is_long, path_apply_long_path_roulette);
    BATCH_APPLY(paths, path_spawn_ray);
    if (batch_has(paths, FEATURE_VERTEX_NORMALS))
        BATCH_APPLY_IF(paths, path_has_ray_below_facet, path_move_rays_to_smooth_surface);
}

TR_BATCH void add_direct_light(PathBatch *paths)
{
    if (batch_has(paths, FEATURE_MEDIA))
        BATCH_APPLY(paths, path_begin_shadow_media_traversal);
    do {
        batch_trace_shadow_rays(paths);
        if (batch_has(paths, FEATURE_MEDIA)) {
            BATCH_APPLY_IF(paths, path_has_shadow_ray, path_advance_shadow_ray_through_media);
            continue;
        }
        if (batch_has(paths, FEATURE_CATCHER_LIGHTS))
            BATCH_APPLY_IF(paths, path_is_on_shadow_catcher, path_ignore_occluding_emitter);
        if (batch_has(paths, FEATURE_PANES))
            BATCH_APPLY_IF(paths, path_has_shadow_ray, path_advance_shadow_ray);
    } while (batch_has(paths, FEATURE_PANES | FEATURE_MEDIA) &&
             BATCH_ANY_UNIFORM(paths, path_has_shadow_ray));
    BATCH_APPLY(paths, path_add_direct_light);
}

/* Traces every sample of the batch's tile. Each iteration advances the paths by one segment. */
TR_BATCH void ray_color(PathBatch *paths)
{
    while (batch_refill(paths)) {
        if (batch_has(paths, FEATURE_INSTANCES))
            BATCH_APPLY(paths, path_compute_time);
        batch_intersect(paths);
        if (batch_has(paths, FEATURE_MEDIA))
            traverse_media(paths);
        else if (batch_has(paths, FEATURE_VOLUMES))
            intersect_volumes(paths);
        shade_background(paths);
        batch_retire(paths);

        prepare_shading(paths);
        if (batch_has(paths, FEATURE_AOV))
            BATCH_APPLY_SCALAR(paths, path_write_aov);
        if (batch_has(paths, FEATURE_EMISSION))
            BATCH_APPLY_IF(paths, path_is_on_emitter, path_shade_emitter);
        if (batch_has(paths, FEATURE_MEDIA))
            BATCH_APPLY_SCALAR(paths, path_resolve_medium_interface);

        generate_samples(paths);
        if (batch_has(paths, FEATURE_SHADOWS | FEATURE_MATERIAL_EXTENSIONS))
            spawn_shadow_rays(paths);
        scatter(paths);

        if (batch_has(paths, FEATURE_SHADOWS))
            add_direct_light(paths);
        batch_retire(paths);
    }
}
