#include "cli/cli_fixture.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void default_run_writes_png_to_working_directory(void **)
{
    assert_int_equal(mkdir("scenes", 0777), 0);
    assert_int_equal(rename("ball.txt", "scenes/my ball.v2.txt"), 0);
    ProcessResult result = run_tracer("cpu", "scenes/my ball.v2.txt");
    assert_status(result, 0);
    assert_string_equal(result.err, "");
    assert_int_equal(count_lines(result.out), 1);
    assert_contains(result.out, "my ball.v2.png: 48x32, 4 samples");
    assert_int_equal(read_srgb_file("my ball.v2.png").width, 48);
    assert_int_equal(count_files("."), 2);
}

static void eight_bit_outputs_are_srgb_and_float_output_is_linear(void **)
{
    write_text("grey.txt", "size 8 8\ncamera from 0 0 1  at 0 0 0  fov 40\nsky color .5 .5 .5\n");
    assert_status(run_tracer("grey.txt", "-o", "a.png", "-o", "a.pfm", "-o", "a.jpg"), 0);
    assert_int_equal(read_srgb_file("a.png").srgb[0], 188);
    assert_near(read_srgb_file("a.jpg").srgb[0], 188, 1);
    assert_near(read_pfm_file("a.pfm").linear[0], 0.5, 1e-5);
}

static bool does_option_change_image(const char *option, const char *value)
{
    assert_status(run_tracer("cpu", "ball.txt", "-o", "b.pfm", option, value), 0);
    return memcmp((void *)read_pfm_file("a.pfm").linear, (void *)read_pfm_file("b.pfm").linear,
                  sizeof(float[32][48][3])) != 0;
}

static void image_depends_on_sampling_but_not_scheduling_options(void **)
{
    assert_status(run_tracer("cpu", "ball.txt", "-o", "a.pfm"), 0);
    assert_true(does_option_change_image("--seed", "7"));
    assert_true(does_option_change_image("--sampler", "random"));
    assert_true(does_option_change_image("--samples", "5"));
    assert_true(does_option_change_image("--depth", "1"));
    assert_false(does_option_change_image("--threads", "3"));
    assert_false(does_option_change_image("--tile", "7x5"));
    assert_false(does_option_change_image("--block", "32x20"));
}

static void unwritable_output_fails_before_rendering(void **)
{
    for (const char *const *option = ARGV("-o", "--results"); *option; option++) {
        ProcessResult result =
            run_tracer("cpu", "ball.txt", LONG_RENDER_ARGS, *option, "missing/a.png");
        assert_status(result, 1);
        assert_contains(result.err, "cannot write missing/a.png");
    }
    assert_int_equal(count_files("."), 1);
}

static void output_never_overwrites_input_or_results(void **)
{
    const char *scene = read_file("ball.txt", nullptr);
    assert_int_equal(symlink("ball.txt", "ball.png"), 0);
    assert_contains(run_tracer("cpu", "ball.txt", "-o", "ball.png").err, "is the input file");
    assert_contains(run_tracer("cpu", "ball.txt", "-o", "a.png", "--results", "./ball.txt").err,
                    "is the input file");
    assert_status(run_tracer("cpu", "ball.txt", "-o", "a.png", "--results", "./a.png"), 1);
    assert_string_equal(read_file("ball.txt", nullptr), scene);
}

static void full_disk_fails_one_output_and_preserves_existing_file(void **)
{
    write_text("a.pfm", "earlier");
    limit_file_size(8000);
    ProcessResult result = run_tracer("cpu", "ball.txt", "-o", "a.pfm", "-o", "small.png");
    limit_file_size(0);
    assert_status(result, 1);
    assert_contains(result.err, "cannot write a.pfm");
    assert_string_equal(read_file("a.pfm", nullptr), "earlier");
    assert_int_equal(read_srgb_file("small.png").width, 48);
    assert_int_equal(count_files("."), 3);
}

static double read_result_number(const char *column)
{
    return strtod(read_csv_cell("r.csv", 1, column), nullptr);
}

static void results_row_records_options_and_timings(void **)
{
    assert_status(run_tracer("cpu", "ball.txt", "--results", "r.csv", "--size", "20x10",
                             "--samples", "3", "--threads", "2", "--tile", "8x4", "--block",
                             "32x20", "--seed", "18446744073709551615", "--isa", "baseline"),
                  0);
    const char *const cells[][2] = {
        {"scene", "ball.txt"},  {"mode", "cpu"},
        {"width", "20"},        {"height", "10"},
        {"samples", "3"},       {"depth", "5"},
        {"threads", "2"},       {"tile", "8x4"},
        {"block", "32x20"},     {"seed", "18446744073709551615"},
        {"sampler", "sobol"},   {"complete", "1"},
        {"cpu_samples", "600"}, {"gpu_samples", "0"},
        {"gpu_s", "0"},
    };
    for (size_t i = 0; i < sizeof cells / sizeof *cells; i++)
        assert_string_equal(read_csv_cell("r.csv", 1, cells[i][0]), cells[i][1]);
    assert_contains(read_csv_cell("r.csv", 1, "device"), "baseline");
    assert_between(read_result_number("rays"), 601, 600 * 5);
    assert_true(read_result_number("total_s") >=
                read_result_number("load_s") + read_result_number("render_s"));
}

static void thread_count_defaults_to_affinity_mask(void **)
{
    const char *cpu_list = format_text("%d", sched_getcpu());
    assert_status(run_tracer_argv(ARGV("taskset", "--cpu-list", cpu_list, get_program_path(), "cpu",
                                       "ball.txt", "--results", "r.csv")),
                  0);
    assert_string_equal(read_csv_cell("r.csv", 1, "threads"), "1");
}

static void concurrent_runs_each_append_results_row(void **)
{
    enum { RUN_COUNT = 6 };
    assert_int_equal(mkdir("results", 0777), 0);
    Process runs[RUN_COUNT];
    for (int i = 0; i < RUN_COUNT; i++)
        runs[i] = process_start(
            (ProcessSpec){.argv = ARGV(get_program_path(), "ball.txt", "-o", "same.png")});
    for (int i = 0; i < RUN_COUNT; i++)
        assert_status(wait_for_exit(runs[i]), 0);
    assert_int_equal(count_lines(read_file("results/timings.csv", nullptr)), 1 + RUN_COUNT);
    for (int row = 1; row <= RUN_COUNT; row++)
        assert_string_equal(read_csv_cell("results/timings.csv", row, "mode"), "hybrid");
    assert_int_equal(read_srgb_file("same.png").height, 32);
}

static void incompatible_results_file_is_fatal_only_if_explicit(void **)
{
    assert_int_equal(mkdir("results", 0777), 0);
    write_text("results/timings.csv", "name,age\n");
    ProcessResult explicit_result =
        run_tracer("cpu", "ball.txt", "--results", "results/timings.csv");
    assert_status(explicit_result, 1);
    assert_contains(explicit_result.err, "left untouched");
    assert_true(file_exists("ball.png"));
    ProcessResult default_result = run_tracer("cpu", "ball.txt");
    assert_status(default_result, 0);
    assert_contains(default_result.err, "left untouched");
    assert_string_equal(read_file("results/timings.csv", nullptr), "name,age\n");
}

int main()
{
    const struct CMUnitTest tests[] = {
        TEST_IN_TEMP_DIRECTORY(default_run_writes_png_to_working_directory),
        TEST_IN_TEMP_DIRECTORY(eight_bit_outputs_are_srgb_and_float_output_is_linear),
        TEST_IN_TEMP_DIRECTORY(image_depends_on_sampling_but_not_scheduling_options),
        TEST_IN_TEMP_DIRECTORY(unwritable_output_fails_before_rendering),
        TEST_IN_TEMP_DIRECTORY(output_never_overwrites_input_or_results),
        TEST_IN_TEMP_DIRECTORY(full_disk_fails_one_output_and_preserves_existing_file),
        TEST_IN_TEMP_DIRECTORY(results_row_records_options_and_timings),
        TEST_IN_TEMP_DIRECTORY(thread_count_defaults_to_affinity_mask),
        TEST_IN_TEMP_DIRECTORY(concurrent_runs_each_append_results_row),
        TEST_IN_TEMP_DIRECTORY(incompatible_results_file_is_fatal_only_if_explicit),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
