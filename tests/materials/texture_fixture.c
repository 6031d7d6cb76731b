#include "texture_fixture.h"

#include <arpa/inet.h>
#include <libdeflate.h>

enum { MAX_PNG_BYTES = 4096 };

static void write_png_chunk(FILE *stream, const char *type, const void *data, size_t size)
{
    uint32_t length = htonl((uint32_t)size),
             checksum = htonl(libdeflate_crc32(libdeflate_crc32(0, type, 4), data, size));
    fwrite(&length, 4, 1, stream);
    fputs(type, stream);
    fwrite(data, 1, size, stream);
    fwrite(&checksum, 4, 1, stream);
}

const char *write_png(const char *name, uint32_t width, uint32_t height, int channels, int bits,
                      const uint8_t *values)
{
    uint8_t rows[MAX_PNG_BYTES] = {}, compressed[2 * MAX_PNG_BYTES];
    const size_t row_size = (size_t)width * channels * bits / 8;
    assert_true((row_size + 1) * height <= sizeof rows);
    for (uint32_t y = 0; y < height; y++)
        memcpy(rows + y * (row_size + 1) + 1, values + y * row_size, row_size);
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    size_t size = libdeflate_zlib_compress(compressor, rows, (row_size + 1) * height, compressed,
                                           sizeof compressed);
    libdeflate_free_compressor(compressor);

    const struct __attribute__((packed)) {
        uint32_t width, height;
        uint8_t bits, color_type, methods[3];
    } header = {htonl(width), htonl(height), (uint8_t)bits, BYTES(0, 4, 2, 6)[channels - 1], {0}};
    TextBuilder file;
    text_builder_begin(&file);
    fputs("\x89PNG\r\n\x1a\n", file.stream);
    write_png_chunk(file.stream, "IHDR", &header, sizeof header);
    write_png_chunk(file.stream, "IDAT", compressed, size);
    write_png_chunk(file.stream, "IEND", "", 0);
    const char *bytes = text_builder_end(&file);
    return write_temp_bytes(name, bytes, file.size);
}

const char *write_hdr(const char *name, uint32_t width, uint32_t height, const uint8_t *rgbe)
{
    TextBuilder file;
    text_builder_begin(&file);
    fprintf(file.stream, "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %u +X %u\n", height, width);
    fwrite(rgbe, 4, (size_t)width * height, file.stream);
    const char *bytes = text_builder_end(&file);
    return write_temp_bytes(name, bytes, file.size);
}

void write_random_normal_map()
{
    enum { SIDE = 16 };
    uint8_t values[SIDE * SIDE][3];
    TestRng random = {5};
    for (size_t i = 0; i < TR_COUNT_OF(values); i++) {
        double theta = radians(rng_uniform(&random, 0, 70)),
               phi = radians(rng_uniform(&random, 0, 360));
        const double normal[3] = {sin(theta) * cos(phi), sin(theta) * sin(phi), cos(theta)};
        for (int k = 0; k < 3; k++)
            values[i][k] = (uint8_t)lround(127.5 * (normal[k] + 1));
    }
    write_png("bumps.png", SIDE, SIDE, 3, 8, (const uint8_t *)values);
}

void assert_color(TestImage image, double red, double green, double blue, double tolerance)
{
    assert_near(image_compute_channel_mean(&image, 0), red, tolerance);
    assert_near(image_compute_channel_mean(&image, 1), green, tolerance);
    assert_near(image_compute_channel_mean(&image, 2), blue, tolerance);
}
