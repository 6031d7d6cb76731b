/* Media through tracer.h. */
#include "api/api_fixture.h"
#include "media_fixture.h"

#define BASE_SCENE "size 24 24\nsamples 8\nsky gradient 0 0 0  1 1 1\ncamera from 1 2 4  at 0 0 0\n"

static const uint32_t SIZE[3] = {9, 20, 14};
static const double ORIGIN[3] = {};

static void assert_matches_statements(tracer_devices *devices, tracer_scene *scene,
                                      const char *statements)
{
    tracer_scene *expected =
        CHECKED(tracer_scene_build, devices, format_text(BASE_SCENE "%s", statements), nullptr, 0);
    const RgbImage a = render_frame(scene, nullptr), b = render_frame(expected, nullptr);
    assert_near(compute_mean_difference(&a, &b), 0, get_equality_tolerance());
    tracer_scene_free(expected);
}

static void edited_media_equal_statements(void **)
{
    tracer_devices *devices = open_devices(0);
    tracer_scene *scene = CHECKED(tracer_scene_build, devices, BASE_SCENE, nullptr, 0);
    tracer_material *glass = CHECKED(tracer_scene_add_material, scene, "dielectric", nullptr, 0);
    tracer_material *smoke = CHECKED(tracer_scene_add_material, scene, "medium",
                                     PARAMETERS(NUMBERS("sigma_s", 1, 2, 3)));
    CHECKED(tracer_scene_add_sphere, scene, glass, ORIGIN, 0.5);
    CHECKED(tracer_scene_add_sphere, scene, smoke, ORIGIN, 1.5);
    const char *shapes =
        "\nsphere glass center 0 0 0  radius 0.5\nsphere m center 0 0 0  radius 1.5\n";
    assert_matches_statements(
        devices, scene,
        format_text("material glass dielectric\nmaterial m medium sigma_s 1 2 3%s", shapes));

    const float *values = make_random_grid(SIZE);
    const double transform[12] = {2, 0, 0, -1, 0, 2, 0, -1, 0, 0, 2, -1};
    const tracer_texture *grid =
        CHECKED(tracer_scene_add_grid_texture, scene, values, SIZE, transform);
    CHECKED(tracer_material_set_parameters, smoke, PARAMETERS({"density_map", .texture = grid}));
    CHECKED(tracer_material_set_parameters, glass, PARAMETERS(NUMBERS("sigma_a", 3, 1, 0)));
    CHECKED(tracer_scene_set_exterior_medium, scene, smoke);
    assert_matches_statements(devices, scene,
                              format_text("texture g grid file %s\n"
                                          "material glass dielectric sigma_a 3 1 0\n"
                                          "material m medium sigma_s 1 2 3  density_map g\n"
                                          "exterior m%s",
                                          write_vol_file("random.vol", values, SIZE), shapes));
    tracer_scene_free(scene);
    tracer_close(devices);
}

static void invalid_media_calls_fail(void **)
{
    tracer_devices *devices = open_devices(0);
    tracer_scene *scene = CHECKED(tracer_scene_create, devices);
    tracer_error error;
    assert_null(tracer_scene_add_grid_texture(scene, (float[]){NAN}, (uint32_t[]){1, 1, 1}, nullptr,
                                              &error));
    assert_contains(error.message, "voxel 0 is nan");
    assert_null(tracer_scene_add_grid_texture(scene, (float[]){0}, (uint32_t[]){1024, 1024, 1024},
                                              nullptr, &error));
    assert_contains(error.message, "1024 x 1024 x 1024");
    assert_null(tracer_scene_add_procedural_texture(scene, "grid", nullptr, 0, &error));
    assert_contains(error.message, "tracer_scene_add_grid_texture");

    tracer_material *fog =
        CHECKED(tracer_scene_add_material, scene, "medium", PARAMETERS(NUMBERS("density", 1)));
    CHECKED(tracer_scene_add_sphere, scene, fog, ORIGIN, 1);
    assert_false(
        tracer_material_set_parameters(fog, PARAMETERS(NUMBERS("asymmetry", 0.5)), &error));
    assert_contains(error.message, "only color and density");
    tracer_scene_free(scene);
    tracer_close(devices);
}

int main()
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(edited_media_equal_statements),
                                       cmocka_unit_test(invalid_media_calls_fail)};
    return run_in_all_modes(tests);
}
