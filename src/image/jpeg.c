/* JPEG by libjpeg, whose turbo builds are several times as fast as stb. */
#include "image/encoders.h"

#include <jpeglib.h>
#include <setjmp.h>
#include <string.h>

enum { QUALITY = 95 };

static void handle_fatal_error(j_common_ptr encoder)
{
    longjmp(*(jmp_buf *)encoder->client_data, 1);
}

static void compress_image(j_compress_ptr encoder, const Image *image, FILE *stream)
{
    jpeg_create_compress(encoder);
    jpeg_stdio_dest(encoder, stream);
    encoder->image_width = image->width;
    encoder->image_height = image->height;
    encoder->input_components = 3;
    encoder->in_color_space = JCS_RGB;
    jpeg_set_defaults(encoder);
    jpeg_set_quality(encoder, QUALITY, TRUE);
    /* No chroma subsampling, which would desaturate single-pixel particles. */
    encoder->comp_info[0].h_samp_factor = encoder->comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(encoder, TRUE);

    char metadata[IMAGE_METADATA_BYTES];
    image_join_metadata(image, "\n", metadata);
    jpeg_write_marker(encoder, JPEG_COM, (const JOCTET *)metadata, (unsigned)strlen(metadata));
    for (size_t y = 0; y < image->height; y++)
        jpeg_write_scanlines(encoder, &(JSAMPROW){image->srgb + 3 * y * image->width}, 1);
    jpeg_finish_compress(encoder);
}

static bool try_compress_image(j_compress_ptr encoder, const Image *image, FILE *stream)
{
    if (setjmp(*(jmp_buf *)encoder->client_data))
        return ferror(stream); /* the caller reports I/O errors */
    compress_image(encoder, image, stream);
    return true;
}

bool jpeg_encode(const Image *image, FILE *stream)
{
    jmp_buf on_error;
    struct jpeg_error_mgr error_manager;
    struct jpeg_compress_struct encoder = {.err = jpeg_std_error(&error_manager),
                                           .client_data = on_error};
    error_manager.error_exit = handle_fatal_error;
    const bool ok = try_compress_image(&encoder, image, stream);
    jpeg_destroy_compress(&encoder);
    return ok;
}
