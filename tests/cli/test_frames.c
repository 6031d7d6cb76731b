#include "cli/cli_fixture.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define ZOOM_SCENE "size 48 32\nsamples 1\nmandelbrot center -0.75 0.1  height 3  iterations 100  "

/* Frames 0 to 12, each of half the height of the one before. */
static void write_zoom_scene(const char *name)
{
    write_text(name, ZOOM_SCENE "to 0.000732421875  frames 13\n");
}

static bool are_files_equal(const char *first, const char *second)
{
    size_t first_size = 0, second_size = 0;
    const char *a = read_file(first, &first_size), *b = read_file(second, &second_size);
    return first_size == second_size && memcmp(a, b, first_size) == 0;
}

static void numbered_output_matches_single_frame_renders(void **)
{
    write_zoom_scene("zoom.txt");
    ProcessResult result =
        run_tracer("cpu", "zoom.txt", "-o", "%03d.pfm", "--threads", "3", "--results", "r.csv");
    assert_status(result, 0);
    assert_int_equal(count_lines(result.out), 1);
    assert_contains(result.out, "%03d.pfm: 13 frames, 48x32");
    assert_int_equal(count_files("."), 3 + 13);
    for (int frame = 0; frame <= 12; frame += 4) {
        const char *number = format_text("%d", frame);
        assert_status(run_tracer("cpu", "zoom.txt", "-o", "one.pfm", "--frames", number), 0);
        assert_true(are_files_equal("one.pfm", format_text("%03d.pfm", frame)));
    }
    assert_false(are_files_equal("000.pfm", "001.pfm"));
    assert_int_equal(count_lines(read_file("r.csv", nullptr)), 2);
    assert_string_equal(read_csv_cell("r.csv", 1, "frames"), "13");
    assert_int_equal(strtol(read_csv_cell("r.csv", 1, "cpu_samples"), nullptr, 10), 13 * 48 * 32);
}

static void default_output_is_numbered_only_with_frames_option(void **)
{
    write_zoom_scene("5%d.txt");
    assert_status(run_tracer("5%d.txt"), 0);
    assert_status(run_tracer("5%d.txt", "--frames", "11:"), 0);
    assert_true(file_exists("5%d.png"));
    assert_true(file_exists("5%d-0011.png") && file_exists("5%d-0012.png"));
    assert_int_equal(count_files("."), 5);
}

static void frame_pattern_treats_other_percent_signs_literally(void **)
{
    write_zoom_scene("zoom.txt");
    assert_status(run_tracer("zoom.txt", "--frames", "9:10", "-o", "%s%n-%d-%d.png"), 0);
    assert_true(file_exists("%s%n-9-%d.png") && file_exists("%s%n-10-%d.png"));
}

static void invalid_frames_and_paths_fail_before_rendering(void **)
{
    write_zoom_scene("zoom.txt");
    assert_status(run_tracer("zoom.txt", "--frames", "0:1", "-o", "a.png"), 2);
    assert_status(run_tracer("zoom.txt", "-o", "%d.png", "-o", "a.png"), 2);
    assert_status(run_tracer("zoom.txt", "--no-output", "-o", "a.png"), 2);
    for (const char *const *range = ARGV("", ":", ":2", "3:2", "-1", "1:2:3", "4294967295"); *range;
         range++)
        assert_status(run_tracer("zoom.txt", "--frames", *range), 2);
    assert_contains(run_tracer("zoom.txt", "--frames", "2:13").err, "no frame 13; the last is 12");
    assert_contains(run_tracer("zoom.txt", "--frames", "14:").err, "no frame 14");
    assert_contains(run_tracer("ball.txt", "--frames", "1").err, "the last is 0");
    assert_int_equal(mkdir("7.png", 0777), 0);
    assert_contains(run_tracer("zoom.txt", "-o", "%d.png").err, "cannot write 7.png");
    assert_int_equal(count_files("."), 3);
}

static void no_output_renders_frames_and_writes_no_image(void **)
{
    write_zoom_scene("zoom.txt");
    ProcessResult result = run_tracer("zoom.txt", "--frames", "0:", "--no-output");
    assert_status(result, 0);
    assert_contains(result.out, "13 frames");
    assert_contains(run_tracer("compare", "zoom.txt", "--frames", "1:3").out, "3 frames");
    assert_int_equal(count_files("."), 2);
}

static void sequence_on_full_disk_stops(void **)
{
    write_text("long.txt", ZOOM_SCENE "to 1  frames 1000\n");
    limit_file_size(8000);
    ProcessResult result = run_tracer("cpu", "long.txt", "-o", "%d.pfm", "--threads", "1");
    limit_file_size(0);
    assert_status(result, 1);
    assert_contains(result.err, "cannot write 0.pfm");
    assert_between(count_lines(result.err), 1, 20);
    assert_int_equal(count_files("."), 2);
}

static void sequence_on_sigint_writes_only_finished_frames(void **)
{
    write_text("long.txt", ZOOM_SCENE "to 1  frames 20000\n");
    Process tracer =
        process_start((ProcessSpec){.argv = ARGV(get_program_path(), "cpu", "long.txt", "--samples",
                                                 "64", "-o", "%d.pfm", "--results", "r.csv")});
    for (int poll_count = 0; !file_exists("2.pfm");)
        sleep_or_time_out(tracer, &poll_count);
    kill(tracer.pid, SIGINT);
    assert_status(wait_for_exit(tracer), 1);
    long written_count = strtol(read_csv_cell("r.csv", 1, "frames"), nullptr, 10);
    assert_int_equal(count_files("."), 3 + written_count);
    assert_string_equal(read_csv_cell("r.csv", 1, "complete"), "0");
    const char *last = format_text("%ld", written_count - 1);
    assert_status(
        run_tracer("cpu", "long.txt", "--samples", "64", "--frames", last, "-o", "one.pfm"), 0);
    assert_true(are_files_equal("one.pfm", format_text("%s.pfm", last)));
}

static void info_of_zoom_reports_frame_count(void **)
{
    write_zoom_scene("zoom.txt");
    assert_string_equal(run_tracer("info", "zoom.txt").out,
                        "{\"spheres\": 0, \"triangles\": 0, \"quads\": 0, \"frames\": 13,"
                        " \"bounds\": null}\n");
}

static void results_with_existing_header_include_workload_metrics(void **)
{
    write_text("buddhabrot.txt", "size 32 32\nbuddhabrot iterations 20  points 1e5\n");
    assert_status(run_tracer("cpu", "buddhabrot.txt", "--results", "fresh.csv"), 0);
    assert_status(run_tracer("cpu", "ball.txt", "--results", "r.csv"), 0);
    assert_status(run_tracer("cpu", "buddhabrot.txt", "--results", "r.csv"), 0);
    assert_contains(read_csv_cell("r.csv", 2, "figures"),
                    format_text("hits=%s ", read_csv_cell("fresh.csv", 1, "hits")));
}

int main()
{
    const struct CMUnitTest tests[] = {
        TEST_IN_TEMP_DIRECTORY(numbered_output_matches_single_frame_renders),
        TEST_IN_TEMP_DIRECTORY(default_output_is_numbered_only_with_frames_option),
        TEST_IN_TEMP_DIRECTORY(frame_pattern_treats_other_percent_signs_literally),
        TEST_IN_TEMP_DIRECTORY(invalid_frames_and_paths_fail_before_rendering),
        TEST_IN_TEMP_DIRECTORY(no_output_renders_frames_and_writes_no_image),
        TEST_IN_TEMP_DIRECTORY(sequence_on_full_disk_stops),
        TEST_IN_TEMP_DIRECTORY(sequence_on_sigint_writes_only_finished_frames),
        TEST_IN_TEMP_DIRECTORY(info_of_zoom_reports_frame_count),
        TEST_IN_TEMP_DIRECTORY(results_with_existing_header_include_workload_metrics),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
