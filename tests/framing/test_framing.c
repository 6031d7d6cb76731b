/* The default camera. */
#include "render/fixture.h"
#include "render/scene_fixtures.h"

#include "../import/load_fixture.h"

#include <locale.h>

#define FILL 0.88

/* Bounds in normalized device coordinates, [-1, 1] on both axes. */
typedef struct NdcBounds {
    double low[2], high[2];
} NdcBounds;

static FlatScene load_scene(const char *text, LoadOptions options)
{
    return load_or_fail(text, make_temp_path("s.txt"), options).scene;
}

static NdcBounds project_spheres(const FlatScene *scene)
{
    const Vec3 axes[2] = {vec3_cross(scene->view.forward, scene->view.up), scene->view.up};
    const double slope = tan(0.5 * radians(scene->view.fov));
    const double slopes[2] = {slope * get_source(scene)->width / get_source(scene)->height, slope};
    NdcBounds bounds = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    for (uint32_t i = 0; i < scene->sphere_count; i++) {
        Vec3 offset = vec3_sub(scene->spheres[i].center, scene->view.position);
        double depth = vec3_dot(offset, scene->view.forward), radius = scene->spheres[i].radius;
        assert_true(depth > radius);
        for (int n = 0; n < 4; n++) {
            double lateral = vec3_dot(offset, axes[n / 2]),
                   signed_radius = n % 2 ? radius : -radius;
            double edge =
                scene->view.orthographic
                    ? (lateral + signed_radius) / scene->view.focus_distance
                    : tan(atan2(lateral, depth) + asin(signed_radius / hypot(lateral, depth)));
            bounds.low[n / 2] = fmin(bounds.low[n / 2], edge / slopes[n / 2]);
            bounds.high[n / 2] = fmax(bounds.high[n / 2], edge / slopes[n / 2]);
        }
    }
    return bounds;
}

/* A volume, plane, line or single point, of random size and far from the origin. */
static const char *make_random_cloud(TestRng *rng)
{
    const double size = pow(10, rng_uniform(rng, -6, 6));
    const int counts[] = {1, 3, 40, 6000}, count = counts[rng_next_u32(rng) % 4];
    double sides[3];
    for (int axis = 0; axis < 3; axis++)
        sides[axis] = rng_next_u32(rng) % 3 ? size : 0;
    TextBuilder builder;
    text_builder_begin(&builder);
    fprintf(builder.stream, "%d\n\n", count);
    for (int i = 0; i < count; i++) {
        fputs("C", builder.stream);
        for (int axis = 0; axis < 3; axis++)
            fprintf(builder.stream, " %.12g", 1e4 * size + sides[axis] * rng_uniform(rng, 0, 1));
        fputs("\n", builder.stream);
    }
    write_temp_text("cloud.xyz", text_builder_end(&builder));
    return format_text(GREY "particles grey file cloud.xyz  radius %g", 0.01 * size);
}

static void default_camera_centers_target_and_fills_image(void **)
{
    TestRng rng = {5};
    for (int trial = 0; trial < 150; trial++) {
        LoadOptions options = {.width = 25 + rng_next_u32(&rng) % 400, .height = 100};
        options.overrides = (SceneOverrides){.has_view = trial % 3 > 0,
                                             .orthographic = trial % 4 == 0,
                                             .z_up = trial % 5 ? OVERRIDE_NONE : OVERRIDE_ON};
        options.overrides.view.azimuth = rng_uniform(&rng, -180, 180);
        options.overrides.view.elevation = trial % 7 ? rng_uniform(&rng, -90, 90) : 90;
        FlatScene scene = load_scene(make_random_cloud(&rng), options);
        NdcBounds bounds = project_spheres(&scene);
        assert_near(fmax(bounds.high[0], bounds.high[1]), FILL, 0.04);
        for (int axis = 0; axis < 2; axis++)
            assert_near(bounds.low[axis], -bounds.high[axis], 0.03);
    }
}

static void default_camera_frames_instance_geometry(void **)
{
    write_sphere_mesh("ball.ply", 24, false);
    TestImage image = render_scene("size 50 50\nsamples 8\n" WHITE_SKY
                                   "object ball\nmesh black file ball.ply  translate 3 0 0\nend\n"
                                   "instance ball  scale -0.007  rotate z 40  translate 1 2 3");
    assert_near(1 - image_compute_mean(&image), M_PI / 4 * FILL * FILL, 0.01);
}

static void default_camera_ignores_large_ground_or_volume(void **)
{
    const char *spheres = GREY "material fog medium color 1 1 1  density 0.001\n"
                               "sphere grey center 0 1 0  radius 1\n"
                               "sphere grey center 3 0.2 1  radius 0.2\n";
    const char *surroundings[] = {
        "sphere grey center 0 -1000 0  radius 1000",
        "quad grey corner -100 0 100  u 200 0 0  v 0 0 -200",
        "box grey min -50 -1 -40  max 50 0 40",
        "sphere fog center 0 0 0  radius 5000\nsphere grey center 0 -100 0  radius 100"};
    FlatScene reference = load_scene(spheres, (LoadOptions){});
    for (size_t i = 0; i < TR_COUNT_OF(surroundings); i++) {
        FlatScene scene =
            load_scene(format_text("%s%s", spheres, surroundings[i]), (LoadOptions){});
        assert_near(scene.view.focus_distance, reference.view.focus_distance, 1e-4);
    }
}

static void trajectory_reuses_first_camera_and_floor(void **)
{
    write_temp_text("rise.xyz", "1\n\nX 0 0 0\n1\n\nX 0 3 0\n");
    Scene *source = load_text(GREY "floor\nparticles grey file rise.xyz  radius 1").source;
    double heights[2][2];
    for (uint32_t frame = 0; frame < 2; frame++) {
        Error error;
        assert_true(scene_seek(source, &(FrameRequest){.frame = frame}, &error) &&
                    scene_commit(source, &error));
        const FlatScene scene = source->flat;
        assert_near(scene.origin[1] + scene.spheres[0].center.y, 3 * frame, 1e-6);
        heights[frame][0] = scene.origin[1] + scene.view.position.y;
        heights[frame][1] = scene.origin[1] + scene.quads[0].corner.y;
    }
    assert_near(heights[1][0], heights[0][0], 1e-5);
    assert_near(heights[1][1], heights[0][1], 1e-5);
    assert_between(heights[0][1], -1.1, -1.0);
}

static void framing_in_decimal_comma_locale_succeeds(void **)
{
    use_decimal_comma_locale();
    FlatScene scene =
        load_scene(GREY "floor\nsphere grey center 0.5 0 0  radius 0.25", (LoadOptions){});
    setlocale(LC_NUMERIC, "C");
    assert_near(project_spheres(&scene).high[1], FILL, 0.001);
}

int main()
{
    const struct CMUnitTest load_tests[] = {
        cmocka_unit_test(default_camera_centers_target_and_fills_image),
        cmocka_unit_test(default_camera_ignores_large_ground_or_volume),
        cmocka_unit_test(trajectory_reuses_first_camera_and_floor),
        cmocka_unit_test(framing_in_decimal_comma_locale_succeeds),
    };
    const struct CMUnitTest render_tests[] = {
        cmocka_unit_test(default_camera_frames_instance_geometry)};
    return cmocka_run_group_tests(load_tests, nullptr, nullptr) + run_in_all_modes(render_tests);
}
