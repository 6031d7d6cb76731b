/* Direct light through thin sheets and parallel faces of glass. */
#include "fixture.h"
#include "scene_fixtures.h"

/* The floor is small, so that the light which a pane reflects back to it is negligible. */
#define WHITE_PATCH "quad white corner -0.01 0 0.01  u 0.02 0 0  v 0 0 -0.02\n"
#define SHEET "material sheet pbr transmission 1  roughness 0  thin\n"
#define SHEET_QUAD "quad sheet corner -9 2 -9  u 18 0 0  v 0 0 18\n"
#define SLAB "min -9 1.2 -9  max 9 1.21 9\n"

static double render_irradiance(const char *light, const char *panes)
{
    const TestImage image =
        render_scene("size 16 16\nsamples 128\n" BLACK_SKY
                     "camera from 0 0.5 0.1  at 0 0 0  fov 0.1\n" WHITE_PATCH "%s\n%s",
                     light, panes);
    return M_PI * image_compute_mean(&image);
}

/* Of a slab, with its internal reflections. */
static double compute_slab_transmittance(double degrees, double ior)
{
    const double reflectance = compute_fresnel(sin(radians(degrees)), ior);
    return (1 - reflectance) / (1 + reflectance);
}

/* Each gives an irradiance of 1, from 60 degrees off the zenith. */
static const char *const OBLIQUE_LIGHTS[] = {"point from 8.660254 5 0  color 200 200 200",
                                             "sun from 8.660254 5 0  color 2 2 2"};

static void slab_transmits_direct_light_by_fresnel_series(void **)
{
    const char *const panes[] = {"material m dielectric ior 2\nbox m " SLAB,
                                 "material m pbr transmission 1  roughness 0  ior 2\nbox m " SLAB,
                                 "material m dielectric ior 2\nobject o\nbox m " SLAB
                                 "end\ninstance o  scale 2  rotate y 30",
                                 "material m dielectric ior 2\nobject o\nbox m " SLAB
                                 "end\ninstance o  scale 1 2 3"};
    for (size_t i = 0; i < 2 * TR_COUNT_OF(panes); i++)
        assert_near(render_irradiance(OBLIQUE_LIGHTS[i % 2], panes[i / 2]),
                    compute_slab_transmittance(60, 2), 0.003);
}

static void stacked_panes_multiply_tint_and_absorption(void **)
{
    const char *panes = "material sheet pbr transmission 0.5  roughness 0  thin  ior 1  color 0.8 "
                        "0.8 0.8\n" SHEET_QUAD "material m dielectric ior 1  color 0.9 0.9 0.9  "
                        "absorption 0.5 0.5 0.5  distance 0.01\nbox m " SLAB;
    assert_near(render_irradiance("point from 0 2.0001 0  color 4 4 4", panes), 0.4 * 0.81 * 0.5,
                0.003);
    assert_near(render_irradiance("sun from 0 1 0  color 1 1 1", panes), 0.4 * 0.81 * 0.5, 0.003);
}

/* These lights are wide, so light sampling and BSDF sampling both find them. */
static void wide_light_behind_pane_is_counted_once(void **)
{
    const char *const lights[] = {"sun from 0 1 0  color 1 1 1  angle 60",
                                  "sphere lamp center 0 10 0  radius 5"};
    const char *const panes[] = {SHEET SHEET_QUAD, "box glass " SLAB,
                                 "material m pbr transmission 1  roughness 0\nbox m " SLAB};
    for (size_t i = 0; i < 2 * TR_COUNT_OF(panes); i++)
        assert_near(
            render_irradiance(lights[i % 2], panes[i / 2]) / render_irradiance(lights[i % 2], ""),
            i < 2 ? 1 - compute_fresnel(0, 1.5) : compute_slab_transmittance(20, 1.5), 0.012);
}

static void glass_blocks_in_white_environment_conserve_energy(void **)
{
    write_temp_text("white.hdr",
                    "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x80\x80\x80\x81");
    assert_near(render_irradiance("sky image file white.hdr", SHEET SHEET_QUAD
                                  "box glass min -1 0.7 -1  max 1 1.5 1  rotate x 10") /
                    M_PI,
                1, 0.01);
}

static void shadow_ray_is_blocked_by_anything_but_panes(void **)
{
    const char *const occluders[] = {
        "box glass " SLAB "quad black corner -9 3 -9  u 18 0 0  v 0 0 18",
        "sphere glass center 0 2 0  radius 1", "box glass min -1 1 -1  max 1 6 1",
        "depth 3\nbox glass " SLAB, "material m dielectric roughness 0.5\nbox m " SLAB "depth 2"};
    for (size_t i = 0; i < TR_COUNT_OF(occluders); i++)
        assert_near(render_irradiance("point from 0 5 0  color 25 25 25", occluders[i]), 0, 0);
}

static void shadow_catcher_under_pane_shows_its_transmittance(void **)
{
    assert_mean(
        render_scene(
            PROBE BLACK_SKY
            "background color 1 1 1\nfloor height 0\ncamera from 0 0.5 0.1  at 0 0 0  fov 0.1\n"
            "%s\nbox glass " SLAB,
            OBLIQUE_LIGHTS[0]),
        compute_slab_transmittance(60, 1.5), 0.002);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slab_transmits_direct_light_by_fresnel_series),
        cmocka_unit_test(stacked_panes_multiply_tint_and_absorption),
        cmocka_unit_test(wide_light_behind_pane_is_counted_once),
        cmocka_unit_test(glass_blocks_in_white_environment_conserve_energy),
        cmocka_unit_test(shadow_ray_is_blocked_by_anything_but_panes),
        cmocka_unit_test(shadow_catcher_under_pane_shows_its_transmittance),
    };
    return run_with_bvh_padding(tests);
}
