/* Open-ended cylinders. */
#include "../render/fixture.h"
#include "../render/scene_fixtures.h"

#include <math.h>

/* A square, nearly orthographic view of width 4. */
static const char *make_distant_view(double scale)
{
    return format_text(PROBE WHITE_SKY "camera from 0 0 %.17g  at 0 0 0  fov %.17g\n", 2000 * scale,
                       2 * atan(0.001) / radians(1));
}

static void cylinder_silhouette_matches_analytic_area(void **)
{
    /* Each open end shows the wall behind it, so the two ends add one full ellipse. */
    for (int tilt = 0; tilt <= 60; tilt += 30) {
        double area = 2 * cos(radians(tilt)) + M_PI * 0.25 * sin(radians(tilt));
        assert_mean(render_scene("%scylinder black from 0 -1 0  to 0 1 0  radius 0.5  rotate x %d  "
                                 "rotate z 25",
                                 make_distant_view(1), tilt),
                    1 - area / 16, 0.002);
    }
}

static void long_thin_cylinder_keeps_width(void **)
{
    assert_mean(
        render_scene("%scylinder black from 0 -5000 0  to 0 5000 0  radius 0.05  rotate z 20",
                     make_distant_view(1)),
        1 - 0.1 * 4 / cos(radians(20)) / 16, 0.001);
}

/* The sky is visible from one end through the cone of the other; the form factor is sin^2. */
static void cylinder_ends_are_open(void **)
{
    assert_mean(render_scene(PROBE WHITE_SKY "%squad white " FLOOR "\n"
                                             "cylinder black from 0 -1 0  to 0 2 0  radius 1",
                             format_origin_camera(0)),
                1.0 / 5, PROBE_TOLERANCE);
}

static void cylinder_normal_points_away_from_axis(void **)
{
    for (int scale = -1; scale <= 1; scale += 2) {
        const char *text = format_text("size 8 8\n" BLACK_SKY
                                       "cylinder spot from 0 -9 0  to 0 9 0  radius 1  scale %d\n",
                                       scale);
        assert_mean(render_scene("%scamera from 0 0 5  at 0 0 0  fov 5", text), 1, 1e-4);
        assert_black(render_scene("%scamera from 0 0 0.5  at 0 0 0  fov 60", text));
    }
}

static void capped_cylinder_does_not_leak_light(void **)
{
    assert_black(render_scene(PROBE WHITE_SKY "depth 8\ncamera from 0 0 0.5  at 0 0 0  fov 60\n"
                                              "cylinder white from 0 -3 0  to 0 3 0  radius 1\n"
                                              "sphere black center 0 3 0  radius 1.1\n"
                                              "sphere black center 0 -3 0  radius 1.1"));
}

static void cylinder_does_not_self_intersect(void **)
{
    const double scales[] = {0.001, 1, 1000}, lengths[] = {2, 5000};
    for (size_t i = 0; i < TR_COUNT_OF(scales); i++)
        for (size_t k = 0; k < TR_COUNT_OF(lengths); k++) {
            TestImage image = render_scene(
                "size 32 32\nsamples 16\n" WHITE_SKY "camera from 0 0 %g  at 0 0 0  fov 10\n"
                "cylinder grey from 0 %g 0  to 0 %g 0  radius 0.3  rotate "
                "x 20  rotate z 35  scale %g",
                5 * scales[i], -lengths[k], lengths[k], scales[i]);
            assert_near(image_compute_min(&image), 0.5, 1e-4);
        }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cylinder_silhouette_matches_analytic_area),
        cmocka_unit_test(long_thin_cylinder_keeps_width),
        cmocka_unit_test(cylinder_ends_are_open),
        cmocka_unit_test(cylinder_normal_points_away_from_axis),
        cmocka_unit_test(capped_cylinder_does_not_leak_light),
        cmocka_unit_test(cylinder_does_not_self_intersect),
    };
    return run_in_all_modes(tests);
}
