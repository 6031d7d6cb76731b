/* Loads a scene, model or particle file. */
#pragma once

#include "import/scene_defaults.h"
#include "scene/commit.h"

/* Describes the loaded frame, in file coordinates. */
typedef struct FileInfo {
    uint64_t sphere_count, quad_count, triangle_count, frame_count;
    bool has_bounds;     /* false if there are no shapes */
    double bounds[2][3]; /* min, max; particles contribute only their centres */
} FileInfo;

/* An asset file is a model or particle file, as opposed to a scene file. */
bool is_asset_file(const char *path);

/* Adds the contents of a file, whose extension selects its type. If `text` is not nullptr it is
 * parsed instead, and `path` serves only in messages and as the base of relative paths. Messages
 * start with the path and, for text, the line number. */
bool scene_import(Scene *scene, const char *path, const char *text, const LoadOptions *options,
                  Error *error);

/* scene_import, then the defaults and overrides. The scene is then ready to commit. */
bool scene_import_with_defaults(Scene *scene, const char *path, const char *text,
                                const LoadOptions *options, SceneChoices *choices, Error *error);

/* The same into a new scene, which it commits. Returns nullptr on failure. */
Scene *scene_load(const char *path, const char *text, const LoadOptions *options,
                  ThreadPool *thread_pool, Error *error);

/* Call before a commit frees the shapes. */
FileInfo scene_get_info(const Scene *scene);

/* Returns scene source with absolute paths and every default made explicit, which renders the same
 * image. The caller frees it; nullptr on failure. */
char *scene_export_text(const char *path, const LoadOptions *options, ThreadPool *thread_pool,
                        Error *error);
