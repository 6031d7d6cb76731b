#include "cli/cli_fixture.h"
#include "sequence/checkpoint.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECKPOINT_ARGS "--checkpoint", "c", "--interval", "0.003"

/* Increases with the frame, and within a frame with the samples; -1 if there is no checkpoint. */
static double read_checkpoint_progress()
{
    Checkpoint checkpoint;
    Error error;
    if (!checkpoint_read("c", &checkpoint, &error))
        fail_test("%s", error.message);
    double progress = checkpoint.buffer ? 1e12 * checkpoint.frame : -1;
    const ByteRange cells = checkpoint.snapshot.sections[SNAPSHOT_CELL_SAMPLES];
    for (size_t i = 0; i < cells.size / sizeof(uint32_t); i++)
        progress += ((const uint32_t *)cells.start)[i];
    checkpoint_free(&checkpoint);
    return progress;
}

/* Sends the signal after a random delay once the checkpoint has advanced, and asserts that no saved
 * progress is lost. Returns whether the process was still running. */
static bool interrupt_run(const char *const *arguments, int signal_number, TestRng *random)
{
    const double initial_progress = read_checkpoint_progress();
    Process child = process_start((ProcessSpec){.argv = arguments});
    for (int poll_count = 0; read_checkpoint_progress() == initial_progress && is_running(child);
         poll_count++) {
        assert_true(poll_count < 100000);
        usleep(500);
    }
    usleep(rng_next_u32(random) % 6000);
    const double observed_progress = read_checkpoint_progress();
    kill(child.pid, signal_number);
    ProcessResult result = wait_for_exit(child);
    if (result.status != 0)
        assert_status(result, signal_number == SIGKILL ? 128 + SIGKILL : 1);
    assert_true(read_checkpoint_progress() >= observed_progress &&
                observed_progress >= initial_progress);
    return result.status != 0;
}

static void checkpoint_after_100_kills_loses_no_saved_samples(void **)
{
    TestRng random = {1};
    for (int kill_count = 0; kill_count < 100; kill_count++)
        assert_true(interrupt_run(ARGV(get_program_path(), "cpu", "ball.txt", LONG_RENDER_ARGS,
                                       CHECKPOINT_ARGS, "-o", "a.pfm"),
                                  SIGKILL, &random));
    Checkpoint checkpoint;
    Error error;
    assert_true(checkpoint_read("c", &checkpoint, &error));
    const uint32_t *cells = checkpoint.snapshot.sections[SNAPSHOT_CELL_SAMPLES].start;
    const char *samples = format_text("%u", 7 + (cells[0] > cells[1] ? cells[0] : cells[1]));
    checkpoint_free(&checkpoint);
    assert_status(run_tracer("cpu", "ball.txt", "--samples", samples, CHECKPOINT_ARGS, "-o",
                             "a.pfm", "--tile", "5x5"),
                  0);
    assert_status(run_tracer("cpu", "ball.txt", "--samples", samples, "-o", "b.pfm"), 0);
    assert_files_equal("a.pfm", "b.pfm");
    assert_int_equal(count_files("."), 4);
}

static void checkpoint_on_signal_is_saved_before_interval(void **)
{
    const int signals[] = {SIGINT, SIGTERM};
    for (size_t i = 0; i < 2; i++) {
        const double initial_progress = read_checkpoint_progress();
        for (useconds_t delay = 50000; read_checkpoint_progress() == initial_progress; delay *= 2) {
            assert_true(delay < 30000000);
            Process child = process_start(
                (ProcessSpec){.argv = ARGV(get_program_path(), "cpu", "ball.txt", LONG_RENDER_ARGS,
                                           "--checkpoint", "c", "--interval", "999")});
            usleep(delay);
            kill(child.pid, signals[i]);
            wait_for_exit(child);
        }
        assert_true(read_checkpoint_progress() > initial_progress);
    }
}

static void assert_resume_matches(const char *text, const char *option, const char *value,
                                  const char *extension, const char *last_suffix)
{
    TestRng random = {2};
    write_text("s.txt", text);
    unlink("c");
    const char *const *arguments = ARGV(get_program_path(), "cpu", "s.txt", option, value,
                                        CHECKPOINT_ARGS, "-o", format_text("a%s", extension));
    int interrupt_count = 0;
    while (interrupt_count < 6 &&
           interrupt_run(arguments, interrupt_count % 2 ? SIGTERM : SIGKILL, &random))
        interrupt_count++;
    assert_true(interrupt_count > 0);
    assert_status(run_tracer_argv(arguments), 0);
    assert_status(run_tracer("cpu", "s.txt", option, value, "-o", format_text("b%s", extension)),
                  0);
    assert_files_equal(format_text("a%s", last_suffix), format_text("b%s", last_suffix));
}

#define SMALL_SCENE "size 48 32\nsamples 64\nmaterial m lambertian color 0.5 0.5 0.5\n"

static void resume_of_each_workload_matches_uninterrupted_render(void **)
{
    TextBuilder frames;
    text_builder_begin(&frames);
    for (int i = 0; i < 40; i++)
        fprintf(frames.stream, "2\n\nC 0 0 0\nO 1.2 %g 0\n", 0.02 * i);
    write_text("pair.xyz", text_builder_end(&frames));
    assert_resume_matches(read_file("ball.txt", nullptr), "--noise", "0.0006", ".pfm", ".pfm");
    assert_resume_matches("size 40 60\nbuddhabrot points 1e6  iterations 200\n", "--samples", "60",
                          ".pfm", ".pfm");
    assert_resume_matches(
        "size 48 32\nsamples 64\nmandelbrot center -0.75 0.1  height 2  to 1e-3  frames 40\n",
        "--frames", "3:39", "%d.pfm", "39.pfm");
    assert_resume_matches(SMALL_SCENE "flock m count 500  extent 8\n", "--frames", "2:40", "%d.pfm",
                          "40.pfm");
    assert_resume_matches(SMALL_SCENE "nbody m start plummer  count 300\n", "--frames", "0:41",
                          "%d.pfm", "41.pfm");
    assert_resume_matches(SMALL_SCENE "particles m file pair.xyz\n", "--frames", "0:", "-%d.pfm",
                          "-39.pfm");
}

static void resume_of_video_matches_uninterrupted_render(void **)
{
    skip_unless_ffmpeg();
    assert_resume_matches(SMALL_SCENE "sphere m center 1 0 0  radius 1\n", "--turntable", "120",
                          ".mp4", ".mp4");
}

static void resume_with_more_samples_extends_finished_image(void **)
{
    write_text("s.txt", "size 40 60\nbuddhabrot points 1e5\n");
    for (const char *const *file = ARGV("ball.txt", "s.txt"); *file; file++) {
        unlink("c");
        unlink("r.csv");
        for (const char *const *samples = ARGV("2", "5", "5"); *samples; samples++)
            assert_status(run_tracer("cpu", *file, "--samples", *samples, "--checkpoint", "c", "-o",
                                     "a.png", "--results", "r.csv"),
                          0);
        assert_int_equal(2 * strtol(read_csv_cell("r.csv", 2, "cpu_samples"), nullptr, 10),
                         3 * strtol(read_csv_cell("r.csv", 1, "cpu_samples"), nullptr, 10));
        assert_string_equal(read_csv_cell("r.csv", 3, "cpu_samples"), "0");
        assert_status(run_tracer("cpu", *file, "--samples", "5", "-o", "b.png"), 0);
        assert_files_equal("a.png", "b.png");
    }
}

static void assert_rejected_and_unchanged(const char *const *arguments, const char *expected_error)
{
    size_t size = 0;
    const char *bytes = read_file("c", &size);
    write_file("before", bytes, size);
    ProcessResult result = run_tracer_argv(arguments);
    assert_status(result, 1);
    assert_contains(result.err, expected_error);
    assert_files_equal("c", "before");
}

#define RESUME_ARGS(...) ARGV(get_program_path(), "cpu", "--checkpoint", "c", __VA_ARGS__)

static void checkpoint_of_different_render_is_rejected(void **)
{
    assert_status(run_tracer_argv(RESUME_ARGS("ball.txt")), 0);
    const char *const changes[][2] = {{"--seed", "1"},       {"--size", "32x48"},
                                      {"--depth", "4"},      {"--sampler", "random"},
                                      {"--crop", "9x9+0+0"}, {"--view", "top"}};
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++)
        assert_rejected_and_unchanged(RESUME_ARGS("ball.txt", changes[i][0], changes[i][1]),
                                      "another scene");
    write_text("other.txt", format_text("%ssphere red center 9 9 9  radius 1\n",
                                        read_file("ball.txt", nullptr)));
    assert_rejected_and_unchanged(RESUME_ARGS("other.txt"), "another scene");
    write_text("same.txt", format_text("# A comment.\n%sexposure 1\nsamples 9\n",
                                       read_file("ball.txt", nullptr)));
    assert_status(run_tracer_argv(RESUME_ARGS("same.txt")), 0);

    unlink("c");
    assert_status(run_tracer_argv(RESUME_ARGS("ball.txt", "--turntable", "4")), 0);
    assert_rejected_and_unchanged(RESUME_ARGS("ball.txt", "--turntable", "4", "--samples", "5"),
                                  "other samples");
    assert_rejected_and_unchanged(RESUME_ARGS("ball.txt", "--turntable", "4", "--frames", "1:3"),
                                  "holds frames 0 to 3");
    assert_rejected_and_unchanged(RESUME_ARGS("ball.txt", "--turntable", "4", "-o", "x%d.png"),
                                  "x0.png is missing");
}

static void checkpoint_with_corruption_is_rejected(void **)
{
    assert_status(run_tracer_argv(RESUME_ARGS("ball.txt")), 0);
    size_t size = 0;
    char *bytes = (char *)read_file("c", &size);
    TestRng random = {3};
    for (int trial = 0; trial < 30; trial++) {
        size_t offset = rng_next_u32(&random) % (trial % 2 ? size : 112);
        bytes[offset] ^= 4;
        write_file("c", bytes, trial % 3 ? size : offset);
        bytes[offset] ^= 4;
        assert_rejected_and_unchanged(RESUME_ARGS("ball.txt"), "it was not modified");
    }
    write_text("c", read_file("ball.txt", nullptr));
    assert_rejected_and_unchanged(RESUME_ARGS("ball.txt"), "not a checkpoint");
}

int main()
{
    const struct CMUnitTest tests[] = {
        TEST_IN_TEMP_DIRECTORY(checkpoint_after_100_kills_loses_no_saved_samples),
        TEST_IN_TEMP_DIRECTORY(checkpoint_on_signal_is_saved_before_interval),
        TEST_IN_TEMP_DIRECTORY(resume_of_each_workload_matches_uninterrupted_render),
        TEST_IN_TEMP_DIRECTORY(resume_of_video_matches_uninterrupted_render),
        TEST_IN_TEMP_DIRECTORY(resume_with_more_samples_extends_finished_image),
        TEST_IN_TEMP_DIRECTORY(checkpoint_of_different_render_is_rejected),
        TEST_IN_TEMP_DIRECTORY(checkpoint_with_corruption_is_rejected),

    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
