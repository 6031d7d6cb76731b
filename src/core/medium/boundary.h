/* The medium that a shape bounds, and the rays that cross an invisible boundary. */
#pragma once

#include "core/device_scene.h"
#include "core/geometry/instances.h"
#include "core/medium/medium_stack.h"

/* For any kind but SHAPE_VOLUME. */
TR_HOST_DEVICE uint32_t shape_get_material_index(const FlatScene *scene, ShapeId shape)
{
    const uint32_t index = shape_get_index(shape);
    return shape_is(shape, SHAPE_SPHERE)     ? scene->sphere_materials[index]
           : shape_is(shape, SHAPE_TRIANGLE) ? scene->triangles[index].material
           : shape_is(shape, SHAPE_QUAD)     ? scene->quads[index].material
           : shape_is(shape, SHAPE_CYLINDER) ? scene->cylinders[index].material
                                             : scene->large_spheres[index].material;
}

/* The MediumStack entry for the shape's interior; 0 if it has none. */
TR_HOST_DEVICE uint32_t shape_get_medium_index(const FlatScene *scene, ShapeId shape)
{
    const uint32_t material = shape_get_material_index(scene, shape);
    const uint32_t index = scene->material_media[material];
    return !index && material_has_interior(scene->materials[material]) ? MEDIUM_VACUUM : index;
}

/* False for NO_SHAPE. */
TR_HOST_DEVICE bool shape_is_invisible_boundary(const FlatScene *scene, ShapeId shape)
{
    return shape != NO_SHAPE &&
           scene->materials[shape_get_material_index(scene, shape)].kind == MATERIAL_MEDIUM;
}

/* The medium that applies to a ray with `stack`; nullptr in vacuum. */
TR_HOST_DEVICE const Medium *flat_scene_get_medium(const FlatScene *scene, MediumStack stack)
{
    const uint32_t top = medium_stack_get_top(stack), index = top ? top : scene->exterior_medium;
    return index && index != MEDIUM_VACUUM ? &scene->media[index - 1] : nullptr;
}

/* `point` and the result are in the shape's local space. */
TR_HOST_DEVICE SurfacePoint shape_compute_surface(const DeviceScene *world, ShapeId shape,
                                                  Vec3 point)
{
    const FlatScene *scene = &world->scene;
    const uint32_t index = shape_get_index(shape);
    if (shape_is(shape, SHAPE_SPHERE))
        return sphere_compute_surface(scene->spheres[index], point);
    if (shape_is(shape, SHAPE_LARGE_SPHERE))
        return large_sphere_compute_surface(scene->large_spheres[index], point);
    if (shape_is(shape, SHAPE_CYLINDER))
        return cylinder_compute_surface(scene->cylinders[index], point);
    if (shape_is(shape, SHAPE_QUAD))
        return plane_compute_surface(world->quad_planes[index].center,
                                     world->quad_planes[index].normal, point);
    const TriangleVertices triangle =
        triangle_get_vertices(scene->vertices, scene->triangles[index]);
    return plane_compute_surface(triangle.a,
                                 vec3_normalize_robust(triangle_compute_normal(triangle)), point);
}

typedef struct BoundaryCrossing {
    Vec3 origin; /* of the ray beyond the hit */
    bool is_entering;
} BoundaryCrossing;

TR_HOST_DEVICE_NOINLINE BoundaryCrossing ray_cross_boundary(const DeviceScene *world, Ray ray,
                                                            Hit hit, uint32_t instance_index,
                                                            float time)
{
    const FlatScene *scene = &world->scene;
    const bool is_instanced =
        (world->features & FEATURE_INSTANCES) && instance_index != NO_INSTANCE;
    Vec3 point = ray_at(ray, hit.distance);
    if (is_instanced) {
        Instance instance = scene->instances[instance_index];
        if (scene->instance_inverses)
            instance = affine_instance_for_ray(instance, scene->instance_inverses[instance_index],
                                               ray.direction);
        point = ray_at(instance_ray_to_local(&instance, ray, time), hit.distance / instance.scale);
    }
    SurfacePoint surface = shape_compute_surface(world, hit.shape, point);
    if (is_instanced) {
        const Instance *instance = &scene->instances[instance_index];
        surface = scene->instance_inverses
                      ? affine_surface_to_world(instance, &scene->instance_inverses[instance_index],
                                                surface, time)
                      : instance_surface_to_world(instance, surface, time);
    }
    const BoundaryCrossing crossing = {offset_ray_origin(surface, ray.direction),
                                       vec3_dot(ray.direction, surface.normal) < 0.0f};
    return crossing;
}
