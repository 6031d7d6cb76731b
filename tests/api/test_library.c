/* Tests the public API in tracer.h. */
#include "api/api_fixture.h"

#include <pthread.h>
#include <stdlib.h>
#include <tracer.h>

enum { SPHERE_COUNT = 60 };

#define BASE_SCENE                                                                                 \
    "size 24 24\nsamples 8\nsky color 1 1 1\ncamera from 0 0 9  at 0 0 0  fov 30\n"                \
    "material grey lambertian color 0.5 0.5 0.5\nmaterial glow light color 3 2 1\n"

static tracer_scene *build_scene(tracer_devices *devices, const char *statements,
                                 const tracer_shapes *shapes, size_t count)
{
    tracer_error error;
    tracer_scene *scene = tracer_scene_build(devices, statements, shapes, count, &error);
    if (!scene)
        fail_test("%s", error.message);
    return scene;
}

static void assert_images_near(const RgbImage *a, const RgbImage *b)
{
    assert_near(compute_mean_difference(a, b), 0, 2e-3);
}

static void mesh_from_arrays_renders_albedo_times_vertex_color(void **)
{
    const float points[] = {-9, -9, 0, 9, -9, 0, 0, 20, 0}, normals[] = {0, 0, 2, 0, 0, 0, 0, 0, 1};
    const uint8_t colors[] = {255, 0, 188, 255, 0, 188, 255, 0, 188};
    const tracer_shapes wall = {"grey",
                                points,
                                3,
                                colors,
                                .triangles = (const uint32_t[]){0, 1, 2},
                                .triangle_count = 1,
                                .normals = normals};
    tracer_devices *devices = open_devices(0);
    tracer_scene *scene = build_scene(devices, BASE_SCENE, &wall, 1);
    const RgbImage image = render_frame(scene, nullptr),
                   background = render_frame(
                       scene, &(tracer_frame){
                                  .camera = &(tracer_camera){.from = {0, 0, 9}, .at = {0, 0, 10}}});
    for (size_t i = 0; i < VALUE_COUNT; i++) {
        assert_near(image.rgb[i], ((const double[]){0.5, 0, 0.2514})[i % 3], 1e-3);
        assert_near(background.rgb[i], 1, 1e-6);
    }
    tracer_scene_free(scene);
    tracer_close(devices);
}

static void moved_particles_match_rebuilt_scene(void **)
{
    TestRng random = {1};
    tracer_devices *devices = open_devices(0);
    for (int trial = 0; trial < 4; trial++) {
        float points[2][SPHERE_COUNT][3];
        const char *text = trial == 3 ? BASE_SCENE "up z\ncamera from 0 -9 0  at 0 0 0\n"
                                      : BASE_SCENE "sphere grey center 0 0 -3  radius 1\n";
        const tracer_shapes clouds[] = {{trial == 2 ? "glow" : "grey", points[0][0],
                                         trial == 1 ? 5 : SPHERE_COUNT, .radius = 0.3f},
                                        {"grey", points[1][0], 9, .radius = 0.2f}};
        tracer_scene *moved = nullptr;
        for (int step = 0; step < 3; step++) {
            for (size_t i = 0; i < (step ? 1 : 2) * 3 * (size_t)SPHERE_COUNT; i++)
                ((float *)points)[i] = (float)rng_uniform(&random, -2, 2);
            tracer_error error;
            moved = moved ? moved : build_scene(devices, text, clouds, 2);
            assert_true(step == 0 || tracer_scene_move(moved, 0, points[0][0], &error));
            tracer_scene *rebuilt = build_scene(devices, text, clouds, 2);
            const RgbImage a = render_frame(moved, nullptr), b = render_frame(rebuilt, nullptr);
            assert_images_near(&a, &b);
            tracer_scene_free(rebuilt);
        }
        tracer_scene_free(moved);
    }
    tracer_close(devices);
}

static void invalid_input_returns_error(void **)
{
    tracer_error error;
    assert_null(tracer_open(&(tracer_options){.threads = -1}, &error));
    tracer_devices *devices = open_devices(0);
    assert_null(tracer_scene_load(devices, "no such.txt", &error));
    assert_contains(error.message, "no such.txt");
    assert_null(tracer_scene_build(devices, "\nsphere", nullptr, 0, &error));
    assert_contains(error.message, "statements:2:");
    const float valid[3] = {}, invalid[3] = {0, NAN, 0};
    const tracer_shapes invalid_shapes[] = {
        {"gray", valid, 1, .radius = 1},
        {"grey", invalid, 1, .radius = 1},
        {"grey", valid, 1, .radius = 0},
        {"grey", valid, 1, .radii = invalid + 1},
        {"grey", valid, 1, .triangles = (const uint32_t[]){0, 0, 1}, .triangle_count = 1}};
    for (size_t i = 0; i < TR_COUNT_OF(invalid_shapes); i++) {
        assert_null(tracer_scene_build(devices, BASE_SCENE, &invalid_shapes[i], 1, &error));
        assert_contains(error.message, "shapes[0]: ");
    }
    tracer_scene *scene =
        build_scene(devices, BASE_SCENE, &(tracer_shapes){"grey", valid, 1, .radius = 1}, 1);
    assert_false(tracer_scene_move(scene, 1, valid, &error));
    assert_false(tracer_scene_move(scene, 0, invalid, &error));
    const tracer_frame frames[] = {{.number = 1},
                                   {.width = 1 << 20},
                                   {.seconds = NAN},
                                   {.camera = &(tracer_camera){.fov = 30}}};
    for (size_t i = 0; i < TR_COUNT_OF(frames); i++)
        assert_null(tracer_render_start(scene, &frames[i], &error));
    assert_near(render_frame(scene, nullptr).rgb[3 * (12 * IMAGE_SIDE + 12)], 0.5, 1e-5);
    tracer_scene_free(scene);
    tracer_close(devices);
}

static void *render_independent_scene(void *result)
{
    tracer_devices *devices = open_devices(7);
    tracer_scene *scene = build_scene(
        devices, BASE_SCENE "sky gradient 0 0 0  1 1 1\nsphere grey center 0 0 0  radius 2\n",
        nullptr, 0);
    *(RgbImage *)result = render_frame(scene, &(tracer_frame){.samples = 200});
    tracer_scene_free(scene);
    tracer_close(devices);
    return nullptr;
}

static void concurrent_renders_are_independent(void **)
{
    tracer_error error;
    RgbImage expected, concurrent[2];
    render_independent_scene(&expected);
    tracer_devices *devices = open_devices(0);
    tracer_scene *scene = build_scene(devices, BASE_SCENE, nullptr, 0);
    tracer_render *long_job = tracer_render_start(
        scene, &(tracer_frame){.width = 300, .height = 300, .samples = 1 << 24}, &error);
    pthread_t threads[2];
    for (size_t i = 0; i < 2; i++)
        assert_int_equal(
            pthread_create(&threads[i], nullptr, render_independent_scene, &concurrent[i]), 0);
    for (size_t i = 0; i < 2; i++) {
        pthread_join(threads[i], nullptr);
        assert_images_near(&concurrent[i], &expected);
    }
    while (tracer_render_progress(long_job) == 0)
        assert_false(tracer_render_wait(long_job, 0.001));
    assert_true(tracer_render_save(long_job, make_temp_path("so far.png"), &error));
    tracer_render_cancel(long_job);
    assert_true(tracer_render_finish(long_job, &error));
    assert_true(tracer_render_progress(long_job) < 1);
    tracer_render_free(long_job);
    tracer_scene_free(scene);
    tracer_close(devices);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mesh_from_arrays_renders_albedo_times_vertex_color),
        cmocka_unit_test(moved_particles_match_rebuilt_scene),
        cmocka_unit_test(invalid_input_returns_error),
        cmocka_unit_test(concurrent_renders_are_independent),
    };
    return run_in_all_modes(tests);
}
