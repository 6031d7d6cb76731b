/* The layouts of an image in an array of 32-bit words. */
#pragma once

#include <stddef.h>

typedef enum TexelFormat {
    TEXELS_8_BIT,  /* an Rgba8 for each texel */
    TEXELS_16_BIT, /* an 8-bit image of the high bytes, then one of the low bytes */
    TEXELS_FLOAT,  /* a linear Vec3 for each texel; opaque */
} TexelFormat;

static inline size_t texel_format_count_words(TexelFormat format)
{
    return format == TEXELS_FLOAT ? 3 : format == TEXELS_16_BIT ? 2 : 1;
}
