#include "viewer/overlay.h"

#include <math.h>
#include <stdio.h>

void overlay_format_stats(const RenderStatus *status, char *text, size_t size)
{
    const double path_count = (double)(status->cpu_samples + status->gpu_samples);
    char gpu_text[32] = "";
    if (status->cpu_samples > 0 && status->gpu_samples > 0)
        snprintf(gpu_text, sizeof gpu_text, ", GPU %.0f%%",
                 100.0 * (double)status->gpu_samples / path_count);
    snprintf(text, size, "%.9g samples, %.1f Msamples/s\n%s%s",
             round(10.0 * status->samples) / 10.0,
             1e-6 * path_count / fmax(status->render_seconds, 1e-6), status->device, gpu_text);
}

void overlay_tint_by_device(uint8_t *rgba, ImageSize size, ImageSize cell,
                            const float *gpu_fractions)
{
    static const float CPU_COLOR[3] = {40, 110, 255}, GPU_COLOR[3] = {118, 210, 0};
    const uint32_t column_count = (size.width + cell.width - 1) / cell.width;
    for (uint32_t y = 0; y < size.height; y++)
        for (uint32_t x = 0; x < size.width; x++, rgba += 4) {
            const float gpu_fraction =
                gpu_fractions[y / cell.height * column_count + x / cell.width];
            const bool is_edge = x % cell.width == 0 || y % cell.height == 0;
            const float strength = gpu_fraction < 0.0f ? 0.0f : is_edge ? 0.8f : 0.4f;
            for (int i = 0; i < 3; i++) {
                float tint = CPU_COLOR[i] + gpu_fraction * (GPU_COLOR[i] - CPU_COLOR[i]);
                rgba[i] = (uint8_t)((float)rgba[i] + strength * (tint - (float)rgba[i]));
            }
        }
}

void overlay_composite_checkerboard(uint8_t *rgba, ImageSize size)
{
    enum { CHECKER_SIZE = 16, CHECKER_LIGHT = 255, CHECKER_DARK = 224 };
    for (uint32_t y = 0; y < size.height; y++)
        for (uint32_t x = 0; x < size.width; x++, rgba += 4) {
            int background = (x ^ y) & CHECKER_SIZE ? CHECKER_DARK : CHECKER_LIGHT, alpha = rgba[3];
            for (int i = 0; i < 3; i++)
                rgba[i] = (uint8_t)((rgba[i] * alpha + background * (255 - alpha)) / 255);
            rgba[3] = 255;
        }
}
