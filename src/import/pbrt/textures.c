/* Builds the expressions that Texture statements define. */
#include "import/pbrt/texture_nodes.h"

#include "util/arrays.h"
#include "util/memory.h"

#include <stdlib.h>

enum { MAX_EXPRESSION_SIZE = 64, MAX_BAKED_SIDE = 4096 };

/* Returns nullptr after a failure. */
static PbrtTextures *get_textures(const PbrtReader *reader)
{
    PbrtTextures *textures = reader->importer->textures;
    if (!textures && (textures = reader->importer->textures = calloc(1, sizeof *textures))) {
        srgb_table_fill(&textures->srgb);
        for (int code = 0; code < 256; code++) {
            textures->byte_values[0][code] = (float)code / 255.0f;
            textures->byte_values[1][code] = srgb_decode((float)code / 255.0f);
        }
    }
    return pbrt_check(reader, nullptr, textures || error_set_out_of_memory(reader->cause))
               ? textures
               : nullptr;
}

void pbrt_free_textures(PbrtImporter *importer)
{
    PbrtTextures *textures = importer->textures;
    if (!textures)
        return;
    for (size_t i = 0; i < textures->image_count; i++)
        free(textures->images[i].pixels.texels);
    symbol_table_free(&textures->image_paths);
    symbol_table_free(&textures->added_textures);
    free(textures->images);
    free(textures->nodes);
    free(textures);
}

static PbrtValue make_constant(double value)
{
    return (PbrtValue){.factor = vec3d_splat(value)};
}

static PbrtValue append_node(const PbrtReader *reader, TextureNode node)
{
    PbrtTextures *textures = get_textures(reader);
    if (!textures || !pbrt_check(reader, nullptr,
                                 ARRAY_APPEND(textures->nodes, textures->node_count,
                                              textures->node_capacity, node) ||
                                     error_set_out_of_memory(reader->cause)))
        return make_constant(0.0);
    return (PbrtValue){vec3d_splat(1.0), (uint32_t)textures->node_count};
}

/* The baked image covers one period of the operand with the longest. */
static void merge_domains(const PbrtReader *reader, TextureNode *node, const TextureNode *operand)
{
    TextureNode finer = *operand;
    if (fabs(operand->mapping.scale[0]) < fabs(node->mapping.scale[0])) {
        finer = *node;
        node->mapping = operand->mapping;
        node->width = operand->width;
        node->height = operand->height;
        node->wrap = operand->wrap;
    }
    node->is_nearest &= operand->is_nearest;
    for (int axis = 0; axis < 2; axis++) {
        const double ratio = fabs(finer.mapping.scale[axis] / node->mapping.scale[axis]);
        const uint32_t finer_side = axis ? finer.height : finer.width;
        uint32_t *side = axis ? &node->height : &node->width;
        *side = (uint32_t)fmax(*side,
                               fmin(round(ratio * finer_side), fmax(MAX_BAKED_SIDE, finer_side)));
        if (fabs(ratio - round(ratio)) > 1e-4 || ratio * finer_side > *side + 1.0)
            pbrt_warn(reader, nullptr,
                      "combined textures with different uv scales are approximated");
    }
}

static PbrtValue add_operation(const PbrtReader *reader, TextureNode node)
{
    const PbrtTextures *textures = get_textures(reader);
    if (!textures)
        return make_constant(0.0);
    node.size = 1;
    for (const PbrtValue *value = node.operands; value < node.operands + 3; value++) {
        if (!value->node)
            continue;
        const TextureNode *operand = &textures->nodes[value->node - 1];
        if (node.size == 1) {
            node.mapping = operand->mapping;
            node.wrap = operand->wrap;
            node.is_nearest = true;
        }
        merge_domains(reader, &node, operand);
        node.size += operand->size;
    }
    const double a = get_max_value(textures, node.operands[0]),
                 b = get_max_value(textures, node.operands[1]);
    node.max_value = node.kind == NODE_PRODUCT ? a * b : fmax(a, b);
    if (node.size > MAX_EXPRESSION_SIZE)
        pbrt_fail(reader, nullptr, "a texture may combine at most %d textures",
                  MAX_EXPRESSION_SIZE);
    return append_node(reader, node);
}

PbrtValue pbrt_mix_values(const PbrtReader *reader, PbrtValue a, PbrtValue b, PbrtValue amount)
{
    if (!amount.node && a.node == b.node)
        return (PbrtValue){mix_colors(a.factor, b.factor, amount.factor.x), a.node};
    return add_operation(reader, (TextureNode){NODE_MIX, .operands = {a, b, amount}});
}

static PbrtValue multiply_values(const PbrtReader *reader, PbrtValue a, PbrtValue b)
{
    if (a.node && b.node)
        return add_operation(reader, (TextureNode){NODE_PRODUCT, .operands = {a, b}});
    return (PbrtValue){vec3d_mul(a.factor, b.factor), a.node + b.node};
}

static bool read_image(const char *path, SourceImage *image, Error *error)
{
    ByteImage *pixels = &image->pixels;
    if (!texture_image_read(path, pixels, error))
        return false;
    for (size_t i = 0;
         pixels->format == TEXELS_FLOAT && i < 3 * (size_t)pixels->width * pixels->height; i++)
        image->max_value = max_float(image->max_value, float_from_bits(pixels->texels[i]));
    return true;
}

/* A 2 by 2 checkerboard of 0 and 1, with 0 at the origin. */
static bool make_checker_image(SourceImage *image, Error *error)
{
    static const Rgba8 texels[] = {RGBA8_WHITE, 0xff000000U, 0xff000000U, RGBA8_WHITE};
    image->pixels = (ByteImage){2, 2, .texels = array_copy(texels, 4, sizeof *texels)};
    return image->pixels.texels || error_set_out_of_memory(error);
}

/* `path` is nullptr for the checkerboard. */
static PbrtValue add_image_node(const PbrtReader *reader, const char *path, TextureNode node)
{
    PbrtTextures *textures = get_textures(reader);
    if (!textures)
        return make_constant(0.0);
    const StringView key = string_view_make(path ? path : "\nchecker");
    const Symbol *symbol = symbol_table_find(&textures->image_paths, key);
    node.image = symbol ? symbol->value : (uint32_t)textures->image_count;
    if (!symbol) {
        const bool ok = (ARRAY_APPEND(textures->images, textures->image_count,
                                      textures->image_capacity, (SourceImage){.max_value = 1.0f}) &&
                         symbol_table_append(&textures->image_paths, key, 0)) ||
                        error_set_out_of_memory(reader->cause);
        if (!pbrt_check(
                reader, nullptr,
                ok && (path ? read_image(path, &textures->images[node.image], reader->cause)
                            : make_checker_image(&textures->images[node.image], reader->cause))))
            return make_constant(0.0);
    }
    const SourceImage *image = &textures->images[node.image];
    node.width = image->pixels.width;
    node.height = image->pixels.height;
    node.max_value = image->max_value;
    node.size = 1;
    return append_node(reader, node);
}

PbrtValue pbrt_get_image_value(const PbrtReader *reader, const char *name, bool is_srgb)
{
    char path[PATH_MAX];
    if (!pbrt_get_path(reader, name, ASSET_MATERIAL, path))
        return make_constant(0.0);
    return add_image_node(reader, path,
                          (TextureNode){NODE_IMAGE, .is_srgb = is_srgb, .mapping.scale = {1, 1}});
}

static UvMapping get_mapping(const PbrtReader *reader, double period)
{
    const StringView kind = pbrt_get_string(reader, "mapping", "uv");
    if (!string_view_is_keyword(kind, "uv"))
        pbrt_warn(reader, kind.begin, "the texture mapping \"%.*s\" is replaced by \"uv\"",
                  STRING_VIEW_ARGS(kind));
    pbrt_skip_parameters(reader, "v1 v2");
    UvMapping mapping;
    for (int axis = 0; axis < 2; axis++) {
        const double scale = pbrt_get_float(reader, axis ? "vscale" : "uscale", 1.0) / period,
                     offset = pbrt_get_float(reader, axis ? "vdelta" : "udelta", 0.0) / period;
        mapping.scale[axis] = copysign(fmin(fmax(fabs(scale), 1e-9), 1e6), scale);
        mapping.offset[axis] = fmin(fmax(offset, -1e6), 1e6);
    }
    return mapping;
}

static PbrtValue import_image_map(const PbrtReader *reader)
{
    char path[PATH_MAX];
    if (!pbrt_get_path(reader, "filename", ASSET_MATERIAL, path))
        return make_constant(0.0);
    const StringView wrap = pbrt_get_string(reader, "wrap", "repeat"),
                     encoding = pbrt_get_string(reader, "encoding", "srgb");
    if (!string_view_is_keyword(wrap, "repeat") && !string_view_is_keyword(wrap, "clamp"))
        pbrt_warn(reader, wrap.begin, "the wrap mode \"%.*s\" is replaced by \"clamp\"",
                  STRING_VIEW_ARGS(wrap));
    if (string_view_starts_with(encoding, "gamma"))
        pbrt_warn(reader, encoding.begin, "a gamma encoding is approximated by sRGB");
    pbrt_skip_parameters(reader, "maxanisotropy");
    PbrtValue value = add_image_node(
        reader, path,
        (TextureNode){
            NODE_IMAGE, .is_srgb = !string_view_is_keyword(encoding, "linear"),
            .is_scalar = reader->statement->is_float_texture, .mapping = get_mapping(reader, 1.0),
            .wrap = string_view_is_keyword(wrap, "repeat") ? WRAP_REPEAT : WRAP_CLAMP,
            .is_nearest = string_view_is_keyword(pbrt_get_string(reader, "filter", ""), "point")});
    value.factor = vec3d_splat(pbrt_get_float(reader, "scale", 1.0));
    return pbrt_get_bool(reader, "invert", false)
               ? pbrt_mix_values(reader, make_constant(1.0), make_constant(0.0), value)
               : value;
}

/* References between textures are bounded by pbrt_select_definition. */
/* NOLINTBEGIN(misc-no-recursion) */
static PbrtValue get_operand(const PbrtReader *reader, const char *name, double fallback)
{
    return reader->statement->is_float_texture
               ? pbrt_get_float_value(reader, name, fallback)
               : pbrt_get_color_value(reader, name, vec3d_splat(fallback));
}

static PbrtValue import_checkerboard(const PbrtReader *reader)
{
    const PbrtValue first = get_operand(reader, "tex1", 1.0),
                    second = get_operand(reader, "tex2", 0.0);
    if (pbrt_get_integer(reader, "dimension", 2, 3, 2) == 3) {
        pbrt_warn(reader, nullptr, "a 3D checkerboard is replaced by its mean");
        return pbrt_mix_values(reader, first, second, make_constant(0.5));
    }
    const TextureNode checker = {NODE_IMAGE, .mapping = get_mapping(reader, 2.0),
                                 .is_nearest = true};
    return pbrt_mix_values(reader, first, second, add_image_node(reader, nullptr, checker));
}

static PbrtValue import_texture(const PbrtReader *reader)
{
    enum { IMAGE_MAP, CONSTANT, SCALE, MIX, CHECKERBOARD, DIRECTION_MIX, DOTS, FBM, WINDY };
    static const char *const types[] = {
        "imagemap", "constant", "scale",    "mix",    "checkerboard", "directionmix", "dots",
        "fbm",      "windy",    "wrinkled", "marble", "bilerp",       "ptex"};
    const int type = pbrt_find_type(reader, KEYWORD_TABLE(types));
    if (type < 0)
        return make_constant(0.0);
    if (type > CHECKERBOARD)
        pbrt_warn(reader, nullptr, "the texture \"%s\" is replaced by %s", types[type],
                  type == DIRECTION_MIX ? "an even mix" : "a constant");
    switch (type) {
    case IMAGE_MAP:
        return import_image_map(reader);
    case CONSTANT:
        return get_operand(reader, "value", 1.0);
    case SCALE: {
        const PbrtValue texture = get_operand(reader, "tex", 1.0);
        return multiply_values(reader, texture, pbrt_get_float_value(reader, "scale", 1.0));
    }
    case MIX:
    case DIRECTION_MIX: {
        const PbrtValue first = get_operand(reader, "tex1", 0.0),
                        second = get_operand(reader, "tex2", 1.0);
        return pbrt_mix_values(reader, first, second, pbrt_get_float_value(reader, "amount", 0.5));
    }
    case CHECKERBOARD:
        return import_checkerboard(reader);
    case DOTS:
        return get_operand(reader, "outside", 0.0);
    default:
        return make_constant(type == FBM || type == WINDY ? 0.0 : 0.5);
    }
}

static PbrtValue get_named_texture(const PbrtReader *reader, const char *name, PbrtNamespace space)
{
    const PbrtReader texture =
        pbrt_select_definition(reader, space, pbrt_get_string(reader, name, ""));
    if (pbrt_is_ok(reader) && !texture.statement->result) {
        const PbrtValue value = import_texture(&texture);
        texture.statement->result =
            append_node(reader, (TextureNode){NODE_VALUE, .operands = {value}}).node;
        if (value.node)
            pbrt_warn_unused_parameters(&texture);
    }
    return pbrt_is_ok(reader)
               ? reader->importer->textures->nodes[texture.statement->result - 1].operands[0]
               : make_constant(0.0);
}

static bool is_texture(const PbrtReader *reader, const char *name)
{
    const PbrtParameter *parameter = pbrt_find_parameter(reader, name);
    return parameter && string_view_is_keyword(parameter->type, "texture");
}

PbrtValue pbrt_get_float_value(const PbrtReader *reader, const char *name, double fallback)
{
    return is_texture(reader, name) ? get_named_texture(reader, name, NAMESPACE_FLOAT_TEXTURES)
                                    : make_constant(pbrt_get_float(reader, name, fallback));
}

PbrtValue pbrt_get_color_value(const PbrtReader *reader, const char *name, Vec3d fallback)
{
    return is_texture(reader, name) ? get_named_texture(reader, name, NAMESPACE_SPECTRUM_TEXTURES)
                                    : (PbrtValue){.factor = pbrt_get_color(reader, name, fallback)};
}
/* NOLINTEND(misc-no-recursion) */
