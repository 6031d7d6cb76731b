#include "image/decoders.h"

#include "util/memory.h"

#include <stdio.h> /* before jpeglib.h, which needs it */

#include <jerror.h>
#include <jpeglib.h>
#include <setjmp.h>

static void abort_decode(j_common_ptr decoder)
{
    longjmp(*(jmp_buf *)decoder->client_data, 1);
}

/* These warnings mean that libjpeg would substitute for missing data. The others are harmless. */
static void handle_warning(j_common_ptr decoder, int level)
{
    const int code = decoder->err->msg_code;
    if (level < 0 && (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER ||
                      code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC))
        abort_decode(decoder);
}

/* JPEG files store CMYK inverted. */
static void cmyk_to_rgba(uint8_t *row, size_t width)
{
    for (uint8_t *pixel = row; pixel < row + 4 * width; pixel += 4) {
        for (int channel = 0; channel < 3; channel++)
            pixel[channel] = (uint8_t)((pixel[channel] * pixel[3] + 127) / 255);
        pixel[3] = 255;
    }
}

static bool decode_image(j_decompress_ptr decoder, StringView bytes, ByteImage *image, Error *error)
{
    jpeg_create_decompress(decoder);
    jpeg_mem_src(decoder, (const uint8_t *)bytes.begin, string_view_length(bytes));
    jpeg_read_header(decoder, TRUE);
    const uint32_t width = decoder->image_width, height = decoder->image_height;
    if (!image_check_size(width, height, error))
        return false;
    const bool is_cmyk = decoder->out_color_space == JCS_CMYK;
    decoder->out_color_space = is_cmyk ? JCS_CMYK : JCS_EXT_RGBA;
    jpeg_start_decompress(decoder);
    *image = (ByteImage){width, height, array_allocate((size_t)width * height, sizeof(Rgba8)),
                         .format = TEXELS_8_BIT};
    for (size_t y = 0; image->texels && y < height; y++) {
        uint8_t *row = (uint8_t *)(image->texels + y * width);
        jpeg_read_scanlines(decoder, &row, 1);
        if (is_cmyk)
            cmyk_to_rgba(row, width);
    }
    return image->texels || error_set_out_of_memory(error);
}

static bool try_decode_image(j_decompress_ptr decoder, StringView bytes, ByteImage *image,
                             Error *error)
{
    if (setjmp(*(jmp_buf *)decoder->client_data) == 0)
        return decode_image(decoder, bytes, image, error);
    char reason[JMSG_LENGTH_MAX];
    decoder->err->format_message((j_common_ptr)decoder, reason);
    return error_set(error, "cannot decode the image: %s", reason);
}

bool jpeg_decode(StringView bytes, ByteImage *image, Error *error)
{
    jmp_buf on_error;
    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct decoder = {.err = jpeg_std_error(&errors),
                                             .client_data = on_error};
    errors.error_exit = abort_decode;
    errors.emit_message = handle_warning;
    const bool ok = try_decode_image(&decoder, bytes, image, error);
    jpeg_destroy_decompress(&decoder);
    return ok;
}
