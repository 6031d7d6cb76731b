/* Camera projection, depth of field and the sky gradient. */
#include <stdio.h>

#include "fixture.h"
#include "scene_fixtures.h"

static double compute_overlap(double pixel, double low, double high)
{
    return fmax(0, fmin(pixel + 1, high) - fmax(pixel, low));
}

/* The edges of the lit rectangle are in pixels from the top left. */
static void assert_rectangle(const TestImage *image, double left, double right, double top,
                             double bottom)
{
    for (uint32_t y = 0; y < image->height; y++)
        for (uint32_t x = 0; x < image->width; x++)
            assert_near(image_get_value(image, x, y, 0),
                        compute_overlap(x, left, right) * compute_overlap(y, top, bottom), 0.02);
}

/* At distance 4, one unit in the plane z = 0 projects to one pixel. */
static TestImage render_quad_light(const char *camera_options)
{
    return render_scene("size 12 8\nsamples 512\n" BLACK_SKY "camera at 0 0 0  fov 90  %s\n"
                        "quad lamp corner 0.25 1.5 0  u 3.25 0 0  v 0 1.25 0",
                        camera_options);
}

static void pixels_are_box_filtered_with_x_right_and_y_up(void **)
{
    TestImage image = render_quad_light("from 0 0 4");
    assert_rectangle(&image, 6.25, 9.5, 1.25, 2.5);
}

static void view_from_behind_swaps_left_and_right(void **)
{
    TestImage image = render_quad_light("from 0 0 -4");
    assert_rectangle(&image, 2.5, 5.75, 1.25, 2.5);
}

static void up_vector_rotates_image(void **)
{
    TestImage image = render_quad_light("from 0 0 4  up 2 0 1");
    assert_rectangle(&image, 3.25, 4.5, 0.5, 3.75);
}

static void focal_plane_is_sharp(void **)
{
    TestImage image = render_quad_light("from 0 0 4  defocus 30");
    assert_rectangle(&image, 6.25, 9.5, 1.25, 2.5);
}

/* A defocused pixel covers a disk, of which a straight edge cuts off a segment. */
static void lens_blurs_an_edge_over_its_circle_of_confusion(void **)
{
    const double focus = 2, lens_radius = focus * tan(radians(20.0 / 2));
    const double cases[][2] = {{1, 0.5}, {6, -0.8}, {6, 0.3}}; /* distance; edge, in disk radii */
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++) {
        double distance = cases[i][0], edge = cases[i][1];
        double disk_radius = lens_radius * fabs(distance - focus) / focus;
        assert_mean(render_scene(PROBE BLACK_SKY
                                 "camera from 0 0 0  at 0 0 -9  fov 0.01  defocus 20  focus %g\n"
                                 "quad lamp corner %.9f -5 %g  u 5 0 0  v 0 10 0  rotate z %zu",
                                 focus, edge * disk_radius, -distance, 50 * i),
                    (acos(edge) - edge * sqrt(1 - edge * edge)) / M_PI, PROBE_TOLERANCE);
    }
}

static void sky_gradient_is_linear_in_direction_y(void **)
{
    const double bottom[3] = {1, 0, 2}, top[3] = {0, 1, 0.5};
    TestImage image = render_scene("size 48 32\nsamples 16\nsky gradient 1 0 2  0 1 0.5\n"
                                   "camera from 0 0 0  at 1 0 0  fov 90");
    for (uint32_t y = 0; y < image.height; y++)
        for (uint32_t x = 0; x < image.width; x++) {
            double right = (x + 0.5 - 24) / 16, up = (16 - 0.5 - y) / 16;
            double blend = (up / sqrt(1 + right * right + up * up) + 1) / 2;
            for (int c = 0; c < 3; c++)
                assert_near(image_get_value(&image, x, y, c),
                            bottom[c] + (top[c] - bottom[c]) * blend, 0.003);
        }
}

static void diffuse_floor_reflects_cosine_weighted_sky(void **)
{
    const double mean_height = 2.0 / 3;
    assert_mean(render_scene(PROBE GRADIENT_SKY "%squad white " FLOOR, format_origin_camera(40)),
                (mean_height + 1) / 2, 0.002);
}

/* Enough spheres for a parallel BVH build. */
static void grid_of_90000_particles_covers_the_area_of_its_disks(void **)
{
    const int side = 300;
    TestRng rng = {3};
    TextBuilder points;
    text_builder_begin(&points);
    fprintf(points.stream, "%d\n\n", side * side);
    for (int row = 0; row < side; row++)
        for (int column = 0; column < side; column++)
            fprintf(points.stream, "C %d %d %.3f\n", column, row, rng_uniform(&rng, -1, 1));
    write_temp_text("grid.xyz", text_builder_end(&points));
    double center = (side - 1) / 2.0, distance = 3000;
    TestImage image = render_scene("size %d %d\nsamples 4\ndepth 1\n" BLACK_SKY
                                   "camera from %g %g %g  at %g %g 0  fov %.9f\n"
                                   "particles lamp file grid.xyz  radius 0.49",
                                   side, side, center, center, distance, center, center,
                                   2 * atan(side / 2.0 / distance) / radians(1));
    assert_near(image_compute_mean(&image), M_PI * 0.49 * 0.49, 0.003);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pixels_are_box_filtered_with_x_right_and_y_up),
        cmocka_unit_test(view_from_behind_swaps_left_and_right),
        cmocka_unit_test(up_vector_rotates_image),
        cmocka_unit_test(focal_plane_is_sharp),
        cmocka_unit_test(lens_blurs_an_edge_over_its_circle_of_confusion),
        cmocka_unit_test(sky_gradient_is_linear_in_direction_y),
        cmocka_unit_test(diffuse_floor_reflects_cosine_weighted_sky),
        cmocka_unit_test(grid_of_90000_particles_covers_the_area_of_its_disks),
    };
    return run_with_bvh_padding(tests);
}
