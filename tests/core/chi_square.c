#include "chi_square.h"

/* Theta is measured from +z, and phi around it. */
enum {
    THETA_BINS = 12,
    PHI_BINS = 12,
    BIN_COUNT = THETA_BINS * PHI_BINS,
    QUADRATURE_STEPS = 40,
    SAMPLE_COUNT = 60000
};

RandomPair generate_random_pair(TestRng *random)
{
    uint32_t first = rng_next_u32(random);
    return (RandomPair){first, rng_next_u32(random)};
}

static double compute_expected_count(const void *context, DirectionPdfFunction *pdf, int theta_bin,
                                     int phi_bin)
{
    const double theta_step = M_PI / (THETA_BINS * QUADRATURE_STEPS),
                 phi_step = 2 * M_PI / (PHI_BINS * QUADRATURE_STEPS);
    double sum = 0;
    for (int i = 0; i < QUADRATURE_STEPS; i++) {
        for (int j = 0; j < QUADRATURE_STEPS; j++) {
            double theta = (theta_bin * QUADRATURE_STEPS + i + 0.5) * theta_step,
                   phi = (phi_bin * QUADRATURE_STEPS + j + 0.5) * phi_step - M_PI;
            sum += sin(theta) * pdf(context, vec3_make(sin(theta) * cos(phi), sin(theta) * sin(phi),
                                                       cos(theta)));
        }
    }
    return SAMPLE_COUNT * sum * theta_step * phi_step;
}

void assert_samples_match_pdf(const void *context, SampleDirectionFunction *sample,
                              DirectionPdfFunction *pdf)
{
    int counts[THETA_BINS + 1][PHI_BINS + 1] = {};
    TestRng random = {11};
    for (int i = 0; i < SAMPLE_COUNT; i++) {
        Vec3 d;
        if (!sample(context, &random, &d))
            continue;
        assert_near(vec3_length(d), 1, 1e-5);
        counts[(int)(acos(fmax(-1, fmin(d.z, 1))) / M_PI * THETA_BINS)]
              [(int)((atan2((double)d.y, (double)d.x) / M_PI + 1) / 2 * PHI_BINS)]++;
    }
    double chi_square = 0, pooled_expected = 5, pooled_count = 5;
    int used_bin_count = 1;
    for (int bin = 0; bin < BIN_COUNT; bin++) {
        double expected = compute_expected_count(context, pdf, bin / PHI_BINS, bin % PHI_BINS);
        int count = counts[bin / PHI_BINS][bin % PHI_BINS];
        if (expected < 10) {
            pooled_expected += expected;
            pooled_count += count;
        } else {
            chi_square += pow(count - expected, 2) / expected;
            used_bin_count++;
        }
    }
    chi_square += pow(pooled_count - pooled_expected, 2) / pooled_expected;
    assert_near(chi_square, used_bin_count, 4.5 * sqrt(2.0 * used_bin_count));
}
