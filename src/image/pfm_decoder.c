/* Portable float maps: a text header, then rows of floats from the bottom up. */
#include "image/decoders.h"

#include "util/memory.h"
#include "util/number.h"

static float load_float(const char *bytes, bool is_little_endian)
{
    uint32_t bits = 0;
    for (int i = 0; i < 4; i++)
        bits = bits << 8 | (unsigned char)bytes[is_little_endian ? 3 - i : i];
    return float_from_bits(bits);
}

bool pfm_decode(StringView bytes, FloatImage *image, Error *error)
{
    const size_t channel_stride =
                     string_view_next_token(&bytes).begin[1] == 'F' ? sizeof(float) : 0,
                 pixel_size = sizeof(float) + 2 * channel_stride;
    uint32_t width = 0, height = 0;
    double scale = 0.0; /* negative for little-endian */
    if (!number_read_integer(string_view_next_token(&bytes), "the width", 1, IMAGE_MAX_SIDE, &width,
                             error) ||
        !number_read_integer(string_view_next_token(&bytes), "the height", 1, IMAGE_MAX_SIDE,
                             &height, error) ||
        !number_read_finite(string_view_next_token(&bytes), "the scale", &scale, error) ||
        !image_check_size(width, height, error))
        return false;
    const size_t count = (size_t)width * height;
    if (string_view_length(bytes) <= count * pixel_size)
        return error_set(error, "expected %u x %u pixels; is the file truncated?", width, height);
    *image = (FloatImage){width, height, array_allocate(count, sizeof(Vec3))};
    for (size_t i = 0; image->texels && i < count; i++) {
        const char *pixel = bytes.begin + 1 + i * pixel_size;
        const Vec3 color = {load_float(pixel, scale < 0.0),
                            load_float(pixel + channel_stride, scale < 0.0),
                            load_float(pixel + 2 * channel_stride, scale < 0.0)};
        image->texels[(height - 1 - i / width) * width + i % width] =
            vec3_scale(color, (float)fabs(scale));
    }
    return image->texels || error_set_out_of_memory(error);
}
