/* MTL data that assimp does not expose: the defined material names and the texture map options. */
#pragma once

#include "scene/scene.h"

#include <assimp/material.h>

typedef struct MtlMap {
    struct MtlMap *next; /* of the same material */
    enum aiTextureType type;
    double scale[3], offset[3], strength;
    bool is_clamped;
    char file[];
} MtlMap;

typedef struct MtlMapList {
    MtlMap *first;
} MtlMapList;

/* Zero-initialize before use. */
typedef struct MtlLibrary {
    struct SymbolTable *materials; /* nullptr until the first material */
    MtlMapList *maps;              /* one list per material */
    size_t count, capacity;
    bool is_partial; /* a file could not be read */
} MtlLibrary;

/* Warns about unsupported options. Error messages begin with the path. */
bool mtl_library_load(MtlLibrary *library, const char *path, Scene *scene, Error *error);

/* Returns false if an unreadable library might define the material. */
bool mtl_library_is_undefined(const MtlLibrary *library, const char *material_name);

/* Returns nullptr unless the material has a map of this type with options. */
const MtlMap *mtl_library_find_map(const MtlLibrary *library, const char *material_name,
                                   enum aiTextureType type);

void mtl_library_free(MtlLibrary *library);
