/* Multiple GPUs, simulated by listing the first twice, and GPU failures. The linker wraps two CUDA
 * calls for fault injection. */
#include "fixture.h"
#include "scene_fixtures.h"

#include <cuda_runtime_api.h>
#include <stdatomic.h>

/* Calls that succeed before one fails; negative for no fault. */
static atomic_int waits_until_fault = -1, allocations_until_fault = -1;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
cudaError_t __real_cudaEventSynchronize(cudaEvent_t event);
cudaError_t __real_cudaMalloc(void **block, size_t bytes);

cudaError_t __wrap_cudaEventSynchronize(cudaEvent_t event)
{
    return waits_until_fault-- == 0 ? cudaErrorLaunchFailure : __real_cudaEventSynchronize(event);
}

cudaError_t __wrap_cudaMalloc(void **block, size_t bytes)
{
    return allocations_until_fault-- == 0 ? cudaErrorMemoryAllocation
                                          : __real_cudaMalloc(block, bytes);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

enum { ROOM, MANDELBROT, BUDDHABROT, FLOCK, WORKLOAD_COUNT };

static const char *get_workload_scene(int workload)
{
    if (get_current_options().mode == MODE_CPU)
        skip_test("needs a GPU mode");
    if (workload == ROOM)
        return add_scene_fixtures(
            format_text("size 256 192\nsamples 600\n%s", format_room_scene(30, 1, 0)));
    if (workload == MANDELBROT)
        return "size 256 192\nsamples 600\nmandelbrot center -0.5 0  height 2  iterations 200\n";
    if (workload == BUDDHABROT)
        return "size 64 96\nbuddhabrot points 4e8\n";
    return add_scene_fixtures("size 256 192\nsamples 1000\nflock grey count 500  extent 8\n");
}

static RenderOptions make_gpu_options(int gpu_count)
{
    RenderOptions options = get_current_options();
    options.gpu_count = gpu_count;
    options.gpu_percent = 5; /* forces many tiles */
    options.preview = true;
    return options;
}

static void two_gpus_match_single_gpu_image(void **)
{
    for (int workload = 0; workload < WORKLOAD_COUNT; workload++) {
        const char *text = get_workload_scene(workload);
        TestImage single = render_text(text, make_gpu_options(1)),
                  dual = render_text(text, make_gpu_options(2));
        assert_contains(dual.report.device, "and 1 more");
        assert_near(image_compute_rmse(&single, &dual), 0,
                    get_current_options().mode == MODE_CUDA ? 0
                                                            : 0.01 * image_compute_mean(&single));
    }
}

static void assert_fault_is_handled(const char *text, int gpu_count, atomic_int *fault_countdown,
                                    int call_count, const TestImage *expected)
{
    *fault_countdown = call_count;
    TestRender render = test_render_start(text, make_gpu_options(gpu_count));
    RenderReport report;
    Error error;
    const bool finished = render_finish(render.job, &report, &error);
    assert_true(*fault_countdown < 0);
    *fault_countdown = -1;
    const char *cause =
        fault_countdown == &waits_until_fault ? "launch failure" : "too little memory";
    assert_int_equal(finished, get_current_options().mode == MODE_HYBRID);
    assert_contains(finished ? report.warning : error.message, cause);
    if (finished) {
        static float rgb[3 * 256 * 192];
        tracer_render_read_linear(render.job, rgb);
        assert_true(report.is_complete);
        assert_near(report.samples, expected->report.samples, 0);
        assert_near(image_compute_rmse(&(TestImage){expected->width, expected->height, .rgb = rgb},
                                       expected),
                    0, 0.01 * image_compute_mean(expected));
    }
    tracer_render_free(render.job);
    scene_free(render.scene);
    tracer_close(render.renderer);
}

static void failed_gpu_tiles_are_requeued_to_other_devices(void **)
{
    for (int workload = 0; workload < FLOCK; workload++) {
        const char *text = get_workload_scene(workload);
        const TestImage expected = render_text(text, make_gpu_options(1));
        for (int gpu_count = 1; gpu_count <= 2; gpu_count++) {
            assert_fault_is_handled(text, gpu_count, &waits_until_fault, 0, &expected);
            assert_fault_is_handled(text, gpu_count, &waits_until_fault, 2, &expected);
            assert_fault_is_handled(text, gpu_count, &allocations_until_fault, gpu_count - 1,
                                    &expected);
        }
    }
}

static void missing_gpu_is_named_in_error(void **)
{
    get_workload_scene(ROOM);
    RenderOptions options = make_gpu_options(2);
    options.gpus[1] = 999;
    Error error;
    Renderer *renderer = renderer_open(&options, &error);
    assert_false(renderer_has_gpu(renderer, &error));
    assert_contains(error.message, "there is no GPU 999");
    tracer_close(renderer);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_gpus_match_single_gpu_image),
        cmocka_unit_test(failed_gpu_tiles_are_requeued_to_other_devices),
        cmocka_unit_test(missing_gpu_is_named_in_error),
    };
    return run_in_all_modes(tests);
}
