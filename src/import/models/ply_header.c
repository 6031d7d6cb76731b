#include "import/models/ply_header.h"

#include "scene/mesh.h"
#include "util/arrays.h"
#include "util/keyword_match.h"
#include "util/number.h"

#include <stdlib.h>

enum {
    POSITION_ROLES = 1 << PLY_X | 1 << PLY_Y | 1 << PLY_Z,
    NORMAL_ROLES = 1 << PLY_NORMAL_X | 1 << PLY_NORMAL_Y | 1 << PLY_NORMAL_Z,
    COLOR_ROLES = 1 << PLY_RED | 1 << PLY_GREEN | 1 << PLY_BLUE,
    UV_ROLES = 1 << PLY_U | 1 << PLY_V,
};

static bool read_format(StringView line, PlyHeader *header, Error *error)
{
    static const char *const encodings[] = {"ascii", "binary_little_endian", "binary_big_endian"};
    int index =
        keyword_find(KEYWORD_TABLE(encodings), string_view_next_token(&line), "a format", error);
    if (index >= 0)
        header->encoding = (PlyEncoding)index;
    return index >= 0;
}

static bool read_type(StringView token, PlyType *type, Error *error)
{
    /* Two names for each PlyType, in enum order. */
    static const char *const type_names[] = {
        "char", "int8",  "uchar", "uint8",  "short", "int16",   "ushort", "uint16",
        "int",  "int32", "uint",  "uint32", "float", "float32", "double", "float64"};
    int index = keyword_find(KEYWORD_TABLE(type_names), token, "a type", error);
    if (index >= 0)
        *type = (PlyType)(index / 2);
    return index >= 0;
}

static PlyRole get_property_role(PlyElementKind kind, StringView property_name, bool is_list)
{
    static const struct {
        const char *name;
        PlyRole role;
    } vertex_roles[] = {{"x", PLY_X},
                        {"y", PLY_Y},
                        {"z", PLY_Z},
                        {"nx", PLY_NORMAL_X},
                        {"ny", PLY_NORMAL_Y},
                        {"nz", PLY_NORMAL_Z},
                        {"red", PLY_RED},
                        {"green", PLY_GREEN},
                        {"blue", PLY_BLUE},
                        {"diffuse_red", PLY_RED},
                        {"diffuse_green", PLY_GREEN},
                        {"diffuse_blue", PLY_BLUE},
                        {"r", PLY_RED},
                        {"g", PLY_GREEN},
                        {"b", PLY_BLUE},
                        {"u", PLY_U},
                        {"v", PLY_V},
                        {"s", PLY_U},
                        {"t", PLY_V},
                        {"texture_u", PLY_U},
                        {"texture_v", PLY_V}};
    if (kind == PLY_VERTICES && !is_list)
        for (size_t i = 0; i < TR_COUNT_OF(vertex_roles); i++)
            if (string_view_is_keyword(property_name, vertex_roles[i].name))
                return vertex_roles[i].role;
    bool is_index_list = string_view_is_keyword(property_name, "vertex_indices") ||
                         string_view_is_keyword(property_name, "vertex_index");
    return kind == PLY_FACES && is_list && is_index_list ? PLY_VERTEX_INDICES : PLY_UNUSED;
}

static bool read_property(StringView line, PlyHeader *header, Error *error)
{
    if (header->element_count == 0)
        return error_set(error, "expected an element before its properties");
    PlyElement *element = &header->elements[header->element_count - 1];
    StringView token = string_view_next_token(&line);
    PlyProperty property = {.is_list = string_view_is_keyword(token, "list")};
    if (property.is_list) {
        if (!read_type(string_view_next_token(&line), &property.length_type, error))
            return false;
        token = string_view_next_token(&line);
    }
    if (!read_type(token, &property.type, error))
        return false;
    StringView property_name = string_view_next_token(&line);
    property.role = get_property_role(element->kind, property_name, property.is_list);
    if (element->role_mask & 1U << property.role & (COLOR_ROLES | UV_ROLES))
        property.role = PLY_UNUSED; /* these have aliases; the first one declared is used */
    if (property.role == PLY_RED)
        header->color_max = property.type >= PLY_FLOAT32  ? 1.0
                            : property.type == PLY_UINT16 ? UINT16_MAX
                                                          : UINT8_MAX;
    if (element->kind == PLY_FACES && string_view_is_keyword(property_name, "red"))
        header->warning = "face colors are ignored";
    if (property.role != PLY_UNUSED && element->role_mask & 1U << property.role)
        return error_set(error, "the property \"%.*s\" is declared twice",
                         STRING_VIEW_ARGS(property_name));
    element->role_mask |= 1U << property.role;

    PlyProperty *properties = array_grow(element->properties, element->property_count,
                                         &element->property_capacity, sizeof property);
    if (!properties)
        return error_set_out_of_memory(error);
    element->properties = properties;
    properties[element->property_count++] = property;
    return true;
}

static bool read_element(StringView line, PlyHeader *header, Error *error)
{
    PlyElement element = {.name = string_view_next_token(&line)};
    element.kind = string_view_is_keyword(element.name, "vertex") ? PLY_VERTICES
                   : string_view_is_keyword(element.name, "face") ? PLY_FACES
                                                                  : PLY_OTHER;
    if (!number_read_integer(string_view_next_token(&line), "the count of rows", 0,
                             element.kind == PLY_OTHER ? UINT32_MAX : MESH_MAX_POINTS,
                             &element.row_count, error))
        return false;
    if (element.row_count > 0 && string_view_is_keyword(element.name, "tristrips"))
        return error_set(error, "triangle strips are not supported; export the mesh with faces");
    if (element.row_count > 0 && string_view_is_keyword(element.name, "edge"))
        header->warning = "edges are ignored";
    if (element.row_count > 0 && element.kind != PLY_OTHER) {
        uint32_t *count = element.kind == PLY_FACES ? &header->face_count : &header->vertex_count;
        if (*count > 0)
            return error_set(error, "the element \"%.*s\" is declared twice",
                             STRING_VIEW_ARGS(element.name));
        *count = element.row_count;
    }

    PlyElement *elements = array_grow(header->elements, header->element_count,
                                      &header->element_capacity, sizeof element);
    if (!elements)
        return error_set_out_of_memory(error);
    header->elements = elements;
    elements[header->element_count++] = element;
    return true;
}

static bool read_declarations(LineReader *reader, PlyHeader *header, Error *error)
{
    StringView line;
    if (!line_reader_next_row(reader, &line) ||
        !string_view_is_keyword(string_view_next_token(&line), "ply"))
        return error_set(error, "expected \"ply\", which begins every PLY file");
    bool has_format = false;
    while (line_reader_next_row(reader, &line)) {
        StringView keyword = string_view_next_token(&line);
        bool ok = true; /* unknown keywords are skipped: exporters use many for comments */
        if (string_view_is_keyword(keyword, "end_header"))
            return has_format || error_set(error, "expected a format line before end_header");
        if (string_view_is_keyword(keyword, "format"))
            ok = has_format = read_format(line, header, error);
        else if (string_view_is_keyword(keyword, "element"))
            ok = read_element(line, header, error);
        else if (string_view_is_keyword(keyword, "property"))
            ok = read_property(line, header, error);
        else if (string_view_is_keyword(string_view_next_token(&line), "texturefile"))
            header->warning = "TextureFile is ignored";
        if (!ok)
            return false;
    }
    return error_set(error, "expected end_header, but the file ends; is it truncated?");
}

static size_t get_min_row_size(const PlyElement *element, PlyEncoding encoding)
{
    if (encoding == PLY_ASCII)
        return element->property_count;
    size_t bytes = 0;
    for (size_t i = 0; i < element->property_count; i++) {
        const PlyProperty *property = &element->properties[i];
        bytes += ply_get_type_size(property->is_list ? property->length_type : property->type);
    }
    return bytes;
}

static bool validate_elements(PlyHeader *header, size_t bytes_left, Error *error)
{
    for (size_t i = 0; i < header->element_count; i++) {
        const PlyElement *element = &header->elements[i];
        if (element->row_count == 0)
            continue;
        if (element->kind == PLY_VERTICES) {
            if ((element->role_mask & POSITION_ROLES) != POSITION_ROLES)
                return error_set(error, "expected the vertices to have properties x, y and z");
            header->has_normals = (element->role_mask & NORMAL_ROLES) == NORMAL_ROLES;
            header->has_colors = (element->role_mask & COLOR_ROLES) == COLOR_ROLES;
            header->has_uvs = (element->role_mask & UV_ROLES) == UV_ROLES;
        }
        if (element->kind == PLY_FACES && !(element->role_mask & 1U << PLY_VERTEX_INDICES))
            return error_set(error, "expected the faces to have a list named vertex_indices");
        size_t row_bytes = get_min_row_size(element, header->encoding);
        if (row_bytes > bytes_left / element->row_count)
            return error_set(error,
                             "the header declares %u %.*s rows, more than the file contains; is it "
                             "truncated?",
                             element->row_count, STRING_VIEW_ARGS(element->name));
        bytes_left -= row_bytes * element->row_count;
    }
    return header->vertex_count > 0 || error_set(error, "expected an element \"vertex\" with rows");
}

bool ply_header_read(LineReader *reader, PlyHeader *header, Error *error)
{
    *header = (PlyHeader){};
    if (read_declarations(reader, header, error) &&
        validate_elements(header, string_view_length(reader->remaining), error))
        return true;
    return line_reader_locate_error(reader, error);
}

void ply_header_free(PlyHeader *header)
{
    for (size_t i = 0; i < header->element_count; i++)
        free(header->elements[i].properties);
    free(header->elements);
    *header = (PlyHeader){};
}
