/* Helpers for the tests of media. */
#pragma once

#include "support/test_image.h"

#define assert_color(image, red, green, blue, tolerance)                                           \
    do {                                                                                           \
        const TestImage measured = (image);                                                        \
        assert_near(image_compute_channel_mean(&measured, 0), red, tolerance);                     \
        assert_near(image_compute_channel_mean(&measured, 1), green, tolerance);                   \
        assert_near(image_compute_channel_mean(&measured, 2), blue, tolerance);                    \
    } while (0)

/* Rays from (0, 0, 5) along -z. */
#define AXIAL_CAMERA "camera from 0 0 5  at 0 0 0  fov 0.01\n"

/* Writes a temporary .vol file of floats that fill the cube from -1 to 1, and returns its path. */
const char *write_vol_file(const char *name, const float *values, const uint32_t size[3]);

/* A seeded grid with empty regions and values up to 2. The result is freed at exit. */
float *make_random_grid(const uint32_t size[3]);
