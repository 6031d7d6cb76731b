/* Imports a model file into a Scene. */
#pragma once

#include "scene/scene.h"

enum { MODEL_CAMERA_FIRST = -1, MODEL_CAMERA_NONE = -2 };

typedef struct ImportOptions {
    const char *path;
    Transform transform;
    bool has_material; /* `material` overrides the file's materials and colors */
    uint32_t material;
    bool mesh_only;   /* ignores lights and rejects point clouds */
    int camera_index; /* 0-based; does not replace the scene's camera */
} ImportOptions;

/* Error messages begin with the path. */
bool model_import(const ImportOptions *options, const LoadContext *context, Scene *scene,
                  Error *error);

/* Implements model_import for every format except PLY. */
bool assimp_import(const ImportOptions *options, const LoadContext *context, Scene *scene,
                   Error *error);
