/* The general path reads rows sequentially, which handles every file and locates errors.
 * Fixed-stride binary rows, by far the most common, are first tried in parallel. */
#include "import/models/ply.h"

#include "import/models/ply_header.h"
#include "import/models/triangulate.h"
#include "util/arrays.h"
#include "util/mapped_file.h"
#include "util/memory.h"
#include "util/number.h"

#include <float.h>
#include <stdatomic.h>

typedef struct PlyReader {
    PlyEncoding encoding;
    LineReader text; /* `text.rest` is the unread data, binary or ASCII */
    StringView row;  /* ASCII only: the unread part of the current row */
    Mesh *mesh;
    size_t triangle_capacity;
    double color_max;
    bool has_vertices; /* the vertices may follow the faces */
    Error *error;
} PlyReader;

static inline __attribute__((always_inline)) double decode_value(const char *bytes, PlyType type,
                                                                 PlyEncoding encoding)
{
    bool swap_bytes = (encoding == PLY_BIG_ENDIAN) != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    union {
        uint16_t u16;
        uint32_t u32;
        uint64_t u64;
        float f32;
        double f64;
    } value;
    switch (type) {
    case PLY_INT8:
        return (int8_t)*bytes;
    case PLY_UINT8:
        return (uint8_t)*bytes;
    case PLY_INT16:
    case PLY_UINT16:
        memcpy(&value, bytes, 2);
        value.u16 = swap_bytes ? __builtin_bswap16(value.u16) : value.u16;
        return type == PLY_INT16 ? (int16_t)value.u16 : value.u16;
    case PLY_FLOAT64:
        memcpy(&value, bytes, 8);
        value.u64 = swap_bytes ? __builtin_bswap64(value.u64) : value.u64;
        return value.f64;
    default:
        memcpy(&value, bytes, 4);
        value.u32 = swap_bytes ? __builtin_bswap32(value.u32) : value.u32;
        if (type == PLY_FLOAT32)
            return value.f32;
        return type == PLY_INT32 ? (double)(int32_t)value.u32 : (double)value.u32;
    }
}

static bool convert_to_index(double value, uint32_t limit, uint32_t *index)
{
    if (!(value >= 0.0 && value < limit))
        return false;
    *index = (uint32_t)value;
    return *index == value;
}

static inline Rgba8 pack_color(const double channels[3], double color_max)
{
    Rgba8 packed = 0xffU << 24;
    for (int i = 0; i < 3; i++) {
        double code = channels[i] * (UINT8_MAX / color_max) + 0.5;
        packed |= (code >= UINT8_MAX ? UINT8_MAX : code > 0.0 ? (Rgba8)code : 0) << 8 * i;
    }
    return packed;
}

/* False if the position is not finite. */
static inline bool store_vertex(Mesh *mesh, size_t index, const double values[PLY_ROLE_COUNT],
                                double color_max)
{
    Vec3d point = {values[PLY_X], values[PLY_Y], values[PLY_Z]};
    mesh->points[index] = point;
    if (mesh->normals) {
        Vec3d normal = {values[PLY_NORMAL_X], values[PLY_NORMAL_Y], values[PLY_NORMAL_Z]};
        mesh->normals[index] = vec3d_to_float(vec3d_normalize(normal));
    }
    if (mesh->colors)
        mesh->colors[index] = pack_color(values + PLY_RED, color_max);
    if (mesh->uvs) {
        TexCoord uv = {(float)values[PLY_U], (float)values[PLY_V]};
        mesh->uvs[index] = isfinite(uv.u + uv.v) ? uv : (TexCoord){};
    }
    return vec3d_is_within(point, DBL_MAX);
}

/* Layout of binary rows, assuming that every face is a triangle. */
typedef struct FixedStrideRows {
    const char *data;
    size_t stride;
    PlyEncoding encoding;
    size_t offsets[PLY_ROLE_COUNT];
    PlyProperty properties[PLY_ROLE_COUNT];
    PlyRole vertex_roles[PLY_ROLE_COUNT];
    size_t vertex_role_count;
    double color_max;
    Mesh *mesh;
    atomic_bool has_failed;
} FixedStrideRows;

static bool compute_row_layout(const PlyElement *element, FixedStrideRows *rows)
{
    for (size_t i = 0; i < element->property_count; i++) {
        PlyProperty property = element->properties[i];
        if (property.is_list && property.role != PLY_VERTEX_INDICES)
            return false;
        if (property.role < PLY_VERTEX_INDICES)
            rows->vertex_roles[rows->vertex_role_count++] = property.role;
        rows->offsets[property.role] = rows->stride;
        rows->properties[property.role] = property;
        size_t size = ply_get_type_size(property.type);
        rows->stride +=
            property.is_list ? ply_get_type_size(property.length_type) + 3 * size : size;
    }
    return true;
}

static void read_fixed_stride_vertices(void *context, size_t begin, size_t end)
{
    FixedStrideRows *rows = context;
    double values[PLY_ROLE_COUNT] = {};
    bool ok = true;
    for (size_t i = begin; ok && i < end; i++) {
        const char *row = rows->data + i * rows->stride;
        for (const PlyRole *role = rows->vertex_roles;
             role < rows->vertex_roles + rows->vertex_role_count; role++)
            values[*role] = decode_value(row + rows->offsets[*role], rows->properties[*role].type,
                                         rows->encoding);
        ok = store_vertex(rows->mesh, i, values, rows->color_max);
    }
    if (!ok)
        atomic_store(&rows->has_failed, true);
}

static void read_fixed_stride_triangles(void *context, size_t begin, size_t end)
{
    FixedStrideRows *rows = context;
    const PlyProperty list = rows->properties[PLY_VERTEX_INDICES];
    const PlyEncoding encoding = rows->encoding;
    const size_t length_size = ply_get_type_size(list.length_type),
                 size = ply_get_type_size(list.type);
    const uint32_t point_count = rows->mesh->point_count;
    bool ok = true;
    for (size_t i = begin; ok && i < end; i++) {
        const char *length = rows->data + i * rows->stride + rows->offsets[PLY_VERTEX_INDICES];
        ok = decode_value(length, list.length_type, encoding) == 3.0;
        for (size_t corner = 0; corner < 3; corner++) {
            double index = decode_value(length + length_size + corner * size, list.type, encoding);
            ok &= convert_to_index(index, point_count, &rows->mesh->triangles[i].vertex[corner]);
        }
    }
    if (!ok)
        atomic_store(&rows->has_failed, true);
}

/* Returns false without consuming data unless all rows are valid and have the same stride. */
static bool try_read_fixed_stride(PlyReader *reader, const PlyElement *element,
                                  ThreadPool *thread_pool)
{
    StringView *data = &reader->text.remaining;
    FixedStrideRows rows = {.data = data->begin,
                            .encoding = reader->encoding,
                            .color_max = reader->color_max,
                            .mesh = reader->mesh};
    if (reader->encoding == PLY_ASCII || !compute_row_layout(element, &rows) ||
        rows.stride > string_view_length(*data) / element->row_count)
        return false;
    if (element->kind != PLY_OTHER)
        parallel_for_ranges(thread_pool, element->row_count,
                            element->kind == PLY_FACES ? read_fixed_stride_triangles
                                                       : read_fixed_stride_vertices,
                            &rows);
    if (atomic_load(&rows.has_failed))
        return false;
    if (element->kind == PLY_FACES)
        reader->mesh->triangle_count = element->row_count;
    data->begin += rows.stride * element->row_count;
    return true;
}

static bool read_value(PlyReader *reader, PlyType type, double *value)
{
    if (reader->encoding == PLY_ASCII)
        return number_read(string_view_next_token(&reader->row), "a property", value,
                           reader->error);
    StringView *data = &reader->text.remaining;
    if (string_view_length(*data) < ply_get_type_size(type))
        return error_set(reader->error, "unexpected end of file; is it truncated?");
    *value = decode_value(data->begin, type, reader->encoding);
    data->begin += ply_get_type_size(type);
    return true;
}

static bool add_triangle(PlyReader *reader, Triangle triangle)
{
    Mesh *mesh = reader->mesh;
    if (mesh->triangle_count == SCENE_MAX_SHAPES)
        return error_set(reader->error, "a mesh may have at most %d triangles", SCENE_MAX_SHAPES);
    Triangle *triangles = array_grow(mesh->triangles, mesh->triangle_count,
                                     &reader->triangle_capacity, sizeof triangle);
    if (!triangles)
        return error_set_out_of_memory(reader->error);
    mesh->triangles = triangles;
    triangles[mesh->triangle_count++] = triangle;
    return true;
}

static bool read_list(PlyReader *reader, const PlyProperty *list)
{
    double value = 0.0;
    uint32_t length = 0;
    if (!read_value(reader, list->length_type, &value))
        return false;
    if (!convert_to_index(value, UINT32_MAX, &length))
        return error_set(reader->error, "expected the length of a list, found %.10g", value);
    Triangle fan = {};
    for (uint32_t i = 0; i < length; i++) {
        if (!read_value(reader, list->type, &value))
            return false;
        if (list->role != PLY_VERTEX_INDICES)
            continue;
        fan.vertex[1] = fan.vertex[2];
        if (!convert_to_index(value, reader->mesh->point_count, &fan.vertex[i == 0 ? 0 : 2]))
            return error_set(reader->error, "expected a vertex index from 0 to %u, found %.10g",
                             reader->mesh->point_count - 1, value);
        if (i >= 2 && !add_triangle(reader, fan))
            return false;
    }
    Mesh *mesh = reader->mesh;
    if (list->role == PLY_VERTEX_INDICES && length > 3 && reader->has_vertices)
        retriangulate_fan(mesh->points, mesh->triangles + mesh->triangle_count - (length - 2),
                          length - 2);
    return true;
}

static bool read_row(PlyReader *reader, const PlyElement *element, size_t index)
{
    if (reader->encoding == PLY_ASCII && !line_reader_next_row(&reader->text, &reader->row))
        return error_set(reader->error, "unexpected end of file; is it truncated?");
    double values[PLY_ROLE_COUNT] = {};
    for (size_t i = 0; i < element->property_count; i++) {
        const PlyProperty *property = &element->properties[i];
        if (!(property->is_list ? read_list(reader, property)
                                : read_value(reader, property->type, &values[property->role])))
            return false;
    }
    if (!string_view_is_empty(string_view_next_token(&reader->row)))
        return error_set(reader->error, "the row has more values than the header declares");
    if (element->kind == PLY_VERTICES &&
        !store_vertex(reader->mesh, index, values, reader->color_max))
        return error_set(reader->error, "expected a finite position");
    return true;
}

static bool add_error_location(const PlyReader *reader)
{
    if (reader->encoding == PLY_ASCII)
        return line_reader_locate_error(&reader->text, reader->error);
    return error_set(reader->error, "%s: %s", reader->text.path, reader->error->message);
}

static bool read_element(PlyReader *reader, const PlyElement *element, ThreadPool *thread_pool)
{
    if (element->row_count == 0 || element->property_count == 0 ||
        try_read_fixed_stride(reader, element, thread_pool))
        return true;
    for (size_t i = 0; i < element->row_count; i++)
        if (!read_row(reader, element, i))
            return error_set(reader->error, "%.*s %zu of %u: %s", STRING_VIEW_ARGS(element->name),
                             i + 1, element->row_count, reader->error->message);
    return true;
}

static bool read_body(PlyReader *reader, const PlyHeader *header, ThreadPool *thread_pool)
{
    Mesh *mesh = reader->mesh;
    mesh->point_count = header->vertex_count;
    mesh->points = array_allocate(header->vertex_count, sizeof(Vec3d));
    mesh->normals =
        header->has_normals ? array_allocate(header->vertex_count, sizeof(Vec3)) : nullptr;
    mesh->colors =
        header->has_colors ? array_allocate(header->vertex_count, sizeof(Rgba8)) : nullptr;
    mesh->uvs = header->has_uvs ? array_allocate(header->vertex_count, sizeof(TexCoord)) : nullptr;
    mesh->warning = header->warning;
    reader->color_max = header->color_max;
    mesh->triangles = array_allocate(header->face_count, sizeof(Triangle));
    reader->triangle_capacity = header->face_count;
    if (!mesh->points || !mesh->triangles || (header->has_normals && !mesh->normals) ||
        (header->has_colors && !mesh->colors) || (header->has_uvs && !mesh->uvs))
        return error_set_out_of_memory(reader->error);
    for (size_t i = 0; i < header->element_count; i++) {
        const PlyElement *element = &header->elements[i];
        if (!read_element(reader, element, thread_pool))
            return false;
        reader->has_vertices |= element->kind == PLY_VERTICES && element->row_count > 0;
    }
    if (line_reader_next_row(&reader->text, &reader->row))
        return error_set(reader->error, "the file contains more data than its header declares");
    return true;
}

static bool parse_file(const char *path, StringView bytes, const LoadContext *context, Mesh *mesh,
                       Error *error)
{
    PlyReader reader = {.row = string_view_make(""), .mesh = mesh, .error = error};
    if (!line_reader_init(&reader.text, path, bytes, error))
        return false;
    PlyHeader header;
    bool ok = ply_header_read(&reader.text, &header, error);
    reader.encoding = header.encoding;
    ok = ok && (read_body(&reader, &header, context->thread_pool) || add_error_location(&reader));
    ply_header_free(&header);
    return ok;
}

bool ply_read(const char *path, const LoadContext *context, Mesh *mesh, Error *error)
{
    *mesh = (Mesh){.frame_count = 1};
    StringView bytes;
    if (!file_map_decompressed(path, &bytes, error))
        return false;
    bool ok = parse_file(path, bytes, context, mesh, error);
    file_unmap(bytes);
    if (ok)
        mesh_update_bounds(mesh, context->thread_pool);
    else
        mesh_free(mesh);
    return ok;
}
