/* `depth N` allows a path exactly N segments. */
#include "fixture.h"
#include "scene_fixtures.h"

#define FACING_ORIGIN "camera from 0 0 4  at 0 0 0  fov 1\n"

static void depth_1_shows_only_emission(void **)
{
    const char *view = "size 8 8\nsamples 16\ndepth 1\nsky color 0.25 0.25 0.25\n" FACING_ORIGIN
                       "sphere lamp center 3 0 3  radius 1\n";
    const char *const dark_materials[] = {"white", "mirror", "glass"};
    assert_mean(render_scene("%s", view), 0.25, 1e-5);
    assert_mean(render_scene("%ssphere lamp center 0 0 0  radius 1", view), 1, 1e-5);
    for (size_t i = 0; i < TR_COUNT_OF(dark_materials); i++)
        assert_black(render_scene("%ssphere %s center 0 0 0  radius 1", view, dark_materials[i]));
}

static void depth_2_adds_direct_sky_lighting(void **)
{
    assert_mean(render_scene(PROBE "depth 2\n" WHITE_SKY FACING_ORIGIN
                                   "sphere grey center 0 0 0  radius 1"),
                0.5, 0.001);
}

/* From any point on the wall, a central light has form factor (r / R)^2 and the wall the rest. */
static void integrating_sphere_sums_a_geometric_series(void **)
{
    const double albedo = 0.8, light_fraction = 0.25, ratio = albedo * (1 - light_fraction);
    const int depths[] = {2, 3, 4, 6, 50};
    for (size_t i = 0; i < TR_COUNT_OF(depths); i++)
        assert_mean(render_scene("size 16 16\nsamples 256\ndepth %d\n" BLACK_SKY
                                 "camera from 0 0 1.5  at 0 0 2  fov 90\n"
                                 "material wall lambertian color 0.8 0.8 0.8\n"
                                 "sphere wall center 0 0 0  radius 2\n"
                                 "sphere lamp center 0 0 0  radius 1",
                                 depths[i]),
                    albedo * light_fraction * (1 - pow(ratio, depths[i] - 1)) / (1 - ratio), 0.003);
}

static void glass_slab_gains_one_internal_reflection_per_depth(void **)
{
    const double ior = 4, reflectance = compute_fresnel(0, ior);
    for (int depth = 2; depth <= 5; depth++) {
        double trapped_fraction = (1 - reflectance) * pow(reflectance, depth - 2);
        assert_mean(render_scene(PROBE "depth %d\n" WHITE_SKY FACING_ORIGIN
                                       "material dense dielectric ior %g\n"
                                       "box dense min -2 -2 -1  max 2 2 0",
                                 depth, ior),
                    1 - trapped_fraction, PROBE_TOLERANCE);
    }
}

/* At 45 degrees the ray hits a mirror at x = 0.5, 1.5, ... 69.5, and then escapes. */
static void corridor_of_70_reflections_needs_depth_71(void **)
{
    const char *corridor =
        "size 4 4\nsamples 16\n" WHITE_SKY "camera from 0 0.5 0  at 1 1.5 0  fov 0.01\n"
        "quad mirror corner 0 0 -1  u 70 0 0  v 0 0 2\n"
        "quad mirror corner 0 1 -1  u 70 0 0  v 0 0 2\n";
    assert_black(render_scene("%sdepth 70", corridor));
    assert_mean(render_scene("%sdepth 71", corridor), 1, 1e-3);
}

static void default_depth_in_dense_white_medium_conserves_energy(void **)
{
    assert_mean(render_scene("size 16 16\nsamples 128\n" WHITE_SKY FACING_ORIGIN
                             "material cloud medium color 1 1 1  density 20\n"
                             "sphere cloud center 0 0 0  radius 1"),
                1, 0.02);
}

/* The mean path length is 128 (1 + ln(65535 / 128)) = 927. */
static void default_depth_in_lossless_enclosure_has_bounded_path_length(void **)
{
    const TestImage image = render_scene("size 16 16\nsamples 4\n" WHITE_SKY FACING_ORIGIN
                                         "sphere white center 0 0 0  radius 5");
    assert_between((double)image.report.rays / (16 * 16 * 4), 400, 1500);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(depth_1_shows_only_emission),
        cmocka_unit_test(depth_2_adds_direct_sky_lighting),
        cmocka_unit_test(integrating_sphere_sums_a_geometric_series),
        cmocka_unit_test(glass_slab_gains_one_internal_reflection_per_depth),
        cmocka_unit_test(default_depth_in_dense_white_medium_conserves_energy),
        cmocka_unit_test(default_depth_in_lossless_enclosure_has_bounded_path_length),
        cmocka_unit_test(corridor_of_70_reflections_needs_depth_71),
    };
    return run_with_bvh_padding(tests);
}
