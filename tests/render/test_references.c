/* Compares images of the benchmark scenes with converged references from other renderers. */
#include "fixture.h"

static void assert_succeeds(const char *const *arguments)
{
    ProcessResult result =
        process_run((ProcessSpec){.argv = arguments, .directory = make_temp_path("")});
    if (result.status != 0)
        fail_test("%s exited with status %d:\n%s%s", arguments[1], result.status, result.out,
                  result.err);
    print_message("%s", result.out);
}

static void assert_unbiased(const char *name, const char *size)
{
    const char *python = get_env_or("TRACER_PYTHON", TRACER_PYTHON);
    const char *scene_file = make_temp_path(format_text("%s.txt", name));
    if (!file_exists(scene_file))
        assert_succeeds(ARGV(python, get_source_path("bench/generate.py"), "."));
    const char *const stop_options[][2] = {{"--samples", "1024"}, {"--noise", "0.02"}};
    for (size_t i = 0; i < TR_COUNT_OF(stop_options); i++) {
        assert_succeeds(ARGV(get_program_path(), get_current_mode_name(), scene_file, "--size",
                             size, stop_options[i][0], stop_options[i][1], "-o", "image.pfm"));
        assert_succeeds(ARGV(python, get_source_path("bench/compare.py"), "bias", "image.pfm",
                             get_source_path(format_text("bench/references/%s.pfm", name))));
    }
}

static void weekend_is_unbiased(void **)
{
    assert_unbiased("weekend", "160x90");
}

static void cornell_is_unbiased(void **)
{
    assert_unbiased("cornell", "128x128");
}

static void cloud_is_unbiased(void **)
{
    assert_unbiased("cloud", "160x90");
}

static void knot_is_unbiased(void **)
{
    assert_unbiased("knot", "160x90");
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(weekend_is_unbiased),
        cmocka_unit_test(cornell_is_unbiased),
        cmocka_unit_test(cloud_is_unbiased),
        cmocka_unit_test(knot_is_unbiased),
    };
    return run_in_all_modes(tests);
}
