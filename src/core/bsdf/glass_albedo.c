#include "core/bsdf/glass_albedo.h"

#include <pthread.h>

static float glass_albedo_table[GLASS_ALBEDO_TABLE_SIZE];

/* The inverse of glass_eta_to_coordinate, limited to finite, positive values. */
static float get_node_eta(int index)
{
    const float root = 2.0f * (float)index / (GLASS_ETA_COUNT - 1) - 1.0f,
                contrast = 0.999f * root * fabsf(root);
    return (1.0f + contrast) / (1.0f - contrast);
}

/* Adds the albedo for each of `etas` to `albedos`. The microfacet normals do not depend on eta. */
static void integrate_albedos(float roughness, float cos_o, const float *etas,
                              float *restrict albedos)
{
    enum { SAMPLE_BITS = 8, SAMPLE_COUNT = 1 << SAMPLE_BITS };
    const Vec3 normal = {0.0f, 0.0f, 1.0f}, wo = {sqrt_clamped(1.0f - cos_o * cos_o), 0.0f, cos_o};
    const float alpha = ggx_roughness_to_alpha(roughness);
    for (uint32_t i = 0; i < SAMPLE_COUNT; i++) {
        const RandomPair u2 = {(2 * i + 1) << (31 - SAMPLE_BITS), i * 0x9e3779b9U};
        const Vec3 wm = ggx_sample_vndf(alpha, normal, wo, u2);
        const float cos_m = max_float(vec3_dot(wo, wm), 1e-6f),
                    reflected = ggx_smith_g1(alpha, max_float(-reflect(wo, wm).z, 0.0f));
        for (int k = 0; k < GLASS_ETA_COUNT; k++) {
            const float eta = etas[k], cos_t = sqrt_clamped(refract_cos_squared(eta, cos_m)),
                        fresnel = fresnel_dielectric(eta, cos_m, cos_t),
                        cos_i = eta * cos_o - (eta * cos_m - cos_t) * wm.z,
                        transmitted = ggx_smith_g1(alpha, saturate_float(cos_i));
            albedos[k] += (fresnel * reflected + (1.0f - fresnel) * transmitted) / SAMPLE_COUNT;
        }
    }
}

static void fill_table()
{
    float etas[GLASS_ETA_COUNT];
    for (int k = 0; k < GLASS_ETA_COUNT; k++)
        etas[k] = get_node_eta(k);
    float *albedos = glass_albedo_table;
    for (int i = 0; i < GLASS_ROUGHNESS_COUNT; i++)
        for (int j = 0; j < GLASS_COSINE_COUNT; j++, albedos += GLASS_ETA_COUNT) {
            const float root = max_float((float)j / (GLASS_COSINE_COUNT - 1), 0.01f);
            integrate_albedos((float)i / (GLASS_ROUGHNESS_COUNT - 1), root * root, etas, albedos);
        }
}

const float *get_glass_albedo_table()
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_table);
    return glass_albedo_table;
}
