/* The samplers and the small numerical functions, against exact answers. */
#include "core/sampler.h"
#include "core/sampling.h"
#include "support/support.h"
#include "util/fast_math.h"
#include "util/srgb.h"

/* The defining property of a (0, m, 2)-net, which scrambling and shuffling must keep. */
static void sobol_2d_has_one_point_per_elementary_interval(void **)
{
    enum { BITS = 6, POINT_COUNT = 1 << BITS };
    TestRng random = {1};
    for (int trial = 0; trial < 200; trial++) {
        uint64_t seed = hash_seed(trial);
        uint32_t x = rng_next_u32(&random) % 4096, dimension = rng_next_u32(&random) % 100;
        uint32_t first = rng_next_u32(&random) % 1000 * POINT_COUNT;
        for (int x_bits = 0; x_bits <= BITS; x_bits++) {
            uint64_t occupied_mask = 0;
            for (uint32_t i = first; i < first + POINT_COUNT; i++) {
                RandomPair point = sobol_sample_2d(seed, sample_id_make(x, 7, i), dimension);
                uint64_t column = (uint64_t)point.first >> (32 - x_bits);
                uint64_t row = (uint64_t)point.second >> (32 - (BITS - x_bits));
                occupied_mask |= 1ULL << (row << x_bits | column);
            }
            assert_true(occupied_mask == UINT64_MAX);
        }
    }
}

/* Over pixels, one sample's numbers in four dimensions are uniform and independent. */
static void sobol_dimensions_pass_chi_square(void **)
{
    enum { BIN_COUNT = 1024, EXPECTED = 256 };
    static int counts[BIN_COUNT];
    for (uint32_t i = 0; i < BIN_COUNT * EXPECTED; i++) {
        SampleId id = sample_id_make(i % 512, i / 512, 3);
        RandomPair a = sobol_sample_2d(hash_seed(0), id, 0),
                   b = sobol_sample_2d(hash_seed(0), id, 3);
        uint32_t c = sobol_sample_1d(hash_seed(0), id, 5);
        counts[a.first >> 30 | a.second >> 30 << 2 | b.first >> 30 << 4 | b.second >> 30 << 6 |
               c >> 30 << 8]++;
    }
    double chi_square = 0;
    for (int bin = 0; bin < BIN_COUNT; bin++)
        chi_square += pow(counts[bin] - EXPECTED, 2) / EXPECTED;
    assert_near(chi_square, BIN_COUNT - 1, 4 * sqrt(2 * BIN_COUNT));
}

/* The known answer for a zero key and counter that its authors publish. */
static void philox_zero_key_matches_known_answer(void **)
{
    PhiloxBlock bits = philox_generate_block(0, 0, 0);
    assert_int_equal(bits.x, 0x6627e8d5);
    assert_int_equal(bits.y, 0xe169c58d);
    assert_int_equal(bits.z, 0xbc57ac4c);
    assert_int_equal(bits.w, 0x9b00dbd8);
}

static void sample_unit_circle_matches_libm(void **)
{
    for (int i = 0; i <= 1000; i++) {
        CirclePoint point = sample_unit_circle((float)i / 1000);
        assert_near(point.x, -cos(2 * M_PI * i / 1000), 1e-5);
        assert_near(point.y, -sin(2 * M_PI * i / 1000), 1e-5);
    }
}

static void fast_math_matches_libm(void **)
{
    TestRng random = {4};
    for (int i = 0; i < 10000; i++) {
        double x = (float)rng_uniform(&random, -20, 20), y = (float)rng_uniform(&random, -20, 20);
        assert_near(fast_exp_neg(fabs(x)), exp(-fabs(x)), 3e-6 * exp(-fabs(x)));
        assert_near(fast_log(exp(x)), x, 3e-6);
        assert_near(atan2_turns(y, x), atan2(y, x) / (2 * M_PI), 3e-7);
        assert_true(floor_to_int(x) == floor(x));
    }
}

static void divide_floor_near_multiples_is_exact(void **)
{
    TestRng random = {2};
    for (int i = 0; i < 100000; i++) {
        uint32_t divisor = (rng_next_u32(&random) >> (2 + i % 30)) + 1;
        uint32_t multiple = (rng_next_u32(&random) >> 2) / divisor * divisor + divisor;
        assert_int_equal(divide_floor(multiple - 1, divisor), multiple / divisor - 1);
        assert_int_equal(divide_floor(multiple, divisor), multiple / divisor);
    }
}

static void srgb_encode_rounds_to_nearest(void **)
{
    SrgbTable table;
    srgb_table_fill(&table);
    assert_int_equal(srgb_encode(&table, 0.5f), 188);
    assert_int_equal(srgb_encode(&table, 1e30f), 255);
    assert_int_equal(srgb_encode(&table, -1.0f), 0);
    for (int i = 0; i <= 100000; i++) {
        double linear = pow(i / 1e5, 2);
        double exact = linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055;
        assert_near(srgb_encode(&table, (float)linear), 255 * exact, 0.5001);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sobol_2d_has_one_point_per_elementary_interval),
        cmocka_unit_test(sobol_dimensions_pass_chi_square),
        cmocka_unit_test(philox_zero_key_matches_known_answer),
        cmocka_unit_test(sample_unit_circle_matches_libm),
        cmocka_unit_test(fast_math_matches_libm),
        cmocka_unit_test(divide_floor_near_multiples_is_exact),
        cmocka_unit_test(srgb_encode_rounds_to_nearest),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
