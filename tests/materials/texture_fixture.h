/* Writes small test images to the temporary directory, top row first. */
#pragma once

#include "../render/fixture.h"
#include "../render/scene_fixtures.h"

/* The square from -1 to 1 in the plane z = 0, and a camera on +z whose view it exactly fills. */
#define SQUARE "corner -1 -1 0  u 2 0 0  v 0 2 0"
#define SQUARE_CAMERA "camera from 0 0 1  at 0 0 0  fov 90\n"

#define BYTES(...) ((const uint8_t[]){__VA_ARGS__})

/* `channels` is 1 to 4: gray, gray and alpha, RGB, RGBA. 16-bit values are big-endian. */
const char *write_png(const char *name, uint32_t width, uint32_t height, int channels, int bits,
                      const uint8_t *values);

/* Four bytes per pixel; a channel's value is mantissa * 2^(exponent - 136). */
const char *write_hdr(const char *name, uint32_t width, uint32_t height, const uint8_t *rgbe);

/* Writes bumps.png, a normal map with normals tilted by up to 70 degrees. */
void write_random_normal_map();

void assert_color(TestImage image, double red, double green, double blue, double tolerance);
