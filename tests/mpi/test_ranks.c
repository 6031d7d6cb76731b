/* Several ranks under Open MPI's mpirun, all on this machine. */
#include "cli/cli_fixture.h"
#include "sequence/checkpoint.h"
#include "util/thread_pool.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Uses only the shared-memory transport. */
#define MPIRUN                                                                                     \
    "mpirun", "--allow-run-as-root", "--oversubscribe", "--mca", "pml", "ob1", "--mca", "btl",     \
        "self,vader", "--mca", "odls_base_sigkill_timeout", "0"
#define MPI_RUN_ARGS(count, ...) ARGV(MPIRUN, "-n", count, get_program_path(), __VA_ARGS__)

#define SMALL_SCENE "size 48 32\nsamples 16\nmaterial m lambertian color 0.5 0.5 0.5\n"

static void skip_unless_mpi()
{
    if (!TRACER_HAS_MPI ||
        process_run((ProcessSpec){.argv = ARGV("sh", "-c", "command -v mpirun")}).status != 0)
        skip_test("no MPI; install libopenmpi-dev and openmpi-bin");
}

static double read_metric(const char *column)
{
    return strtod(read_csv_cell("r.csv", 1, column), nullptr);
}

static void assert_matches_single_process(const char *text, const char *option, const char *value,
                                          const char *pattern, const char *const *suffixes)
{
    write_text("s.txt", text);
    unlink("r.csv");
    ProcessResult result =
        run_tracer_argv(MPI_RUN_ARGS("3", "cpu", "s.txt", option, value, "-o",
                                     format_text("a%s", pattern), "--results", "r.csv"));
    assert_status(result, 0);
    assert_int_equal(count_lines(result.out), 1);
    assert_contains(result.out, "3 ranks");
    assert_int_equal(count_lines(read_file("r.csv", nullptr)), 2);
    assert_status(run_tracer("cpu", "s.txt", option, value, "-o", format_text("b%s", pattern)), 0);
    for (; *suffixes; suffixes++)
        assert_files_equal(format_text("a%s", *suffixes), format_text("b%s", *suffixes));
}

static void distributed_tiles_match_single_process(void **)
{
    skip_unless_mpi();
    const char *const sphere_scene =
        format_text("%ssize 150 100\nsamples 1500\n", read_file("ball.txt", nullptr));
    const char *const cases[][3] = {
        {sphere_scene, "--crop", "131x90+7+3"},
        {sphere_scene, "--noise", "0.002"},
        {"size 150 100\nsamples 200\nmandelbrot center -0.75 0.1  height 0.1\n", "--seed", "3"},
        {"size 60 90\nbuddhabrot points 3e7  iterations 100\n", "--seed", "3"},
        {SMALL_SCENE "samples 6000\nflock m count 500  extent 8\n", "--frames", "7"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_matches_single_process(cases[i][0], cases[i][1], cases[i][2], ".pfm", ARGV(".pfm"));
        assert_true(read_metric("tiles_dealt") > 0);
    }
}

static void distributed_frames_match_single_process(void **)
{
    skip_unless_mpi();
    write_text("pair.xyz",
               "1\n\nC 0 0 0\n1\n\nC 0 0.1 0\n1\n\nC 0 0.2 0\n1\n\nC 0 0.3 0\n1\n\nC 0 0.4 0\n");
    assert_matches_single_process(SMALL_SCENE "particles m file pair.xyz\n", "--frames",
                                  "1:", "%d.png", ARGV("1.png", "2.png", "3.png", "4.png"));
    assert_matches_single_process(SMALL_SCENE "nbody m start plummer  count 300\n", "--frames",
                                  "2:20", "%d.pfm", ARGV("2.pfm", "9.pfm", "20.pfm"));
    assert_matches_single_process(
        "size 48 32\nmandelbrot center -0.75 0.1  height 2  to 1e-9  frames 20\n", "--frames",
        "0:", "%d.png", ARGV("0.png", "11.png", "19.png"));
    assert_near(read_metric("frames"), 20, 0);
    skip_unless_ffmpeg();
    assert_matches_single_process(SMALL_SCENE "sphere m center 1 0 0  radius 1\n", "--turntable",
                                  "30", ".mp4", ARGV(".mp4"));
}

static void assert_one_message(const char *const *arguments, int status, const char *message)
{
    ProcessResult result = run_tracer_argv(arguments);
    assert_status(result, status);
    const char *first = strstr(result.err, "tracer: ");
    assert_contains(result.err, message);
    assert_null(strstr(first + 1, "tracer: "));
    assert_false(file_exists("ball.png"));
}

static void error_on_any_rank_stops_all_with_one_message(void **)
{
    skip_unless_mpi();
    mkdir("empty", S_IRWXU);
/* Open MPI 5.0.7 crashes on its MPMD syntax, so a shell varies the command instead. */
#define WITH_RANK_2_CHANGED(change, ...)                                                           \
    ARGV(MPIRUN, "-n", "3", "sh", "-c",                                                            \
         format_text(                                                                              \
             "mode=cpu; if [ $OMPI_COMM_WORLD_RANK = 2 ]; then %s; fi; exec \"$0\" $mode \"$@\"",  \
             change),                                                                              \
         get_program_path(), __VA_ARGS__)
    assert_one_message(WITH_RANK_2_CHANGED("cd empty", "ball.txt"), 1,
                       "rank 2: ball.txt: cannot open it");
    assert_one_message(WITH_RANK_2_CHANGED("set -- ball.txt --seed 1", "ball.txt"), 1,
                       "rank 2: its scene or options differ");
    assert_one_message(WITH_RANK_2_CHANGED("mode=cuda; export CUDA_VISIBLE_DEVICES=", "ball.txt",
                                           LONG_RENDER_ARGS),
                       1, "rank 2: no GPU can be used");
    assert_one_message(MPI_RUN_ARGS("3", "cpu", "ball.txt", "-o", "nowhere/a.png"), 1, "nowhere");
}

static void failed_job_returns_nonzero_on_every_rank(void **)
{
    skip_unless_mpi();
    const char *script = "\"$0\" \"$@\"; printf %s $?";
    assert_string_equal(
        run_tracer_argv(ARGV(MPIRUN, "-n", "2", "sh", "-c", script, get_program_path(), "cpu",
                             "ball.txt", "-o", "nowhere/a.png"))
            .out,
        "11");
    assert_string_equal(run_tracer_argv(ARGV(MPIRUN, "-n", "2", "sh", "-c", script,
                                             get_program_path(), "--nonsense"))
                            .out,
                        "22");
}

static void plain_srun_task_names_options_or_runs_alone(void **)
{
#define SRUN_TASK_ARGS(...)                                                                        \
    ARGV("env", "SLURM_STEP_NUM_TASKS=4", "SLURM_PROCID=1", get_program_path(), __VA_ARGS__)
    assert_one_message(SRUN_TASK_ARGS("cpu", "ball.txt"), 1, "--alone");
    assert_int_equal(count_lines(run_tracer_argv(SRUN_TASK_ARGS("info", "ball.txt")).out), 1);
    assert_status(run_tracer_argv(SRUN_TASK_ARGS("cpu", "ball.txt", "--alone")), 0);
    assert_true(file_exists("ball.png"));
}

static void child_of_mpi_program_renders_alone(void **)
{
    skip_unless_mpi();
    const char *program = get_program_path();
    const char *parent =
        format_text("%.*s/mpi_parent", (int)(strrchr(program, '/') - program), program);
    assert_status(run_tracer_argv(ARGV(MPIRUN, "-n", "2", parent,
                                       format_text("'%s' cpu ball.txt; exit $?", program))),
                  0);
    assert_true(file_exists("ball.png"));
}

static void taskset_under_mpirun_limits_threads(void **)
{
    skip_unless_mpi();
    assert_status(
        run_tracer_argv(ARGV(MPIRUN, "-n", "1", "taskset", "-c", format_text("%d", sched_getcpu()),
                             get_program_path(), "cpu", "ball.txt", "--results", "r.csv")),
        0);
    assert_near(read_metric("threads"), 1, 0);
}

static void ranks_on_one_node_divide_its_cores(void **)
{
    skip_unless_mpi();
    const int core_count = get_available_core_count();
    for (int rank_count = 1; rank_count <= 2; rank_count++) {
        unlink("r.csv");
        assert_status(run_tracer_argv(MPI_RUN_ARGS(format_text("%d", rank_count), "cpu", "ball.txt",
                                                   "--results", "r.csv")),
                      0);
        assert_near(read_metric("threads"), (double)core_count / rank_count, 0.5);
    }
    assert_int_equal(count_lines(run_tracer_argv(MPI_RUN_ARGS("2", "info", "ball.txt")).out), 1);
    assert_int_equal(
        count_lines(run_tracer_argv(MPI_RUN_ARGS("2", "cpu", "ball.txt", "--alone")).out), 2);
}

static void killed_job_resumes_from_checkpoint(void **)
{
    skip_unless_mpi();
    const char *const cases[][5] = {
        {"sphere m center 1 0 0  radius 1\n", "--samples", "30000", "a.pfm", "a.pfm"},
        {"samples 1000\nflock m count 500  extent 8\n", "--frames", "0:20", "%d.pfm", "20.pfm"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *const *test_case = cases[i];
        const char *const *arguments =
            MPI_RUN_ARGS("3", "cpu", "s.txt", test_case[1], test_case[2], "-o", test_case[3],
                         "--checkpoint", "c", "--interval", "0.05");
        write_text("s.txt", format_text(SMALL_SCENE "%s", test_case[0]));
        unlink("c");
        Process job = process_start((ProcessSpec){.argv = arguments});
        for (int poll_count = 0; !file_exists("c");)
            sleep_or_time_out(job, &poll_count);
        process_run(
            (ProcessSpec){.argv = ARGV("pkill", "-KILL", "-P", format_text("%d", job.pid))});
        assert_int_not_equal(wait_for_exit(job).status, 0);
        assert_false(file_exists(test_case[4]));
        assert_status(run_tracer_argv(arguments), 0);
        rename(test_case[4], "resumed");
        assert_status(run_tracer("cpu", "s.txt", test_case[1], test_case[2], "-o", test_case[3]),
                      0);
        assert_files_equal("resumed", test_case[4]);
    }
}

int main()
{
    /* Otherwise mpirun probes the window tests' X servers, and dies when one exits. */
    setenv("HWLOC_COMPONENTS", "-gl", true);
    const struct CMUnitTest tests[] = {
        TEST_IN_TEMP_DIRECTORY(distributed_tiles_match_single_process),
        TEST_IN_TEMP_DIRECTORY(distributed_frames_match_single_process),
        TEST_IN_TEMP_DIRECTORY(error_on_any_rank_stops_all_with_one_message),
        TEST_IN_TEMP_DIRECTORY(failed_job_returns_nonzero_on_every_rank),
        TEST_IN_TEMP_DIRECTORY(plain_srun_task_names_options_or_runs_alone),
        TEST_IN_TEMP_DIRECTORY(child_of_mpi_program_renders_alone),
        TEST_IN_TEMP_DIRECTORY(taskset_under_mpirun_limits_threads),
        TEST_IN_TEMP_DIRECTORY(ranks_on_one_node_divide_its_cores),
        TEST_IN_TEMP_DIRECTORY(killed_job_resumes_from_checkpoint),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
