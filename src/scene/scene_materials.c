/* A scene's materials, textures and lights. */
#include "scene/scene.h"

#include "scene/material_extensions.h"
#include "util/arrays.h"
#include "util/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_WARNING_BYTES = 4096 };

bool scene_add_material(Scene *scene, Material material, Error *error)
{
    if (scene->material_count == SCENE_MAX_SHAPES)
        return error_set(error, "a scene may have at most %d materials", SCENE_MAX_SHAPES);
    scene->dirty_flags |= DIRTY_MATERIALS;
    return ARRAY_APPEND(scene->materials, scene->material_count, scene->material_capacity,
                        material) ||
           error_set_out_of_memory(error);
}

static bool needs_params(Material material, const MaterialParams *params)
{
    bool has_map = false;
    for (int slot = 0; slot < TEXTURE_SLOT_COUNT; slot++)
        has_map |= params->textures[slot] != 0;
    return has_map || params->extension.flags || material.kind == MATERIAL_PBR ||
           params->alpha < 1.0f ||
           vec3_max_component(vec3_max(params->emission, params->absorption)) > 0.0f;
}

bool scene_add_material_with_params(Scene *scene, Material material, const MaterialParams *input,
                                    Error *error)
{
    MaterialParams resolved = *input, *params = &resolved;
    if (!material_resolve_extension(scene, scene->material_count, &material, params, error))
        return false;
    if (!needs_params(material, params))
        return scene_add_material(scene, material, error);
    material.params_index = (uint32_t)scene->params_count + 1;
    return (ARRAY_APPEND(scene->material_params, scene->params_count, scene->params_capacity,
                         *params) ||
            error_set_out_of_memory(error)) &&
           scene_add_material(scene, material, error);
}

bool scene_material_allows_large_sphere(const Scene *scene, uint32_t index)
{
    const Material *material = &scene->materials[index];
    return !material->emitting_sides &&
           !(material->params_index && !scene->is_read_as_0_1 &&
             material_has_cutout(&scene->material_params[material->params_index - 1]));
}

bool scene_set_material(Scene *scene, uint32_t index, Material material,
                        const MaterialParams *input, Error *error)
{
    Material *previous = &scene->materials[index];
    const bool allowed_large_sphere = scene_material_allows_large_sphere(scene, index);
    MaterialParams resolved = *input, *params = &resolved;
    if (!material_resolve_extension(scene, index, &material, params, error))
        return false;
    if ((material.kind == MATERIAL_MEDIUM) != (previous->kind == MATERIAL_MEDIUM))
        return error_set(error, "a material cannot change to or from a medium");
    const bool has_params = needs_params(material, params);
    material.params_index = has_params ? previous->params_index : 0;
    if (material.params_index) {
        scene->material_params[material.params_index - 1] = *params;
    } else if (has_params) {
        if (!ARRAY_APPEND(scene->material_params, scene->params_count, scene->params_capacity,
                          *params))
            return error_set_out_of_memory(error);
        material.params_index = (uint32_t)scene->params_count;
    }
    for (SceneVolume *volume = scene->volumes; volume < scene->volumes + scene->volume_count;
         volume++)
        volume->density = volume->material == index ? material.density : volume->density;

    const bool is_emissive = material.emitting_sides > 0,
               was_emissive = previous->emitting_sides > 0;
    scene->dirty_flags |= DIRTY_MATERIALS | (is_emissive || was_emissive ? DIRTY_LIGHTS : 0);

    *previous = material;

    /* A sphere may become or cease to be a LargeSphere. */
    const bool allows_large_sphere = scene_material_allows_large_sphere(scene, index);
    const ShapeGroup *root = &scene->root_group;
    for (size_t i = 0; allows_large_sphere != allowed_large_sphere && i < root->sphere_count; i++)
        if (root->spheres[i].material == index &&
            root->spheres[i].radius > scene->commit.view_distance)
            scene->dirty_flags |= DIRTY_TOPOLOGY;
    return true;
}

void scene_set_environment(Scene *scene, Environment environment)
{
    free(scene->environment.texels);
    scene->environment = environment;
    scene->has_sky_sun = false;
    scene->dirty_flags |= DIRTY_ENVIRONMENT | DIRTY_LIGHTS;
}

uint32_t scene_add_texture(Scene *scene, Texture texture, Error *error)
{
    scene->dirty_flags |= DIRTY_MATERIALS;
    bool appended =
        ARRAY_APPEND(scene->textures, scene->texture_count, scene->texture_capacity, texture) ||
        error_set_out_of_memory(error);
    return appended ? (uint32_t)scene->texture_count : 0;
}

bool scene_add_image(Scene *scene, const Rgba8 *texels, uint32_t width, uint32_t height,
                     Texture *image, Error *error)
{
    return scene_add_image_with_format(scene, texels, TEXELS_8_BIT, width, height, image, error);
}

bool scene_add_image_with_format(Scene *scene, const void *texels, TexelFormat format,
                                 uint32_t width, uint32_t height, Texture *image, Error *error)
{
    format = scene->is_read_as_0_1 && format == TEXELS_16_BIT ? TEXELS_8_BIT : format;
    size_t count = (size_t)width * height * texel_format_count_words(format),
           total = scene->texel_count + count;
    if (total > UINT32_MAX)
        return error_set(error, "a scene's images may take at most 16 GiB together");
    Rgba8 *new_texels = realloc(scene->texels, total * sizeof *new_texels);
    if (!new_texels)
        return error_set_out_of_memory(error);
    array_prefer_huge_pages(new_texels, total * sizeof *new_texels);
    memcpy(new_texels + scene->texel_count, texels, count * sizeof *new_texels);
    *image = (Texture){.kind = TEXTURE_IMAGE,
                       .first_texel = (uint32_t)scene->texel_count,
                       .width = width,
                       .height = height,
                       .u_transform = {1.0f, 0.0f, 0.0f},
                       .v_transform = {0.0f, 1.0f, 0.0f},
                       .format = format,
                       .max_value = 1.0f};
    for (size_t i = 0; format == TEXELS_FLOAT && i < count; i++)
        image->max_value = max_float(image->max_value, ((const float *)texels)[i]);
    scene->texels = new_texels;
    scene->texel_count = total;
    scene->dirty_flags |= DIRTY_TEXELS;
    return true;
}

static bool check_sun_count(const Scene *scene, Error *error)
{
    return scene->sun_count + scene->has_sky_sun < SCENE_MAX_SUNS ||
           error_set(error, "a scene may have at most %d suns", SCENE_MAX_SUNS);
}

bool scene_add_sun(Scene *scene, Sun sun, Error *error)
{
    if (!check_sun_count(scene, error))
        return false;
    scene->suns[scene->sun_count++] = sun;
    scene->dirty_flags |= DIRTY_LIGHTS;
    return true;
}

bool scene_set_sky_sun(Scene *scene, Sun sun, Error *error)
{
    scene->sky_sun = sun;
    scene->has_sky_sun = check_sun_count(scene, error);
    return scene->has_sky_sun;
}

bool scene_add_point_light(Scene *scene, ScenePointLight light, Error *error)
{
    if (!scene_check_bounds((Aabb3d){light.position, light.position}, "light", error))
        return false;
    scene->dirty_flags |= DIRTY_LIGHTS;
    return ARRAY_APPEND(scene->point_lights, scene->point_light_count, scene->point_light_capacity,
                        light) ||
           error_set_out_of_memory(error);
}

void scene_add_warning(Scene *scene, const char *format, ...)
{
    char line[sizeof(Error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    escape_control_bytes(line, sizeof line);
    const char *previous = scene->warnings ? scene->warnings : "";
    size_t length = strlen(previous);
    char *warnings = nullptr;
    if (length > MAX_WARNING_BYTES || strstr(previous, line) ||
        asprintf(&warnings, "%s%s\n%s", previous, line,
                 length + strlen(line) >= MAX_WARNING_BYTES ? "(further warnings are omitted)\n"
                                                            : "") < 0)
        return;
    free(scene->warnings);
    scene->warnings = warnings;
}

bool scene_add_source(Scene *scene, const char *path, Error *error)
{
    size_t length = scene->sources_length + strlen(path) + 1;
    if (length >= scene->sources_capacity) {
        char *sources = realloc(scene->sources, 2 * length);
        if (!sources)
            return error_set_out_of_memory(error);
        scene->sources = sources;
        scene->sources_capacity = 2 * length;
    }
    stpcpy(stpcpy(scene->sources + scene->sources_length, path), "\n");
    scene->sources_length = length;
    return true;
}
