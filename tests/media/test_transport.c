/* Homogeneous media inside invisible boundaries and glass, and around the camera. */
#include "media_fixture.h"
#include "render/fixture.h"
#include "render/scene_fixtures.h"

#define QUICK "size 4 4\nsamples 4\n"
#define INK "material ink medium sigma_a 0.1 0.4 1\n"
#define MIST "material mist medium sigma_s 0.5 1.5 4  asymmetry 0.6\n"
#define CUBE "min -1 -1 -1  max 1 1 1"
#define WIDE_CAMERA "camera from 1 2 4  at 0 0 0  fov 25\n"

#define assert_ink(image, factor, length, tolerance)                                               \
    assert_color(image, (factor) * exp(-0.1 * (length)), (factor) * exp(-0.4 * (length)),          \
                 (factor) * exp(-1.0 * (length)), tolerance)

static void absorption_in_any_closed_shape_follows_beer_lambert_law(void **)
{
    write_mesh("tetrahedron.ply", "-3 -3 -1\n3 -3 -1\n0 3 -1\n0 0 1\n",
               "3 0 2 1\n3 0 1 3\n3 1 2 3\n3 2 0 3\n");
    const char *const shapes[] = {
        "sphere ink center 0 0 0  radius 1",
        "box ink " CUBE "  scale -1",
        "mesh ink file tetrahedron.ply",
        "sphere ink center 0 0 0  radius 1  scale 1 3 2  rotate y 90",
        "object a\nsphere ink center 0 0 0  radius 2\nend\ninstance a scale 0.5",
        "box ink " CUBE "  move 0.5 0 1",
        "cylinder ink from -1 0 0  to 1 0 0  radius 1",
    };
    for (size_t i = 0; i < TR_COUNT_OF(shapes); i++)
        assert_ink(render_scene(QUICK "depth 1\n" WHITE_SKY AXIAL_CAMERA INK "%s", shapes[i]), 1, 2,
                   3e-4);
}

static void unscattered_light_follows_extinction(void **)
{
    assert_ink(render_scene(PROBE "depth 1\n" WHITE_SKY AXIAL_CAMERA
                                  "material m medium sigma_a 0 0.1 0.1  sigma_s 0.05 0.1 0.4  "
                                  "density 2\nbox m " CUBE),
               1, 2, PROBE_TOLERANCE);
}

static void emitting_medium_follows_kirchhoff_law(void **)
{
    assert_color(
        render_scene(PROBE BLACK_SKY AXIAL_CAMERA
                     "material m medium sigma_a 0.1 0.4 1  emission 1 0.5 0.25\nbox m " CUBE),
        1 - exp(-0.2), 0.5 * (1 - exp(-0.8)), 0.25 * (1 - exp(-2)), PROBE_TOLERANCE);
}

/* Inside a box of lights, MIS combines light and phase sampling across the boundaries. */
static void media_in_furnace_conserve_energy(void **)
{
    const char *const contents[] = {
        MIST "sphere mist center 0 0 0  radius 1",
        "material m medium sigma_s 3 0 1  sigma_a 0.2 1 3  emission 1 1 1  asymmetry -0.5\n"
        "box m " CUBE "\nsphere white center 0 0 0  radius 0.5",
        MIST "material milk dielectric sigma_s 4 2 1  asymmetry 0.3\n"
             "sphere milk center 0 0 0  radius 0.7\nbox mist " CUBE,
        MIST "material fog medium density 1\nsphere fog center 0 1 0  radius 1\nbox mist " CUBE,
    };
    for (size_t i = 0; i < TR_COUNT_OF(contents); i++)
        assert_color(render_scene("size 16 16\nsamples 192\n" BLACK_SKY WIDE_CAMERA "box lamp " CUBE
                                  "  scale 6\n%s",
                                  contents[i]),
                     1, 1, 1, 0.02);
}

/* A slab of depth 1, seen from above, under a sun at 60 degrees from the zenith. */
static void single_scattering_matches_analytic_slab(void **)
{
    const double g = 0.5, phase = (1 - g * g) / (4 * M_PI * pow(1 + g * g + 2 * g * 0.5, 1.5));
    const double scattering[] = {0.2, 1, 3};
    const TestImage image =
        render_scene(PROBE "depth 2\n" BLACK_SKY AXIAL_CAMERA
                           "sun from 1.7320508 0 1  color 100 100 100  angle 0.2\n"
                           "material m medium sigma_s 0.2 1 3  sigma_a 0.5 0.5 0.5  asymmetry 0.5\n"
                           "box m min -9 -9 -1  max 9 9 0");
    for (int channel = 0; channel < 3; channel++) {
        const double rate = (scattering[channel] + 0.5) * (1 + 1 / 0.5);
        assert_near(image_compute_channel_mean(&image, channel),
                    100 * phase * scattering[channel] * (1 - exp(-rate)) / rate, 0.007);
    }
}

static void camera_inside_medium_is_detected(void **)
{
    const char *const surroundings[] = {
        "box ink " CUBE "  scale 7",
        "sphere ink center 0 0 0  radius 1e6",
        "exterior ink",
        "material pool dielectric sigma_a 0.1 0.4 1\nsphere pool center 0 0 0  radius 7",
        MIST "box mist " CUBE "  scale 9\nbox ink " CUBE "  scale 8\n"
             "sphere mist center 0 0 6  radius 0.5\nsphere grey center 0 0 7  radius 0.3",
    };
    for (size_t i = 0; i < TR_COUNT_OF(surroundings); i++)
        assert_ink(render_scene(QUICK BLACK_SKY AXIAL_CAMERA INK
                                "sphere lamp center 0 0 2  radius 1\n%s",
                                surroundings[i]),
                   1, 2, 1e-4);
}

static void overlapping_shapes_behind_camera_do_not_contain_it(void **)
{
    TextBuilder shapes;
    text_builder_begin(&shapes);
    for (int i = 1; i <= 6; i++)
        fprintf(shapes.stream, "sphere ink center 0 0 20  radius %d\n", i);
    assert_mean(render_scene(QUICK AXIAL_CAMERA INK "sphere lamp center 0 0 0  radius 1\n%s",
                             text_builder_end(&shapes)),
                1, 1e-5);
}

static void inner_shape_displaces_surrounding_medium(void **)
{
    const char *const materials[] = {"dielectric ior 1", "medium sigma_a 0 0 0"};
    for (size_t i = 0; i < TR_COUNT_OF(materials); i++)
        assert_ink(
            render_scene(QUICK BLACK_SKY AXIAL_CAMERA INK
                         "exterior ink\nmaterial clear %s\nsphere clear center 0 0 3  radius 1\n"
                         "sphere lamp center 0 0 0  radius 1",
                         materials[i]),
            1, 2, 3e-4);
}

static void medium_in_glass_absorbs_on_every_pass(void **)
{
    const TestImage image = render_scene(PROBE BLACK_SKY AXIAL_CAMERA
                                         "material gem dielectric sigma_a 0.1 0.4 1\nbox gem " CUBE
                                         "\nsphere lamp center 0 0 -3  radius 1");
    const double absorption[] = {0.1, 0.4, 1}, reflectance = compute_fresnel(0, 1.5);
    for (int channel = 0; channel < 3; channel++) {
        const double pass = exp(-2 * absorption[channel]);
        assert_near(image_compute_channel_mean(&image, channel),
                    pow(1 - reflectance, 2) * pass / (1 - pow(reflectance * pass, 2)), 0.003);
    }
}

/* The camera sees a white floor that a point light at height 4 would make 1. */
static void shadow_rays_cross_boundaries_and_panes(void **)
{
    const char *scene = QUICK "depth 4\n" BLACK_SKY INK "quad white " FLOOR "\n"
                              "camera from 0 1e-3 1e-3  at 0 0 0  fov 0.01\n"
                              "point from 0 4 0  color 50.265482 50.265482 50.265482\n";
    assert_ink(render_scene("%ssphere ink center 0 1 0  radius 0.5\n"
                            "box ink min -1 3 -1  max 1 5 1",
                            scene),
               1, 2, 5e-4);
    assert_ink(render_scene("%sexterior ink\nmaterial clear dielectric ior 1\n"
                            "box clear min -1 1 -1  max 1 2 1",
                            scene),
               1, 3 + sqrt(2e-6), 5e-4);
}

static void boundary_on_floor_leaks_no_light(void **)
{
    assert_black(render_scene("size 16 16\nsamples 16\n" BLACK_SKY WIDE_CAMERA INK
                              "quad black " FLOOR "\nquad lamp " FLOOR "  translate 0 -0.1 0\n"
                              "box ink min -1 0 -1  max 1 1 1"));
}

static void hundreds_of_distinct_media_all_apply(void **)
{
    enum { MEDIUM_COUNT = 300 };
    TextBuilder shapes;
    text_builder_begin(&shapes);
    double optical_depth = 0;
    for (int i = 1; i <= MEDIUM_COUNT; i++) {
        fprintf(shapes.stream,
                "material m%1$d medium color 0 0 0  density %1$de-5  sigma_s 1 1 1\n"
                "sphere m%1$d center 0 0 -%2$d  radius 1\n",
                i, 3 * i);
        optical_depth += 2e-5 * i;
    }
    assert_mean(render_scene(QUICK WHITE_SKY "camera from 0 0 5  at 0 0 0  fov 1e-4\n%s",
                             text_builder_end(&shapes)),
                exp(-optical_depth), 5e-4);
}

static void grey_medium_in_object_matches_volume(void **)
{
    const char *scene =
        PROBE GRADIENT_SKY WIDE_CAMERA "sun from 1 1 0  color 2 2 2\n"
                                       "material fog medium color 0.9 0.6 0.3  density 2\n";
    const TestImage volume = render_scene("%sbox fog " CUBE, scene);
    assert_color(render_scene("%sobject a\nbox fog " CUBE "\nend\ninstance a", scene),
                 image_compute_channel_mean(&volume, 0), image_compute_channel_mean(&volume, 1),
                 image_compute_channel_mean(&volume, 2), PROBE_TOLERANCE);
}

static void background_color_is_attenuated(void **)
{
    assert_ink(render_scene(QUICK AXIAL_CAMERA INK "background color 0.5 0.5 0.5\nbox ink " CUBE),
               0.5, 2, 3e-4);
}

int main()
{
    const struct CMUnitTest traversal_tests[] = {
        cmocka_unit_test(absorption_in_any_closed_shape_follows_beer_lambert_law),
        cmocka_unit_test(camera_inside_medium_is_detected),
        cmocka_unit_test(overlapping_shapes_behind_camera_do_not_contain_it),
        cmocka_unit_test(inner_shape_displaces_surrounding_medium),
        cmocka_unit_test(shadow_rays_cross_boundaries_and_panes),
        cmocka_unit_test(boundary_on_floor_leaks_no_light),
        cmocka_unit_test(hundreds_of_distinct_media_all_apply),
        cmocka_unit_test(background_color_is_attenuated),
    };
    const struct CMUnitTest sampling_tests[] = {
        cmocka_unit_test(unscattered_light_follows_extinction),
        cmocka_unit_test(emitting_medium_follows_kirchhoff_law),
        cmocka_unit_test(media_in_furnace_conserve_energy),
        cmocka_unit_test(single_scattering_matches_analytic_slab),
        cmocka_unit_test(medium_in_glass_absorbs_on_every_pass),
        cmocka_unit_test(grey_medium_in_object_matches_volume),
    };
    return run_with_bvh_padding(traversal_tests) + run_in_all_modes(sampling_tests);
}
