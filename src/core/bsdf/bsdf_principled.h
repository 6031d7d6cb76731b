/* glTF's metallic-roughness BSDF: a GGX coat over a GGX specular lobe over a diffuse or
 * transmissive base.
 *
 * Each layer transmits exactly the energy that it does not reflect, and specular lobes compensate
 * for multiple scattering (Turquin, "Practical multiple scattering compensation for microfacet
 * models", 2019). So a white surface conserves energy. Solid glass is the model of Walter et al.,
 * 2007, which glass_albedo.h compensates. */
#pragma once

#include "core/bsdf/bsdf.h"
#include "core/bsdf/material.h"

/* The narrowest lobe that floats resolve. */
#define GGX_MIN_ALPHA 1e-3f

TR_HOST_DEVICE float ggx_roughness_to_alpha(float roughness)
{
    return max_float(roughness * roughness, GGX_MIN_ALPHA);
}

/* Smith's masking function. */
TR_HOST_DEVICE float ggx_smith_g1(float alpha, float cosine)
{
    return 2.0f * cosine /
           (cosine + sqrtf(mul_add(1.0f - alpha * alpha, cosine * cosine, alpha * alpha)));
}

/* The pdf of the direction reflected about `wm`, with visible-normal sampling. */
TR_HOST_DEVICE float ggx_reflection_pdf(float alpha, Vec3 normal, float cos_o, Vec3 wm)
{
    float cosine = vec3_dot(wm, normal);
    Vec3 tangential = vec3_add_scaled(wm, normal, -cosine);
    float peak = alpha / mul_add(alpha * alpha, cosine * cosine, vec3_dot(tangential, tangential));
    return peak * peak * ggx_smith_g1(alpha, cos_o) / (4.0f * TR_PI * cos_o);
}

TR_HOST_DEVICE Vec3 ggx_stretch(float alpha, Vec3 normal, Vec3 v)
{
    return vec3_normalize(
        vec3_add_scaled(vec3_scale(v, alpha), normal, (1.0f - alpha) * vec3_dot(v, normal)));
}

/* Dupuy and Benyoub, "Sampling Visible GGX Normals with Spherical Caps", 2023. */
TR_HOST_DEVICE Vec3 ggx_sample_vndf(float alpha, Vec3 normal, Vec3 wo, RandomPair u2)
{
    Vec3 stretched = ggx_stretch(alpha, normal, wo);
    float one_minus_cos = bits_to_float01(u2.first) * (1.0f + vec3_dot(stretched, normal));
    Vec3 on_cap = direction_from_axis(normal, 1.0f - one_minus_cos,
                                      sqrt_clamped(one_minus_cos * (2.0f - one_minus_cos)),
                                      bits_to_float01(u2.second));
    return ggx_stretch(alpha, normal, vec3_add(on_cap, stretched));
}

TR_HOST_DEVICE float schlick_weight(float cosine)
{
    float m = saturate_float(1.0f - cosine), m2 = m * m;
    return m2 * m2 * m;
}

/* The directional albedo of a GGX lobe is f0 * scale + bias. */
typedef struct GgxAlbedo {
    float scale, bias;
} GgxAlbedo;

/* The albedo table: rows by roughness, columns by sqrt(cos_o). */
static constexpr int ALBEDO_ROWS = 16;
static constexpr int ALBEDO_COLUMNS = 32;

TR_HOST_DEVICE GgxAlbedo ggx_lookup_albedo(const GgxAlbedo *table, float roughness, float cos_o)
{
    float y = saturate_float(roughness) * (ALBEDO_ROWS - 1.001f);
    float x = sqrtf(saturate_float(cos_o)) * (ALBEDO_COLUMNS - 1.001f);
    const int32_t row = (int32_t)y, column = (int32_t)x;
    y -= (float)row;
    x -= (float)column;
    GgxAlbedo sum = {0.0f, 0.0f};
    TR_UNROLL
    for (int32_t corner = 0; corner < 4; corner++) {
        const GgxAlbedo *entry = &table[(row + corner / 2) * ALBEDO_COLUMNS + column + corner % 2];
        float weight = (corner / 2 ? y : 1.0f - y) * (corner % 2 ? x : 1.0f - x);
        sum.scale = mul_add(weight, entry->scale, sum.scale);
        sum.bias = mul_add(weight, entry->bias, sum.bias);
    }
    return sum;
}

/* An energy-compensated lobe, with Fresnel term f0 + f90_minus_f0 * schlick_weight. */
typedef struct SpecularLobe {
    Vec3 f0, f90_minus_f0, albedo;
} SpecularLobe;

TR_HOST_DEVICE SpecularLobe specular_lobe_make(Vec3 f0, float weight, GgxAlbedo single_scatter)
{
    float compensation = 1.0f / (single_scatter.scale + single_scatter.bias) - 1.0f;
    Vec3 scale = vec3_add_scaled(vec3_splat(weight), f0, weight * compensation);
    SpecularLobe result = {vec3_mul(scale, f0), vec3_mul(scale, vec3_sub(vec3_splat(1.0f), f0)),
                           vec3_mul(scale, vec3_add_scaled(vec3_splat(single_scatter.bias), f0,
                                                           single_scatter.scale))};
    return result;
}

typedef struct PrincipledParams {
    Vec3 color;
    float metallic, roughness, transmission, coat, coat_roughness;
    float ior;
    uint32_t is_solid, is_inside;
} PrincipledParams;

/* The refraction half vector is degenerate within this distance of an IOR of 1. */
#define MIN_IOR_CONTRAST 0.01f

/* Whether the surface is only glass, with so little contrast that its roughness has no effect. */
TR_HOST_DEVICE bool principled_is_index_matched(PrincipledParams params)
{
    const bool is_only_glass =
        params.is_inside ? params.transmission > 0.0f
                         : params.transmission == 1.0f && params.metallic + params.coat == 0.0f;
    return params.is_solid && is_only_glass && fabsf(params.ior - 1.0f) < MIN_IOR_CONTRAST;
}

/* The incident over the transmitted IOR of solid glass. */
TR_HOST_DEVICE float principled_compute_eta(PrincipledParams params)
{
    float ior = fabsf(params.ior - 1.0f) < MIN_IOR_CONTRAST ? 1.0f + MIN_IOR_CONTRAST : params.ior;
    return params.is_inside ? ior : 1.0f / ior;
}

/* Lobe weights and selection probabilities for one wo. */
typedef struct PrincipledLobes {
    Vec3 diffuse, specular_f0, specular_grazing, transmission;
    float coat_f0, coat_grazing;
    float glass; /* weight of solid glass's Fresnel reflection */
    float eta;   /* incident over transmitted IOR; 0 if thin-walled */
    float alpha, coat_alpha;
    float diffuse_pmf, specular_pmf, coat_pmf, transmission_pmf;
} PrincipledLobes;

TR_HOST_DEVICE PrincipledLobes principled_compute_lobes(PrincipledParams params,
                                                        const GgxAlbedo *table, float cos_o)
{
    bool in_glass = (params.is_solid != 0) & (params.is_inside != 0) & (params.transmission > 0.0f);
    params.transmission = in_glass ? 1.0f : params.transmission;
    params.metallic = in_glass ? 0.0f : params.metallic;
    SpecularLobe coat = specular_lobe_make(vec3_splat(0.04f), in_glass ? 0.0f : params.coat,
                                           ggx_lookup_albedo(table, params.coat_roughness, cos_o));
    float coat_transmittance = 1.0f - coat.albedo.x,
          non_metal = coat_transmittance * (1.0f - params.metallic);
    float glass = params.is_solid ? non_metal * params.transmission : 0.0f,
          f0_root = (params.ior - 1.0f) / (params.ior + 1.0f);
    GgxAlbedo single_scatter = ggx_lookup_albedo(table, params.roughness, cos_o);
    SpecularLobe metal =
        specular_lobe_make(params.color, coat_transmittance * params.metallic, single_scatter);
    SpecularLobe dielectric =
        specular_lobe_make(vec3_splat(f0_root * f0_root), non_metal - glass, single_scatter);
    float base = max_float(non_metal - glass - dielectric.albedo.x, 0.0f);
    float thin = params.is_solid ? 0.0f : base * params.transmission;

    PrincipledLobes lobes;
    lobes.diffuse = vec3_scale(params.color, base - thin);
    lobes.specular_f0 = vec3_add(metal.f0, dielectric.f0);
    lobes.specular_grazing = vec3_add(metal.f90_minus_f0, dielectric.f90_minus_f0);
    lobes.transmission =
        vec3_scale(params.color, glass + thin / (single_scatter.scale + single_scatter.bias));
    lobes.coat_f0 = coat.f0.x;
    lobes.coat_grazing = coat.f90_minus_f0.x;
    lobes.glass = glass;
    lobes.eta = params.is_solid ? principled_compute_eta(params) : 0.0f;
    lobes.alpha = ggx_roughness_to_alpha(params.roughness);
    lobes.coat_alpha = ggx_roughness_to_alpha(params.coat_roughness);

    float brightness = vec3_max_component(params.color),
          specular_weight = vec3_max_component(metal.albedo) + dielectric.albedo.x;
    float inv_total = 1.0f / (base * brightness + glass + specular_weight + coat.albedo.x + 1e-20f);
    lobes.diffuse_pmf = (base - thin) * brightness * inv_total;
    lobes.specular_pmf = specular_weight * inv_total;
    lobes.coat_pmf = coat.albedo.x * inv_total;
    lobes.transmission_pmf = (thin * brightness + glass) * inv_total;
    return lobes;
}

/* 1 for total internal reflection. */
TR_HOST_DEVICE float fresnel_eval(float eta, float cos_i)
{
    float cos_t_squared = refract_cos_squared(eta, cos_i);
    return cos_t_squared > 0.0f ? fresnel_dielectric(eta, cos_i, sqrt_clamped(cos_t_squared))
                                : 1.0f;
}

TR_HOST_DEVICE BsdfEval principled_eval_reflection(PrincipledLobes lobes, Vec3 wo, Vec3 normal,
                                                   Vec3 wi)
{
    float cos_o = vec3_dot(wo, normal), cos_i = vec3_dot(wi, normal);
    Vec3 wm = vec3_normalize(vec3_add(wo, wi));
    float cos_m = vec3_dot(wo, wm), schlick = schlick_weight(cos_m);
    float diffuse_pdf = bsdf_pdf_lambertian(normal, wi);
    float specular_pdf = ggx_reflection_pdf(lobes.alpha, normal, cos_o, wm);
    float coat_pdf = ggx_reflection_pdf(lobes.coat_alpha, normal, cos_o, wm);
    float glass_fresnel = lobes.glass > 0.0f ? fresnel_eval(lobes.eta, cos_m) : 0.0f;

    Vec3 reflectance =
        vec3_add_scaled(vec3_add(lobes.specular_f0, vec3_splat(lobes.glass * glass_fresnel)),
                        lobes.specular_grazing, schlick);
    float coat = mul_add(lobes.coat_grazing, schlick, lobes.coat_f0) * coat_pdf *
                 ggx_smith_g1(lobes.coat_alpha, cos_i);
    BsdfEval result;
    result.value = vec3_add_scaled(vec3_add_scaled(vec3_splat(coat), lobes.diffuse, diffuse_pdf),
                                   reflectance, specular_pdf * ggx_smith_g1(lobes.alpha, cos_i));
    result.pdf = lobes.diffuse_pmf * diffuse_pdf + lobes.coat_pmf * coat_pdf +
                 mul_add(lobes.transmission_pmf, glass_fresnel, lobes.specular_pmf) * specular_pdf;
    return result;
}

/* Thin-walled transmission is the reflection lobe mirrored about the surface. */
TR_HOST_DEVICE BsdfEval principled_eval_transmission(PrincipledLobes lobes, Vec3 wo, Vec3 normal,
                                                     Vec3 wi)
{
    bool is_solid = lobes.eta > 0.0f;
    Vec3 half_vector = vec3_select(is_solid, vec3_add_scaled(wi, wo, lobes.eta),
                                   vec3_add(wo, reflect(wi, normal)));
    Vec3 wm =
        vec3_scale(vec3_normalize(half_vector), copysignf(1.0f, vec3_dot(half_vector, normal)));
    float pdf = ggx_reflection_pdf(lobes.alpha, normal, vec3_dot(wo, normal), wm);

    float cos_om = vec3_dot(wo, wm), cos_im = -vec3_dot(wi, wm);
    float refraction_factor = 4.0f * cos_om * cos_im / vec3_dot(half_vector, half_vector) *
                              (1.0f - fresnel_eval(lobes.eta, cos_om));
    float refracted_pdf = ((cos_om > 0.0f) & (cos_im > 0.0f)) ? pdf * refraction_factor : 0.0f;
    pdf = is_solid ? refracted_pdf : pdf;
    BsdfEval result = {
        vec3_scale(lobes.transmission, pdf * ggx_smith_g1(lobes.alpha, -vec3_dot(wi, normal))),
        lobes.transmission_pmf * pdf};
    return result;
}

TR_HOST_DEVICE BsdfEval bsdf_eval_principled(PrincipledLobes lobes, Vec3 ray_direction, Vec3 normal,
                                             Vec3 wi)
{
    if (vec3_dot(wi, normal) > 0.0f)
        return principled_eval_reflection(lobes, vec3_negate(ray_direction), normal, wi);
    return principled_eval_transmission(lobes, vec3_negate(ray_direction), normal, wi);
}

/* `u`, in [0, 1), selects the lobe, and is then reused for glass's Fresnel decision. */
TR_HOST_DEVICE BsdfSample bsdf_sample_principled(PrincipledLobes lobes, Vec3 ray_direction,
                                                 Vec3 normal, RandomPair u2, float u)
{
    if (u < lobes.diffuse_pmf)
        return bsdf_sample_lambertian(normal, u2);
    u -= lobes.diffuse_pmf;
    float alpha = u < lobes.coat_pmf ? lobes.coat_alpha : lobes.alpha;
    Vec3 wm = ggx_sample_vndf(alpha, normal, vec3_negate(ray_direction), u2);
    BsdfSample result = {reflect(ray_direction, wm), 1.0f};

    u -= lobes.coat_pmf + lobes.specular_pmf;
    bool is_transmitted = (u >= 0.0f) & (lobes.transmission_pmf > 0.0f);
    if (is_transmitted & (lobes.eta > 0.0f)) {
        result = bsdf_sample_dielectric(lobes.eta, ray_direction, wm, u / lobes.transmission_pmf);
    } else if (is_transmitted) {
        result.direction = reflect(result.direction, normal);
        result.side = -1.0f;
    }
    result.direction = vec3_normalize(result.direction);
    result.side = vec3_dot(result.direction, normal) * result.side > 0.0f ? result.side : 0.0f;
    return result;
}
