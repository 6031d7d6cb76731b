/* PNG and Radiance HDR by stb_image_write, with libdeflate in place of its slow compressor. */
#include "image/encoders.h"

#include "image/deflate.h"
#include "util/memory.h"

#include <arpa/inet.h>
#include <libdeflate.h>
#include <pthread.h>
#include <stdlib.h>

enum { PNG_FILTER_UP = 2 };

/* stb passes no context to its compressor. */
static thread_local ThreadPool *png_thread_pool;

static unsigned char *compress_zlib(const unsigned char *data, int size, int *compressed_size)
{
    size_t length = 0;
    unsigned char *compressed = deflate_to_zlib(data, (size_t)size, png_thread_pool, &length);
    *compressed_size = (int)length;
    return compressed;
}

#define STBIW_MALLOC(size) array_allocate(size, 1)
#define STBIW_REALLOC realloc
#define STBIW_FREE free
#define STBIW_ZLIB_COMPRESS(data, size, compressed_size, level)                                    \
    compress_zlib(data, size, compressed_size)
#define STBIW_CRC32(data, size) libdeflate_crc32(0, data, (size_t)(size))
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image_write.h>

/* stb does not write metadata, so it is inserted after each format's header. */
enum { PNG_HEADER_BYTES = 33, HDR_HEADER_BYTES = sizeof "#?RADIANCE" };

typedef struct MetadataStream {
    FILE *stream;
    const Image *image;
    size_t header_bytes; /* the first write contains the header; 0 afterwards */
    void (*write_metadata)(const Image *image, FILE *stream);
} MetadataStream;

/* stb writes HDR one byte at a time. */
static void write_bytes(void *context, void *bytes, int count)
{
    MetadataStream *output = context;
    const size_t header_size = output->header_bytes;
    if (header_size > 0) {
        fwrite(bytes, 1, header_size, output->stream);
        output->write_metadata(output->image, output->stream);
        output->header_bytes = 0;
    }
    if (count == 1)
        putc_unlocked(*(unsigned char *)bytes, output->stream);
    else
        fwrite((char *)bytes + header_size, 1, (size_t)count - header_size, output->stream);
}

static void write_png_metadata(const Image *image, FILE *stream)
{
    for (const ImageMetadata *entry = image->metadata;
         entry < image->metadata + image->metadata_count; entry++) {
        char chunk[IMAGE_METADATA_BYTES];
        /* The key is followed by its terminator, two zero compression bytes, and an empty language
         * tag and translation. */
        size_t size =
            (size_t)sprintf(chunk, "iTXt%s%c%c%c%c%c%s", entry->key, 0, 0, 0, 0, 0, entry->value);
        const uint32_t length = htonl((uint32_t)size - 4),
                       checksum = htonl(libdeflate_crc32(0, chunk, size));
        fwrite(&length, sizeof length, 1, stream);
        fwrite(chunk, 1, size, stream);
        fwrite(&checksum, sizeof checksum, 1, stream);
    }
}

static void write_hdr_metadata(const Image *image, FILE *stream)
{
    for (size_t i = 0; i < image->metadata_count; i++)
        fprintf(stream, "# %s: %s\n", image->metadata[i].key, image->metadata[i].value);
}

/* Trying every filter on every row doubles the time and gains little on a noisy image. */
static void force_png_filter()
{
    stbi_write_force_png_filter = PNG_FILTER_UP;
}

bool png_encode(const Image *image, FILE *stream)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, force_png_filter);
    png_thread_pool = image->thread_pool;
    return stbi_write_png_to_func(
        write_bytes, &(MetadataStream){stream, image, PNG_HEADER_BYTES, write_png_metadata},
        (int)image->width, (int)image->height, image_get_channel_count(image), image->srgb, 0);
}

bool hdr_encode(const Image *image, FILE *stream)
{
    return stbi_write_hdr_to_func(
        write_bytes, &(MetadataStream){stream, image, HDR_HEADER_BYTES, write_hdr_metadata},
        (int)image->width, (int)image->height, 3, image->linear);
}
