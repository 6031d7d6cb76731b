/* Materials and textures. */
#pragma once

#include "core/bsdf/material_extension.h"
#include "util/srgb.h"
#include "util/texel_format.h"
#include "util/vec3.h"

typedef enum MaterialKind {
    MATERIAL_LAMBERTIAN,
    MATERIAL_METAL,
    MATERIAL_DIELECTRIC,
    MATERIAL_LIGHT,
    MATERIAL_PBR,            /* glTF's metallic-roughness model; requires MaterialParams */
    MATERIAL_MEDIUM,         /* of a Volume, or of the invisible boundary of a Medium */
    MATERIAL_SHADOW_CATCHER, /* horizontal floor only; Lambertian to indirect rays */

    /* Only in descriptors; a scene stores these as a MaterialModel. */
    MATERIAL_CONDUCTOR,
    MATERIAL_PLASTIC,
    MATERIAL_MIX,
} MaterialKind;

typedef struct Material {
    Vec3 color;    /* reflectance in [0, 1], or a dielectric's tint; a light's radiance */
    uint32_t kind; /* MaterialKind */
    union {
        float fuzz;        /* metal, >= 0 */
        float density;     /* medium, > 0: extinction per unit length */
        uint32_t is_solid; /* pbr: refracts transmitted light, else is thin-walled */
    };
    float ior;               /* dielectric and pbr, > 0: inside over outside */
    uint32_t emitting_sides; /* 0, 1 (the normal's side) or 2 */
    uint32_t params_index;   /* 1-based; 0 for none */
} Material;
static_assert(sizeof(Material) == 32, "two to a cache line");

TR_HOST_DEVICE bool material_has_interior(Material material)
{
    return (material.kind == MATERIAL_DIELECTRIC) |
           ((material.kind == MATERIAL_PBR) & (material.is_solid != 0));
}

/* The texture in a slot multiplies the parameter of the same name. */
typedef enum TextureSlot {
    SLOT_COLOR,
    SLOT_EMISSION,
    SLOT_NORMAL, /* in tangent space: red along u, green along v */
    SLOT_ALPHA,
    SLOT_METALLIC,
    SLOT_ROUGHNESS,
    SLOT_TRANSMISSION,
    SLOT_COAT,
    SLOT_COAT_ROUGHNESS,
    BASE_SLOT_COUNT,

    /* For a MaterialExtension. */
    SLOT_ROUGHNESS_V = BASE_SLOT_COUNT,
    SLOT_ANISOTROPY, /* red and green are a direction in tangent space, and blue is the factor */
    SLOT_BUMP,
    SLOT_MIX,
    SLOT_SPECULAR,
    SLOT_SPECULAR_COLOR,
    SLOT_SHEEN_COLOR,
    SLOT_SHEEN_ROUGHNESS,
    SLOT_IRIDESCENCE,
    SLOT_IRIDESCENCE_THICKNESS, /* interpolates from the minimum thickness */
    SLOT_DIFFUSE_TRANSMISSION,
    SLOT_DIFFUSE_TRANSMISSION_COLOR,
    SLOT_COAT_NORMAL,
    TEXTURE_SLOT_COUNT,
    SLOT_DENSITY = TEXTURE_SLOT_COUNT, /* only in a descriptor */
} TextureSlot;

/* Whether the slot's integer images are sRGB. */
static inline bool texture_slot_is_color(int slot)
{
    return slot == SLOT_COLOR || slot == SLOT_EMISSION || slot == SLOT_SPECULAR_COLOR ||
           slot == SLOT_SHEEN_COLOR || slot == SLOT_DIFFUSE_TRANSMISSION_COLOR;
}

/* Optional material parameters. Initialise with material_get_default_params. */
typedef struct MaterialParams {
    /* For MATERIAL_PBR, each in [0, 1]. */
    float metallic, roughness, transmission, coat, coat_roughness;

    Vec3 emission;   /* for non-light materials with emitting_sides > 0 */
    Vec3 absorption; /* Beer-Lambert coefficient of the interior, per unit length */

    /* Alpha cutout: opaque where alpha >= alpha_cutoff. If alpha_cutoff is
     * 0, alpha is the probability of a hit. */
    float alpha, alpha_cutoff;

    float normal_strength;
    uint32_t textures[TEXTURE_SLOT_COUNT]; /* 1-based indices; 0 for none */

    uint32_t has_relative_ior; /* a rough dielectric, which is stored as MATERIAL_PBR */

    MaterialExtension extension;
} MaterialParams;

static inline MaterialParams material_get_default_params()
{
    MaterialParams params;
    memset(&params, 0, sizeof params);
    params.alpha = params.normal_strength = 1.0f;
    params.extension = material_get_default_extension();
    return params;
}

TR_HOST_DEVICE bool material_has_cutout(const MaterialParams *params)
{
    return params->alpha < 1.0f || params->textures[SLOT_ALPHA];
}

typedef enum TextureKind {
    TEXTURE_IMAGE,
    TEXTURE_CHECKER,
    TEXTURE_NOISE,
    TEXTURE_MARBLE,
    TEXTURE_GRID /* only for a density; `first_texel` is the index of a SceneGrid */
} TextureKind;
typedef enum TextureWrap { WRAP_REPEAT, WRAP_CLAMP, WRAP_MIRROR } TextureWrap;

typedef struct TexCoord {
    float u, v; /* from an image's bottom left corner */
} TexCoord;

/* The noise period in cells; a phase may be reduced modulo it. */
enum { NOISE_PERIOD = 256 };

typedef struct Texture {
    uint32_t kind;    /* TextureKind */
    uint32_t channel; /* 0 to 3, for a scalar slot */

    /* An image, top row first, in the scene's texels. Several textures may share them. */
    uint32_t first_texel, width, height;
    uint32_t is_srgb, filter_nearest; /* nearest, else bilinear */
    uint32_t wrap[2];                 /* TextureWrap, for u and v */
    Vec3 u_transform, v_transform;    /* rows of the affine transform of (u, v, 1) */

    /* A two-colour procedural texture, evaluated at point * frequency + phase. The phase
     * compensates for the scene's origin, so it is not applied to a prototype's shapes. */
    Vec3 colors[2], phase;
    float frequency;

    uint32_t format; /* TexelFormat */
    float max_value; /* for TEXELS_FLOAT: at least 1, and the texels are clamped to it */
} Texture;
