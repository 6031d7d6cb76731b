/* Media and subsurface scattering. */
#include "pbrt_fixture.h"

#include <math.h>

#define ABSORBER                                                                                   \
    "MakeNamedMedium 'm' 'rgb sigma_a' [1 2 3] 'rgb sigma_s' [0 0 0] 'float scale' 0.25 "
#define HOMOGENEOUS "'string type' 'homogeneous' "
#define BOUNDARY " MediumInterface 'm' '' Material 'interface' Shape 'sphere' "

static void assert_path_length(TestImage image, double length)
{
    assert_color(image, exp(-0.25 * length), exp(-0.5 * length), exp(-0.75 * length), 0.01);
}

static void enclosed_medium_follows_beer_lambert_law(void **)
{
    assert_path_length(render_pbrt(TOP_VIEW, UNIFORM_LIGHT ABSORBER HOMOGENEOUS BOUNDARY), 2);
    assert_path_length(
        render_pbrt(
            TOP_VIEW, UNIFORM_LIGHT ABSORBER HOMOGENEOUS
            "MediumInterface 'm' '' Material 'dielectric' 'float eta' 1.0001 Shape 'sphere'"),
        2);
    assert_path_length(render_pbrt(TOP_VIEW, UNIFORM_LIGHT ABSORBER HOMOGENEOUS BOUNDARY
                                   "MediumInterface '' 'm' Shape 'sphere' 'float radius' 0.5"),
                       1);
}

static void outside_medium_without_boundary_fills_shape(void **)
{
    assert_path_length(render_pbrt(TOP_VIEW, UNIFORM_LIGHT ABSORBER HOMOGENEOUS
                                   "MediumInterface '' 'm' Material 'interface' Shape 'sphere'"),
                       2);
}

static void camera_medium_extends_to_its_boundary(void **)
{
    const char *options = ABSORBER HOMOGENEOUS "MediumInterface '' 'm' " TOP_VIEW;
    assert_path_length(render_pbrt(options, EMITTER "Translate 0 0 6" PBRT_SQUARE), 3);
    assert_path_length(render_pbrt(options, UNIFORM_LIGHT "Translate 0 0 9" BOUNDARY), 1);
}

static void medium_emits_what_it_absorbs(void **)
{
    assert_color(
        render_pbrt(TOP_VIEW, ABSORBER HOMOGENEOUS "'rgb Le' [1 1 1] 'float Lescale' 2" BOUNDARY),
        2 - 2 * exp(-0.5), 2 - 2 * exp(-1), 2 - 2 * exp(-1.5), 0.03);
}

/* Single scattering in a thin medium is the optical depth times the phase function. */
static void positive_g_scatters_forward(void **)
{
    const double forward_phase = (1 + 0.5) / (4 * M_PI * 0.25);
    assert_mean(
        render_pbrt(TOP_VIEW "Integrator 'volpath' 'integer maxdepth' 1",
                    "LightSource 'distant' 'point3 to' [0.01 0 1] MakeNamedMedium 'm' " HOMOGENEOUS
                    "'float sigma_a' 0 'float sigma_s' 0.25 'float g' 0.5" BOUNDARY),
        0.5 * exp(-0.5) * forward_phase, 0.005);
}

/* The view's axis passes through the centres of the voxels of odd index, whose sum is 4. */
static void grids_have_x_fastest_between_p0_and_p1(void **)
{
    const char *size =
        "'integer nx' 2 'integer ny' 1 'integer nz' 4 'point3 p0' [-3 -1 -1] 'point3 p1' [1 1 1]";
    assert_path_length(
        render_pbrt(
            TOP_VIEW,
            UNIFORM_LIGHT
            "Scale 0.5 0.5 0.5 " ABSORBER
            "'string type' 'uniformgrid' %s 'float density' [9 0 9 1 9 3 9 0] Identity" BOUNDARY,
            size),
        1);
    assert_path_length(
        render_pbrt(TOP_VIEW,
                    UNIFORM_LIGHT
                    "MakeNamedMedium 'm' 'string type' 'rgbgrid' %s 'float scale' 0.25\n"
                    "'rgb sigma_a' [0 0 0 0 0 0  0 0 0 1 2 3  0 0 0 3 6 9  0 0 0 0 0 0]\n"
                    "'rgb sigma_s' [0 0 0 0 0 0  0 0 0 0 0 0  0 0 0 0 0 0  0 0 0 0 0 0]" BOUNDARY,
                    size),
        2);
}

static void thick_subsurface_has_its_reflectance(void **)
{
    assert_color(render_pbrt(ORIGIN_VIEW, UNIFORM_LIGHT
                             "Material 'subsurface' 'float eta' 1 'rgb reflectance' [0.2 0.5 0.7] "
                             "'rgb mfp' [0.001 0.001 0.001] Shape 'sphere'"),
                 0.2, 0.5, 0.7, 0.02);
}

/* A half-space of albedo near 1 reflects about 1 - 4 sqrt((1 - albedo) / 3), by diffusion theory.
 */
static void subsurface_preset_matches_diffusion_theory(void **)
{
    const TestImage image =
        render_pbrt(ORIGIN_VIEW, UNIFORM_LIGHT "Material 'subsurface' 'string name' 'Marble' "
                                               "'float scale' 1000 'float eta' 1 Shape 'sphere'");
    assert_color(image, 0.93, 0.91, 0.89, 0.02);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(enclosed_medium_follows_beer_lambert_law),
        cmocka_unit_test(outside_medium_without_boundary_fills_shape),
        cmocka_unit_test(camera_medium_extends_to_its_boundary),
        cmocka_unit_test(medium_emits_what_it_absorbs),
        cmocka_unit_test(positive_g_scatters_forward),
        cmocka_unit_test(grids_have_x_fastest_between_p0_and_p1),
        cmocka_unit_test(thick_subsurface_has_its_reflectance),
        cmocka_unit_test(subsurface_preset_matches_diffusion_theory),
    };
    return run_in_all_modes(tests);
}
