/* Image loading for textures and environment maps. Rows are top to bottom. Messages start with the
 * file name. The caller frees the texels. */
#pragma once

#include "util/error.h"
#include "util/srgb.h"
#include "util/string_view.h"
#include "util/texel_format.h"
#include "util/vec3.h"

enum { IMAGE_MAX_SIDE = 32768, IMAGE_MAX_PIXELS = 1 << 28 };

typedef struct ByteImage {
    uint32_t width, height;
    Rgba8 *texels;
    bool has_transparency; /* some alpha is below 255 */
    TexelFormat format;    /* a 16-bit image begins with a valid 8-bit one */
} ByteImage;

/* Linear Rec. 709, finite and non-negative. */
typedef struct FloatImage {
    uint32_t width, height;
    Vec3 *texels;
} FloatImage;

/* PNG, JPEG, BMP or TGA, with no colour conversion. */
bool byte_image_decode(const char *name, StringView bytes, ByteImage *image, Error *error);
bool byte_image_read(const char *path, ByteImage *image, Error *error);

/* The same, or Radiance HDR, EXR or PFM as TEXELS_FLOAT. */
bool texture_image_read(const char *path, ByteImage *image, Error *error);

/* Radiance HDR, EXR or PFM; an 8-bit image is decoded as sRGB. */
bool float_image_read(const char *path, FloatImage *image, Error *error);

/* Unless `converts_color`, the header's exposure and primaries are ignored. */
bool float_image_read_with_conversion(const char *path, bool converts_color, FloatImage *image,
                                      Error *error);
