#include "import/mitsuba/serialized.h"

#include "util/mapped_file.h"
#include "util/memory.h"

#include <float.h>
#include <libdeflate.h>
#include <stdlib.h>

enum {
    MAGIC = 0x041c,
    HAS_NORMALS = 0x1,
    HAS_UVS = 0x2,
    HAS_COLORS = 0x8,
    IS_DOUBLE = 0x2000,
    MAX_DEFLATE_RATIO = 1032,
};

/* Consumes a little-endian integer. Bytes past the end read as 0. */
static uint64_t consume_integer(StringView *bytes, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size && !string_view_is_empty(*bytes); i++)
        value |= (uint64_t)(uint8_t)*bytes->begin++ << 8 * i;
    return value;
}

static double consume_real(StringView *bytes, bool is_double)
{
    double wide = 0.0;
    float narrow = 0.0f;
    const size_t size = is_double ? sizeof wide : sizeof narrow;
    memcpy(is_double ? (void *)&wide : &narrow, bytes->begin, size);
    bytes->begin += size;
    return is_double ? wide : narrow;
}

static Vec3d consume_vector(StringView *bytes, bool is_double)
{
    const double x = consume_real(bytes, is_double), y = consume_real(bytes, is_double);
    return (Vec3d){x, y, consume_real(bytes, is_double)};
}

static bool consume_header(StringView *bytes, uint32_t *version, Error *error)
{
    const uint64_t magic = consume_integer(bytes, 2);
    *version = (uint32_t)consume_integer(bytes, 2);
    return (magic == MAGIC && (*version == 3 || *version == 4)) ||
           error_set(error,
                     "expected a serialized mesh of version 3 or 4, found magic 0x%04x, version %u",
                     (unsigned)magic, *version);
}

/* The file ends with the offset of each mesh, then their count. Narrows `bytes` to one mesh. */
static bool find_mesh(StringView *bytes, uint32_t shape_index, uint32_t *version, Error *error)
{
    const StringView file = *bytes;
    if (!consume_header(bytes, version, error))
        return false;
    if (shape_index == 0)
        return true;
    const size_t offset_size = *version == 4 ? 8 : 4, size = string_view_length(file);
    const uint64_t count = size < 4 ? 0 : consume_integer(&(StringView){file.end - 4, file.end}, 4);
    if (count * offset_size + 4 > size)
        return error_set(error, "the table of meshes is damaged; is the file truncated?");
    if (shape_index >= count)
        return error_set(error, "shape_index is %u; expected less than %u", shape_index,
                         (unsigned)count);
    const uint64_t offset = consume_integer(
        &(StringView){file.end - 4 - (count - shape_index) * offset_size, file.end}, offset_size);
    bytes->begin = offset < size ? file.begin + offset : file.end;
    return consume_header(bytes, version, error);
}

/* The stream does not state its size, so the buffer grows until it fits. The caller frees it. */
static char *inflate_stream(StringView stream, size_t *size, Error *error)
{
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    const size_t stream_size = string_view_length(stream);
    enum libdeflate_result result = LIBDEFLATE_INSUFFICIENT_SPACE;
    char *buffer = nullptr;
    for (size_t ratio = 4; decompressor && result == LIBDEFLATE_INSUFFICIENT_SPACE &&
                           ratio < (size_t)4 * MAX_DEFLATE_RATIO;
         ratio *= 4) {
        free(buffer);
        if (!(buffer = malloc(ratio * stream_size + 1)))
            break;
        result = libdeflate_zlib_decompress_ex(decompressor, stream.begin, stream_size, buffer,
                                               ratio * stream_size, &(size_t){}, size);
    }
    libdeflate_free_decompressor(decompressor);
    if (result == LIBDEFLATE_SUCCESS)
        return buffer;
    if (buffer)
        error_set(error, "the compressed data is damaged or truncated");
    else
        error_set_out_of_memory(error);
    free(buffer);
    return nullptr;
}

static bool read_vertices(StringView *bytes, bool is_double, Mesh *mesh, Error *error)
{
    for (uint32_t i = 0; i < mesh->point_count; i++)
        if (!vec3d_is_within(mesh->points[i] = consume_vector(bytes, is_double), DBL_MAX))
            return error_set(error, "vertex %u is not finite", i + 1);
    for (uint32_t i = 0; mesh->normals && i < mesh->point_count; i++)
        mesh->normals[i] = vec3d_to_float(vec3d_normalize(consume_vector(bytes, is_double)));
    for (uint32_t i = 0; mesh->uvs && i < mesh->point_count; i++) {
        const float u = (float)consume_real(bytes, is_double);
        const float v = (float)consume_real(bytes, is_double);
        mesh->uvs[i] = isfinite(u + v) ? (TexCoord){u, v} : (TexCoord){};
    }
    SrgbTable table;
    if (mesh->colors)
        srgb_table_fill(&table);
    for (uint32_t i = 0; mesh->colors && i < mesh->point_count; i++) {
        mesh->colors[i] = 0xff000000U;
        for (int channel = 0; channel < 3; channel++)
            mesh->colors[i] |= (Rgba8)srgb_encode(&table, (float)consume_real(bytes, is_double))
                               << 8 * channel;
    }
    return true;
}

static bool parse_mesh(StringView bytes, uint32_t version, Mesh *mesh, Error *error)
{
    const uint64_t flags = consume_integer(&bytes, 4);
    if (version == 4)
        string_view_split(&bytes, '\0'); /* the name */
    const uint64_t point_count = consume_integer(&bytes, 8),
                   triangle_count = consume_integer(&bytes, 8);
    const size_t vertex_size = (size_t)(flags & IS_DOUBLE ? 8 : 4) *
                               (3 + (flags & HAS_NORMALS ? 3 : 0) + (flags & HAS_UVS ? 2 : 0) +
                                (flags & HAS_COLORS ? 3 : 0));
    if (point_count > MESH_MAX_POINTS || triangle_count > SCENE_MAX_SHAPES ||
        point_count * vertex_size + triangle_count * 12 > string_view_length(bytes))
        return error_set(error, "the header declares %ju vertices and %ju triangles, in %zu bytes",
                         (uintmax_t)point_count, (uintmax_t)triangle_count,
                         string_view_length(bytes));
    mesh->point_count = (uint32_t)point_count;
    mesh->triangle_count = (uint32_t)triangle_count;
    if (!(mesh->points = array_allocate(point_count, sizeof(Vec3d))) ||
        !(mesh->triangles = array_allocate(triangle_count, sizeof(Triangle))) ||
        (flags & HAS_NORMALS && !(mesh->normals = array_allocate(point_count, sizeof(Vec3)))) ||
        (flags & HAS_UVS && !(mesh->uvs = array_allocate(point_count, sizeof(TexCoord)))) ||
        (flags & HAS_COLORS && !(mesh->colors = array_allocate(point_count, sizeof(Rgba8)))))
        return error_set_out_of_memory(error);
    if (!read_vertices(&bytes, flags & IS_DOUBLE, mesh, error))
        return false;
    for (uint32_t i = 0; i < triangle_count; i++) {
        Triangle triangle = {};
        for (int corner = 0; corner < 3; corner++)
            if ((triangle.vertex[corner] = (uint32_t)consume_integer(&bytes, 4)) >= point_count)
                return error_set(error,
                                 "triangle %u has the vertex index %u; expected less than %u",
                                 i + 1, triangle.vertex[corner], mesh->point_count);
        mesh->triangles[i] = triangle;
    }
    return true;
}

bool serialized_read(const char *path, uint32_t shape_index, Mesh *mesh, Error *error)
{
    *mesh = (Mesh){.frame_count = 1};
    StringView file;
    if (!file_map_on_demand(path, &file, error))
        return false;
    StringView stream = file;
    uint32_t version = 0;
    size_t size = 0;
    char *data = find_mesh(&stream, shape_index, &version, error)
                     ? inflate_stream(stream, &size, error)
                     : nullptr;
    const bool ok = ((data && parse_mesh((StringView){data, data + size}, version, mesh, error)) ||
                     error_set(error, "%s: %s", path, error->message)) &&
                    file_check_size(path, string_view_length(file), error);
    free(data);
    file_unmap(file);
    if (!ok)
        mesh_free(mesh);
    return ok;
}
