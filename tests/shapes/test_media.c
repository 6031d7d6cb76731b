/* Spheres and boxes that are filled with a medium. */
#include "../render/fixture.h"
#include "../render/scene_fixtures.h"

#include <math.h>

#define PINHOLE PROBE "camera from 0 0 10  at 0 0 0  fov 0.001\n"
#define ABSORBING_MEDIUM "material soot medium color 0 0 0  density 0.4\n"
#define SCATTERING_MEDIUM "material mist medium color 1 1 1  density 1.5\n"

static void absorbing_medium_follows_beer_lambert_law(void **)
{
    const struct {
        const char *shapes;
        double length;
    } cases[] = {
        {"sphere soot center 0 0 0  radius 1", 2},
        {"sphere soot center 0.3 0 0  radius 0.5  scale -2", 1.6},
        {"box soot min -1 -1 -2  max 1 1 1", 3},
        {"box soot min -1 -1 -1  max 1 1 1  rotate y 45", 2 * M_SQRT2},
        {"box soot min 1 -1 -1  max 2 1 1", 0},
        {"sphere soot center 0 0 9  radius 2", 3}, /* the camera is inside */
        {"box soot min -1 -1 8  max 1 1 50", 2},
        {"sphere soot center 0 0 13  radius 2", 0},
        {"sphere soot center 0 0 0  radius 1\nbox soot min -1 -1 -1  max 1 1 0.5", 3.5},
        {"sphere soot center 0 0 0  radius 1\nsphere soot center 0 0 0  radius 1", 4},
        {"sphere soot center 0 0 0  radius 3\nsphere lamp center 0 0 0  radius 1", 2},
        {"sphere soot center 0 0 0  radius 3\nobject it\nsphere lamp center 0 0 0  radius 4\nend\n"
         "instance it  scale 0.25  move 1e-6 0 0",
         2},
    };
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++)
        assert_mean(render_scene(PINHOLE WHITE_SKY ABSORBING_MEDIUM "%s", cases[i].shapes),
                    exp(-0.4 * cases[i].length), PROBE_TOLERANCE);
}

static void medium_density_is_in_world_units(void **)
{
    for (int exponent = -3; exponent <= 3; exponent += 6) {
        double size = pow(10, exponent);
        assert_mean(render_scene(PROBE WHITE_SKY "camera from 1e6 0 %g  at 1e6 0 0  fov 0.001\n"
                                                 "material soot medium color 0 0 0  density %g\n"
                                                 "box soot min -1 -1 -1  max 1 1 1  scale %g  "
                                                 "translate 1e6 0 0",
                                 10 * size, 0.5 / size, size),
                    exp(-1), PROBE_TOLERANCE);
    }
}

static void white_medium_in_furnace_conserves_energy(void **)
{
    const char *const shapes[] = {
        "sphere mist center 0 0 0  radius 1",
        "box mist min -1 -1 -1  max 1 1 1  rotate x 30\nsphere mist center 0 0 1  radius 1",
        "sphere mist center 0 0 10  radius 1",
        "sphere mist center 0 0 0  radius 1\nsphere glass center 0 0 0  radius 1",
        "sphere mist center 0 0 0  radius 2\nsphere white center 0 0 0  radius 1",
    };
    const char *const furnaces[] = {WHITE_SKY,
                                    BLACK_SKY "box lamp min -20 -20 -20  max 20 20 20\n"};
    for (size_t i = 0; i < TR_COUNT_OF(shapes); i++)
        for (size_t k = 0; k < TR_COUNT_OF(furnaces); k++)
            assert_mean(
                render_scene(PINHOLE SCATTERING_MEDIUM "depth 1000\n%s%s", furnaces[k], shapes[i]),
                1, 2 * PROBE_TOLERANCE);
}

/* At normal incidence, light is reflected or crosses the sphere after any number of internal
 * reflections. */
static void medium_in_glass_absorbs_on_every_pass(void **)
{
    double reflectance = compute_fresnel(0, 1.5), transmittance = exp(-0.4 * 2);
    assert_mean(
        render_scene(PINHOLE WHITE_SKY ABSORBING_MEDIUM "sphere glass center 0 0 0  radius 1\n"
                                                        "sphere soot center 0 0 0  radius 1"),
        reflectance + pow(1 - reflectance, 2) * transmittance / (1 - reflectance * transmittance),
        PROBE_TOLERANCE);
}

/* Along the z axis through the slab |z| < 1, |x| < 1, with a small light at x = 3. */
static void single_scattering_matches_quadrature(void **)
{
    enum { STEPS = 1000 };
    const double density = 0.6, albedo = 0.8, radiance = 1e6, radius = 0.02;
    double expected = 0;
    for (int i = 0; i < STEPS; i++) {
        double z = 1 - 2 * (i + 0.5) / STEPS, distance = hypot(3, z);
        double irradiance =
            radiance * M_PI * pow(radius / distance, 2) * exp(-density * distance / 3);
        expected +=
            exp(-density * (1 - z)) * density * albedo * irradiance / (4 * M_PI) * 2 / STEPS;
    }
    assert_mean(render_scene(PINHOLE BLACK_SKY "depth 2\n"
                                               "material haze medium color %g %g %g  density %g\n"
                                               "material small light color %g %g %g\n"
                                               "box haze min -1 -5 -1  max 1 5 1\n"
                                               "sphere small center 3 0 0  radius %g",
                             albedo, albedo, albedo, density, radiance, radiance, radiance, radius),
                expected, 0.01 * expected);
}

static void medium_attenuates_shadow_rays(void **)
{
    assert_mean(render_scene(PROBE BLACK_SKY ABSORBING_MEDIUM
                             "%smaterial small light color 1e6 1e6 1e6\n"
                             "sphere small center 0 10 0  radius 0.01\n"
                             "quad white " FLOOR "\n"
                             "box soot min -1 2 -1  max 1 3 1\n"
                             "box soot min -1 8 -1  max 1 20 1",
                             format_origin_camera(60)),
                exp(-0.4 * 2.993), PROBE_TOLERANCE);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(absorbing_medium_follows_beer_lambert_law),
        cmocka_unit_test(medium_density_is_in_world_units),
        cmocka_unit_test(white_medium_in_furnace_conserves_energy),
        cmocka_unit_test(medium_in_glass_absorbs_on_every_pass),
        cmocka_unit_test(single_scattering_matches_quadrature),
        cmocka_unit_test(medium_attenuates_shadow_rays),
    };
    return run_in_all_modes(tests);
}
