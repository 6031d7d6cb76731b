#include "scene/color_maps.h"

#include "util/srgb.h"

#include <float.h>

static Vec3 srgb_to_linear(Vec3 srgb)
{
    return vec3_make(srgb_decode(srgb.x), srgb_decode(srgb.y), srgb_decode(srgb.z));
}

/* In sRGB, which is approximately perceptually uniform. */
static const struct {
    uint32_t count;
    Vec3 stops[9];
} maps[MAP_COUNT] = {
    [MAP_VIRIDIS] = {9,
                     {{0.27f, 0.00f, 0.33f},
                      {0.28f, 0.18f, 0.48f},
                      {0.23f, 0.32f, 0.55f},
                      {0.17f, 0.45f, 0.56f},
                      {0.13f, 0.57f, 0.55f},
                      {0.16f, 0.68f, 0.50f},
                      {0.37f, 0.79f, 0.38f},
                      {0.68f, 0.86f, 0.19f},
                      {0.99f, 0.91f, 0.15f}}},
    [MAP_HEAT] = {6,
                  {{0.16f, 0.30f, 0.75f},
                   {0.45f, 0.36f, 0.82f},
                   {0.82f, 0.36f, 0.56f},
                   {0.96f, 0.52f, 0.26f},
                   {0.97f, 0.78f, 0.34f},
                   {0.97f, 0.95f, 0.82f}}},
    [MAP_COOLWARM] = {5,
                      {{0.23f, 0.30f, 0.75f},
                       {0.55f, 0.69f, 1.00f},
                       {0.87f, 0.87f, 0.87f},
                       {0.96f, 0.60f, 0.48f},
                       {0.71f, 0.02f, 0.15f}}},
    [MAP_RAINBOW] = {6,
                     {{0.23f, 0.28f, 0.85f},
                      {0.18f, 0.71f, 0.91f},
                      {0.27f, 0.82f, 0.44f},
                      {0.94f, 0.88f, 0.25f},
                      {0.96f, 0.54f, 0.16f},
                      {0.85f, 0.16f, 0.16f}}},
    [MAP_GREY] = {2, {{0.2f, 0.2f, 0.2f}, {1.0f, 1.0f, 1.0f}}},
};

static Vec3 interpolate_stops(ColorMap map, float t)
{
    const Vec3 *stops = maps[map].stops;
    const uint32_t segment_count = maps[map].count - 1;
    float position = min_float(max_float(t, 0.0f), 1.0f) * (float)segment_count;
    uint32_t segment = min_u32((uint32_t)position, segment_count - 1);
    Vec3 delta = vec3_sub(stops[segment + 1], stops[segment]);
    return vec3_add_scaled(stops[segment], delta, position - (float)segment);
}

Rgba8 color_pack_srgb(Vec3 srgb)
{
    Vec3 codes = vec3_add_scaled(vec3_splat(0.5f), srgb, 255.0f);
    return (Rgba8)codes.x | (Rgba8)codes.y << 8 | (Rgba8)codes.z << 16 | 0xff000000U;
}

Vec3 color_unpack_linear(Rgba8 packed)
{
    Vec3 codes =
        vec3_make((float)(packed & 255), (float)(packed >> 8 & 255), (float)(packed >> 16 & 255));
    return srgb_to_linear(vec3_scale(codes, 1.0f / 255.0f));
}

Rgba8 color_map_eval(ColorMap map, float t)
{
    return color_pack_srgb(interpolate_stops(map, t));
}

Vec3 color_map_eval_heat(float t)
{
    return srgb_to_linear(interpolate_stops(MAP_HEAT, t));
}

Vec3 color_from_direction(Vec3 direction)
{
    return srgb_to_linear(vec3_add_scaled(vec3_splat(0.55f), direction, 0.42f));
}

Vec3 color_scale_to_sum(Vec3 hue, float sum)
{
    /* Multiples of the sum's ulp add without rounding. */
    double ulp = (double)nextafterf(sum, FLT_MAX) - sum;
    double ulp_count = sum / ulp / ((double)hue.x + hue.y + hue.z);
    float red = (float)(floor(hue.x * ulp_count) * ulp);
    float green = (float)(floor(hue.y * ulp_count) * ulp);
    return vec3_make(red, green, sum - red - green);
}
