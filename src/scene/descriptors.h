/* Materials, textures and lights in terms of their named parameters. Initialize each with
 * parameters_init and its table. */
#pragma once

#include "scene/parameters.h"
#include "scene/scene.h"

extern const ParameterTable MATERIAL_PARAMETERS, TEXTURE_PARAMETERS, LIGHT_PARAMETERS;

/* CHANNEL_AUTO is for images with transparency: alpha in an alpha map, else red. */
enum { CHANNEL_RED, CHANNEL_GREEN, CHANNEL_BLUE, CHANNEL_ALPHA, CHANNEL_AUTO };

typedef struct MediumDesc {
    Vec3 sigma_a, sigma_s, emission, subsurface_radius;
    float density, asymmetry;
} MediumDesc;

typedef struct MaterialDesc {
    ParameterSet set;
    Material base;
    MaterialParams params; /* `textures` are the material's own copies of set.maps */
    MediumDesc medium;
    Vec3 transmittance;
    float distance;
    bool is_thin;
    uint32_t index; /* in the scene, once added */
} MaterialDesc;

typedef struct TextureDesc {
    ParameterSet set;
    TexCoord repeat, offset;
    uint32_t wrap, filter_nearest, channel;
    Vec3 colors[2];
    float size;
} TextureDesc;

typedef enum LightDescKind { LIGHT_DESC_POINT, LIGHT_DESC_SPOT, LIGHT_DESC_SUN } LightDescKind;

typedef struct LightDesc {
    ParameterSet set;
    Vec3d from, at;
    Vec3 color;
    double angle, inner_angle;
    uint32_t number; /* 1-based among the scene's suns or point lights; 0 until added */
} LightDesc;

MaterialDesc material_desc_make(MaterialKind kind);

/* Sets desc->index. An editable scene appends a copy to its material_descs. */
bool scene_add_material_desc(Scene *scene, MaterialDesc *desc, Error *error);

/* Replaces material desc->index. */
bool scene_set_material_desc(Scene *scene, MaterialDesc *desc, Error *error);

/* `image` is from scene_add_image, and unused for a procedural texture. Returns the 1-based index,
 * or 0 on failure. */
uint32_t scene_add_texture_desc(Scene *scene, const TextureDesc *desc, Texture image, Error *error);

/* Adds the light, or replaces it if it was added. */
bool scene_set_light_desc(Scene *scene, LightDesc *desc, Error *error);
