/* A glTF file's JSON and the buffers that it references. */
#pragma once

#include "import/models/gltf.h"

#include <jansson.h>

/* Component types; the integer types are unsigned. */
enum { GLTF_BYTE = 5121, GLTF_SHORT = 5123, GLTF_INT = 5125, GLTF_FLOAT = 5126 };

typedef struct OwnedBuffer {
    StringView bytes;
    bool is_mapped; /* otherwise heap-allocated */
} OwnedBuffer;

typedef struct GltfFile {
    json_t *root;
    json_t *primitives; /* of all meshes, concatenated */
    StringView *buffers;
    OwnedBuffer *owned;
    size_t owned_count, owned_capacity;
} GltfFile;

/* Sets `root` and `buffers`. */
bool gltf_file_read(Importer *importer, StringView mapped);

bool gltf_get_buffer_view(Importer *importer, const json_t *index, StringView *bytes);

/* Validates the types, counts and buffer ranges of the primitive's accessors. */
bool gltf_validate_accessors(Importer *importer, const json_t *primitive, size_t *index_count);

/* Sets `*image` to the image's 1-based index. If the file has no such image, warns and leaves it
 * 0. */
bool gltf_register_image(Importer *importer, const json_t *index, uint32_t *image);

const json_t *gltf_get_primitive(const Importer *importer, const struct aiMesh *mesh);
const json_t *gltf_get_node(const Importer *importer, const struct aiNode *node);

/* For a missing or mistyped value, these getters return nullptr or the default. */

static inline size_t json_to_size(const json_t *value, size_t default_value)
{
    double number = json_is_number(value) ? json_number_value(value) : -1.0;
    return number >= 0.0 && number < 0x1p53 ? (size_t)number : default_value;
}

/* Returns element `index` of the array `key`. */
static inline json_t *json_get_item(const json_t *object, const char *key, const json_t *index)
{
    return json_array_get(json_object_get(object, key), json_to_size(index, SIZE_MAX));
}

static inline double json_get_number(const json_t *object, const char *key, double default_value)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : default_value;
}

static inline double json_get_component(const json_t *object, const char *key, size_t index,
                                        double default_value)
{
    const json_t *value = json_array_get(json_object_get(object, key), index);
    return json_is_number(value) ? json_number_value(value) : default_value;
}

static inline Vec3d json_get_color(const json_t *object, const char *key, double gray)
{
    return (Vec3d){json_get_component(object, key, 0, gray),
                   json_get_component(object, key, 1, gray),
                   json_get_component(object, key, 2, gray)};
}

static inline const char *json_get_string(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static inline json_t *json_get_extension(const json_t *object, const char *name)
{
    return json_object_get(json_object_get(object, "extensions"), name);
}
