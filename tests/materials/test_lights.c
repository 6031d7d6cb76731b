/* Environment, sun, point and spot lights. A white floor's radiance is irradiance / pi. */
#include "texture_fixture.h"

static TestImage render_lit_floor(const char *lights)
{
    return render_scene("size 16 16\nsamples 64\ndepth 2\n" BLACK_SKY "%squad white " FLOOR "\n%s",
                        format_origin_camera(30), lights);
}

static void assert_irradiance(const char *lights, double expected)
{
    assert_mean(render_lit_floor(lights), expected / M_PI, 0.002 * expected);
}

static void sun_of_any_angular_size_follows_cosine_law(void **)
{
    assert_irradiance("sun from 0 1 0  color 2 2 2", 2);
    assert_irradiance("sun from 4 3 0  color 2 2 2  angle 0.12", 2 * 0.6);
    assert_irradiance("sun from 0 4 3  color 2 2 2  angle 40", 2 * 0.8);
    assert_irradiance("sun from 0 -1 0  color 2 2 2", 0);
}

static void point_light_follows_inverse_square_law(void **)
{
    assert_irradiance("point from 0 2 0  color 8 8 8", 2);
    assert_irradiance("point from 4 3 0  color 50 50 50", 2 * 0.6);
    assert_irradiance("point from 0 2 0  color 8 8 8\nsun from 0 1 0  color 1 1 1", 3);
    assert_irradiance("point from 0 2 0  color 8 8 8\nsphere black center 0 1 0  radius 0.1", 0);
}

/* The origin is 45 degrees from the axis. */
static void spot_light_falls_off_between_inner_and_outer_cone(void **)
{
    const char *spot = "spot from 0 2 0  at 2 0 0  color 8 8 8";
    assert_irradiance(format_text("%s  angle 100  inner 95", spot), 2);
    assert_irradiance(format_text("%s  angle 85", spot), 0);
    assert_irradiance(format_text("%s  angle 120  inner 0", spot), 2 * pow(2 * M_SQRT1_2 - 1, 2));
}

static TestImage render_environment_direction(const char *source, const char *direction)
{
    return render_scene("size 2 2\ncamera from 0 0 0  at %s  fov 0.01\nsky image file %s",
                        direction, source);
}

static void environment_map_center_faces_negative_z(void **)
{
    uint8_t rgbe[2][4][4];
    for (int y = 0; y < 2; y++)
        for (int x = 0; x < 4; x++)
            memcpy(rgbe[y][x], BYTES(x, y, 128, 136), 4);
    write_hdr("grid.hdr", 4, 2, (const uint8_t *)rgbe);
    assert_color(render_environment_direction("grid.hdr", "0 0 -1"), 1.5, 0.5, 128, 0.01);
    assert_color(render_environment_direction("grid.hdr", "1 2 0"), 2.5, 0, 128, 0.01);
    assert_color(render_environment_direction("grid.hdr", "-1 -2 0"), 0.5, 1, 128, 0.01);
    assert_color(render_environment_direction("grid.hdr  rotate 90  strength 2", "-1 0 0"), 3, 1,
                 256, 0.01);

    write_png("half.png", 1, 1, 1, 8, BYTES(128));
    assert_mean(render_environment_direction("half.png", "1 0 0"), 0.2158605, 1e-4);
}

/* A thin column of medium scatters 1 - 1/e of the camera rays isotropically, which measures the
 * environment's mean radiance. */
static void environment_map_with_small_sun_converges_to_mean(void **)
{
    const double mean[3] = {1.645, 1.231, 0.579};
    const char *sunrise = get_corpus_path("env/sunrise.hdr");
    for (int rotation = 0; rotation < 200; rotation += 130) {
        TestImage image = render_scene("size 32 32\nsamples 1024\ndepth 2\n"
                                       "camera from 0 0 9  at 0 0 0  fov 0.001\n"
                                       "background color 0 0 0\nsky image file \"%s\"  rotate %d\n"
                                       "material fog medium density 1\n"
                                       "box fog min -0.001 -0.001 0  max 0.001 0.001 1",
                                       sunrise, rotation);
        for (int channel = 0; channel < 3; channel++)
            assert_near(image_compute_channel_mean(&image, channel) / (1 - exp(-1)), mean[channel],
                        0.01 * mean[channel]);
    }
}

static void studio_environment_renders_white_sphere_near_white(void **)
{
    TestImage image =
        render_scene("size 16 16\nsamples 1024\ncamera from -1 3 4  at 0 0 0  fov 15\n"
                     "sky studio\nsphere white center 0 0 0  radius 1");
    assert_near(image_compute_max(&image), 0.94, 0.06);
    assert_near(image_compute_channel_mean(&image, 0), image_compute_channel_mean(&image, 2), 0.03);
}

/* For equal lights, power sampling is uniform sampling, whose variance follows from the same
 * sums. */
static void light_tree_with_10000_lights_is_unbiased_with_low_variance(void **)
{
    enum { LIGHT_COUNT = 10000, SAMPLE_COUNT = 64 };
    TextBuilder lights;
    text_builder_begin(&lights);
    TestRng random = {7};
    double sum = 0, sum_of_squares = 0;
    for (int i = 0; i < LIGHT_COUNT; i++) {
        double x = rng_uniform(&random, -100, 100), y = rng_uniform(&random, 1, 2),
               z = rng_uniform(&random, -100, 100);
        fprintf(lights.stream, "point from %f %f %f  color 1 1 1\n", x, y, z);
        double radiance = y / pow(x * x + y * y + z * z, 1.5) / M_PI;
        sum += radiance;
        sum_of_squares += radiance * radiance;
    }
    TestImage image = render_lit_floor(text_builder_end(&lights));
    assert_near(image_compute_mean(&image), sum, 0.02 * sum);
    double variance = 0;
    for (uint32_t i = 0; i < 256; i++)
        variance += pow(image_get_value(&image, i % 16, i / 16, 0) - sum, 2) / 256;
    assert_near(variance / ((LIGHT_COUNT * sum_of_squares - sum * sum) / SAMPLE_COUNT), 0, 0.01);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sun_of_any_angular_size_follows_cosine_law),
        cmocka_unit_test(point_light_follows_inverse_square_law),
        cmocka_unit_test(spot_light_falls_off_between_inner_and_outer_cone),
        cmocka_unit_test(environment_map_center_faces_negative_z),
        cmocka_unit_test(environment_map_with_small_sun_converges_to_mean),
        cmocka_unit_test(studio_environment_renders_white_sphere_near_white),
        cmocka_unit_test(light_tree_with_10000_lights_is_unbiased_with_low_variance),
    };
    return run_in_all_modes(tests);
}
