#include "cli/cli_fixture.h"

#include <stdlib.h>
#include <string.h>

static ProcessResult run_without_gpu(const char *const *arguments)
{
    return wait_for_exit(process_start(
        (ProcessSpec){.argv = arguments, .environment = ARGV("DISPLAY", "CUDA_VISIBLE_DEVICES=")}));
}

static void missing_gpu_fails_cuda_but_not_hybrid(void **)
{
    ProcessResult cuda = run_without_gpu(ARGV(get_program_path(), "cuda", "ball.txt"));
    assert_status(cuda, 1);
    assert_int_equal(count_lines(cuda.err), 1);
    assert_false(file_exists("ball.png"));
    assert_status(run_without_gpu(ARGV(get_program_path(), "hybrid", "ball.txt")), 0);
    assert_true(file_exists("ball.png"));
}

static void info_prints_one_json_object(void **)
{
    ProcessResult result = run_tracer("info", "ball.txt");
    assert_status(result, 0);
    assert_string_equal(result.out,
                        "{\"spheres\": 1, \"triangles\": 0, \"quads\": 0, \"frames\": 1,"
                        " \"bounds\": [[-0.5, -0.75, -1], [1.5, 1.25, 1]]}\n");
    assert_int_equal(count_files("."), 1);
}

static void info_of_empty_scene_has_null_bounds(void **)
{
    write_text("empty.txt", "camera from 0 0 1  at 0 0 0  fov 40\n");
    assert_contains(run_tracer("info", "empty.txt").out, "\"bounds\": null}");
}

static void compare_without_gpu_reports_unavailable_mode(void **)
{
    ProcessResult result = run_without_gpu(
        ARGV(get_program_path(), "compare", "ball.txt", "--results", "r.csv", "-o", "a.png"));
    assert_status(result, 0);
    assert_contains(result.out, " 1.00x ");
    assert_contains(result.out, "\ncuda    unavailable: ");
    assert_string_equal(read_csv_cell("r.csv", 1, "mode"), "cpu");
    assert_string_equal(read_csv_cell("r.csv", 2, "mode"), "hybrid");
    assert_true(file_exists("a-cpu.png") && file_exists("a-hybrid.png"));
    assert_int_equal(count_files("."), 4);
}

static void assert_compare_error_is_small(const char *mode)
{
    ProcessResult result = run_tracer("compare", "ball.txt");
    assert_status(result, 0);
    const char *row = strstr(result.out, format_text("\n%s ", mode));
    assert_non_null(row);
    if (strstr(result.out, format_text("\n%-7s unavailable", mode)))
        skip_test("no GPU");
    assert_near(strtod(strchr(row, 'x') + 1, nullptr), 0.0, 0.02);
    assert_int_equal(count_files("."), 1);
}

static void compare_hybrid_matches_cpu(void **)
{
    assert_compare_error_is_small("hybrid");
}

static void compare_cuda_matches_cpu(void **)
{
    assert_compare_error_is_small("cuda");
}

int main()
{
    const struct CMUnitTest tests[] = {
        TEST_IN_TEMP_DIRECTORY(missing_gpu_fails_cuda_but_not_hybrid),
        TEST_IN_TEMP_DIRECTORY(info_prints_one_json_object),
        TEST_IN_TEMP_DIRECTORY(info_of_empty_scene_has_null_bounds),
        TEST_IN_TEMP_DIRECTORY(compare_without_gpu_reports_unavailable_mode),
        TEST_IN_TEMP_DIRECTORY(compare_hybrid_matches_cpu),
        TEST_IN_TEMP_DIRECTORY(compare_cuda_matches_cpu),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
