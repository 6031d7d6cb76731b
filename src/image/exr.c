/* OpenEXR scan lines of 32-bit values with ZIP compression, by OpenEXRCore. */
#include "image/encoders.h"

#include "image/deflate.h"

#include <openexr.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_ROWS = 16, MAX_CHANNELS = 12 };

typedef struct ExrChannel {
    const char *name;
    const void *values;
    size_t offset, stride; /* in elements */
    exr_pixel_type_t type;
} ExrChannel;

typedef struct ExrChunk {
    void *bytes;
    size_t size;
} ExrChunk;

/* The file is assembled in memory, because its offset table comes first and a pipe is not
 * seekable. */
typedef struct ExrWriter {
    const Image *image;
    exr_context_t file;
    ExrChannel channels[MAX_CHANNELS];
    size_t channel_count;
    ExrChunk *chunks;
    char *bytes;
    size_t size, capacity;
    atomic_bool has_failed;
} ExrWriter;

static void collect_channels(ExrWriter *writer)
{
    const Image *image = writer->image;
    const exr_pixel_type_t float_type = EXR_PIXEL_FLOAT;
    const ExrChannel candidates[MAX_CHANNELS] = {{"R", image->linear, 0, 3, float_type},
                                                 {"G", image->linear, 1, 3, float_type},
                                                 {"B", image->linear, 2, 3, float_type},
                                                 {"A", image->alpha, 0, 1, float_type},
                                                 {"albedo.R", image->albedo, 0, 3, float_type},
                                                 {"albedo.G", image->albedo, 1, 3, float_type},
                                                 {"albedo.B", image->albedo, 2, 3, float_type},
                                                 {"normal.X", image->normal, 0, 3, float_type},
                                                 {"normal.Y", image->normal, 1, 3, float_type},
                                                 {"normal.Z", image->normal, 2, 3, float_type},
                                                 {"Z", image->depth, 0, 1, float_type},
                                                 {"id", image->object_ids, 0, 1, EXR_PIXEL_UINT}};
    for (size_t i = 0; i < MAX_CHANNELS; i++)
        if (candidates[i].values)
            writer->channels[writer->channel_count++] = candidates[i];
}

static int64_t write_to_memory(exr_const_context_t file, void *context, const void *bytes,
                               uint64_t size, uint64_t offset, exr_stream_error_func_ptr_t on_error)
{
    (void)file, (void)on_error;
    ExrWriter *writer = context;
    if (offset + size > writer->capacity) {
        char *resized = realloc(writer->bytes, 2 * (offset + size));
        if (!resized)
            return -1;
        writer->bytes = resized;
        writer->capacity = 2 * (offset + size);
    }
    memcpy(writer->bytes + offset, bytes, size);
    writer->size = offset + size > writer->size ? offset + size : writer->size;
    return (int64_t)size;
}

static bool write_header(ExrWriter *writer)
{
    const Image *image = writer->image;
    exr_context_initializer_t settings = EXR_DEFAULT_CONTEXT_INITIALIZER;
    settings.user_data = writer;
    settings.write_fn = write_to_memory;
    int part = 0;
    if (exr_start_write(&writer->file, "image", EXR_WRITE_FILE_DIRECTLY, &settings) ||
        exr_add_part(writer->file, nullptr, EXR_STORAGE_SCANLINE, &part) ||
        exr_initialize_required_attr_simple(writer->file, 0, (int)image->width, (int)image->height,
                                            EXR_COMPRESSION_ZIP))
        return false;
    for (const ExrChannel *channel = writer->channels;
         channel < writer->channels + writer->channel_count; channel++)
        if (exr_add_channel(writer->file, 0, channel->name, channel->type,
                            EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1))
            return false;
    for (size_t i = 0; i < image->metadata_count; i++)
        if (exr_attr_set_string(writer->file, 0, image->metadata[i].key, image->metadata[i].value))
            return false;
    return !exr_write_header(writer->file);
}

/* The ZIP predictor: even bytes, then odd bytes, delta-encoded. */
static void predict_bytes(const uint8_t *restrict raw, size_t size, uint8_t *restrict predicted)
{
    const size_t half = size / 2;
    predicted[0] = raw[0];
    predicted[half] = (uint8_t)(raw[1] - raw[size - 2] + 128);
    for (size_t i = 1; i < half; i++) {
        predicted[i] = (uint8_t)(raw[2 * i] - raw[2 * i - 2] + 128);
        predicted[half + i] = (uint8_t)(raw[2 * i + 1] - raw[2 * i - 1] + 128);
    }
}

/* Replaces the library's writer, so that chunks can complete in any order, and its zlib, which is
 * half as fast. A chunk that does not shrink is stored uncompressed. */
static exr_result_t store_chunk(exr_encode_pipeline_t *encoder)
{
    ExrChunk *chunk = encoder->encoding_user_data;
    const size_t size = encoder->packed_bytes;
    uint8_t *predicted = malloc(size);
    if (predicted) {
        predict_bytes(encoder->packed_buffer, size, predicted);
        chunk->bytes = deflate_to_zlib(predicted, size, nullptr, &chunk->size);
    }
    free(predicted);
    if (chunk->bytes && chunk->size >= size)
        *chunk = (ExrChunk){memcpy(chunk->bytes, encoder->packed_buffer, size), size};
    return chunk->bytes ? EXR_ERR_SUCCESS : EXR_ERR_OUT_OF_MEMORY;
}

static exr_result_t skip_wait([[maybe_unused]] exr_encode_pipeline_t *encoder)
{
    return EXR_ERR_SUCCESS;
}

static void set_channel_source(const ExrWriter *writer, exr_coding_channel_info_t *channel_info,
                               size_t row)
{
    const ExrChannel *channel = writer->channels;
    while (strcmp(channel->name, channel_info->channel_name) != 0)
        channel++;
    const size_t row_length = channel->stride * writer->image->width;
    channel_info->encode_from_ptr =
        (const uint8_t *)((const float *)channel->values + row * row_length + channel->offset);
    channel_info->user_pixel_stride = (int32_t)(channel->stride * sizeof(float));
    channel_info->user_line_stride = (int32_t)(row_length * sizeof(float));
    channel_info->user_bytes_per_element = sizeof(float);
    channel_info->user_data_type = channel->type;
}

static void compress_chunk(void *context, size_t index)
{
    ExrWriter *writer = context;
    exr_chunk_info_t chunk_info;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
    exr_encode_pipeline_t encoder = EXR_ENCODE_PIPELINE_INITIALIZER;
#pragma GCC diagnostic pop
    bool ok =
        !exr_write_scanline_chunk_info(writer->file, 0, (int)index * CHUNK_ROWS, &chunk_info) &&
        !exr_encoding_initialize(writer->file, 0, &chunk_info, &encoder);
    for (int i = 0; ok && i < encoder.channel_count; i++)
        set_channel_source(writer, &encoder.channels[i], index * CHUNK_ROWS);
    ok = ok && !exr_encoding_choose_default_routines(writer->file, 0, &encoder);
    encoder.encoding_user_data = &writer->chunks[index];
    encoder.compress_fn = nullptr;
    encoder.write_fn = store_chunk;
    encoder.yield_until_ready_fn = skip_wait;
    if (!ok || exr_encoding_run(writer->file, 0, &encoder))
        writer->has_failed = true;
    exr_encoding_destroy(writer->file, &encoder);
}

bool exr_encode(const Image *image, FILE *stream)
{
    const size_t chunk_count = (image->height + CHUNK_ROWS - 1) / CHUNK_ROWS;
    ExrWriter writer = {image, .chunks = calloc(chunk_count, sizeof(ExrChunk))};
    collect_channels(&writer);
    bool ok = writer.chunks && write_header(&writer);
    if (ok)
        thread_pool_run(image->thread_pool, chunk_count, compress_chunk, &writer);
    for (size_t i = 0; writer.chunks && i < chunk_count; i++) {
        ok = ok && !writer.has_failed &&
             !exr_write_scanline_chunk(writer.file, 0, (int)i * CHUNK_ROWS, writer.chunks[i].bytes,
                                       writer.chunks[i].size);
        free(writer.chunks[i].bytes);
    }
    ok &= !exr_finish(&writer.file);
    if (ok)
        fwrite(writer.bytes, 1, writer.size, stream);
    free(writer.bytes);
    free(writer.chunks);
    return ok;
}
