#include "cli/cli_fixture.h"

static void window_in_headless_build_names_missing_package(void **)
{
    ProcessResult result = run_tracer("cpu", "ball.txt", "--window");
    assert_status(result, 1);
    assert_contains(result.err, "libcsfml-dev");
}

static void window_shows_image(void **)
{
    skip_test("built without the window");
}

int main()
{
    const struct CMUnitTest tests[] = {
        TEST_IN_TEMP_DIRECTORY(window_in_headless_build_names_missing_package),
        TEST_IN_TEMP_DIRECTORY(window_shows_image),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
