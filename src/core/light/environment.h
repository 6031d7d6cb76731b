/* Lookup and importance sampling of an environment map. */
#pragma once

#include "core/bsdf/textures.h"
#include "core/light/light_types.h"
#include "core/sampling.h"

enum { GUIDE_TABLE_BITS = 8, GUIDE_TABLE_SIZE = (1 << GUIDE_TABLE_BITS) + 1 };

/* Fixed-point CDFs over the rows, and over the texels of each row; see cdf_get_pmf. */
typedef struct Distribution2D {
    uint32_t *marginal_cdf;     /* height + 1 */
    uint32_t *conditional_cdfs; /* width + 1 for each row */
    uint16_t *guide_tables;     /* GUIDE_TABLE_SIZE per row, then one for marginal_cdf */
} Distribution2D;

/* Both in [0, 1], from the image's top left corner. */
typedef struct EnvironmentUv {
    float x, y;
    float sin_theta; /* theta is measured from +y */
} EnvironmentUv;

TR_HOST_DEVICE EnvironmentUv environment_direction_to_uv(const Environment *map, Vec3 direction)
{
    float x = 0.5f + map->rotation + atan2_turns(direction.x, -direction.z);
    float sin_theta = sqrtf(mul_add(direction.x, direction.x, direction.z * direction.z));
    EnvironmentUv uv = {x - (float)floor_to_int(x), 2.0f * atan2_turns(sin_theta, direction.y),
                        sin_theta};
    return uv;
}

TR_HOST_DEVICE Vec3 environment_eval(const Environment *map, EnvironmentUv uv)
{
    TexelPair x = compute_texel_pair(uv.x, map->width, WRAP_REPEAT),
              y = compute_texel_pair(uv.y, map->height, WRAP_CLAMP);
    const Vec3 *upper = map->texels + (size_t)y.first * map->width,
               *lower = map->texels + (size_t)y.second * map->width;
    Vec3 filtered = vec3_lerp(vec3_lerp(upper[x.first], upper[x.second], x.t),
                              vec3_lerp(lower[x.first], lower[x.second], x.t), y.t);
    return vec3_scale(vec3_max(filtered, vec3_splat(0.0f)), map->strength);
}

TR_HOST_DEVICE const uint32_t *environment_get_row_cdf(const Environment *map,
                                                       Distribution2D distribution, uint32_t row)
{
    return distribution.conditional_cdfs + (size_t)row * (map->width + 1);
}

TR_HOST_DEVICE void environment_prefetch(const Environment *map, EnvironmentUv uv)
{
    TexelPair x = compute_texel_pair(uv.x, map->width, WRAP_REPEAT),
              y = compute_texel_pair(uv.y, map->height, WRAP_CLAMP);
    for (int i = 0; i < 2; i++) {
        const Vec3 *row = map->texels + (size_t)(i ? y.second : y.first) * map->width;
        TR_PREFETCH(&row[x.first].x);
        TR_PREFETCH(&row[x.second].z);
    }
}

/* With respect to uv area. */
TR_HOST_DEVICE float texel_compute_pdf(const Environment *map, Distribution2D distribution,
                                       uint32_t column, uint32_t row)
{
    float pmf = cdf_get_pmf(distribution.marginal_cdf, row) *
                cdf_get_pmf(environment_get_row_cdf(map, distribution, row), column);
    return pmf * (float)map->width * (float)map->height;
}

TR_HOST_DEVICE float uv_pdf_to_solid_angle(float uv_pdf, float sin_theta)
{
    return uv_pdf / (2.0f * TR_PI * TR_PI * max_float(sin_theta, 1e-6f));
}

TR_HOST_DEVICE uint32_t coordinate_to_texel(float coordinate, uint32_t size)
{
    return min_u32((uint32_t)(coordinate * (float)size), size - 1);
}

TR_HOST_DEVICE float environment_pdf(const Environment *map, Distribution2D distribution,
                                     EnvironmentUv uv)
{
    return uv_pdf_to_solid_angle(texel_compute_pdf(map, distribution,
                                                   coordinate_to_texel(uv.x, map->width),
                                                   coordinate_to_texel(uv.y, map->height)),
                                 uv.sin_theta);
}

/* Entry n of a guide table is the CDF interval that holds the smallest number whose top
 * GUIDE_TABLE_BITS equal n. */
TR_HOST_DEVICE const uint16_t *guide_table_get_entry(Distribution2D distribution, uint32_t row,
                                                     uint32_t bits)
{
    return distribution.guide_tables + (size_t)row * GUIDE_TABLE_SIZE +
           (bits >> (32 - GUIDE_TABLE_BITS));
}

/* cdf_sample between two consecutive guide entries. Most numbers fall in wide intervals, so most
 * searches end immediately. */
TR_HOST_DEVICE uint32_t cdf_sample_with_guide(const uint32_t *cdf, const uint16_t *guide,
                                              uint32_t bits, float *u_remapped)
{
    return guide[0] + cdf_sample(cdf + guide[0], guide[1] - guide[0] + 1U, bits, u_remapped);
}

typedef struct EnvironmentSample {
    uint32_t row;
    EnvironmentUv uv;
    float pdf; /* with respect to uv area */
} EnvironmentSample;

TR_HOST_DEVICE EnvironmentSample environment_sample_row(const Environment *map,
                                                        Distribution2D distribution, RandomPair u2)
{
    EnvironmentSample sample = {0, {0.0f, 0.0f, 0.0f}, 0.0f};
    sample.row = cdf_sample_with_guide(distribution.marginal_cdf,
                                       guide_table_get_entry(distribution, map->height, u2.first),
                                       u2.first, &sample.uv.y);
    sample.uv.y = ((float)sample.row + sample.uv.y) / (float)map->height;
    return sample;
}

TR_HOST_DEVICE EnvironmentSample environment_sample_column(const Environment *map,
                                                           Distribution2D distribution,
                                                           RandomPair u2, EnvironmentSample sample)
{
    uint32_t column = cdf_sample_with_guide(
        environment_get_row_cdf(map, distribution, sample.row),
        guide_table_get_entry(distribution, sample.row, u2.second), u2.second, &sample.uv.x);
    sample.uv.x = ((float)column + sample.uv.x) / (float)map->width;
    sample.pdf = texel_compute_pdf(map, distribution, column, sample.row);
    return sample;
}

typedef struct EnvironmentDirection {
    Vec3 direction;
    EnvironmentUv uv;
    float pdf;
} EnvironmentDirection;

TR_HOST_DEVICE EnvironmentDirection environment_sample_to_direction(const Environment *map,
                                                                    EnvironmentSample sample)
{
    float turns = sample.uv.x - map->rotation;
    CirclePoint azimuth = sample_unit_circle(turns - (float)floor_to_int(turns)),
                polar = sample_unit_circle(mul_add(sample.uv.y, 0.5f, 0.5f));
    float sin_theta = fabsf(polar.y);
    EnvironmentDirection result = {
        vec3_normalize(vec3_make(sin_theta * azimuth.y, polar.x, -sin_theta * azimuth.x)),
        sample.uv, uv_pdf_to_solid_angle(sample.pdf, sin_theta)};
    return result;
}

TR_HOST_DEVICE EnvironmentDirection environment_sample(const Environment *map,
                                                       Distribution2D distribution, RandomPair u2)
{
    EnvironmentSample sample = environment_sample_row(map, distribution, u2);
    return environment_sample_to_direction(
        map, environment_sample_column(map, distribution, u2, sample));
}
