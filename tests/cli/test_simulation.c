#include "cli/cli_fixture.h"

#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define BASE_SCENE "size 48 32\nsamples 1\nmaterial m lambertian color 0.5 0.5 0.5\n"
#define FLOCK_SCENE BASE_SCENE "flock m count 200  extent 10  steps 2  frames 3\n"

static double read_number(int row, const char *column)
{
    return strtod(read_csv_cell("r.csv", row, column), nullptr);
}

static const char *read_last_row(const char *path)
{
    size_t size = 0;
    const char *text = read_file(path, &size);
    return (const char *)memrchr(text, '\n', size - 1) + 1;
}

static void dump_of_single_body_follows_straight_line(void **)
{
    write_text("start.xyz",
               "1\nProperties=species:S:1:pos:R:3:velo:R:3:mass:R:1\nX 1 2 3 1 0 -2 5\n");
    write_text("s.txt", BASE_SCENE "nbody m file start.xyz  dt 0.25  steps 2  frames 2\n");
    ProcessResult result = run_tracer("s.txt", "--frames", "3:4", "--dump", "d.xyz");
    assert_status(result, 0);
    assert_contains(result.out, "d.xyz: 2 frames");
    assert_string_equal(read_file("d.xyz", nullptr),
                        "1\nProperties=species:S:1:pos:R:3:velo:R:3:mass:R:1 frame=3\n"
                        "X 2.5 2 0 1 0 -2 5\n"
                        "1\nProperties=species:S:1:pos:R:3:velo:R:3:mass:R:1 frame=4\n"
                        "X 3 2 -1 1 0 -2 5\n");
    assert_int_equal(count_files("."), 4);
}

static void flock_restarted_from_dump_matches_continuous_run(void **)
{
    write_text("whole.txt", FLOCK_SCENE);
    write_text("rest.txt", BASE_SCENE "flock m file half.xyz  extent 10  steps 2\n");
    assert_status(run_tracer("whole.txt", "--frames", "4", "--dump", "half.xyz"), 0);
    assert_status(run_tracer("rest.txt", "--frames", "5", "--dump", "rest.xyz"), 0);
    assert_status(run_tracer("whole.txt", "--frames", "0:9", "--dump", "whole.xyz", "-o", "%d.png"),
                  0);
    assert_int_equal(count_lines(read_file("whole.xyz", nullptr)), 10 * 202);
    assert_string_equal(read_last_row("rest.xyz"), read_last_row("whole.xyz"));
    assert_string_not_equal(read_last_row("half.xyz"), read_last_row("whole.xyz"));
    assert_true(file_exists("9.png"));
}

static void no_output_skips_rendering_and_discard_does_not(void **)
{
    write_text("s.txt", FLOCK_SCENE);
    ProcessResult rendered =
        run_tracer("s.txt", "--frames", "0:4", "--discard", "--results", "r.csv");
    ProcessResult stepped = run_tracer("s.txt", "--frames", "7:100", "--no-output", "--results",
                                       "r.csv", "--block", "64");
    assert_status(rendered, 0);
    assert_contains(rendered.out, "frames/s");
    assert_contains(rendered.out, "200 bodies, 8 steps");
    assert_true(read_number(1, "rays") >= 5 * 48 * 32);
    assert_near(read_number(1, "frames_per_s") * read_number(1, "render_s"), 5.0, 0.05);
    assert_status(stepped, 0);
    assert_contains(stepped.out, "94 frames");
    assert_near(read_number(2, "steps"), 200, 0);
    assert_near(read_number(2, "rays"), 0, 0);
    assert_true(read_number(2, "step_ms") > 0);
    assert_string_equal(read_csv_cell("r.csv", 2, "block"), "64x1");
    assert_int_equal(count_files("."), 3);

    assert_status(run_tracer("ball.txt", "--no-output", "--results", "r.csv"), 0);
    assert_true(read_number(3, "rays") >= 4 * 48 * 32);
}

static void assert_fails_with(ProcessResult result, const char *message)
{
    assert_status(result, 1);
    assert_contains(result.err, message);
}

static void dump_failure_preserves_existing_files(void **)
{
    write_text("s.txt", FLOCK_SCENE);
    write_text("d.xyz", "earlier");
    assert_fails_with(run_tracer("ball.txt", "--dump", "d.xyz"), "needs a flock or nbody");
    assert_fails_with(run_tracer("s.txt", "--dump", "./s.txt"), "is the input file");
    assert_fails_with(run_tracer("s.txt", "--dump", "a.png", "-o", "a.png"), "cannot hold both");
    assert_fails_with(run_tracer("s.txt", "--dump", "r", "--results", "r"), "cannot hold both");
    assert_fails_with(run_tracer("s.txt", "--dump", "nowhere/d.xyz"), "nowhere/d.xyz");
    assert_fails_with(run_tracer("s.txt", "--dump", "d.xyz", "--frames", "1000000000"), "no frame");
    limit_file_size(30000);
    ProcessResult disk_full = run_tracer("s.txt", "--dump", "d.xyz", "--frames", "0:50");
    limit_file_size(0);
    assert_fails_with(disk_full, "d.xyz");
    assert_string_equal(read_file("s.txt", nullptr), FLOCK_SCENE);
    assert_string_equal(read_file("d.xyz", nullptr), "earlier");
    assert_int_equal(count_files("."), 3);
}

/* Sends SIGINT once a temporary output file holds at least `min_bytes`. */
static ProcessResult interrupt_once_writing(const char *const *arguments, off_t min_bytes)
{
    Process tracer = process_start((ProcessSpec){.argv = arguments});
    bool is_written = false;
    for (int poll_count = 0; !is_written; sleep_or_time_out(tracer, &poll_count)) {
        glob_t matches;
        struct stat status;
        is_written = glob(".tracer-*", 0, nullptr, &matches) == 0 &&
                     stat(matches.gl_pathv[0], &status) == 0 && status.st_size >= min_bytes;
        globfree(&matches);
    }
    kill(tracer.pid, SIGINT);
    return wait_for_exit(tracer);
}

static void dump_on_sigint_contains_complete_frames(void **)
{
    write_text("s.txt", FLOCK_SCENE);
    ProcessResult result =
        interrupt_once_writing(ARGV(get_program_path(), "cpu", "s.txt", "--frames", "0:99999999",
                                    "--dump", "d.xyz", "--results", "r.csv"),
                               1);
    assert_fails_with(result, "wrote frames 0 to");
    assert_int_equal(count_lines(read_file("d.xyz", nullptr)), 202 * (int)read_number(1, "frames"));
}

static void bench_errors_list_sweeps_and_preserve_existing_csv(void **)
{
    ProcessResult unknown = run_tracer("bench", "cpu", "birds");
    assert_status(unknown, 2);
    assert_contains(unknown.err, "boids, cells, block");
    assert_status(run_tracer("bench", "cpu", "block"), 2);
    assert_fails_with(run_tracer("bench", "cpu", "--folder", "ball.txt"), "ball.txt");

    write_text("sweep-boids-cpu.csv", "earlier");
    ProcessResult result =
        interrupt_once_writing(ARGV(get_program_path(), "bench", "cpu", "--folder", "."), 0);
    assert_fails_with(result, "interrupted");
    assert_string_equal(read_file("sweep-boids-cpu.csv", nullptr), "earlier");
    assert_int_equal(count_files("."), 2);
}

static void bench_threads_sweep_stops_at_thread_count(void **)
{
    assert_status(run_tracer("bench", "cuda", "threads"), 2);
    assert_status(run_tracer("bench", "cpu", "threads", "--threads", "1", "--folder", "."), 0);
    const char *table = read_file("sweep-threads-cpu.csv", nullptr);
    assert_contains(table, "scene,pool_threads,render_ms,device,threads,build_ms");
    assert_contains(table, "room,1,");
    assert_int_equal(count_lines(table), 4);
}

int main()
{
    const struct CMUnitTest tests[] = {
        TEST_IN_TEMP_DIRECTORY(dump_of_single_body_follows_straight_line),
        TEST_IN_TEMP_DIRECTORY(flock_restarted_from_dump_matches_continuous_run),
        TEST_IN_TEMP_DIRECTORY(no_output_skips_rendering_and_discard_does_not),
        TEST_IN_TEMP_DIRECTORY(dump_failure_preserves_existing_files),
        TEST_IN_TEMP_DIRECTORY(dump_on_sigint_contains_complete_frames),
        TEST_IN_TEMP_DIRECTORY(bench_errors_list_sweeps_and_preserve_existing_csv),
        TEST_IN_TEMP_DIRECTORY(bench_threads_sweep_stops_at_thread_count),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
