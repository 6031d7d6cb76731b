/* No output replaces a source file, another input's image or a complete result. */
#include "cli/cli_fixture.h"

#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SMALL_RENDER_ARGS "--size", "16x16", "--samples", "1"
#define XYZ_FRAME "1\n\nC 0 0 0\n"

static void write_textured_model(const char *texture_path)
{
    assert_status(run_tracer("cpu", "ball.txt", "-o", texture_path), 0);
    assert_status(run_tracer("cpu", "ball.txt", "-o", "original.png"), 0);
    write_text("model.mtl", format_text("newmtl m\nmap_Kd %s\n", texture_path));
    write_text("model.obj", "mtllib model.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\n"
                            "vt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n");
}

static void assert_fails_with(ProcessResult result, const char *message)
{
    assert_status(result, 1);
    assert_contains(result.err, message);
}

static const char *count_video_frames(const char *path)
{
    return run_ffmpeg(ARGV("ffprobe", "-v", "error", "-count_frames", "-show_entries",
                           "stream=nb_read_frames", "-of", "csv=p=0", path))
        .out;
}

static void default_output_named_as_texture_takes_next_name(void **)
{
    write_textured_model("model.png");
    ProcessResult result = run_tracer("cpu", "model.obj", SMALL_RENDER_ARGS);
    assert_status(result, 0);
    assert_contains(result.out, "model-2.png");
    assert_files_equal("model.png", "original.png");
    assert_int_equal(read_srgb_file("model-2.png").width, 16);
}

static void explicit_output_linked_to_source_is_refused(void **)
{
    write_text("atom.xyz", XYZ_FRAME);
    write_text("s.txt", "material m lambertian color 0.5 0.5 0.5\nparticles m file atom.xyz\n"
                        "flock m count 5  extent 8\n");
    const char *const cases[][3] = {
        {"-o", "a.png", "a.png"},        {"-o", "a.mp4", "a.mp4"},
        {"-o", "%d.png", "0.png"},       {"--dump", "d.xyz", "d.xyz"},
        {"--results", "r.csv", "r.csv"}, {"--checkpoint", "c", "c"},
        {"--checkpoint", "c", "c.part"}, {"--checkpoint", "c", "c.frames"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_int_equal((i % 2 ? link : symlink)("atom.xyz", cases[i][2]), 0);
        assert_fails_with(run_tracer("cpu", "s.txt", SMALL_RENDER_ARGS, cases[i][0], cases[i][1]),
                          format_text("%s is a file that the scene reads", cases[i][2]));
        assert_int_equal(unlink(cases[i][2]), 0);
    }
    assert_string_equal(read_file("atom.xyz", nullptr), XYZ_FRAME);
}

static void numbered_output_of_trajectory_matching_source_is_refused(void **)
{
    write_text("a.xyz", XYZ_FRAME XYZ_FRAME XYZ_FRAME XYZ_FRAME);
    assert_int_equal(symlink("a.xyz", "3.png"), 0);
    assert_fails_with(run_tracer("cpu", "a.xyz", SMALL_RENDER_ARGS, "-o", "%d.png"),
                      "3.png is the input file");
    assert_false(file_exists("0.png"));
}

static void default_output_replaces_only_output_of_same_input(void **)
{
    assert_int_equal(mkdir("private", S_IRWXU), 0);
    write_text("private/ball.txt", read_file("ball.txt", nullptr));
    assert_status(run_tracer("cpu", "ball.txt", "--size", "4x4"), 0);
    assert_contains(run_tracer("cpu", "private/ball.txt", "--size", "5x5").err, "ball-2.png");
    assert_string_equal(run_tracer("cpu", "./ball.txt", "--size", "6x6").err, "");
    assert_status(run_tracer("cpu", "private/ball.txt", "--size", "7x7"), 0);
    assert_int_equal(read_srgb_file("ball.png").width, 6);
    assert_int_equal(read_srgb_file("ball-2.png").width, 7);
    size_t size = 0;
    const char *bytes = read_file("ball-2.png", &size);
    assert_null(memmem(bytes, size, "private", strlen("private")));
}

static void default_numbered_outputs_move_together(void **)
{
    write_text("a.xyz", XYZ_FRAME XYZ_FRAME XYZ_FRAME);
    write_text("a-0002.png", "earlier");
    for (int run = 0; run < 2; run++)
        assert_status(run_tracer("cpu", "a.xyz", SMALL_RENDER_ARGS, "--frames", "0:"), 0);
    assert_string_equal(read_file("a-0002.png", nullptr), "earlier");
    assert_true(file_exists("a-2-0000.png") && file_exists("a-2-0002.png"));
    assert_int_equal(count_files("."), 6);
}

static Process start_long_sequence(const char *launcher, const char *option, const char *path)
{
    write_text("s.txt", "material m lambertian color 0.5 0.5 0.5\nflock m count 5  extent 8\n");
    return process_start(
        (ProcessSpec){.argv = ARGV(launcher, get_program_path(), "cpu", "s.txt", SMALL_RENDER_ARGS,
                                   "--frames", "0:99999", "-o", "%d.pfm", option, path)});
}

static void wait_for_file(Process child, const char *path)
{
    for (int poll_count = 0; !file_exists(path);)
        sleep_or_time_out(child, &poll_count);
}

static void assert_interrupt_preserves_output(const char *option, const char *path)
{
    write_text(path, "earlier");
    Process child = start_long_sequence("env", option, path);
    wait_for_file(child, "2.pfm");
    kill(child.pid, SIGTERM);
    assert_fails_with(wait_for_exit(child), ".partial.");
    assert_string_equal(read_file(path, nullptr), "earlier");
}

static void interrupted_dump_goes_to_partial_path(void **)
{
    assert_interrupt_preserves_output("--dump", "d.xyz");
    assert_contains(read_file("d.partial.xyz", nullptr), "frame=2\n");
}

static void interrupted_video_goes_to_partial_path(void **)
{
    skip_unless_ffmpeg();
    assert_interrupt_preserves_output("-o", "m.mp4");
    assert_string_equal(count_video_frames("m.partial.mp4"),
                        format_text("%d\n", count_files(".") - 4));
}

static void sighup_under_nohup_is_ignored(void **)
{
    Process child = start_long_sequence("nohup", "--threads", "1");
    wait_for_file(child, "0.pfm");
    kill(child.pid, SIGHUP);
    wait_for_file(child, format_text("%d.pfm", count_files(".") + 50));
    kill(child.pid, SIGTERM);
    assert_fails_with(wait_for_exit(child), "interrupted");
}

static void damaged_later_frame_keeps_finished_video_frames(void **)
{
    skip_unless_ffmpeg();
    write_text("a.xyz", XYZ_FRAME XYZ_FRAME XYZ_FRAME "1\n\nC 0 damaged 0\n" XYZ_FRAME);
    write_text("m.mp4", "earlier");
    assert_fails_with(run_tracer("cpu", "a.xyz", SMALL_RENDER_ARGS, "-o", "m.mp4", "-o", "new.mp4"),
                      "a.xyz");
    assert_string_equal(read_file("m.mp4", nullptr), "earlier");
    assert_string_equal(count_video_frames("m.partial.mp4"), "3\n");
    assert_string_equal(count_video_frames("new.mp4"), "3\n");
}

/* Renders to an existing m.mp4 with a mock ffmpeg, whose output path is in $target. */
static Process start_with_mock_ffmpeg(const char *script, const char *size)
{
    const char *bin_directory = make_temp_directory();
    const char *mock_path = format_text("%s/ffmpeg", bin_directory);
    write_text(mock_path,
               format_text("#!/bin/sh\nfor last; do target=${last#file:}; done\n%s\n", script));
    assert_int_equal(chmod(mock_path, S_IRWXU), 0);
    write_text("m.mp4", "earlier");
    return process_start((ProcessSpec){
        .argv = ARGV(get_program_path(), "cpu", "ball.txt", "--turntable", "3", "--size", size,
                     "--samples", "1", "--depth", "1", "-o", "m.mp4"),
        .environment = ARGV(format_text("PATH=%s:%s", bin_directory, get_env_or("PATH", "")))});
}

static void incomplete_video_with_status_zero_is_rejected(void **)
{
    skip_unless_ffmpeg();
    assert_status(run_tracer("cpu", "ball.txt", "--turntable", "3", "-o", "three.mp4"), 0);
    assert_status(run_tracer("cpu", "ball.txt", "--turntable", "2", "-o", "two.mp4"), 0);
    for (const char *const *command = ARGV("head -c -1 three.mp4", "cat two.mp4", "true"); *command;
         command++) {
        const char *script = format_text("cat >/dev/null; %s >\"$target\"", *command);
        assert_fails_with(wait_for_exit(start_with_mock_ffmpeg(script, "48x32")),
                          "not a complete MP4 of 3 frames");
        assert_string_equal(read_file("m.mp4", nullptr), "earlier");
    }
}

static void sigterm_ends_run_blocked_on_ffmpeg(void **)
{
    /* The first mock stops within a frame that exceeds the pipe's capacity, the second at EOF. */
    const char *const cases[][2] = {{"head -c 1", "700x700"}, {"cat", "8x8"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        Process child = start_with_mock_ffmpeg(
            format_text("%s >/dev/null; touch blocked; exec sleep 100", cases[i][0]), cases[i][1]);
        wait_for_file(child, "blocked");
        kill(child.pid, SIGTERM);
        assert_fails_with(wait_for_exit(child), "ffmpeg was not responding");
        assert_string_equal(read_file("m.mp4", nullptr), "earlier");
        assert_int_equal(unlink("blocked"), 0);
    }
}

static void output_exceeding_memory_limit_fails_before_rendering(void **)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    skip_test("sanitizers do not run under an address space limit");
#endif
    ProcessResult result = run_tracer_argv(
        ARGV("sh", "-c", "ulimit -v 2000000; exec \"$@\"", "sh", get_program_path(), "cpu",
             "ball.txt", LONG_RENDER_ARGS, "--size", "10000x10000", "-o", "a.pfm"));
    /* Per pixel: three 64-bit sums and three floats. */
    assert_fails_with(result, "a.pfm at 10000x10000 needs up to 3600000000 bytes");
}

int main()
{
    const struct CMUnitTest tests[] = {
        TEST_IN_TEMP_DIRECTORY(default_output_named_as_texture_takes_next_name),
        TEST_IN_TEMP_DIRECTORY(explicit_output_linked_to_source_is_refused),
        TEST_IN_TEMP_DIRECTORY(numbered_output_of_trajectory_matching_source_is_refused),
        TEST_IN_TEMP_DIRECTORY(default_output_replaces_only_output_of_same_input),
        TEST_IN_TEMP_DIRECTORY(default_numbered_outputs_move_together),
        TEST_IN_TEMP_DIRECTORY(interrupted_dump_goes_to_partial_path),
        TEST_IN_TEMP_DIRECTORY(interrupted_video_goes_to_partial_path),
        TEST_IN_TEMP_DIRECTORY(sighup_under_nohup_is_ignored),
        TEST_IN_TEMP_DIRECTORY(damaged_later_frame_keeps_finished_video_frames),
        TEST_IN_TEMP_DIRECTORY(incomplete_video_with_status_zero_is_rejected),
        TEST_IN_TEMP_DIRECTORY(sigterm_ends_run_blocked_on_ffmpeg),
        TEST_IN_TEMP_DIRECTORY(output_exceeding_memory_limit_fails_before_rendering),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
