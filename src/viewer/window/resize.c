#include "viewer/window/resize.h"

#include <string.h>

#include <math.h>
#include <stddef.h>

ImageSize image_size_fit(ImageSize image, ImageSize bounds)
{
    double scale = fmin((double)bounds.width / image.width, (double)bounds.height / image.height);
    return (ImageSize){(uint32_t)fmax(1.0, round(scale * image.width)),
                       (uint32_t)fmax(1.0, round(scale * image.height))};
}

static void average_block(const uint8_t *corner, size_t stride, ImageSize block, uint8_t *mean)
{
    uint32_t sum[4] = {};
    for (size_t y = 0; y < block.height; y++)
        for (size_t x = 0; x < block.width; x++)
            for (size_t channel = 0; channel < 4; channel++)
                sum[channel] += corner[y * stride + 4 * x + channel];
    float weight = 1.0f / (float)(block.width * block.height);
    for (size_t channel = 0; channel < 4; channel++)
        mean[channel] = (uint8_t)lrintf((float)sum[channel] * weight);
}

void downsample_box(const uint8_t *rgba, ImageSize from, uint8_t *destination, ImageSize to)
{
    size_t stride = 4 * (size_t)from.width;
    for (size_t y = 0, top = 0; y < to.height; y++) {
        size_t bottom = (y + 1) * from.height / to.height;
        for (size_t x = 0, left = 0; x < to.width; x++, destination += 4) {
            size_t right = (x + 1) * from.width / to.width;
            ImageSize block = {(uint32_t)(right - left), (uint32_t)(bottom - top)};
            average_block(rgba + top * stride + 4 * left, stride, block, destination);
            left = right;
        }
        top = bottom;
    }
}

void resample_nearest(const uint8_t *rgba, ImageSize from, uint8_t *destination, ImageSize to)
{
    const uint64_t step = ((uint64_t)from.width << 32) / to.width;
    for (size_t y = 0; y < to.height; y++) {
        const uint8_t *row = rgba + 4 * (y * from.height / to.height) * from.width;
        for (size_t x = 0; x < to.width; x++, destination += 4)
            memcpy(destination, row + 4 * (x * step >> 32), 4);
    }
}
