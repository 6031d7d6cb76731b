#include "import/models/obj_mesh.h"

#include "import/models/triangulate.h"
#include "util/arrays.h"
#include "util/line_reader.h"
#include "util/mapped_file.h"
#include "util/memory.h"
#include "util/number.h"

#include <stdlib.h>

enum { POSITION, UV, NORMAL, ATTRIBUTE_COUNT };

typedef struct ObjVertex {
    uint32_t indices[ATTRIBUTE_COUNT]; /* 1-based; 0 if absent */
} ObjVertex;

typedef struct ObjReader {
    Vec3d *attributes[ATTRIBUTE_COUNT];
    size_t counts[ATTRIBUTE_COUNT], capacities[ATTRIBUTE_COUNT];
    ObjVertex *vertices; /* parallel to mesh->points */
    uint32_t *slots;     /* a hash table of 1-based indices into `vertices` */
    size_t vertex_count, vertex_capacity, slot_count, point_capacity, triangle_capacity;
    Mesh *mesh;
    Error *error;
} ObjReader;

static bool read_attribute(ObjReader *reader, int attribute, StringView line)
{
    static const char *const LABELS[] = {"a position", "a texture coordinate", "a normal"};
    double values[3] = {};
    for (int i = 0; i < (attribute == UV ? 2 : 3); i++) {
        const StringView token = string_view_next_token(&line);
        if (!(attribute == UV && i > 0 && string_view_is_empty(token)) &&
            !(attribute == POSITION ? number_read_finite : number_read)(token, LABELS[attribute],
                                                                        &values[i], reader->error))
            return false;
    }
    return ARRAY_APPEND(reader->attributes[attribute], reader->counts[attribute],
                        reader->capacities[attribute], vec3d_load(values)) ||
           error_set_out_of_memory(reader->error);
}

static bool parse_corner(const ObjReader *reader, StringView token, ObjVertex *vertex)
{
    for (int attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++) {
        const StringView field = string_view_split(&token, '/');
        const double count = (double)reader->counts[attribute];
        double index = 0.0;
        if (attribute != POSITION && string_view_is_empty(field))
            continue;
        if (!number_parse(field, &index) || index != floor(index) || index == 0.0 ||
            fabs(index) > count)
            return error_set(
                reader->error,
                "the face has the index \"%.*s\"; expected 1 to %.0f, or a negative one",
                STRING_VIEW_ARGS(field), count);
        vertex->indices[attribute] = (uint32_t)(index < 0.0 ? count + 1.0 + index : index);
    }
    return true;
}

static uint32_t *find_slot(const ObjReader *reader, ObjVertex vertex)
{
    const uint64_t hash = vertex.indices[POSITION] * 0x9e3779b97f4a7c15U +
                          vertex.indices[UV] * 0xc2b2ae3d27d4eb4fU +
                          vertex.indices[NORMAL] * 0xd6e8feb86659fd93U;
    for (size_t i = hash >> 32;; i++) {
        uint32_t *slot = &reader->slots[i & (reader->slot_count - 1)];
        if (!*slot || memcmp(&reader->vertices[*slot - 1], &vertex, sizeof vertex) == 0)
            return slot;
    }
}

static bool grow_slots(ObjReader *reader)
{
    free(reader->slots);
    reader->slot_count = reader->slot_count ? 4 * reader->slot_count : 256;
    reader->slots = calloc(reader->slot_count, sizeof *reader->slots);
    for (uint32_t i = 0; reader->slots && i < reader->vertex_count; i++)
        *find_slot(reader, reader->vertices[i]) = i + 1;
    return reader->slots != nullptr;
}

static bool add_vertex(ObjReader *reader, ObjVertex vertex, uint32_t *index)
{
    Mesh *mesh = reader->mesh;
    if (2 * reader->vertex_count >= reader->slot_count && !grow_slots(reader))
        return error_set_out_of_memory(reader->error);
    uint32_t *slot = find_slot(reader, vertex);
    if (!*slot) {
        if (!ARRAY_APPEND(reader->vertices, reader->vertex_count, reader->vertex_capacity,
                          vertex) ||
            !ARRAY_APPEND(mesh->points, mesh->point_count, reader->point_capacity,
                          reader->attributes[POSITION][vertex.indices[POSITION] - 1]))
            return error_set_out_of_memory(reader->error);
        *slot = mesh->point_count;
    }
    *index = *slot - 1;
    return true;
}

static bool read_face(ObjReader *reader, StringView line)
{
    Mesh *mesh = reader->mesh;
    Triangle fan = {};
    size_t count = 0;
    for (StringView token; !string_view_is_empty(token = string_view_next_token(&line)); count++) {
        ObjVertex vertex = {};
        fan.vertex[1] = fan.vertex[2];
        if (mesh->point_count == MESH_MAX_POINTS || mesh->triangle_count == SCENE_MAX_SHAPES)
            return error_set(reader->error, "a mesh may have at most %d vertices or triangles",
                             SCENE_MAX_SHAPES);
        if (!parse_corner(reader, token, &vertex) ||
            !add_vertex(reader, vertex, &fan.vertex[count == 0 ? 0 : 2]))
            return false;
        if (count >= 2 &&
            !ARRAY_APPEND(mesh->triangles, mesh->triangle_count, reader->triangle_capacity, fan))
            return error_set_out_of_memory(reader->error);
    }
    if (count > 3)
        retriangulate_fan(mesh->points, mesh->triangles + mesh->triangle_count - (count - 2),
                          count - 2);
    return count >= 3 ||
           error_set(reader->error, "the face has %zu vertices; expected 3 or more", count);
}

static bool read_line(ObjReader *reader, StringView line)
{
    static const char *const KEYWORDS[] = {"v", "vt", "vn"};
    line = string_view_split(&line, '#');
    const StringView keyword = string_view_next_token(&line);
    for (int attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++)
        if (string_view_is_keyword(keyword, KEYWORDS[attribute]))
            return read_attribute(reader, attribute, line);
    if (string_view_is_keyword(keyword, "usemtl"))
        reader->mesh->warning = "its materials are ignored";
    return !string_view_is_keyword(keyword, "f") || read_face(reader, line);
}

static bool gather_attributes(const ObjReader *reader)
{
    Mesh *mesh = reader->mesh;
    if ((reader->counts[UV] &&
         !(mesh->uvs = array_allocate(mesh->point_count, sizeof(TexCoord)))) ||
        (reader->counts[NORMAL] &&
         !(mesh->normals = array_allocate(mesh->point_count, sizeof(Vec3)))))
        return error_set_out_of_memory(reader->error);
    for (size_t i = 0; i < reader->vertex_count; i++) {
        const uint32_t *indices = reader->vertices[i].indices;
        const Vec3d uv = indices[UV] ? reader->attributes[UV][indices[UV] - 1] : (Vec3d){},
                    normal = indices[NORMAL] ? reader->attributes[NORMAL][indices[NORMAL] - 1]
                                             : (Vec3d){};
        if (mesh->uvs)
            mesh->uvs[i] =
                vec3d_is_within(uv, 1e18) ? (TexCoord){(float)uv.x, (float)uv.y} : (TexCoord){};
        if (mesh->normals)
            mesh->normals[i] = vec3d_to_float(vec3d_normalize(normal));
    }
    return true;
}

bool obj_mesh_read(const char *path, Mesh *mesh, Error *error)
{
    *mesh = (Mesh){.frame_count = 1};
    StringView bytes, line;
    if (!file_map(path, &bytes, error))
        return false;
    ObjReader reader = {.mesh = mesh, .error = error};
    LineReader text;
    bool ok = line_reader_init(&text, path, bytes, error);
    while (ok && line_reader_next_line(&text, &line))
        ok = read_line(&reader, line) || line_reader_locate_error(&text, error);
    ok = ok && gather_attributes(&reader);
    for (int attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++)
        free(reader.attributes[attribute]);
    free(reader.vertices);
    free(reader.slots);
    file_unmap(bytes);
    if (!ok)
        mesh_free(mesh);
    return ok;
}
