/* The camera, resolution and AOV (arbitrary output variable) of one image. */
#pragma once

#include "core/flat_scene.h"

typedef enum Aov {
    AOV_BEAUTY,
    AOV_ALBEDO,
    AOV_NORMAL,
    AOV_DEPTH,
    AOV_OBJECT_ID,
    AOV_DENOISING_ALBEDO,
    AOV_DENOISING_NORMAL,
    AOV_COUNT
} Aov;

TR_HOST_DEVICE bool aov_is_denoising(uint32_t aov)
{
    return aov >= AOV_DENOISING_ALBEDO;
}

/* Depths and object ids cannot be averaged, so these AOVs sample only the pixel centre. */
static inline bool aov_is_unfiltered(Aov aov)
{
    return aov == AOV_DEPTH || aov == AOV_OBJECT_ID;
}

typedef struct ViewParams {
    CameraParams camera;
    uint32_t width, height;
    enum Aov aov;
} ViewParams;
