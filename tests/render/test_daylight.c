/* The analytic sun and sky. */
#include "fixture.h"
#include "scene_fixtures.h"

#include <math.h>

#define UNIT_CANDELAS 73000.0

static double compute_luminance(TestImage image)
{
    return UNIT_CANDELAS * (0.2126 * image_compute_channel_mean(&image, 0) +
                            0.7152 * image_compute_channel_mean(&image, 1) +
                            0.0722 * image_compute_channel_mean(&image, 2));
}

static TestImage render_direction(const char *options, const char *direction)
{
    return render_scene("size 2 2\nsamples 4\nsky daylight %s\n"
                        "camera from 0 0 0  at %s  up 1 0.1 0.3  fov 0.1",
                        options, direction);
}

static TestImage render_floor(const char *sky)
{
    return render_scene(PROBE "%s\n%squad white " FLOOR, sky, format_origin_camera(0));
}

static void zenith_is_blue_with_published_luminance(void **)
{
    /* (4.0453 T - 4.9710) tan((4/9 - T/120) (pi - 2 theta)) - 0.2155 T + 2.4192 kcd/m^2. */
    const TestImage zenith = render_direction("elevation 45  turbidity 3", "0 1 0");
    assert_near(compute_luminance(zenith), 7320, 50);
    assert_true(image_compute_channel_mean(&zenith, 2) >
                1.5 * image_compute_channel_mean(&zenith, 0));
}

static void sun_is_at_elevation_and_azimuth(void **)
{
    const char *options = "elevation 45  azimuth 90";
    assert_between(compute_luminance(render_direction(options, "1 1 0")), 1e9, 2e9);
    assert_true(compute_luminance(render_direction(options, "1 0.8 0")) >
                2 * compute_luminance(render_direction(options, "-1 0.8 0")));
}

/* A clear noon gives 100,000 to 130,000 lx. */
static void noon_illuminance_is_in_measured_range(void **)
{
    assert_between(M_PI * compute_luminance(render_floor("sky daylight elevation 70  turbidity 2")),
                   100000, 130000);
}

static void low_sun_is_red(void **)
{
    const TestImage sun = render_direction("elevation 5", format_text("0 %g 1", tan(radians(5))));
    assert_true(image_compute_channel_mean(&sun, 0) > 2 * image_compute_channel_mean(&sun, 2));
}

static void ground_matches_lambertian_floor(void **)
{
    const double expected = compute_luminance(render_floor("sky daylight"));
    assert_near(compute_luminance(render_direction("ground 1 1 1", "0 -1 0")), expected,
                0.01 * expected);
}

static void later_sky_removes_sun(void **)
{
    assert_black(render_floor("sky daylight\n" BLACK_SKY));
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(zenith_is_blue_with_published_luminance),
        cmocka_unit_test(sun_is_at_elevation_and_azimuth),
        cmocka_unit_test(noon_illuminance_is_in_measured_range),
        cmocka_unit_test(low_sun_is_red),
        cmocka_unit_test(ground_matches_lambertian_floor),
        cmocka_unit_test(later_sky_removes_sun),
    };
    return run_in_all_modes(tests);
}
