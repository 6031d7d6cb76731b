/* Image files; the extension selects the format. */
#pragma once

#include "util/error.h"
#include "util/pipe_stream.h"
#include "util/thread_pool.h"

#include <stdint.h>
#include <stdio.h>

enum {
    IMAGE_MAX_METADATA = 5,
    IMAGE_METADATA_VALUE_BYTES = 256,
    IMAGE_METADATA_BYTES = IMAGE_MAX_METADATA * (IMAGE_METADATA_VALUE_BYTES + 32)
};

/* Records how the image was rendered. */
typedef struct ImageMetadata {
    const char *key;
    char value[IMAGE_METADATA_VALUE_BYTES];
} ImageMetadata;

/* Three channels per pixel, top row first. Only the buffer that the format uses must be set. */
typedef struct Image {
    uint32_t width, height;
    uint8_t *srgb;
    float *linear;
    ThreadPool *thread_pool; /* for parallel encoding; may be nullptr */
    bool has_alpha;          /* `srgb` has a fourth channel, if the format supports alpha */

    /* For formats that support AOVs; each may be nullptr. */
    float *alpha, *albedo, *normal, *depth;
    uint32_t *object_ids;

    ImageMetadata metadata[IMAGE_MAX_METADATA];
    size_t metadata_count;

    const atomic_bool *is_cancelled; /* ends a write that is blocked on a pipe; may be nullptr */
} Image;

/* Replaces control characters with spaces, so that `value` cannot corrupt a file header. */
void image_add_metadata(Image *image, const char *key, const char *value);

/* Formats the entries as "key: value". `joined` has IMAGE_METADATA_BYTES bytes. */
void image_join_metadata(const Image *image, const char *separator, char *joined);

static inline int image_get_channel_count(const Image *image)
{
    return image->has_alpha ? 4 : 3;
}

typedef struct ImageFormat {
    const char *extension;
    bool is_linear, supports_alpha, supports_aovs, is_video;
    uint32_t max_dimension;
    uint32_t encoder_copy_count; /* peak allocation, as a multiple of the pixel data */
    /* Returns false if out of memory; the caller checks ferror(stream). nullptr for video and for
     * formats disabled in this build. */
    bool (*encode)(const Image *image, FILE *stream);
} ImageFormat;

/* Returns nullptr for an unknown extension. */
const ImageFormat *image_format_from_path(const char *path, Error *error);

bool is_video_path(const char *path);

/* Checks in advance that an image of this size can be written to `path`. */
bool image_check_writable(const char *path, uint32_t width, uint32_t height, Error *error);

/* On failure an existing file at `path` is unchanged. */
bool image_write(const char *path, const Image *image, Error *error);
