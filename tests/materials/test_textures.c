/* Texture mapping and the interpretation of texel values. */
#include "texture_fixture.h"

#define SRGB_128 0.2158605

static const char *const squares[] = {"quad m " SQUARE, "mesh m file square.ply"};

/* four.png has red and green above blue and white. */
static void write_fixtures()
{
    write_png("four.png", 2, 2, 3, 8, BYTES(255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 255, 255));
    write_png("half.png", 1, 1, 1, 8, BYTES(128));
    write_temp_text("square.ply",
                    "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\n"
                    "property float z\nproperty float s\nproperty float t\nelement face 1\n"
                    "property list uchar int vertex_indices\nend_header\n"
                    "-1 -1 0 0 0\n1 -1 0 1 0\n1 1 0 1 1\n-1 1 0 0 1\n4 0 1 2 3\n");
}

static TestImage render_square(int resolution, const char *lights, const char *source,
                               const char *material, const char *shape)
{
    return render_scene(
        "size %d %d\nsamples %d\n" SQUARE_CAMERA "%s\ntexture t %s\nmaterial m %s\n%s", resolution,
        resolution, 32768 / (resolution * resolution), lights, source, material, shape);
}

/* `expected` has one character per pixel: r, g, b, w (white) or k (black). */
static void assert_pixels(TestImage image, const char *expected)
{
    for (uint32_t i = 0; i < image.width * image.height; i++)
        for (int channel = 0; channel < 3; channel++)
            assert_near(image_get_value(&image, i % image.width, i / image.width, channel),
                        expected[i] == "rgb"[channel] || expected[i] == 'w', 0.03);
}

static void color_maps_are_srgb_and_data_maps_are_linear(void **)
{
    const char *gray_texture = "image file half.png";
    assert_mean(render_square(2, WHITE_SKY, gray_texture, "lambertian texture t", squares[0]),
                SRGB_128, 1e-4);
    assert_mean(render_square(2, BLACK_SKY, gray_texture, "pbr emission_map t", squares[0]),
                SRGB_128, 1e-4);
    assert_mean(
        render_square(2, BLACK_SKY, gray_texture, "light texture t  alpha_map t", squares[0]),
        SRGB_128 * 128 / 255, 0.003);
    const char *const maps[][2] = {{"metallic_map t", "metallic 0.501961"},
                                   {"roughness_map t", "roughness 0.501961"}};
    for (size_t i = 0; i < TR_COUNT_OF(maps); i++) {
        TestImage images[2];
        for (int k = 0; k < 2; k++)
            images[k] = render_square(4, BLACK_SKY "point from 0 0 1  color 1 1 1", gray_texture,
                                      format_text("pbr %s", maps[i][k]), squares[0]);
        assert_near(image_compute_rmse(&images[0], &images[1]), 0, 1e-4);
    }
}

static void texture_filtering_interpolates_in_linear_space(void **)
{
    write_png("stripes.png", 2, 1, 1, 8, BYTES(0, 255));
    assert_mean(
        render_square(2, BLACK_SKY, "image file stripes.png", "light texture t", squares[0]), 0.5,
        0.002);
}

static void image_texture_on_quads_and_meshes_is_upright(void **)
{
    const char *const cases[][2] = {
        {"", "rrggrrggbbwwbbww"},
        {"repeat 2 2", "rgrgbwbwrgrgbwbw"},
        {"offset 0.5 0", "ggrrggrrwwbbwwbb"},
        {"repeat 2 1  edges clamp", "rgggrgggbwwwbwww"},
        {"repeat 2 1  edges mirror", "rggrrggrbwwbbwwb"},
    };
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++)
        for (size_t k = 0; k < TR_COUNT_OF(squares); k++)
            assert_pixels(
                render_square(4, BLACK_SKY,
                              format_text("image file four.png  filter nearest  %s", cases[i][0]),
                              "light texture t", squares[k]),
                cases[i][1]);
}

static void sphere_texture_center_faces_positive_x(void **)
{
    assert_pixels(render_scene("size 2 2\ncamera from 5 0 0  at 0 0 0  fov 10\n"
                               "texture t image file four.png  filter nearest\n"
                               "material m light texture t\nsphere m center 0 0 0  radius 1"),
                  "rgbw");
}

static void checker_texture_far_from_origin_alternates(void **)
{
    assert_pixels(render_square(4, BLACK_SKY, "checker size 0.5", "light texture t", squares[0]),
                  "wkwkkwkwwkwkkwkw");
    assert_pixels(render_scene("size 2 2\nsamples 256\n"
                               "camera from 1000001 0 1  at 1000001 0 0  fov 90\n"
                               "texture t checker colors 1 0 0  0 0 1\nmaterial m light texture t\n"
                               "quad m " SQUARE "  translate 1000001 0 0"),
                  "rbbr");
}

static void alpha_cutout_and_blend_reveal_background(void **)
{
    write_png("hole.png", 2, 1, 2, 8, BYTES(255, 51, 0, 204));
    const char *alpha_texture = "image file hole.png  filter nearest";
    for (size_t k = 0; k < TR_COUNT_OF(squares); k++) {
        assert_pixels(render_square(2, WHITE_SKY, alpha_texture,
                                    "lambertian color 0 0 0  alpha_map t  alpha_cutoff 0.5",
                                    squares[k]),
                      "wkwk");
        TestImage blend = render_square(2, WHITE_SKY, alpha_texture,
                                        "lambertian color 0 0 0  alpha_map t", squares[k]);
        assert_near(image_get_value(&blend, 0, 0, 0), 0.8, 0.02);
        assert_near(image_get_value(&blend, 1, 0, 0), 0.2, 0.02);
    }
}

static void alpha_applies_to_shadow_rays(void **)
{
    const struct {
        const char *alpha;
        double transmittance;
    } cases[] = {{"alpha 0.25", 0.75 * 0.75},
                 {"alpha_map t  alpha_cutoff 0.6", 1},
                 {"alpha_map t  alpha_cutoff 0.4", 0}};
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++)
        for (size_t k = 0; k < TR_COUNT_OF(squares); k++)
            assert_mean(render_scene(PROBE BLACK_SKY
                                     "%stexture t image file half.png\n"
                                     "material m lambertian color 0 0 0  %s\nquad white " FLOOR
                                     "\nsun from 0 1 0  color 3.14159 3.14159 3.14159\n"
                                     "%s rotate x 90  translate 0.3 1 0.1\n"
                                     "%s rotate x 90  translate 0.3 2 0.1",
                                     format_origin_camera(30), cases[i].alpha, squares[k],
                                     squares[k]),
                        cases[i].transmittance, PROBE_TOLERANCE);
}

/* 204 and 230 encode 0.6 and 0.8. */
static void normal_map_red_tilts_right_and_green_tilts_up(void **)
{
    write_png("right.png", 1, 1, 3, 8, BYTES(204, 128, 230));
    write_png("up.png", 1, 1, 3, 8, BYTES(128, 204, 230));
    const char *suns = BLACK_SKY "sun from 0.6 0 0.8  color 3.14159 0 0\n"
                                 "sun from 0 0.6 0.8  color 0 3.14159 0\n"
                                 "sun from -0.6 0 0.8  color 0 0 3.14159",
               *material = "lambertian color 1 1 1  normal_map t";
    for (size_t k = 0; k < TR_COUNT_OF(squares); k++) {
        assert_color(render_square(2, suns, "image file right.png", material, squares[k]), 1, 0.64,
                     0.28, 0.015);
        assert_color(render_square(2, suns, "image file up.png", material, squares[k]), 0.64, 1,
                     0.64, 0.015);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(color_maps_are_srgb_and_data_maps_are_linear),
        cmocka_unit_test(texture_filtering_interpolates_in_linear_space),
        cmocka_unit_test(image_texture_on_quads_and_meshes_is_upright),
        cmocka_unit_test(sphere_texture_center_faces_positive_x),
        cmocka_unit_test(checker_texture_far_from_origin_alternates),
        cmocka_unit_test(alpha_cutout_and_blend_reveal_background),
        cmocka_unit_test(alpha_applies_to_shadow_rays),
        cmocka_unit_test(normal_map_red_tilts_right_and_green_tilts_up),
    };
    write_fixtures();
    return run_in_all_modes(tests);
}
