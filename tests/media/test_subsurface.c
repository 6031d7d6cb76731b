/* Random-walk subsurface scattering. */
#include "media_fixture.h"
#include "render/fixture.h"
#include "render/scene_fixtures.h"

#define SAMPLES "size 16 16\nsamples 128\n"
#define THICK_SLAB "\nbox m min -9 -9 -9  max 9 9 0\n"

static void thick_subsurface_reflects_its_color(void **)
{
    assert_color(render_scene(SAMPLES WHITE_SKY AXIAL_CAMERA
                              "material m lambertian color 0.8 0.4 0.05  "
                              "subsurface_radius 0.04 0.02 0.01" THICK_SLAB),
                 0.8, 0.4, 0.05, 0.015);
}

/* Light leaves diffusely, so a sun at normal incidence with an irradiance of pi gives the colour.
 */
static void subsurface_exit_samples_lights(void **)
{
    assert_color(render_scene(SAMPLES BLACK_SKY AXIAL_CAMERA
                              "sun from 0 0 1  color 3.14159 3.14159 3.14159\n"
                              "texture half checker colors 0.5 0.5 0.5  0.5 0.5 0.5\n"
                              "material m lambertian color 0.6 0.4 0  texture half  "
                              "subsurface_radius 0.02 0.02 0.02" THICK_SLAB),
                 0.3, 0.2, 0, 0.01);
}

static void principled_subsurface_matches_opaque_albedo(void **)
{
    const char *format = SAMPLES WHITE_SKY AXIAL_CAMERA "material m pbr color 0.6 0.3 0.1  coat 1";
    const TestImage opaque = render_scene("%s" THICK_SLAB, format);
    assert_color(render_scene("%s  subsurface_radius 0.01 0.02 0.03" THICK_SLAB, format),
                 image_compute_channel_mean(&opaque, 0), image_compute_channel_mean(&opaque, 1),
                 image_compute_channel_mean(&opaque, 2), 0.012);
}

static void white_subsurface_in_furnace_conserves_energy(void **)
{
    write_sphere_mesh("ball.ply", 8, true);
    assert_color(render_scene(SAMPLES BLACK_SKY "camera from 0 1 4  at 0 0 0  fov 20\n"
                                                "box lamp min -6 -6 -6  max 6 6 6\n"
                                                "material m pbr subsurface_radius 1 0.5 0.3\n"
                                                "mesh m file ball.ply"),
                 1, 1, 1, 0.025);
}

/* A black medium transmits 2 E3(thickness / radius) of diffuse light, and the entry tint is the
 * colour over itself. 2 E3(1) = 0.21938 and 2 E3(0.5) = 0.44321 (Abramowitz and Stegun, 5.4). */
static void thin_subsurface_transmits_by_its_radius(void **)
{
    assert_color(render_scene(PROBE BLACK_SKY AXIAL_CAMERA
                              "sun from 0 0 -1  color 3.14159 3.14159 3.14159\n"
                              "material m lambertian color 1e-6 1e-6 1e-6  "
                              "subsurface_radius 0.2 0.1 0.001\n"
                              "box m min -9 -9 -0.1  max 9 9 0"),
                 0.44321, 0.21938, 0, 0.008);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(thick_subsurface_reflects_its_color),
        cmocka_unit_test(subsurface_exit_samples_lights),
        cmocka_unit_test(principled_subsurface_matches_opaque_albedo),
        cmocka_unit_test(white_subsurface_in_furnace_conserves_energy),
        cmocka_unit_test(thin_subsurface_transmits_by_its_radius),
    };
    return run_in_all_modes(tests);
}
