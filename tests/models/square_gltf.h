/* Writes square.gltf, whose accessors define the square from (-1, -1, 0) to (1, 1, 0), facing
 * +z. */
#pragma once

#include "support/support.h"

#include <string.h>

#define SQUARE(extra) "{'attributes':{'POSITION':0,'NORMAL':1,'TEXCOORD_0':2},'indices':3" extra "}"
#define MESH(primitive) "'meshes':[{'primitives':[" primitive "]}],"
#define NODES(roots, nodes) "'scenes':[{'nodes':[" roots "]}],'nodes':[" nodes "],"
#define ONE_NODE NODES("0", "{'mesh':0}")
#define WITH_MATERIAL(text) ONE_NODE MESH(SQUARE(",'material':0")) "'materials':[{" text "}],"

/* Accessors 3 to 5 are 32-, 16- and 8-bit indices, 6 has an out-of-range index, and 7 is a color.
 * `properties` is JSON with single quotes. */
static inline const char *write_square_gltf(const char *properties)
{
    static const struct {
        float vertices[4][11];
        uint32_t indices32[6];
        uint16_t indices16[6];
        uint8_t indices8[8], invalid_indices[8];
    } data = {{{-1, -1, 0, 0.6f, 0, 0.8f, 0, 1, 0.5f, 1, 0},
               {1, -1, 0, 0, 0, 1, 1, 1, 0.5f, 1, 0},
               {1, 1, 0, 0, 0, 1, 1, 0, 0.5f, 1, 0},
               {-1, 1, 0, 0, 0, 1, 0, 0, 0.5f, 1, 0}},
              {0, 1, 2, 0, 2, 3},
              {0, 1, 2, 0, 2, 3},
              {0, 1, 2, 0, 2, 3},
              {0, 1, 2, 0, 2, 4}};
    write_temp_bytes("a square.bin", &data, sizeof data);
    char *text = free_at_exit(strdup(format_text(
        "{%s'asset':{'version':'2.0'},'buffers':[{'uri':'a%%20square.bin','byteLength':228}],\n"
        "'bufferViews':[{'buffer':0,'byteLength':176,'byteStride':44},"
        "{'buffer':0,'byteOffset':176,'byteLength':52}],\n"
        "'accessors':[{'bufferView':0,'componentType':5126,'count':4,'type':'VEC3'},"
        "{'bufferView':0,'byteOffset':12,'componentType':5126,'count':4,'type':'VEC3'},"
        "{'bufferView':0,'byteOffset':24,'componentType':5126,'count':4,'type':'VEC2'},"
        "{'bufferView':1,'componentType':5125,'count':6,'type':'SCALAR'},"
        "{'bufferView':1,'byteOffset':24,'componentType':5123,'count':6,'type':'SCALAR'},"
        "{'bufferView':1,'byteOffset':36,'componentType':5121,'count':6,'type':'SCALAR'},"
        "{'bufferView':1,'byteOffset':44,'componentType':5121,'count':6,'type':'SCALAR'},"
        "{'bufferView':0,'byteOffset':32,'componentType':5126,'count':4,'type':'VEC3'}]}",
        properties)));
    for (char *c = text; (c = strchr(c, '\'')); c++)
        *c = '"';
    return write_temp_text("square.gltf", text);
}

/* Top row: red, green. Bottom row: blue, gray (188). */
static inline void write_quadrant_texture(const char *name)
{
    static const char image[] = "\0\0\2\0\0\0\0\0\0\0\0\0\2\0\2\0\x18\x20" /* TGA, top row first */
                                "\0\0\xff\0\xff\0\xff\0\0\xbc\xbc\xbc";
    write_temp_bytes(name, image, sizeof image - 1);
}
