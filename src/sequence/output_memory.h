/* Checks before a render that there is enough memory to write its outputs. */
#pragma once

#include "image/image.h"

typedef struct OutputMemoryParams {
    uint32_t width, height;
    size_t film_bytes_per_pixel; /* allocated by the renderer while the outputs are written */
    size_t aov_channel_count;    /* 32-bit channels besides RGBA, in formats that store them */
} OutputMemoryParams;

/* `paths` are written one after another from one image. Fails, with the byte count in the message,
 * if the process cannot map the peak or the machine cannot hold the uncompressed buffers. */
bool check_output_memory(const char *const *paths, int path_count, OutputMemoryParams params,
                         Error *error);
