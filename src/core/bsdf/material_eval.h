/* Evaluates a material at a surface point: textures, vertex colours and alpha cutouts. */
#pragma once

#include "core/bsdf/textures.h"
#include "core/device_scene.h"

typedef struct TextureContext {
    Vec3 point;
    uint32_t in_prototype;
    TexCoord uv;
    Vec3 dpdu, dpdv; /* directions only; their lengths are arbitrary */
    ColorAlpha tint;
} TextureContext;

TR_HOST_DEVICE void compute_sphere_uv(TextureContext *context, Vec3 normal)
{
    float sin_theta = sqrtf(mul_add(normal.x, normal.x, normal.z * normal.z));
    context->uv.u = 0.5f + atan2_turns(-normal.z, normal.x);
    context->uv.v = 2.0f * atan2_turns(sin_theta, -normal.y);
    context->dpdu = vec3_make(normal.z, 0.0f, -normal.x);
    context->dpdv = vec3_cross(normal, context->dpdu);
}

TR_HOST_DEVICE void interpolate_triangle_attributes(TextureContext *context,
                                                    const DeviceScene *world, Triangle triangle)
{
    const FlatScene *scene = &world->scene;
    TriangleVertices points = triangle_get_vertices(scene->vertices, triangle);
    Vec3 barycentrics = triangle_compute_barycentrics(
        points, vec3_normalize_robust(triangle_compute_normal(points)), context->point);
    TexCoord uv[3] = {{0.0f, 0.0f}, {1.0f, 0.0f}, {0.0f, 1.0f}};
    if (scene->uvs)
        for (int i = 0; i < 3; i++)
            uv[i] = scene->uvs[triangle.vertex[i]];
    context->uv.u = vec3_dot(barycentrics, vec3_make(uv[0].u, uv[1].u, uv[2].u));
    context->uv.v = vec3_dot(barycentrics, vec3_make(uv[0].v, uv[1].v, uv[2].v));

    float u1 = uv[1].u - uv[0].u, v1 = uv[1].v - uv[0].v, u2 = uv[2].u - uv[0].u,
          v2 = uv[2].v - uv[0].v;
    float handedness = copysignf(1.0f, u1 * v2 - u2 * v1);
    Vec3 edge1 = vec3_scale(vec3_sub(points.b, points.a), handedness),
         edge2 = vec3_scale(vec3_sub(points.c, points.a), handedness);
    context->dpdu = vec3_add_scaled(vec3_scale(edge1, v2), edge2, -v1);
    context->dpdv = vec3_add_scaled(vec3_scale(edge2, u1), edge1, -u2);

    if (scene->vertex_colors) {
        ColorAlpha tints[3];
        for (int i = 0; i < 3; i++)
            tints[i] = rgba8_decode(scene->vertex_colors[triangle.vertex[i]],
                                    world->byte_to_float_table, true);
        TriangleVertices colors = {tints[0].color, tints[1].color, tints[2].color};
        context->tint.color =
            vec3_max(interpolate_barycentric(colors, barycentrics), vec3_splat(0.0f));
        context->tint.alpha =
            vec3_dot(barycentrics, vec3_make(tints[0].alpha, tints[1].alpha, tints[2].alpha));
    }
}

/* `point` is on the shape, in the shape's local space. Texture coordinates are computed only if
 * `params` has textures or an extension. */
TR_HOST_DEVICE_NOINLINE TextureContext texture_context_make(const DeviceScene *world, ShapeId shape,
                                                            Vec3 point,
                                                            const MaterialParams *params)
{
    const FlatScene *scene = &world->scene;
    uint32_t is_textured = params ? params->extension.flags : 0;
    for (int slot = 0; params && slot < BASE_SLOT_COUNT; slot++)
        is_textured |= params->textures[slot];
    const uint32_t index = shape_get_index(shape);
    TextureContext context = {point,
                              !shape_is(shape, SHAPE_VOLUME) &&
                                  index < world->linear_primitives.first[shape_get_kind(shape)],
                              {0.0f, 0.0f},
                              vec3_splat(0.0f),
                              vec3_splat(0.0f),
                              {vec3_splat(1.0f), 1.0f}};
    if (shape_is(shape, SHAPE_TRIANGLE)) {
        if (is_textured || scene->vertex_colors)
            interpolate_triangle_attributes(&context, world, scene->triangles[index]);
    } else if (shape_is(shape, SHAPE_SPHERE)) {
        if (is_textured)
            compute_sphere_uv(&context,
                              sphere_compute_surface(scene->spheres[index], point).normal);
        if (scene->sphere_colors)
            context.tint =
                rgba8_decode(scene->sphere_colors[index], world->byte_to_float_table, true);
    } else if (shape_is(shape, SHAPE_LARGE_SPHERE) && is_textured) {
        compute_sphere_uv(&context,
                          large_sphere_compute_surface(scene->large_spheres[index], point).normal);
    } else if (shape_is(shape, SHAPE_QUAD)) {
        const QuadPlane *plane = &world->quad_planes[index];
        context.uv.u =
            mul_add(vec3_dot(vec3_sub(point, plane->center), plane->inverse_u), 0.5f, 0.5f);
        context.uv.v =
            mul_add(vec3_dot(vec3_sub(point, plane->center), plane->inverse_v), 0.5f, 0.5f);
        context.dpdu = scene->quads[index].u;
        context.dpdv = scene->quads[index].v;
    }
    return context;
}

/* `params` may be nullptr. Returns white if the slot has no texture. */
TR_HOST_DEVICE Vec3 texture_slot_eval_color(const DeviceScene *world, const MaterialParams *params,
                                            TextureSlot slot, const TextureContext *context)
{
    if (!params || !params->textures[slot])
        return vec3_splat(1.0f);
    const Texture *texture = &world->scene.textures[params->textures[slot] - 1];
    if (texture->kind == TEXTURE_IMAGE)
        return image_texture_eval_color(texture, world->scene.texels, world->byte_to_float_table,
                                        context->uv);
    return procedural_eval_color(texture, context->point, !context->in_prototype);
}

/* A procedural texture returns its red channel. */
TR_HOST_DEVICE float texture_slot_eval_float(const DeviceScene *world, const MaterialParams *params,
                                             TextureSlot slot, const TextureContext *context)
{
    if (!params->textures[slot])
        return 1.0f;
    const Texture *texture = &world->scene.textures[params->textures[slot] - 1];
    if (texture->kind == TEXTURE_IMAGE)
        return image_texture_eval_float(texture, world->scene.texels, world->byte_to_float_table,
                                        context->uv);
    return procedural_eval_color(texture, context->point, !context->in_prototype).x;
}

TR_HOST_DEVICE Vec3 material_eval_color(const DeviceScene *world, Material material,
                                        const TextureContext *context)
{
    Vec3 texture_color = texture_slot_eval_color(world, device_scene_get_params(world, material),
                                                 SLOT_COLOR, context);
    return vec3_mul(vec3_mul(material.color, context->tint.color), texture_color);
}

/* The probability that the alpha test accepts a hit. */
TR_HOST_DEVICE float material_eval_opacity(const DeviceScene *world, const MaterialParams *params,
                                           const TextureContext *context)
{
    float alpha = params->alpha * context->tint.alpha *
                  texture_slot_eval_float(world, params, SLOT_ALPHA, context);
    return params->alpha_cutoff > 0.0f ? (float)(alpha >= params->alpha_cutoff) : alpha;
}

TR_HOST_DEVICE Vec3 material_eval_emission(const DeviceScene *world, Material material,
                                           const TextureContext *context)
{
    if (material.kind == MATERIAL_LIGHT)
        return material_eval_color(world, material, context);
    const MaterialParams *params = device_scene_get_params(world, material);
    return vec3_mul(params->emission,
                    texture_slot_eval_color(world, params, SLOT_EMISSION, context));
}

/* Applies the normal map in `slot` to the outward `normal`; not finite if dpdu is zero. */
TR_HOST_DEVICE Vec3 normal_map_eval(const DeviceScene *world, const MaterialParams *params,
                                    TextureSlot slot, float strength, const TextureContext *context,
                                    Vec3 normal)
{
    Vec3 tangent_normal = vec3_add_scaled(
        vec3_splat(-1.0f), texture_slot_eval_color(world, params, slot, context), 2.0f);
    Vec3 tangent = vec3_normalize_robust(
        vec3_add_scaled(context->dpdu, normal, -vec3_dot(context->dpdu, normal)));
    Vec3 bitangent = vec3_cross(normal, tangent);
    Vec3 mapped =
        vec3_add_scaled(vec3_scale(normal, tangent_normal.z), tangent, tangent_normal.x * strength);
    return vec3_normalize(vec3_add_scaled(mapped, bitangent,
                                          tangent_normal.y * strength *
                                              copysignf(1.0f, vec3_dot(bitangent, context->dpdv))));
}

/* nullptr unless the shape is flat and has an alpha cutout. */
TR_HOST_DEVICE const MaterialParams *get_alpha_params(const DeviceScene *world, ShapeId shape)
{
    if (!shape_is(shape, SHAPE_TRIANGLE) && !shape_is(shape, SHAPE_QUAD))
        return nullptr;
    const MaterialParams *params =
        device_scene_get_params(world, device_scene_get_material(world, shape));
    return params && material_has_cutout(params) ? params : nullptr;
}

/* The stochastic alpha test. Its random number is a hash of the ray and the hit, so the result does
 * not depend on the traversal order or the device. */
TR_HOST_DEVICE bool alpha_test_rejects_point(const DeviceScene *world, const MaterialParams *params,
                                             ShapeId shape, Ray r, float distance)
{
    TextureContext context = texture_context_make(world, shape, ray_at(r, distance), params);
    uint32_t hash =
        hash_bits(float_to_bits(r.direction.x) ^ hash_bits(float_to_bits(r.direction.y) + shape));
    hash = hash_bits(hash ^ hash_bits(float_to_bits(context.point.x) +
                                      hash_bits(float_to_bits(context.point.y) ^
                                                hash_bits(float_to_bits(context.point.z)))));
    return bits_to_float01(hash) >= material_eval_opacity(world, params, &context);
}

/* Accepts every hit on a sphere or a cylinder, which curved_cutout.h tests. */
TR_HOST_DEVICE_NOINLINE bool alpha_test_rejects_hit(const DeviceScene *world, ShapeId shape, Ray r,
                                                    float distance)
{
    const MaterialParams *params = get_alpha_params(world, shape);
    return params && alpha_test_rejects_point(world, params, shape, r, distance);
}
