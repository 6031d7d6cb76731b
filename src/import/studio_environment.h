/* The built-in environment map: three softboxes over grey ambient light, for a camera at +z. */
#pragma once

#include "image/image_file.h"

/* The caller frees the texels. */
bool studio_generate_image(FloatImage *image, Error *error);
