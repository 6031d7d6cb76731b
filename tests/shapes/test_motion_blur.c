/* A moving shape covers a point for a known fraction of the shutter interval. */
#include "../render/fixture.h"
#include "../render/scene_fixtures.h"

#include <math.h>

#define PINHOLE PROBE WHITE_SKY "camera from 0 0 10  at 0 0 0  fov 0.001\n"

static void moving_shape_coverage_is_width_over_distance(void **)
{
    write_mesh("square.ply", "-1 -1 0\n1 -1 0\n1 1 0\n-1 1 0\n", "4 0 1 2 3\n");
    write_temp_text("dot.xyz", "1\n\nC 0 0 0\n");
    const char *const width_2_shapes[] = {
        "sphere black center 0 0 0  radius 1",
        "quad black corner -1 -1 0  u 2 0 0  v 0 2 0",
        "box black min -1 -1 -1  max 1 1 1",
        "cylinder black from 0 -1 0  to 0 1 0  radius 1",
        "mesh black file square.ply",
        "particles black file dot.xyz  radius 1",
        "object it\nsphere black center 0 0 0  radius 2\nend\ninstance it  scale 0.5  rotate z 70",
    };
    for (size_t i = 0; i < TR_COUNT_OF(width_2_shapes); i++)
        assert_mean(render_scene(PINHOLE "%s  translate -2 0 0  move 5 0 0", width_2_shapes[i]),
                    1 - 2.0 / 5, PROBE_TOLERANCE);
}

static void motion_starts_at_shape_position(void **)
{
    for (int start = -5; start <= 2; start++) {
        double coverage = fmax(fmin(start + 4, 1) - fmax(start, -1), 0) / 4;
        assert_mean(render_scene(PINHOLE "sphere black center 0 %d 0  radius 1  move 0 4 0", start),
                    1 - coverage, PROBE_TOLERANCE);
    }
}

static void motion_in_object_follows_instance_transform(void **)
{
    assert_mean(render_scene(PINHOLE
                             "object it\nsphere black center 0 0 0  radius 0.5  move 0 1 0\n"
                             "end\ninstance it  scale 2  rotate z -90  move 3 0 0"),
                1 - 1.0 / 5, PROBE_TOLERANCE);
}

/* A floor under a small light, viewed from the side. */
#define LIT_FLOOR                                                                                  \
    PROBE BLACK_SKY "depth 2\nmaterial small light color 1e6 1e6 1e6\n"                            \
                    "sphere small center 0 10 0  radius 0.01\nquad white " FLOOR "\n"

static void moving_occluder_dims_by_time_fraction(void **)
{
    assert_mean(render_scene(LIT_FLOOR "%sbox black min -2 3 -1  max -1 4 1  move 4 0 0",
                             format_origin_camera(60)),
                0.75, PROBE_TOLERANCE);
}

/* Both quads occlude during the first half of the interval: one the camera ray, one the shadow
 * ray. */
static void path_time_is_constant_across_bounces(void **)
{
    assert_mean(render_scene(LIT_FLOOR "%squad black corner -1 3 -1  u 2 0 0  v 0 0 2  move 0 0 2\n"
                                       "quad black corner -0.2 0 -1  u 0 1 0  v 0 0 2  move 0 0 2",
                             format_origin_camera(60)),
                0.5, PROBE_TOLERANCE);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(moving_shape_coverage_is_width_over_distance),
        cmocka_unit_test(motion_starts_at_shape_position),
        cmocka_unit_test(motion_in_object_follows_instance_transform),
        cmocka_unit_test(moving_occluder_dims_by_time_fraction),
        cmocka_unit_test(path_time_is_constant_across_bounces),
    };
    return run_in_all_modes(tests);
}
