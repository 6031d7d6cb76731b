#include "image/image.h"

#include "image/encoders.h"
#include "util/atomic_file.h"
#include "util/path.h"

#include <strings.h>

/* libjpeg's limit; the format's own is 65535. */
enum { JPEG_DIMENSION_LIMIT = 65500 };

enum { H264_DIMENSION_LIMIT = 16384 };

#ifdef TRACER_HAS_EXR
#define EXR_ENCODE exr_encode
#else
#define EXR_ENCODE nullptr
#endif

static const ImageFormat formats[] = {
    {.extension = ".png",
     .supports_alpha = true,
     .max_dimension = INT32_MAX,
     .encoder_copy_count = 3,
     .encode = png_encode},
    {.extension = ".jpg", .max_dimension = JPEG_DIMENSION_LIMIT, .encode = jpeg_encode},
    {.extension = ".jpeg", .max_dimension = JPEG_DIMENSION_LIMIT, .encode = jpeg_encode},
    {.extension = ".pfm", .is_linear = true, .max_dimension = INT32_MAX, .encode = pfm_encode},
    {.extension = ".hdr", .is_linear = true, .max_dimension = INT32_MAX, .encode = hdr_encode},
    {.extension = ".exr",
     .is_linear = true,
     .supports_aovs = true,
     .max_dimension = INT32_MAX,
     .encoder_copy_count = 3,
     .encode = EXR_ENCODE},
    {.extension = ".mp4",
     .is_video = true,
     .max_dimension = H264_DIMENSION_LIMIT,
     .encoder_copy_count = 1},
};
enum { FORMAT_COUNT = sizeof formats / sizeof *formats };

const ImageFormat *image_format_from_path(const char *path, Error *error)
{
    for (int i = 0; i < FORMAT_COUNT; i++)
        if (strcasecmp(path_get_extension(path), formats[i].extension) == 0)
            return &formats[i];
    error_set(error, "unknown format; the extension must be one of");
    for (int i = 0; i < FORMAT_COUNT; i++)
        error_set(error, "%s %s", error->message, formats[i].extension);
    return nullptr;
}

bool is_video_path(const char *path)
{
    Error ignored;
    const ImageFormat *format = image_format_from_path(path, &ignored);
    return format && format->is_video;
}

void image_add_metadata(Image *image, const char *key, const char *value)
{
    ImageMetadata *entry = &image->metadata[image->metadata_count++];
    entry->key = key;
    snprintf(entry->value, sizeof entry->value, "%s", value);
    for (char *c = entry->value; *c; c++)
        if ((unsigned char)*c < ' ')
            *c = ' ';
}

void image_join_metadata(const Image *image, const char *separator, char *joined)
{
    *joined = '\0';
    for (size_t i = 0; i < image->metadata_count; i++)
        joined += sprintf(joined, "%s%s: %s", i > 0 ? separator : "", image->metadata[i].key,
                          image->metadata[i].value);
}

static const ImageFormat *select_format(const char *path, uint32_t width, uint32_t height,
                                        Error *error)
{
    const ImageFormat *format = image_format_from_path(path, error);
    if (format && !format->encode && !format->is_video)
        error_set(error, "this build has no EXR; install libopenexr-dev and build again");
    else if (format && width <= format->max_dimension && height <= format->max_dimension)
        return format;
    else if (format)
        error_set(error, "the format limits width and height to %u pixels", format->max_dimension);
    error_set(error, "cannot write %s: %s", path, error->message);
    return nullptr;
}

bool image_check_writable(const char *path, uint32_t width, uint32_t height, Error *error)
{
    return select_format(path, width, height, error) && atomic_file_check_writable(path, error);
}

bool image_write(const char *path, const Image *image, Error *error)
{
    const ImageFormat *format = select_format(path, image->width, image->height, error);
    AtomicFile file;
    if (!format || !atomic_file_open_cancellable(&file, path, image->is_cancelled, error))
        return false;
    if (format->encode(image, file.stream))
        return atomic_file_commit(&file, error);
    atomic_file_discard(&file);
    return error_set(error, "cannot write %s: out of memory", path);
}
