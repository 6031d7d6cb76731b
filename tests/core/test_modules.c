/* The program on a host that lacks the libraries of its modules. */
#include "cli/cli_fixture.h"

#include <string.h>

static void program_links_no_window_or_mpi_library(void **)
{
    const ProcessResult result =
        process_run((ProcessSpec){.argv = ARGV("ldd", get_program_path())});
    assert_contains(result.out, "libc.so");
    for (const char *const *name = ARGV("libX11", "libGL", "sfml", "libmpi"); *name; name++)
        assert_null(strstr(result.out, *name));
}

static void unloadable_module_fails_only_its_feature(void **)
{
    assert_status(process_run((ProcessSpec){.argv = ARGV("cp", get_program_path(), "copy")}), 0);
    write_text("tracer-window.so", "not a library");
    ProcessResult result =
        run_tracer_argv(ARGV("env", "DISPLAY=invalid", "./copy", "cpu", "ball.txt"));
    assert_status(result, 0);
    assert_null(strstr(result.err, "window"));
    assert_true(file_exists("ball.png"));

    result =
        run_tracer_argv(ARGV("env", "DISPLAY=invalid", "./copy", "cpu", "ball.txt", "--window"));
    assert_status(result, 1);
    assert_contains(result.err,
                    TRACER_HAS_WINDOW ? "cannot load tracer-window.so" : "libcsfml-dev");

    result = run_tracer_argv(ARGV("env", "PMI_SIZE=2", "PMI_RANK=1", "./copy", "cpu", "ball.txt"));
    assert_status(result, 1);
    assert_contains(result.err, TRACER_HAS_MPI ? "tracer-mpi.so is missing" : "has no MPI");
    assert_contains(result.err, "--alone");
}

int main()
{
    const struct CMUnitTest tests[] = {
        TEST_IN_TEMP_DIRECTORY(program_links_no_window_or_mpi_library),
        TEST_IN_TEMP_DIRECTORY(unloadable_module_fails_only_its_feature),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
