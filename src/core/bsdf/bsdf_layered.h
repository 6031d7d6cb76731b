/* The BSDF of the materials with EXTENSION_BSDF: a sum of lobes, whose weights layered_models.h
 * computes for one wo. Directions are in a frame whose z axis is the shading normal, and wo.z > 0.
 */
#pragma once

#include "core/bsdf/fresnel.h"
#include "core/bsdf/layer_table.h"
#include "core/bsdf/sheen.h"

enum {
    LOBE_DIFFUSE,
    LOBE_DIFFUSE_TRANSMISSION,
    LOBE_SHEEN,
    LOBE_COAT,
    LOBE_SPECULAR,
    LOBE_TRANSMISSION, /* includes solid glass's reflection */
    LOBE_COUNT
};

/* The reflectance of solid glass is scale * F + tint * (1 - F) + film, for Fresnel's F. */
typedef struct GlassInterface {
    float eta; /* incident over transmitted IOR; 0 if thin-walled */
    float weight, scale;
    Vec3 tint, film;
} GlassInterface;

/* A member is read only if the pmf of its lobe is positive. */
typedef struct LayeredBsdf {
    Vec3 wo;
    float pmf[LOBE_COUNT];

    Vec3 diffuse, diffuse_transmission;
    const LayerTable *coating; /* that attenuates `diffuse` along wi; may be nullptr */
    float coating_map_value;

    Vec3 sheen;
    float sheen_alpha;

    Vec3 coat_normal;
    float coat_alpha, coat_f0, coat_grazing;

    /* The specular reflectance is exact for eta + i k and scaled by f0, or else Schlick's. */
    struct Microfacets microfacets;
    bool is_mirror, has_exact_fresnel; /* a mirror is a Dirac delta, and has_exact_fresnel */
    Vec3 f0, f90_minus_f0, eta, k;

    Vec3 transmission;
    GlassInterface glass;
} LayeredBsdf;

#define LOCAL_NORMAL vec3_make(0.0f, 0.0f, 1.0f)

TR_HOST_DEVICE Vec3 flip_local_z(Vec3 w)
{
    return vec3_make(w.x, w.y, -w.z);
}

TR_HOST_DEVICE Vec3 layered_eval_fresnel(const LayeredBsdf *bsdf, float cos_m)
{
    return bsdf->has_exact_fresnel
               ? vec3_mul(bsdf->f0, fresnel_conductor_rgb(bsdf->eta, bsdf->k, cos_m))
               : vec3_add_scaled(bsdf->f0, bsdf->f90_minus_f0, schlick_weight(cos_m));
}

/* The interface transmits 1 minus the largest component. */
TR_HOST_DEVICE Vec3 glass_eval_reflectance(const GlassInterface *glass, float cos_m)
{
    const float fresnel = fresnel_eval(glass->eta, cos_m);
    if (fresnel >= 1.0f)
        return vec3_splat(1.0f);
    const Vec3 reflectance = vec3_add_scaled(
        vec3_add(glass->film, vec3_splat(glass->scale * fresnel)), glass->tint, 1.0f - fresnel);
    return vec3_min(vec3_max(reflectance, vec3_splat(0.0f)), vec3_splat(1.0f));
}

TR_HOST_DEVICE void bsdf_eval_add_lobe(BsdfEval *total, Vec3 color, float value, float pdf)
{
    total->value = vec3_add_scaled(total->value, color, value);
    total->pdf += pdf;
}

/* The part of a tilted coat's lobe that is below the surface is mirrored back. */
TR_HOST_DEVICE void layered_add_coat(const LayeredBsdf *bsdf, Vec3 wi, BsdfEval *total)
{
    for (int mirrored = 0; mirrored < 2; mirrored++, wi = flip_local_z(wi)) {
        const float cos_i = vec3_dot(wi, bsdf->coat_normal);
        if (!(cos_i > 0.0f))
            continue;
        const Vec3 wm = vec3_normalize(vec3_add(bsdf->wo, wi));
        const float pdf = ggx_reflection_pdf(bsdf->coat_alpha, bsdf->coat_normal,
                                             vec3_dot(bsdf->wo, bsdf->coat_normal), wm),
                    fresnel = mul_add(bsdf->coat_grazing, schlick_weight(vec3_dot(bsdf->wo, wm)),
                                      bsdf->coat_f0);
        bsdf_eval_add_lobe(total, vec3_splat(fresnel), pdf * ggx_smith_g1(bsdf->coat_alpha, cos_i),
                           bsdf->pmf[LOBE_COAT] * pdf);
    }
}

TR_HOST_DEVICE void layered_add_reflection(const LayeredBsdf *bsdf, Vec3 wi, BsdfEval *total)
{
    const float *pmf = bsdf->pmf, cosine_pdf = wi.z * (1.0f / TR_PI);
    if (pmf[LOBE_DIFFUSE] > 0.0f) {
        const float transmittance =
            bsdf->coating ? layer_table_lookup(bsdf->coating, bsdf->coating_map_value, wi.z) : 1.0f;
        bsdf_eval_add_lobe(total, bsdf->diffuse, transmittance * cosine_pdf,
                           pmf[LOBE_DIFFUSE] * cosine_pdf);
    }
    if (pmf[LOBE_SHEEN] > 0.0f)
        bsdf_eval_add_lobe(total, bsdf->sheen, sheen_eval(bsdf->sheen_alpha, bsdf->wo, wi),
                           pmf[LOBE_SHEEN] * (0.5f / TR_PI));
    if (pmf[LOBE_COAT] > 0.0f)
        layered_add_coat(bsdf, wi, total);
    const bool has_specular = pmf[LOBE_SPECULAR] > 0.0f && !bsdf->is_mirror,
               has_glass = pmf[LOBE_TRANSMISSION] > 0.0f && bsdf->glass.eta > 0.0f;
    if (!has_specular && !has_glass)
        return;
    const Vec3 wm = vec3_normalize(vec3_add(bsdf->wo, wi));
    const float cos_m = vec3_dot(bsdf->wo, wm),
                pdf = microfacets_reflection_pdf(bsdf->microfacets, bsdf->wo, wm),
                value = pdf * microfacets_smith_g1(bsdf->microfacets, wi);
    if (has_specular)
        bsdf_eval_add_lobe(total, layered_eval_fresnel(bsdf, cos_m), value,
                           pmf[LOBE_SPECULAR] * pdf);
    if (has_glass) {
        const Vec3 reflectance = glass_eval_reflectance(&bsdf->glass, cos_m);
        bsdf_eval_add_lobe(total, reflectance, bsdf->glass.weight * value,
                           pmf[LOBE_TRANSMISSION] * vec3_max_component(reflectance) * pdf);
    }
}

TR_HOST_DEVICE void layered_add_transmission(const LayeredBsdf *bsdf, Vec3 wi, BsdfEval *total)
{
    const float *pmf = bsdf->pmf, cosine_pdf = -wi.z * (1.0f / TR_PI);
    if (pmf[LOBE_DIFFUSE_TRANSMISSION] > 0.0f)
        bsdf_eval_add_lobe(total, bsdf->diffuse_transmission, cosine_pdf,
                           pmf[LOBE_DIFFUSE_TRANSMISSION] * cosine_pdf);
    if (!(pmf[LOBE_TRANSMISSION] > 0.0f))
        return;
    const bool is_solid = bsdf->glass.eta > 0.0f;
    const Vec3 half_vector = is_solid ? vec3_add_scaled(wi, bsdf->wo, bsdf->glass.eta)
                                      : vec3_add(bsdf->wo, flip_local_z(wi)),
               wm = vec3_scale(vec3_normalize(half_vector), copysignf(1.0f, half_vector.z));
    float pdf = microfacets_reflection_pdf(bsdf->microfacets, bsdf->wo, wm);
    if (is_solid) {
        const float cos_om = vec3_dot(bsdf->wo, wm), cos_im = -vec3_dot(wi, wm);
        if (!(cos_om > 0.0f && cos_im > 0.0f))
            return;
        pdf *= 4.0f * cos_om * cos_im / vec3_dot(half_vector, half_vector) *
               (1.0f - vec3_max_component(glass_eval_reflectance(&bsdf->glass, cos_om)));
    }
    bsdf_eval_add_lobe(total, bsdf->transmission, pdf * microfacets_smith_g1(bsdf->microfacets, wi),
                       pmf[LOBE_TRANSMISSION] * pdf);
}

/* Excludes a mirror's lobe. */
TR_HOST_DEVICE_NOINLINE BsdfEval bsdf_eval_layered(const LayeredBsdf *bsdf, Vec3 wi)
{
    BsdfEval total = {vec3_splat(0.0f), 0.0f};
    if (wi.z > 0.0f)
        layered_add_reflection(bsdf, wi, &total);
    else
        layered_add_transmission(bsdf, wi, &total);
    return total;
}

typedef struct LayeredSample {
    BsdfSample sample;
    bool is_delta;
    Vec3 delta_weight; /* BSDF x cosine / pdf, if is_delta */
} LayeredSample;

/* `u` is in [0, 1), and `wm` is a sampled microfacet normal. */
TR_HOST_DEVICE BsdfSample layered_sample_transmission(const LayeredBsdf *bsdf, Vec3 wm, float u)
{
    const Vec3 ray_direction = vec3_negate(bsdf->wo);
    BsdfSample sample = {reflect(ray_direction, wm), 1.0f};
    if (bsdf->glass.eta == 0.0f) {
        sample.direction = flip_local_z(sample.direction);
        sample.side = -1.0f;
    } else if (u >=
               vec3_max_component(glass_eval_reflectance(&bsdf->glass, vec3_dot(bsdf->wo, wm)))) {
        sample = bsdf_sample_dielectric(bsdf->glass.eta, ray_direction, wm, 1.0f);
    }
    return sample;
}

/* `u`, in [0, 1), selects the lobe, and is then reused for glass's Fresnel decision. */
TR_HOST_DEVICE LayeredSample bsdf_sample_layered(const LayeredBsdf *bsdf, RandomPair u2, float u)
{
    int lobe = 0;
    while (lobe < LOBE_COUNT && u >= bsdf->pmf[lobe])
        u -= bsdf->pmf[lobe++];
    const Vec3 ray_direction = vec3_negate(bsdf->wo);
    LayeredSample result = {{LOCAL_NORMAL, 1.0f}, false, vec3_splat(0.0f)};
    BsdfSample sample = result.sample;
    if (lobe == LOBE_COUNT) {
        sample.side = 0.0f;
    } else if (lobe <= LOBE_DIFFUSE_TRANSMISSION) {
        sample = bsdf_sample_lambertian(LOCAL_NORMAL, u2);
        sample.side = lobe == LOBE_DIFFUSE ? 1.0f : -1.0f;
        sample.direction.z *= sample.side;
    } else if (lobe == LOBE_SHEEN) {
        sample.direction = phase_sample_isotropic(LOCAL_NORMAL, u2).direction;
        sample.direction.z = fabsf(sample.direction.z);
    } else if (lobe == LOBE_COAT) {
        sample.direction = reflect(
            ray_direction, ggx_sample_vndf(bsdf->coat_alpha, bsdf->coat_normal, bsdf->wo, u2));
        sample.side = vec3_dot(sample.direction, bsdf->coat_normal) > 0.0f ? 1.0f : 0.0f;
        sample.direction.z = fabsf(sample.direction.z);
    } else if (bsdf->is_mirror) {
        sample.direction = flip_local_z(ray_direction);
        result.is_delta = true;
        result.delta_weight =
            vec3_scale(layered_eval_fresnel(bsdf, bsdf->wo.z), 1.0f / bsdf->pmf[LOBE_SPECULAR]);
    } else {
        const Vec3 wm = microfacets_sample_vndf(bsdf->microfacets, bsdf->wo, u2);
        if (lobe == LOBE_SPECULAR)
            sample.direction = reflect(ray_direction, wm);
        else
            sample = layered_sample_transmission(bsdf, wm, u / bsdf->pmf[LOBE_TRANSMISSION]);
    }
    result.sample.direction = vec3_normalize(sample.direction);
    result.sample.side = sample.direction.z * sample.side > 0.0f ? sample.side : 0.0f;
    return result;
}
