/* Reuses the previous RGBA8 image until the new one is rendered. */
#pragma once

#include "viewer/window/resize.h"

/* In units of the image height: from the image centre, or between two points. */
typedef struct ImageOffset {
    double right, up;
} ImageOffset;

/* Scales about the centre and then translates. Uncovered pixels are black. */
void reproject_image(const uint8_t *source, uint8_t *destination, ImageSize size, double scale,
                     ImageOffset shift);

/* Copies each cell of `source` that is not all black, as unrendered cells are. */
void composite_tiles(const uint8_t *source, uint8_t *destination, ImageSize size, ImageSize cell);
