/* Lights and the film. A white floor has a radiance of its irradiance over pi. */
#include "pbrt_fixture.h"

#include <math.h>

static void assert_irradiance(const char *light, double expected)
{
    assert_mean(render_pbrt(ORIGIN_VIEW, WHITE_FLOOR "%s", light), expected / M_PI,
                0.005 * expected / M_PI + 1e-6);
}

static void point_light_follows_inverse_square_law(void **)
{
    assert_irradiance(
        "Translate 0 0 1 LightSource 'point' 'point3 from' [0 0 1] 'rgb I' [2 2 2] 'float scale' 3",
        1.5);
    assert_irradiance("LightSource 'point' 'point3 from' [0 0 2] 'float power' 100",
                      100 / (16 * M_PI));
}

static void spot_light_fills_cone(void **)
{
    const char *spot =
        "LightSource 'spot' 'point3 from' [0 0 1] 'point3 to' [1 0 0] 'float coneangle'";
    assert_irradiance(format_text("%s 51", spot), 1);
    assert_irradiance(format_text("%s 44", spot), 0);
    assert_irradiance(format_text("%s 60 'float conedeltaangle' 0 'float power' 2", spot),
                      2 / M_PI);
}

static void distant_light_follows_cosine_law(void **)
{
    assert_irradiance("LightSource 'distant' 'point3 from' [4 0 4] 'float illuminance' 5", 3);
}

static void area_lights_match_form_factors(void **)
{
    assert_irradiance(EMITTER "'rgb L' [4 4 4] Translate 0 0 4 Shape 'sphere'", M_PI / 4);
    assert_irradiance(EMITTER "'float power' 100 Translate 0 0 4 Shape 'sphere' 'float radius' 2",
                      100 / (64 * M_PI));
    assert_irradiance(EMITTER "'bool twosided' true Shape 'disk' 'float height' 2", M_PI / 5);
    assert_irradiance(EMITTER "'float power' 5 ReverseOrientation Shape 'disk' 'float height' 2",
                      1 / M_PI);
}

static void emitter_also_reflects(void **)
{
    assert_mean(render_pbrt(ORIGIN_VIEW, UNIFORM_LIGHT "AreaLightSource 'diffuse'" PBRT_SQUARE),
                1.5, 0.005);
}

static void infinite_lights_add(void **)
{
    assert_irradiance("", 0);
    assert_irradiance(UNIFORM_LIGHT UNIFORM_LIGHT "'float illuminance' 2", M_PI + 2);
}

/* In the square, +z is the centre, -z the corners, +x the right and +y the bottom. */
static void equal_area_map_has_documented_orientation(void **)
{
    float values[25];
    for (int i = 0; i < 25; i++)
        values[i] = (float)i;
    write_pfm("sky.pfm", 5, 5, values);
    static const struct {
        const char *direction, *transform;
        double texel;
    } cases[] = {{"0 0 1", "", 12},
                 {"1 0 0", "", 14},
                 {"-1 0 0", "", 10},
                 {"0 1 0", "", 22},
                 {"0.1 -0.1 -1", "", 4},
                 {"0 1 0", "Rotate 90 0 0 1", 14},
                 {"1 0 0", "Scale -1 1 1", 10}};
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++)
        assert_mean(render_pbrt(format_text("Sampler 'sobol' LookAt 0 0 0  %s  0.1 0.2 1 Camera "
                                            "'perspective' 'float fov' 1",
                                            cases[i].direction),
                                "%s" UNIFORM_LIGHT "'string filename' 'sky.pfm'",
                                cases[i].transform),
                    cases[i].texel, 0.01);
}

static void image_light_scales_to_illuminance(void **)
{
    float values[32 * 32];
    TestRng rng = {7};
    for (size_t i = 0; i < TR_COUNT_OF(values); i++)
        values[i] = (float)rng_uniform(&rng, 1, 5);
    write_pfm("sky.pfm", 32, 32, values);
    assert_irradiance(UNIFORM_LIGHT "'string filename' 'sky.pfm' 'float illuminance' 2", 2);
}

static void light_spectra_have_unit_luminance(void **)
{
    static const char *const spectra[] = {"'blackbody L' 2700", "'spectrum L' 'stdillum-A'",
                                          "'spectrum L' [400 10  700 90]"};
    for (size_t i = 0; i < TR_COUNT_OF(spectra); i++) {
        const TestImage image = render_pbrt("Sampler 'sobol'", UNIFORM_LIGHT "%s", spectra[i]);
        const double red = image_compute_channel_mean(&image, 0),
                     blue = image_compute_channel_mean(&image, 2);
        assert_near(0.2126 * red + 0.7152 * image_compute_channel_mean(&image, 1) + 0.0722 * blue,
                    1, 0.001);
        assert_true(red > 2 * blue);
    }
}

static void film_applies_iso_shutter_and_white_balance(void **)
{
    assert_color(
        render_pbrt("Camera 'perspective' 'float shutterclose' 0.5 Film 'rgb' 'float iso' 300 "
                    "'float whitebalance' 4000 'integer xresolution' 2 'integer yresolution' 2",
                    UNIFORM_LIGHT "'blackbody L' 4000"),
        1.5, 1.5, 1.5, 0.08);
}

/* The green primary of Rec. 709 in Rec. 2020, from ITU-R BT.2087. */
static void color_space_converts_to_srgb(void **)
{
    assert_color(
        render_pbrt("ColorSpace 'rec2020'", UNIFORM_LIGHT "'rgb L' [0.3293 0.9195 0.0880]"), 0, 1,
        0, 0.001);
}

/* Inside an emitting sphere of albedo 1/2, each scattering event adds a term of a geometric series.
 */
static void max_depth_counts_scattering_events(void **)
{
    for (int depth = 0; depth < 3; depth++)
        assert_mean(render_pbrt(format_text("Integrator 'bdpt' 'integer maxdepth' %d", depth),
                                "AreaLightSource 'diffuse' 'bool twosided' true Shape 'sphere'"),
                    2 - pow(0.5, depth), 0.005);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(point_light_follows_inverse_square_law),
        cmocka_unit_test(spot_light_fills_cone),
        cmocka_unit_test(distant_light_follows_cosine_law),
        cmocka_unit_test(area_lights_match_form_factors),
        cmocka_unit_test(emitter_also_reflects),
        cmocka_unit_test(infinite_lights_add),
        cmocka_unit_test(equal_area_map_has_documented_orientation),
        cmocka_unit_test(image_light_scales_to_illuminance),
        cmocka_unit_test(light_spectra_have_unit_luminance),
        cmocka_unit_test(film_applies_iso_shutter_and_white_balance),
        cmocka_unit_test(color_space_converts_to_srgb),
        cmocka_unit_test(max_depth_counts_scattering_events),
    };
    return run_in_all_modes(tests);
}
