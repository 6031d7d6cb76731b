#include "support/test_image.h"

#include <stdlib.h>

#include "demos/demos.h"
#include "import/load.h"

static size_t get_value_count(const TestImage *image)
{
    return (size_t)image->width * image->height * 3;
}

TestRender test_render_start(const char *text, RenderOptions options)
{
    return test_render_start_frame(text, options, (FrameParams){});
}

TestRender test_render_start_frame(const char *text, RenderOptions options, FrameParams params)
{
    Error error;
    TestRender active = {.renderer = renderer_open(&options, &error)};
    /* Waits for CUDA to initialize; otherwise the CPU would finish a small hybrid render alone. */
    if (!active.renderer ||
        (options.mode != MODE_CPU && !renderer_has_gpu(active.renderer, &error)))
        fail_test("%s", error.message);
    const LoadOptions load_options = {.seed = options.seed, .extra_statements = DEMO_STATEMENTS};
    active.scene = scene_load(make_temp_path("scene.txt"), text, &load_options,
                              renderer_get_thread_pool(active.renderer), &error);
    if (!active.scene)
        fail_test("%s", error.message);
    active.job = render_start(active.renderer, active.scene, params, &error);
    if (!active.job)
        fail_test("%s", error.message);
    return active;
}

TestImage test_render_finish(TestRender active)
{
    Error error;
    TestImage image = {.width = render_get_region(active.job).width,
                       .height = render_get_region(active.job).height};
    if (!render_finish(active.job, &image.report, &error))
        fail_test("%s", error.message);
    float *rgb = free_at_exit(calloc(get_value_count(&image), sizeof *rgb));
    tracer_render_read_linear(active.job, rgb);
    image.rgb = rgb;
    tracer_render_free(active.job);
    scene_free(active.scene);
    tracer_close(active.renderer);

    assert_string_equal(image.report.warning, "");
    assert_int_equal(image.report.dropped_samples, 0);
    for (size_t i = 0; i < get_value_count(&image); i++)
        if (!(rgb[i] >= 0 && isfinite(rgb[i])))
            fail_test("pixel %zu holds %g", i / 3, rgb[i]);
    return image;
}

TestImage render_text(const char *text, RenderOptions options)
{
    TestImage image = test_render_finish(test_render_start(text, options));
    assert_true(image.report.is_complete);
    return image;
}

double image_get_value(const TestImage *image, uint32_t x, uint32_t y, int channel)
{
    return image->rgb[((size_t)y * image->width + x) * 3 + channel];
}

double image_compute_channel_mean(const TestImage *image, int channel)
{
    double sum = 0;
    for (size_t i = channel; i < get_value_count(image); i += 3)
        sum += image->rgb[i];
    return sum / image->width / image->height;
}

double image_compute_mean(const TestImage *image)
{
    double sum = 0;
    for (int channel = 0; channel < 3; channel++)
        sum += image_compute_channel_mean(image, channel);
    return sum / 3;
}

static double reduce_values(const TestImage *image, float (*combine)(float, float))
{
    float result = image->rgb[0];
    for (size_t i = 1; i < get_value_count(image); i++)
        result = combine(result, image->rgb[i]);
    return result;
}

double image_compute_min(const TestImage *image)
{
    return reduce_values(image, fminf);
}

double image_compute_max(const TestImage *image)
{
    return reduce_values(image, fmaxf);
}

double image_compute_rmse(const TestImage *a, const TestImage *b)
{
    assert_int_equal(a->width, b->width);
    assert_int_equal(a->height, b->height);
    double sum = 0;
    for (size_t i = 0; i < get_value_count(a); i++)
        sum += pow((double)a->rgb[i] - b->rgb[i], 2);
    return sqrt(sum / (double)get_value_count(a));
}

void make_device_scene(DeviceScene *world, const FlatScene *scene)
{
    Error error;
    SceneChanges changes = changes_make_all();
    if (!device_scene_init(world, SAMPLER_SOBOL, 0, &error) ||
        !device_scene_update(world, scene, &changes, &error))
        fail_test("%s", error.message);
}
