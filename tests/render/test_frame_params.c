/* Crops, stopping criteria, AOVs and snapshots, on every device. */
#include "fixture.h"
#include "scene_fixtures.h"

#include <stdlib.h>

static const char *make_room_scene(const char *settings)
{
    return add_scene_fixtures(format_text("%s%s", settings, format_room_scene(30, 1, 0)));
}

static TestImage render_with_params(const char *text, FrameParams params)
{
    TestImage image =
        test_render_finish(test_render_start_frame(text, get_current_options(), params));
    assert_true(image.report.is_complete);
    return image;
}

/* The CPU and GPU round differently, so hybrid images are only approximately reproducible. */
static void assert_same_pixels(const TestImage *crop, const TestImage *full, uint32_t left,
                               uint32_t top)
{
    double squared_error = 0;
    for (uint32_t y = 0; y < crop->height; y++)
        for (uint32_t x = 0; x < crop->width; x++)
            for (int channel = 0; channel < 3; channel++)
                squared_error += pow(image_get_value(crop, x, y, channel) -
                                         image_get_value(full, left + x, top + y, channel),
                                     2);
    assert_near(sqrt(squared_error / (3.0 * crop->width * crop->height)), 0,
                get_current_options().mode == MODE_HYBRID ? 0.05 * image_compute_mean(crop) : 0);
}

static void crop_matches_full_image(void **)
{
    TestRng rng = {5};
    const char *const texts[] = {make_room_scene("size 71 50\nsamples 9\n"),
                                 "size 71 50\nsamples 4\nmandelbrot center -0.5 0  height 2\n",
                                 "size 71 50\nbuddhabrot points 1e5\n"};
    for (size_t i = 0; i < TR_COUNT_OF(texts); i++) {
        TestImage full = render_with_params(texts[i], (FrameParams){});
        for (int trial = 0; trial < 4; trial++) {
            uint32_t x = rng_next_u32(&rng) % 40, y = rng_next_u32(&rng) % 30;
            TestImage crop =
                render_with_params(texts[i], (FrameParams){.crop = {x, y, 31 - trial, 20 - trial}});
            assert_same_pixels(&crop, &full, x, y);
        }
    }
}

static double compute_relative_error(const TestImage *a, const TestImage *b)
{
    double squared_error = 0;
    for (size_t i = 0; i < 3 * (size_t)a->width * a->height; i++)
        squared_error +=
            0.5 * pow(a->rgb[i] - b->rgb[i], 2) / (pow(0.5 * (a->rgb[i] + b->rgb[i]), 2) + 0.01);
    return sqrt(squared_error / (3.0 * a->width * a->height));
}

/* With independent samples the error estimator's assumption is exact, so one cell must stop near
 * the target. */
static void noise_target_matches_error_between_seeds(void **)
{
    const char *text = add_scene_fixtures(
        "size 32 32\nsamples 100000\ncamera from 0 2 0  at 0 0 0  up 0 0 1\n" GRADIENT_SKY
        "quad white " FLOOR "\n");
    TestImage images[2];
    for (int seed = 0; seed < 2; seed++) {
        RenderOptions options = get_current_options();
        options.sampler = SAMPLER_RANDOM;
        options.seed = (uint64_t)seed;
        images[seed] = test_render_finish(
            test_render_start_frame(text, options, (FrameParams){.noise_threshold = 0.01}));
        assert_near(image_compute_mean(&images[seed]), 5.0 / 6, 0.002);
    }
    assert_between(1e5 * compute_relative_error(&images[0], &images[1]), 850, 1080);
}

static void low_variance_cells_converge_first(void **)
{
    const char *text =
        add_scene_fixtures("size 32 64\nsamples 100000\ncamera from 0 1 0  at 1 1 0\n" GRADIENT_SKY
                           "quad white " FLOOR "\n");
    TestRender render = test_render_start_frame(text, get_current_options(),
                                                (FrameParams){.noise_threshold = 0.003});
    tracer_render_wait(render.job, INFINITY);
    CellCounts cells[2];
    render_count_samples(render.job, cells);
    test_render_finish(render);
    assert_int_equal(cells[0].samples, 16);
    assert_between(cells[1].samples, 24, 50000);
}

static void time_limit_leaves_every_pixel_sampled(void **)
{
    const double time_limits[] = {1e-6, 0.05};
    for (size_t i = 0; i < TR_COUNT_OF(time_limits); i++) {
        TestImage white = render_with_params("size 300 200\nsamples 16000000\n" WHITE_SKY,
                                             (FrameParams){.time_limit = time_limits[i]});
        assert_near(image_compute_min(&white), 1, 1e-6);
        assert_between(white.report.samples, 1, 15000000);
    }
    const char *fractal = "size 40 40\nbuddhabrot points 2e5\n";
    TestImage single_pass = render_with_params(fractal, (FrameParams){});
    TestImage timed = render_with_params(format_text("samples 16000000\n%s", fractal),
                                         (FrameParams){.time_limit = 0.1});
    assert_near(image_compute_mean(&timed) / image_compute_mean(&single_pass), 1, 0.05);
}

static void aovs_describe_first_hit(void **)
{
    const char *text = add_scene_fixtures(
        "size 9 3\nsamples 4\nup z\ncamera from 0 -5 0  at 0 0 0  up 0 0 1  orthographic 3\n"
        "material clay lambertian color 0.7 0.3 0.2\n"
        "object tile\nquad grey corner -1 0 -9  u 2 0 0  v 0 0 18\nend\n"
        "quad clay corner -5 2 -9  u 2.5 0 0  v 0 0 18\n"
        "sphere mirror center 0 0 0  radius 1\n"
        "instance tile  translate 2.5 1 0\n");
    TestRender render = test_render_start_frame(
        text, get_current_options(), (FrameParams){.aov_mask = (2U << AOV_OBJECT_ID) - 2});
    tracer_render_wait(render.job, INFINITY);
    float depth[3][9];
    uint32_t objects[3][9];
    Vec3 albedo[3][9], normal[3][9];
    render_read_aov(render.job, AOV_DEPTH, depth);
    render_read_aov(render.job, AOV_OBJECT_ID, objects);
    render_read_aov(render.job, AOV_ALBEDO, albedo);
    render_read_aov(render.job, AOV_NORMAL, normal);
    TestImage with_aovs = test_render_finish(render),
              without_aovs = render_with_params(text, (FrameParams){});
    assert_same_pixels(&with_aovs, &without_aovs, 0, 0);

    const uint32_t columns[] = {0, 4, 6, 8}, expected_objects[] = {1, 2, 3, 0};
    const float expected_depths[] = {7, 4, 6, TR_FAR};
    for (size_t i = 0; i < TR_COUNT_OF(columns); i++) {
        assert_int_equal(objects[1][columns[i]], expected_objects[i]);
        assert_near(depth[1][columns[i]], expected_depths[i], 1e-5);
    }
    assert_near(albedo[1][0].x, 0.7, 1e-6);
    assert_near(albedo[1][6].z, 0.5, 1e-6);
    assert_near(albedo[1][8].x, 0, 0);
    assert_near(normal[1][0].y, -1, 1e-6);
    assert_near(normal[1][6].y, -1, 1e-6);
}

/* Takes a snapshot as soon as the render has made progress. */
static FrameSnapshot take_early_snapshot(const char *text, RenderOptions options,
                                         FrameParams params)
{
    TestRender render = test_render_start_frame(text, options, params);
    while (tracer_render_progress(render.job) == 0 || !render_pause(render.job, 0.01))
        tracer_render_wait(render.job, 0.0002);
    FrameSnapshot snapshot;
    assert_true(render_get_snapshot(render.job, &snapshot));
    for (ByteRange *section = snapshot.sections;
         section < snapshot.sections + SNAPSHOT_SECTION_COUNT; section++)
        if (section->size > 0)
            section->start =
                memcpy(free_at_exit(malloc(section->size)), section->start, section->size);
    render_resume(render.job);
    TestImage continued = test_render_finish(render),
              uninterrupted = test_render_finish(test_render_start_frame(text, options, params));
    if (options.mode == get_current_options().mode)
        assert_same_pixels(&continued, &uninterrupted, 0, 0);
    return snapshot;
}

static void resumed_render_matches_uninterrupted_render(void **)
{
    const char *samples_line =
        get_current_options().mode == MODE_CPU ? "samples 100\n" : "samples 4000\n";
    const char *const texts[] = {
        make_room_scene(format_text("size 64 40\n%s", samples_line)),
        format_text("size 64 40\n%smandelbrot center -0.5 0  height 2\n", samples_line),
        format_text("size 64 40\n%sbuddhabrot points 2e4\n", samples_line)};
    for (size_t i = 0; i <= TR_COUNT_OF(texts); i++) {
        const char *text = texts[i % TR_COUNT_OF(texts)];
        FrameParams params = {.noise_threshold = i == TR_COUNT_OF(texts) ? 0.08 : 0};
        TestImage uninterrupted = render_with_params(text, params);
        FrameSnapshot snapshot = take_early_snapshot(text, get_current_options(), params);
        params.snapshot = &snapshot;
        TestImage resumed = render_with_params(text, params);
        assert_same_pixels(&resumed, &uninterrupted, 0, 0);
    }
}

static void cpu_snapshot_resumes_in_current_mode(void **)
{
    const char *text = make_room_scene("size 64 40\nsamples 100\n");
    RenderOptions cpu_options = get_current_options();
    cpu_options.mode = MODE_CPU;
    cpu_options.tile_width = 7;
    FrameSnapshot snapshot = take_early_snapshot(text, cpu_options, (FrameParams){});
    TestImage resumed = render_with_params(text, (FrameParams){.snapshot = &snapshot}),
              uninterrupted = render_with_params(text, (FrameParams){});
    assert_near(resumed.report.samples, 100, 0);
    assert_true(resumed.report.cpu_samples + resumed.report.gpu_samples < 64 * 40 * 100);
    assert_near(image_compute_rmse(&resumed, &uninterrupted), 0,
                0.05 * image_compute_mean(&uninterrupted));
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(crop_matches_full_image),
        cmocka_unit_test(noise_target_matches_error_between_seeds),
        cmocka_unit_test(low_variance_cells_converge_first),
        cmocka_unit_test(time_limit_leaves_every_pixel_sampled),
        cmocka_unit_test(aovs_describe_first_hit),
        cmocka_unit_test(resumed_render_matches_uninterrupted_render),
        cmocka_unit_test(cpu_snapshot_resumes_in_current_mode),
    };
    return run_in_all_modes(tests);
}
