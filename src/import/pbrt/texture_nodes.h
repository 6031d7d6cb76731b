/* The nodes of pbrt's texture expressions. */
#pragma once

#include "image/image_file.h"
#include "import/pbrt/importer.h"

typedef struct SourceImage {
    ByteImage pixels;
    float max_value;
    Texture added; /* has a width once `pixels` are in the scene */
} SourceImage;

typedef struct UvMapping {
    double scale[2], offset[2];
} UvMapping;

typedef struct TextureNode {
    enum { NODE_VALUE, NODE_IMAGE, NODE_PRODUCT, NODE_MIX } kind;
    PbrtValue operands[3]; /* a mix's amount is the last */
    uint32_t image;
    bool is_srgb, is_scalar;

    /* Of the image, or of the one that baking makes. */
    UvMapping mapping;
    uint32_t width, height, wrap;
    bool is_nearest;

    double max_value; /* bounds the magnitude */
    uint32_t size;    /* the node count of the expanded expression */
} TextureNode;

typedef struct PbrtTextures {
    SourceImage *images;
    TextureNode *nodes;
    size_t image_count, image_capacity, node_count, node_capacity;
    SymbolTable image_paths, added_textures;
    float byte_values[2][256]; /* linear, then sRGB */
    SrgbTable srgb;
} PbrtTextures;

static inline double get_max_value(const PbrtTextures *textures, PbrtValue value)
{
    return vec3d_max_component(vec3d_max(value.factor, vec3d_scale(value.factor, -1.0))) *
           (value.node ? textures->nodes[value.node - 1].max_value : 1.0);
}

static inline Vec3d mix_colors(Vec3d a, Vec3d b, double amount)
{
    return vec3d_add(vec3d_scale(a, 1.0 - amount), vec3d_scale(b, amount));
}
