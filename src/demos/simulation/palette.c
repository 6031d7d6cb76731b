#include "demos/simulation/palette.h"

#include "scene/color_maps.h"

static float get_bin_center(uint32_t bin, uint32_t bin_count)
{
    return ((float)(bin % bin_count) + 0.5f) / (float)bin_count;
}

static Vec3 get_bin_direction(uint32_t bin)
{
    Vec3 center = vec3_make(get_bin_center(bin, HEADING_STEPS),
                            get_bin_center(bin / HEADING_STEPS, HEADING_STEPS),
                            get_bin_center(bin / (HEADING_STEPS * HEADING_STEPS), HEADING_STEPS));
    return vec3_normalize(vec3_sub(center, vec3_splat(0.5f)));
}

bool palette_add_materials(Scene *scene, uint32_t base, BodyStyle *style, Error *error)
{
    if (style->coloring == COLOR_BY_MATERIAL)
        return true;
    Material material = scene->materials[base];
    if (material.kind == MATERIAL_DIELECTRIC)
        return error_set(
            error,
            "a dielectric has no diffuse color; to use color, give the bodies another material");
    float power = vec3_sum(material.color);
    bool by_speed = style->coloring == COLOR_BY_SPEED;
    style->first_material = (uint32_t)scene->material_count;
    for (uint32_t i = 0; i < (by_speed ? SPEED_PALETTE_SIZE : HEADING_PALETTE_SIZE); i++) {
        Vec3 hue = by_speed ? color_map_eval_heat(get_bin_center(i, SPEED_PALETTE_SIZE))
                            : color_from_direction(get_bin_direction(i));
        material.color = material.kind == MATERIAL_LIGHT ? color_scale_to_sum(hue, power) : hue;
        if (!scene_add_material(scene, material, error))
            return false;
    }
    return true;
}
