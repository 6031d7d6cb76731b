#include "viewer/window/reproject.h"

#include <string.h>

static const uint8_t BLACK[4] = {0, 0, 0, UINT8_MAX};

/* The source coordinate of a pixel centre, along an axis of `length` pixels. */
static double map_to_source(uint32_t pixel, uint32_t length, double scale, double shift)
{
    return (pixel + 0.5 - 0.5 * length - shift) / scale + 0.5 * length;
}

void reproject_image(const uint8_t *source, uint8_t *destination, ImageSize size, double scale,
                     ImageOffset shift)
{
    for (uint32_t y = 0; y < size.height; y++) {
        double row = map_to_source(y, size.height, scale, -shift.up * size.height);
        for (uint32_t x = 0; x < size.width; x++, destination += 4) {
            double column = map_to_source(x, size.width, scale, shift.right * size.height);
            bool is_inside = row >= 0 && row < size.height && column >= 0 && column < size.width;
            memcpy(destination,
                   is_inside ? source + 4 * ((size_t)row * size.width + (size_t)column) : BLACK, 4);
        }
    }
}

static bool is_black(const uint8_t *corner, size_t stride, ImageSize cell)
{
    for (size_t y = 0; y < cell.height; y++)
        for (size_t x = 0; x < cell.width; x++)
            if (memcmp(corner + y * stride + 4 * x, BLACK, 3) != 0)
                return false;
    return true;
}

static uint32_t clip_length(uint32_t start, uint32_t length, uint32_t side)
{
    return length < side - start ? length : side - start;
}

void composite_tiles(const uint8_t *source, uint8_t *destination, ImageSize size, ImageSize cell)
{
    size_t stride = 4 * (size_t)size.width;
    for (uint32_t top = 0; top < size.height; top += cell.height)
        for (uint32_t left = 0; left < size.width; left += cell.width) {
            ImageSize clipped = {clip_length(left, cell.width, size.width),
                                 clip_length(top, cell.height, size.height)};
            size_t start = top * stride + 4 * (size_t)left;
            if (is_black(source + start, stride, clipped))
                continue;
            for (size_t y = 0; y < clipped.height; y++, start += stride)
                memcpy(destination + start, source + start, 4 * (size_t)clipped.width);
        }
}
