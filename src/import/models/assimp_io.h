/* Reads a model through assimp, from disk or from in-memory files. Release the scene with
 * aiReleaseImport. */
#pragma once

#include "import/models/asset_resolver.h"

#include <assimp/scene.h>

typedef struct MemoryFile {
    const char *name;
    StringView bytes;
} MemoryFile;

/* Returns nullptr on failure. The error message does not include the path. If `assets` is
 * nullptr, only `memory_files` are readable. */
const struct aiScene *assimp_read_scene(const char *path, const AssetResolver *assets,
                                        const MemoryFile *memory_files, size_t count, Error *error);
