#include "image/image_file.h"

#include "image/color_space.h"
#include "image/decoders.h"
#include "util/mapped_file.h"
#include "util/memory.h"
#include "util/srgb.h"

#include <stdlib.h>

/* Keeps the sum of all texels finite. */
#define MAX_TEXEL_VALUE 1e18f

bool image_check_size(int64_t width, int64_t height, Error *error)
{
    return (width > 0 && height > 0 && width <= IMAGE_MAX_SIDE && height <= IMAGE_MAX_SIDE &&
            width * height <= IMAGE_MAX_PIXELS) ||
           error_set(error,
                     "the image is %lld x %lld; expected 1 to %d pixels a side, and %d at most",
                     (long long)width, (long long)height, IMAGE_MAX_SIDE, IMAGE_MAX_PIXELS);
}

bool image_report_truncation(Error *error)
{
    return error_set(error, "the file ends before the image does");
}

static bool is_exr(StringView bytes)
{
    return string_view_starts_with(bytes, "\x76\x2f\x31\x01");
}

static bool is_hdr(StringView bytes)
{
    return string_view_starts_with(bytes, "#?");
}

static bool is_pfm(StringView bytes)
{
    return string_view_starts_with(bytes, "PF") || string_view_starts_with(bytes, "Pf");
}

static bool decode_bytes(StringView bytes, ByteImage *image, Error *error)
{
    if ((string_view_starts_with(bytes, "\xff\xd8") ? jpeg_decode : stb_decode_bytes)(bytes, image,
                                                                                      error))
        return true;
    free(image->texels);
    *image = (ByteImage){};
    return false;
}

bool byte_image_decode(const char *name, StringView bytes, ByteImage *image, Error *error)
{
    *image = (ByteImage){};
    if (is_exr(bytes) || is_hdr(bytes))
        return error_set(error, "%s: expected a PNG, JPEG, BMP or TGA image, found HDR or EXR",
                         name);
    if (!decode_bytes(bytes, image, error))
        return error_set(error, "%s: %s", name, error->message);
    Rgba8 common_bits = RGBA8_WHITE;
    for (size_t i = 0; i < (size_t)image->width * image->height; i++)
        common_bits &= image->texels[i];
    image->has_transparency = common_bits >> 24 != 0xff;
    return true;
}

bool byte_image_read(const char *path, ByteImage *image, Error *error)
{
    StringView bytes;
    *image = (ByteImage){};
    if (!file_map(path, &bytes, error))
        return false;
    bool ok = byte_image_decode(path, bytes, image, error);
    file_unmap(bytes);
    return ok;
}

static bool decode_srgb(StringView bytes, FloatImage *image, Error *error)
{
    ByteImage encoded = {};
    if (!decode_bytes(bytes, &encoded, error))
        return false;
    float linear[256];
    for (int code = 0; code < 256; code++)
        linear[code] = srgb_decode((float)code / 255.0f);
    size_t count = (size_t)encoded.width * encoded.height;
    *image = (FloatImage){encoded.width, encoded.height, array_allocate(count, sizeof(Vec3))};
    for (size_t i = 0; image->texels && i < count; i++) {
        Rgba8 packed = encoded.texels[i];
        image->texels[i] = vec3_make(linear[packed & 0xff], linear[packed >> 8 & 0xff],
                                     linear[packed >> 16 & 0xff]);
    }
    free(encoded.texels);
    return image->texels || error_set_out_of_memory(error);
}

/* Filtering and colour conversion produce negative values. */
static float sanitize_texel_value(float value)
{
    return min_float(max_float(make_finite(value), 0.0f), MAX_TEXEL_VALUE);
}

bool float_image_read_with_conversion(const char *path, bool converts_color, FloatImage *image,
                                      Error *error)
{
    StringView bytes;
    *image = (FloatImage){};
    if (!file_map(path, &bytes, error))
        return false;
    const bool is_exr_file = is_exr(bytes); /* OpenEXR reads the file itself */
    bool ok = is_exr_file ||
              (is_hdr(bytes) ? hdr_decode(bytes, converts_color, image, error)
                             : (is_pfm(bytes) ? pfm_decode : decode_srgb)(bytes, image, error));
    file_unmap(bytes);
    if (is_exr_file)
        ok = exr_decode(path, converts_color, image, error);
    if (!ok) {
        free(image->texels);
        *image = (FloatImage){};
        return error_set(error, "%s: %s", path, error->message);
    }
    for (size_t i = 0; i < (size_t)image->width * image->height; i++) {
        Vec3 *texel = &image->texels[i];
        *texel = vec3_make(sanitize_texel_value(texel->x), sanitize_texel_value(texel->y),
                           sanitize_texel_value(texel->z));
    }
    return true;
}

bool float_image_read(const char *path, FloatImage *image, Error *error)
{
    return float_image_read_with_conversion(path, true, image, error);
}

bool texture_image_read(const char *path, ByteImage *image, Error *error)
{
    StringView bytes;
    *image = (ByteImage){};
    if (!file_map(path, &bytes, error))
        return false;
    const bool is_float = is_exr(bytes) || is_hdr(bytes) || is_pfm(bytes);
    FloatImage floats;
    const bool ok = is_float ? float_image_read(path, &floats, error)
                             : byte_image_decode(path, bytes, image, error);
    file_unmap(bytes);
    if (ok && is_float)
        *image = (ByteImage){floats.width, floats.height, (Rgba8 *)floats.texels,
                             .format = TEXELS_FLOAT};
    return ok;
}
