/* White furnace tests: under a uniform sky of radiance 1, a pixel is the fraction not absorbed. */
#include "fixture.h"
#include "scene_fixtures.h"

#define CLOSE_UP "camera from 1 2 4  at 0 0 0  fov 10\n"
#define FULL_VIEW "camera from 1 2 4  at 0 0 0  fov 35\n"

static const char *const convex_shapes[] = {
    "sphere subject center 0 0 0  radius 1",
    "box subject min -1 -1 -1  max 1 1 1  rotate y 30",
    "mesh subject file ball.ply",
    "quad subject " FLOOR,
    "quad subject " FLOOR "  rotate x 180",
};

static void assert_convex_shapes_return_albedo(const char *material_type)
{
    const double color[3] = {0.25, 0.5, 0.9};
    write_sphere_mesh("ball.ply", 3, false);
    for (size_t i = 0; i < TR_COUNT_OF(convex_shapes); i++) {
        TestImage image = render_scene(
            "size 16 16\nsamples 64\n" CLOSE_UP WHITE_SKY "material subject %s color %g %g %g\n%s",
            material_type, color[0], color[1], color[2], convex_shapes[i]);
        for (int channel = 0; channel < 3; channel++)
            assert_near(image_compute_channel_mean(&image, channel), color[channel], 0.001);
    }
}

static void convex_diffuse_shapes_return_albedo(void **)
{
    assert_convex_shapes_return_albedo("lambertian");
}

static void convex_mirrors_return_reflectance(void **)
{
    assert_convex_shapes_return_albedo("metal");
}

static void clear_glass_conserves_energy(void **)
{
    write_sphere_mesh("ball.ply", 3, false);
    for (size_t i = 0; i < TR_COUNT_OF(convex_shapes); i++) {
        TestImage image = render_scene("size 16 16\nsamples 128\ndepth 1000\n" FULL_VIEW WHITE_SKY
                                       "material subject dielectric ior 1.5\n%s",
                                       convex_shapes[i]);
        assert_near(image_compute_mean(&image), 1, 0.002);
        assert_near(image_compute_min(&image), 1, 0.05);
    }
}

static void white_cavity_conserves_energy(void **)
{
    assert_mean(render_scene("size 16 16\nsamples 128\ndepth 1000\n" WHITE_SKY
                             "camera from 0.2 0.1 4  at 0 0 0  fov 20\n"
                             "quad white corner -1 -1 -1  u 2 0 0  v 0 2 0\n"
                             "quad white corner -1 -1 -1  u 2 0 0  v 0 0 2\n"
                             "quad white corner -1 -1 -1  u 0 2 0  v 0 0 2\n"
                             "quad white corner 1 1 1  u -2 0 0  v 0 0 -2\n"
                             "quad white corner 1 1 1  u 0 -2 0  v 0 0 -2\n"),
                1, PROBE_TOLERANCE);
}

/* The lights have the sky's radiance, so this also requires the MIS weights to sum to 1. */
static void lossless_shapes_and_lights_conserve_energy(void **)
{
    static const char *const materials[] = {"white", "lamp", "white", "mirror", "glass"};
    static const char *const shapes[][2] = {
        {"sphere", "center 0 0 0  radius 1"},
        {"box", "min -0.6 -0.6 -0.6  max 0.6 0.6 0.6"},
        {"mesh", "file ball.ply"},
    };
    write_sphere_mesh("ball.ply", 2, false);
    const char *scene_text = "quad white " FLOOR "  translate 0 -1 0\n";
    for (int i = 0; i < 27; i++) {
        const int x = i % 3, y = i / 3 % 3, z = i / 9, shape_type = (x + y + z) % 3;
        scene_text =
            format_text("%s%s %s %s  scale 0.28  rotate x %d  translate %g %g %g\n", scene_text,
                        shapes[shape_type][0], materials[i % 5], shapes[shape_type][1], 25 * i,
                        0.6 * (x - 1), 0.6 * (y - 1), 0.6 * (z - 1));
    }
    assert_mean(render_scene(PROBE "depth 1000\n" FULL_VIEW WHITE_SKY "%s", scene_text), 1,
                PROBE_TOLERANCE);
}

/* A uniform unit vector's y is uniform in [-1, 1], and the ray is absorbed if the mirror
 * direction's y plus fuzz times that is negative. */
static void fuzzy_metal_absorbs_below_horizon_samples(void **)
{
    const double cases[][2] = {{0, 0.9}, {60, 0.4}, {60, 1}, {80, 0.5}};
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++) {
        double degrees = cases[i][0], fuzz = cases[i][1];
        assert_mean(render_scene(PROBE WHITE_SKY "%smaterial rough metal color 1 1 1  fuzz %g\n"
                                                 "quad rough " FLOOR,
                                 format_origin_camera(degrees), fuzz),
                    fmin(1, (1 + cos(radians(degrees)) / fuzz) / 2), PROBE_TOLERANCE);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(convex_diffuse_shapes_return_albedo),
        cmocka_unit_test(convex_mirrors_return_reflectance),
        cmocka_unit_test(clear_glass_conserves_energy),
        cmocka_unit_test(white_cavity_conserves_energy),
        cmocka_unit_test(lossless_shapes_and_lights_conserve_energy),
        cmocka_unit_test(fuzzy_metal_absorbs_below_horizon_samples),
    };
    return run_with_bvh_padding(tests);
}
