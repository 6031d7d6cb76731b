#include "import/models/gltf_file.h"

#include "util/arrays.h"
#include "util/mapped_file.h"

#include <ctype.h>
#include <endian.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { GLB_HEADER_BYTES = 12, CHUNK_HEADER_BYTES = 8 };

static void release_buffer(OwnedBuffer buffer)
{
    if (buffer.is_mapped)
        file_unmap(buffer.bytes);
    else
        free((void *)buffer.bytes.begin);
}

static bool take_ownership(Importer *importer, OwnedBuffer buffer)
{
    GltfFile *file = importer->gltf;
    if (ARRAY_APPEND(file->owned, file->owned_count, file->owned_capacity, buffer))
        return true;
    release_buffer(buffer);
    return error_set_out_of_memory(importer->error);
}

void gltf_close(GltfFile *file)
{
    if (!file)
        return;
    for (size_t i = 0; i < file->owned_count; i++)
        release_buffer(file->owned[i]);
    json_decref(file->root);
    json_decref(file->primitives);
    free(file->buffers);
    free(file->owned);
    free(file);
}

static uint32_t read_le32(const char *bytes)
{
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return le32toh(value);
}

static bool split_glb(StringView bytes, StringView *text, StringView *binary, Error *error)
{
    size_t size = string_view_length(bytes);
    if (size < GLB_HEADER_BYTES || size < read_le32(bytes.begin + 8))
        return error_set(error,
                         "the file has %zu bytes, fewer than its header declares; is it truncated?",
                         size);
    if (read_le32(bytes.begin + 4) != 2)
        return error_set(error, "expected glTF 2, found version %u", read_le32(bytes.begin + 4));
    size = read_le32(bytes.begin + 8);
    *text = string_view_make("");
    for (size_t offset = GLB_HEADER_BYTES; offset + CHUNK_HEADER_BYTES <= size;) {
        const char *header = bytes.begin + offset, *data = header + CHUNK_HEADER_BYTES;
        size_t length = read_le32(header);
        if (length > size - offset - CHUNK_HEADER_BYTES)
            return error_set(error, "the chunk at byte %zu runs past the file's end", offset);
        if (memcmp(header + 4, "JSON", 4) == 0)
            *text = (StringView){data, data + strnlen(data, length)};
        if (memcmp(header + 4, "BIN", 4) == 0)
            *binary = (StringView){data, data + length};
        offset += CHUNK_HEADER_BYTES + length;
    }
    return true;
}

static bool is_data_uri(const char *uri)
{
    return strncmp(uri, "data:", 5) == 0;
}

static bool decode_data_uri(Importer *importer, const char *uri, StringView *bytes)
{
    static const char alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const char *text = strstr(uri, ";base64,");
    if (!text)
        return error_set(importer->error, "expected a data URI to be in base64");
    text += strlen(";base64,");
    uint8_t values[UCHAR_MAX + 1] = {};
    for (size_t i = 0; alphabet[i]; i++)
        values[(uint8_t)alphabet[i]] = (uint8_t)i;
    size_t length = strspn(text, alphabet), size = 0;
    char *decoded = malloc(length / 4 * 3 + 3);
    if (!decoded)
        return error_set_out_of_memory(importer->error);
    uint32_t bits = 0;
    for (size_t i = 0; i < length; i++) {
        bits = bits << 6 | values[(uint8_t)text[i]];
        if (i % 4 > 0)
            decoded[size++] = (char)(bits >> (6 - 2 * (i % 4)));
    }
    *bytes = (StringView){decoded, decoded + size};
    return take_ownership(importer, (OwnedBuffer){*bytes, false});
}

/* `name` has PATH_MAX bytes. */
static void decode_percent_escapes(const char *uri, char *name)
{
    size_t length = 0;
    for (; *uri && length + 1 < PATH_MAX; uri++) {
        bool is_escaped = *uri == '%' && isxdigit((uint8_t)uri[1]) && isxdigit((uint8_t)uri[2]);
        name[length++] =
            (char)(is_escaped ? strtol((char[]){uri[1], uri[2], 0}, nullptr, 16) : *uri);
        uri += is_escaped ? 2 : 0;
    }
    name[length] = '\0';
}

static bool read_buffer(Importer *importer, size_t index, const json_t *buffer, StringView binary)
{
    const char *uri = json_get_string(buffer, "uri");
    StringView *bytes = &importer->gltf->buffers[index];
    char name[PATH_MAX];
    snprintf(name, sizeof name, "buffer %zu", index);
    if (!*uri) {
        *bytes = index == 0 ? binary : string_view_make("");
    } else if (is_data_uri(uri)) {
        if (!decode_data_uri(importer, uri, bytes))
            return false;
    } else {
        char reference[PATH_MAX];
        decode_percent_escapes(uri, reference);
        if (asset_resolve(&importer->assets, ASSET_BUFFER, string_view_make(reference), name,
                          importer->error) != ASSET_RESOLVED ||
            !file_map(name, bytes, importer->error) ||
            !take_ownership(importer, (OwnedBuffer){*bytes, true}))
            return false;
    }
    size_t declared_size = json_to_size(json_object_get(buffer, "byteLength"), 0);
    if (string_view_length(*bytes) < declared_size)
        return error_set(importer->error, "%s: expected %zu bytes, found %zu; is it truncated?",
                         name, declared_size, string_view_length(*bytes));
    bytes->end = bytes->begin + declared_size;
    return true;
}

static bool is_listed(const char *name, const char *const *list, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(name, list[i]) == 0)
            return true;
    return false;
}

static bool check_extensions(Importer *importer, const char *key, bool are_required)
{
    static const char *const supported[] = {"KHR_draco_mesh_compression",
                                            "KHR_lights_punctual",
                                            "KHR_materials_anisotropy",
                                            "KHR_materials_clearcoat",
                                            "KHR_materials_diffuse_transmission",
                                            "KHR_materials_dispersion",
                                            "KHR_materials_emissive_strength",
                                            "KHR_materials_ior",
                                            "KHR_materials_iridescence",
                                            "KHR_materials_sheen",
                                            "KHR_materials_specular",
                                            "KHR_materials_transmission",
                                            "KHR_materials_unlit",
                                            "KHR_materials_volume",
                                            "KHR_texture_transform",
                                            "KHR_xmp",
                                            "KHR_xmp_json_ld"};
    const json_t *names = json_object_get(importer->gltf->root, key);
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (!name || is_listed(name, supported, TR_COUNT_OF(supported)))
            continue;
        if (are_required)
            return error_set(importer->error,
                             "it requires the extension %s, which is not supported", name);
        IMPORT_WARN(importer, "the extension %s is ignored", name);
    }
    return true;
}

static bool parse_json(Importer *importer, StringView text)
{
    text = string_view_strip_bom(text);
    json_error_t json_error;
    importer->gltf->root = json_loadb(text.begin, string_view_length(text), 0, &json_error);
    if (!importer->gltf->root)
        return error_set(
            importer->error, "line %d, column %d of its JSON: %s%s", json_error.line,
            json_error.column, json_error.text,
            (size_t)json_error.position >= string_view_length(text) ? "; is it truncated?" : "");
    const char *version =
        json_get_string(json_object_get(importer->gltf->root, "asset"), "version");
    return version[0] == '2' ||
           error_set(importer->error, "expected glTF 2, found version \"%s\"", version);
}

bool gltf_file_read(Importer *importer, StringView mapped)
{
    importer->gltf = calloc(1, sizeof *importer->gltf);
    if (!importer->gltf) {
        file_unmap(mapped);
        return error_set_out_of_memory(importer->error);
    }
    StringView text = mapped, binary = string_view_make("");
    if (!take_ownership(importer, (OwnedBuffer){mapped, true}) ||
        (string_view_starts_with(mapped, "glTF") &&
         !split_glb(mapped, &text, &binary, importer->error)) ||
        !parse_json(importer, text) || !check_extensions(importer, "extensionsRequired", true) ||
        !check_extensions(importer, "extensionsUsed", false))
        return false;
    const json_t *buffers = json_object_get(importer->gltf->root, "buffers");
    importer->gltf->buffers = calloc(json_array_size(buffers) + 1, sizeof(StringView));
    if (!importer->gltf->buffers)
        return error_set_out_of_memory(importer->error);
    for (size_t i = 0; i < json_array_size(buffers); i++)
        if (!read_buffer(importer, i, json_array_get(buffers, i), binary))
            return false;
    return true;
}

bool gltf_get_buffer_view(Importer *importer, const json_t *index, StringView *bytes)
{
    const json_t *view = json_get_item(importer->gltf->root, "bufferViews", index);
    const json_t *buffer = json_object_get(view, "buffer");
    if (!json_get_item(importer->gltf->root, "buffers", buffer))
        return error_set(importer->error, "buffer view or buffer index out of range");
    StringView buffer_bytes = importer->gltf->buffers[json_to_size(buffer, 0)];
    size_t offset = json_to_size(json_object_get(view, "byteOffset"), 0);
    size_t length = json_to_size(json_object_get(view, "byteLength"), 0);
    if (offset + length > string_view_length(buffer_bytes))
        return error_set(importer->error, "buffer view %zu runs past its buffer's end",
                         json_to_size(index, 0));
    *bytes = (StringView){buffer_bytes.begin + offset, buffer_bytes.begin + offset + length};
    return true;
}

bool gltf_register_image(Importer *importer, const json_t *index, uint32_t *image)
{
    const json_t *source = json_get_item(importer->gltf->root, "images", index);
    if (!source) {
        IMPORT_WARN(importer, "a texture with no PNG or JPEG image is ignored");
        return true;
    }
    const char *uri = json_get_string(source, "uri");
    char name[PATH_MAX];
    snprintf(name, sizeof name, "image %zu", json_to_size(index, 0));
    if (*uri && !is_data_uri(uri))
        decode_percent_escapes(uri, name);
    *image = material_set_register_image(&importer->materials, name, (StringView){});
    if (!*image)
        return error_set_out_of_memory(importer->error);
    StringView *bytes = &importer->materials.images[*image - 1].bytes;
    if (!*uri)
        return gltf_get_buffer_view(importer, json_object_get(source, "bufferView"), bytes);
    return bytes->begin || !is_data_uri(uri) || decode_data_uri(importer, uri, bytes);
}
