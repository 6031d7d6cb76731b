/* The `encode` function of each ImageFormat. */
#pragma once

#include "image/image.h"

bool png_encode(const Image *image, FILE *stream);
bool jpeg_encode(const Image *image, FILE *stream);
bool pfm_encode(const Image *image, FILE *stream);
bool hdr_encode(const Image *image, FILE *stream);
bool exr_encode(const Image *image, FILE *stream);
