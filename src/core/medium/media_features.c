#include "core/medium/media_features.h"

#include "core/medium/boundary.h"

static bool has_invisible_boundary(const FlatScene *scene)
{
    const uint32_t counts[SHAPE_KIND_COUNT] = {[SHAPE_SPHERE] = scene->sphere_count,
                                               [SHAPE_TRIANGLE] = scene->triangle_count,
                                               [SHAPE_QUAD] = scene->quad_count,
                                               [SHAPE_CYLINDER] = scene->cylinder_count,
                                               [SHAPE_LARGE_SPHERE] = scene->large_sphere_count};
    for (int kind = 0; kind < SHAPE_KIND_COUNT; kind++)
        for (uint32_t i = 0; i < counts[kind]; i++)
            if (shape_is_invisible_boundary(scene, shape_id_make(kind, i)))
                return true;
    return false;
}

void device_scene_classify_media(DeviceScene *world)
{
    const FlatScene *scene = &world->scene;
    bool has_subsurface = false, has_glass = false, has_medium_material = false;
    for (const Medium *medium = scene->media; medium < scene->media + scene->medium_count;
         medium++) {
        has_subsurface |= medium->is_subsurface != 0;
        has_glass |= material_has_interior(scene->materials[medium->material]);
        has_medium_material |= scene->materials[medium->material].kind == MATERIAL_MEDIUM;
    }
    world->has_medium_interiors =
        has_glass || (has_medium_material && has_invisible_boundary(scene));
    if (world->has_medium_interiors || has_subsurface || scene->exterior_medium)
        world->features |= FEATURE_MEDIA;
}
