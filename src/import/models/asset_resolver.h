/* Resolves the file references in a model, and restricts them to a directory tree. */
#pragma once

#include "scene/scene.h"
#include "util/string_view.h"

#include <limits.h>

typedef struct AssetResolver {
    const char *model_path;
    const char *asset_root; /* nullptr, or replaces the directory of every AssetKind */
    Scene *scene;           /* records each resolved path as a source */
} AssetResolver;

typedef enum AssetKind {
    ASSET_BUFFER,  /* any bytes are valid, so restricted to the model's directory tree */
    ASSET_MATERIAL /* an image or a material library: restricted to the parent's tree */
} AssetKind;

typedef enum AssetStatus { ASSET_RESOLVED, ASSET_NOT_FOUND, ASSET_DENIED } AssetStatus;

/* `reference` is relative to the model, and may use backslashes. An absolute one that is missing
 * or denied is looked up by its base name beside the model. Sets `error` unless resolved. */
AssetStatus asset_resolve(const AssetResolver *resolver, AssetKind kind, StringView reference,
                          char path[PATH_MAX], Error *error);

/* The length of the directory in `path`, including the last slash. */
size_t get_directory_length(const char *path);
