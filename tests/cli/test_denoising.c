#include "cli/cli_fixture.h"

#include <math.h>

static double compute_rms_error(const char *path, const Image *reference)
{
    const Image image = read_srgb_file(path);
    const size_t count = 3 * (size_t)reference->width * reference->height;
    double square_sum = 0;
    for (size_t i = 0; i < count; i++)
        square_sum += pow(image.srgb[i] - reference->srgb[i], 2);
    return sqrt(square_sum / (double)count);
}

static void assert_denoising_reduces_error(const char *file, const char *background)
{
#define RENDER(...) run_tracer(file, "--size", "96x96", "--background", background, __VA_ARGS__)
    ProcessResult denoised = RENDER("--samples", "4", "--denoise", "-o", "denoised.png");
    if (!TRACER_HAS_DENOISER) {
        assert_status(denoised, 1);
        assert_contains(denoised.err, "./run.sh denoiser");
        skip_test("this build has no denoiser");
    }
    assert_status(denoised, 0);
    assert_status(RENDER("--samples", "4", "-o", "noisy.png"), 0);
    assert_status(RENDER("--samples", "256", "--seed", "1", "-o", "clean.png"), 0);
    const Image reference = read_srgb_file("clean.png");
    assert_near(compute_rms_error("denoised.png", &reference), 0,
                0.6 * compute_rms_error("noisy.png", &reference));
}

static void denoise_of_cornell_box_reduces_error(void **)
{
    assert_denoising_reduces_error(get_source_path("scenes/cornell.txt"), "sky");
}

static void denoise_of_shadow_catcher_reduces_error(void **)
{
    write_text("ball.txt",
               "material m lambertian color 0.8 0.8 0.8\nsphere m center 0 0 0  radius 1\nfloor\n");
    assert_denoising_reduces_error("ball.txt", "white");
    assert_status(
        run_tracer("ball.txt", "--size", "1x1", "--background", "transparent", "--denoise"), 0);
}

int main()
{
    const struct CMUnitTest tests[] = {
        TEST_IN_TEMP_DIRECTORY(denoise_of_cornell_box_reduces_error),
        TEST_IN_TEMP_DIRECTORY(denoise_of_shadow_catcher_reduces_error),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
