/* Lights without geometry, the background and tone mapping. */
#pragma once

#include "util/vec3.h"

typedef struct SkyGradient {
    Vec3 bottom, top;
} SkyGradient;

/* Replaces the sky gradient if `texels` is set: a latitude-longitude image, top row first, of
 * finite non-negative values. Its centre lies toward -z, with +x to the right of that. */
typedef struct Environment {
    Vec3 *texels;
    uint32_t width, height;
    float strength;
    float rotation;      /* turns about y, counter-clockwise from above */
    bool follows_camera; /* in its rotation about y */
} Environment;

enum { SCENE_MAX_SUNS = 8 };

typedef struct Sun {
    Vec3 direction;       /* unit, toward the sun */
    Vec3 irradiance;      /* at normal incidence */
    float angular_radius; /* radians, from 1e-3 to 1 */
} Sun;

/* A spot light has full intensity inside the inner cone and none outside the outer. For an
 * omnidirectional light both cosines are -2. */
typedef struct PointLight {
    Vec3 position, intensity; /* irradiance at unit distance */
    Vec3 axis;                /* unit */
    float cos_inner, cos_outer;
} PointLight;

/* The result of a camera ray that hits nothing. */
typedef enum BackgroundKind {
    BACKGROUND_SKY,
    BACKGROUND_COLOR,
    BACKGROUND_TRANSPARENT
} BackgroundKind;

typedef struct Background {
    uint32_t kind; /* BackgroundKind */
    Vec3 color;
} Background;

enum { MAX_EXPOSURE_STOPS = 64 };

/* For 8-bit images only; all zeros is plain sRGB. */
typedef struct ToneMapping {
    float exposure; /* stops */
    bool filmic;
} ToneMapping;
