/* Colours, spectra and textures. */
#include "import/mitsuba/importer.h"

#include "image/image_file.h"
#include "import/spectrum.h"
#include "util/mapped_file.h"
#include "util/memory.h"
#include "util/number.h"

#include <stdio.h>
#include <stdlib.h>

static Vec3d read_hex_color(MitsubaImporter *importer, const XmlNode *node, const char *text)
{
    if (strlen(text) != 7 || strspn(text + 1, "0123456789abcdefABCDEF") != 6)
        xml_fail(importer, node, "expected #RRGGBB for %s, found \"%s\"", node->name, text);
    const unsigned long code = strtoul(text + 1, nullptr, 16);
    return vec3d_scale(
        (Vec3d){(double)(code >> 16 & 0xff), (double)(code >> 8 & 0xff), (double)(code & 0xff)},
        1.0 / 255.0);
}

static Vec3d read_rgb(MitsubaImporter *importer, const XmlNode *node)
{
    const char *text = xml_get_attribute(node, "value");
    const Vec3d color = text && *text == '#' ? read_hex_color(importer, node, text)
                                             : xml_parse_triple(importer, node, text);
    if (!xml_has_tag(node, "srgb"))
        return color;
    const Vec3 encoded = vec3d_to_float(color);
    return (Vec3d){srgb_decode(encoded.x), srgb_decode(encoded.y), srgb_decode(encoded.z)};
}

static Vec3d read_spectrum_file(MitsubaImporter *importer, const XmlNode *node, const char *name,
                                SpectrumKind kind)
{
    char path[PATH_MAX];
    StringView text = {};
    Vec3d color = {};
    Error *error = importer->error;
    if (!xml_check(importer, node,
                   xml_document_resolve_file(&importer->document, node, name, path, error) &&
                       file_map(path, &text, error)))
        return color;
    xml_check(importer, node,
              spectrum_text_to_rgb(text, kind, &color, error) ||
                  error_set(error, "%s: %s", path, error->message));
    file_unmap(text);
    return color;
}

/* The `regular` and `irregular` spectra, whose samples are lists in strings. */
static Vec3d read_sampled_spectrum(MitsubaImporter *importer, XmlNode *node, SpectrumKind kind)
{
    const char *text = xml_get_string(importer, node, "values", "");
    const size_t capacity = strlen(text) / 2 + 1;
    double *values = calloc(4 * capacity, sizeof *values);
    Vec3d color = {};
    if (!values) {
        xml_check(importer, node, error_set_out_of_memory(importer->error));
        return color;
    }
    double *wavelengths = values + capacity, *pairs = wavelengths + capacity;
    const size_t count = xml_parse_numbers(importer, node, text, values, capacity);
    if (xml_has_type(node, "regular")) {
        const double first = xml_get_number(importer, node, "wavelength_min", 360.0),
                     last = xml_get_number(importer, node, "wavelength_max", 830.0);
        for (size_t i = 0; count > 1 && i < count; i++)
            wavelengths[i] = first + (last - first) * (double)i / (double)(count - 1);
    } else if (xml_parse_numbers(importer, node, xml_get_string(importer, node, "wavelengths", ""),
                                 wavelengths, count) != count) {
        xml_fail(importer, node, "expected %zu wavelengths, one for each value", count);
    }
    for (size_t i = 0; i < count; i++) {
        pairs[2 * i] = wavelengths[i];
        pairs[2 * i + 1] = values[i];
    }
    xml_check(importer, node, spectrum_to_rgb(pairs, count, kind, &color, importer->error));
    free(values);
    return color;
}

static Vec3d read_spectrum(MitsubaImporter *importer, const XmlNode *node, SpectrumKind kind)
{
    const char *name = xml_get_attribute(node, "filename"),
               *text = xml_get_attribute(node, "value");
    if (name)
        return read_spectrum_file(importer, node, name, kind);
    Vec3d color = {};
    if (text && strchr(text, ':')) {
        xml_check(importer, node,
                  spectrum_text_to_rgb(string_view_make(text), kind, &color, importer->error));
        return color;
    }

    /* A constant radiance is D65 in Mitsuba 0.6, and illuminant E in Mitsuba 3. */
    spectrum_find_illuminant(string_view_make("E"), &color);
    return vec3d_mul(xml_parse_triple(importer, node, text),
                     kind == SPECTRUM_RADIANCE && node->major_version > 0 ? color
                                                                          : vec3d_splat(1.0));
}

/* Mitsuba 0.6's <blackbody temperature="5000K" scale="2"/>. */
static Vec3d read_blackbody(MitsubaImporter *importer, const XmlNode *node)
{
    const char *text = xml_get_attribute(node, "temperature"),
               *scale_text = xml_get_attribute(node, "scale");
    const StringView token =
        text ? (StringView){text, text + strcspn(text, "kK ")} : string_view_make("");
    double kelvin = 0.0, scale = 1.0;
    xml_check(importer, node, number_read_finite(token, "temperature", &kelvin, importer->error));
    if (scale_text)
        xml_parse_numbers(importer, node, scale_text, &scale, 1);
    return vec3d_scale(blackbody_to_rgb(kelvin), scale);
}

static Vec3d convert_color(Vec3d color, TextureUsage usage)
{
    const bool is_grey = color.x == color.y && color.y == color.z;
    return usage == USAGE_SCALAR && !is_grey ? vec3d_splat(rgb_to_luminance(color)) : color;
}

typedef struct BitmapDesc {
    char path[PATH_MAX];
    TextureUsage usage;
    double gamma;             /* of an integer image; -1 for sRGB */
    int channel;              /* -1 for all */
    float linear_values[256]; /* of the bytes */
} BitmapDesc;

static float decode_gamma(const BitmapDesc *desc, float encoded)
{
    return desc->gamma < 0.0 ? srgb_decode(encoded) : powf(encoded, (float)desc->gamma);
}

static Vec3 decode_texel(const BitmapDesc *desc, const ByteImage *image, size_t index)
{
    float values[4] = {[3] = 1.0f};
    if (image->format == TEXELS_FLOAT)
        memcpy(values, image->texels + 3 * index, sizeof(Vec3));
    for (int i = 0; image->format != TEXELS_FLOAT && i < 4; i++) {
        const bool is_wide = image->format == TEXELS_16_BIT;
        const uint32_t
            high = image->texels[index] >> 8 * i & 0xff,
            low = image->texels[is_wide ? index + (size_t)image->width * image->height : index] >>
                      8 * i &
                  0xff;
        const float encoded = (float)(high << 8 | low) / 65535.0f;
        values[i] = i == 3    ? encoded
                    : is_wide ? decode_gamma(desc, encoded)
                              : desc->linear_values[high];
    }
    return vec3d_to_float(convert_color(desc->channel < 0 ? vec3d_load_float(values, 0)
                                                          : vec3d_splat(values[desc->channel]),
                                        desc->usage));
}

/* A material reads an integer image as sRGB for a colour, and else as linear, and reads a scalar
 * from one channel. Any other image is converted to floats. */
static bool needs_conversion(const BitmapDesc *desc, const ByteImage *image)
{
    const bool is_color = desc->usage == USAGE_COLOR || desc->usage == USAGE_RADIANCE;
    if (desc->channel >= 0 ||
        (image->format != TEXELS_FLOAT && desc->gamma != (is_color ? -1.0 : 1.0)))
        return true;
    for (size_t i = 0; desc->usage == USAGE_SCALAR && i < (size_t)image->width * image->height; i++)
        if (image->format == TEXELS_FLOAT || (image->texels[i] ^ image->texels[i] >> 8) & 0xffff)
            return true;
    return false;
}

/* Sets colors[0] of `texture` to an estimate of the image's mean. */
static bool load_image(const BitmapDesc *desc, Scene *scene, Texture *texture, Error *error)
{
    enum { MEAN_SAMPLES = 1021 };
    ByteImage image;
    if (!texture_image_read(desc->path, &image, error))
        return false;
    const size_t count = (size_t)image.width * image.height;
    const bool is_converted = needs_conversion(desc, &image);
    Vec3 *converted = is_converted ? array_allocate(count, sizeof *converted) : nullptr;
    for (size_t i = 0; converted && i < count; i++)
        converted[i] = decode_texel(desc, &image, i);
    const bool ok =
        is_converted && !converted
            ? error_set_out_of_memory(error)
            : scene_add_image_with_format(scene, converted ? (const void *)converted : image.texels,
                                          converted ? TEXELS_FLOAT : image.format, image.width,
                                          image.height, texture, error);
    for (size_t i = 0; i < MEAN_SAMPLES; i++)
        texture->colors[0] = vec3_add_scaled(texture->colors[0],
                                             decode_texel(desc, &image, i * count / MEAN_SAMPLES),
                                             1.0f / MEAN_SAMPLES);
    free(converted);
    free(image.texels);
    return ok;
}

/* Each conversion of a file is stored once. */
static bool get_image(MitsubaImporter *importer, BitmapDesc *desc, Texture *texture)
{
    char key[PATH_MAX + 64];
    snprintf(key, sizeof key, "%d %a %d %s", desc->usage, desc->gamma, desc->channel, desc->path);
    const Symbol *symbol = symbol_table_find(&importer->images, string_view_make(key));
    if (symbol) {
        *texture = importer->scene->textures[symbol->value - 1];
        return true;
    }
    for (int code = 0; code < 256; code++)
        desc->linear_values[code] = decode_gamma(desc, (float)code / 255.0f);
    const uint32_t index = load_image(desc, importer->scene, texture, importer->error)
                               ? scene_add_texture(importer->scene, *texture, importer->error)
                               : 0;
    return index && (symbol_table_insert(&importer->images, string_view_make(key), 0, index) ||
                     error_set_out_of_memory(importer->error));
}

/* Mitsuba's v is 0 at the top of an image, and tracer's at the bottom. */
static uint32_t add_mapped_texture(MitsubaImporter *importer, XmlNode *node, Texture texture)
{
    const Transform to_uv = xml_get_matrix(importer, node, "to_uv");
    const double scale = xml_get_number(importer, node, "uvscale", 1.0);
    const Vec3d u = vec3d_scale((Vec3d){to_uv.basis[0].x, to_uv.basis[1].x, to_uv.offset.x},
                                xml_get_number(importer, node, "uscale", scale)),
                v = vec3d_scale((Vec3d){to_uv.basis[0].y, to_uv.basis[1].y, to_uv.offset.y},
                                xml_get_number(importer, node, "vscale", scale));
    texture.u_transform =
        vec3d_to_float((Vec3d){u.x, u.y, u.z + xml_get_number(importer, node, "uoffset", 0.0)});
    texture.v_transform = vec3d_to_float(
        (Vec3d){-v.x, -v.y, 1.0 - v.z - xml_get_number(importer, node, "voffset", 0.0)});
    if (!vec3d_is_within(vec3d_from_float(texture.u_transform), 1e6) ||
        !vec3d_is_within(vec3d_from_float(texture.v_transform), 1e6))
        xml_fail(importer, node, "expected a uv transform with numbers from -1e6 to 1e6");
    const uint32_t index =
        importer->has_failed ? 0 : scene_add_texture(importer->scene, texture, importer->error);
    xml_check(importer, node, index != 0);
    return index;
}

static TextureValue read_bitmap(MitsubaImporter *importer, XmlNode *node, TextureUsage usage)
{
    static const char *const WRAP_MODES[] = {
        [WRAP_REPEAT] = "repeat", [WRAP_CLAMP] = "clamp", [WRAP_MIRROR] = "mirror", "zero", "one"};
    static const char *const FILTERS[] = {"nearest", "bilinear", "trilinear", "ewa"};
    static const char *const CHANNELS[] = {"r", "g", "b", "a"};
    const double gamma = xml_get_in_range(importer, node, "gamma", 0.0, -1.0, 100.0);
    const bool is_raw =
        xml_get_boolean(importer, node, "raw", usage == USAGE_NORMAL && node->major_version == 0);
    BitmapDesc desc = {.usage = usage,
                       .gamma = is_raw        ? 1.0
                                : gamma > 0.0 ? gamma
                                              : -1.0,
                       .channel =
                           xml_get_keyword(importer, node, "channel", KEYWORD_TABLE(CHANNELS), -1)};
    Texture texture = {};
    if (!xml_get_file(importer, node, desc.path) ||
        !xml_check(importer, node, get_image(importer, &desc, &texture)))
        return (TextureValue){};
    const int both =
        xml_get_keyword(importer, node, "wrap_mode", KEYWORD_TABLE(WRAP_MODES), WRAP_REPEAT);
    for (int axis = 0; axis < 2; axis++) {
        const int wrap = xml_get_keyword(importer, node, axis ? "wrap_mode_v" : "wrap_mode_u",
                                         KEYWORD_TABLE(WRAP_MODES), both);
        if (wrap > WRAP_MIRROR)
            xml_warn(importer, node, "the wrap mode \"%s\" is approximated by clamp",
                     WRAP_MODES[wrap]);
        texture.wrap[axis] = wrap > WRAP_MIRROR ? WRAP_CLAMP : (uint32_t)wrap;
    }
    texture.filter_nearest =
        xml_get_keyword(importer, node, "filter_type", KEYWORD_TABLE(FILTERS), 1) == 0;
    xml_ignore_properties(node, "max_anisotropy cache accel format");
    return (TextureValue){vec3d_splat(1.0), add_mapped_texture(importer, node, texture),
                          .texture_mean = texture.colors[0]};
}

/* A checkerboard is an unfiltered image of 2 x 2 texels. */
/* NOLINTNEXTLINE(misc-no-recursion): XML_MAX_DEPTH bounds it */
static TextureValue read_checkerboard(MitsubaImporter *importer, XmlNode *node, TextureUsage usage)
{
    const Vec3 first = vec3d_to_float(
                   vec3d_max(mitsuba_get_color(importer, node, "color0", usage, 0.4), (Vec3d){})),
               second = vec3d_to_float(
                   vec3d_max(mitsuba_get_color(importer, node, "color1", usage, 0.2), (Vec3d){}));
    Texture texture = {};
    xml_check(importer, node,
              scene_add_image_with_format(importer->scene,
                                          (const Vec3[]){first, second, second, first},
                                          TEXELS_FLOAT, 2, 2, &texture, importer->error));
    texture.filter_nearest = true;
    return (TextureValue){vec3d_splat(1.0), add_mapped_texture(importer, node, texture),
                          .texture_mean = vec3_lerp(first, second, 0.5f)};
}

/* A <texture>, or a <spectrum> with a type. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static TextureValue read_plugin(MitsubaImporter *importer, XmlNode *node, TextureUsage usage,
                                SpectrumKind kind)
{
    if (xml_has_type(node, "bitmap"))
        return read_bitmap(importer, node, usage);
    if (xml_has_type(node, "checkerboard"))
        return read_checkerboard(importer, node, usage);
    TextureValue value = {.factor = vec3d_splat(1.0)};
    Vec3d color;
    if (xml_has_type(node, "scale") || xml_has_type(node, "d65")) {
        color = mitsuba_get_color(importer, node, "scale", USAGE_COLOR, 1.0);
        XmlNode *nested = xml_find_property(node, xml_has_type(node, "d65") ? "color" : "value");
        value = mitsuba_read_texture(importer, nested ? nested : xml_find_child(node, "texture", 0),
                                     usage, 1.0);
    } else if (xml_has_type(node, "srgb") || xml_has_type(node, "uniform") ||
               xml_has_type(node, "rawconstant")) {
        color = mitsuba_get_color(importer, node, xml_has_type(node, "srgb") ? "color" : "value",
                                  USAGE_COLOR, 1.0);
    } else if (xml_has_type(node, "regular") || xml_has_type(node, "irregular")) {
        color = read_sampled_spectrum(importer, node, kind);
    } else if (xml_has_type(node, "blackbody")) {
        color = blackbody_to_rgb(xml_get_in_range(importer, node, "temperature", 6504.0, 0.0, 1e9));
    } else if (usage == USAGE_COLOR &&
               (xml_has_type(node, "vertexcolors") ||
                (xml_has_type(node, "mesh_attribute") &&
                 strcmp(xml_get_string(importer, node, "name", ""), "vertex_color") == 0))) {
        color = vec3d_splat(xml_get_number(importer, node, "scale", 1.0));
        value.has_vertex_colors = true;
    } else {
        xml_warn_unsupported(importer, node, "it is 0.5");
        color = vec3d_splat(0.5);
    }
    value.factor = vec3d_mul(value.factor, convert_color(color, usage));
    return value;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
TextureValue mitsuba_read_texture(MitsubaImporter *importer, XmlNode *node, TextureUsage usage,
                                  double fallback)
{
    const SpectrumKind kind = usage == USAGE_RADIANCE ? SPECTRUM_RADIANCE : SPECTRUM_REFLECTANCE;
    Vec3d color = vec3d_splat(fallback);
    if (!node || importer->has_failed)
        return (TextureValue){.factor = convert_color(color, usage)};
    if (xml_has_tag(node, "texture") || (xml_has_tag(node, "spectrum") && *node->type))
        return read_plugin(importer, node, usage, kind);
    if (xml_has_tag(node, "rgb") || xml_has_tag(node, "srgb") || xml_has_tag(node, "float") ||
        xml_has_tag(node, "integer"))
        color = read_rgb(importer, node);
    else if (xml_has_tag(node, "spectrum"))
        color = read_spectrum(importer, node, kind);
    else if (xml_has_tag(node, "blackbody"))
        color = read_blackbody(importer, node);
    else
        xml_fail(importer, node, "expected a number, colour, spectrum or texture, found <%s>",
                 node->tag);
    if (!vec3d_is_within(color, SCENE_MAX_LENGTH))
        xml_fail(importer, node, "expected values up to %g for %s", SCENE_MAX_LENGTH, node->name);
    return (TextureValue){.factor = convert_color(color, usage)};
}

/* NOLINTNEXTLINE(misc-no-recursion) */
Vec3d mitsuba_read_color(MitsubaImporter *importer, XmlNode *node, TextureUsage usage,
                         double fallback)
{
    const TextureValue value = mitsuba_read_texture(importer, node, usage, fallback);
    if (node && (value.texture || value.has_vertex_colors))
        xml_warn(importer, node, "the texture %s is replaced by its mean", node->name);
    return texture_value_get_mean(value);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
Vec3d mitsuba_get_color(MitsubaImporter *importer, XmlNode *node, const char *name,
                        TextureUsage usage, double fallback)
{
    return mitsuba_read_color(importer, xml_find_property(node, name), usage, fallback);
}
