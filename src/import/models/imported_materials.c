#include "import/models/imported_materials.h"

#include "util/arrays.h"

#include <stdlib.h>

ImportedMaterial imported_material_make(MaterialKind kind)
{
    ImportedMaterial material = {.desc = material_desc_make(kind)};
    material.desc.base.emitting_sides = 0;
    return material;
}

ImportedMaterial imported_material_make_default(bool has_vertex_colors)
{
    if (has_vertex_colors)
        return imported_material_make(MATERIAL_LAMBERTIAN);
    ImportedMaterial material = imported_material_make(MATERIAL_PBR);
    material.desc.base.color = vec3_make(0.7f, 0.38f, 0.2f);
    material.desc.params.roughness = 0.45f;
    return material;
}

Texture make_default_sampler(TextureSlot slot, uint32_t channel)
{
    return (Texture){.kind = TEXTURE_IMAGE,
                     .channel = channel,
                     .is_srgb = texture_slot_is_color(slot),
                     .u_transform = {1.0f, 0.0f, 0.0f},
                     .v_transform = {0.0f, 1.0f, 0.0f}};
}

void imported_material_set(ImportedMaterial *material, const char *name, double value)
{
    imported_material_set_color(material, name, (Vec3d){value, value, value});
}

void imported_material_set_color(ImportedMaterial *material, const char *name, Vec3d color)
{
    ParameterSet *set = &material->desc.set;
    parameters_assign(set, parameters_find(set, name), (const double[]){color.x, color.y, color.z});
}

Vec3 sanitize_radiance(Vec3d color)
{
    const NumberRange range = RADIANCE_RANGE;
    return vec3d_to_float(
        vec3d_min(vec3d_max(color, (Vec3d){}), (Vec3d){range.max, range.max, range.max}));
}

bool imported_material_add(ImportedMaterial *material, Scene *scene, Error *error)
{
    material->index = (uint32_t)scene->material_count;
    return scene_add_material_with_params(scene, material->desc.base, &material->desc.params,
                                          error);
}

uint32_t material_set_register_image(MaterialSet *set, const char *name, StringView bytes)
{
    for (size_t i = 0; i < set->image_count; i++)
        if (strcmp(set->images[i].name, name) == 0)
            return (uint32_t)i + 1;
    ImportedImage image = {.name = strdup(name), .bytes = bytes};
    if (image.name && ARRAY_APPEND(set->images, set->image_count, set->image_capacity, image))
        return (uint32_t)set->image_count;
    free(image.name);
    return 0;
}

static bool is_grayscale(const ByteImage *image)
{
    for (size_t i = 0; i < (size_t)image->width * image->height; i++)
        if ((image->texels[i] ^ image->texels[i] >> 8) & 0xffff)
            return false;
    return true;
}

static void decode_image(void *context, size_t index)
{
    ImportedImage *image = (ImportedImage *)context + index;
    if (image->is_unresolved)
        return;
    if (image->decoded.texels ||
        (image->bytes.begin
             ? byte_image_decode(image->name, image->bytes, &image->decoded, &image->error)
             : byte_image_read(image->name, &image->decoded, &image->error)))
        image->is_grayscale = is_grayscale(&image->decoded);
    else
        image->decoded = (ByteImage){};
}

static bool store_image(ImportedImage *image, const char *path, Scene *scene, Error *error)
{
    ByteImage *decoded = &image->decoded;
    if (!decoded->texels) {
        scene_add_warning(scene, "%s: a texture is ignored: %s", path, image->error.message);
        return true;
    }
    bool ok = scene_add_image_with_format(scene, decoded->texels, decoded->format, decoded->width,
                                          decoded->height, &image->texture, error);
    free(decoded->texels);
    decoded->texels = nullptr;
    return ok;
}

static bool add_map(ImportedMaterial *material, TextureSlot slot, const ImportedImage *image,
                    const char *path, Scene *scene, Error *error)
{
    Texture sampler = material->maps[slot].sampler;
    if (image->texture.width == 0)
        return true;
    if (slot == SLOT_NORMAL && image->is_grayscale) {
        scene_add_warning(scene, "%s: the height map %s is ignored; only normal maps are supported",
                          path, image->name);
        return true;
    }
    if (slot == SLOT_ALPHA && image->decoded.has_transparency)
        sampler.channel = CHANNEL_ALPHA;
    else if (sampler.channel == CHANNEL_ALPHA && !image->decoded.has_transparency)
        return true; /* alpha is 1 everywhere, and opaque materials are faster */
    sampler.first_texel = image->texture.first_texel;
    sampler.format = image->texture.format;
    sampler.width = image->texture.width;
    sampler.height = image->texture.height;
    material->desc.params.textures[slot] = scene_add_texture(scene, sampler, error);
    return material->desc.params.textures[slot] != 0;
}

/* Replaces a file reference with its path. Returns false if out of memory. */
static bool resolve_image(ImportedImage *image, const AssetResolver *assets)
{
    if (image->bytes.begin || image->decoded.texels)
        return true;
    char path[PATH_MAX];
    image->is_unresolved = asset_resolve(assets, ASSET_MATERIAL, string_view_make(image->name),
                                         path, &image->error) != ASSET_RESOLVED;
    if (image->is_unresolved)
        return true;
    free(image->name);
    image->name = strdup(path);
    return image->name != nullptr;
}

bool material_set_commit(MaterialSet *set, const AssetResolver *assets, ThreadPool *thread_pool,
                         Error *error)
{
    const char *path = assets->model_path;
    Scene *scene = assets->scene;
    for (size_t i = 0; i < set->image_count; i++)
        if (!resolve_image(&set->images[i], assets))
            return error_set_out_of_memory(error);
    thread_pool_run(thread_pool, set->image_count, decode_image, set->images);
    for (size_t i = 0; i < set->image_count; i++)
        if (!store_image(&set->images[i], path, scene, error))
            return false;
    for (size_t i = 0; i < set->count; i++) {
        ImportedMaterial *material = &set->materials[i];
        for (int slot = 0; slot < TEXTURE_SLOT_COUNT; slot++) {
            uint32_t image = material->maps[slot].image;
            if (image && !add_map(material, slot, &set->images[image - 1], path, scene, error))
                return false;
        }
        if (!imported_material_add(material, scene, error))
            return false;
    }
    return true;
}

void material_set_free(MaterialSet *set)
{
    for (size_t i = 0; i < set->image_count; i++) {
        free(set->images[i].name);
        free(set->images[i].decoded.texels);
    }
    free(set->images);
    free(set->materials);
    *set = (MaterialSet){};
}
