/* The shadow-catcher floor. */
#include "render/fixture.h"
#include "render/scene_fixtures.h"

/* From the origin, this sphere subtends a cone about the zenith with half-angle sine 0.6. */
#define SPHERE_OVER_FLOOR "sphere black center 0 5 0  radius 3\nfloor height 0\n"
#define SPHERE_SINE 0.6
#define BACKGROUND "background color 0.8 0.8 0.8\n"

static TestImage render_under_sphere(const char *light)
{
    return render_scene(PROBE SPHERE_OVER_FLOOR "%s\n%s", format_origin_camera(70), light);
}

/* Radiance (1 1 1) above the horizon, and four times that below, which must be ignored. */
static const char *make_two_tone_environment()
{
    TextBuilder builder;
    text_builder_begin(&builder);
    fputs("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 64 +X 4\n", builder.stream);
    for (int i = 0; i < 64 * 4; i++)
        fputs(i < 40 * 4 ? "\x80\x80\x80\x81" : "\x80\x80\x80\x83", builder.stream);
    write_temp_text("two-tone.hdr", text_builder_end(&builder));
    return "sky image file two-tone.hdr\n";
}

static void unshadowed_catcher_matches_background(void **)
{
    const char *lights[] = {GRADIENT_SKY, "sky studio\n", make_two_tone_environment(),
                            WHITE_SKY "sun from 1 2 3  color 5 4 3\n"};
    const char *backgrounds[] = {"background sky\n", "background color 0.1 0.5 0.9\n"};
    for (size_t i = 0; i < 2 * TR_COUNT_OF(lights); i++) {
        const char *empty =
            format_text("size 24 16\nsamples 8\ncamera from 0 1 4  at 0 0.5 0\n%s%s", lights[i / 2],
                        backgrounds[i % 2]);
        TestImage expected = render_scene("%s", empty),
                  actual = render_scene("%sfloor height 0", empty);
        assert_true(image_compute_mean(&expected) > 0.01);
        assert_near(image_compute_rmse(&actual, &expected), 0, 1e-6);
    }
}

static void uniform_sky_shadow_equals_form_factor(void **)
{
    const double visibility = 1 - SPHERE_SINE * SPHERE_SINE;
    assert_mean(render_under_sphere(WHITE_SKY), visibility, PROBE_TOLERANCE);
    assert_mean(render_under_sphere("sky color 7 7 7\n" BACKGROUND), 0.8 * visibility,
                PROBE_TOLERANCE);
    assert_mean(render_under_sphere(format_text("%s" BACKGROUND, make_two_tone_environment())),
                0.8 * visibility, 2 * PROBE_TOLERANCE);
}

static void gradient_sky_shadow_is_radiance_weighted(void **)
{
    /* The integral of (1 + c) c from the horizon to the sphere's cosine, divided by that to 1. */
    const double c = 0.8, visibility = (c * c / 2 + c * c * c / 3) / (1.0 / 2 + 1.0 / 3);
    assert_mean(render_under_sphere(GRADIENT_SKY BACKGROUND), 0.8 * visibility, PROBE_TOLERANCE);
}

static void sun_shadow_is_irradiance_weighted(void **)
{
    const char *occluded_sun = "sun from 0 1 0  color 2 2 2\n";
    const char *visible_sun =
        "sun from 0 1 1.7320508  color 6 6 6\n"; /* irradiance 3 on the floor */
    assert_mean(render_under_sphere(format_text(BLACK_SKY BACKGROUND "%s", occluded_sun)), 0, 1e-6);
    assert_mean(render_under_sphere(format_text(BLACK_SKY BACKGROUND "%s", visible_sun)), 0.8,
                1e-5);
    assert_mean(
        render_under_sphere(format_text(WHITE_SKY BACKGROUND "%s%s", occluded_sun, visible_sun)),
        0.8 * (M_PI * (1 - SPHERE_SINE * SPHERE_SINE) + 3) / (M_PI + 2 + 3), PROBE_TOLERANCE);
}

/* Irradiance 2 from behind the sphere, and 3 from beside it. */
#define OCCLUDED_POINT "point from 0 10 0  color 200 200 200\n"
#define VISIBLE_POINT "point from 0 5 8.660254  color 600 600 600\n"

static void point_light_shadow_is_irradiance_weighted(void **)
{
    assert_mean(render_under_sphere(BLACK_SKY BACKGROUND OCCLUDED_POINT), 0, 1e-6);
    assert_mean(render_under_sphere(BLACK_SKY BACKGROUND VISIBLE_POINT), 0.8, 1e-5);
    assert_mean(render_under_sphere(BLACK_SKY BACKGROUND "point from 0 1 0  color 1 1 1"), 0.8,
                1e-5);
    assert_mean(render_under_sphere(WHITE_SKY BACKGROUND OCCLUDED_POINT VISIBLE_POINT),
                0.8 * (M_PI * (1 - SPHERE_SINE * SPHERE_SINE) + 3) / (M_PI + 2 + 3),
                PROBE_TOLERANCE);
    const char *many_lights = BLACK_SKY BACKGROUND;
    for (int i = 0; i < 20; i++)
        many_lights = format_text("%s" OCCLUDED_POINT VISIBLE_POINT, many_lights);
    assert_mean(render_under_sphere(many_lights), 0.8 * 3 / 5, 2 * PROBE_TOLERANCE);
}

/* A sphere of radiance 1 at the zenith gives pi times its squared sine. */
static void area_light_shadow_is_irradiance_weighted(void **)
{
    assert_mean(render_under_sphere(BLACK_SKY BACKGROUND "sphere lamp center 0 50 0  radius 40"),
                0.8 * (1 - SPHERE_SINE * SPHERE_SINE / 0.64), PROBE_TOLERANCE);
    assert_mean(render_under_sphere(BLACK_SKY BACKGROUND
                                    "sphere lamp center 0 50 0  radius 25\n" VISIBLE_POINT),
                0.8 * 3 / (3 + M_PI * 0.25), PROBE_TOLERANCE);
    assert_mean(render_under_sphere(BLACK_SKY BACKGROUND "box lamp min -1 9 -1  max 1 10 1"), 0,
                1e-6);
    assert_mean(render_under_sphere(BLACK_SKY BACKGROUND "box lamp min 5 1 -1  max 7 2 1"), 0.8,
                1e-5);
}

static void catcher_without_light_has_no_shadow(void **)
{
    assert_mean(render_under_sphere(BLACK_SKY BACKGROUND), 0.8, 1e-5);
}

static void low_sun_shadow_is_not_clipped(void **)
{
    /* At an elevation of one degree, the shadow is offset by 57 times the sphere's height. */
    assert_mean(render_scene(PROBE BLACK_SKY BACKGROUND "camera from 0 9 0  at 0 0 0  up 1 0 0  "
                                                        "fov 0.1\n"
                                                        "sphere black center 57.29 1 0  radius 1\n"
                                                        "sun from 57.29 1 0  color 1 1 1\nfloor"),
                0, 1e-6);
}

static void reflected_catcher_is_lambertian(void **)
{
    assert_mean(render_scene(PROBE WHITE_SKY "camera from 0 11 1  at 0 10 0  fov 0.01\n"
                                             "quad mirror corner -0.1 9.9 0  u 0.2 0 0  v 0 0.2 0\n"
                                             "floor height 0  color 0.25 0.25 0.25"),
                0.25, PROBE_TOLERANCE);
}

static void catcher_above_camera_is_invisible(void **)
{
    const char *text = PROBE WHITE_SKY "camera from 0 -4 1  at 0 1 0  fov 1\n"
                                       "sphere grey center 0 1 0  radius 1\n";
    assert_mean(render_scene("%sfloor", text), 0.5, PROBE_TOLERANCE);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unshadowed_catcher_matches_background),
        cmocka_unit_test(uniform_sky_shadow_equals_form_factor),
        cmocka_unit_test(gradient_sky_shadow_is_radiance_weighted),
        cmocka_unit_test(sun_shadow_is_irradiance_weighted),
        cmocka_unit_test(point_light_shadow_is_irradiance_weighted),
        cmocka_unit_test(area_light_shadow_is_irradiance_weighted),
        cmocka_unit_test(catcher_without_light_has_no_shadow),
        cmocka_unit_test(low_sun_shadow_is_not_clipped),
        cmocka_unit_test(reflected_catcher_is_lambertian),
        cmocka_unit_test(catcher_above_camera_is_invisible),
    };
    return run_in_all_modes(tests);
}
