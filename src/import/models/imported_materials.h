/* A model's materials, collected first so that their images can be decoded in parallel. */
#pragma once

#include "image/image_file.h"
#include "import/models/asset_resolver.h"
#include "scene/descriptors.h"

typedef struct ImportedMap {
    uint32_t image;  /* 1-based index into the set's images; 0 for none */
    Texture sampler; /* every field except the texel location */
} ImportedMap;

typedef struct ImportedMaterial {
    MaterialDesc desc; /* `base` and `params` are added as they are */
    ImportedMap maps[TEXTURE_SLOT_COUNT];
    uint32_t uv_set; /* the mesh's UV set, used by every map */
    uint32_t index;  /* in the Scene, once added */
} ImportedMaterial;

typedef struct ImportedImage {
    char *name;
    StringView bytes;  /* nullptr if `name` is a file reference */
    ByteImage decoded; /* may be supplied instead of `bytes` */
    Error error;
    Texture texture; /* width is 0 until the texels are in the Scene */
    bool is_grayscale, is_unresolved;
} ImportedImage;

/* Zero-initialize before use. */
typedef struct MaterialSet {
    ImportedMaterial *materials;
    ImportedImage *images;
    size_t count, capacity, image_count, image_capacity;
} MaterialSet;

/* White, with no maps. */
ImportedMaterial imported_material_make(MaterialKind kind);

/* For a mesh without a material. */
ImportedMaterial imported_material_make_default(bool has_vertex_colors);

/* Repeat wrapping, identity UV transform, and sRGB for color slots. */
Texture make_default_sampler(TextureSlot slot, uint32_t channel);

/* These set a parameter of MATERIAL_PARAMETERS, clamped to its range. */
void imported_material_set(ImportedMaterial *material, const char *name, double value);
void imported_material_set_color(ImportedMaterial *material, const char *name, Vec3d color);

Vec3 sanitize_radiance(Vec3d color);

/* Adds a material that has no maps. */
bool imported_material_add(ImportedMaterial *material, Scene *scene, Error *error);

/* Returns the 1-based image index, or 0 if out of memory. Deduplicates by `name`; `bytes` must
 * outlive the set. */
uint32_t material_set_register_image(MaterialSet *set, const char *name, StringView bytes);

/* Decodes the images in parallel and adds all materials to the scene. An unreadable or
 * denied image is skipped with a warning that begins with the model's path. */
bool material_set_commit(MaterialSet *set, const AssetResolver *assets, ThreadPool *thread_pool,
                         Error *error);

void material_set_free(MaterialSet *set);
