#include "scene/material_extensions.h"

enum { MAX_MIX_DEPTH = 16 };

static bool resolve_mix(const Scene *scene, size_t index, MaterialExtension *extension,
                        Error *error)
{
    extension->mix_depth = 1;
    for (int i = 0; i < 2; i++) {
        if (extension->mix_materials[i] >= index)
            return error_set(error, "expected a mix of materials that were added before it");
        const Material *part = &scene->materials[extension->mix_materials[i]];
        if (part->kind == MATERIAL_LIGHT || part->kind == MATERIAL_MEDIUM)
            return error_set(error, "expected a mix of surfaces that scatter light, found a %s",
                             part->kind == MATERIAL_LIGHT ? "light" : "medium");
        if (part->params_index)
            extension->mix_depth =
                max_u32(extension->mix_depth,
                        scene->material_params[part->params_index - 1].extension.mix_depth + 1);
    }
    return extension->mix_depth <= MAX_MIX_DEPTH ||
           error_set(error, "expected mixes nested at most %d deep", MAX_MIX_DEPTH);
}

bool material_needs_layered_bsdf(const MaterialParams *params)
{
    const MaterialExtension *extension = &params->extension;
    const Vec3 tint = extension->specular_color;
    return extension->model != MODEL_PRINCIPLED || extension->distribution != DISTRIBUTION_GGX ||
           extension->is_single_scattering || extension->roughness_v >= 0.0f ||
           extension->roughness_exponent != 2.0f || extension->anisotropy > 0.0f ||
           extension->specular != 1.0f || tint.x != 1.0f || tint.y != 1.0f || tint.z != 1.0f ||
           params->textures[SLOT_SPECULAR] || params->textures[SLOT_SPECULAR_COLOR] ||
           vec3_sum(extension->sheen_color) > 0.0f || extension->iridescence > 0.0f ||
           extension->diffuse_transmission > 0.0f || vec3_sum(extension->transmittance) > 0.0f ||
           (params->coat > 0.0f && params->textures[SLOT_COAT_NORMAL]);
}

static uint32_t compute_flags(const Material *material, const MaterialParams *params)
{
    const MaterialExtension *extension = &params->extension;
    if (extension->model == MODEL_MIX)
        return EXTENSION_MIX;
    if (extension->is_unlit)
        return EXTENSION_UNLIT;
    const bool has_bump = params->textures[SLOT_BUMP] && extension->bump_height != 0.0f,
               is_layered = material->kind == MATERIAL_PBR && material_needs_layered_bsdf(params),
               is_translucent =
                   extension->model == MODEL_TRANSLUCENT || extension->diffuse_transmission > 0.0f,
               has_table =
                   extension->model == MODEL_PLASTIC || vec3_sum(extension->sheen_color) > 0.0f;
    return (is_layered ? EXTENSION_BSDF : 0) | (has_bump ? EXTENSION_BUMP : 0) |
           (extension->dispersion > 0.0f && material_has_interior(*material) ? EXTENSION_DISPERSION
                                                                             : 0) |
           (is_translucent ? EXTENSION_DIFFUSE_TRANSMISSION : 0) |
           (has_table ? EXTENSION_LAYER_TABLE : 0);
}

bool material_resolve_extension(const Scene *scene, size_t index, Material *material,
                                MaterialParams *params, Error *error)
{
    MaterialExtension *extension = &params->extension;
    if (material->kind == MATERIAL_CONDUCTOR)
        extension->model = MODEL_CONDUCTOR;
    else if (material->kind == MATERIAL_PLASTIC)
        extension->model = MODEL_PLASTIC;
    else if (material->kind == MATERIAL_MIX)
        extension->model = MODEL_MIX;
    else if (material->kind == MATERIAL_LAMBERTIAN && vec3_sum(extension->transmittance) > 0.0f)
        extension->model = MODEL_TRANSLUCENT;
    if (extension->model != MODEL_PRINCIPLED)
        material->kind = extension->model == MODEL_MIX ? MATERIAL_LAMBERTIAN : MATERIAL_PBR;
    if (extension->is_unlit) {
        material->kind = MATERIAL_LAMBERTIAN;
        material->emitting_sides = 0;
    }
    extension->flags = compute_flags(material, params);
    if (extension->flags & EXTENSION_DISPERSION)
        extension->relative_dispersion =
            (material->ior - 1.0f) / material->ior * extension->dispersion / 20.0f;
    return extension->model != MODEL_MIX || resolve_mix(scene, index, extension, error);
}

void flatten_material_extensions(FlatScene *flat, const uint32_t *material_indices)
{
    flat->layer_table_count = 0;
    for (uint32_t i = 0; i < flat->material_params_count; i++) {
        MaterialExtension *extension = &flat->material_params[i].extension;
        if (extension->flags & EXTENSION_LAYER_TABLE)
            extension->table_index = flat->layer_table_count++;
        for (int k = 0; k < 2 && extension->model == MODEL_MIX; k++)
            extension->mix_materials[k] = material_indices[extension->mix_materials[k]];
    }
}
