/* The header of a PLY file: its elements and the roles of their properties. */
#pragma once

#include "util/line_reader.h"

#include <stdint.h>

typedef enum PlyEncoding { PLY_ASCII, PLY_LITTLE_ENDIAN, PLY_BIG_ENDIAN } PlyEncoding;

typedef enum PlyType {
    PLY_INT8,
    PLY_UINT8,
    PLY_INT16,
    PLY_UINT16,
    PLY_INT32,
    PLY_UINT32,
    PLY_FLOAT32,
    PLY_FLOAT64,
} PlyType;

typedef enum PlyRole {
    PLY_X,
    PLY_Y,
    PLY_Z,
    PLY_NORMAL_X,
    PLY_NORMAL_Y,
    PLY_NORMAL_Z,
    PLY_RED,
    PLY_GREEN,
    PLY_BLUE,
    PLY_U,
    PLY_V,
    PLY_VERTEX_INDICES,
    PLY_UNUSED,
    PLY_ROLE_COUNT,
} PlyRole;

typedef struct PlyProperty {
    PlyRole role;
    PlyType type;
    bool is_list;
    PlyType length_type;
} PlyProperty;

typedef enum PlyElementKind { PLY_VERTICES, PLY_FACES, PLY_OTHER } PlyElementKind;

typedef struct PlyElement {
    StringView name;
    PlyElementKind kind;
    uint32_t row_count;
    uint32_t role_mask; /* one bit per PlyRole among the properties */
    PlyProperty *properties;
    size_t property_count, property_capacity;
} PlyElement;

typedef struct PlyHeader {
    PlyEncoding encoding;
    PlyElement *elements;
    size_t element_count, element_capacity;
    uint32_t vertex_count, face_count;
    bool has_normals, has_colors, has_uvs;
    double color_max;    /* the value of a channel at full intensity */
    const char *warning; /* names ignored data; copied to the Mesh */
} PlyHeader;

static inline size_t ply_get_type_size(PlyType type)
{
    static const uint8_t sizes[] = {1, 1, 2, 2, 4, 4, 4, 8};
    return sizes[type];
}

/* Leaves `reader` at the first data byte, and checks that the file is large enough for the declared
 * row counts. Free `header` even on failure. */
bool ply_header_read(LineReader *reader, PlyHeader *header, Error *error);

void ply_header_free(PlyHeader *header);
