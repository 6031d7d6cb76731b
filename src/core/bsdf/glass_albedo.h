/* The single-scattering albedo of a rough dielectric interface, reflection and transmission
 * together. Dividing both lobes by it restores the energy of multiple scattering (Turquin, 2019).
 */
#pragma once

#include "core/bsdf/bsdf_principled.h"

/* The table's axes, outermost first, are the roughness, sqrt(cos_o) and glass_eta_to_coordinate. */
static constexpr int GLASS_ROUGHNESS_COUNT = 24;
static constexpr int GLASS_COSINE_COUNT = 24;
static constexpr int GLASS_ETA_COUNT = 32;
static constexpr int GLASS_ALBEDO_TABLE_SIZE =
    GLASS_ROUGHNESS_COUNT * GLASS_COSINE_COUNT * GLASS_ETA_COUNT;

/* In (0, 1). The nodes are densest near an eta of 1, where the albedo changes fastest. */
TR_HOST_DEVICE float glass_eta_to_coordinate(float eta)
{
    const float contrast = (eta - 1.0f) / (eta + 1.0f);
    return mul_add(copysignf(sqrtf(fabsf(contrast)), contrast), 0.5f, 0.5f);
}

/* `eta` is the incident over the transmitted IOR. */
TR_HOST_DEVICE float glass_lookup_albedo(const float *table, float roughness, float cos_o,
                                         float eta)
{
    const float x = saturate_float(roughness) * (GLASS_ROUGHNESS_COUNT - 1.001f),
                y = sqrtf(saturate_float(cos_o)) * (GLASS_COSINE_COUNT - 1.001f),
                z = saturate_float(glass_eta_to_coordinate(eta)) * (GLASS_ETA_COUNT - 1.001f);
    const int32_t i = (int32_t)x, j = (int32_t)y, k = (int32_t)z;
    const Vec3 t = {x - (float)i, y - (float)j, z - (float)k};
    float albedo = 0.0f;
    TR_UNROLL
    for (int32_t corner = 0; corner < 8; corner++) {
        const int32_t di = corner / 4, dj = corner / 2 % 2, dk = corner % 2;
        const float weight =
            (di ? t.x : 1.0f - t.x) * (dj ? t.y : 1.0f - t.y) * (dk ? t.z : 1.0f - t.z);
        albedo = mul_add(weight,
                         table[((i + di) * GLASS_COSINE_COUNT + j + dj) * GLASS_ETA_COUNT + k + dk],
                         albedo);
    }
    return albedo;
}

/* For solid glass, whose transmission lobe has no thin-walled part. */
TR_HOST_DEVICE PrincipledLobes principled_compensate_glass(PrincipledLobes lobes,
                                                           const float *table, float roughness,
                                                           float cos_o)
{
    const float gain = 1.0f / glass_lookup_albedo(table, roughness, cos_o, lobes.eta);
    lobes.glass *= gain;
    lobes.transmission = vec3_scale(lobes.transmission, gain);
    return lobes;
}

/* Computes the table on the first call. The result is never freed. */
const float *get_glass_albedo_table();
