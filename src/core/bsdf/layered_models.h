/* The lobe weights of a LayeredBsdf for each MaterialModel. Conductors and plastic are Mitsuba's
 * models, with single scattering between microfacets. The principled model adds glTF's material
 * extensions to that of bsdf_principled.h, and conserves energy in the same way. */
#pragma once

#include "core/bsdf/bsdf_layered.h"
#include "core/bsdf/material_eval.h"

/* A material at a surface point. */
typedef struct LayeredInput {
    const DeviceScene *world;
    const MaterialParams *params;
    TextureContext context;
    PrincipledParams principled;
    float anisotropy;     /* with its map applied */
    Vec3 wo, coat_normal; /* in the shading frame */
} LayeredInput;

TR_HOST_DEVICE float layered_eval_float(const LayeredInput *input, TextureSlot slot, float factor)
{
    return factor > 0.0f ? factor * texture_slot_eval_float(input->world, input->params, slot,
                                                            &input->context)
                         : 0.0f;
}

TR_HOST_DEVICE Vec3 layered_eval_color(const LayeredInput *input, TextureSlot slot, Vec3 factor)
{
    return vec3_mul(factor,
                    texture_slot_eval_color(input->world, input->params, slot, &input->context));
}

TR_HOST_DEVICE const LayerTable *layered_get_table(const LayeredInput *input)
{
    return &input->world->layer_tables[input->params->extension.table_index];
}

TR_HOST_DEVICE void layered_set_microfacets(LayeredBsdf *bsdf, const LayeredInput *input)
{
    const MaterialExtension *extension = &input->params->extension;
    const float roughness = input->principled.roughness,
                roughness_v =
                    extension->roughness_v < 0.0f
                        ? roughness
                        : layered_eval_float(input, SLOT_ROUGHNESS_V, extension->roughness_v),
                alpha = microfacets_compute_alpha(extension, roughness);
    bsdf->microfacets.alpha_x = mul_add(input->anisotropy * input->anisotropy, 1.0f - alpha, alpha);
    bsdf->microfacets.alpha_y = microfacets_compute_alpha(extension, roughness_v);
    bsdf->microfacets.distribution = extension->distribution;
    bsdf->has_exact_fresnel = extension->model != MODEL_PRINCIPLED;
    bsdf->is_mirror = bsdf->has_exact_fresnel && roughness + roughness_v == 0.0f;
}

/* Each add function weights its lobes by the fraction `weight` of the light that reaches them, and
 * sets their pmf to an estimate of their albedo. Those for layers return the fraction that passes.
 */

TR_HOST_DEVICE float layered_add_coat_layer(LayeredBsdf *bsdf, const LayeredInput *input)
{
    const PrincipledParams *principled = &input->principled;
    bsdf->coat_normal =
        vec3_dot(input->coat_normal, input->wo) > 0.0f ? input->coat_normal : LOCAL_NORMAL;
    const SpecularLobe coat =
        specular_lobe_make(vec3_splat(0.04f), principled->coat,
                           ggx_lookup_albedo(input->world->albedo_table, principled->coat_roughness,
                                             vec3_dot(bsdf->coat_normal, input->wo)));
    bsdf->coat_alpha = ggx_roughness_to_alpha(principled->coat_roughness);
    bsdf->coat_f0 = coat.f0.x;
    bsdf->coat_grazing = coat.f90_minus_f0.x;
    bsdf->pmf[LOBE_COAT] = coat.albedo.x;
    return 1.0f - coat.albedo.x;
}

/* The lobe's albedo exceeds 1 at grazing angles, where it is normalised. */
TR_HOST_DEVICE float layered_add_sheen_layer(LayeredBsdf *bsdf, const LayeredInput *input,
                                             float weight)
{
    const MaterialExtension *extension = &input->params->extension;
    const float map_value = layered_eval_float(input, SLOT_SHEEN_ROUGHNESS, 1.0f),
                albedo = layer_table_lookup(layered_get_table(input), map_value, input->wo.z);
    bsdf->sheen_alpha = sheen_roughness_to_alpha(extension->sheen_roughness * map_value);
    bsdf->sheen = vec3_scale(layered_eval_color(input, SLOT_SHEEN_COLOR, extension->sheen_color),
                             weight / max_float(albedo, 1.0f));
    bsdf->pmf[LOBE_SHEEN] = vec3_max_component(bsdf->sheen) * albedo;
    return max_float(weight - bsdf->pmf[LOBE_SHEEN], 0.0f);
}

TR_HOST_DEVICE void layered_add_diffuse(LayeredBsdf *bsdf, Vec3 reflectance, Vec3 transmittance)
{
    bsdf->diffuse = reflectance;
    bsdf->diffuse_transmission = transmittance;
    bsdf->pmf[LOBE_DIFFUSE] = vec3_max_component(reflectance);
    bsdf->pmf[LOBE_DIFFUSE_TRANSMISSION] = vec3_max_component(transmittance);
}

TR_HOST_DEVICE void layered_add_conductor(LayeredBsdf *bsdf, const LayeredInput *input,
                                          float weight)
{
    const MaterialExtension *extension = &input->params->extension;
    const Vec3 color = input->principled.color;
    const bool has_ior = conductor_has_ior(extension);
    bsdf->f0 = has_ior ? vec3_scale(color, weight) : vec3_splat(weight);
    bsdf->eta = has_ior ? extension->eta : vec3_splat(1.0f);
    bsdf->k = has_ior ? extension->k
                      : vec3_make(conductor_reflectance_to_k(color.x),
                                  conductor_reflectance_to_k(color.y),
                                  conductor_reflectance_to_k(color.z));
    bsdf->pmf[LOBE_SPECULAR] = vec3_max_component(bsdf->f0);
}

/* The light that the coating reflects back onto the base forms a geometric series. */
TR_HOST_DEVICE void layered_add_plastic(LayeredBsdf *bsdf, const LayeredInput *input)
{
    const MaterialExtension *extension = &input->params->extension;
    const Vec3 color = input->principled.color;
    const float ior = input->principled.ior, max_roughness = input->params->roughness;
    bsdf->coating = layered_get_table(input);
    bsdf->coating_map_value =
        max_roughness > 0.0f ? input->principled.roughness / max_roughness : 1.0f;
    const float transmittance =
        layer_table_lookup(bsdf->coating, bsdf->coating_map_value, input->wo.z);
    const Vec3 escaped = vec3_add_scaled(
        vec3_splat(1.0f), extension->is_nonlinear ? color : vec3_splat(1.0f),
        -layer_table_get_internal_reflectance(bsdf->coating, bsdf->coating_map_value));
    layered_add_diffuse(
        bsdf,
        vec3_scale(vec3_make(color.x / escaped.x, color.y / escaped.y, color.z / escaped.z),
                   transmittance / (ior * ior)),
        vec3_splat(0.0f));
    bsdf->f0 = layered_eval_color(input, SLOT_SPECULAR_COLOR, extension->specular_color);
    bsdf->eta = vec3_splat(ior);
    bsdf->k = vec3_splat(0.0f);
    bsdf->pmf[LOBE_SPECULAR] =
        vec3_max_component(bsdf->f0) * max_float(1.0f - transmittance, fresnel_compute_f0(ior));
}

/* The single-scattering albedos of GGX. That of glass includes transmission. */
typedef struct MicrofacetAlbedo {
    GgxAlbedo specular;
    float glass;
} MicrofacetAlbedo;

/* A quadrature over the visible normals, with an RMS error of about 1%, for what no table covers:
 * anisotropy, and glass whose reflectance is not Fresnel's. */
TR_HOST_DEVICE MicrofacetAlbedo layered_integrate_albedo(const LayeredBsdf *bsdf)
{
    const Microfacets microfacets = bsdf->microfacets;
    const Vec3 wo = bsdf->wo;
    const float eta = bsdf->glass.eta;
    const uint32_t node_count = eta > 1.0f ? 89 : 21; /* total reflection is a sharp edge */
    MicrofacetAlbedo sum = {{0.0f, 0.0f}, 0.0f};
    for (uint32_t i = 0; i < node_count; i++) {
        /* A Fibonacci lattice, denser at the steep normals that lose light. */
        const float root = ((float)i + 0.5f) / (float)node_count,
                    weight = 2.0f * root / (float)node_count;
        const RandomPair u2 = {(uint32_t)((1.0f - root * root) * 0x1p32f), i * 0x9e3779b9U};
        const Vec3 wm = microfacets_sample_vndf(microfacets, wo, u2),
                   wi = reflect(vec3_negate(wo), wm);
        const float cos_m = vec3_dot(wo, wm), schlick = schlick_weight(cos_m),
                    reflected = wi.z > 0.0f ? weight * microfacets_smith_g1(microfacets, wi) : 0.0f;
        sum.specular.scale += reflected * (1.0f - schlick);
        sum.specular.bias += reflected * schlick;
        if (eta == 0.0f)
            continue;
        const Vec3 wt = bsdf_sample_dielectric(eta, vec3_negate(wo), wm, 1.0f).direction;
        const float transmitted =
            wt.z < 0.0f ? weight * microfacets_smith_g1(microfacets, wt) : 0.0f;
        sum.glass += mul_add(vec3_max_component(glass_eval_reflectance(&bsdf->glass, cos_m)),
                             reflected - transmitted, transmitted);
    }
    return sum;
}

TR_HOST_DEVICE MicrofacetAlbedo layered_compute_albedo(const LayeredBsdf *bsdf,
                                                       const DeviceScene *world)
{
    const Microfacets microfacets = bsdf->microfacets;
    const float eta = bsdf->glass.eta, roughness = sqrtf(microfacets.alpha_x);
    const bool is_modified_glass =
        eta > 0.0f && microfacets.alpha_x > GGX_MIN_ALPHA &&
        (bsdf->glass.scale != 1.0f || vec3_sum(vec3_abs(bsdf->glass.tint)) > 0.0f);
    if (microfacets.alpha_x != microfacets.alpha_y || is_modified_glass)
        return layered_integrate_albedo(bsdf);
    const MicrofacetAlbedo albedo = {
        ggx_lookup_albedo(world->albedo_table, roughness, bsdf->wo.z),
        eta > 0.0f ? glass_lookup_albedo(world->glass_albedo_table, roughness, bsdf->wo.z, eta)
                   : 0.0f};
    return albedo;
}

/* A thin film replaces the reflectance at every microfacet with its own at wo. */
typedef struct ThinFilm {
    float weight, ior, thickness;
} ThinFilm;

TR_HOST_DEVICE ThinFilm layered_eval_film(const LayeredInput *input)
{
    const MaterialExtension *extension = &input->params->extension;
    ThinFilm film = {layered_eval_float(input, SLOT_IRIDESCENCE, extension->iridescence),
                     extension->iridescence_ior, extension->iridescence_min_thickness};
    if (film.weight > 0.0f)
        film.thickness += (extension->iridescence_thickness - film.thickness) *
                          layered_eval_float(input, SLOT_IRIDESCENCE_THICKNESS, 1.0f);
    film.weight = film.thickness > 0.0f ? film.weight : 0.0f;
    return film;
}

/* Returns the lobe's largest albedo. `strength` scales the reflectance without the film. */
TR_HOST_DEVICE float layered_add_specular(LayeredBsdf *bsdf, Vec3 f0, float strength, float weight,
                                          ThinFilm film, GgxAlbedo single_scatter)
{
    SpecularLobe lobe =
        specular_lobe_make(f0, weight * strength * (1.0f - film.weight), single_scatter);
    if (film.weight > 0.0f && weight > 0.0f) {
        const Vec3 albedo = vec3_scale(
            fresnel_thin_film(film.ior, film.thickness, vec3_scale(f0, strength), bsdf->wo.z),
            weight * film.weight);
        lobe.f0 =
            vec3_add_scaled(lobe.f0, albedo, 1.0f / (single_scatter.scale + single_scatter.bias));
        lobe.albedo = vec3_add(lobe.albedo, albedo);
    }
    bsdf->f0 = vec3_add(bsdf->f0, lobe.f0);
    bsdf->f90_minus_f0 = vec3_add(bsdf->f90_minus_f0, lobe.f90_minus_f0);
    bsdf->pmf[LOBE_SPECULAR] += vec3_max_component(lobe.albedo);
    return vec3_max_component(lobe.albedo);
}

TR_HOST_DEVICE void layered_set_glass_interface(LayeredBsdf *bsdf, const LayeredInput *input,
                                                Vec3 f0, float strength, ThinFilm film)
{
    const PrincipledParams *principled = &input->principled;
    GlassInterface *glass = &bsdf->glass;
    const float untinted_f0 = fresnel_compute_f0(principled->ior);
    glass->eta = principled_compute_eta(*principled);
    glass->scale = strength * (1.0f - film.weight);
    glass->tint =
        vec3_scale(vec3_sub(f0, vec3_splat(untinted_f0)), glass->scale / (1.0f - untinted_f0));
    if (film.weight > 0.0f) {
        const float cos_outside = principled->is_inside
                                      ? sqrt_clamped(refract_cos_squared(glass->eta, input->wo.z))
                                      : input->wo.z;
        glass->film = vec3_scale(
            fresnel_thin_film(film.ior, film.thickness, vec3_scale(f0, strength), cos_outside),
            film.weight);
    }
}

TR_HOST_DEVICE void layered_add_principled(LayeredBsdf *bsdf, const LayeredInput *input,
                                           float weight, bool is_in_glass)
{
    const MaterialExtension *extension = &input->params->extension;
    const PrincipledParams *principled = &input->principled;
    const ThinFilm film = layered_eval_film(input);
    const float strength = layered_eval_float(input, SLOT_SPECULAR, extension->specular);
    const Vec3 f0 = vec3_min(
        vec3_scale(layered_eval_color(input, SLOT_SPECULAR_COLOR, extension->specular_color),
                   fresnel_compute_f0(principled->ior)),
        vec3_splat(1.0f));
    const float metal = is_in_glass ? 0.0f : weight * principled->metallic,
                glass = is_in_glass            ? weight
                        : principled->is_solid ? (weight - metal) * principled->transmission
                                               : 0.0f,
                opaque = max_float(weight - metal - glass, 0.0f);
    if (glass > 0.0f)
        layered_set_glass_interface(bsdf, input, f0, strength, film);
    MicrofacetAlbedo albedo = {{1.0f, 0.0f}, 1.0f};
    if (extension->distribution == DISTRIBUTION_GGX && !extension->is_single_scattering)
        albedo = layered_compute_albedo(bsdf, input->world);
    if (glass > 0.0f) {
        bsdf->glass.weight = glass / albedo.glass;
        bsdf->transmission = vec3_scale(principled->color, bsdf->glass.weight);
        bsdf->pmf[LOBE_TRANSMISSION] = glass;
    }
    const GgxAlbedo single_scatter = albedo.specular;
    layered_add_specular(bsdf, principled->color, 1.0f, metal, film, single_scatter);
    const float base = max_float(
        opaque - layered_add_specular(bsdf, f0, strength, opaque, film, single_scatter), 0.0f);
    const float thin = principled->is_solid ? 0.0f : base * principled->transmission,
                diffuse_transmission =
                    (base - thin) * layered_eval_float(input, SLOT_DIFFUSE_TRANSMISSION,
                                                       extension->diffuse_transmission);
    if (thin > 0.0f) {
        bsdf->transmission =
            vec3_scale(principled->color, thin / (single_scatter.scale + single_scatter.bias));
        bsdf->pmf[LOBE_TRANSMISSION] = thin * vec3_max_component(principled->color);
    }
    layered_add_diffuse(bsdf, vec3_scale(principled->color, base - thin - diffuse_transmission),
                        layered_eval_color(input, SLOT_DIFFUSE_TRANSMISSION_COLOR,
                                           vec3_scale(extension->diffuse_transmission_color,
                                                      diffuse_transmission)));
}

TR_HOST_DEVICE_NOINLINE void layered_bsdf_init(LayeredBsdf *bsdf, const LayeredInput *input)
{
    const MaterialExtension *extension = &input->params->extension;
    const PrincipledParams *principled = &input->principled;
    const bool is_in_glass =
        principled->is_solid && principled->is_inside && principled->transmission > 0.0f;
    memset(bsdf, 0, sizeof *bsdf);
    bsdf->wo = input->wo;
    layered_set_microfacets(bsdf, input);
    float weight =
        principled->coat > 0.0f && !is_in_glass ? layered_add_coat_layer(bsdf, input) : 1.0f;
    if (vec3_sum(extension->sheen_color) > 0.0f && !is_in_glass)
        weight = layered_add_sheen_layer(bsdf, input, weight);

    if (extension->model == MODEL_PRINCIPLED)
        layered_add_principled(bsdf, input, weight, is_in_glass);
    else if (extension->model == MODEL_CONDUCTOR)
        layered_add_conductor(bsdf, input, weight);
    else if (extension->model == MODEL_PLASTIC)
        layered_add_plastic(bsdf, input);
    else
        layered_add_diffuse(
            bsdf, principled->color,
            layered_eval_color(input, SLOT_DIFFUSE_TRANSMISSION_COLOR, extension->transmittance));

    float total = 1e-20f;
    for (int lobe = 0; lobe < LOBE_COUNT; lobe++)
        total += bsdf->pmf[lobe];
    for (int lobe = 0; lobe < LOBE_COUNT; lobe++)
        bsdf->pmf[lobe] /= total;
}
