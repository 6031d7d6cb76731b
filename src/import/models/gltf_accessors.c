/* Validates accessors, which assimp trusts and would read out of bounds. */
#include "import/models/gltf_file.h"

typedef struct AccessorSpec {
    const char *name;
    size_t min_components, max_components;
    const int *component_types; /* zero-terminated */
} AccessorSpec;

static const int FLOAT_TYPES[] = {GLTF_FLOAT, 0},
                 NORMALIZED_TYPES[] = {GLTF_FLOAT, GLTF_BYTE, GLTF_SHORT, 0},
                 INDEX_TYPES[] = {GLTF_BYTE, GLTF_SHORT, GLTF_INT, 0};

static const AccessorSpec INDICES = {"indices", 1, 1, INDEX_TYPES};
static const AccessorSpec ATTRIBUTES[] = {{"POSITION", 3, 3, FLOAT_TYPES},
                                          {"NORMAL", 3, 3, FLOAT_TYPES},
                                          {"COLOR_0", 3, 4, NORMALIZED_TYPES},
                                          {"TEXCOORD_0", 2, 2, FLOAT_TYPES},
                                          {"TEXCOORD_1", 2, 2, FLOAT_TYPES}};

static double get_size_property(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return value ? (double)json_to_size(value, SIZE_MAX) : 0.0;
}

/* Returns 0 if the component type is not in `types`. */
static size_t get_component_size(const json_t *accessor, const int *types)
{
    while (*types && *types != get_size_property(accessor, "componentType"))
        types++;
    return *types == GLTF_BYTE ? 1 : *types == GLTF_SHORT ? 2 : *types ? 4 : 0;
}

static size_t count_components(const json_t *accessor)
{
    static const char *const types[] = {"SCALAR", "VEC2", "VEC3", "VEC4"};
    for (size_t i = 0; i < TR_COUNT_OF(types); i++)
        if (strcmp(json_get_string(accessor, "type"), types[i]) == 0)
            return i + 1;
    return 0;
}

static bool validate_view_range(Importer *importer, const json_t *accessor, double count,
                                size_t item_bytes)
{
    const json_t *index = json_object_get(accessor, "bufferView");
    StringView bytes;
    if (!gltf_get_buffer_view(importer, index, &bytes))
        return false;
    const double stride =
        get_size_property(json_get_item(importer->gltf->root, "bufferViews", index), "byteStride");
    const double required_bytes = get_size_property(accessor, "byteOffset") +
                                  count * (double)item_bytes +
                                  (count - 1.0) * fmax(stride - (double)item_bytes, 0.0);
    if (stride > 0.0 && stride < (double)item_bytes)
        return error_set(importer->error, "byteStride is smaller than the element size");
    return required_bytes <= (double)string_view_length(bytes) ||
           error_set(importer->error, "it needs %.0f bytes, but its buffer view has %zu",
                     required_bytes, string_view_length(bytes));
}

static bool validate_sparse(Importer *importer, const json_t *sparse, size_t item_bytes)
{
    const json_t *indices = json_object_get(sparse, "indices");
    const size_t index_bytes = get_component_size(indices, INDEX_TYPES);
    const double count = get_size_property(sparse, "count");
    return ((index_bytes > 0 && count > 0.0) ||
            error_set(importer->error, "sparse.count or sparse.indices is invalid")) &&
           validate_view_range(importer, indices, count, index_bytes) &&
           validate_view_range(importer, json_object_get(sparse, "values"), count, item_bytes);
}

/* If `*count` >= 0, the accessor's count must equal it. */
static bool validate_accessor(Importer *importer, const json_t *accessor, AccessorSpec spec,
                              bool is_compressed, double *count)
{
    if (!accessor)
        return error_set(importer->error, "index out of range");
    const size_t component_count = count_components(accessor),
                 item_bytes = component_count * get_component_size(accessor, spec.component_types);
    if (item_bytes == 0 || component_count < spec.min_components ||
        component_count > spec.max_components)
        return error_set(importer->error,
                         "its type or componentType is invalid for this attribute");
    const double accessor_count = get_size_property(accessor, "count");
    if (accessor_count > 3.0 * SCENE_MAX_SHAPES)
        return error_set(importer->error, "expected a count of at most %d", 3 * SCENE_MAX_SHAPES);
    if (*count >= 0.0 && accessor_count != *count)
        return error_set(importer->error, "it has %.0f items, but POSITION has %.0f",
                         accessor_count, *count);
    *count = accessor_count;
    const json_t *sparse = json_object_get(accessor, "sparse");
    const bool needs_view = json_object_get(accessor, "bufferView") || !(sparse || is_compressed);
    return (!sparse || validate_sparse(importer, sparse, item_bytes)) &&
           (!needs_view || validate_view_range(importer, accessor, accessor_count, item_bytes));
}

static bool validate_attribute(Importer *importer, const json_t *parent, AccessorSpec spec,
                               bool is_compressed, double *count)
{
    const json_t *index = json_object_get(parent, spec.name);
    return !index ||
           validate_accessor(importer, json_get_item(importer->gltf->root, "accessors", index),
                             spec, is_compressed, count) ||
           error_set(importer->error, "accessor %zu, for %s: %s", json_to_size(index, 0), spec.name,
                     importer->error->message);
}

bool gltf_validate_accessors(Importer *importer, const json_t *primitive, size_t *index_count)
{
    const bool is_compressed = json_get_extension(primitive, "KHR_draco_mesh_compression");
    double vertex_count = -1.0, explicit_index_count = -1.0;
    for (size_t i = 0; i < TR_COUNT_OF(ATTRIBUTES); i++)
        if (!validate_attribute(importer, json_object_get(primitive, "attributes"), ATTRIBUTES[i],
                                is_compressed, &vertex_count))
            return false;
    if (!validate_attribute(importer, primitive, INDICES, is_compressed, &explicit_index_count))
        return false;
    *index_count = (size_t)(explicit_index_count >= 0.0 && vertex_count > 0.0 ? explicit_index_count
                                                                              : vertex_count);
    return true;
}
