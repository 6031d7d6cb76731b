/* Decodes the first part of a scanline or tiled EXR file with OpenEXRCore. */
#include "image/decoders.h"

#include "image/color_space.h"
#include "util/memory.h"

#include <openexr.h>
#include <stdlib.h>

enum { MAX_CHANNELS = 64 };

typedef struct ExrReader {
    exr_context_t file;
    exr_decode_pipeline_t pipeline;
    int channel_count;
    bool has_32_bit_channel;
    int rgb_channels[3]; /* source channel indices */
    FloatImage *image;
    Error *error;
} ExrReader;

static bool check_result(exr_result_t result, Error *error)
{
    return result == EXR_ERR_SUCCESS || error_set(error, "cannot decode the EXR image: %s",
                                                  exr_get_default_error_message(result));
}

/* Replaces the default handler, which prints. */
static void ignore_error([[maybe_unused]] exr_const_context_t file,
                         [[maybe_unused]] exr_result_t code, [[maybe_unused]] const char *message)
{
}

/* OpenEXR 3.1 lacks DWA, and corrupts the channels that B44 stores uncompressed. */
static bool check_compression(const ExrReader *reader)
{
    exr_compression_t compression = EXR_COMPRESSION_NONE;
    if (!check_result(exr_get_compression(reader->file, 0, &compression), reader->error))
        return false;
    if ((compression == EXR_COMPRESSION_B44 || compression == EXR_COMPRESSION_B44A) &&
        reader->has_32_bit_channel)
        return error_set(
            reader->error,
            "B44 compression is supported only for half floats; save the image with ZIP or PIZ");
    return (compression != EXR_COMPRESSION_DWAA && compression != EXR_COMPRESSION_DWAB) ||
           error_set(reader->error,
                     "%s compression is not supported; save the image with ZIP or PIZ",
                     compression == EXR_COMPRESSION_DWAA ? "DWAA" : "DWAB");
}

static bool find_channels(ExrReader *reader)
{
    static const char *const colors[] = {"R", "G", "B"};
    const exr_attr_chlist_t *list = nullptr;
    if (!check_result(exr_get_channels(reader->file, 0, &list), reader->error))
        return false;
    if (list->num_channels > MAX_CHANNELS)
        return error_set(reader->error, "expected at most %d channels", MAX_CHANNELS);
    reader->channel_count = list->num_channels;
    for (int color = 0; color < 3; color++) {
        int *source = &reader->rgb_channels[color];
        *source = -1;
        for (int i = 0; i < list->num_channels; i++) {
            const exr_attr_chlist_entry_t *entry = &list->entries[i];
            if (entry->x_sampling != 1 || entry->y_sampling != 1)
                return error_set(reader->error,
                                 "subsampled channels are not supported; save it as RGB");
            reader->has_32_bit_channel |= entry->pixel_type != EXR_PIXEL_HALF;
            if (strcmp(entry->name.str, colors[color]) == 0 ||
                (*source < 0 && strcmp(entry->name.str, "Y") == 0))
                *source = i;
        }
        if (*source < 0)
            return error_set(reader->error, "expected the channels R, G and B, or Y");
    }
    return true;
}

/* In floats. The padding disables OpenEXR 3.1's packed-pixel fast paths, which misorder
 * channels. */
static int get_pixel_stride(const ExrReader *reader)
{
    return reader->channel_count + 1;
}

static bool decode_all_channels(ExrReader *reader, const exr_chunk_info_t *chunk, float *values)
{
    exr_decode_pipeline_t *pipeline = &reader->pipeline;
    if (!check_result(pipeline->channels
                          ? exr_decoding_update(reader->file, 0, chunk, pipeline)
                          : exr_decoding_initialize(reader->file, 0, chunk, pipeline),
                      reader->error))
        return false;
    for (int i = 0; i < pipeline->channel_count; i++) {
        exr_coding_channel_info_t *channel = &pipeline->channels[i];
        channel->decode_to_ptr = (uint8_t *)(values + i);
        channel->user_data_type = EXR_PIXEL_FLOAT;
        channel->user_bytes_per_element = sizeof(float);
        channel->user_pixel_stride = get_pixel_stride(reader) * (int)sizeof(float);
        channel->user_line_stride = channel->user_pixel_stride * chunk->width;
    }
    return check_result(exr_decoding_choose_default_routines(reader->file, 0, pipeline),
                        reader->error) &&
           check_result(exr_decoding_run(reader->file, 0, pipeline), reader->error);
}

static bool decode_chunk(ExrReader *reader, const exr_chunk_info_t *chunk, uint32_t left,
                         uint32_t top)
{
    const FloatImage *image = reader->image;
    const size_t width = (uint32_t)chunk->width, height = (uint32_t)chunk->height;
    if (left + width > image->width || top + height > image->height)
        return error_set(reader->error, "an EXR chunk lies outside the data window");
    float *values = malloc(width * height * (size_t)get_pixel_stride(reader) * sizeof(float));
    bool ok = values ? decode_all_channels(reader, chunk, values)
                     : error_set_out_of_memory(reader->error);
    const float *value = values;
    for (size_t y = top; values && ok && y < top + height; y++)
        for (size_t x = left; x < left + width; x++, value += get_pixel_stride(reader))
            image->texels[y * image->width + x] =
                vec3_make(value[reader->rgb_channels[0]], value[reader->rgb_channels[1]],
                          value[reader->rgb_channels[2]]);
    free(values);
    return ok;
}

static bool read_scan_lines(ExrReader *reader, int first_line)
{
    exr_chunk_info_t chunk;
    for (uint32_t y = 0; y < reader->image->height; y += (uint32_t)chunk.height)
        if (!check_result(
                exr_read_scanline_chunk_info(reader->file, 0, first_line + (int)y, &chunk),
                reader->error) ||
            !decode_chunk(reader, &chunk, 0, y))
            return false;
    return true;
}

static bool read_tiles(ExrReader *reader)
{
    int32_t width = 0, height = 0;
    exr_chunk_info_t chunk;
    if (!check_result(exr_get_tile_sizes(reader->file, 0, 0, 0, &width, &height), reader->error))
        return false;
    for (int y = 0; y < (int)reader->image->height; y += height)
        for (int x = 0; x < (int)reader->image->width; x += width)
            if (!check_result(
                    exr_read_tile_chunk_info(reader->file, 0, x / width, y / height, 0, 0, &chunk),
                    reader->error) ||
                !decode_chunk(reader, &chunk, (uint32_t)x, (uint32_t)y))
                return false;
    return true;
}

static bool check_projection(const ExrReader *reader)
{
    exr_envmap_t projection = EXR_ENVMAP_LATLONG;
    return exr_attr_get_envmap(reader->file, 0, "envmap", &projection) != EXR_ERR_SUCCESS ||
           projection == EXR_ENVMAP_LATLONG ||
           error_set(reader->error, "the envmap attribute is cube; expected a latitude-longitude "
                                    "image, which exrenvmap -l writes");
}

/* A file without the chromaticities attribute is Rec. 709. */
static void apply_chromaticities(const ExrReader *reader)
{
    exr_attr_chromaticities_t values;
    if (reader->rgb_channels[0] == reader->rgb_channels[1] ||
        exr_attr_get_chromaticities(reader->file, 0, "chromaticities", &values) != EXR_ERR_SUCCESS)
        return;
    const ColorSpace space = {{values.red_x, values.red_y},
                              {values.green_x, values.green_y},
                              {values.blue_x, values.blue_y},
                              {values.white_x, values.white_y}};
    /* The white point of CIE XYZ only scales the channels. */
    const bool is_xyz = space.red.x == 1.0f && space.green.y == 1.0f;
    Chromaticity neutral = is_xyz ? D65_WHITE : space.white;
    exr_attr_v2f_t adopted;
    if (exr_attr_get_v2f(reader->file, 0, "adoptedNeutral", &adopted) == EXR_ERR_SUCCESS)
        neutral = (Chromaticity){adopted.x, adopted.y};
    float_image_convert_to_rec709(reader->image, space, neutral);
}

static bool read_first_part(ExrReader *reader)
{
    exr_attr_box2i_t window;
    exr_storage_t storage = EXR_STORAGE_SCANLINE;
    if (!check_result(exr_get_data_window(reader->file, 0, &window), reader->error) ||
        !check_result(exr_get_storage(reader->file, 0, &storage), reader->error) ||
        !find_channels(reader) || !check_compression(reader) || !check_projection(reader))
        return false;
    if (storage != EXR_STORAGE_SCANLINE && storage != EXR_STORAGE_TILED)
        return error_set(reader->error, "deep images are not supported; flatten it");
    int64_t width = (int64_t)window.max.x - window.min.x + 1,
            height = (int64_t)window.max.y - window.min.y + 1;
    if (!image_check_size(width, height, reader->error))
        return false;
    *reader->image = (FloatImage){(uint32_t)width, (uint32_t)height,
                                  array_allocate((size_t)(width * height), sizeof(Vec3))};
    if (!reader->image->texels)
        return error_set_out_of_memory(reader->error);
    return storage == EXR_STORAGE_TILED ? read_tiles(reader)
                                        : read_scan_lines(reader, window.min.y);
}

bool exr_decode(const char *path, bool converts_color, FloatImage *image, Error *error)
{
    ExrReader reader = {.image = image, .error = error};
    exr_context_initializer_t settings = EXR_DEFAULT_CONTEXT_INITIALIZER;
    settings.error_handler_fn = ignore_error;
    if (!check_result(exr_start_read(&reader.file, path, &settings), error))
        return false;
    bool ok = read_first_part(&reader);
    if (ok && converts_color)
        apply_chromaticities(&reader);
    exr_decoding_destroy(reader.file, &reader.pipeline);
    exr_finish(&reader.file);
    return ok;
}
