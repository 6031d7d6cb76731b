/* Known escape counts and areas, and image invariance under scheduling. */
#include "../render/fixture.h"
#include "views.h"

static TestImage render_view(const char *settings, const char *view)
{
    return render_text(format_text("%s\nmandelbrot %s\n", settings, view), get_current_options());
}

/* The first escaped |z| is in [6, 38], so the value is from n - 0.37 to n - 1.39. */
static void assert_escape_count(const TestImage *image, uint32_t x, double expected)
{
    assert_near(image_get_value(image, x, 0, 0), expected - 0.88, 0.52);
}

static void assert_center_count(const char *view, double expected)
{
    TestImage image = render_view("size 1 1", view);
    assert_escape_count(&image, 0, expected);
}

/* In a row of three, the last pixel lies one height to the right of the centre. */
static void assert_offset_count(const char *center, const char *offset, double expected)
{
    for (int use_bla = 0; use_bla < 2; use_bla++) {
        TestImage image =
            render_view("size 3 1", format_text("center %s  height %s  iterations 50000 %s", center,
                                                offset, use_bla ? "" : "tolerance 0"));
        assert_escape_count(&image, 2, expected);
    }
}

static void offset_orbits_have_known_escape_counts(void **)
{
    assert_offset_count("0 1", "1e-100", 270);
    assert_offset_count("0 1", "1e-1000", 2660);
    assert_offset_count("0.25 0", "1e-8", 31414);
    assert_offset_count(DEEP_X " " DEEP_Y, "1e-20", 9931);
    assert_offset_count(DEEP_X " " DEEP_Y, "1e-25", 16133);
    assert_offset_count(DEEP_X " " DEEP_Y, "1e-30", 33980);
    TestImage column = render_view("size 1 3", "center -2 0  height 3e-100");
    assert_escape_count(&column, 0, 168);
}

static void center_orbits_have_known_escape_counts(void **)
{
    assert_center_count("center 1e-100 1  height 1e-110", 270);
    assert_center_count("center 1e-1000 1  height 1e-1010", 2660);
    assert_center_count("center -2 1e-100  height 1e-110", 168);
    assert_center_count("center -0.75 1e-4  iterations 40000", 31417);
    assert_center_count("center -0.75 1e-4  iterations 40000  method perturb", 31417);
    assert_center_count("center 0.25000001 0  iterations 40000", 31414);
}

/* The orbit is 1, 2, 5, 26: three terms are within the escape radius. */
static void iteration_limit_is_exact(void **)
{
    for (int perturb = 0; perturb < 2; perturb++) {
        const char *view = format_text("center 1 0  method %s", perturb ? "perturb" : "plain");
        TestImage escaped = render_view("size 1 1", format_text("%s  iterations 4", view));
        assert_near(escaped.rgb[0], 4 - log2(log2(26)), 1e-5);
        assert_black(render_view("size 1 1", format_text("%s  iterations 3", view)));
    }
}

/* At -0.75 + e i the count tends to pi / e. On a GPU this orbit outlasts a launch. */
static void very_long_orbit_runs_to_completion(void **)
{
    double epsilon = get_current_options().mode == MODE_CUDA ? 3.2e-7 : 1e-5;
    TestImage image = render_view(
        "size 1 1",
        format_text("center -0.75 %g  iterations 1e7  method perturb  tolerance 0", epsilon));
    assert_near(image.rgb[0], M_PI / epsilon, 5);
}

static void real_axis_points_do_not_escape(void **)
{
    assert_black(render_view("size 100 1", "center -1.7 0  height 0.005  iterations 20000"));
}

static void area_at_1000_iterations_matches_known_value(void **)
{
    TestImage image = render_view("size 1500 1500", "center -0.75 0  height 2.6  iterations 1000");
    double interior_count = 0;
    for (size_t i = 0; i < (size_t)1500 * 1500; i++)
        interior_count += image.rgb[3 * i] == 0;
    assert_near(interior_count * pow(2.6 / 1500, 2), 1.5103, 0.001);
}

static void supersampled_pixel_equals_area_mean(void **)
{
    const char *view = "center 0.8 0.8  height 0.5";
    TestImage fine = render_view("size 128 128", view);
    assert_mean(render_view("size 2 2\nsamples 1024", view), image_compute_mean(&fine), 0.002);
}

static void image_is_independent_of_tiles_threads_and_blocks(void **)
{
    RenderOptions options = get_current_options();
    if (options.mode == MODE_HYBRID)
        options.mode = MODE_CUDA;
    const char *const *views =
        ARGV("height 3", "center " DEEP_X " " DEEP_Y "  height 1e-18", "center 0 1  height 1e-400");
    for (; *views; views++) {
        const char *text = format_text("size 37 23\nsamples 3\nmandelbrot %s\n", *views);
        RenderOptions varied = options;
        varied.thread_count = 3, varied.tile_width = 5, varied.tile_height = 9,
        varied.block_height = 20;
        TestImage first = render_text(text, options), second = render_text(text, varied);
        assert_true(image_compute_mean(&first) > 1);
        assert_near(image_compute_rmse(&first, &second), 0, 0);
    }
}

static void long_reference_orbit_can_be_cancelled(void **)
{
    TestRender render =
        test_render_start("size 8 8\nmandelbrot center -0.1 0.1  height 1e-90000  iterations 1e7",
                          get_current_options());
    tracer_render_cancel(render.job);
    assert_false(test_render_finish(render).report.is_complete);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(offset_orbits_have_known_escape_counts),
        cmocka_unit_test(center_orbits_have_known_escape_counts),
        cmocka_unit_test(iteration_limit_is_exact),
        cmocka_unit_test(very_long_orbit_runs_to_completion),
        cmocka_unit_test(real_axis_points_do_not_escape),
        cmocka_unit_test(area_at_1000_iterations_matches_known_value),
        cmocka_unit_test(supersampled_pixel_equals_area_mean),
        cmocka_unit_test(image_is_independent_of_tiles_threads_and_blocks),
        cmocka_unit_test(long_reference_orbit_can_be_cancelled),
    };
    return run_in_all_modes(tests);
}
