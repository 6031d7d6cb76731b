#include "core/bsdf/layer_table.h"

#include "core/bsdf/sheen.h"

static Vec3 make_direction(float cosine)
{
    return vec3_make(sqrt_clamped(1.0f - cosine * cosine), 0.0f, cosine);
}

static float get_column_cosine(int column)
{
    const float root = max_float((float)column / (LAYER_COLUMNS - 1), 0.01f);
    return root * root;
}

/* Single scattering. `eta` is the incident over the transmitted IOR. */
static float integrate_transmittance(Microfacets microfacets, float eta, Vec3 wo)
{
    enum { SAMPLE_BITS = 8, SAMPLE_COUNT = 1 << SAMPLE_BITS };
    float sum = 0.0f;
    for (uint32_t i = 0; i < SAMPLE_COUNT; i++) {
        const RandomPair u2 = {(2 * i + 1) << (31 - SAMPLE_BITS), (i + 1) * 0x9e3779b9U};
        const Vec3 wm = microfacets_sample_vndf(microfacets, wo, u2);
        const BsdfSample refracted = bsdf_sample_dielectric(eta, vec3_negate(wo), wm, 1.0f);
        if (refracted.side < 0.0f && refracted.direction.z < 0.0f)
            sum += (1.0f - fresnel_eval(eta, vec3_dot(wo, wm))) *
                   microfacets_smith_g1(microfacets, refracted.direction);
    }
    return sum / SAMPLE_COUNT;
}

/* The cosine-weighted mean over the hemisphere, likewise. */
static float integrate_mean_reflectance(Microfacets microfacets, float eta)
{
    enum { SAMPLE_COUNT = 4096 };
    float sum = 0.0f;
    for (uint32_t i = 0; i < SAMPLE_COUNT; i++) {
        const Vec3 wo = make_direction(sqrtf(((float)i + 0.5f) / SAMPLE_COUNT));
        const RandomPair u2 = {(i + 1) * 0xc13fa9a9U, (i + 1) * 0x91e10da5U};
        const Vec3 wm = microfacets_sample_vndf(microfacets, wo, u2),
                   wi = reflect(vec3_negate(wo), wm);
        if (wi.z > 0.0f)
            sum += fresnel_eval(eta, vec3_dot(wo, wm)) * microfacets_smith_g1(microfacets, wi);
    }
    return sum / SAMPLE_COUNT;
}

/* The midpoint rule over half the hemisphere, with nodes that are densest near the horizon. */
static float integrate_sheen_albedo(float alpha, Vec3 wo)
{
    enum { STEP_COUNT = 20 };
    float sum = 0.0f;
    for (int i = 0; i < STEP_COUNT; i++)
        for (int j = 0; j < STEP_COUNT; j++) {
            const float root = ((float)i + 0.5f) / STEP_COUNT, sine = make_direction(root * root).x;
            const CirclePoint azimuth = sample_unit_circle(((float)j + 0.5f) / (2 * STEP_COUNT));
            sum += root * sheen_eval(alpha, wo,
                                     vec3_make(sine * azimuth.x, sine * azimuth.y, root * root));
        }
    return sum * 4.0f * TR_PI / (STEP_COUNT * STEP_COUNT);
}

void layer_table_fill(LayerTable *table, const MaterialParams *params, float ior)
{
    const MaterialExtension *extension = &params->extension;
    const bool is_plastic = extension->model == MODEL_PLASTIC,
               has_map = params->textures[is_plastic ? SLOT_ROUGHNESS : SLOT_SHEEN_ROUGHNESS];
    *table = (LayerTable){};
    for (int row = has_map ? 0 : LAYER_ROWS - 1; row < LAYER_ROWS; row++) {
        const float roughness = (is_plastic ? params->roughness : extension->sheen_roughness) *
                                (float)row / (LAYER_ROWS - 1),
                    alpha = microfacets_compute_alpha(extension, roughness);
        const Microfacets microfacets = {alpha, alpha, extension->distribution};
        for (int column = 0; column < LAYER_COLUMNS; column++) {
            const Vec3 wo = make_direction(get_column_cosine(column));
            table->rows[row].values[column] =
                !is_plastic        ? integrate_sheen_albedo(sheen_roughness_to_alpha(roughness), wo)
                : roughness > 0.0f ? integrate_transmittance(microfacets, 1.0f / ior, wo)
                                   : 1.0f - fresnel_eval(1.0f / ior, wo.z);
        }
        if (is_plastic)
            table->rows[row].internal_reflectance = integrate_mean_reflectance(microfacets, ior);
    }
}
