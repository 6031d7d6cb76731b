/* Updates a DeviceScene from a simulation's bodies, on either device. */
#pragma once

#include "core/device_scene.h"

TR_HOST_DEVICE void device_scene_update_body(const DeviceScene *world, uint32_t index,
                                             BodyState body)
{
    const FlatScene *scene = &world->scene;
    const BodyStyle *style = &scene->body_style;
    uint32_t sphere_index = flat_scene_get_first_body(scene) + index;
    scene->spheres[sphere_index].center = body_compute_center(style, body.position);
    scene->sphere_materials[sphere_index] =
        body_select_material(style, index, body.velocity, scene->sphere_materials[sphere_index]);
}

/* Call after all bodies are updated. */
TR_HOST_DEVICE void device_scene_update_light(const DeviceScene *world, uint32_t index)
{
    const FlatScene *scene = &world->scene;
    Light *light = &world->light_sampler.lights[index];
    if (!shape_is(light->shape, SHAPE_SPHERE))
        return;
    uint32_t sphere_index = shape_get_index(light->shape);
    light->position = scene->spheres[sphere_index].center;
    light->radiance =
        device_scene_get_emission(world, device_scene_get_material(world, light->shape));
}
