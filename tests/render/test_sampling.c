/* Samplers and seeds change the noise but not the mean. */
#include "fixture.h"
#include "scene_fixtures.h"

#define SIZE "size 32 32\nsamples 64\n"

static const int extra_shape_counts[] = {0, 60};

static TestImage render_room(int extra_shape_count, RenderOptions options)
{
    return render_text(
        add_scene_fixtures(format_text(SIZE "%s", format_room_scene(extra_shape_count, 1, 0))),
        options);
}

static TestImage render_seed(int extra_shape_count, SamplerKind sampler, uint64_t seed)
{
    RenderOptions options = get_current_options();
    options.sampler = sampler;
    options.seed = seed;
    return render_room(extra_shape_count, options);
}

static double measure_noise(int extra_shape_count, SamplerKind sampler)
{
    TestImage first = render_seed(extra_shape_count, sampler, 1),
              second = render_seed(extra_shape_count, sampler, 2);
    return image_compute_rmse(&first, &second);
}

/* With the same samples, only paths that diverge through rounding can differ. */
static void assert_same_samples(const TestImage *a, const TestImage *b, double noise)
{
    assert_near(image_compute_rmse(a, b), 0, noise / 4);
    assert_near(image_compute_mean(a), image_compute_mean(b), 0.002 * image_compute_mean(b));
}

static void image_is_invariant_to_scale_and_translation(void **)
{
    const double transforms[][2] = {{0.001, 0}, {1000, 0}, {1, 2e4}, {0.001, -20}, {1000, 2e7}};
    for (size_t i = 0; i < TR_COUNT_OF(extra_shape_counts); i++) {
        int extra_shape_count = extra_shape_counts[i];
        TestImage expected = render_room(extra_shape_count, get_current_options());
        double noise = measure_noise(extra_shape_count, SAMPLER_SOBOL);
        for (size_t k = 0; k < TR_COUNT_OF(transforms); k++) {
            TestImage transformed =
                render_scene(SIZE "%s", format_room_scene(extra_shape_count, transforms[k][0],
                                                          transforms[k][1]));
            assert_same_samples(&transformed, &expected, noise);
        }
    }
}

static void all_instruction_sets_and_devices_use_same_samples(void **)
{
    const char *const isa_names[] = {
        "baseline",
#ifdef __x86_64__
        __builtin_cpu_supports("avx2") ? "avx2" : nullptr,
        __builtin_cpu_supports("avx512vl") ? "avx512" : nullptr,
#endif
    };
    for (size_t i = 0; i < TR_COUNT_OF(extra_shape_counts); i++) {
        RenderOptions options = get_current_options();
        TestImage expected = render_room(extra_shape_counts[i], options);
        double noise = measure_noise(extra_shape_counts[i], SAMPLER_SOBOL);
        options.mode = MODE_CPU;
        for (size_t k = 0; k < TR_COUNT_OF(isa_names) && isa_names[k]; k++) {
            options.instruction_set = isa_names[k];
            TestImage actual = render_room(extra_shape_counts[i], options);
            assert_contains(actual.report.device, isa_names[k]);
            assert_same_samples(&actual, &expected, noise);
        }
    }
}

/* With half the lens covered, each pixel is 0 or 1 with probability 0.5, so two seeds differ in
 * half. */
static void seeds_give_independent_noise(void **)
{
    const uint64_t seeds[] = {0, 1, 2, 3, 256, 1U << 31, 1ULL << 32, 1ULL << 63};
    const size_t count = TR_COUNT_OF(seeds);
    const char *half_covered = add_scene_fixtures(
        "size 64 64\nsamples 1\n" WHITE_SKY "camera from 0 0 0  at 0 0 -2  fov 1e-4  defocus 20\n"
        "quad black corner 0 -5 -1  u 5 0 0  v 0 10 0");
    for (SamplerKind sampler = SAMPLER_SOBOL; sampler <= SAMPLER_RANDOM; sampler++) {
        TestImage images[TR_COUNT_OF(seeds)];
        RenderOptions options = get_current_options();
        options.sampler = sampler;
        for (size_t i = 0; i < count; i++) {
            options.seed = seeds[i];
            images[i] = render_text(half_covered, options);
            assert_near(image_compute_mean(&images[i]), 0.5, 0.04);
            for (size_t k = 0; k < i; k++)
                assert_near(pow(image_compute_rmse(&images[i], &images[k]), 2), 0.5, 0.04);
        }
    }
}

static void samplers_agree_on_the_mean(void **)
{
    for (size_t i = 0; i < TR_COUNT_OF(extra_shape_counts); i++) {
        TestImage sobol = render_seed(extra_shape_counts[i], SAMPLER_SOBOL, 1);
        TestImage independent = render_seed(extra_shape_counts[i], SAMPLER_RANDOM, 1);
        double standard_error = image_compute_rmse(&sobol, &independent) / sobol.width;
        assert_near(image_compute_mean(&sobol), image_compute_mean(&independent),
                    4 * standard_error);
    }
}

static void sobol_is_less_noisy_than_random(void **)
{
    for (size_t i = 0; i < TR_COUNT_OF(extra_shape_counts); i++)
        assert_near(measure_noise(extra_shape_counts[i], SAMPLER_SOBOL), 0,
                    0.85 * measure_noise(extra_shape_counts[i], SAMPLER_RANDOM));
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(image_is_invariant_to_scale_and_translation),
        cmocka_unit_test(all_instruction_sets_and_devices_use_same_samples),
        cmocka_unit_test(seeds_give_independent_noise),
        cmocka_unit_test(samplers_agree_on_the_mean),
        cmocka_unit_test(sobol_is_less_noisy_than_random),
    };
    return run_in_all_modes(tests);
}
