/* Backgrounds, alpha, the orthographic camera, the up axis, exposure and tone mapping. */
#include "render/fixture.h"
#include "render/scene_fixtures.h"

#include <stdlib.h>

enum { SIDE = 16, PIXELS = SIDE * SIDE };

#define SQUARE_VIEW "camera from 0 0 10  at 0 0 0  orthographic 4\n"

static const uint8_t *render_srgb(const char *text, int channels)
{
    Error error;
    RenderReport report;
    uint8_t *pixels = free_at_exit(calloc(PIXELS, (size_t)channels));
    TestRender active =
        test_render_start(add_scene_fixtures(format_text(PROBE "%s", text)), get_current_options());
    assert_true(render_finish(active.job, &report, &error));
    tracer_render_read_srgb(active.job, pixels, channels);
    test_render_finish(active);
    return pixels;
}

static double compute_mean_alpha(const uint8_t *pixels)
{
    double sum = 0;
    for (int i = 0; i < PIXELS; i++)
        sum += pixels[4 * i + 3] / 255.0;
    return sum / PIXELS;
}

static double encode_srgb_8bit(double linear)
{
    return 255 * (1.055 * pow(linear, 1 / 2.4) - 0.055);
}

static void background_is_visible_but_emits_no_light(void **)
{
    TestImage image =
        render_scene(PROBE WHITE_SKY SQUARE_VIEW "background color 0 0.25 1\n"
                                                 "sphere grey center 0 0 0  radius 1");
    const double background[] = {0, 0.25, 1};
    for (int channel = 0; channel < 3; channel++) {
        assert_near(image_get_value(&image, 0, 0, channel), background[channel], 1e-6);
        assert_near(image_get_value(&image, 8, 8, channel), 0.5, 1e-5);
    }
}

static void alpha_is_coverage_and_not_premultiplied(void **)
{
    const char *text =
        WHITE_SKY SQUARE_VIEW "background transparent\nsphere grey center 0 0 0  radius 1.5";
    const uint8_t *pixels = render_srgb(text, 4), *on_white = render_srgb(text, 3);
    assert_near(compute_mean_alpha(pixels), M_PI * 1.5 * 1.5 / 16, 0.002);
    int partly_covered = 0;
    for (int i = 0; i < PIXELS; i++) {
        double alpha = pixels[4 * i + 3] / 255.0;
        partly_covered += alpha > 0 && alpha < 1;
        if (alpha > 0)
            assert_near(pixels[4 * i + 1], encode_srgb_8bit(0.5), 1);
        assert_near(on_white[3 * i + 1], encode_srgb_8bit(1 - 0.5 * alpha), 1);
    }
    assert_true(partly_covered > 20);
    assert_mean(render_scene(PROBE "%s", text), 0.5 * compute_mean_alpha(pixels), 0.002);
}

static void shadow_on_transparent_background_is_black_with_alpha(void **)
{
    const uint8_t *pixels =
        render_srgb(format_text(WHITE_SKY "background transparent\nfloor height 0\n"
                                          "sphere white center 0 5 0  radius 3\n%s",
                                format_origin_camera(70)),
                    4);
    assert_near(compute_mean_alpha(pixels), 0.6 * 0.6, PROBE_TOLERANCE);
    for (int i = 0; i < PIXELS; i++)
        assert_int_equal(pixels[4 * i + 1], 0);
}

static void orthographic_size_is_independent_of_distance(void **)
{
    for (int z = 8; z > -1000; z -= 300) {
        TestImage image = render_scene("size 32 16\nsamples 16\n" BLACK_SKY SQUARE_VIEW
                                       "quad lamp corner 1 0 %d  u 2 0 0  v 0 1 0",
                                       z);
        for (uint32_t y = 0; y < 16; y++)
            for (uint32_t x = 0; x < 32; x++)
                assert_near(image_get_value(&image, x, y, 0), x >= 20 && x < 28 && y >= 4 && y < 8,
                            0.07);
    }
    assert_mean(render_scene(PROBE BLACK_SKY "camera from 0 0 2  at 0 0 0  fov 90  orthographic\n"
                                             "sphere lamp center 0 0 -50  radius 1"),
                M_PI / 16, PROBE_TOLERANCE);
}

static void mirrored_camera_exchanges_left_and_right(void **)
{
    TestImage image = render_scene(
        "size 32 16\nsamples 16\n" BLACK_SKY
        "camera from 0 0 2  at 0 0 0  fov 90  mirrored\nquad lamp corner 1 0 0  u 2 0 0  v 0 1 0");
    for (uint32_t y = 0; y < 16; y++)
        for (uint32_t x = 0; x < 32; x++)
            assert_near(image_get_value(&image, x, y, 0), x >= 4 && x < 12 && y >= 4 && y < 8,
                        0.07);
}

static void near_clip_hides_nearer_shapes(void **)
{
    const char *projections[] = {"", "orthographic", "defocus 5"};
    for (size_t i = 0; i < TR_COUNT_OF(projections); i++)
        for (int hidden = 0; hidden < 2; hidden++)
            assert_mean(render_scene("size 8 8\nsamples 4\n" BLACK_SKY
                                     "camera from 0 0 2  at 0 0 0  fov 90  near_clip %s  %s\n"
                                     "quad lamp corner -9 -9 1  u 18 0 0  v 0 18 0",
                                     hidden ? "1.01" : "0.99", projections[i]),
                        !hidden, 1e-6);
}

static void z_up_scene_matches_y_up_equivalent(void **)
{
    const char *prefix = "size 32 32\nsamples 64\nmaterial fog medium color 1 1 1  density 1\n"
                         "object pair\nsphere grey center 0 0 0  radius 0.4\n"
                         "sphere white center 0.5 0.3 0  radius 0.3\nend\n";
    const char *shapes[] = {"sphere grey center 1 1 -1  radius 0.6",
                            "box white min -2 0 0  max -1 1.5 0.5",
                            "cylinder grey from 0 0 1  to 0.5 2 1  radius 0.2",
                            "mesh white file ball.ply  scale 0.5  translate 2 0.5 1",
                            "sphere fog center -1 2 -1  radius 0.7",
                            "instance pair  translate 0 2.5 -1"};
    write_sphere_mesh("ball.ply", 4, false);
    const char *y_up_text = format_text("%ssun from 1 3 2  color 1 1 1\nfloor\n", prefix);
    const char *z_up_text = format_text("%sup z\nsun from 1 -2 3  color 1 1 1\nfloor\n", prefix);
    for (size_t i = 0; i < TR_COUNT_OF(shapes); i++) {
        y_up_text = format_text("%s%s\n", y_up_text, shapes[i]);
        z_up_text = format_text("%s%s  rotate x 90\n", z_up_text, shapes[i]);
    }
    const char *cameras[][2] = {{"", ""},
                                {"camera from 3 4 9  at 0 1 0", "camera from 3 -9 4  at 0 0 1"}};
    for (int i = 0; i < 2; i++) {
        TestImage expected = render_scene("%s%s", y_up_text, cameras[i][0]);
        TestImage actual = render_scene("%s%s", z_up_text, cameras[i][1]);
        assert_near(image_compute_rmse(&actual, &expected), 0, 0.02);
    }
}

static void exposure_scales_only_8_bit_output(void **)
{
    for (int stops = -2; stops <= 3; stops++) {
        const char *text = format_text("sky color 0.125 0.125 0.125\nexposure %d", stops);
        assert_near(render_srgb(text, 3)[0], encode_srgb_8bit(ldexp(0.125, stops)), 0.5);
        assert_mean(render_scene(PROBE "%s\ncurve filmic", text), 0.125, 1e-6);
    }
}

static void filmic_curve_keeps_midtones_and_compresses_highlights(void **)
{
    assert_near(render_srgb("sky color 0.5 0.5 0.5\ncurve filmic", 3)[0], encode_srgb_8bit(0.5),
                0.5);
    assert_int_equal(render_srgb("sky color 1 1 1\ncurve filmic\ncurve plain", 3)[0], 255);
    uint8_t red = 0, blue = 0;
    for (int stops = 0; stops < 4; stops++) {
        const uint8_t *pixel =
            render_srgb(format_text("sky color 1 0.5 0.1\ncurve filmic\nexposure %d", stops), 3);
        assert_true(pixel[0] > red && pixel[0] < 255 && pixel[2] > blue);
        assert_true(pixel[0] > pixel[1] && pixel[1] > pixel[2]);
        red = pixel[0];
        blue = pixel[2];
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(background_is_visible_but_emits_no_light),
        cmocka_unit_test(alpha_is_coverage_and_not_premultiplied),
        cmocka_unit_test(shadow_on_transparent_background_is_black_with_alpha),
        cmocka_unit_test(orthographic_size_is_independent_of_distance),
        cmocka_unit_test(mirrored_camera_exchanges_left_and_right),
        cmocka_unit_test(near_clip_hides_nearer_shapes),
        cmocka_unit_test(z_up_scene_matches_y_up_equivalent),
        cmocka_unit_test(exposure_scales_only_8_bit_output),
        cmocka_unit_test(filmic_curve_keeps_midtones_and_compresses_highlights),
    };
    return run_in_all_modes(tests);
}
