/* Open Image Denoise, on the CPU. Calls from several threads are serialised. */
#pragma once

#include "util/error.h"

#include <stdatomic.h>
#include <stdint.h>

typedef struct Denoiser Denoiser;

/* Each buffer has three floats per pixel. */
typedef struct DenoiserInput {
    uint32_t width, height;
    float *color; /* linear; denoised in place */
    const float *albedo, *normal;
} DenoiserInput;

/* nullptr on failure, as in a build without the library. */
Denoiser *denoiser_open(int thread_count, Error *error);
void denoiser_close(Denoiser *denoiser);

/* Aborts with an error soon after `cancelled` is set. */
bool denoiser_run(Denoiser *denoiser, DenoiserInput input, const atomic_bool *cancelled,
                  Error *error);
