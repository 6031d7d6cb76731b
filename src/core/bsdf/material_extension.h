/* The material parameters that only the steps of FEATURE_MATERIAL_EXTENSIONS read. */
#pragma once

#include "util/vec3.h"

typedef enum MaterialModel {
    MODEL_PRINCIPLED, /* or that of the material's kind, if it is not MATERIAL_PBR */
    MODEL_CONDUCTOR,
    MODEL_PLASTIC,
    MODEL_TRANSLUCENT, /* Lambertian reflection and transmission */
    MODEL_MIX,
} MaterialModel;

typedef enum MicrofacetDistribution {
    DISTRIBUTION_GGX,
    DISTRIBUTION_BECKMANN
} MicrofacetDistribution;

enum {
    EXTENSION_BSDF = 1 << 0, /* a LayeredBsdf; the kind is MATERIAL_PBR */
    EXTENSION_BUMP = 1 << 1,
    EXTENSION_MIX = 1 << 2,
    EXTENSION_DISPERSION = 1 << 3,
    EXTENSION_UNLIT = 1 << 4,
    EXTENSION_DIFFUSE_TRANSMISSION = 1 << 5,
    EXTENSION_LAYER_TABLE = 1 << 6,

    EXTENSION_ANY = (1 << 7) - 1,
    EXTENSION_BLOCKS_SHADOW_RAYS =
        EXTENSION_BSDF | EXTENSION_BUMP | EXTENSION_MIX | EXTENSION_UNLIT,
};

/* Has no padding, because it is hashed as bytes. docs/materials.md defines the parameters. */
typedef struct MaterialExtension {
    /* Derived when the material is added to a scene, and table_index when that is committed. */
    uint32_t flags, model, table_index, mix_depth;
    float relative_dispersion; /* (ior - 1) / (ior x the Abbe number) */

    uint32_t distribution;
    float roughness_v; /* negative if it equals the roughness */
    float roughness_exponent, anisotropy, anisotropy_rotation;

    Vec3 eta, k; /* all 0 if the colour gives the conductor's reflectance */
    Vec3 specular_color, sheen_color;
    float specular, sheen_roughness;
    float iridescence, iridescence_ior, iridescence_thickness, iridescence_min_thickness;
    Vec3 transmittance, diffuse_transmission_color;
    float diffuse_transmission, dispersion, coat_normal_strength, bump_height;

    float mix_weight;
    uint32_t mix_materials[2]; /* indices, both below that of the mix */

    bool is_single_scattering, is_nonlinear, is_unlit, unused;
} MaterialExtension;

static inline MaterialExtension material_get_default_extension()
{
    MaterialExtension extension;
    memset(&extension, 0, sizeof extension);
    extension.roughness_v = -1.0f;
    extension.roughness_exponent = 2.0f;
    extension.specular = extension.coat_normal_strength = 1.0f;
    extension.specular_color = extension.diffuse_transmission_color = vec3_splat(1.0f);
    return extension;
}

TR_HOST_DEVICE bool conductor_has_ior(const MaterialExtension *extension)
{
    return vec3_sum(vec3_add(extension->eta, extension->k)) > 0.0f;
}
