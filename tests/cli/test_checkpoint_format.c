/* Every later release must resume from the files in checkpoints/, which release 0.1.0 wrote. */
#include "cli/cli_fixture.h"

#include <stdlib.h>

static const char *get_fixture_path(const char *name)
{
    return get_source_path(format_text("tests/cli/checkpoints/%s", name));
}

static void copy_fixture(const char *name, const char *destination)
{
    size_t size = 0;
    const char *bytes = read_file(get_fixture_path(name), &size);
    write_file(destination, bytes, size);
}

#define resume(checkpoint, input, ...)                                                             \
    (copy_fixture(checkpoint, "c"), run_tracer("cpu", get_fixture_path(input), "--checkpoint",     \
                                               "c", "--results", "r.csv", __VA_ARGS__))

/* Each fixture is complete, so a run that kept its samples traces only the additional ones. */
static void assert_traced(ProcessResult result, const char *expected_samples)
{
    assert_status(result, 0);
    assert_string_equal(read_csv_cell("r.csv", 1, "cpu_samples"), expected_samples);
    remove("r.csv");
}

static void checkpoint_of_image_resumes(void **)
{
    assert_traced(resume("format-1.checkpoint", "format-1.txt", "--samples", "3", "-o", "a.pfm"),
                  "16");
    assert_near(read_pfm_file("a.pfm").linear[0], 0.25, 1e-6);
    assert_traced(
        resume("asset.checkpoint", "tent.ply", "--size", "6x4", "--samples", "3", "-o", "a.pfm"),
        "24");
    assert_traced(resume("noise.checkpoint", "turntable.txt", "--frames", "0:0", "--noise", "0.02",
                         "-o", "a.pfm"),
                  "0");
}

/* The scene needs wide sums, and the fixture has no low words. The second run reads them. */
static void checkpoint_without_low_words_resumes_with_them(void **)
{
    assert_traced(
        resume("narrow-sums.checkpoint", "narrow-sums.txt", "--samples", "3", "-o", "a.pfm"), "16");
    assert_traced(run_tracer("cpu", get_fixture_path("narrow-sums.txt"), "--checkpoint", "c",
                             "--results", "r.csv", "--samples", "4", "-o", "a.pfm"),
                  "16");
    assert_near(read_pfm_file("a.pfm").linear[0], 0.25, 1e-6);
}

/* The scene has a 16-bit texture, a sky with an exposure, and glTF material extensions. */
static void checkpoint_of_files_now_read_differently_resumes(void **)
{
    skip_unless_assimp();
    const ProcessResult result =
        resume("readers.checkpoint", "readers.txt", "--samples", "3", "-o", "a.pfm");
    assert_contains(result.err, "as tracer 0.1.0 read it");
    assert_traced(result, "24");
    assert_status(run_tracer("cpu", get_fixture_path("readers.txt"), "--checkpoint", "c", "--seed",
                             "5", "-o", "a.pfm"),
                  1);
}

static void checkpoint_of_fractal_resumes(void **)
{
    assert_traced(resume("mandelbrot.checkpoint", "mandelbrot.txt", "-o", "a.pfm"), "0");
    assert_traced(resume("buddhabrot.checkpoint", "buddhabrot.txt", "-o", "a.pfm"), "0");
}

static void checkpoint_of_frames_resumes(void **)
{
    write_text("f0.pfm", "finished earlier");
    assert_traced(
        resume("trajectory.checkpoint", "trajectory.txt", "--frames", "0:1", "-o", "f%d.pfm"), "0");
    assert_traced(resume("flock.checkpoint", "flock.txt", "--frames", "0:2", "-o", "f%d.pfm"),
                  "48");
    assert_traced(resume("nbody.checkpoint", "nbody.txt", "--frames", "0:2", "-o", "f%d.pfm"),
                  "48");
    assert_string_equal(read_file("f0.pfm", nullptr), "finished earlier");
}

static void checkpoint_of_video_resumes(void **)
{
    skip_unless_ffmpeg();
    copy_fixture("video.checkpoint.frames", "c.frames");
    assert_traced(resume("video.checkpoint", "turntable.txt", "--frames", "0:2", "-o", "f.mp4"),
                  "48");
    assert_string_equal(run_ffmpeg(ARGV("ffprobe", "-v", "error", "-count_frames", "-show_entries",
                                        "stream=nb_read_frames", "-of", "csv=p=0", "f.mp4"))
                            .out,
                        "3\n");
}

int main()
{
    const struct CMUnitTest tests[] = {
        TEST_IN_TEMP_DIRECTORY(checkpoint_of_image_resumes),
        TEST_IN_TEMP_DIRECTORY(checkpoint_without_low_words_resumes_with_them),
        TEST_IN_TEMP_DIRECTORY(checkpoint_of_files_now_read_differently_resumes),
        TEST_IN_TEMP_DIRECTORY(checkpoint_of_fractal_resumes),
        TEST_IN_TEMP_DIRECTORY(checkpoint_of_frames_resumes),
        TEST_IN_TEMP_DIRECTORY(checkpoint_of_video_resumes),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
