#include "core/chi_square.h"
#include "core/medium/phase.h"

static const Vec3 RAY_DIRECTION = {0.48f, -0.6f, 0.64f};
static const float ASYMMETRIES[] = {-0.7f, 0.0f, 1e-4f, 0.3f, 0.85f};

static bool sample_phase(const void *asymmetry, TestRng *random, Vec3 *direction)
{
    *direction =
        phase_sample_hg(*(const float *)asymmetry, RAY_DIRECTION, generate_random_pair(random));
    return true;
}

static double eval_phase(const void *asymmetry, Vec3 direction)
{
    return phase_eval_hg(*(const float *)asymmetry, RAY_DIRECTION, direction);
}

static void phase_sampling_passes_chi_square(void **)
{
    for (size_t i = 0; i < TR_COUNT_OF(ASYMMETRIES); i++)
        assert_samples_match_pdf(&ASYMMETRIES[i], sample_phase, eval_phase);
}

static void phase_mean_cosine_equals_asymmetry(void **)
{
    enum { SAMPLE_COUNT = 1 << 18 };
    const float asymmetries[] = {-0.999f, -0.4f, 0.0f, 0.6f, 0.999f};
    for (size_t i = 0; i < TR_COUNT_OF(asymmetries); i++) {
        double sum = 0;
        for (uint32_t k = 0; k < SAMPLE_COUNT; k++) {
            const RandomPair u2 = {(2 * k + 1) << 13, k * 0x9e3779b9U};
            sum += vec3_dot(phase_sample_hg(asymmetries[i], RAY_DIRECTION, u2), RAY_DIRECTION);
        }
        assert_near(sum / SAMPLE_COUNT, asymmetries[i], 2e-5);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(phase_sampling_passes_chi_square),
                                       cmocka_unit_test(phase_mean_cosine_equals_asymmetry)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
