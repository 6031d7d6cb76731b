/* Texture evaluation. */
#pragma once

#include "core/bsdf/material.h"
#include "core/sampler.h"
#include "core/sampling.h"
#include "util/fast_math.h"

typedef struct ColorAlpha {
    Vec3 color;
    float alpha;
} ColorAlpha;

/* The byte-to-float table: 256 linear values, then 256 sRGB-decoded values. */
enum { BYTE_VALUE_COUNT = 256, BYTE_TO_FLOAT_TABLE_SIZE = 2 * BYTE_VALUE_COUNT };

TR_HOST_DEVICE ColorAlpha rgba8_decode(Rgba8 packed, const float *byte_table, bool is_srgb)
{
    const float *table = byte_table + (is_srgb ? BYTE_VALUE_COUNT : 0);
    ColorAlpha value = {
        vec3_make(table[packed & 0xff], table[packed >> 8 & 0xff], table[packed >> 16 & 0xff]),
        (float)(packed >> 24) * (1.0f / 255)};
    return value;
}

/* The two texels adjacent to a coordinate, and the weight `t` of the second. */
typedef struct TexelPair {
    uint32_t first, second;
    float t;
} TexelPair;

TR_HOST_DEVICE TexelPair compute_texel_pair(float coordinate, uint32_t size, uint32_t wrap)
{
    if (wrap == WRAP_MIRROR)
        coordinate =
            fabsf(coordinate - 2.0f * (float)floor_to_int(mul_add(coordinate, 0.5f, 0.5f)));
    if (wrap == WRAP_REPEAT)
        coordinate -= (float)floor_to_int(coordinate);
    float position = mul_add(saturate_float(coordinate), (float)size, 0.5f);
    uint32_t second = (uint32_t)position, last = size - 1;
    bool repeats = wrap == WRAP_REPEAT;
    TexelPair pair = {second > 0 ? second - 1 : (repeats ? last : 0),
                      second <= last ? second : (repeats ? 0 : last), position - (float)second};
    return pair;
}

/* The four texels around a point, by rows, and the weights of the second column and row. */
typedef struct BilinearFootprint {
    Rgba8 texels[2][2];
    float tx, ty;
} BilinearFootprint;

/* Assumes WRAP_REPEAT, which is accurate enough for a prefetch. */
TR_HOST_DEVICE void image_texture_prefetch(const Texture *image, const Rgba8 *texels,
                                           TexCoord coord)
{
    Vec3 uv = vec3_make(coord.u, coord.v, 1.0f);
    TexelPair x = compute_texel_pair(vec3_dot(image->u_transform, uv), image->width, WRAP_REPEAT);
    TexelPair y =
        compute_texel_pair(1.0f - vec3_dot(image->v_transform, uv), image->height, WRAP_REPEAT);
    TR_PREFETCH(texels + image->first_texel + (size_t)y.first * image->width + x.first);
    TR_PREFETCH(texels + image->first_texel + (size_t)y.second * image->width + x.first);
}

typedef struct TexelQuad {
    TexelPair x, y;
} TexelQuad;

TR_HOST_DEVICE TexelQuad image_texture_locate(const Texture *image, TexCoord coord)
{
    Vec3 uv = vec3_make(coord.u, coord.v, 1.0f);
    TexelQuad quad = {
        compute_texel_pair(vec3_dot(image->u_transform, uv), image->width, image->wrap[0]),
        compute_texel_pair(1.0f - vec3_dot(image->v_transform, uv), image->height, image->wrap[1])};
    if (image->filter_nearest) {
        quad.x.t = quad.x.t >= 0.5f;
        quad.y.t = quad.y.t >= 0.5f;
    }
    return quad;
}

TR_HOST_DEVICE BilinearFootprint image_texture_fetch(const Texture *image, const Rgba8 *texels,
                                                     TexelQuad quad)
{
    const TexelPair x = quad.x, y = quad.y;
    const Rgba8 *upper = texels + image->first_texel + (size_t)y.first * image->width,
                *lower = texels + image->first_texel + (size_t)y.second * image->width;
    BilinearFootprint footprint = {
        {{upper[x.first], upper[x.second]}, {lower[x.first], lower[x.second]}}, x.t, y.t};
    return footprint;
}

TR_HOST_DEVICE float bilerp_channel(BilinearFootprint footprint, uint32_t channel,
                                    const float *byte_table, bool is_srgb)
{
    const float *table = byte_table + (is_srgb && channel < 3 ? BYTE_VALUE_COUNT : 0);
    float rows[2];
    TR_UNROLL
    for (int i = 0; i < 2; i++) {
        float first = table[footprint.texels[i][0] >> 8 * channel & 0xff];
        rows[i] = mul_add(table[footprint.texels[i][1] >> 8 * channel & 0xff] - first, footprint.tx,
                          first);
    }
    return mul_add(rows[1] - rows[0], footprint.ty, rows[0]);
}

/* For the formats other than TEXELS_8_BIT. A 16-bit value interpolates the byte table. */
TR_HOST_DEVICE float wide_image_load(const Texture *image, const Rgba8 *texels,
                                     const float *byte_table, uint32_t index, uint32_t channel)
{
    texels += image->first_texel;
    if (image->format == TEXELS_FLOAT)
        return channel < 3
                   ? min_float(float_from_bits(texels[3 * index + channel]), image->max_value)
                   : 1.0f;
    const uint32_t value = (texels[index] >> 8 * channel & 0xff) << 8 |
                           (texels[index + image->width * image->height] >> 8 * channel & 0xff),
                   byte = min_u32(value / 257, 254);
    const float *entry = byte_table + (image->is_srgb && channel < 3 ? BYTE_VALUE_COUNT : 0) + byte;
    return mul_add(entry[1] - entry[0], (float)(value - 257 * byte) * (1.0f / 257), entry[0]);
}

TR_HOST_DEVICE float wide_image_bilerp(const Texture *image, const Rgba8 *texels,
                                       const float *byte_table, TexelQuad quad, uint32_t channel)
{
    float sum = 0.0f;
    TR_NO_UNROLL
    for (int corner = 0; corner < 4; corner++) {
        const uint32_t index = (corner / 2 ? quad.y.second : quad.y.first) * image->width +
                               (corner % 2 ? quad.x.second : quad.x.first);
        sum = mul_add((corner / 2 ? quad.y.t : 1.0f - quad.y.t) *
                          (corner % 2 ? quad.x.t : 1.0f - quad.x.t),
                      wide_image_load(image, texels, byte_table, index, channel), sum);
    }
    return sum;
}

/* Perlin's gradient noise, within about [-1, 1]. Gradients come from a hash, not a table. */
TR_HOST_DEVICE float perlin_noise(Vec3 p)
{
    const int32_t x = floor_to_int(p.x), y = floor_to_int(p.y), z = floor_to_int(p.z);
    const Vec3 fraction = vec3_sub(p, vec3_make((float)x, (float)y, (float)z));
    const Vec3 fade =
        vec3_mul(vec3_mul(fraction, fraction), vec3_add_scaled(vec3_splat(3.0f), fraction, -2.0f));
    float sum = 0.0f;
    TR_UNROLL
    for (int32_t corner = 0; corner < 8; corner++) {
        const int32_t i = corner & 1, j = corner >> 1 & 1, k = corner >> 2, last = NOISE_PERIOD - 1;
        uint32_t bits = hash_bits(
            (uint32_t)(((x + i) & last) | ((y + j) & last) << 8 | ((z + k) & last) << 16) + 1);
        Vec3 gradient =
            vec3_make((float)(bits & 1023), (float)(bits >> 10 & 1023), (float)(bits >> 20 & 1023));
        gradient = vec3_add_scaled(vec3_splat(-1.0f), gradient, 2.0f / 1023);
        float weight = (i ? fade.x : 1.0f - fade.x) * (j ? fade.y : 1.0f - fade.y) *
                       (k ? fade.z : 1.0f - fade.z);
        sum = mul_add(
            weight, vec3_dot(gradient, vec3_sub(fraction, vec3_make((float)i, (float)j, (float)k))),
            sum);
    }
    return sum;
}

TR_HOST_DEVICE float turbulence(Vec3 p)
{
    float sum = 0.0f;
    for (uint32_t octave = 1; octave <= 64; octave *= 2)
        sum += perlin_noise(vec3_scale(p, (float)octave)) / (float)octave;
    return fabsf(sum);
}

/* In [0, 1]. */
TR_HOST_DEVICE float procedural_eval_weight(uint32_t kind, Vec3 cell)
{
    if (kind == TEXTURE_CHECKER) {
        cell = vec3_add(cell, vec3_splat(1e-3f)); /* keeps a floor at y = 0 off a cell boundary */
        return (float)((floor_to_int(cell.x) ^ floor_to_int(cell.y) ^ floor_to_int(cell.z)) & 1);
    }
    float noise = turbulence(cell);
    if (kind == TEXTURE_NOISE)
        return saturate_float(noise);
    float turns = mul_add(cell.z, 0.625f, 1.6f * noise);
    return mul_add(sample_unit_circle(turns - (float)floor_to_int(turns)).y, 0.499f, 0.5f);
}

TR_HOST_DEVICE_NOINLINE Vec3 procedural_eval_color(const Texture *texture, Vec3 point,
                                                   bool apply_phase)
{
    Vec3 cell = vec3_add_scaled(vec3_select(apply_phase, texture->phase, vec3_splat(0.0f)), point,
                                texture->frequency);
    return vec3_lerp(texture->colors[0], texture->colors[1],
                     procedural_eval_weight(texture->kind, cell));
}

TR_HOST_DEVICE_NOINLINE Vec3 image_texture_eval_color(const Texture *image, const Rgba8 *texels,
                                                      const float *byte_table, TexCoord coord)
{
    const TexelQuad quad = image_texture_locate(image, coord);
    if (image->format != TEXELS_8_BIT)
        return vec3_make(wide_image_bilerp(image, texels, byte_table, quad, 0),
                         wide_image_bilerp(image, texels, byte_table, quad, 1),
                         wide_image_bilerp(image, texels, byte_table, quad, 2));
    const BilinearFootprint footprint = image_texture_fetch(image, texels, quad);
    return vec3_make(bilerp_channel(footprint, 0, byte_table, image->is_srgb),
                     bilerp_channel(footprint, 1, byte_table, image->is_srgb),
                     bilerp_channel(footprint, 2, byte_table, image->is_srgb));
}

TR_HOST_DEVICE_NOINLINE float image_texture_eval_float(const Texture *image, const Rgba8 *texels,
                                                       const float *byte_table, TexCoord coord)
{
    const TexelQuad quad = image_texture_locate(image, coord);
    if (image->format != TEXELS_8_BIT)
        return wide_image_bilerp(image, texels, byte_table, quad, image->channel);
    return bilerp_channel(image_texture_fetch(image, texels, quad), image->channel, byte_table,
                          image->is_srgb);
}
