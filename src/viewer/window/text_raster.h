/* Rasterises text with a built-in font. */
#pragma once

#include "viewer/window/resize.h"

/* Returns RGBA8 pixels of white text on a translucent black background. Lines wrap at `max_width`,
 * and non-ASCII bytes show as '?'. The caller frees the result; nullptr if out of memory. */
uint8_t *text_rasterize(const char *text, uint32_t max_width, ImageSize *size);
