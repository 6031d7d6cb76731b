/* Conversion of linear images to the renderer's colour space: Rec. 709 primaries, D65 white. */
#pragma once

#include "image/image_file.h"

/* CIE xy coordinates. */
typedef struct Chromaticity {
    float x, y;
} Chromaticity;

typedef struct ColorSpace {
    Chromaticity red, green, blue, white;
} ColorSpace;

static const Chromaticity D65_WHITE = {0.3127f, 0.3290f};

/* Infinity becomes the largest half float, which a sun can overflow, and NaN becomes 0. */
static inline float make_finite(float value)
{
    return isfinite(value) ? value : value > 0.0f ? 65504.0f : 0.0f;
}

/* Converts from `source`, and adapts `neutral` to D65 with the Bradford transform. Leaves the image
 * unchanged if `source` is degenerate: some programs write zeros for an unknown colour space. */
void float_image_convert_to_rec709(FloatImage *image, ColorSpace source, Chromaticity neutral);
