/* The decoders behind image_file.h. Messages omit the path, floats are not sanitized, and the
 * caller frees the texels even on failure. */
#pragma once

#include "image/image_file.h"

bool image_check_size(int64_t width, int64_t height, Error *error);
bool image_report_truncation(Error *error); /* returns false */

bool jpeg_decode(StringView bytes, ByteImage *image, Error *error);
bool stb_decode_bytes(StringView bytes, ByteImage *image, Error *error);
bool stb_decode_rgbe(StringView scanlines, uint32_t width, uint32_t height, FloatImage *image,
                     Error *error);
bool hdr_decode(StringView bytes, bool converts_color, FloatImage *image, Error *error);
bool pfm_decode(StringView bytes, FloatImage *image, Error *error);
bool exr_decode(const char *path, bool converts_color, FloatImage *image, Error *error);
