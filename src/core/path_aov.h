/* The steps that output an AOV instead of radiance. */
#pragma once

#include "core/path_surface.h"

/* Denoising AOVs follow perfect reflections and refractions to the next surface. */
TR_HOST_DEVICE bool path_is_aov_deferred(const Path *p, const DeviceScene *world)
{
    bool is_specular = p->material.kind == MATERIAL_DIELECTRIC ||
                       (p->material.kind == MATERIAL_METAL && p->material.fuzz == 0.0f);
    return aov_is_denoising(world->aov) && is_specular && p->state.depth < world->scene.max_depth;
}

TR_HOST_DEVICE Vec3 path_eval_aov(const Path *p, const DeviceScene *world)
{
    if (world->aov == AOV_DEPTH)
        return vec3_splat(world->camera.near_clip +
                          p->hit.distance *
                              vec3_dot(p->state.ray.direction, world->camera.forward));
    if (world->aov == AOV_OBJECT_ID) {
        bool is_instance = (world->features & FEATURE_INSTANCES) && path_is_in_instance(p);
        ShapeId id = is_instance ? shape_id_make(SHAPE_INSTANCE, p->hit_instance) : p->hit.shape;
        return vec3_make((float)(id >> 16), (float)(id & 0xffff), 1.0f);
    }
    bool is_invisible =
        aov_is_denoising(world->aov) && path_is_on_shadow_catcher(p) && p->state.depth == 1;
    if (world->aov == AOV_NORMAL || world->aov == AOV_DENOISING_NORMAL)
        return vec3_scale(p->shading_normal, !is_invisible && p->material.kind != MATERIAL_MEDIUM);
    return is_invisible
               ? world->scene.background.color
               : vec3_mul(p->state.throughput, vec3_min(p->material.color, vec3_splat(1.0f)));
}

/* Setting MATERIAL_LIGHT terminates the path. */
TR_HOST_DEVICE void path_write_aov(Path *p, const DeviceScene *world)
{
    if (path_is_aov_deferred(p, world))
        return;
    p->state.radiance = path_eval_aov(p, world);
    p->material.kind = MATERIAL_LIGHT;
}
