#include "cli/cli_fixture.h"

#include "util/portability.h"

#include <stdlib.h>

static ProcessResult run_operation(const char *operation, const char *a, const char *b)
{
    write_text("a.txt", a);
    write_text("b.txt", b);
    return run_tracer("matrix", operation, "a.txt", "b.txt");
}

static void assert_rejected(ProcessResult result, int status, const char *message)
{
    assert_status(result, status);
    assert_contains(result.err, message);
    assert_string_equal(result.out, "");
}

static void parser_accepts_bom_crlf_tabs_and_comments(void **)
{
    const char *a = "\xEF\xBB\xBF# heading\r\n1\t2 \r\n\r\n  +3. .4E1\r\n\r\n", *b = "5 6\n7 8.5";
    assert_string_equal(run_operation("add", a, b).out, "6 8\n10 12.5\n");
    assert_string_equal(run_operation("sub", a, b).out, "-4 -4\n-4 -4.5\n");
    assert_string_equal(run_operation("mul", a, b).out, "19 23\n43 52\n");
}

static void requested_device_is_used_or_reported_missing(void **)
{
    assert_string_equal(run_operation("mul", "1 2 3", "4\n5\n6").out, "32\n");
    assert_string_equal(run_tracer("matrix", "cpu", "mul", "a.txt", "b.txt").out, "32\n");
    assert_rejected(process_run((ProcessSpec){
                        .argv = ARGV(get_program_path(), "matrix", "cuda", "mul", "a.txt", "b.txt"),
                        .environment = ARGV("CUDA_VISIBLE_DEVICES=")}),
                    1, "no GPU can be used");
    ProcessResult gpu_result = run_tracer("matrix", "cuda", "mul", "a.txt", "b.txt");
    if (strstr(gpu_result.err, "no GPU can be used"))
        skip_test("no GPU can be used");
    assert_string_equal(gpu_result.out, "32\n");
}

static void printed_results_round_trip_exactly(void **)
{
    const float edge_cases[] = {0.0f, -0.0f,        1.0f, 1e-4f, 1.0001e-4f,
                                1e8f, 999999936.0f, 1e9f, 1e-45f};
    TestRng rng = {1};
    TextBuilder numbers, zeros;
    text_builder_begin(&numbers);
    text_builder_begin(&zeros);
    for (size_t i = 0; i < 10000; i++) {
        float fraction = (float)rng_uniform(&rng, -1.0, 1.0);
        int exponent = (int)(i % 270) - 143;
        fprintf(numbers.stream, "%.9g\n",
                i < TR_COUNT_OF(edge_cases) ? edge_cases[i] : ldexpf(fraction, exponent));
        fputs("0\n", zeros.stream);
    }
    const char *text = text_builder_end(&numbers);
    const char *printed = run_operation("sub", text, text_builder_end(&zeros)).out;
    for (char *end = nullptr; *text; text = strchr(text, '\n') + 1, printed = end + 1) {
        assert_int_equal(float_to_bits(strtof(printed, &end)),
                         float_to_bits(strtof(text, nullptr)));
        assert_int_equal(*end, '\n');
    }
}

static void invalid_files_are_rejected_with_line_number(void **)
{
    assert_rejected(run_operation("add", "1 2\n\n3\n", "1"), 1, "a.txt:3: this row has length 1");
    assert_rejected(run_operation("add", "1", "1 2\n3 4 5"), 1, "b.txt:2: this row has length 3");
    assert_rejected(run_operation("add", "1,2\n", "1"), 1, "no commas");
    assert_rejected(run_operation("add", "1\nnan", "1"), 1, "a.txt:2: expected a number from");
    assert_rejected(run_operation("add", "1e39", "1"), 1, "a.txt:1: expected a number from");
    assert_rejected(run_operation("add", "\n", "1"), 1, "a.txt:1: the file holds no numbers");
    assert_rejected(run_operation("add", "1", ""), 1, "b.txt");
    assert_rejected(run_operation("sub", "1 2", "\n1"), 1,
                    "b.txt:2: this matrix is 1x1 and a.txt is 1x2");
    assert_rejected(run_operation("mul", "1 2", "1\n2\n3\n4"), 1, "b.txt:3: this matrix is 4x1");
    assert_rejected(run_operation("mul", "1 2 3", "1\n2\n"), 1, "b.txt:2: this matrix is 2x1");
    assert_rejected(run_tracer("matrix", "add", "a.txt", "none.txt"), 1, "none.txt");
    assert_rejected(run_operation("mul", "x", "1"), 1, "a.txt:1: expected a number");
}

static void product_over_entry_limit_is_rejected(void **)
{
    TextBuilder column, row;
    text_builder_begin(&column);
    text_builder_begin(&row);
    for (int i = 0; i < 40000; i++) {
        fputs("1\n", column.stream);
        fputs("1 ", row.stream);
    }
    assert_rejected(run_operation("mul", text_builder_end(&column), text_builder_end(&row)), 1,
                    "exceeds the limit");
}

static void invalid_arguments_are_usage_errors(void **)
{
    assert_rejected(run_tracer("matrix"), 2, "add|sub|mul");
    assert_rejected(run_tracer("matrix", "cpu", "div", "a", "b"), 2, "add|sub|mul");
    assert_rejected(run_tracer("matrix", "mul", "a"), 2, "two files");
    assert_rejected(run_tracer("matrix", "mul", "a", "b", "c"), 2, "two files");
    assert_rejected(run_tracer("matrix", "bench", "big"), 2, "largest size");
    assert_rejected(run_tracer("matrix", "add", "a", "b", "--samples", "1"), 2, "--samples");
}

static void bench_prints_a_row_for_each_operation_and_size(void **)
{
    ProcessResult result = run_tracer("matrix", "bench", "16");
    assert_status(result, 0);
    assert_contains(result.out, "operation,size,cpu_s,gpu_kernel_s,gpu_with_copies_s,");
    assert_contains(result.out, "\nadd,5,");
    assert_contains(result.out, "\nmul,16,");
    assert_null(strstr(result.out, "\nadd,64,"));
}

int main()
{
    const struct CMUnitTest tests[] = {
        TEST_IN_TEMP_DIRECTORY(parser_accepts_bom_crlf_tabs_and_comments),
        TEST_IN_TEMP_DIRECTORY(requested_device_is_used_or_reported_missing),
        TEST_IN_TEMP_DIRECTORY(printed_results_round_trip_exactly),
        TEST_IN_TEMP_DIRECTORY(invalid_files_are_rejected_with_line_number),
        TEST_IN_TEMP_DIRECTORY(product_over_entry_limit_is_rejected),
        TEST_IN_TEMP_DIRECTORY(invalid_arguments_are_usage_errors),
        TEST_IN_TEMP_DIRECTORY(bench_prints_a_row_for_each_operation_and_size),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
