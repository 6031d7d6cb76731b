/* Compares the Buddhabrot with known totals and with naive sampling in double precision. */
#include "../render/fixture.h"

#include "demos/demos.h"
#include "import/load.h"

#include <math.h>
#include <stdlib.h>

typedef struct TestView {
    uint32_t columns, rows;
    double center_re, center_im, height, width;
} TestView;

static const TestView FULL_VIEW = {45, 80, -0.6, 0.0, 5.2, 3.0};

static const char *format_scene(TestView view, const char *limits, double point_count)
{
    return format_text("size %u %u\nbuddhabrot iterations %s points %g center %g %g height %g "
                       "width %g\n",
                       view.columns, view.rows, limits, point_count, view.center_re, view.center_im,
                       view.height, view.width);
}

static double get_pixel_area(TestView view)
{
    return view.height * view.width / (view.rows * view.columns);
}

static double get_metric(const TestImage *image, const char *name)
{
    const FrameStats *stats = &image->report.stats;
    for (size_t i = 0; i < stats->metric_count; i++)
        if (strcmp(stats->metrics[i].name, name) == 0)
            return stats->metrics[i].value;
    fail_test("metric %s is missing", name);
}

static void assert_full_view_stats(uint32_t limit, double hits_per_point, double mean_re,
                                   double tolerance)
{
    const double point_count = 3e7;
    TestImage image = render_text(
        format_text("size 144 256\nbuddhabrot iterations %u points %g\n", limit, point_count),
        get_current_options());
    double sum = 0.0, moment = 0.0;
    for (uint32_t y = 0; y < image.height; y++)
        for (uint32_t x = 0; x < image.width; x++) {
            sum += image_get_value(&image, x, y, 0);
            moment += image_get_value(&image, x, y, 0) * (-3.2 + 5.2 * (y + 0.5) / image.height);
        }
    assert_near(image_compute_mean(&image) * 5.2 * 3.0, hits_per_point, tolerance * hits_per_point);
    assert_near(moment / sum, mean_re, tolerance);

    double count_scale = point_count * 5.2 * 3.0 / (144 * 256);
    assert_near(get_metric(&image, "hits") / (sum * count_scale), 1.0, 1e-6);
    assert_near(get_metric(&image, "hits_per_pixel") * 144 * 256 / get_metric(&image, "hits"), 1.0,
                1e-9);
    assert_near(get_metric(&image, "largest_count"), image_compute_max(&image) * count_scale, 0.5);
    assert_near(get_metric(&image, "smallest_count"), image_compute_min(&image) * count_scale, 0.5);
    assert_near(get_metric(&image, "traced_hits") / get_metric(&image, "hits"), 0.96, 0.0401);
}

static void hits_at_20_iterations_match_known_values(void **)
{
    assert_full_view_stats(20, 2.5421, -0.4760, 2e-4);
}

static void hits_at_1000_iterations_match_known_values(void **)
{
    assert_full_view_stats(1000, 5.368, -0.3832, 4e-3);
}

/* Per pixel, over independent values of c: the sums of an orbit's hit count and of its square. */
typedef struct Moments {
    double sum, sum_of_squares, orbit_hits;
} Moments;

static Moments *sample_reference(TestView view, uint32_t limit, uint32_t point_count)
{
    Moments *pixels = free_at_exit(calloc((size_t)view.rows * view.columns, sizeof *pixels));
    Moments **hit_pixels = free_at_exit(calloc(2 * (size_t)limit, sizeof(Moments *)));
    TestRng rng = {limit};
    for (uint32_t i = 0; i < point_count; i++) {
        double c_re = rng_uniform(&rng, -2.08, 1.08), c_im = rng_uniform(&rng, 0, 1.77);
        double re = c_re, im = c_im;
        bool escaped = false;
        size_t hit_count = 0;
        for (uint32_t step = 0; step < limit && !escaped; step++) {
            double next_re = re * re - im * im + c_re;
            im = 2 * re * im + c_im;
            re = next_re;
            escaped = re * re + im * im > 4;
            double y = ((re - view.center_re) / view.height + 0.5) * view.rows;
            for (int sign = -1; sign <= 1 && y >= 0 && y < view.rows; sign += 2) {
                double x = ((sign * im - view.center_im) / view.width + 0.5) * view.columns;
                if (x >= 0 && x < view.columns)
                    hit_pixels[hit_count++] = &pixels[(size_t)y * view.columns + (size_t)x];
            }
        }
        for (size_t k = 0; escaped && k < hit_count; k++) {
            hit_pixels[k]->sum++;
            hit_pixels[k]->sum_of_squares += 2 * hit_pixels[k]->orbit_hits++ + 1;
        }
        for (size_t k = 0; escaped && k < hit_count; k++)
            hit_pixels[k]->orbit_hits = 0;
    }
    return pixels;
}

static void assert_chi_square_fits(TestView view, uint32_t limit, SamplerKind sampler)
{
    const uint32_t reference_points = 500000;
    const double point_count = 1e7;
    RenderOptions options = get_current_options();
    options.sampler = sampler;
    TestImage image =
        render_text(format_scene(view, format_text("%u", limit), point_count), options);
    const Moments *reference = sample_reference(view, limit, reference_points);
    double chi_square = 0.0, degrees_of_freedom = 0.0;
    for (size_t i = 0; i < (size_t)view.rows * view.columns; i++) {
        double expected = image.rgb[3 * i] * get_pixel_area(view) * reference_points;
        if (fmax(expected, reference[i].sum) < 20)
            continue;
        double variance =
            fmax(expected, 1.0) * (reference[i].sum_of_squares + 1) / (reference[i].sum + 1);
        chi_square += pow(reference[i].sum - expected, 2) / variance;
        degrees_of_freedom++;
    }
    assert_true(degrees_of_freedom > 300);
    assert_near(chi_square / degrees_of_freedom, 1.0, 0.25);
}

static void full_view_matches_reference_sampling(void **)
{
    assert_chi_square_fits(FULL_VIEW, 20, SAMPLER_SOBOL);
    assert_chi_square_fits(FULL_VIEW, 20, SAMPLER_RANDOM);
    assert_chi_square_fits(FULL_VIEW, 1000, SAMPLER_SOBOL);
    assert_chi_square_fits(FULL_VIEW, 1, SAMPLER_SOBOL);
}

static void zoomed_views_match_reference_sampling(void **)
{
    assert_chi_square_fits((TestView){24, 20, -0.1, 0.7, 0.2, 0.3}, 200, SAMPLER_SOBOL);
    assert_chi_square_fits((TestView){25, 20, -1.2, -0.1, 0.4, 0.5}, 200, SAMPLER_SOBOL);
    assert_chi_square_fits((TestView){40, 30, 0.3, 0.0, 0.3, 0.4}, 50, SAMPLER_RANDOM);
}

/* The zoomed view skips and subsamples far more values of c, which must not bias it. */
static void zoomed_view_matches_region_of_wider_view(void **)
{
    TestView wide = {64, 64, 0.0, 0.0, 4.0, 4.0}, zoomed = {2, 2, -0.125, 0.75, 0.125, 0.125};
    TestImage wide_image = render_text(format_scene(wide, "300", 3e7), get_current_options());
    TestImage zoomed_image = render_text(format_scene(zoomed, "300", 3e7), get_current_options());
    for (uint32_t i = 0; i < 4; i++)
        assert_near(image_get_value(&zoomed_image, i % 2, i / 2, 0) /
                        image_get_value(&wide_image, 43 + i % 2, 29 + i / 2, 0),
                    1.0, 0.01);
}

static void each_channel_matches_image_of_its_limit(void **)
{
    const char *const limits[3] = {"60", "5", "17"};
    TestImage colour = render_text(format_scene(FULL_VIEW, "60 5 17", 4e6), get_current_options());
    for (int channel = 0; channel < 3; channel++) {
        TestImage grey =
            render_text(format_scene(FULL_VIEW, limits[channel], 4e6), get_current_options());
        assert_near(image_compute_channel_mean(&colour, channel) / image_compute_mean(&grey), 1.0,
                    0.002);
    }
}

/* One pixel receives every hit: on a GPU, more than 2^32. */
static void histogram_bins_do_not_overflow(void **)
{
    double point_count = get_current_options().mode == MODE_CPU ? 1e7 : 5e10;
    TestImage image = render_text(format_text("size 1 1\nbuddhabrot points %g\n", point_count),
                                  get_current_options());
    assert_near(get_metric(&image, "largest_count") / point_count, 2.5421, 5e-4);
}

static void image_is_independent_of_scheduling(void **)
{
    const char *text = format_scene((TestView){37, 23, -0.5, 0.2, 2.0, 2.0}, "300 40 9", 2e6);
    for (SamplerKind sampler = SAMPLER_SOBOL; sampler <= SAMPLER_RANDOM; sampler++) {
        RenderOptions options = get_current_options();
        options.sampler = sampler;
        TestImage expected = render_text(text, options);
        for (uint32_t i = 0; i < 3; i++) {
            options.thread_count = (int)(1 + 2 * i);
            options.preview = i % 2;
            options.tile_width = options.block_height = 1 + 9 * i;
            options.tile_height = options.block_width = 3 + 14 * i;
            TestImage actual = render_text(text, options);
            assert_memory_equal(actual.rgb, expected.rgb, sizeof(float[37 * 23 * 3]));
        }
        options.seed++;
        TestImage reseeded = render_text(text, options);
        assert_true(image_compute_rmse(&reseeded, &expected) > 0.0);
    }
}

static void cancelled_render_has_preview_and_partial_result(void **)
{
    RenderOptions options = get_current_options();
    options.preview = true;
    TestRender render = test_render_start("size 1 1\nbuddhabrot points 1e15\n", options);
    float preview[3] = {};
    while (preview[0] == 0.0f && !tracer_render_wait(render.job, 0.01))
        tracer_render_read_linear(render.job, preview);
    tracer_render_cancel(render.job);
    TestImage image = test_render_finish(render);
    assert_false(image.report.is_complete);
    assert_true(preview[0] > 0.0f && image.rgb[0] > 0.0f);
    assert_true(get_metric(&image, "hits") >= get_metric(&image, "traced_hits"));
}

static void exposure_is_independent_of_point_count(void **)
{
    uint8_t pixels[2][45 * 80 * 4];
    for (int i = 0; i < 2; i++) {
        TestRender render =
            test_render_start(format_scene(FULL_VIEW, "20", i ? 2e7 : 2e6), get_current_options());
        tracer_render_wait(render.job, INFINITY);
        tracer_render_read_srgb(render.job, pixels[i], 4);
        test_render_finish(render);
    }
    int max_value = 0;
    for (size_t i = 0; i < sizeof pixels[0]; i += 4) {
        assert_near(pixels[0][i], pixels[1][i], 12);
        assert_int_equal(pixels[0][i + 3], 255);
        max_value = pixels[0][i] > max_value ? pixels[0][i] : max_value;
    }
    assert_between(max_value, 220, 255);
    assert_between(pixels[0][0], 0, 10);
}

static void invalid_statements_are_rejected(void **)
{
    const char *const cases[][2] = {
        {"iterations 0", "iterations"},
        {"iterations 2e6", "iterations"},
        {"iterations 50 20", "or three"},
        {"points 0", "from 1 to 1e15"},
        {"points 1e16", "from 1 to 1e15"},
        {"center 0 99", "from -8 to 8"},
        {"height -1", "from 0.001"},
        {"height 1e-9", "from 0.001"},
        {"width 2", "height"},
        {"points nan", "points"},
    };
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++) {
        Error error;
        const char *text = format_text("size 8 8\nbuddhabrot %s\n", cases[i][0]);
        assert_null(scene_load("b.txt", text, &(LoadOptions){.extra_statements = DEMO_STATEMENTS},
                               nullptr, &error));
        assert_contains(error.message, "b.txt:2");
        assert_contains(error.message, cases[i][1]);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hits_at_20_iterations_match_known_values),
        cmocka_unit_test(hits_at_1000_iterations_match_known_values),
        cmocka_unit_test(full_view_matches_reference_sampling),
        cmocka_unit_test(zoomed_views_match_reference_sampling),
        cmocka_unit_test(zoomed_view_matches_region_of_wider_view),
        cmocka_unit_test(each_channel_matches_image_of_its_limit),
        cmocka_unit_test(histogram_bins_do_not_overflow),
        cmocka_unit_test(image_is_independent_of_scheduling),
        cmocka_unit_test(cancelled_render_has_preview_and_partial_result),
        cmocka_unit_test(exposure_is_independent_of_point_count),
        cmocka_unit_test(invalid_statements_are_rejected),
    };
    return run_in_all_modes(tests);
}
