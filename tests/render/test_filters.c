/* Pixel filters. The response to an edge is the filter's cumulative distribution. */
#include "fixture.h"
#include "scene_fixtures.h"

#include <math.h>

enum { SIDE = 8 };

/* One unit is one pixel. The emitter covers the upper right quadrant. */
static TestImage render_corner(const char *filter)
{
    return render_scene("size 8 8\nsamples 4096\n" BLACK_SKY "%s\n"
                        "camera from 0 0 10  at 0 0 0  orthographic 8\n"
                        "quad lamp corner 0 0 0  u 20 0 0  v 0 20 0",
                        filter);
}

static double compute_wide_box_cdf(double x)
{
    return fmin(fmax(0.5 + x / 3, 0), 1);
}

static double compute_tent_cdf(double x)
{
    return 0.5 + copysign(0.5 - 0.5 * pow(fmax(1 - fabs(x) / 2, 0), 2), x);
}

static double compute_gaussian_cdf(double x)
{
    return 0.5 * erfc(-x / (0.75 * M_SQRT2));
}

static void assert_edge_response(const char *filter, double (*compute_cdf)(double))
{
    const TestImage image = render_corner(filter);
    for (uint32_t y = 0; y < SIDE; y++)
        for (uint32_t x = 0; x < SIDE; x++)
            assert_near(image_get_value(&image, x, y, 0),
                        compute_cdf(x - 3.5) * compute_cdf(3.5 - y), 0.01);
}

static void filter_edge_response_matches_cdf(void **)
{
    assert_edge_response("filter box radius 1.5", compute_wide_box_cdf);
    assert_edge_response("filter tent radius 2", compute_tent_cdf);
    assert_edge_response("filter gaussian sigma 0.75", compute_gaussian_cdf);
}

static void gaussian_filter_has_no_weight_beyond_radius(void **)
{
    const TestImage image = render_corner("filter gaussian sigma 2 radius 1.4");
    assert_near(image_get_value(&image, 2, 0, 0), 0, 0);
    assert_true(image_get_value(&image, 3, 0, 0) > 0.2);
}

static void box_filter_with_default_radius_changes_no_pixel(void **)
{
    const char *scene = "size 8 8\ncamera from 0 0 4  at 0 0 0\nsphere grey center 0 0 0  radius 1";
    const TestImage expected = render_scene("%s", scene);
    const TestImage actual = render_scene("filter tent\nfilter box\n%s", scene);
    assert_near(image_compute_rmse(&actual, &expected), 0, 1e-3);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(filter_edge_response_matches_cdf),
        cmocka_unit_test(gaussian_filter_has_no_weight_beyond_radius),
        cmocka_unit_test(box_filter_with_default_radius_changes_no_pixel),
    };
    return run_in_all_modes(tests);
}
