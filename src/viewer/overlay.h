/* Overlays on the displayed image. */
#pragma once

#include "api/internal.h"
#include "viewer/window/resize.h"

/* Formats a render's sample count, throughput and devices. */
void overlay_format_stats(const RenderStatus *status, char *text, size_t size);

/* These two modify an RGBA8 image in place. */

/* Blue where the CPU rendered, green where a GPU did, and mixed where both did. */
void overlay_tint_by_device(uint8_t *rgba, ImageSize size, ImageSize cell,
                            const float *gpu_fractions);

/* Shows a checkerboard behind transparent pixels. */
void overlay_composite_checkerboard(uint8_t *rgba, ImageSize size);
