/* The steps that compute the surface point and material of a hit. */
#pragma once

#include "core/bsdf/material_eval.h"
#include "core/geometry/instances.h"
#include "core/medium/volumes.h"
#include "core/path.h"

TR_HOST_DEVICE void path_intersect_volume(Path *p, const DeviceScene *world, Volume volume,
                                          uint32_t index)
{
    float u = path_get_sample_1d(p, world, path_get_dimension(p, DIMENSION_FIRST_VOLUME + index));
    p->hit =
        hit_keep_closer(p->hit, volume_sample_distance(volume, p->state.ray, p->hit.distance, u),
                        shape_id_make(SHAPE_VOLUME, index));
}

/* The surface point on an instance is computed in instance space. */

TR_HOST_DEVICE bool path_is_in_instance(const Path *p)
{
    return (p->hit_instance != NO_INSTANCE) & !path_hit_is(p, SHAPE_VOLUME);
}

TR_HOST_DEVICE void path_move_ray_to_local(Path *p, const Instance *instance)
{
    p->world_ray = p->state.ray;
    p->state.ray = instance_ray_to_local(instance, p->state.ray, p->time);
    p->hit.distance /= instance->scale;
}

TR_HOST_DEVICE void path_enter_instance(Path *p, const DeviceScene *world)
{
    path_move_ray_to_local(p, &world->scene.instances[p->hit_instance]);
}

TR_HOST_DEVICE void path_enter_affine_instance(Path *p, const DeviceScene *world)
{
    const Instance instance = affine_instance_for_ray(
        world->scene.instances[p->hit_instance], world->scene.instance_inverses[p->hit_instance],
        p->state.ray.direction);
    path_move_ray_to_local(p, &instance);
}

TR_HOST_DEVICE void path_exit_instance(Path *p, const DeviceScene *world)
{
    const Instance *instance = &world->scene.instances[p->hit_instance];
    p->state.ray = p->world_ray;
    p->hit.distance *= instance->scale;
    p->surface = instance_surface_to_world(instance, p->surface, p->time);
    p->shading_normal = instance_rotate(instance, p->shading_normal);
    if (p->smooth_height > 0.0f) {
        p->smooth_normal = instance_rotate(instance, p->smooth_normal);
        p->smooth_height *= instance->scale;
    }
}

/* Each common shape kind has a scalar fetch step, then a vectorised compute step. */

TR_HOST_DEVICE Vec3 path_get_hit_point(const Path *p)
{
    return ray_at(p->state.ray, p->hit.distance);
}

TR_HOST_DEVICE void path_set_surface(Path *p, SurfacePoint surface)
{
    p->surface = surface;
    p->shading_normal = path_get_geometric_normal(p);
}

TR_HOST_DEVICE void path_fetch_sphere(Path *p, const DeviceScene *world)
{
    uint32_t index = shape_get_index(p->hit.shape);
    p->shape.sphere = world->scene.spheres[index];
    p->material = world->scene.materials[world->scene.sphere_materials[index]];
}

TR_HOST_DEVICE void path_compute_sphere_surface(Path *p, [[maybe_unused]] const DeviceScene *world)
{
    if (path_hit_is(p, SHAPE_SPHERE))
        path_set_surface(p, sphere_compute_surface(p->shape.sphere, path_get_hit_point(p)));
}

TR_HOST_DEVICE void path_fetch_large_sphere(Path *p, const DeviceScene *world)
{
    p->shape.large_sphere = world->scene.large_spheres[shape_get_index(p->hit.shape)];
    p->material = world->scene.materials[p->shape.large_sphere.material];
}

TR_HOST_DEVICE void path_compute_large_sphere_surface(Path *p,
                                                      [[maybe_unused]] const DeviceScene *world)
{
    if (path_hit_is(p, SHAPE_LARGE_SPHERE))
        path_set_surface(
            p, large_sphere_compute_surface(p->shape.large_sphere, path_get_hit_point(p)));
}

TR_HOST_DEVICE void path_fetch_quad(Path *p, const DeviceScene *world)
{
    uint32_t index = shape_get_index(p->hit.shape);
    p->shape.plane.center = world->quad_planes[index].center;
    p->shape.plane.normal = world->quad_planes[index].normal;
    p->material = world->scene.materials[world->scene.quads[index].material];
}

TR_HOST_DEVICE void path_compute_quad_surface(Path *p, [[maybe_unused]] const DeviceScene *world)
{
    if (path_hit_is(p, SHAPE_QUAD))
        path_set_surface(p, plane_compute_surface(p->shape.plane.center, p->shape.plane.normal,
                                                  path_get_hit_point(p)));
}

TR_HOST_DEVICE void path_fetch_triangle(Path *p, const DeviceScene *world)
{
    Triangle triangle = world->scene.triangles[shape_get_index(p->hit.shape)];
    p->shape.triangle = triangle_get_vertices(world->scene.vertices, triangle);
    p->material = world->scene.materials[triangle.material];
}

TR_HOST_DEVICE void path_compute_triangle_surface(Path *p,
                                                  [[maybe_unused]] const DeviceScene *world)
{
    if (!path_hit_is(p, SHAPE_TRIANGLE))
        return;
    Vec3 normal = vec3_normalize_robust(triangle_compute_normal(p->shape.triangle));
    path_set_surface(p, plane_compute_surface(p->shape.triangle.a, normal, path_get_hit_point(p)));
}

TR_HOST_DEVICE void path_compute_cylinder_surface(Path *p, const DeviceScene *world)
{
    Cylinder cylinder = world->scene.cylinders[shape_get_index(p->hit.shape)];
    p->material = world->scene.materials[cylinder.material];
    path_set_surface(p, cylinder_compute_surface(cylinder, path_get_hit_point(p)));
}

TR_HOST_DEVICE void path_compute_volume_interaction(Path *p, const DeviceScene *world)
{
    p->material =
        world->scene.materials[world->scene.volumes[shape_get_index(p->hit.shape)].material];
    SurfacePoint interaction = {path_get_hit_point(p), vec3_negate(p->state.ray.direction), 0.0f};
    path_set_surface(p, interaction);
}

/* Keeps the current normal if `normal` is not finite, faces away from the ray on a non-Lambertian
 * material, or causes total internal reflection that the geometric normal does not. */
TR_HOST_DEVICE void path_set_shading_normal(Path *p, Vec3 normal)
{
    Vec3 geometric_normal = path_get_geometric_normal(p);
    float alignment = vec3_dot(normal, geometric_normal);
    normal = vec3_scale(normal, copysignf(1.0f, alignment));
    float cosine = -vec3_dot(normal, p->state.ray.direction), eta = path_get_eta(p);
    bool adds_total_reflection =
        material_has_interior(p->material) & (refract_cos_squared(eta, cosine) <= 0.0f) &
        (refract_cos_squared(eta, vec3_dot(geometric_normal, p->state.ray.direction)) > 0.0f);
    bool is_visible = (cosine > 0.0f) | (p->material.kind == MATERIAL_LAMBERTIAN);
    p->shading_normal = vec3_select(is_visible & !adds_total_reflection & (fabsf(alignment) > 0.0f),
                                    normal, p->shading_normal);
}

TR_HOST_DEVICE void path_fetch_vertex_normals(Path *p, const DeviceScene *world)
{
    Triangle triangle = world->scene.triangles[shape_get_index(p->hit.shape)];
    p->vertex_normals = triangle_get_vertices(world->scene.normals, triangle);
}

TR_HOST_DEVICE Vec3 path_compute_vertex_normal(const Path *p)
{
    Vec3 barycentrics =
        triangle_compute_barycentrics(p->shape.triangle, p->surface.normal, p->surface.point);
    return vec3_normalize(interpolate_barycentric(p->vertex_normals, barycentrics));
}

/* The height of the smooth surface above the hit (after Hanika, "Hacking the Shadow Terminator",
 * 2021), or 0 unless it is convex in the direction in which the shading normal tilts. */
TR_HOST_DEVICE float path_compute_smooth_height(const Path *p)
{
    const Vec3 barycentrics =
        triangle_compute_barycentrics(p->shape.triangle, p->surface.normal, p->surface.point);
    const TriangleVertices normals = p->vertex_normals;
    const Vec3 a = vec3_sub(p->shape.triangle.a, p->surface.point),
               b = vec3_sub(p->shape.triangle.b, p->surface.point),
               c = vec3_sub(p->shape.triangle.c, p->surface.point);
    const Vec3 tilt = vec3_add_scaled(p->shading_normal, p->surface.normal,
                                      -vec3_dot(p->shading_normal, p->surface.normal));
    const float side = copysignf(
        1.0f, vec3_dot(p->shading_normal, interpolate_barycentric(normals, barycentrics)));
    const float curvature =
        barycentrics.y * vec3_dot(b, tilt) * vec3_dot(vec3_sub(normals.b, normals.a), tilt) +
        barycentrics.z * vec3_dot(c, tilt) * vec3_dot(vec3_sub(normals.c, normals.a), tilt);
    const Vec3 heights = {vec3_dot(a, normals.a), vec3_dot(b, normals.b), vec3_dot(c, normals.c)};
    const float height =
        vec3_dot(barycentrics, vec3_max(vec3_scale(heights, side), vec3_splat(0.0f)));
    return side * curvature > 0.0f ? height : 0.0f;
}

/* Transmissive materials keep the triangle's horizon, which decides the side of their rays. */
TR_HOST_DEVICE void path_interpolate_normal(Path *p, [[maybe_unused]] const DeviceScene *world)
{
    p->smooth_height = 0.0f;
    if (!path_hit_is(p, SHAPE_TRIANGLE))
        return;
    path_set_shading_normal(p, path_compute_vertex_normal(p));
    p->smooth_normal = p->shading_normal;
    const float height = path_compute_smooth_height(p);
    p->smooth_height = p->material.kind == MATERIAL_DIELECTRIC ? 0.0f : height;
}

/* An affine map changes angles, so the path exits before its material is evaluated, and the shading
 * normal is validated again in world space. */
TR_HOST_DEVICE void path_exit_affine_instance(Path *p, const DeviceScene *world)
{
    const Instance *instance = &world->scene.instances[p->hit_instance];
    const InstanceInverse *inverse = &world->scene.instance_inverses[p->hit_instance];
    const bool is_smooth = world->scene.normals && path_hit_is(p, SHAPE_TRIANGLE);
    const Vec3 local_normal = is_smooth ? path_compute_vertex_normal(p) : p->surface.normal;
    p->state.ray = p->world_ray;
    p->hit.distance *= affine_instance_for_ray(*instance, *inverse, p->state.ray.direction).scale;
    if (is_smooth)
        p->smooth_height /= vec3_length(affine_normal_to_world(inverse, p->surface.normal));
    path_set_surface(p, affine_surface_to_world(instance, inverse, p->surface, p->time));
    if (is_smooth)
        path_set_shading_normal(p, vec3_normalize(affine_normal_to_world(inverse, local_normal)));
    p->smooth_normal = p->shading_normal;
    if (p->material.params_index) {
        p->texture_context.dpdu = instance_rotate(instance, p->texture_context.dpdu);
        p->texture_context.dpdv = instance_rotate(instance, p->texture_context.dpdv);
    }
}

/* Materials. */

TR_HOST_DEVICE void path_apply_sphere_color(Path *p, const DeviceScene *world)
{
    Rgba8 packed = world->scene.sphere_colors[shape_get_index(p->hit.shape)];
    p->material.color =
        vec3_mul(p->material.color, rgba8_decode(packed, world->byte_to_float_table, true).color);
}

TR_HOST_DEVICE PrincipledParams material_eval_principled(const Path *p, const DeviceScene *world,
                                                         const MaterialParams *params,
                                                         const TextureContext *context)
{
    PrincipledParams principled = {
        p->material.color,
        params->metallic * texture_slot_eval_float(world, params, SLOT_METALLIC, context),
        params->roughness * texture_slot_eval_float(world, params, SLOT_ROUGHNESS, context),
        params->transmission * texture_slot_eval_float(world, params, SLOT_TRANSMISSION, context),
        params->coat * texture_slot_eval_float(world, params, SLOT_COAT, context),
        params->coat_roughness *
            texture_slot_eval_float(world, params, SLOT_COAT_ROUGHNESS, context),
        p->material.ior,
        p->material.is_solid != 0,
        path_get_hit_side(p) < 0.0f};
    return principled;
}

/* For a ray that leaves an interior which its path did not enter, as when it holds the camera. */
TR_HOST_DEVICE void path_apply_absorption(Path *p, const DeviceScene *world, Vec3 absorption)
{
    bool is_instanced = (world->features & FEATURE_INSTANCES) && path_is_in_instance(p);
    float scale = is_instanced ? world->scene.instances[p->hit_instance].scale : 1.0f;
    p->state.throughput = vec3_mul(
        p->state.throughput, absorption_eval_transmittance(absorption, p->hit.distance * scale));
}

/* Feature bits of the shape kinds that have per-vertex or per-sphere colours. */
TR_HOST_DEVICE uint32_t device_scene_get_tinted_kinds(const DeviceScene *world)
{
    return (world->scene.vertex_colors ? (uint32_t)FEATURE_TRIANGLES : 0U) |
           (world->scene.sphere_colors ? (uint32_t)FEATURE_SPHERES : 0U);
}

TR_HOST_DEVICE bool path_needs_material_eval(const Path *p, uint32_t tinted_kinds)
{
    return (p->material.params_index != 0) |
           (path_hit_is(p, SHAPE_TRIANGLE) & ((tinted_kinds & FEATURE_TRIANGLES) != 0)) |
           (path_hit_is(p, SHAPE_SPHERE) & ((tinted_kinds & FEATURE_SPHERES) != 0));
}

TR_HOST_DEVICE void path_compute_texture_context(Path *p, const DeviceScene *world)
{
    const MaterialParams *params = device_scene_get_params(world, p->material);
    p->texture_context = texture_context_make(world, p->hit.shape, p->surface.point, params);
}

/* Camera rays are coherent, so their texels are already cached. */
TR_HOST_DEVICE bool path_needs_texture_prefetch(const Path *p)
{
    return (p->material.params_index != 0) & (p->state.depth > 1);
}

TR_HOST_DEVICE void path_prefetch_textures(Path *p, const DeviceScene *world)
{
    const MaterialParams *params = device_scene_get_params(world, p->material);
    for (int slot = 0; params && slot < BASE_SLOT_COUNT; slot++)
        if (params->textures[slot] &&
            world->scene.textures[params->textures[slot] - 1].kind == TEXTURE_IMAGE)
            image_texture_prefetch(&world->scene.textures[params->textures[slot] - 1],
                                   world->scene.texels, p->texture_context.uv);
}

/* Applies the material's parameters and textures, and the shape's colours. */
TR_HOST_DEVICE void path_eval_material(Path *p, const DeviceScene *world)
{
    const MaterialParams *params = device_scene_get_params(world, p->material);
    const TextureContext context = p->texture_context;
    if (p->material.emitting_sides)
        p->emission = material_eval_emission(world, p->material, &context);
    p->material.color = material_eval_color(world, p->material, &context);
    if (!params)
        return;
    float side = path_get_hit_side(p);
    if (side < 0.0f && !p->interiors && vec3_max_component(params->absorption) > 0.0f)
        path_apply_absorption(p, world, params->absorption);
    if (params->transmission > 0.0f)
        p->smooth_height = 0.0f;
    if (params->textures[SLOT_NORMAL])
        path_set_shading_normal(p,
                                normal_map_eval(world, params, SLOT_NORMAL, params->normal_strength,
                                                &context, vec3_scale(p->shading_normal, side)));
    if (p->material.kind != MATERIAL_PBR)
        return;
    p->principled = material_eval_principled(p, world, params, &context);
    if (principled_is_index_matched(p->principled))
        p->material.kind = MATERIAL_DIELECTRIC;
}

/* Safe for any material: table reads stay in bounds whatever `principled` holds. */
TR_HOST_DEVICE void path_compute_lobes(Path *p, const DeviceScene *world)
{
    p->lobes = principled_compute_lobes(p->principled, world->albedo_table,
                                        -vec3_dot(p->shading_normal, p->state.ray.direction));
}

TR_HOST_DEVICE bool path_is_on_rough_solid_glass(const Path *p)
{
    return (p->material.kind == MATERIAL_PBR) & (p->material.is_solid != 0) &
           (p->principled.roughness > 0.0f);
}

TR_HOST_DEVICE void path_compensate_glass(Path *p, const DeviceScene *world)
{
    p->lobes =
        principled_compensate_glass(p->lobes, world->glass_albedo_table, p->principled.roughness,
                                    -vec3_dot(p->shading_normal, p->state.ray.direction));
}

TR_HOST_DEVICE bool path_is_on_shadow_catcher(const Path *p)
{
    return p->material.kind == MATERIAL_SHADOW_CATCHER;
}

TR_HOST_DEVICE void path_make_indirect_catcher_diffuse(Path *p,
                                                       [[maybe_unused]] const DeviceScene *world)
{
    p->material.kind = (path_is_on_shadow_catcher(p) & (p->state.depth > 1))
                           ? (uint32_t)MATERIAL_LAMBERTIAN
                           : p->material.kind;
}
