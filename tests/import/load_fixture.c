#include "load_fixture.h"

#include "demos/demos.h"

#include <stdlib.h>

enum { TEST_THREADS = 3, MUTATION_COUNT = 400, MAX_LOADED_SCENES = 1 << 14 };

static const LoadOptions COUNT_FRAMES = {.count_frames = true};

static ThreadPool *thread_pool;
static Scene *loaded_scenes[MAX_LOADED_SCENES];
static size_t loaded_count;

static void free_loaded_scenes()
{
    while (loaded_count > 0)
        scene_free(loaded_scenes[--loaded_count]);
    thread_pool_destroy(thread_pool);
}

bool try_load(const char *text, const char *path, LoadOptions options, LoadResult *result,
              Error *error)
{
    if (!thread_pool) {
        thread_pool = thread_pool_create(TEST_THREADS);
        atexit(free_loaded_scenes);
    }
    options.extra_statements = DEMO_STATEMENTS;
    Scene *scene = scene_create(thread_pool, error);
    bool ok = scene_import(scene, path, text, &options, error);
    *result = (LoadResult){scene, .info = scene_get_info(scene)};
    ok = ok && ((scene_apply_defaults(scene, &options, false, &(SceneChoices){}, error) &&
                 scene_commit(scene, error)) ||
                error_set(error, "%s: %s", path, error->message));
    if (!ok) {
        scene_free(scene);
        return false;
    }
    if (loaded_count >= MAX_LOADED_SCENES)
        fail_test("more than %d scenes were loaded", MAX_LOADED_SCENES);
    loaded_scenes[loaded_count++] = result->source;
    result->scene = result->source->flat;
    return true;
}

LoadResult load_or_fail(const char *text, const char *path, LoadOptions options)
{
    LoadResult result;
    Error error;
    if (!try_load(text, path, options, &result, &error))
        fail_test("%s", error.message);
    return result;
}

Scene *get_source(const FlatScene *scene)
{
    for (size_t i = loaded_count; i-- > 0;)
        if (loaded_scenes[i]->flat.materials == scene->materials)
            return loaded_scenes[i];
    fail_test("the scene was not loaded by this fixture");
}

const Simulation *get_simulation(const FlatScene *scene)
{
    assert_non_null(get_source(scene)->bodies.source);
    return simulation_source_get_settings(get_source(scene)->bodies.source);
}

static const char *expect_load_error(const char *text, const char *path)
{
    LoadResult result;
    Error error;
    if (try_load(text, path, COUNT_FRAMES, &result, &error))
        fail_test("expected a load error for: %s", text ? text : path);
    return format_text("%s", error.message);
}

LoadResult load_text(const char *text)
{
    return load_or_fail(text, make_temp_path("scene.txt"), COUNT_FRAMES);
}

LoadResult load_file(const char *path)
{
    return load_or_fail(nullptr, path, COUNT_FRAMES);
}

const char *get_text_error(const char *text)
{
    return expect_load_error(text, make_temp_path("scene.txt"));
}

const char *get_file_error(const char *path)
{
    return expect_load_error(nullptr, path);
}

void assert_valid_or_rejected(const char *path)
{
    LoadResult result;
    Error error;
    if (!try_load(nullptr, path, COUNT_FRAMES, &result, &error)) {
        assert_contains(error.message, path);
        return;
    }
    const FlatScene *scene = &result.scene;
    assert_near(vec3_length(scene->view.forward), 1.0, 1e-6);
    for (size_t i = 0; i < scene->sphere_count; i++) {
        assert_true(isfinite(vec3_sum(scene->spheres[i].center)) &&
                    scene->spheres[i].radius > 0.0f);
        assert_true(scene->sphere_materials[i] < scene->material_count);
    }
    for (size_t i = 0; i < scene->vertex_count; i++)
        assert_true(isfinite(vec3_sum(scene->vertices[i])));
    for (size_t i = 0; i < scene->triangle_count; i++)
        for (int corner = 0; corner < 3; corner++)
            assert_true(scene->triangles[i].vertex[corner] < scene->vertex_count);
    scene_free(loaded_scenes[--loaded_count]);
}

void assert_mutations_handled(const char *name, const void *bytes, size_t size)
{
    static const char alphabet[] = "0123456789 \n-+.e\"#\xff";
    TestRng rng = {7};
    char *copy = free_at_exit(malloc(size));
    for (int i = 0; i < MUTATION_COUNT; i++) {
        memcpy(copy, bytes, size);
        for (int change = 0; change <= i % 3; change++)
            copy[rng_next_u32(&rng) % size] = alphabet[rng_next_u32(&rng) % sizeof alphabet];
        assert_valid_or_rejected(write_temp_bytes(name, copy, size));
    }
}

Vec3d to_file_position(const FlatScene *scene, Vec3 point)
{
    const double *origin = scene->origin;
    return (Vec3d){origin[0] + point.x, origin[1] + point.y, origin[2] + point.z};
}

#define assert_same_array(a, b, array, count)                                                      \
    do {                                                                                           \
        assert_int_equal((a)->count, (b)->count);                                                  \
        assert_memory_equal((a)->array, (b)->array, (a)->count * sizeof *(a)->array);              \
    } while (0)

void assert_same_scene(const FlatScene *a, const FlatScene *b)
{
    assert_memory_equal(a, b, offsetof(FlatScene, keyframes));
    assert_memory_equal(&a->sky, &b->sky,
                        offsetof(FlatScene, point_lights) - offsetof(FlatScene, sky));
    assert_same_array(a, b, materials, material_count);
    assert_same_array(a, b, spheres, sphere_count);
    assert_same_array(a, b, sphere_materials, sphere_count);
    assert_same_array(a, b, large_spheres, large_sphere_count);
    assert_same_array(a, b, quads, quad_count);
    assert_same_array(a, b, triangles, triangle_count);
    assert_same_array(a, b, vertices, vertex_count);
    assert_int_equal(a->normals != nullptr, b->normals != nullptr);
    if (a->normals)
        assert_same_array(a, b, normals, vertex_count);
}

void assert_bounds(const FileInfo *info, Vec3d min, Vec3d max)
{
    double expected[2][3];
    vec3d_store(min, expected[0]);
    vec3d_store(max, expected[1]);
    assert_true(info->has_bounds);
    for (int side = 0; side < 2; side++)
        for (int axis = 0; axis < 3; axis++)
            assert_near(info->bounds[side][axis], expected[side][axis],
                        5e-5 * fabs(expected[side][axis]));
}
