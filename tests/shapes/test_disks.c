/* Disks and rings. */
#include "../render/fixture.h"
#include "../render/scene_fixtures.h"

#include <math.h>

static void disk_silhouette_matches_analytic_area(void **)
{
    for (int tilt = 0; tilt <= 60; tilt += 30)
        assert_mean(render_scene(PROBE WHITE_SKY "camera from 0 0 9  at 0 0 0  orthographic 4\n"
                                                 "disk black center 0.1 0 0  normal %g 0 %g  "
                                                 "radius 1.5  inner 0.5",
                                 sin(radians(tilt)), cos(radians(tilt))),
                    1 - 2 * M_PI * cos(radians(tilt)) / 16, 0.001);
}

/* The form factor of a coaxial disk is r^2 / (r^2 + h^2). */
static void disk_emits_toward_normal_with_analytic_form_factor(void **)
{
    for (int scale = -1; scale <= 1; scale += 2)
        for (int side = -1; side <= 1; side += 2)
            assert_mean(render_scene(PROBE BLACK_SKY "%squad white " FLOOR "\n"
                                                     "disk spot center 0 2 0  normal 0 %d 0  "
                                                     "radius 1  scale %d 1 1",
                                     format_origin_camera(60), side, scale),
                        side < 0 ? 0.2 : 0, 0.0005);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(disk_silhouette_matches_analytic_area),
        cmocka_unit_test(disk_emits_toward_normal_with_analytic_form_factor),
    };
    return run_in_all_modes(tests);
}
