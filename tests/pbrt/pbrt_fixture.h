/* Renders small pbrt scenes. */
#pragma once

#include "../materials/texture_fixture.h"

/* An orthographic view of x and y from -1 to 1, from +z, with +x on the right. */
#define FRONT_VIEW "Scale -1 1 1 LookAt 0 0 9  0 0 0  0 1 0 Camera 'orthographic'\n"

/* Sees only the origin, from 45 degrees above the plane z = 0. */
#define ORIGIN_VIEW "LookAt 0 -5 5  0 0 0  0 0 1 Camera 'perspective' 'float fov' 0.01\n"

/* Nearly at normal incidence on the plane z = 0. */
#define TOP_VIEW                                                                                   \
    "LookAt 0 0 9  0 0 0  0 1 0 Camera 'perspective' 'float fov' 0.01 "                            \
    "Integrator 'volpath' 'integer maxdepth' 100 "

/* Fills FRONT_VIEW, and faces +z. */
#define PBRT_SQUARE                                                                                \
    " Shape 'trianglemesh' 'point3 P' [-1 -1 0  1 -1 0  1 1 0  -1 1 0]"                            \
    " 'point2 uv' [0 0  1 0  1 1  0 1] 'integer indices' [0 1 2  0 2 3] "

#define WHITE_FLOOR                                                                                \
    " AttributeBegin Material 'diffuse' 'rgb reflectance' [1 1 1]" PBRT_SQUARE "AttributeEnd "
#define BLACK_MATERIAL " Material 'diffuse' 'rgb reflectance' [0 0 0] "
#define EMITTER BLACK_MATERIAL "AreaLightSource 'diffuse' "
#define UNIFORM_LIGHT " LightSource 'infinite' "

enum { IMAGE_SIDE = 8 };

/* Single quotes stand for double ones. `options` follow defaults that they may replace: IMAGE_SIDE
 * pixels a side, a box filter and 512 samples. */
[[gnu::format(printf, 2, 3)]]
TestImage render_pbrt(const char *options, const char *world_format, ...);

/* Writes a grey little-endian PFM, from values with the top row first. */
void write_pfm(const char *name, uint32_t width, uint32_t height, const float *values);

/* Asserts the red means of the top left, top right, bottom left and bottom right quadrants. */
void assert_quadrants(TestImage image, const double expected[4], double tolerance);
#define QUADRANTS(...) ((const double[4]){__VA_ARGS__})
