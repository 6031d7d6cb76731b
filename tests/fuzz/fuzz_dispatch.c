#include "fuzz_dispatch.h"

#include "core/geometry/bvh.h"
#include "demos/demos.h"
#include "demos/matrix/matrix_text.h"
#include "import/load.h"
#include "sequence/checkpoint.h"
#include "util/csv_layout.h"
#include "util/mapped_file.h"
#include "util/path.h"

#include <libdeflate.h>
#include <limits.h>
#include <stdlib.h>

static bool is_valid_scene(const FlatScene *scene)
{
    for (size_t i = 0; i < scene->sphere_count; i++)
        if (!isfinite(vec3_sum(scene->spheres[i].center)) ||
            scene->sphere_materials[i] >= scene->material_count)
            return false;
    for (size_t i = 0; i < 3 * (size_t)scene->triangle_count; i++)
        if (scene->triangles[i / 3].vertex[i % 3] >= scene->vertex_count ||
            scene->triangles[i / 3].material >= scene->material_count)
            return false;
    DeviceScene world;
    Bvh bvh;
    Error error;
    SceneChanges changes = changes_make_all();
    if (device_scene_init(&world, SAMPLER_SOBOL, 0, &error) &&
        device_scene_update(&world, scene, &changes, &error) &&
        bvh_build(&bvh, &world, (BvhBuildOptions){4, .presplit = true}, nullptr, &error))
        bvh_free(&bvh);
    device_scene_free(&world);
    return fabsf(vec3_length(scene->view.forward) - 1.0f) < 1e-5f;
}

/* Omits the studio environment of an asset file, which would dominate the run time. */
static bool fuzz_scene(const char *path, const char *text, size_t size)
{
    const LoadOptions options = {
        .frame = size % 3 == 2, .count_frames = true, .extra_statements = DEMO_STATEMENTS};
    Error error;
    Scene *scene = scene_create(nullptr, &error);
    bool ok = true;
    if (!scene_import(scene, path, text, &options, &error))
        ok = strstr(error.message, ": ") || strstr(error.message, "has no frame");
    else if (scene_apply_defaults(scene, &options, false, &(SceneChoices){}, &error) &&
             scene_commit(scene, &error))
        ok = scene->workload.ops || is_valid_scene(&scene->flat);
    scene_free(scene);
    return ok;
}

static bool fuzz_material_library(const char *path)
{
    char model_path[PATH_MAX];
    snprintf(model_path, sizeof model_path, "%s.obj", path);
    FILE *file = fopen(model_path, "we");
    if (!file)
        return false;
    fprintf(file, "mtllib %s\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n",
            path_get_basename(path));
    fclose(file);
    const bool ok = fuzz_scene(model_path, nullptr, 0);
    remove(model_path);
    return ok;
}

static bool fuzz_particles(const char *path, size_t size)
{
    static const char *const styles[] = {
        "auto", "ball_and_stick", "plain  color column 4  radius column 5  radius_between 1 2",
        "plain  bonds 2  color own  radius own", "auto  color type  radius type 1 2"};
    char text[PATH_MAX + 200];
    snprintf(text, sizeof text,
             "material m lambertian color 1 1 1\nparticles m file \"%s\"  style %s\n",
             path_get_basename(path), styles[size % TR_COUNT_OF(styles)]);
    return fuzz_scene(path, text, size);
}

static void fuzz_csv(StringView bytes)
{
    const CsvField fields[] = {{"scene", CSV_TEXT, .text = "a"},
                               {"rays", CSV_INTEGER, .integer = 1}};
    char *text = strndup(bytes.begin, string_view_length(bytes));
    CsvLayout layout;
    Error error;
    if (text)
        csv_layout_read(&layout, text, fields, TR_COUNT_OF(fields), &error);
    free(text);
}

/* A mutated file almost never matches its checksum, so the checksum is recomputed first. */
static bool fuzz_checkpoint(const char *path, size_t size, const char *bytes)
{
    enum { CHECKSUM_OFFSET = 20, CHECKSUM_START = 24 };
    FILE *file = size > CHECKSUM_START ? fopen(path, "r+e") : nullptr;
    if (file) {
        const uint32_t checksum =
            libdeflate_crc32(0, bytes + CHECKSUM_START, size - CHECKSUM_START);
        fseek(file, CHECKSUM_OFFSET, SEEK_SET);
        fwrite(&checksum, sizeof checksum, 1, file);
        fclose(file);
    }
    Checkpoint state;
    Error error;
    const bool is_read = checkpoint_read(path, &state, &error);
    bool ok = true;
    for (int section = 0; is_read && section < SNAPSHOT_SECTION_COUNT; section++) {
        const ByteRange range = state.snapshot.sections[section];
        const size_t offset = (size_t)((char *)range.start - (char *)state.buffer);
        ok = ok && offset + range.size < size;
    }
    checkpoint_free(&state);
    return ok;
}

bool fuzz_file(const char *path)
{
    const char *extension = path_get_extension(path);
    StringView bytes;
    Error error;
    if (!file_map(path, &bytes, &error))
        return true;
    bool ok = true;
    if (strcmp(extension, ".matrix") == 0) {
        MatrixTask task = {.operation = MATRIX_ADD};
        ok = matrix_text_read(&task, path, path, &error) || strstr(error.message, path);
        matrix_task_free(&task);
    } else if (strcmp(extension, ".checkpoint") == 0) {
        ok = fuzz_checkpoint(path, string_view_length(bytes), bytes.begin);
    } else if (strcmp(extension, ".results") == 0) {
        fuzz_csv(bytes);
    } else if (strcmp(extension, ".mtl") == 0) {
        ok = fuzz_material_library(path);
    } else {
        ok = strstr(".xyz.lammpstrj.pdb.csv", extension)
                 ? fuzz_particles(path, string_view_length(bytes))
                 : fuzz_scene(path, nullptr, string_view_length(bytes));
    }
    file_unmap(bytes);
    return ok;
}
