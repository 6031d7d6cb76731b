/* Named parameters, and the materials, textures and lights that take them. */
#include "api/scene_handle.h"

#include "scene/media.h"
#include "util/memory.h"

#include <stdlib.h>

struct tracer_light {
    Handle handle;
    LightDesc desc;
};

static int find_keyword(KeywordTable table, const char *keyword, const char *label, Error *error)
{
    if (!keyword) {
        error_set(error, "expected %s, found NULL", label);
        return -1;
    }
    return keyword_find(table, string_view_make(keyword), label, error ? error : &(Error){});
}

static bool convert_values(const Parameter *row, const tracer_parameter *input, double *values,
                           Error *error)
{
    if (row->keywords.count) {
        values[0] = find_keyword(row->keywords, input->keyword, row->range.description, error);
        return values[0] >= 0.0;
    }
    const size_t count = parameter_get_value_count(row);
    const NumberRange range =
        row->type == PARAMETER_FLAG ? (NumberRange){0.0, 1.0, "0 or 1"} : row->range;
    const bool is_integer = row->type == PARAMETER_INTEGER || row->type == PARAMETER_FLAG;
    if (input->value_count != count && input->value_count != 1)
        return error_set(error, "expected a value_count of %zu for %s, found %zu", count, row->name,
                         input->value_count);
    for (size_t i = 0; i < count; i++) {
        const double value = values[i] = input->values[i % input->value_count];
        if (!(value >= range.min && value <= range.max) || (is_integer && value != floor(value)))
            return error_set(error, "expected %s for %s, found %.9g", range.description, row->name,
                             value);
    }
    return true;
}

bool apply_parameters(const tracer_scene *scene, ParameterSet *set,
                      const tracer_parameter *parameters, size_t parameter_count, Error *error)
{
    if (parameter_count > 0 && !CHECK_NOT_NULL(parameters, error))
        return false;
    ParameterName names[2 * MAX_PARAMETERS];
    const KeywordTable table = {names, parameters_list_names(set, names), sizeof *names};
    for (size_t i = 0; i < parameter_count; i++) {
        const tracer_parameter *input = &parameters[i];
        const int row = find_keyword(table, input->name, "a parameter", error);
        if (row < 0)
            return false;
        const Parameter *parameter = names[row].parameter;
        double values[MAX_PARAMETER_VALUES];
        if (names[row].is_map != (input->texture != nullptr) &&
            (input->texture || input->value_count))
            return error_set(error, "expected %s for %s",
                             input->texture ? "no texture" : "a texture", input->name);
        if (input->texture && !handle_check_owner(scene, input->texture, input->name, error))
            return false;
        if (names[row].is_map)
            set->maps[parameter->slot] = input->texture ? input->texture->handle.index : 0;
        else if (convert_values(parameter, input, values, error))
            parameters_assign(set, parameter, values);
        else
            return false;
    }
    return true;
}

/* Returns the texels, for the caller to free. */
static Rgba8 *convert_pixels(const uint8_t *pixels, size_t pixel_count, int channel_count,
                             bool *has_transparency)
{
    Rgba8 *texels = array_allocate(pixel_count, sizeof *texels);
    const size_t step = channel_count > 1;
    for (size_t i = 0; texels && i < pixel_count; i++, pixels += channel_count) {
        const uint32_t alpha = channel_count == 4 ? pixels[3] : UINT8_MAX;
        texels[i] = pixels[0] | pixels[step] << 8 | pixels[2 * step] << 16 | alpha << 24;
        *has_transparency |= alpha < UINT8_MAX;
    }
    return texels;
}

static tracer_texture *add_texture(tracer_scene *scene, const TextureDesc *desc, Texture image,
                                   Error *error)
{
    const uint32_t index = scene_add_texture_desc(scene->scene, desc, image, error);
    return index ? handle_create(scene, HANDLE_TEXTURE, index, sizeof(tracer_texture), error)
                 : nullptr;
}

tracer_texture *tracer_scene_add_image_texture(tracer_scene *scene, const uint8_t *pixels,
                                               uint32_t width, uint32_t height, int channel_count,
                                               const tracer_parameter *parameters,
                                               size_t parameter_count, tracer_error *error)
{
    SCOPED_LOCK tracer_scene *locked = scene_handle_begin_edit(scene, error);
    TextureDesc desc = {};
    parameters_init(&desc.set, &TEXTURE_PARAMETERS, TEXTURE_IMAGE);
    if (!locked || !CHECK_NOT_NULL(pixels, error) || !check_image_size(width, height, error) ||
        !apply_parameters(scene, &desc.set, parameters, parameter_count, error))
        return nullptr;
    if (channel_count != 1 && channel_count != 3 && channel_count != 4) {
        error_set(error, "channel_count is %d; expected 1, 3 or 4", channel_count);
        return nullptr;
    }
    bool has_transparency = false;
    Texture image = {};
    Rgba8 *texels =
        convert_pixels(pixels, (size_t)width * height, channel_count, &has_transparency);
    const bool ok = texels ? scene_add_image(scene->scene, texels, width, height, &image, error)
                           : error_set_out_of_memory(error);
    free(texels);
    image.channel = has_transparency ? CHANNEL_AUTO : CHANNEL_RED;
    return ok ? add_texture(scene, &desc, image, error) : nullptr;
}

tracer_texture *tracer_scene_add_procedural_texture(tracer_scene *scene, const char *kind,
                                                    const tracer_parameter *parameters,
                                                    size_t parameter_count, tracer_error *error)
{
    SCOPED_LOCK tracer_scene *locked = scene_handle_begin_edit(scene, error);
    const int row =
        locked ? find_keyword(TEXTURE_PARAMETERS.kinds, kind, "a kind of texture", error) : -1;
    if (row == TEXTURE_IMAGE || row == TEXTURE_GRID) {
        error_set(error, "the kind %s is not procedural; use tracer_scene_add_%s_texture", kind,
                  kind);
        return nullptr;
    }
    if (row < 0)
        return nullptr;
    TextureDesc desc = {};
    parameters_init(&desc.set, &TEXTURE_PARAMETERS, (uint32_t)row);
    return apply_parameters(scene, &desc.set, parameters, parameter_count, error)
               ? add_texture(scene, &desc, (Texture){}, error)
               : nullptr;
}

tracer_texture *tracer_scene_add_grid_texture(tracer_scene *scene, const float *densities,
                                              const uint32_t size[3], const double transform[12],
                                              tracer_error *error)
{
    SCOPED_LOCK tracer_scene *locked = scene_handle_begin_edit(scene, error);
    Transform to_scene = transform_identity();
    if (!locked || !CHECK_NOT_NULL(densities, error) || !CHECK_NOT_NULL(size, error) ||
        (transform && !transform_from_matrix(transform, &to_scene, error)))
        return nullptr;
    const uint32_t index = scene_add_grid(scene->scene, densities, size, &to_scene, error);
    return index ? handle_create(scene, HANDLE_TEXTURE, index, sizeof(tracer_texture), error)
                 : nullptr;
}

static tracer_material *add_material(tracer_scene *scene, MaterialDesc *desc,
                                     const tracer_parameter *parameters, size_t parameter_count,
                                     Error *error)
{
    return apply_parameters(scene, &desc->set, parameters, parameter_count, error) &&
                   scene_add_material_desc(scene->scene, desc, error)
               ? handle_create(scene, HANDLE_MATERIAL, (uint32_t)scene->scene->desc_count - 1,
                               sizeof(tracer_material), error)
               : nullptr;
}

tracer_material *tracer_scene_add_material(tracer_scene *scene, const char *kind,
                                           const tracer_parameter *parameters,
                                           size_t parameter_count, tracer_error *error)
{
    SCOPED_LOCK tracer_scene *locked = scene_handle_begin_edit(scene, error);
    const int row =
        locked ? find_keyword(MATERIAL_PARAMETERS.kinds, kind, "a kind of material", error) : -1;
    if (row == MATERIAL_MIX)
        error_set(error, "a mix needs two materials; use tracer_scene_add_mix_material");
    if (row < 0 || row == MATERIAL_MIX)
        return nullptr;
    MaterialDesc desc = material_desc_make((MaterialKind)row);
    return add_material(scene, &desc, parameters, parameter_count, error);
}

tracer_material *tracer_scene_add_mix_material(tracer_scene *scene, const tracer_material *first,
                                               const tracer_material *second,
                                               const tracer_parameter *parameters,
                                               size_t parameter_count, tracer_error *error)
{
    SCOPED_LOCK tracer_scene *locked = scene_handle_begin_edit(scene, error);
    if (!locked || !handle_check_owner(scene, first, "first", error) ||
        !handle_check_owner(scene, second, "second", error))
        return nullptr;
    MaterialDesc desc = material_desc_make(MATERIAL_MIX);
    uint32_t *indices = desc.params.extension.mix_materials;
    indices[0] = scene->scene->material_descs[first->handle.index].index;
    indices[1] = scene->scene->material_descs[second->handle.index].index;
    return add_material(scene, &desc, parameters, parameter_count, error);
}

tracer_material *tracer_scene_find_material(tracer_scene *scene, const char *name,
                                            tracer_error *error)
{
    SCOPED_LOCK tracer_scene *locked = scene_handle_begin_edit(scene, error);
    const Symbol *symbol =
        locked ? find_defined_name(&scene->scene->material_names, name, "a material", error)
               : nullptr;
    if (!symbol)
        return nullptr;
    uint32_t index = 0;
    while (scene->scene->material_descs[index].index != symbol->value)
        index++;
    return handle_find_or_create(scene, HANDLE_MATERIAL, index, error);
}

bool tracer_material_set_parameters(tracer_material *material, const tracer_parameter *parameters,
                                    size_t parameter_count, tracer_error *error)
{
    SCOPED_LOCK tracer_scene *scene = handle_begin_edit(material, "material", error);
    if (!scene)
        return false;
    MaterialDesc *stored = &scene->scene->material_descs[material->handle.index], desc = *stored;
    if (!apply_parameters(scene, &desc.set, parameters, parameter_count, error) ||
        !scene_set_material_desc(scene->scene, &desc, error))
        return false;
    *stored = desc;
    return true;
}

static bool set_light(tracer_light *light, const tracer_parameter *parameters,
                      size_t parameter_count, Error *error)
{
    tracer_scene *scene = light->handle.owner;
    LightDesc desc = light->desc;
    if (!apply_parameters(scene, &desc.set, parameters, parameter_count, error) ||
        !scene_set_light_desc(scene->scene, &desc, error))
        return false;
    light->desc = desc;
    return true;
}

tracer_light *tracer_scene_add_light(tracer_scene *scene, const char *kind,
                                     const tracer_parameter *parameters, size_t parameter_count,
                                     tracer_error *error)
{
    SCOPED_LOCK tracer_scene *locked = scene_handle_begin_edit(scene, error);
    const int row = locked && (!scene->scene->objects.is_open ||
                               error_set(error, "a light cannot be part of an object"))
                        ? find_keyword(LIGHT_PARAMETERS.kinds, kind, "a kind of light", error)
                        : -1;
    tracer_light *light =
        row < 0 ? nullptr : handle_create(scene, HANDLE_LIGHT, 0, sizeof *light, error);
    if (!light)
        return nullptr;
    parameters_init(&light->desc.set, &LIGHT_PARAMETERS, (uint32_t)row);
    if (!set_light(light, parameters, parameter_count, error))
        return handle_discard_last(scene);
    scene_handle_revert_defaults(scene);
    scene->has_lighting = true;
    return light;
}

bool tracer_light_set_parameters(tracer_light *light, const tracer_parameter *parameters,
                                 size_t parameter_count, tracer_error *error)
{
    SCOPED_LOCK tracer_scene *scene = handle_begin_edit(light, "light", error);
    return scene && set_light(light, parameters, parameter_count, error);
}
