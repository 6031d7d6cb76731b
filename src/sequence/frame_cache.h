/* Stores a video's completed frames losslessly next to its checkpoint, because an interrupted video
 * cannot be appended to. Each record is a 64-bit size followed by a zlib stream. */
#pragma once

#include "util/error.h"

#include <limits.h>
#include <stdint.h>
#include <stdio.h>

typedef struct FrameCache {
    FILE *stream;
    char path[PATH_MAX];
    size_t frame_bytes;
} FrameCache;

/* Opens `checkpoint_path`.frames. Call frame_cache_close even on failure. */
bool frame_cache_open(FrameCache *cache, const char *checkpoint_path, size_t frame_bytes,
                      bool is_resumed, Error *error);
void frame_cache_close(FrameCache *cache);

bool frame_cache_read(FrameCache *cache, uint8_t *frame, Error *error);

/* Writes after the last frame read, overwriting any later frames. */
bool frame_cache_append(FrameCache *cache, const uint8_t *compressed, size_t size, Error *error);

bool frame_cache_sync(FrameCache *cache, Error *error);
