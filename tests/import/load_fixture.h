/* Scene loading for tests. Results are freed at exit. */
#pragma once

#include "support/support.h"

#include "demos/simulation/simulation_source.h"
#include "import/load.h"
#include "scene/vec3d.h"

#define GREY "material grey lambertian color 0.5 0.5 0.5\n"

typedef struct LoadResult {
    Scene *source;
    FlatScene scene; /* a shallow copy of source->flat */
    FileInfo info;
} LoadResult;

/* Loads `text`, or the file at `path` if `text` is nullptr, without the studio of an asset file. */
bool try_load(const char *text, const char *path, LoadOptions options, LoadResult *result,
              Error *error);
LoadResult load_or_fail(const char *text, const char *path, LoadOptions options);

/* The loaded scene of which `scene` is a copy, and the settings of its simulation. */
Scene *get_source(const FlatScene *scene);
const Simulation *get_simulation(const FlatScene *scene);

/* Text is loaded as scene.txt in the temporary directory. */
LoadResult load_text(const char *text);
LoadResult load_file(const char *path);

/* Return the error message; fail the test if the load succeeds. */
const char *get_text_error(const char *text);
const char *get_file_error(const char *path);

/* Asserts that the file loads to a valid scene, or fails with a message that contains `path`. */
void assert_valid_or_rejected(const char *path);

/* Applies assert_valid_or_rejected to copies with a few random bytes changed. */
void assert_mutations_handled(const char *name, const void *bytes, size_t size);

Vec3d to_file_position(const FlatScene *scene, Vec3 point);

void assert_same_scene(const FlatScene *a, const FlatScene *b);

#define assert_vector(actual, expected_x, expected_y, expected_z, tolerance)                       \
    do {                                                                                           \
        assert_near((actual).x, expected_x, tolerance);                                            \
        assert_near((actual).y, expected_y, tolerance);                                            \
        assert_near((actual).z, expected_z, tolerance);                                            \
    } while (0)

/* To five significant digits. */
void assert_bounds(const FileInfo *info, Vec3d min, Vec3d max);
