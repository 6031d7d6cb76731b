/* The radiance of a white floor under lights of radiance 1 equals their form factor. */
#include "fixture.h"
#include "scene_fixtures.h"

/* Lights at y = 1 that cover x in [0, 2] and z in [0, 1]. */
#define FACING_DOWN "corner 0 1 0  u 2 0 0  v 0 0 1"
#define FACING_UP "corner 0 1 0  u 0 0 1  v 2 0 0"
#define PANEL_VERTICES "0 1 0\n2 1 0\n2 1 1\n0 1 1\n0.2 1 0.1\n"
#define PANEL_FACES "3 0 1 4\n3 1 2 4\n3 2 3 4\n3 3 0 4\n" /* of unequal areas */

/* From a point to a parallel rectangle at height 1 that has a corner right above it. */
static double rectangle_form_factor(double width, double length)
{
    double a = hypot(1, width), b = hypot(1, length);
    return (width / a * atan(length / a) + length / b * atan(width / b)) / (2 * M_PI);
}

/* To a sphere that is wholly above the horizon. */
static double sphere_form_factor(double x, double y, double radius)
{
    return radius * radius * y / pow(hypot(x, y), 3);
}

static TestImage render_lit_floor(const char *lights)
{
    return render_scene(PROBE BLACK_SKY "%squad white " FLOOR "\n%s", format_origin_camera(60),
                        lights);
}

#define assert_floor_radiance(lights, expected)                                                    \
    assert_mean(render_lit_floor(lights), expected, 0.01 * (expected))

static void two_sided_quad_emits_from_both_sides(void **)
{
    assert_floor_radiance("quad lamp " FACING_DOWN, rectangle_form_factor(2, 1));
    assert_floor_radiance("quad lamp " FACING_UP, rectangle_form_factor(2, 1));
}

static void one_sided_quad_emits_only_along_normal(void **)
{
    assert_floor_radiance("quad spot " FACING_DOWN, rectangle_form_factor(2, 1));
    assert_black(render_lit_floor("quad spot " FACING_UP));
}

static void one_sided_quad_is_black_from_behind(void **)
{
    const char *scene_text = "size 4 4\nsamples 16\nsky color 0.5 0.5 0.5\nquad spot " FLOOR "\n";
    assert_mean(render_scene("%s%s", scene_text, format_origin_camera(30)), 1, 1e-5);
    assert_black(render_scene("%s%s", scene_text, format_origin_camera(150)));
}

static void slanted_quad_light_matches_its_triangulation(void **)
{
    write_mesh("slanted.ply", "0 0.5 0\n1 1 0\n2 1.5 1\n1 1 1\n", "3 0 1 2\n3 0 2 3\n");
    TestImage triangles = render_lit_floor("mesh lamp file slanted.ply");
    assert_true(image_compute_mean(&triangles) > 0.01);
    assert_floor_radiance("quad lamp corner 0 0.5 0  u 1 0.5 0  v 1 0.5 1",
                          image_compute_mean(&triangles));
}

static void mesh_light_matches_form_factor(void **)
{
    write_mesh("panel.ply", PANEL_VERTICES, PANEL_FACES);
    const char *flipped = "file panel.ply  rotate x 180  translate 0 2 0";
    assert_floor_radiance("mesh spot file panel.ply", rectangle_form_factor(2, 1));
    assert_floor_radiance(format_text("mesh lamp %s", flipped), rectangle_form_factor(2, 1));
    assert_black(render_lit_floor(format_text("mesh spot %s", flipped)));
}

static void tessellated_sphere_light_matches_analytic_sphere(void **)
{
    write_sphere_mesh("ball.ply", 48, false);
    assert_floor_radiance("mesh spot file ball.ply  translate 1 2 0", sphere_form_factor(1, 2, 1));
}

static void sphere_light_matches_form_factor(void **)
{
    assert_floor_radiance("sphere lamp center 1 2 0  radius 0.5", sphere_form_factor(1, 2, 0.5));
    assert_floor_radiance("sphere spot center 1 2 0  radius 1.9", sphere_form_factor(1, 2, 1.9));
}

/* BSDF sampling would almost never hit it, and 1 - cos of its angle rounds to 0 in a float. */
static void tiny_distant_light_is_sampled_directly(void **)
{
    assert_floor_radiance(
        "material sun light color 1e8 1e8 1e8\nsphere sun center 60 80 0  radius 0.01",
        1e8 * sphere_form_factor(60, 80, 0.01));
}

static void sphere_light_on_horizon_contributes_upper_half(void **)
{
    double angle = asin(0.8);
    assert_floor_radiance("sphere lamp center 2 0 0  radius 1.6",
                          (angle - sin(angle) * cos(angle)) / M_PI);
}

static void sphere_light_emits_inward_only_if_two_sided(void **)
{
    assert_floor_radiance("sphere lamp center 1 0.5 0  radius 3", 1.0);
    assert_black(render_lit_floor("sphere spot center 1 0.5 0  radius 3"));
}

static void lights_of_all_types_and_colors_are_additive(void **)
{
    write_mesh("panel.ply", PANEL_VERTICES, PANEL_FACES);
    TestImage image = render_lit_floor("material red light color 8 0 0\n"
                                       "material green light color 0 3 0  sides 1\n"
                                       "material blue light color 1 0 20\n"
                                       "material off light color 0 0 0\n"
                                       "quad red " FACING_DOWN "\n"
                                       "mesh green file panel.ply  rotate y 90\n"
                                       "sphere blue center -1 2 0  radius 0.5\n"
                                       "sphere off center -3 1 3  radius 0.5\n");
    double panel = rectangle_form_factor(2, 1), sphere = sphere_form_factor(-1, 2, 0.5);
    const double expected[3] = {8 * panel + sphere, 3 * panel, 20 * sphere};
    for (int channel = 0; channel < 3; channel++)
        assert_near(image_compute_channel_mean(&image, channel), expected[channel],
                    0.01 * expected[channel]);
}

static void shapes_and_other_lights_cast_shadows(void **)
{
    const char *ceiling = "quad lamp " FACING_DOWN "\n";
    const char *occluder = "corner 0 0.5 0  u 0.5 0 0  v 0 0 0.5";
    assert_floor_radiance(format_text("%squad black %s", ceiling, occluder),
                          rectangle_form_factor(2, 1) - rectangle_form_factor(1, 1));
    assert_floor_radiance(format_text("%squad lamp %s", ceiling, occluder),
                          rectangle_form_factor(2, 1));
    assert_floor_radiance(
        "sphere lamp center 0 4 0  radius 2\nsphere black center 0 1 0  radius 0.3",
        sphere_form_factor(0, 4, 2) - sphere_form_factor(0, 1, 0.3));
    assert_black(render_lit_floor("quad lamp " FACING_DOWN "  translate 0 -2 0"));
}

static void mirrored_light_is_counted_once(void **)
{
    /* The mirror is in the plane z = 1, so the light and its reflection cover z from 0 to 2. */
    assert_floor_radiance("quad spot " FACING_DOWN
                          "\nquad mirror corner 0 0 1  u 2 0 0  v 0 1 0\ndepth 3",
                          rectangle_form_factor(2, 2));
}

static bool hits_quad_light(double x, double y, double z)
{
    return x > 0 && x < 2 * y && z > 0 && z < y;
}

static bool hits_sphere_light(double x, double y, double z)
{
    double cosine = (2 * x + y) / sqrt(5 * (x * x + y * y + z * z));
    return cosine > sqrt(1 - 0.8 * 0.8 / 5);
}

/* Integrates the fuzz model at 60 degrees over a Fibonacci spiral of unit vectors. */
static double compute_hit_fraction(double fuzz, bool (*hits_light)(double, double, double))
{
    const int count = 100000;
    int hits = 0;
    for (int i = 0; i < count; i++) {
        double height = 1 - (2 * i + 1.0) / count, angle = i * M_PI * (3 - sqrt(5));
        double radius = fuzz * sqrt(1 - height * height), y = 0.5 + fuzz * height;
        hits += y > 0 && hits_light(sqrt(0.75) + radius * cos(angle), y, radius * sin(angle));
    }
    return (double)hits / count;
}

static void fuzzy_metal_reflection_matches_quadrature(void **)
{
    const double fuzz_values[] = {0.02, 0.5, 1, 1.5};
    for (size_t i = 0; i < TR_COUNT_OF(fuzz_values); i++) {
        const char *metal =
            format_text(PROBE BLACK_SKY "%smaterial rough metal color 1 1 1  fuzz %g\n"
                                        "quad rough " FLOOR "\n",
                        format_origin_camera(60), fuzz_values[i]);
        assert_mean(render_scene("%squad spot " FACING_DOWN, metal),
                    compute_hit_fraction(fuzz_values[i], hits_quad_light), 0.003);
        assert_mean(render_scene("%ssphere lamp center 2 1 0  radius 0.8", metal),
                    compute_hit_fraction(fuzz_values[i], hits_sphere_light), 0.003);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_sided_quad_emits_from_both_sides),
        cmocka_unit_test(one_sided_quad_emits_only_along_normal),
        cmocka_unit_test(one_sided_quad_is_black_from_behind),
        cmocka_unit_test(slanted_quad_light_matches_its_triangulation),
        cmocka_unit_test(mesh_light_matches_form_factor),
        cmocka_unit_test(tessellated_sphere_light_matches_analytic_sphere),
        cmocka_unit_test(sphere_light_matches_form_factor),
        cmocka_unit_test(tiny_distant_light_is_sampled_directly),
        cmocka_unit_test(sphere_light_on_horizon_contributes_upper_half),
        cmocka_unit_test(sphere_light_emits_inward_only_if_two_sided),
        cmocka_unit_test(lights_of_all_types_and_colors_are_additive),
        cmocka_unit_test(shapes_and_other_lights_cast_shadows),
        cmocka_unit_test(mirrored_light_is_counted_once),
        cmocka_unit_test(fuzzy_metal_reflection_matches_quadrature),
    };
    return run_with_bvh_padding(tests);
}
