/* The header of a Radiance image, as "Radiance File Formats" specifies it. stb decodes the
 * scanlines. */
#include "image/decoders.h"

#include "image/color_space.h"
#include "util/memory.h"
#include "util/number.h"

#include <stdlib.h>

/* XYZE pixels are photometric, in lumens where RGBE pixels are in watts. */
static constexpr float LUMENS_PER_WATT = 179.0f;

/* One half of the resolution string, such as "-Y 512". */
typedef struct ScanAxis {
    bool is_x, is_reversed; /* relative to left to right, or top to bottom */
    uint32_t length;
} ScanAxis;

typedef struct HdrHeader {
    Vec3 multiplier; /* that has been applied to the pixels */
    ColorSpace color_space;
    bool is_xyz;
    ScanAxis major_axis, minor_axis; /* a scanline runs along the minor axis */
} HdrHeader;

static bool parse_floats(StringView text, const char *name, float min_value, size_t count,
                         float *values, Error *error)
{
    for (size_t i = 0; i < count; i++)
        if (!number_consume_float(&text, name, min_value, 1e30f, &values[i], error))
            return false;
    return true;
}

/* EXPOSURE and COLORCORR are cumulative. Some programs write 0 for an unknown exposure. */
static bool parse_variable(StringView line, HdrHeader *header, Error *error)
{
    const StringView name = string_view_split(&line, '=');
    float values[8] = {};
    bool ok = true;
    if (string_view_is_keyword(name, "exposure")) {
        ok = parse_floats(line, "EXPOSURE", 0.0f, 1, values, error);
        header->multiplier = vec3_scale(header->multiplier, values[0] > 0.0f ? values[0] : 1.0f);
    } else if (string_view_is_keyword(name, "colorcorr")) {
        ok = parse_floats(line, "COLORCORR", 1e-30f, 3, values, error);
        header->multiplier =
            vec3_mul(header->multiplier, vec3_make(values[0], values[1], values[2]));
    } else if (string_view_is_keyword(name, "primaries")) {
        ok = parse_floats(line, "PRIMARIES", -1e30f, 8, values, error);
        memcpy(&header->color_space, values, sizeof header->color_space);
    } else if (string_view_is_keyword(name, "format")) {
        const StringView format = string_view_next_token(&line);
        header->is_xyz = string_view_is_keyword(format, "32-bit_rle_xyze");
        ok = header->is_xyz || string_view_is_keyword(format, "32-bit_rle_rgbe") ||
             error_set(error, "expected FORMAT=32-bit_rle_rgbe or 32-bit_rle_xyze, found \"%.*s\"",
                       STRING_VIEW_ARGS(format));
    }
    return ok;
}

static bool parse_axis(StringView *line, ScanAxis *axis, Error *error)
{
    const StringView name = string_view_next_token(line);
    axis->is_x = string_view_is_keyword(name, "+x") || string_view_is_keyword(name, "-x");
    axis->is_reversed = string_view_is_keyword(name, "-x") || string_view_is_keyword(name, "+y");
    if (!axis->is_x && !axis->is_reversed && !string_view_is_keyword(name, "-y"))
        return error_set(error, "expected +X, -X, +Y or -Y in the resolution string");
    return number_read_integer(string_view_next_token(line), "the resolution string", 1, INT32_MAX,
                               &axis->length, error);
}

/* Advances `bytes` to the first scanline. */
static bool parse_header(StringView *bytes, HdrHeader *header, Error *error)
{
    StringView line;
    while (line = string_view_split(bytes, '\n'), !string_view_is_empty(line))
        if (!parse_variable(line, header, error))
            return false;
    if (string_view_is_empty(*bytes))
        return image_report_truncation(error);
    line = string_view_split(bytes, '\n');
    return parse_axis(&line, &header->major_axis, error) &&
           parse_axis(&line, &header->minor_axis, error) &&
           (header->major_axis.is_x != header->minor_axis.is_x ||
            error_set(error, "expected both X and Y in the resolution string"));
}

static size_t axis_get_coordinate(ScanAxis axis, size_t index)
{
    return axis.is_reversed ? axis.length - 1 - index : index;
}

/* Reorders the texels from the file's scan order to rows from the top. */
static bool apply_scan_order(FloatImage *image, ScanAxis major, ScanAxis minor, Error *error)
{
    if (minor.is_x && !major.is_reversed && !minor.is_reversed)
        return true;
    const FloatImage result = {minor.is_x ? minor.length : major.length,
                               minor.is_x ? major.length : minor.length,
                               array_allocate((size_t)major.length * minor.length, sizeof(Vec3))};
    if (!result.texels)
        return error_set_out_of_memory(error);
    const size_t major_stride = major.is_x ? 1 : result.width,
                 minor_stride = minor.is_x ? 1 : result.width;
    for (size_t scanline = 0; scanline < major.length; scanline++)
        for (size_t i = 0; i < minor.length; i++)
            result.texels[axis_get_coordinate(major, scanline) * major_stride +
                          axis_get_coordinate(minor, i) * minor_stride] =
                image->texels[scanline * minor.length + i];
    free(image->texels);
    *image = result;
    return true;
}

bool hdr_decode(StringView bytes, bool converts_color, FloatImage *image, Error *error)
{
    HdrHeader header = {.multiplier = vec3_splat(1.0f)};
    if (!parse_header(&bytes, &header, error) ||
        !stb_decode_rgbe(bytes, header.minor_axis.length, header.major_axis.length, image, error) ||
        !apply_scan_order(image, header.major_axis, header.minor_axis, error))
        return false;
    if (!converts_color)
        return true;
    if (header.is_xyz) {
        header.multiplier = vec3_scale(header.multiplier, LUMENS_PER_WATT);
        header.color_space = (ColorSpace){{1, 0}, {0, 1}, {0, 0}, {1.0f / 3, 1.0f / 3}};
    }
    const Vec3 gain = {1.0f / header.multiplier.x, 1.0f / header.multiplier.y,
                       1.0f / header.multiplier.z};
    for (size_t i = 0; i < (size_t)image->width * image->height; i++)
        image->texels[i] = vec3_mul(image->texels[i], gain);
    float_image_convert_to_rec709(image, header.color_space, header.color_space.white);
    return true;
}
