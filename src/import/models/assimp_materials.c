#include "import/models/assimp_materials.h"

#include "import/file_formats.h"

#include <assimp/material.h>
#include <stdlib.h>

/* assimp's default diffuse color. */
#define ASSIMP_DEFAULT_GRAY 0.6f

static const struct {
    enum aiTextureType type;
    TextureSlot slot;
} supported_maps[] = {
    {aiTextureType_BASE_COLOR, SLOT_COLOR},
    {aiTextureType_DIFFUSE, SLOT_COLOR},
    {aiTextureType_EMISSIVE, SLOT_EMISSION},
    {aiTextureType_NORMALS, SLOT_NORMAL},
    {aiTextureType_HEIGHT, SLOT_NORMAL}, /* most exporters store the normal map here */
    {aiTextureType_OPACITY, SLOT_ALPHA},
    {aiTextureType_METALNESS, SLOT_METALLIC},
    {aiTextureType_DIFFUSE_ROUGHNESS, SLOT_ROUGHNESS},
};

static const struct {
    enum aiTextureType type;
    const char *name;
} unsupported_maps[] = {{aiTextureType_SPECULAR, "specular"},
                        {aiTextureType_SHININESS, "shininess"},
                        {aiTextureType_DISPLACEMENT, "displacement"},
                        {aiTextureType_REFLECTION, "reflection"}};

/* assimp's key macros expand to three arguments, so they come last. */
static float get_float_or(float default_value, const struct aiMaterial *source, const char *key,
                          unsigned type, unsigned index)
{
    ai_real value = 0;
    return aiGetMaterialFloatArray(source, key, type, index, &value, nullptr) == aiReturn_SUCCESS &&
                   isfinite(value)
               ? value
               : default_value;
}

static Vec3 get_color_or(float gray, const struct aiMaterial *source, const char *key,
                         unsigned type, unsigned index)
{
    struct aiColor4D color = {gray, gray, gray, 1.0f};
    aiGetMaterialColor(source, key, type, index, &color);
    return sanitize_radiance((Vec3d){color.r, color.g, color.b});
}

static const struct aiTexture *find_embedded_texture(const struct aiScene *ai_scene,
                                                     const char *file)
{
    for (unsigned i = 0; i < ai_scene->mNumTextures; i++)
        if (file[0] == '*' ? strtoul(file + 1, nullptr, 10) == i
                           : strcmp(ai_scene->mTextures[i]->mFilename.data, file) == 0)
            return ai_scene->mTextures[i];
    return nullptr;
}

static bool find_image(Importer *importer, const char *file, uint32_t *image)
{
    const struct aiTexture *embedded = find_embedded_texture(importer->ai_scene, file);
    if (embedded && embedded->mHeight > 0) {
        IMPORT_WARN(importer, "the uncompressed texture %s is ignored", file);
        return true;
    }
    const char *bytes = embedded ? (const char *)embedded->pcData : nullptr;
    *image = material_set_register_image(
        &importer->materials, file,
        (StringView){bytes, bytes ? bytes + embedded->mWidth : nullptr});
    return *image || error_set_out_of_memory(importer->error);
}

static uint32_t convert_wrap_mode(enum aiTextureMapMode mode)
{
    return mode == aiTextureMapMode_Wrap     ? WRAP_REPEAT
           : mode == aiTextureMapMode_Mirror ? WRAP_MIRROR
                                             : WRAP_CLAMP;
}

static void apply_map_options(const MtlMap *options, TextureSlot slot, ImportedMaterial *material)
{
    Texture *sampler = &material->maps[slot].sampler;
    sampler->u_transform = vec3d_to_float((Vec3d){options->scale[0], 0.0, options->offset[0]});
    sampler->v_transform = vec3d_to_float((Vec3d){0.0, options->scale[1], options->offset[1]});
    sampler->wrap[0] = sampler->wrap[1] = options->is_clamped ? WRAP_CLAMP : WRAP_REPEAT;
    if (slot == SLOT_NORMAL)
        material->desc.params.normal_strength = (float)options->strength;
}

static bool read_maps(Importer *importer, const struct aiMesh *mesh,
                      const struct aiMaterial *source, const char *material_name,
                      ImportedMaterial *material)
{
    for (size_t i = 0; i < TR_COUNT_OF(supported_maps); i++) {
        ImportedMap *map = &material->maps[supported_maps[i].slot];
        struct aiString texture_path;
        enum aiTextureMapMode modes[3] = {aiTextureMapMode_Wrap, aiTextureMapMode_Wrap};
        bool has_texture =
            aiGetMaterialTexture(source, supported_maps[i].type, 0, &texture_path, nullptr, nullptr,
                                 nullptr, nullptr, modes, nullptr) == aiReturn_SUCCESS;
        /* assimp drops the file name after an option with fewer than three numbers. */
        const MtlMap *options =
            mtl_library_find_map(&importer->library, material_name, supported_maps[i].type);
        if (map->image || !(has_texture || options))
            continue;
        const char *file = options ? options->file : texture_path.data;
        if (!mesh->mTextureCoords[0]) {
            IMPORT_WARN(importer, "%s is ignored on a mesh without texture coordinates", file);
            continue;
        }
        map->sampler = make_default_sampler(supported_maps[i].slot, CHANNEL_RED);
        map->sampler.wrap[0] = convert_wrap_mode(modes[0]);
        map->sampler.wrap[1] = convert_wrap_mode(modes[1]);
        if (options)
            apply_map_options(options, supported_maps[i].slot, material);
        if (!find_image(importer, file, &map->image))
            return false;
    }
    for (size_t i = 0; i < TR_COUNT_OF(unsupported_maps); i++)
        if (aiGetMaterialTextureCount(source, unsupported_maps[i].type) > 0)
            IMPORT_WARN(importer, "%s maps are ignored", unsupported_maps[i].name);
    return true;
}

/* Approximates a Phong specular lobe, or MTL's mirror and glass models, with our BSDFs. */
static void read_specular(const struct aiMaterial *source, ImportedMaterial *material)
{
    Material *base = &material->desc.base;
    MaterialParams *params = &material->desc.params;
    Vec3 specular =
        vec3_min(get_color_or(0.0f, source, AI_MATKEY_COLOR_SPECULAR), vec3_splat(1.0f));
    float exponent = fmaxf(get_float_or(0.0f, source, AI_MATKEY_SHININESS), 0.0f);
    float ior = get_float_or(1.0f, source, AI_MATKEY_REFRACTI);
    float illum_model = get_float_or(2.0f, source, "$mat.illum", 0, 0);
    float roughness = get_float_or(1.0f, source, AI_MATKEY_ROUGHNESS_FACTOR);
    base->ior = ior > 1.0f ? fminf(ior, 10.0f) : base->ior;
    imported_material_set(material, "metallic",
                          material->maps[SLOT_METALLIC].image
                              ? 1.0f
                              : get_float_or(0.0f, source, AI_MATKEY_METALLIC_FACTOR));
    imported_material_set(material, "roughness",
                          material->maps[SLOT_ROUGHNESS].image ? 1.0f
                          : roughness < 1.0f ? roughness
                                             : sqrtf(sqrtf(2.0f / (exponent + 2.0f))));
    if (illum_model == 6.0f || illum_model == 7.0f) {
        base->kind = MATERIAL_DIELECTRIC;
        base->color = vec3_splat(1.0f);
        params->roughness = 0.0f;
        params->alpha = 1.0f;
    } else if (vec3_max_component(specular) >
               fmaxf(0.2f, 10.0f * vec3_max_component(base->color))) {
        base->kind = MATERIAL_PBR;
        base->color = specular;
        params->metallic = 1.0f;
        params->roughness = illum_model == 3.0f || illum_model == 5.0f ? 0.0f : params->roughness;
    } else if ((vec3_max_component(specular) > 0.0f && exponent > 0.0f) ||
               params->metallic > 0.0f || roughness < 1.0f ||
               material->maps[SLOT_ROUGHNESS].image) {
        base->kind = MATERIAL_PBR;
    }
}

bool assimp_import_material(Importer *importer, const struct aiMesh *mesh,
                            ImportedMaterial *material)
{
    const struct aiMaterial *source = importer->ai_scene->mMaterials[mesh->mMaterialIndex];
    struct aiString name = {};
    aiGetMaterialString(source, AI_MATKEY_NAME, &name);
    if (strcmp(name.data, AI_DEFAULT_MATERIAL_NAME) == 0) {
        *material = imported_material_make_default(mesh->mColors[0] != nullptr);
        return true;
    }
    if (file_format_find(importer->options->path)->reader == READER_OBJ &&
        mtl_library_is_undefined(&importer->library, name.data))
        IMPORT_WARN(importer, "no material library defines \"%s\"", name.data);
    *material = imported_material_make(MATERIAL_LAMBERTIAN);
    if (!read_maps(importer, mesh, source, name.data, material))
        return false;
    Vec3 color = vec3_min(get_color_or(ASSIMP_DEFAULT_GRAY, source, AI_MATKEY_COLOR_DIFFUSE),
                          vec3_splat(1.0f));
    bool is_default_color =
        vec3_max_component(color) == 0.0f ||
        (color.x == ASSIMP_DEFAULT_GRAY && color.y == color.x && color.z == color.x);
    if (!is_default_color || !(material->maps[SLOT_COLOR].image || mesh->mColors[0]))
        material->desc.base.color = color;

    MaterialParams *params = &material->desc.params;
    params->emission = get_color_or(0.0f, source, AI_MATKEY_COLOR_EMISSIVE);
    if (material->maps[SLOT_EMISSION].image && vec3_max_component(params->emission) == 0.0f)
        params->emission = vec3_splat(1.0f);
    if (vec3_max_component(params->emission) > 0.0f)
        material->desc.base.emitting_sides =
            get_float_or(0.0f, source, AI_MATKEY_TWOSIDED) != 0.0f ? 2 : 1;
    imported_material_set(material, "alpha", get_float_or(1.0f, source, AI_MATKEY_OPACITY));
    read_specular(source, material);
    return true;
}

ImportedCamera assimp_find_camera(const Importer *importer, int camera_index)
{
    unsigned index = camera_index == MODEL_CAMERA_FIRST ? 0 : (unsigned)camera_index;
    if (index >= importer->ai_scene->mNumCameras)
        return (ImportedCamera){};
    const struct aiCamera *source = importer->ai_scene->mCameras[index];
    /* assimp 5.2 reports a FOV below one degree for an unnamed COLLADA camera. */
    if (source->mHorizontalFOV < RADIANS_PER_DEGREE && !(source->mOrthographicWidth > 0.0f)) {
        IMPORT_WARN(importer, "a camera with no usable field of view is ignored");
        return (ImportedCamera){};
    }
    double aspect = source->mAspect > 0.0f
                        ? source->mAspect
                        : (double)importer->scene->width / importer->scene->height;
    ImportedCamera camera = {.from = dvec3_from_assimp(source->mPosition),
                             .forward = dvec3_from_assimp(source->mLookAt),
                             .up = dvec3_from_assimp(source->mUp),
                             .fov = 2.0 * atan(tan(0.5 * source->mHorizontalFOV) / aspect),
                             .half_height = source->mOrthographicWidth / aspect};
    for (size_t i = 0; i < importer->node_count && !camera.node; i++)
        if (strcmp(importer->nodes[i].node->mName.data, source->mName.data) == 0)
            camera.node = &importer->nodes[i];
    return camera;
}
