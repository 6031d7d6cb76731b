/* Turntables and keyframes. */
#include "../import/load_fixture.h"
#include "core/camera_motion.h"
#include "import/text/scene_writer.h"
#include "support/support.h"

#define SPHERE "material m lambertian color 0.5 0.5 0.5\nsphere m center 0 0 0  radius 9\n"

static void assert_camera_statement(const FlatScene *scene, uint32_t frame, const char *expected)
{
    const SceneCamera camera =
        scene_unflatten_camera(get_source(scene), flat_scene_eval_camera(scene, frame));
    assert_contains(format_camera_statement(&camera).text, expected);
}

static void turntable_orbits_look_at_point(void **)
{
    FlatScene scene = load_text(SPHERE "camera from 1 3 4  at 1 0 0\nturntable frames 360\n").scene;
    assert_int_equal(scene_get_last_frame(get_source(&scene)), 359);
    for (uint32_t frame = 0; frame <= 360; frame += 15) {
        CameraParams view = flat_scene_eval_camera(&scene, frame);
        assert_near(view.position.x, 4 * sin(frame * M_PI / 180), 1e-5);
        assert_near(view.position.z, 4 * cos(frame * M_PI / 180), 1e-5);
        assert_near(view.position.y, 3, 1e-5);
        assert_near(vec3_length(camera_get_pivot(view)), 0, 1e-5);
        assert_true(camera_is_level(view));
        assert_near(remainder(camera_compute_yaw_delta(scene.view, view) - frame / 360.0, 1), 0,
                    1e-6);
    }
}

static void keyframes_interpolate_linear_motion_exactly(void **)
{
    FlatScene scene = load_text(SPHERE "up z\n"
                                       "camera from 0 -8 0  at 0 0 0  fov 20  frame 10\n"
                                       "camera from 1 -8 0  at 1 0 0  fov 30  frame 20\n"
                                       "camera from 4 -8 0  at 4 0 0  fov 60  frame 50\n")
                          .scene;
    assert_int_equal(scene_get_last_frame(get_source(&scene)), 50);
    assert_camera_statement(&scene, 0, "camera from 0 -8 0  at 0 0 0  up 0 0 1  fov 20");
    assert_camera_statement(&scene, 15, "camera from 0.5 -8 0  at 0.5 0 0  up 0 0 1  fov 25");
    assert_camera_statement(&scene, 35, "camera from 2.5 -8 0  at 2.5 0 0  up 0 0 1  fov 45");
    assert_camera_statement(&scene, 99, "camera from 4 -8 0  at 4 0 0  up 0 0 1  fov 60");
}

static void camera_through_look_at_point_stays_finite(void **)
{
    FlatScene scene =
        load_text(SPHERE
                  "camera from 0 0 1  at 0 0 0  frame 0\ncamera from 0 0 -1  at 0 0 0  frame 2\n")
            .scene;
    assert_near(vec3_length(flat_scene_eval_camera(&scene, 1).up), 1, 1e-6);
}

static void unordered_keyframes_report_line(void **)
{
    assert_contains(
        get_text_error(
            "camera from 0 0 1  at 0 0 0  frame 5\ncamera from 0 0 2  at 0 0 0  frame 5\n"),
        "scene.txt:2: expected a frame after 5");
}

/* Uses a long box, whose corners would leave a view fitted to one azimuth. */
static void default_turntable_keeps_bounds_in_view(void **)
{
    FlatScene scene =
        load_text("size 100 100\nmaterial m lambertian color 0.5 0.5 0.5\nbox m min -9 -1 "
                  "-1  max 9 1 1\nturntable frames 50\n")
            .scene;
    double max_ndc = 0;
    for (uint32_t frame = 0; frame < 50; frame++)
        for (int corner = 0; corner < 8; corner++) {
            CameraParams view = flat_scene_eval_camera(&scene, frame);
            Vec3 offset =
                vec3_sub(vec3_make(corner & 1 ? 9 : -9, corner & 2 ? 1 : -1, corner & 4 ? 1 : -1),
                         view.position);
            double lateral = fmaxf(fabsf(vec3_dot(offset, view.up)),
                                   fabsf(vec3_dot(offset, vec3_cross(view.forward, view.up))));
            max_ndc = fmax(max_ndc,
                           lateral / vec3_dot(offset, view.forward) / tan(view.fov * M_PI / 360));
        }
    assert_between(100 * max_ndc, 80, 95);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(turntable_orbits_look_at_point),
        cmocka_unit_test(keyframes_interpolate_linear_motion_exactly),
        cmocka_unit_test(camera_through_look_at_point_stays_finite),
        cmocka_unit_test(unordered_keyframes_report_line),
        cmocka_unit_test(default_turntable_keeps_bounds_in_view),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
