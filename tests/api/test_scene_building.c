/* Tests building scenes through tracer.h, and its errors. */
#include "api/api_fixture.h"

#define BASE_SCENE                                                                                 \
    "size 24 24\nsamples 8\nsky color 1 1 1\nmaterial grey lambertian color 0.5 0.5 0.5\n"

#define assert_fails(expected_message, function, ...)                                              \
    do {                                                                                           \
        tracer_error error;                                                                        \
        assert_false(function(__VA_ARGS__, &error));                                               \
        assert_contains(error.message, expected_message);                                          \
        assert_false(function(__VA_ARGS__, nullptr));                                              \
    } while (0)

static const double ORIGIN[3] = {};

static void assert_same_image(tracer_scene *actual, tracer_scene *expected,
                              const tracer_frame *frame)
{
    const RgbImage a = render_frame(actual, frame), b = render_frame(expected, frame);
    assert_near(compute_mean_difference(&a, &b), 0, get_equality_tolerance());
    tracer_scene_free(actual);
    tracer_scene_free(expected);
}

static void scene_from_calls_equals_scene_from_statements(void **)
{
    tracer_devices *devices = open_devices(0);
    tracer_scene *expected =
        CHECKED(tracer_scene_build, devices,
                "size 24 24\nsamples 8\ndepth 6\nsky gradient 1 1 1  0 0 0.5\n"
                "camera from 0 2 9  at 0 0 0  defocus 1  focus 8  orthographic 7\n"
                "texture tiles checker colors 1 0 0  0 1 0  size 0.5\n"
                "material coated pbr texture tiles  coat 1  metallic_map tiles\n"
                "material fog medium density 0.5\n"
                "spot from 0 5 0  at 0 0 0  color 9 9 9  angle 70\nsun from 1 1 1  color 1 1 1\n"
                "box coated min -3 -2 -3  max 3 -1.5 3\nsphere fog center 2 0 0  radius 1\n"
                "cylinder coated from -2 0 0  to -2 2 0  radius 0.5\n"
                "object ball\nsphere coated center 0 0 0  radius 1\nend\n"
                "instance ball scale 0.5  translate 0 1 0\n",
                nullptr, 0);
    tracer_scene *scene = CHECKED(tracer_scene_create, devices);
    CHECKED(tracer_scene_set_parameters, scene,
            PARAMETERS(NUMBERS("size", 24, 24), NUMBERS("samples", 8), NUMBERS("depth", 6),
                       NUMBERS("sky_gradient", 1, 1, 1, 0, 0, 0.5)));
    CHECKED(tracer_scene_set_camera, scene,
            PARAMETERS(NUMBERS("from", 0, 2, 9), NUMBERS("at", 0), NUMBERS("defocus", 1),
                       NUMBERS("focus", 8), NUMBERS("orthographic", 1), NUMBERS("view_height", 7)));
    const tracer_texture *tiles =
        CHECKED(tracer_scene_add_procedural_texture, scene, "checker",
                PARAMETERS(NUMBERS("colors", 1, 0, 0, 0, 1, 0), NUMBERS("size", 0.5)));
    const tracer_material *coated =
        CHECKED(tracer_scene_add_material, scene, "pbr",
                PARAMETERS({"texture", .texture = tiles}, NUMBERS("coat", 1),
                           {"metallic_map", .texture = tiles}));
    const tracer_material *fog =
        CHECKED(tracer_scene_add_material, scene, "medium", PARAMETERS(NUMBERS("density", 0.5)));
    CHECKED(tracer_scene_add_light, scene, "spot",
            PARAMETERS(NUMBERS("from", 0, 5, 0), NUMBERS("at", 0), NUMBERS("color", 9),
                       NUMBERS("angle", 70)));
    CHECKED(tracer_scene_add_light, scene, "sun",
            PARAMETERS(NUMBERS("from", 1), NUMBERS("color", 1)));
    CHECKED(tracer_scene_add_box, scene, coated, (const double[]){-3, -2, -3},
            (const double[]){3, -1.5, 3});
    CHECKED(tracer_scene_add_sphere, scene, fog, (const double[]){2, 0, 0}, 1);
    CHECKED(tracer_scene_add_geometry, scene, TRACER_CYLINDERS, coated,
            ARRAYS({TRACER_DOUBLE_POSITIONS, (const double[]){-2, 0, 0, -2, 2, 0}, 2},
                   {TRACER_RADII, &(float){0.5f}, 1}));
    CHECKED(tracer_scene_begin_object, scene);
    CHECKED(tracer_scene_add_sphere, scene, coated, ORIGIN, 1);
    const tracer_object *ball = CHECKED(tracer_scene_end_object, scene);
    CHECKED(tracer_scene_add_instance, scene, ball,
            (const double[]){0.5, 0, 0, 0, 0, 0.5, 0, 1, 0, 0, 0.5, 0});
    assert_same_image(scene, expected, nullptr);
    tracer_close(devices);
}

static void mix_follows_edits_of_its_materials(void **)
{
    tracer_devices *devices = open_devices(0);
    tracer_scene *scene = CHECKED(tracer_scene_create, devices);
    CHECKED(tracer_scene_set_parameters, scene,
            PARAMETERS(NUMBERS("size", 24, 24), NUMBERS("samples", 8), NUMBERS("sky_gradient", 1)));
    const tracer_material *first =
        CHECKED(tracer_scene_add_material, scene, "conductor", nullptr, 0);
    tracer_material *second = CHECKED(tracer_scene_add_material, scene, "plastic", nullptr, 0);
    assert_fails("tracer_scene_add_mix_material", tracer_scene_add_material, scene, "mix", nullptr,
                 0);
    assert_fails("second", tracer_scene_add_mix_material, scene, first, nullptr, nullptr, 0);
    const tracer_material *mix = CHECKED(tracer_scene_add_mix_material, scene, first, second,
                                         PARAMETERS(NUMBERS("weight", 0.75)));
    CHECKED(tracer_scene_add_sphere, scene, mix, ORIGIN, 1);
    CHECKED(tracer_scene_set_camera, scene, PARAMETERS(NUMBERS("from", 0, 0, 2), NUMBERS("at", 0)));
    render_frame(scene, nullptr);
    CHECKED(tracer_material_set_parameters, second,
            PARAMETERS(NUMBERS("roughness", 0.7), {"distribution", .keyword = "beckmann"}));
    assert_same_image(
        scene,
        CHECKED(tracer_scene_build, devices,
                "size 24 24\nsamples 8\nsky color 1 1 1\ncamera from 0 0 2  at 0 0 0\n"
                "material a conductor\nmaterial b plastic roughness 0.7  distribution beckmann\n"
                "material m mix a b  weight 0.75\nsphere m center 0 0 0  radius 1",
                nullptr, 0),
        nullptr);
    tracer_close(devices);
}

static void imported_asset_is_framed_and_lit_like_loaded_asset(void **)
{
    const char *path = write_temp_text("points.csv", "x,y,z\n0,0,0\n1,0,0\n0,2,3\n");
    tracer_devices *devices = open_devices(0);
    tracer_scene *scene = CHECKED(tracer_scene_create, devices);
    CHECKED(tracer_scene_commit, scene); /* its automatic choices must not persist */
    CHECKED(tracer_scene_import, scene, path);
    tracer_scene *loaded = CHECKED(tracer_scene_load, devices, path);
    assert_fails("tracer_scene_create", tracer_scene_set_camera, loaded, nullptr, 0);
    assert_same_image(scene, loaded,
                      &(tracer_frame){.width = IMAGE_SIDE, .height = IMAGE_SIDE, .samples = 4});
    tracer_close(devices);
}

static void statements_after_commit_replace_automatic_choices(void **)
{
    tracer_devices *devices = open_devices(0);
    tracer_scene *scene = CHECKED(tracer_scene_create, devices);
    const tracer_material *red =
        CHECKED(tracer_scene_add_material, scene, "metal", PARAMETERS(NUMBERS("color", 1, 0, 0)));
    CHECKED(tracer_scene_begin_object, scene);
    CHECKED(tracer_scene_add_sphere, scene, red, ORIGIN, 1);
    CHECKED(tracer_scene_end_object, scene);
    CHECKED(tracer_scene_add_sphere, scene, red, ORIGIN, 1);
    CHECKED(tracer_scene_commit, scene);
    CHECKED(tracer_scene_import_statements, scene,
            BASE_SCENE "object ball\nsphere grey center -2 0 0  radius 1\nend\n");
    CHECKED(tracer_scene_add_instance, scene, tracer_scene_find_object(scene, "ball", nullptr),
            nullptr);
    CHECKED(tracer_scene_add_sphere, scene, red, (const double[]){2, 0, 0}, 1);
    tracer_material *grey = CHECKED(tracer_scene_find_material, scene, "grey");
    CHECKED(tracer_material_set_parameters, grey, PARAMETERS(NUMBERS("color", 0.25)));
    tracer_scene *expected = CHECKED(
        tracer_scene_build, devices,
        BASE_SCENE
        "material red metal color 1 0 0\nmaterial dark lambertian color 0.25 0.25 0.25\n"
        "sphere red center 0 0 0  radius 1\nobject ball\nsphere dark center -2 0 0  radius 1\nend\n"
        "instance ball\nsphere red center 2 0 0  radius 1\n",
        nullptr, 0);
    assert_same_image(scene, expected, nullptr);
    tracer_close(devices);
}

/* A Lambertian plane in a uniform environment reflects albedo times radiance. */
static void image_texture_in_uniform_environment_renders_albedo_times_radiance(void **)
{
    tracer_devices *devices = open_devices(0);
    tracer_scene *scene = CHECKED(tracer_scene_create, devices);
    CHECKED(tracer_scene_set_parameters, scene,
            PARAMETERS(NUMBERS("size", IMAGE_SIDE), NUMBERS("samples", 32)));
    CHECKED(tracer_scene_set_environment, scene, (const float[]){1, 1, 1}, 1, 1,
            PARAMETERS(NUMBERS("strength", 2)));
    CHECKED(tracer_scene_set_camera, scene,
            PARAMETERS(NUMBERS("from", 0, 0, 3), NUMBERS("at", 0), NUMBERS("fov", 30)));
    const tracer_texture *texture =
        CHECKED(tracer_scene_add_image_texture, scene, (const uint8_t[]){255, 0, 0, 0, 188, 0}, 1,
                2, 3, PARAMETERS({"filter", .keyword = "nearest"}));
    const tracer_material *material = CHECKED(tracer_scene_add_material, scene, "lambertian",
                                              PARAMETERS({"texture", .texture = texture}));
    CHECKED(tracer_scene_add_geometry, scene, TRACER_MESH, material,
            ARRAYS({TRACER_POSITIONS, (const float[]){-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0}, 4},
                   {TRACER_UVS, (const float[]){0, 0, 1, 0, 1, 1, 0, 1}, 4},
                   {TRACER_TRIANGLES, (const uint32_t[]){0, 1, 2, 0, 2, 3}, 2}));
    const RgbImage image = render_frame(scene, nullptr);
    double means[2][3] = {};
    for (size_t i = 0; i < VALUE_COUNT; i++)
        means[i >= VALUE_COUNT / 2][i % 3] += image.rgb[i] / (0.5 * IMAGE_SIDE * IMAGE_SIDE);
    assert_near(means[0][0], 2.0, 0.05);
    assert_near(means[0][1] + means[1][0], 0.0, 1e-3);
    assert_near(means[1][1], 2.0 * 0.5029, 0.03); /* sRGB 188 */
    tracer_scene_free(scene);
    tracer_close(devices);
}

static void edit_during_render_returns_error(void **)
{
    tracer_devices *devices = open_devices(0);
    tracer_scene *scene = CHECKED(tracer_scene_build, devices, BASE_SCENE, nullptr, 0);
    tracer_material *grey = CHECKED(tracer_scene_find_material, scene, "grey");
    tracer_render *job = CHECKED(tracer_render_start, scene,
                                 &(tracer_frame){.width = 300, .height = 300, .samples = 1 << 24});
    assert_fails("is running", tracer_material_set_parameters, grey,
                 PARAMETERS(NUMBERS("color", 1)));
    assert_fails("is running", tracer_scene_add_sphere, scene, grey, ORIGIN, 1);
    CHECKED(tracer_scene_commit, scene);
    tracer_render_cancel(job);
    CHECKED(tracer_render_finish, job);
    CHECKED(tracer_scene_add_sphere, scene, grey, ORIGIN, 1);
    tracer_render_free(job);
    tracer_scene_free(scene);
    tracer_close(devices);
}

static void check_invalid_parameters(tracer_scene *scene, tracer_material *grey)
{
    assert_fails("did you mean", tracer_material_set_parameters, grey,
                 PARAMETERS(NUMBERS("color", 1), NUMBERS("colour", 1)));
    assert_fails("for color, found 2", tracer_material_set_parameters, grey,
                 PARAMETERS(NUMBERS("color", 1, 2, 1)));
    assert_fails("value_count of 3", tracer_material_set_parameters, grey,
                 PARAMETERS(NUMBERS("color", 1, 1)));
    assert_fails("for alpha", tracer_material_set_parameters, grey,
                 PARAMETERS(NUMBERS("alpha", NAN)));
    assert_fails("a texture for", tracer_material_set_parameters, grey,
                 PARAMETERS(NUMBERS("texture", 1)));
    assert_fails("density", tracer_scene_add_material, scene, "medium", nullptr, 0);
    assert_fails("a kind of light", tracer_scene_add_light, scene, nullptr, nullptr, 0);
    assert_fails("the option at", tracer_scene_set_camera, scene, PARAMETERS(NUMBERS("from", 1)));
    assert_fails("for samples", tracer_scene_set_parameters, scene,
                 PARAMETERS(NUMBERS("samples", 1.5)));
    assert_fails("rgb[1]", tracer_scene_set_environment, scene, (const float[]){1, -1, 1}, 1, 1,
                 nullptr, 0);
    assert_fails("channel_count", tracer_scene_add_image_texture, scene, (const uint8_t[2]){}, 1, 1,
                 2, nullptr, 0);
}

static void invalid_edit_returns_error_and_changes_nothing(void **)
{
    const char *text = BASE_SCENE "object ball\nsphere grey center 0 0 0  radius 1\nend\n";
    tracer_devices *devices = open_devices(0);
    tracer_scene *scenes[2];
    tracer_instance *instance = nullptr;
    for (size_t i = 0; i < 2; i++) {
        scenes[i] = CHECKED(tracer_scene_build, devices, text, nullptr, 0);
        instance = CHECKED(tracer_scene_add_instance, scenes[i],
                           tracer_scene_find_object(scenes[i], "ball", nullptr), nullptr);
    }
    tracer_scene *scene = scenes[1];
    tracer_material *grey = CHECKED(tracer_scene_find_material, scene, "grey");
    tracer_geometry *spheres =
        CHECKED(tracer_scene_add_geometry, scene, TRACER_SPHERES, grey, nullptr, 0);
    const tracer_array positions = {TRACER_POSITIONS, (const float[6]){}, 2};
    check_invalid_parameters(scene, grey);
    assert_fails("another scene", tracer_scene_add_sphere, scenes[0], grey, ORIGIN, 1);
    assert_fails("max - min", tracer_scene_add_box, scene, grey, ORIGIN, (const double[]){0, 1, 1});
    assert_fails("expected radii", tracer_geometry_set_arrays, spheres, &positions, 1);
    assert_fails("expected 2 radii", tracer_geometry_set_arrays, spheres,
                 ARRAYS(positions, {TRACER_RADII, positions.items, 3}));
    assert_fails("no uvs", tracer_geometry_set_arrays, spheres,
                 ARRAYS({TRACER_UVS, positions.items, 1}));
    assert_fails("position_count is 2", tracer_geometry_set_positions, spheres, positions.items,
                 nullptr, 2);
    assert_fails("", tracer_instance_set_transform, instance, (const double[12]){});
    assert_fails("beyond", tracer_instance_set_transform, instance,
                 (const double[]){1e17, 0, 0, 1e18, 0, 1e17, 0, 0, 0, 0, 1e17, 0});
    assert_fails("no object is open", tracer_scene_end_object, scene);
    assert_fails("gray", tracer_scene_find_material, scene, "gray");
    assert_same_image(scene, scenes[0], nullptr);

    scene = CHECKED(tracer_scene_create, devices);
    assert_false(tracer_scene_import_statements(scene, "object unfinished\n", nullptr));
    assert_fails("can only be freed", tracer_render_start, scene, nullptr);
    tracer_scene_free(scene);
    tracer_close(devices);
}

static void null_argument_returns_error(void **)
{
    tracer_devices *devices = open_devices(0);
    tracer_scene *scene = CHECKED(tracer_scene_build, devices, BASE_SCENE, nullptr, 0);
    assert_fails("devices is NULL", tracer_scene_build, nullptr, "", nullptr, 0);
    assert_fails("shapes is NULL", tracer_scene_build, devices, "", nullptr, 1);
    assert_fails("path is NULL", tracer_scene_load, devices, nullptr);
    assert_fails("cannot open", tracer_scene_load, devices, "absent.txt");
    assert_fails("statements:1:", tracer_scene_build, devices, "sphere", nullptr, 0);
    assert_fails("gpus is NULL", tracer_open, &(tracer_options){.gpu_count = 1});
    assert_fails("is NULL", tracer_scene_move, nullptr, 0, nullptr);
    assert_fails("scene is NULL", tracer_scene_commit, nullptr);
    assert_fails("path is NULL", tracer_scene_import, scene, nullptr);
    assert_fails("parameters is NULL", tracer_scene_set_camera, scene, nullptr, 1);
    assert_fails("material is NULL", tracer_scene_add_quad, scene, nullptr, ORIGIN, ORIGIN, ORIGIN);
    assert_fails("object is NULL", tracer_scene_add_instance, scene, nullptr, nullptr);
    assert_fails("light is NULL", tracer_light_set_parameters, nullptr, nullptr, 0);
    assert_fails("scene is NULL", tracer_render_start, nullptr, nullptr);
    assert_fails("job is NULL", tracer_render_finish, nullptr);
    assert_fails("job is NULL", tracer_render_save, nullptr, "image.png");
    uint32_t width = 1;
    tracer_render_size(nullptr, &width, nullptr);
    tracer_render_cancel(nullptr);
    tracer_render_read_linear(nullptr, nullptr);
    tracer_render_read_srgb(nullptr, nullptr, 3);
    assert_true(tracer_render_wait(nullptr, 0));
    assert_near(width + tracer_render_progress(nullptr), 0, 0);
    assert_string_equal(tracer_scene_warnings(nullptr), "");
    tracer_scene_free(scene);
    tracer_close(devices);
}

/* The emitter is behind the camera, which sees only the sky. */
static void emitter_edited_to_extreme_radiance_keeps_dim_pixels(void **)
{
    tracer_devices *devices = open_devices(0);
    tracer_scene *scene =
        CHECKED(tracer_scene_build, devices,
                "size 4 4\nsamples 2\ncamera from 0 0 4  at 0 0 0\nsky color 0.3 0.3 0.3\n"
                "material glow light color 1 1 1\nsphere glow center 0 0 8  radius 1\n",
                nullptr, 0);
    tracer_material *glow = CHECKED(tracer_scene_find_material, scene, "glow");
    const double radiances[] = {1, 1e13, 1};
    for (size_t i = 0; i < TR_COUNT_OF(radiances); i++) {
        CHECKED(tracer_material_set_parameters, glow, PARAMETERS(NUMBERS("color", radiances[i])));
        assert_near(render_frame(scene, nullptr).rgb[0], 0.3, 1e-6);
    }
    tracer_scene_free(scene);
    tracer_close(devices);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scene_from_calls_equals_scene_from_statements),
        cmocka_unit_test(emitter_edited_to_extreme_radiance_keeps_dim_pixels),
        cmocka_unit_test(mix_follows_edits_of_its_materials),
        cmocka_unit_test(imported_asset_is_framed_and_lit_like_loaded_asset),
        cmocka_unit_test(statements_after_commit_replace_automatic_choices),
        cmocka_unit_test(image_texture_in_uniform_environment_renders_albedo_times_radiance),
        cmocka_unit_test(edit_during_render_returns_error),
        cmocka_unit_test(invalid_edit_returns_error_and_changes_nothing),
        cmocka_unit_test(null_argument_returns_error),
    };
    return run_in_all_modes(tests);
}
