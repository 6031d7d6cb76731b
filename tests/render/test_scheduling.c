/* The image does not depend on how the work is scheduled. */
#include "fixture.h"
#include "scene_fixtures.h"

#define FLAT_SKY "sky color 0.5 0.002 2\ncamera from 0 0 1  at 0 0 0  fov 40\n"

static const double flat_sky[3] = {0.5, 0.002, 2};

typedef void OptionSetter(RenderOptions *options, const uint32_t value[2]);

static void assert_images_equal(const TestImage *a, const TestImage *b)
{
    if (get_current_options().mode == MODE_HYBRID) /* the devices round differently */
        assert_near(image_compute_rmse(a, b), 0, 0.05 * image_compute_mean(a));
    else
        assert_memory_equal(a->rgb, b->rgb, sizeof(float[3]) * a->width * a->height);
}

static void assert_no_effect(OptionSetter *set_option, const uint32_t values[][2], size_t count)
{
    for (int extra_shape_count = 0; extra_shape_count <= 60; extra_shape_count += 60)
        for (SamplerKind sampler = SAMPLER_SOBOL; sampler <= SAMPLER_RANDOM; sampler++) {
            const char *text = add_scene_fixtures(format_text(
                "size 37 23\nsamples 37\n%s", format_room_scene(extra_shape_count, 1, 0)));
            RenderOptions options = get_current_options();
            options.sampler = sampler;
            TestImage expected = render_text(text, options);
            for (size_t i = 0; i < count; i++) {
                set_option(&options, values[i]);
                TestImage actual = render_text(text, options);
                assert_images_equal(&actual, &expected);
            }
        }
}

static void set_threads_and_preview(RenderOptions *options, const uint32_t value[2])
{
    options->thread_count = (int)value[0];
    options->preview = value[1];
}

static void set_tile(RenderOptions *options, const uint32_t value[2])
{
    options->tile_width = value[0];
    options->tile_height = value[1];
}

static void set_block(RenderOptions *options, const uint32_t value[2])
{
    options->block_width = value[0];
    options->block_height = value[1];
}

static void image_is_independent_of_threads_and_preview(void **)
{
    const uint32_t settings[][2] = {{1, false}, {1, true}, {3, false}, {17, true}};
    assert_no_effect(set_threads_and_preview, settings, TR_COUNT_OF(settings));
}

static void image_is_independent_of_tile_size(void **)
{
    const uint32_t tiles[][2] = {{1, 1}, {7, 3}, {37, 1}, {500, 400}};
    assert_no_effect(set_tile, tiles, TR_COUNT_OF(tiles));
}

static void image_is_independent_of_block_size(void **)
{
    const uint32_t blocks[][2] = {{32, 20}, {32, 32}, {8, 8}, {5, 5}};
    assert_no_effect(set_block, blocks, TR_COUNT_OF(blocks));
}

static void set_gpu_bvh_and_percent(RenderOptions *options, const uint32_t value[2])
{
    options->gpu_bvh_builder = (BvhBuilderKind)value[0];
    options->gpu_percent = value[1];
}

static void image_is_independent_of_gpu_bvh_and_percent(void **)
{
    const uint32_t settings[][2] = {{BVH_BUILDER_LBVH, 100}, {BVH_BUILDER_SAH, 1}};
    assert_no_effect(set_gpu_bvh_and_percent, settings, TR_COUNT_OF(settings));
}

static void assert_flat_sky(const TestImage *image, uint32_t x, uint32_t y)
{
    for (int channel = 0; channel < 3; channel++)
        assert_near(image_get_value(image, x, y, channel), flat_sky[channel], 1e-5);
}

static void every_pixel_of_an_odd_size_gets_every_sample(void **)
{
    const uint32_t cases[][3] = {{1, 1, 1},   {1, 1, 100003}, {1, 131, 3},
                                 {257, 1, 7}, {67, 35, 33},   {641, 359, 1}};
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++) {
        uint32_t width = cases[i][0], height = cases[i][1], samples = cases[i][2];
        TestImage image = render_scene("size %u %u\nsamples %u\n" FLAT_SKY, width, height, samples);
        uint64_t path_count = (uint64_t)width * height * samples;
        assert_int_equal(image.report.cpu_samples + image.report.gpu_samples, path_count);
        assert_int_equal(image.report.rays, path_count);
        for (uint32_t y = 0; y < height; y++)
            for (uint32_t x = 0; x < width; x++)
                assert_flat_sky(&image, x, y);
    }
}

static void mode_uses_only_its_devices(void **)
{
    RenderMode mode = get_current_options().mode;
    /* Long enough, in a hybrid render, that neither device can finish before the other begins. */
    TestImage image = render_scene("size 256 256\nsamples %d\n%s", mode == MODE_HYBRID ? 4096 : 1,
                                   format_room_scene(0, 1, 0));
    assert_int_equal(image.report.cpu_samples > 0, mode != MODE_CUDA);
    assert_int_equal(image.report.gpu_samples > 0, mode != MODE_CPU);
}

static void eight_bit_pixels_are_srgb(void **)
{
    /* 0.5 is on the power curve, 0.002 on the linear segment, and 2 is clamped. */
    const uint8_t rgb[] = {188, 7, 255, 188, 7, 255}, rgba[] = {188, 7, 255, 255, 188, 7, 255, 255};
    uint8_t actual_rgb[sizeof rgb], actual_rgba[sizeof rgba];
    TestRender render = test_render_start("size 2 1\nsamples 3\n" FLAT_SKY, get_current_options());
    while (!tracer_render_wait(render.job, 1))
        continue;
    double progress = tracer_render_progress(render.job);
    tracer_render_read_srgb(render.job, actual_rgb, 3);
    tracer_render_read_srgb(render.job, actual_rgba, 4);
    test_render_finish(render);
    assert_near(progress, 1, 0);
    assert_memory_equal(actual_rgb, rgb, sizeof rgb);
    assert_memory_equal(actual_rgba, rgba, sizeof rgba);
}

static void cancelled_render_has_valid_partial_image(void **)
{
    RenderOptions options = get_current_options();
    for (int preview = 0; preview <= 1; preview++) {
        options.preview = preview;
        TestRender render = test_render_start(
            format_text("size 512 512\nsamples %d\n" FLAT_SKY, SCENE_MAX_SAMPLES), options);
        while (!tracer_render_wait(render.job, 0.001) && tracer_render_progress(render.job) == 0)
            continue;
        tracer_render_cancel(render.job);
        TestImage image = test_render_finish(render);
        assert_false(image.report.is_complete);
        assert_true(image_compute_max(&image) > 0);
        for (uint32_t y = 0; y < image.height; y++)
            for (uint32_t x = 0; x < image.width; x++)
                if (image_get_value(&image, x, y, 0) > 0)
                    assert_flat_sky(&image, x, y);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(image_is_independent_of_threads_and_preview),
        cmocka_unit_test(image_is_independent_of_tile_size),
        cmocka_unit_test(image_is_independent_of_block_size),
        cmocka_unit_test(image_is_independent_of_gpu_bvh_and_percent),
        cmocka_unit_test(every_pixel_of_an_odd_size_gets_every_sample),
        cmocka_unit_test(mode_uses_only_its_devices),
        cmocka_unit_test(eight_bit_pixels_are_srgb),
        cmocka_unit_test(cancelled_render_has_valid_partial_image),
    };
    return run_in_all_modes(tests);
}
