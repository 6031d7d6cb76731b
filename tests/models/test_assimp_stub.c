/* Replaces the format tests in a build without assimp. */
#include "import/load_fixture.h"

static void import_without_assimp_names_missing_packages(void **)
{
    const char *message =
        get_file_error(write_temp_text("one.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"));
    assert_contains(message, "one.obj: this build reads only PLY models; install libassimp-dev");
}

static void assimp_formats_without_assimp_are_skipped(void **)
{
    skip_unless_assimp();
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(import_without_assimp_names_missing_packages),
        cmocka_unit_test(assimp_formats_without_assimp_are_skipped)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
