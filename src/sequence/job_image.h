/* Reads a render job into the image buffers that a file format needs. */
#pragma once

#include "image/image.h"
#include "render/render.h"

/* Each allocates and fills the buffers that `image` lacks. Release them with image_free_buffers. */
bool image_read_job(Image *image, RenderJob *job, const ImageFormat *format, Error *error);
bool image_read_job_linear(Image *image, RenderJob *job, Error *error);
bool image_read_job_srgb(Image *image, RenderJob *job, bool with_alpha, Error *error);

void image_free_buffers(Image *image);
