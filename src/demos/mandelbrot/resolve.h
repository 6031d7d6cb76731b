/* Resolves a film written by shade.h: float output holds the value, 8-bit output the colour. */
#pragma once

#include "render/film.h"

void mandelbrot_resolve_values(Film *film, ThreadPool *thread_pool, float *rgb);
void mandelbrot_resolve_colors(Film *film, ThreadPool *thread_pool, uint8_t *pixels, int channels);
