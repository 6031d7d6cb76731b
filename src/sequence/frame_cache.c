#include "sequence/frame_cache.h"

#include "util/path.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <unistd.h>

bool frame_cache_open(FrameCache *cache, const char *checkpoint_path, size_t frame_bytes,
                      bool is_resumed, Error *error)
{
    *cache = (FrameCache){.frame_bytes = frame_bytes};
    if (snprintf(cache->path, PATH_MAX, "%s.frames", checkpoint_path) >= PATH_MAX)
        return error_set(error, "the checkpoint path is too long: %s", checkpoint_path);
    cache->stream = fopen(cache->path, is_resumed ? "r+e" : "we");
    if (!cache->stream && is_resumed)
        return error_set(error, "cannot open the video frame cache %s: %m", cache->path);
    return cache->stream || error_set_write_failed(error, cache->path);
}

void frame_cache_close(FrameCache *cache)
{
    if (cache->stream)
        fclose(cache->stream);
    cache->stream = nullptr;
}

bool frame_cache_read(FrameCache *cache, uint8_t *frame, Error *error)
{
    uint64_t size = 0;
    bool has_size =
        fread(&size, sizeof size, 1, cache->stream) == 1 && size < 2 * cache->frame_bytes + 1024;
    uint8_t *compressed = has_size ? malloc(size + 1) : nullptr;
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    bool ok = compressed && decompressor && fread(compressed, 1, size, cache->stream) == size &&
              libdeflate_zlib_decompress(decompressor, compressed, size, frame, cache->frame_bytes,
                                         nullptr) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(decompressor);
    free(compressed);
    return ok || error_set(error, "%s is corrupt or is missing video frames", cache->path);
}

bool frame_cache_append(FrameCache *cache, const uint8_t *compressed, size_t size, Error *error)
{
    const uint64_t stored_size = size;
    return (fseek(cache->stream, 0, SEEK_CUR) == 0 &&
            fwrite(&stored_size, sizeof stored_size, 1, cache->stream) == 1 &&
            fwrite(compressed, 1, size, cache->stream) == size) ||
           error_set_write_failed(error, cache->path);
}

bool frame_cache_sync(FrameCache *cache, Error *error)
{
    return !cache->stream || (fflush(cache->stream) == 0 && fsync(fileno(cache->stream)) == 0) ||
           error_set_write_failed(error, cache->path);
}
