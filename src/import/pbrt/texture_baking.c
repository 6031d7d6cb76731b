/* Evaluates texture expressions. Those that are not just an image times a constant are baked into a
 * new image. */
#include "import/pbrt/texture_nodes.h"

#include "util/memory.h"

#include <stdlib.h>

enum { MEAN_SAMPLE_SIDE = 32 };

static double decode_channel(const PbrtTextures *textures, const ByteImage *image, size_t index,
                             int channel, bool is_srgb)
{
    if (image->format == TEXELS_FLOAT)
        return float_from_bits(image->texels[3 * index + channel]);
    const uint32_t high = image->texels[index] >> 8 * channel & 0xff;
    if (image->format == TEXELS_8_BIT)
        return textures->byte_values[is_srgb][high];
    const uint32_t low =
        image->texels[(size_t)image->width * image->height + index] >> 8 * channel & 0xff;
    const float value = (float)(high << 8 | low) / UINT16_MAX;
    return is_srgb ? srgb_decode(value) : value;
}

static uint32_t wrap_coordinate(double coordinate, uint32_t size, uint32_t wrap)
{
    if (coordinate >= 0.0 && coordinate < size)
        return (uint32_t)coordinate;
    if (wrap == WRAP_REPEAT)
        coordinate -= floor(coordinate / size) * size;
    return (uint32_t)fmin(fmax(coordinate, 0.0), size - 1);
}

/* As in pbrt, the scalar value of an image is its alpha if it has one, and else its mean. */
static Vec3d fetch_texel(const PbrtTextures *textures, const TextureNode *node, double x, double y)
{
    const ByteImage *image = &textures->images[node->image].pixels;
    const size_t index = (size_t)wrap_coordinate(y, image->height, node->wrap) * image->width +
                         wrap_coordinate(x, image->width, node->wrap);
    if (node->is_scalar && image->has_transparency)
        return vec3d_splat(decode_channel(textures, image, index, CHANNEL_ALPHA, node->is_srgb));
    double color[3];
    for (int channel = 0; channel < 3; channel++)
        color[channel] = decode_channel(textures, image, index, channel, node->is_srgb);
    return node->is_scalar ? vec3d_splat(vec3d_mean(vec3d_load(color))) : vec3d_load(color);
}

static Vec3d eval_image(const PbrtTextures *textures, const TextureNode *node, double u, double v)
{
    const UvMapping *mapping = &node->mapping;
    const double x = (mapping->scale[0] * u + mapping->offset[0]) * node->width - 0.5,
                 y = (1.0 - mapping->scale[1] * v - mapping->offset[1]) * node->height - 0.5;
    if (node->is_nearest || fabs(x - rint(x)) + fabs(y - rint(y)) < 1e-6)
        return fetch_texel(textures, node, rint(x), rint(y));
    Vec3d rows[2];
    for (int i = 0; i < 2; i++)
        rows[i] = mix_colors(fetch_texel(textures, node, floor(x), floor(y) + i),
                             fetch_texel(textures, node, floor(x) + 1, floor(y) + i), x - floor(x));
    return mix_colors(rows[0], rows[1], y - floor(y));
}

/* Recursion depth is bounded by MAX_EXPRESSION_SIZE. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static Vec3d eval_value(const PbrtTextures *textures, PbrtValue value, double u, double v)
{
    if (!value.node)
        return value.factor;
    const TextureNode *node = &textures->nodes[value.node - 1];
    if (node->kind == NODE_IMAGE)
        return vec3d_mul(value.factor, eval_image(textures, node, u, v));
    const Vec3d a = eval_value(textures, node->operands[0], u, v),
                b = eval_value(textures, node->operands[1], u, v);
    if (node->kind == NODE_PRODUCT)
        return vec3d_mul(value.factor, vec3d_mul(a, b));
    const double amount = eval_value(textures, node->operands[2], u, v).x;
    return vec3d_mul(value.factor, mix_colors(a, b, fmin(fmax(amount, 0.0), 1.0)));
}

/* `x` and `y` are fractions of the node's domain, from its top left corner. */
static Vec3d eval_in_domain(const PbrtTextures *textures, PbrtValue value, double x, double y)
{
    const UvMapping *mapping = &textures->nodes[value.node - 1].mapping;
    return eval_value(textures, value, (x - mapping->offset[0]) / mapping->scale[0],
                      (1.0 - y - mapping->offset[1]) / mapping->scale[1]);
}

Vec3d pbrt_compute_mean_value(const PbrtReader *reader, PbrtValue value, const char *label)
{
    if (!value.node)
        return value.factor;
    if (label)
        pbrt_warn(reader, nullptr, "a texture for %s is replaced by its mean", label);
    Vec3d sum = {};
    for (int y = 0; y < MEAN_SAMPLE_SIDE; y++)
        for (int x = 0; x < MEAN_SAMPLE_SIDE; x++)
            sum = vec3d_add(sum, eval_in_domain(reader->importer->textures, value,
                                                (x + 0.5) / MEAN_SAMPLE_SIDE,
                                                (y + 0.5) / MEAN_SAMPLE_SIDE));
    return vec3d_scale(sum, 1.0 / (MEAN_SAMPLE_SIDE * MEAN_SAMPLE_SIDE));
}

static Vec3d apply_transfer(PbrtTransfer transfer, Vec3d value)
{
    if (transfer < TRANSFER_SQUARE_ROOT)
        return value;
    const double root = sqrt(fmax(value.x, 0.0));
    return vec3d_splat(transfer == TRANSFER_SQUARE_ROOT ? root : sqrt(root));
}

typedef struct BakeTask {
    const PbrtTextures *textures;
    PbrtValue value;
    PbrtTransfer transfer;
    Rgba8 *texels;
} BakeTask;

/* Heights need more than 8 bits, since only their differences matter. */
static TexelFormat get_baked_format(PbrtTransfer transfer)
{
    return transfer == TRANSFER_EMISSION ? TEXELS_FLOAT
           : transfer == TRANSFER_HEIGHT ? TEXELS_16_BIT
                                         : TEXELS_8_BIT;
}

static void store_texel(const BakeTask *task, size_t index, size_t texel_count, Vec3 color)
{
    if (task->transfer == TRANSFER_HEIGHT)
        color.x = 0.5f * color.x + 0.5f;
    color = vec3_make(saturate_float(color.x), saturate_float(color.y), saturate_float(color.z));
    const SrgbTable *srgb = &task->textures->srgb;
    const uint32_t code = (uint32_t)rintf(color.x * UINT16_MAX);
    if (task->transfer == TRANSFER_EMISSION)
        memcpy(task->texels + 3 * index, &color, sizeof color);
    else if (task->transfer == TRANSFER_COLOR)
        task->texels[index] = 0xff000000U | srgb_encode(srgb, color.x) |
                              srgb_encode(srgb, color.y) << 8 | srgb_encode(srgb, color.z) << 16;
    else if (task->transfer != TRANSFER_HEIGHT)
        task->texels[index] = 0xff000000U | (Rgba8)rintf(255.0f * color.x) |
                              (Rgba8)rintf(255.0f * color.y) << 8 |
                              (Rgba8)rintf(255.0f * color.z) << 16;
    else {
        task->texels[index] = 0xff000000U | code >> 8;
        task->texels[texel_count + index] = 0xff000000U | (code & 0xff);
    }
}

static void bake_row(void *context, size_t row)
{
    const BakeTask *task = context;
    const TextureNode *node = &task->textures->nodes[task->value.node - 1];
    for (size_t column = 0; column < node->width; column++) {
        const Vec3d value =
            eval_in_domain(task->textures, task->value, ((double)column + 0.5) / node->width,
                           ((double)row + 0.5) / node->height);
        store_texel(task, row * node->width + column, (size_t)node->width * node->height,
                    vec3d_to_float(apply_transfer(task->transfer, value)));
    }
}

static bool add_texels(Scene *scene, PbrtTextures *textures, PbrtValue value, PbrtTransfer transfer,
                       Texture *texture, Error *error)
{
    const TextureNode *node = &textures->nodes[value.node - 1];
    SourceImage *image = &textures->images[node->image];
    const bool has_slot_encoding = image->pixels.format == TEXELS_FLOAT
                                       ? transfer <= TRANSFER_LINEAR
                                   : node->is_srgb ? transfer < TRANSFER_LINEAR
                                                   : transfer == TRANSFER_LINEAR;
    if (node->kind == NODE_IMAGE && !node->is_scalar && has_slot_encoding &&
        value.factor.x == 1.0 && value.factor.y == 1.0 && value.factor.z == 1.0) {
        const bool ok = image->added.width || scene_add_image_with_format(
                                                  scene, image->pixels.texels, image->pixels.format,
                                                  node->width, node->height, &image->added, error);
        *texture = image->added;
        return ok;
    }
    const size_t texel_count = (size_t)node->width * node->height;
    if (texel_count > IMAGE_MAX_PIXELS)
        return error_set(error, "the combined texture would be %u x %u; expected at most %d pixels",
                         node->width, node->height, IMAGE_MAX_PIXELS);
    const TexelFormat format = get_baked_format(transfer);
    BakeTask task = {textures, value, transfer,
                     array_allocate(texel_count * texel_format_count_words(format), sizeof(Rgba8))};
    if (!task.texels)
        return error_set_out_of_memory(error);
    thread_pool_run(scene->thread_pool, node->height, bake_row, &task);
    const bool ok = scene_add_image_with_format(scene, task.texels, format, node->width,
                                                node->height, texture, error);
    free(task.texels);
    return ok;
}

uint32_t pbrt_add_texture(const PbrtReader *reader, PbrtValue value, PbrtTransfer transfer,
                          Vec3d *factor)
{
    *factor = apply_transfer(transfer, value.factor);
    PbrtTextures *textures = reader->importer->textures;
    if (!value.node || !pbrt_is_ok(reader))
        return 0;
    /* The texels span [0, 1]. A product that exceeds 1 must be clamped, so it is baked. */
    const TextureNode *node = &textures->nodes[value.node - 1];
    const bool is_clamped = transfer != TRANSFER_EMISSION && transfer != TRANSFER_HEIGHT &&
                            get_max_value(textures, value) > 1.0;
    const double range = fmax(node->max_value, 1e-18);
    *factor =
        is_clamped ? vec3d_splat(1.0) : apply_transfer(transfer, vec3d_scale(value.factor, range));
    value.factor = is_clamped ? value.factor : vec3d_splat(1.0 / range);

    if (transfer == TRANSFER_HEIGHT) /* its texels span [-1, 1] */
        *factor = vec3d_scale(*factor, 2.0);

    const double fields[] = {value.node, transfer, value.factor.x, value.factor.y, value.factor.z};
    const StringView key = {(const char *)fields, (const char *)fields + sizeof fields};
    const Symbol *symbol = symbol_table_find(&textures->added_textures, key);
    if (symbol)
        return symbol->value;
    Scene *scene = reader->importer->scene;
    Texture image = {};
    const TextureDesc desc = {
        .set.kind = TEXTURE_IMAGE,
        .repeat = {(float)node->mapping.scale[0], (float)node->mapping.scale[1]},
        .offset = {(float)node->mapping.offset[0], (float)node->mapping.offset[1]},
        .wrap = node->wrap,
        .filter_nearest = node->is_nearest};
    const uint32_t index = add_texels(scene, textures, value, transfer, &image, reader->cause)
                               ? scene_add_texture_desc(scene, &desc, image, reader->cause)
                               : 0;
    pbrt_check(reader, nullptr,
               index && (symbol_table_insert(&textures->added_textures, key, 0, index) ||
                         error_set_out_of_memory(reader->cause)));
    return index;
}
