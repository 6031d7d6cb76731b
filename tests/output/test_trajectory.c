#include "output/output_readers.h"
#include "sequence/trajectory.h"
#include "util/format_float.h"
#include "util/portability.h"

#include <float.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

static void assert_round_trips(float value)
{
    char text[64];
    *format_float_exact(text, value) = '\0';
    assert_true(strlen(text) <= MAX_FLOAT_CHARS);
    assert_int_equal(float_to_bits(strtof(text, nullptr)), float_to_bits(value));
    assert_int_equal(float_to_bits((float)strtod(text, nullptr)), float_to_bits(value));
}

static void format_float_round_trips_bit_exactly(void **)
{
    TestRng random = {4};
    for (int i = 0; i < 200000; i++) {
        float value = float_from_bits(rng_next_u32(&random));
        if (!isnan(value))
            assert_round_trips(value);
    }
    for (int exponent = -45; exponent <= 38; exponent++) {
        float power = (float)pow(10.0, exponent);
        assert_round_trips(power);
        assert_round_trips(nextafterf(power, 0.0f));
        assert_round_trips(nextafterf(power, INFINITY));
    }
}

static void format_float_matches_printf(void **)
{
    const float values[] = {0.0f,  -0.0f, 1.0f, -250.0f,      0.5f,      0.1f, 1.5e-4f,
                            9e-5f, 1e8f,  1e9f, FLT_TRUE_MIN, -INFINITY, NAN,  FLT_MAX};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        char text[64];
        *format_float_exact(text, values[i]) = '\0';
        assert_string_equal(text, format_text("%.9g", (double)values[i]));
    }
}

static const char *write_frame(const BodyState *bodies, uint32_t count, bool has_masses,
                               int thread_count)
{
    Error error;
    TrajectoryFile trajectory;
    const char *path = write_temp_text("frames.xyz", "earlier");
    ThreadPool *thread_pool = thread_pool_create(thread_count);
    assert_true(trajectory_file_open(&trajectory, path, count, has_masses, nullptr, &error));
    assert_true(trajectory_file_add_frame(&trajectory, 7, bodies, thread_pool, &error));
    assert_string_equal(read_file(path, nullptr), "earlier");
    assert_true(trajectory_file_commit(&trajectory, &error));
    thread_pool_destroy(thread_pool);
    return read_file(path, nullptr);
}

static void trajectory_rows_across_threads_and_batches_preserve_order(void **)
{
    enum { COUNT = 140001 };
    BodyState *bodies = free_at_exit(aligned_alloc(16, COUNT * sizeof *bodies));
    TextBuilder expected;
    text_builder_begin(&expected);
    fputs("140001\nProperties=species:S:1:pos:R:3:velo:R:3:mass:R:1 frame=7\n", expected.stream);
    for (int i = 0; i < COUNT; i++) {
        bodies[i] = (BodyState){{(float)i, 1, 2}, .velocity = {3, 4, 5}, .mass = 6};
        fprintf(expected.stream, "X %d 1 2 3 4 5 6\n", i);
    }
    const char *text = write_frame(bodies, COUNT, true, 3);
    assert_true(strcmp(text, text_builder_end(&expected)) == 0);
}

static void trajectory_of_flock_omits_mass_and_ignores_locale(void **)
{
    const BodyState boid = {{0.5f, -1.25f, 2}, .velocity = {0, 0.75f, 0}, .mass = 1};
    use_decimal_comma_locale();
    const char *text = write_frame(&boid, 1, false, 1);
    setlocale(LC_NUMERIC, "C");
    assert_string_equal(
        text, "1\nProperties=species:S:1:pos:R:3:velo:R:3 frame=7\nX 0.5 -1.25 2 0 0.75 0\n");
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(format_float_round_trips_bit_exactly),
        cmocka_unit_test(format_float_matches_printf),
        cmocka_unit_test(trajectory_rows_across_threads_and_batches_preserve_order),
        cmocka_unit_test(trajectory_of_flock_omits_mass_and_ignores_locale),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
