/* Resizes images to fit a window. */
#pragma once

#include <stdint.h>

typedef struct ImageSize {
    uint32_t width, height;
} ImageSize;

static inline bool image_size_equals(ImageSize a, ImageSize b)
{
    return a.width == b.width && a.height == b.height;
}

/* The largest size with the aspect ratio of `image` within `bounds`; at least 1x1. */
ImageSize image_size_fit(ImageSize image, ImageSize bounds);

/* Box-filters an RGBA8 image. `to` must not exceed `from`. */
void downsample_box(const uint8_t *rgba, ImageSize from, uint8_t *destination, ImageSize to);

void resample_nearest(const uint8_t *rgba, ImageSize from, uint8_t *destination, ImageSize to);
