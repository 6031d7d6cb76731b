/* Converts a film's sums of RGB and optional transparency to pixels. The sums hold those values
 * times `fixed_point_scale`. */
#pragma once

#include "render/film.h"

/* Linear radiance; a transparent background contributes zero. */
void film_resolve_linear(Film *film, float fixed_point_scale, ThreadPool *thread_pool, float *rgb);

/* With 4 channels, the last is straight (not premultiplied) alpha. With 3, the image is composited
 * over white. */
void film_resolve_srgb(Film *film, float fixed_point_scale, ToneMapping tone_mapping,
                       ThreadPool *thread_pool, uint8_t *pixels, int channel_count);

/* The means of `count` channels from `first`; they may be negative. */
void film_resolve_channels(Film *film, float fixed_point_scale, uint32_t first, uint32_t count,
                           ThreadPool *thread_pool, float *values);

/* The inverse of film_resolve_channels; sets every cell's sample count to 1. */
void film_store_channels(Film *film, float fixed_point_scale, uint32_t first, uint32_t count,
                         const float *values);
