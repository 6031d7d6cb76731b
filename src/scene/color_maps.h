/* Colour maps. Results are linear RGB in [0, 1] and never black. */
#pragma once

#include "core/bsdf/material.h"
#include "util/vec3.h"

typedef enum ColorMap {
    MAP_VIRIDIS,
    MAP_HEAT,
    MAP_COOLWARM,
    MAP_RAINBOW,
    MAP_GREY,
    MAP_COUNT
} ColorMap;

/* `t` is clamped to [0, 1]. Unlike the others, returns sRGB. */
Rgba8 color_map_eval(ColorMap map, float t);

/* `srgb` is in [0, 1]. */
Rgba8 color_pack_srgb(Vec3 srgb);

Vec3 color_unpack_linear(Rgba8 packed);

/* Deep blue at 0, through violet, red and gold, to near white at 1; luminance is monotonic. */
Vec3 color_map_eval_heat(float t);

/* Maps a unit vector's x, y and z to red, green and blue. */
Vec3 color_from_direction(Vec3 direction);

/* Scales `hue` so that its vec3_sum is exactly `sum`. */
Vec3 color_scale_to_sum(Vec3 hue, float sum);
