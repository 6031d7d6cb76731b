#include "import/models/gltf_file.h"

#include <float.h>

enum { GL_NEAREST = 9728, GL_CLAMP_TO_EDGE = 33071, GL_MIRRORED_REPEAT = 33648 };

/* The largest alpha that still enables the alpha test, so that vertex alpha takes effect. */
#define NEARLY_OPAQUE (1.0f - FLT_EPSILON)

size_t gltf_get_material_count(const Importer *importer)
{
    return json_array_size(json_object_get(importer->gltf->root, "materials"));
}

size_t gltf_get_material_index(const Importer *importer, const struct aiMesh *mesh)
{
    return json_to_size(json_object_get(gltf_get_primitive(importer, mesh), "material"),
                        gltf_get_material_count(importer));
}

static uint32_t get_wrap_mode(const json_t *sampler, const char *key)
{
    double mode = json_get_number(sampler, key, 0.0);
    return mode == GL_CLAMP_TO_EDGE     ? WRAP_CLAMP
           : mode == GL_MIRRORED_REPEAT ? WRAP_MIRROR
                                        : WRAP_REPEAT;
}

/* glTF scales, rotates and then offsets UVs whose v axis points down; ours points up. */
static void read_texture_transform(const json_t *uv_transform, Texture *sampler)
{
    double angle = json_get_number(uv_transform, "rotation", 0.0), c = cos(angle), s = sin(angle);
    double scale_u = json_get_component(uv_transform, "scale", 0, 1.0);
    double scale_v = json_get_component(uv_transform, "scale", 1, 1.0);
    double offset_u = json_get_component(uv_transform, "offset", 0, 0.0);
    double offset_v = json_get_component(uv_transform, "offset", 1, 0.0);
    sampler->u_transform =
        vec3d_to_float((Vec3d){c * scale_u, -s * scale_v, offset_u + s * scale_v});
    sampler->v_transform =
        vec3d_to_float((Vec3d){s * scale_u, c * scale_v, 1.0 - offset_v - c * scale_v});
}

typedef struct MapSource {
    const json_t *parent;
    const char *key;
    uint32_t channel;
} MapSource;

/* A mesh retains one UV set: the one used by its material's first map. */
static bool read_maps(Importer *importer, const struct aiMesh *mesh,
                      const MapSource sources[TEXTURE_SLOT_COUNT], ImportedMaterial *material)
{
    const json_t *root = importer->gltf->root;
    bool has_uv_set = false;
    for (int slot = 0; slot < TEXTURE_SLOT_COUNT; slot++) {
        const json_t *texture_info = json_object_get(sources[slot].parent, sources[slot].key);
        if (!texture_info)
            continue;
        const json_t *uv_transform = json_get_extension(texture_info, "KHR_texture_transform");
        size_t uv_set = json_to_size(json_object_get(uv_transform, "texCoord"),
                                     json_to_size(json_object_get(texture_info, "texCoord"), 0));
        if (uv_set >= AI_MAX_NUMBER_OF_TEXTURECOORDS || !mesh->mTextureCoords[uv_set] ||
            (has_uv_set && uv_set != material->uv_set)) {
            IMPORT_WARN(importer, "a %s that needs TEXCOORD_%zu is ignored", sources[slot].key,
                        uv_set);
            continue;
        }
        has_uv_set = true;
        material->uv_set = (uint32_t)uv_set;
        const json_t *texture =
            json_get_item(root, "textures", json_object_get(texture_info, "index"));
        const json_t *sampler =
            json_get_item(root, "samplers", json_object_get(texture, "sampler"));
        ImportedMap *map = &material->maps[slot];
        map->sampler = make_default_sampler(slot, sources[slot].channel);
        map->sampler.wrap[0] = get_wrap_mode(sampler, "wrapS");
        map->sampler.wrap[1] = get_wrap_mode(sampler, "wrapT");
        map->sampler.filter_nearest = json_get_number(sampler, "magFilter", 0.0) == GL_NEAREST;
        read_texture_transform(uv_transform, &map->sampler);
        if (!gltf_register_image(importer, json_object_get(texture, "source"), &map->image))
            return false;
    }
    return true;
}

/* Returns whether the material uses alpha. */
static bool read_alpha(const json_t *source, double alpha, bool has_vertex_colors,
                       ImportedMaterial *material)
{
    MaterialParams *params = &material->desc.params;
    const char *mode = json_get_string(source, "alphaMode");
    if (strcmp(mode, "MASK") == 0)
        params->alpha_cutoff = (float)fmax(json_get_number(source, "alphaCutoff", 0.5), 0.0);
    if (params->alpha_cutoff == 0.0f && strcmp(mode, "BLEND") != 0)
        return false;
    imported_material_set(material, "alpha", alpha);
    if (has_vertex_colors && params->alpha == 1.0f) {
        params->alpha = NEARLY_OPAQUE;
        params->alpha_cutoff *= NEARLY_OPAQUE;
    }
    return true;
}

static void read_volume(const Importer *importer, const json_t *volume, ImportedMaterial *material)
{
    if (json_object_get(volume, "thicknessTexture"))
        IMPORT_WARN(importer, "thickness maps are ignored; the geometry determines the thickness");
    material->desc.base.is_solid = json_get_number(volume, "thicknessFactor", 0.0) > 0.0;
    double distance = transform_length(&importer->options->transform,
                                       json_get_number(volume, "attenuationDistance", 0.0));
    if (!material->desc.base.is_solid || !(distance > 0.0))
        return;
    Vec3d transmittance =
        vec3d_max(json_get_color(volume, "attenuationColor", 1.0), (Vec3d){1e-6, 1e-6, 1e-6});
    material->desc.params.absorption = sanitize_radiance(
        vec3d_scale((Vec3d){log(transmittance.x), log(transmittance.y), log(transmittance.z)},
                    -1.0 / distance));
}

static void read_emission(const json_t *source, ImportedMaterial *material)
{
    double strength = json_get_number(json_get_extension(source, "KHR_materials_emissive_strength"),
                                      "emissiveStrength", 1.0);
    imported_material_set_color(
        material, "emission", vec3d_scale(json_get_color(source, "emissiveFactor", 0.0), strength));
    if (vec3_sum(material->desc.params.emission) > 0.0f)
        material->desc.base.emitting_sides =
            json_is_true(json_object_get(source, "doubleSided")) ? 2 : 1;
}

typedef struct ExtensionProperty {
    const char *extension, *parameter, *key;
    double default_value;
    const char *texture_key; /* nullptr for none */
    uint32_t channel;
} ExtensionProperty;

static const ExtensionProperty EXTENSION_PROPERTIES[] = {
    {"KHR_materials_specular", "specular", "specularFactor", 1.0, "specularTexture", CHANNEL_ALPHA},
    {"KHR_materials_specular", "specular_color", "specularColorFactor", 1.0, "specularColorTexture",
     CHANNEL_RED},
    {"KHR_materials_sheen", "sheen_color", "sheenColorFactor", 0.0, "sheenColorTexture",
     CHANNEL_RED},
    {"KHR_materials_sheen", "sheen_roughness", "sheenRoughnessFactor", 0.0, "sheenRoughnessTexture",
     CHANNEL_ALPHA},
    {"KHR_materials_anisotropy", "anisotropy", "anisotropyStrength", 0.0, "anisotropyTexture",
     CHANNEL_RED},
    {"KHR_materials_iridescence", "iridescence", "iridescenceFactor", 0.0, "iridescenceTexture",
     CHANNEL_RED},
    {"KHR_materials_iridescence", "iridescence_ior", "iridescenceIor", .default_value = 1.3},
    {"KHR_materials_iridescence", "iridescence_thickness", "iridescenceThicknessMaximum", 400.0,
     "iridescenceThicknessTexture", CHANNEL_GREEN},
    {"KHR_materials_iridescence", "iridescence_min_thickness", "iridescenceThicknessMinimum",
     .default_value = 100.0},
    {"KHR_materials_diffuse_transmission", "diffuse_transmission", "diffuseTransmissionFactor", 0.0,
     "diffuseTransmissionTexture", CHANNEL_ALPHA},
    {"KHR_materials_diffuse_transmission", "diffuse_transmission_color",
     "diffuseTransmissionColorFactor", 1.0, "diffuseTransmissionColorTexture", CHANNEL_RED},
    {"KHR_materials_dispersion", "dispersion", "dispersion", .default_value = 0.0},
};

static void read_extensions(const json_t *source, ImportedMaterial *material,
                            MapSource maps[TEXTURE_SLOT_COUNT])
{
    for (size_t i = 0; i < TR_COUNT_OF(EXTENSION_PROPERTIES); i++) {
        const ExtensionProperty *property = &EXTENSION_PROPERTIES[i];
        const json_t *extension = json_get_extension(source, property->extension);
        const Parameter *parameter = parameters_find(&material->desc.set, property->parameter);
        if (parameter_get_value_count(parameter) == 3)
            imported_material_set_color(
                material, property->parameter,
                json_get_color(extension, property->key, property->default_value));
        else
            imported_material_set(
                material, property->parameter,
                json_get_number(extension, property->key, property->default_value));
        if (property->texture_key)
            maps[parameter->slot] =
                (MapSource){extension, property->texture_key, property->channel};
    }
    const json_t *coat = json_get_extension(source, "KHR_materials_clearcoat");
    maps[SLOT_COAT_NORMAL] = (MapSource){coat, "clearcoatNormalTexture", CHANNEL_RED};
    imported_material_set(
        material, "coat_normal_strength",
        json_get_number(json_object_get(coat, "clearcoatNormalTexture"), "scale", 1.0));
    const double radians = json_get_number(json_get_extension(source, "KHR_materials_anisotropy"),
                                           "anisotropyRotation", 0.0);
    imported_material_set(material, "anisotropy_rotation", fmod(radians * (180.0 / M_PI), 360.0));
    material->desc.params.extension.is_unlit =
        json_get_extension(source, "KHR_materials_unlit") != nullptr;
}

bool gltf_import_material(Importer *importer, const struct aiMesh *mesh, ImportedMaterial *material)
{
    const json_t *source = json_array_get(json_object_get(importer->gltf->root, "materials"),
                                          gltf_get_material_index(importer, mesh));
    if (!source) {
        *material = imported_material_make_default(mesh->mColors[0] != nullptr);
        return true;
    }
    const json_t *pbr = json_object_get(source, "pbrMetallicRoughness");
    const json_t *coat = json_get_extension(source, "KHR_materials_clearcoat");
    const json_t *transmission = json_get_extension(source, "KHR_materials_transmission");

    const bool has_extensions = !importer->scene->is_read_as_0_1;
    *material = imported_material_make(
        has_extensions || !json_get_extension(source, "KHR_materials_unlit") ? MATERIAL_PBR
                                                                             : MATERIAL_LAMBERTIAN);
    MaterialParams *params = &material->desc.params;
    imported_material_set_color(material, "color", json_get_color(pbr, "baseColorFactor", 1.0));
    double ior = json_get_number(json_get_extension(source, "KHR_materials_ior"), "ior", 1.5);
    material->desc.base.ior = (float)(ior >= 1.0 ? fmin(ior, 10.0) : 10.0); /* 0 means infinity */
    imported_material_set(material, "metallic", json_get_number(pbr, "metallicFactor", 1.0));
    imported_material_set(material, "roughness", json_get_number(pbr, "roughnessFactor", 1.0));
    imported_material_set(material, "transmission",
                          json_get_number(transmission, "transmissionFactor", 0.0));
    imported_material_set(material, "coat", json_get_number(coat, "clearcoatFactor", 0.0));
    imported_material_set(material, "coat_roughness",
                          json_get_number(coat, "clearcoatRoughnessFactor", 0.0));
    params->normal_strength =
        (float)json_get_number(json_object_get(source, "normalTexture"), "scale", 1.0);
    read_volume(importer, json_get_extension(source, "KHR_materials_volume"), material);
    read_emission(source, material);
    bool uses_alpha = read_alpha(source, json_get_component(pbr, "baseColorFactor", 3, 1.0),
                                 mesh->mColors[0] != nullptr, material);

    MapSource maps[TEXTURE_SLOT_COUNT] = {
        [SLOT_COLOR] = {pbr, "baseColorTexture", CHANNEL_RED},
        [SLOT_EMISSION] = {material->desc.base.emitting_sides ? source : nullptr, "emissiveTexture",
                           CHANNEL_RED},
        [SLOT_NORMAL] = {source, "normalTexture", CHANNEL_RED},
        [SLOT_ALPHA] = {uses_alpha ? pbr : nullptr, "baseColorTexture", CHANNEL_ALPHA},
        [SLOT_METALLIC] = {params->metallic > 0 ? pbr : nullptr, "metallicRoughnessTexture",
                           CHANNEL_BLUE},
        [SLOT_ROUGHNESS] = {pbr, "metallicRoughnessTexture", CHANNEL_GREEN},
        [SLOT_TRANSMISSION] = {transmission, "transmissionTexture", CHANNEL_RED},
        [SLOT_COAT] = {coat, "clearcoatTexture", CHANNEL_RED},
        [SLOT_COAT_ROUGHNESS] = {coat, "clearcoatRoughnessTexture", CHANNEL_GREEN},
    };
    if (has_extensions)
        read_extensions(source, material, maps);
    return read_maps(importer, mesh, maps, material);
}
