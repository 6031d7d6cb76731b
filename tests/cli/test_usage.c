#include "cli/cli_fixture.h"

#include <string.h>

static void help_and_version_need_no_file(void **)
{
    ProcessResult help = run_tracer("--help"), version = run_tracer("--version");
    assert_status(help, 0);
    assert_contains(help.out, "hybrid");
    assert_string_equal(run_tracer("cpu", "-h").out, help.out);
    assert_status(version, 0);
    assert_memory_equal(version.out, "tracer ", 7);
    assert_between(version.out[7], '0', '9');
}

static void manual_documents_every_option_and_results_column(void **)
{
    const char *manual = read_file(get_source_path("docs/usage.md"), nullptr);
    for (const char *name = run_tracer("--help").out; (name = strstr(name, "--")); name += 2)
        assert_contains(manual, format_text("`%.*s", (int)strcspn(name, " "), name));
    assert_status(run_tracer("cpu", "ball.txt", "--results", "r.csv"), 0);
    for (const char *name = read_file("r.csv", nullptr); *name; name++) {
        int length = (int)strcspn(name, ",\n");
        assert_contains(manual, format_text("`%.*s`", length, name));
        name += length;
        if (*name == '\n')
            break;
    }
}

static void assert_usage_error(ProcessResult result, const char *message)
{
    assert_status(result, 2);
    assert_contains(result.err, message);
    assert_string_equal(result.out, "");
    assert_int_equal(count_files("."), 1);
}

static void invalid_argument_is_named_in_error(void **)
{
    assert_usage_error(run_tracer_argv(ARGV(get_program_path())), "--help");
    assert_usage_error(run_tracer("cpu"), "expected a scene");
    assert_usage_error(run_tracer("gpu", "ball.txt"), "unknown command 'gpu'");
    assert_usage_error(run_tracer("cpu", "ball.txt", "out.png", "more"), "'out.png'");
    assert_usage_error(run_tracer("ball.txt", "--fast"), "unknown option '--fast'");
    assert_usage_error(run_tracer("ball.txt", "-size", "4x4"), "unknown option '-size'");
    assert_usage_error(run_tracer("ball.txt", "--samples"), "--samples needs a value");
    assert_usage_error(run_tracer("ball.txt", "--window=yes"), "--window takes no value");
    assert_usage_error(run_tracer("info", "ball.txt", "-o", "a.png"), "does not take --output");
}

static void invalid_value_error_lists_valid_values(void **)
{
    const char *const cases[][3] = {
        {"--samples", "0", "from 1 to 16777216"},
        {"--samples", "16777217", "from 1 to 16777216"},
        {"--samples", "4x", "an integer"},
        {"--samples", "", "an integer"},
        {"--depth", "65536", "from 1 to 65535"},
        {"--threads", "4097", "from 1 to 4096"},
        {"--seed", "-1", "from 0 to"},
        {"--seed", "18446744073709551616", "to 18446744073709551615"},
        {"--size", "640", "WIDTHxHEIGHT"},
        {"--size", "640x0", "WIDTHxHEIGHT"},
        {"--size", "65537x1", "to 65536"},
        {"--size", "65536x65536", "at most 536870912"},
        {"--tile", "8x8x8", "WIDTHxHEIGHT"},
        {"--block", "33x32", "at most 1024"},
        {"--block", "1025", "from 1 to 1024"},
        {"--dump", "", "XYZ"},
        {"--sampler", "halton", "sobol or random"},
        {"--isa", "sse", "baseline, avx2 or avx512"},
        {"--output", "a.gif", ".png"},
        {"--results", "", "CSV"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ProcessResult result = run_tracer("cpu", "ball.txt", cases[i][0], cases[i][1]);
        assert_usage_error(result, cases[i][2]);
        assert_contains(result.err, cases[i][0]);
    }
}

static void options_may_precede_command_and_end_at_double_dash(void **)
{
    assert_int_equal(rename("ball.txt", "-ball.txt"), 0);
    assert_status(run_tracer("--size=3X2", "cpu", "--", "-ball.txt"), 0);
    assert_int_equal(read_srgb_file("-ball.png").width, 3);
}

static void invalid_scene_error_has_file_and_line(void **)
{
    write_text("bad.txt", "size 4 4\nsamples many\n");
    for (const char *const *name = ARGV("cpu", "hybrid", "compare", "info"); *name; name++) {
        ProcessResult invalid = run_tracer(*name, "bad.txt"),
                      missing = run_tracer(*name, "missing.txt");
        assert_status(invalid, 1);
        assert_contains(invalid.err, "bad.txt:2");
        assert_status(missing, 1);
        assert_contains(missing.err, "missing.txt");
    }
    assert_int_equal(count_files("."), 2);
}

static void window_without_display_fails(void **)
{
    ProcessResult result = run_tracer("cpu", "ball.txt", "--window");
    assert_status(result, 1);
    assert_contains(result.err, "--window: ");
}

static void stdout_write_error_fails_command(void **)
{
    ProcessResult result = run_tracer_argv(
        ARGV("sh", "-c", "exec \"$0\" info ball.txt >/dev/full", get_program_path()));
    assert_status(result, 1);
    assert_contains(result.err, "standard output");
}

int main()
{
    const struct CMUnitTest tests[] = {
        TEST_IN_TEMP_DIRECTORY(help_and_version_need_no_file),
        TEST_IN_TEMP_DIRECTORY(manual_documents_every_option_and_results_column),
        TEST_IN_TEMP_DIRECTORY(invalid_argument_is_named_in_error),
        TEST_IN_TEMP_DIRECTORY(invalid_value_error_lists_valid_values),
        TEST_IN_TEMP_DIRECTORY(options_may_precede_command_and_end_at_double_dash),
        TEST_IN_TEMP_DIRECTORY(invalid_scene_error_has_file_and_line),
        TEST_IN_TEMP_DIRECTORY(window_without_display_fails),
        TEST_IN_TEMP_DIRECTORY(stdout_write_error_fails_command),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
