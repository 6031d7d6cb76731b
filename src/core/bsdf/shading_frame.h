/* Tangents, and the normals of bump maps. */
#pragma once

#include "core/bsdf/material_eval.h"

/* The derivatives of a surface point with respect to its texture coordinates. */
typedef struct SurfacePartials {
    Vec3 dpdu, dpdv;
} SurfacePartials;

/* In the shape's local space. Where the texture coordinates are degenerate, and on a cylinder, any
 * two tangents are returned. */
TR_HOST_DEVICE_NOINLINE SurfacePartials shape_compute_partials(const DeviceScene *world,
                                                               ShapeId shape, Vec3 point)
{
    const FlatScene *scene = &world->scene;
    const uint32_t index = shape_get_index(shape);
    SurfacePartials partials;
    if (shape_is(shape, SHAPE_TRIANGLE)) {
        const Triangle triangle = scene->triangles[index];
        const TriangleVertices points = triangle_get_vertices(scene->vertices, triangle);
        partials.dpdu = vec3_sub(points.b, points.a);
        partials.dpdv = vec3_sub(points.c, points.a);
        if (!scene->uvs)
            return partials;
        const TexCoord a = scene->uvs[triangle.vertex[0]], b = scene->uvs[triangle.vertex[1]],
                       c = scene->uvs[triangle.vertex[2]];
        const float determinant =
            difference_of_products(b.u - a.u, c.v - a.v, c.u - a.u, b.v - a.v);
        if (!(fabsf(determinant) > 1e-20f))
            return partials;
        const Vec3 edge1 = vec3_scale(partials.dpdu, 1.0f / determinant),
                   edge2 = vec3_scale(partials.dpdv, 1.0f / determinant);
        partials.dpdu = vec3_add_scaled(vec3_scale(edge1, c.v - a.v), edge2, a.v - b.v);
        partials.dpdv = vec3_add_scaled(vec3_scale(edge2, b.u - a.u), edge1, a.u - c.u);
    } else if (shape_is(shape, SHAPE_QUAD)) {
        partials.dpdu = scene->quads[index].u;
        partials.dpdv = scene->quads[index].v;
    } else if (shape_is(shape, SHAPE_CYLINDER)) {
        const Cylinder cylinder = scene->cylinders[index];
        partials.dpdu = vec3_cross(vec3_normalize(cylinder.axis), vec3_sub(point, cylinder.start));
        partials.dpdv = cylinder.axis;
    } else {
        const bool is_large = shape_is(shape, SHAPE_LARGE_SPHERE);
        const float radius =
            is_large ? scene->large_spheres[index].radius : scene->spheres[index].radius;
        const Vec3 normal =
            is_large ? large_sphere_compute_surface(scene->large_spheres[index], point).normal
                     : sphere_compute_surface(scene->spheres[index], point).normal;
        const Vec3 east = {normal.z, 0.0f, -normal.x + (normal.x == 0.0f ? 1e-10f : 0.0f)};
        partials.dpdu = vec3_scale(east, 2.0f * TR_PI * radius);
        partials.dpdv = vec3_scale(vec3_cross(normal, vec3_normalize(east)), TR_PI * radius);
    }
    return partials;
}

/* The derivative of the bump map with respect to u (axis 0) or v (axis 1), by a central difference
 * over a texel or a small part of a cell. `partial` is in the shape's local space. */
TR_HOST_DEVICE_NOINLINE float bump_map_differentiate(const DeviceScene *world,
                                                     const MaterialParams *params,
                                                     TextureContext context, Vec3 partial, int axis)
{
    const Texture *texture = &world->scene.textures[params->textures[SLOT_BUMP] - 1];
    const float x = (float)texture->width *
                    (axis ? texture->u_transform.y : texture->u_transform.x),
                y = (float)texture->height *
                    (axis ? texture->v_transform.y : texture->v_transform.x);
    const float rate = texture->kind == TEXTURE_IMAGE
                           ? max_float(max_float(fabsf(x), fabsf(y)), 1.0f)
                           : 256.0f * texture->frequency * vec3_length(partial);
    float difference = 0.0f;
    for (int side = -1; side <= 1; side += 2) {
        TextureContext shifted = context;
        const float step = 0.5f * (float)side / rate;
        shifted.point = vec3_add_scaled(context.point, partial, step);
        shifted.uv.u += axis ? 0.0f : step;
        shifted.uv.v += axis ? step : 0.0f;
        difference += (float)side * texture_slot_eval_float(world, params, SLOT_BUMP, &shifted);
    }
    return difference * rate;
}

TR_HOST_DEVICE Vec3 project_onto_plane(Vec3 v, Vec3 normal)
{
    return vec3_add_scaled(v, normal, -vec3_dot(v, normal));
}

/* The normal of the surface that is displaced along `normal` by a height with these derivatives. */
TR_HOST_DEVICE Vec3 bump_compute_normal(Vec3 normal, SurfacePartials partials, float dhdu,
                                        float dhdv)
{
    const Vec3 bumped = vec3_normalize_robust(
        vec3_cross(vec3_add_scaled(project_onto_plane(partials.dpdu, normal), normal, dhdu),
                   vec3_add_scaled(project_onto_plane(partials.dpdv, normal), normal, dhdv)));
    return vec3_scale(bumped, copysignf(1.0f, vec3_dot(bumped, normal)));
}

/* Orthonormal. */
typedef struct ShadingFrame {
    Vec3 tangent, bitangent, normal;
} ShadingFrame;

/* The tangent is `direction`, projected; any if that is parallel to `normal` or not finite. */
TR_HOST_DEVICE ShadingFrame shading_frame_make(Vec3 normal, Vec3 direction)
{
    const Vec3 projected = project_onto_plane(vec3_normalize_robust(direction), normal);
    const Vec3 tangent = vec3_dot(projected, projected) > 1e-4f
                             ? vec3_normalize(projected)
                             : direction_from_axis(normal, 0.0f, 1.0f, 0.5f);
    const ShadingFrame frame = {tangent, vec3_cross(normal, tangent), normal};
    return frame;
}

TR_HOST_DEVICE Vec3 shading_frame_to_local(ShadingFrame frame, Vec3 v)
{
    return vec3_make(vec3_dot(v, frame.tangent), vec3_dot(v, frame.bitangent),
                     vec3_dot(v, frame.normal));
}

TR_HOST_DEVICE Vec3 shading_frame_to_world(ShadingFrame frame, Vec3 v)
{
    const TriangleVertices axes = {frame.tangent, frame.bitangent, frame.normal};
    return interpolate_barycentric(axes, v);
}
