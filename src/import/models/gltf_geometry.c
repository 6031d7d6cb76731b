/* assimp receives a geometry-only copy of the file. Since it reorders what it reads, each node is
 * named after its index, and each primitive gets a material named after the primitive's index. */
#include "import/models/assimp_io.h"
#include "import/models/gltf_file.h"

#include <assimp/material.h>
#include <stdlib.h>

enum { MAX_NODE_DEPTH = 1000 }; /* assimp traverses nodes recursively */
enum { MODE_TRIANGLES = 4, MODE_TRIANGLE_FAN = 6 };

static json_t *format_index_name(size_t index)
{
    return json_sprintf("%zu", index);
}

static size_t parse_index_name(const char *name)
{
    char *end = nullptr;
    size_t index = strtoul(name, &end, 10);
    return end > name ? index : SIZE_MAX;
}

const json_t *gltf_get_primitive(const Importer *importer, const struct aiMesh *mesh)
{
    struct aiString name = {};
    aiGetMaterialString(importer->ai_scene->mMaterials[mesh->mMaterialIndex], AI_MATKEY_NAME,
                        &name);
    return json_array_get(importer->gltf->primitives, parse_index_name(name.data));
}

const json_t *gltf_get_node(const Importer *importer, const struct aiNode *node)
{
    return json_array_get(json_object_get(importer->gltf->root, "nodes"),
                          parse_index_name(node->mName.data));
}

/* Returns a new object with the listed properties of `source`. `keys` is nullptr-terminated. */
static json_t *copy_properties(const json_t *source, const char *const *keys)
{
    json_t *copy = json_object();
    for (; *keys; keys++)
        if (json_object_get(source, *keys))
            json_object_set(copy, *keys, json_object_get(source, *keys));
    return copy;
}
#define COPY_PROPERTIES(source, ...)                                                               \
    copy_properties(source, (const char *const[]){__VA_ARGS__, nullptr})

static json_t *add_array(json_t *object, const char *key)
{
    json_object_set_new(object, key, json_array());
    return json_object_get(object, key);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool validate_subtree(const json_t *root, const json_t *children, int depth, bool *visited,
                             Error *error)
{
    for (size_t i = 0; i < json_array_size(children); i++) {
        const json_t *index = json_array_get(children, i),
                     *node = json_get_item(root, "nodes", index);
        size_t node_index = json_to_size(index, 0);
        if (!node)
            return error_set(error, "node index %zu is out of range", node_index);
        if (visited[node_index])
            return error_set(error, "node %zu has two parents, or is its own ancestor", node_index);
        if (depth == MAX_NODE_DEPTH)
            return error_set(error, "the node hierarchy exceeds the maximum depth of %d",
                             MAX_NODE_DEPTH);
        visited[node_index] = true;
        if (!validate_subtree(root, json_object_get(node, "children"), depth + 1, visited, error))
            return false;
    }
    return true;
}

static bool copy_nodes(Importer *importer, json_t *copy)
{
    const json_t *root = importer->gltf->root, *nodes = json_object_get(root, "nodes");
    const json_t *default_scene = json_array_get(json_object_get(root, "scenes"),
                                                 json_to_size(json_object_get(root, "scene"), 0));
    if (json_array_size(json_object_get(default_scene, "nodes")) == 0)
        return error_set(importer->error, "expected a scene with nodes");
    json_array_append_new(add_array(copy, "scenes"), COPY_PROPERTIES(default_scene, "nodes"));
    json_t *copies = add_array(copy, "nodes");
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        json_t *node = COPY_PROPERTIES(json_array_get(nodes, i), "children", "mesh", "matrix",
                                       "translation", "rotation", "scale");
        json_object_set_new(node, "name", format_index_name(i));
        json_array_append_new(copies, node);
    }
    bool *visited = calloc(json_array_size(nodes) + 1, sizeof *visited);
    bool ok = visited ? validate_subtree(root, json_object_get(default_scene, "nodes"), 0, visited,
                                         importer->error)
                      : error_set_out_of_memory(importer->error);
    free(visited);
    return ok;
}

static json_t *copy_attributes(Importer *importer, const json_t *primitive)
{
    json_t *attributes = COPY_PROPERTIES(json_object_get(primitive, "attributes"), "POSITION",
                                         "NORMAL", "COLOR_0", "TEXCOORD_0", "TEXCOORD_1");
    static const char *const uv_sets[] = {"TEXCOORD_0", "TEXCOORD_1"};
    for (size_t i = 0; i < TR_COUNT_OF(uv_sets); i++) {
        const json_t *uvs = json_get_item(importer->gltf->root, "accessors",
                                          json_object_get(attributes, uv_sets[i]));
        if (json_get_number(uvs, "componentType", GLTF_FLOAT) != GLTF_FLOAT) {
            IMPORT_WARN(importer, "texture coordinates that are stored as integers are ignored");
            json_object_del(attributes, uv_sets[i]);
        }
    }
    return attributes;
}

static bool copy_primitive(Importer *importer, json_t *primitive, json_t *copies, json_t *materials)
{
    const json_t *material_index = json_object_get(primitive, "material");
    if (material_index && !json_get_item(importer->gltf->root, "materials", material_index))
        return error_set(importer->error, "a mesh's material index is out of range");
    const json_t *positions = json_object_get(json_object_get(primitive, "attributes"), "POSITION");
    if (!positions) { /* skipped, as the spec requires; assimp would crash */
        IMPORT_WARN(importer, "a primitive without POSITION is ignored");
        return true;
    }
    const json_t *mode = json_object_get(primitive, "mode");
    if (mode && json_to_size(mode, SIZE_MAX) > MODE_TRIANGLE_FAN)
        return error_set(importer->error, "expected a mesh's mode to be from 0 to %d",
                         MODE_TRIANGLE_FAN);
    if (json_to_size(mode, MODE_TRIANGLES) < MODE_TRIANGLES) {
        IMPORT_WARN(importer, "lines and points are ignored");
        return true;
    }
    if (json_object_get(primitive, "targets"))
        IMPORT_WARN(importer, "morph targets are ignored");
    size_t index = json_array_size(materials), index_count = 0;
    json_t *copy = COPY_PROPERTIES(primitive, "indices", "mode", "extensions");
    json_object_set_new(copy, "attributes", copy_attributes(importer, primitive));
    json_object_set_new(copy, "material", json_integer((json_int_t)index));
    const bool is_valid = gltf_validate_accessors(importer, copy, &index_count);
    if (!is_valid || index_count < 3) {
        json_decref(copy);
        return is_valid;
    }
    return (json_array_append_new(copies, copy) == 0 &&
            json_array_append_new(materials, json_pack("{so}", "name", format_index_name(index))) ==
                0 &&
            json_array_append(importer->gltf->primitives, primitive) == 0) ||
           error_set_out_of_memory(importer->error);
}

static bool copy_meshes(Importer *importer, json_t *copy)
{
    const json_t *meshes = json_object_get(importer->gltf->root, "meshes");
    json_t *copies = add_array(copy, "meshes"), *materials = add_array(copy, "materials");
    importer->gltf->primitives = json_array();
    for (size_t i = 0; i < json_array_size(meshes); i++) {
        const json_t *primitives = json_object_get(json_array_get(meshes, i), "primitives");
        json_array_append_new(copies, json_object());
        json_t *primitive_copies = add_array(json_array_get(copies, i), "primitives");
        for (size_t k = 0; k < json_array_size(primitives); k++)
            if (!copy_primitive(importer, json_array_get(primitives, k), primitive_copies,
                                materials))
                return false;
    }
    return true;
}

static bool load_with_assimp(Importer *importer, json_t *copy)
{
    size_t count = json_array_size(json_object_get(importer->gltf->root, "buffers"));
    MemoryFile *files = calloc(count + 1, sizeof *files);
    if (!files)
        return error_set_out_of_memory(importer->error);
    json_t *buffers = add_array(copy, "buffers");
    for (size_t i = 0; i < count; i++) {
        StringView bytes = importer->gltf->buffers[i];
        json_array_append_new(buffers,
                              json_pack("{sosI}", "uri", json_sprintf("buffer%zu.bin", i),
                                        "byteLength", (json_int_t)string_view_length(bytes)));
        files[i] = (MemoryFile){json_get_string(json_array_get(buffers, i), "uri"), bytes};
    }
    char *text = json_dumps(copy, JSON_COMPACT);
    if (text) {
        files[count] = (MemoryFile){"geometry.gltf", string_view_make(text)};
        importer->ai_scene =
            assimp_read_scene(files[count].name, nullptr, files, count + 1, importer->error);
    } else {
        error_set_out_of_memory(importer->error);
    }
    free(text);
    free(files);
    return importer->ai_scene != nullptr;
}

/* assimp silently drops a face with an out-of-range index. */
static bool validate_faces(Importer *importer, const struct aiMesh *mesh)
{
    const json_t *primitive = gltf_get_primitive(importer, mesh);
    const json_t *index = json_object_get(primitive, "indices");
    const json_t *indices = json_get_item(importer->gltf->root, "accessors", index);
    size_t mode = json_to_size(json_object_get(primitive, "mode"), MODE_TRIANGLES);
    size_t count = json_to_size(json_object_get(indices, "count"), 0);
    if (count == 0 || mesh->mNumFaces >= (mode == MODE_TRIANGLES ? count / 3 : count - 2))
        return true;
    return error_set(importer->error, "accessor %zu has an index beyond its mesh's %u vertices",
                     json_to_size(index, 0), mesh->mNumVertices);
}

bool gltf_open(Importer *importer, StringView mapped)
{
    if (!gltf_file_read(importer, mapped))
        return false;
    const json_t *root = importer->gltf->root;
    if (json_array_size(json_object_get(root, "animations")) > 0)
        IMPORT_WARN(importer, "animations are ignored");
    if (json_array_size(json_object_get(root, "skins")) > 0)
        IMPORT_WARN(importer, "skins are ignored");
    json_t *copy = COPY_PROPERTIES(root, "accessors", "bufferViews", "extensionsUsed");
    json_object_set_new(copy, "asset", json_pack("{ss}", "version", "2.0"));
    bool ok = copy_nodes(importer, copy) && copy_meshes(importer, copy) &&
              load_with_assimp(importer, copy);
    json_decref(copy);
    for (unsigned i = 0; ok && i < importer->ai_scene->mNumMeshes; i++)
        ok = validate_faces(importer, importer->ai_scene->mMeshes[i]);
    return ok;
}
