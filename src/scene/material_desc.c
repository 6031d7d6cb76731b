/* The parameters of materials and textures. */
#include "scene/descriptors.h"

#include "scene/material_extensions.h"
#include "scene/media.h"
#include "util/arrays.h"

enum {
    METAL = 1 << MATERIAL_METAL,
    DIELECTRIC = 1 << MATERIAL_DIELECTRIC,
    LIGHT = 1 << MATERIAL_LIGHT,
    PBR = 1 << MATERIAL_PBR,
    MEDIUM = 1 << MATERIAL_MEDIUM,
    CONDUCTOR = 1 << MATERIAL_CONDUCTOR,
    PLASTIC = 1 << MATERIAL_PLASTIC,
    MIX = 1 << MATERIAL_MIX,
    LAMBERTIAN = 1 << MATERIAL_LAMBERTIAN,
    OPAQUE = LAMBERTIAN | METAL,
    GLASS = DIELECTRIC | PBR,
    MICROFACET = DIELECTRIC | CONDUCTOR | PLASTIC,
    SCATTERING = OPAQUE | GLASS | MICROFACET,
    SURFACE = SCATTERING | MIX | LIGHT,
};

#define FIELD(field) PARAMETER_FIELD(MaterialDesc, field)
#define COEFFICIENT_RANGE {0.0, 1e18, "a number from 0 to 1e18"}
#define EXTENSION(field) FIELD(params.extension.field)
#define MAP(name, texture_slot) .map_name = (name), .slot = (texture_slot)

#define OPTICAL_CONSTANT_RANGE {0.0, 1000.0, "a number from 0 to 1000"}
#define THICKNESS_RANGE {0.0, 1e5, "a thickness from 0 to 1e5 nanometres"}

static const char *const DISTRIBUTIONS[] = {[DISTRIBUTION_GGX] = "ggx",
                                            [DISTRIBUTION_BECKMANN] = "beckmann"};

static const Parameter MATERIAL_ROWS[] = {
    {"color", SCATTERING | MEDIUM, FIELD(base.color), REFLECTANCE_RANGE, 1.0,
     .required_kinds = OPAQUE, MAP("texture", SLOT_COLOR)},
    {"color", LIGHT, FIELD(base.color), RADIANCE_RANGE, 1.0, .required_kinds = LIGHT,
     MAP("texture", SLOT_COLOR)},
    {"density", MEDIUM | GLASS, FIELD(medium.density), EXTENT_RANGE, 1.0,
     MAP("density_map", SLOT_DENSITY)},
    {"sigma_a", MEDIUM | GLASS, FIELD(medium.sigma_a), COEFFICIENT_RANGE},
    {"sigma_s", MEDIUM | GLASS, FIELD(medium.sigma_s), COEFFICIENT_RANGE},
    {"asymmetry",
     MEDIUM | GLASS,
     FIELD(medium.asymmetry),
     {-0.999, 0.999, "a mean cosine from -0.999 to 0.999"}},
    {"emission", MEDIUM, FIELD(medium.emission), RADIANCE_RANGE},
    {"subsurface_radius", LAMBERTIAN | PBR, FIELD(medium.subsurface_radius), COEFFICIENT_RANGE},
    {"fuzz", METAL, FIELD(base.fuzz), {0.0, 1000.0, "a number from 0 to 1000"}},
    {"ior",
     GLASS | PLASTIC,
     FIELD(base.ior),
     {0.001, 1000.0, "a ratio from 0.001 to 1000"},
     DEFAULT_IOR},
    {"roughness", MICROFACET, FIELD(params.roughness), FRACTION_RANGE,
     MAP("roughness_map", SLOT_ROUGHNESS)},
    {"roughness", PBR, FIELD(params.roughness), FRACTION_RANGE, 0.5,
     MAP("roughness_map", SLOT_ROUGHNESS)},
    {"absorption", GLASS, FIELD(transmittance), REFLECTANCE_RANGE, 1.0},
    {"distance", GLASS, FIELD(distance), EXTENT_RANGE, 1.0},
    {"metallic", PBR, FIELD(params.metallic), FRACTION_RANGE, MAP("metallic_map", SLOT_METALLIC)},
    {"transmission", PBR, FIELD(params.transmission), FRACTION_RANGE,
     MAP("transmission_map", SLOT_TRANSMISSION)},
    {"thin", PBR, FIELD(is_thin)},
    {"coat", PBR | CONDUCTOR, FIELD(params.coat), FRACTION_RANGE, MAP("coat_map", SLOT_COAT)},
    {"coat_roughness", PBR | CONDUCTOR, FIELD(params.coat_roughness), FRACTION_RANGE,
     MAP("coat_roughness_map", SLOT_COAT_ROUGHNESS)},
    {"emission", SCATTERING | MIX, FIELD(params.emission), RADIANCE_RANGE,
     MAP("emission_map", SLOT_EMISSION)},
    {"sides", SURFACE, FIELD(base.emitting_sides), {1.0, 2.0, "1 or 2"}, 2.0},
    {"normal_strength", SCATTERING, FIELD(params.normal_strength), STRENGTH_RANGE, 1.0,
     MAP("normal_map", SLOT_NORMAL)},
    {"alpha", SURFACE, FIELD(params.alpha), FRACTION_RANGE, 1.0, MAP("alpha_map", SLOT_ALPHA)},
    {"alpha_cutoff", SURFACE, FIELD(params.alpha_cutoff), FRACTION_RANGE},

    {"eta", CONDUCTOR, EXTENSION(eta), OPTICAL_CONSTANT_RANGE},
    {"k", CONDUCTOR, EXTENSION(k), OPTICAL_CONSTANT_RANGE},
    {"distribution",
     MICROFACET,
     EXTENSION(distribution),
     {.description = "a distribution"},
     .keywords = PARAMETER_KEYWORDS(DISTRIBUTIONS)},
    {"roughness_v", DIELECTRIC | CONDUCTOR, EXTENSION(roughness_v), FRACTION_RANGE,
     MAP("roughness_v_map", SLOT_ROUGHNESS_V)},
    {"roughness_exponent",
     MICROFACET,
     EXTENSION(roughness_exponent),
     {0.1, 10.0, "a number from 0.1 to 10"},
     2.0},
    {"single_scattering", DIELECTRIC, EXTENSION(is_single_scattering)},
    {"nonlinear", PLASTIC, EXTENSION(is_nonlinear)},
    {"transmittance", LAMBERTIAN, EXTENSION(transmittance), REFLECTANCE_RANGE,
     MAP("transmittance_map", SLOT_DIFFUSE_TRANSMISSION_COLOR)},
    {"bump_height",
     SCATTERING,
     EXTENSION(bump_height),
     {-1e9, 1e9, "a length from -1e9 to 1e9"},
     MAP("bump_map", SLOT_BUMP)},
    {"weight", MIX, EXTENSION(mix_weight), FRACTION_RANGE, 0.5, MAP("weight_map", SLOT_MIX)},
    {"dispersion", GLASS, EXTENSION(dispersion), {0.0, 100.0, "a number from 0 to 100"}},
    {"anisotropy", PBR, EXTENSION(anisotropy), FRACTION_RANGE,
     MAP("anisotropy_map", SLOT_ANISOTROPY)},
    {"anisotropy_rotation",
     GLASS | CONDUCTOR,
     EXTENSION(anisotropy_rotation),
     {-360.0, 360.0, "an angle from -360 to 360 degrees"}},
    {"specular", PBR, EXTENSION(specular), FRACTION_RANGE, 1.0, MAP("specular_map", SLOT_SPECULAR)},
    {"specular_color", PBR, EXTENSION(specular_color), STRENGTH_RANGE, 1.0,
     MAP("specular_color_map", SLOT_SPECULAR_COLOR)},
    {"specular_color", PLASTIC, EXTENSION(specular_color), REFLECTANCE_RANGE, 1.0,
     MAP("specular_color_map", SLOT_SPECULAR_COLOR)},
    {"sheen_color", PBR, EXTENSION(sheen_color), REFLECTANCE_RANGE,
     MAP("sheen_color_map", SLOT_SHEEN_COLOR)},
    {"sheen_roughness", PBR, EXTENSION(sheen_roughness), FRACTION_RANGE, 0.5,
     MAP("sheen_roughness_map", SLOT_SHEEN_ROUGHNESS)},
    {"iridescence", PBR, EXTENSION(iridescence), FRACTION_RANGE,
     MAP("iridescence_map", SLOT_IRIDESCENCE)},
    {"iridescence_ior", PBR, EXTENSION(iridescence_ior), {1.0, 10.0, "a ratio from 1 to 10"}, 1.3},
    {"iridescence_thickness", PBR, EXTENSION(iridescence_thickness), THICKNESS_RANGE, 400.0,
     MAP("iridescence_thickness_map", SLOT_IRIDESCENCE_THICKNESS)},
    {"iridescence_min_thickness", PBR, EXTENSION(iridescence_min_thickness), THICKNESS_RANGE,
     100.0},
    {"diffuse_transmission", PBR, EXTENSION(diffuse_transmission), FRACTION_RANGE,
     MAP("diffuse_transmission_map", SLOT_DIFFUSE_TRANSMISSION)},
    {"diffuse_transmission_color", PBR, EXTENSION(diffuse_transmission_color), REFLECTANCE_RANGE,
     1.0, MAP("diffuse_transmission_color_map", SLOT_DIFFUSE_TRANSMISSION_COLOR)},
    {"coat_normal_strength", PBR, EXTENSION(coat_normal_strength), STRENGTH_RANGE, 1.0,
     MAP("coat_normal_map", SLOT_COAT_NORMAL)},
    {"unlit", PBR, EXTENSION(is_unlit)},
};

static const char *const MATERIAL_KINDS[] = {[MATERIAL_LAMBERTIAN] = "lambertian",
                                             [MATERIAL_METAL] = "metal",
                                             [MATERIAL_DIELECTRIC] = "dielectric",
                                             [MATERIAL_LIGHT] = "light",
                                             [MATERIAL_PBR] = "pbr",
                                             [MATERIAL_MEDIUM] = "medium",
                                             [MATERIAL_CONDUCTOR] = "conductor",
                                             [MATERIAL_PLASTIC] = "plastic",
                                             [MATERIAL_MIX] = "mix"};

const ParameterTable MATERIAL_PARAMETERS = {MATERIAL_ROWS, TR_COUNT_OF(MATERIAL_ROWS),
                                            PARAMETER_KEYWORDS(MATERIAL_KINDS)};

MaterialDesc material_desc_make(MaterialKind kind)
{
    MaterialDesc desc = {.base = material_make_default(kind),
                         .params = material_get_default_params()};
    parameters_init(&desc.set, &MATERIAL_PARAMETERS, kind);
    return desc;
}

/* Inverts the Beer-Lambert law. Transmittance is clamped to at least 1e-6. */
static float transmittance_to_absorption(float transmittance, float distance)
{
    return (0.0f - logf(max_float(transmittance, 1e-6f))) / distance;
}

/* Validates `desc`, and derives the fields of `base` and `params` that are not parameters. */
static bool resolve_material(MaterialDesc *desc, Error *error)
{
    Material *base = &desc->base;
    MaterialParams *params = &desc->params;
    if (!parameters_resolve(&desc->set, error))
        return false;
    if (base->kind != MATERIAL_LIGHT && vec3_max_component(params->emission) == 0.0f)
        base->emitting_sides = 0;
    if (base->kind != MATERIAL_DIELECTRIC && base->kind != MATERIAL_PBR)
        return true;
    params->absorption =
        vec3_make(transmittance_to_absorption(desc->transmittance.x, desc->distance),
                  transmittance_to_absorption(desc->transmittance.y, desc->distance),
                  transmittance_to_absorption(desc->transmittance.z, desc->distance));
    if (base->kind == MATERIAL_DIELECTRIC && params->roughness == 0.0f &&
        params->extension.roughness_v <= 0.0f)
        return true;
    params->has_relative_ior = base->kind == MATERIAL_DIELECTRIC;
    if (base->kind == MATERIAL_DIELECTRIC)
        params->transmission = 1.0f;
    base->kind = MATERIAL_PBR;
    base->is_solid = params->transmission > 0.0f && !desc->is_thin;
    return base->is_solid || vec3_sum(desc->transmittance) == 3.0f ||
           error_set(
               error,
               "absorption needs a solid material; expected transmission above 0, without thin");
}

/* A slot has its own copy of its map, which is sRGB only for a colour. Edits reuse the copy. */
static bool copy_maps(Scene *scene, MaterialDesc *desc, MaterialParams *resolved, Error *error)
{
    for (int slot = 0; slot < TEXTURE_SLOT_COUNT; slot++) {
        uint32_t *copy = &desc->params.textures[slot];
        resolved->textures[slot] = 0;
        if (!desc->set.maps[slot])
            continue;
        Texture texture = scene->textures[desc->set.maps[slot] - 1];
        if (texture.kind == TEXTURE_GRID)
            return error_set(error, "a texture of kind grid can only be a density_map");
        texture.is_srgb = texture_slot_is_color(slot);
        if (slot != SLOT_BUMP &&
            slot != (desc->base.kind == MATERIAL_LIGHT ? SLOT_COLOR : SLOT_EMISSION))
            texture.max_value = 1.0f;
        if (texture.channel == CHANNEL_AUTO)
            texture.channel = slot == SLOT_ALPHA ? CHANNEL_ALPHA : CHANNEL_RED;
        if (*copy)
            scene->textures[*copy - 1] = texture;
        else if (!(*copy = scene_add_texture(scene, texture, error)))
            return false;
        resolved->textures[slot] = *copy;
    }
    return true;
}

/* The random walk replaces the diffuse lobe of the basic BSDFs only. */
static bool check_subsurface(const MaterialDesc *desc, Error *error)
{
    return vec3_sum(desc->medium.subsurface_radius) == 0.0f ||
           !material_needs_layered_bsdf(&desc->params) ||
           error_set(error,
                     "subsurface_radius cannot be combined with transmittance, specular, sheen, "
                     "anisotropy, iridescence, diffuse_transmission or coat_normal_map");
}

bool scene_add_material_desc(Scene *scene, MaterialDesc *desc, Error *error)
{
    desc->index = (uint32_t)scene->material_count;
    MaterialDesc resolved = *desc;
    SceneMedium medium;
    if (!resolve_material(&resolved, error) ||
        !scene_prepare_medium(scene, &resolved, &medium, error) ||
        !copy_maps(scene, desc, &resolved.params, error) || !check_subsurface(&resolved, error) ||
        !scene_add_material_with_params(scene, resolved.base, &resolved.params, error))
        return false;
    scene_store_medium(scene, desc->index, &medium);
    return !scene->is_editable ||
           ARRAY_APPEND(scene->material_descs, scene->desc_count, scene->desc_capacity, *desc) ||
           error_set_out_of_memory(error);
}

bool scene_set_material_desc(Scene *scene, MaterialDesc *desc, Error *error)
{
    MaterialDesc resolved = *desc;
    SceneMedium medium;
    if (!resolve_material(&resolved, error) ||
        !scene_prepare_medium(scene, &resolved, &medium, error) ||
        !copy_maps(scene, desc, &resolved.params, error) || !check_subsurface(&resolved, error) ||
        !scene_set_material(scene, desc->index, resolved.base, &resolved.params, error))
        return false;
    scene_store_medium(scene, desc->index, &medium);
    return true;
}

enum {
    IMAGE = 1 << TEXTURE_IMAGE,
    PROCEDURAL = 1 << TEXTURE_CHECKER | 1 << TEXTURE_NOISE | 1 << TEXTURE_MARBLE
};

#undef FIELD
#define FIELD(field) PARAMETER_FIELD(TextureDesc, field)
#define UV_RANGE {-1e6, 1e6, "a number from -1e6 to 1e6"}

static const char *const WRAP_MODES[] = {
    [WRAP_REPEAT] = "wrap", [WRAP_CLAMP] = "clamp", [WRAP_MIRROR] = "mirror"};
static const char *const FILTERS[] = {"smooth", "nearest"};
static const char *const CHANNELS[] = {"red", "green", "blue", "alpha"};

static const Parameter TEXTURE_ROWS[] = {
    {"repeat", IMAGE, FIELD(repeat), UV_RANGE, 1.0},
    {"offset", IMAGE, FIELD(offset), UV_RANGE},
    {"edges",
     IMAGE,
     FIELD(wrap),
     {.description = "a wrap mode"},
     .keywords = PARAMETER_KEYWORDS(WRAP_MODES)},
    {"filter",
     IMAGE,
     FIELD(filter_nearest),
     {.description = "a filter"},
     .keywords = PARAMETER_KEYWORDS(FILTERS)},
    {"channel",
     IMAGE,
     FIELD(channel),
     {.description = "a channel"},
     CHANNEL_AUTO,
     .keywords = PARAMETER_KEYWORDS(CHANNELS)},
    {"colors", PROCEDURAL, FIELD(colors), REFLECTANCE_RANGE},
    {"size", PROCEDURAL, FIELD(size), EXTENT_RANGE, 1.0},
};

static const char *const TEXTURE_KINDS[] = {[TEXTURE_IMAGE] = "image",
                                            [TEXTURE_CHECKER] = "checker",
                                            [TEXTURE_NOISE] = "noise",
                                            [TEXTURE_MARBLE] = "marble",
                                            [TEXTURE_GRID] = "grid"};

const ParameterTable TEXTURE_PARAMETERS = {TEXTURE_ROWS, TR_COUNT_OF(TEXTURE_ROWS),
                                           PARAMETER_KEYWORDS(TEXTURE_KINDS)};

uint32_t scene_add_texture_desc(Scene *scene, const TextureDesc *desc, Texture image, Error *error)
{
    if (desc->set.kind != TEXTURE_IMAGE) {
        const bool has_colors = parameters_is_assigned(&desc->set, "colors");
        const Texture texture = {
            desc->set.kind,
            .colors = {desc->colors[0], has_colors ? desc->colors[1] : vec3_splat(1.0f)},
            .frequency = 1.0f / desc->size};
        return scene_add_texture(scene, texture, error);
    }
    image.u_transform = vec3_make(desc->repeat.u, 0.0f, desc->offset.u);
    image.v_transform = vec3_make(0.0f, desc->repeat.v, desc->offset.v);
    image.wrap[0] = image.wrap[1] = desc->wrap;
    image.filter_nearest = desc->filter_nearest;
    image.channel = desc->channel == CHANNEL_AUTO ? image.channel : desc->channel;
    return scene_add_texture(scene, image, error);
}
