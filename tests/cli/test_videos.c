/* Videos, and the other outputs that ffmpeg can decode. */
#include "cli/cli_fixture.h"
#include "image/image_file.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char *probe_entries(const char *path, const char *entries)
{
    return run_ffmpeg(ARGV("ffprobe", "-v", "error", "-show_entries", entries, "-of", "csv=p=0",
                           format_text("file:%s", path)))
        .out;
}

static const uint8_t *decode_raw(const char *path, const char *pixel_format, size_t *size)
{
    run_ffmpeg(ARGV("ffmpeg", "-v", "error", "-i", format_text("file:%s", path), "-sws_flags",
                    "accurate_rnd+full_chroma_int", "-pix_fmt", pixel_format, "-f", "rawvideo",
                    "-y", make_temp_path("decoded")));
    return (const uint8_t *)read_file(make_temp_path("decoded"), size);
}

static double compute_mean_error(const uint8_t *decoded, size_t stride, const Image *frame)
{
    double sum = 0;
    for (size_t y = 0; y < frame->height; y++)
        for (size_t i = 0; i < 3 * (size_t)frame->width; i++)
            sum += abs(decoded[3 * y * stride + i] - frame->srgb[3 * y * frame->width + i]);
    return sum / (3.0 * frame->width * frame->height);
}

static void video_with_odd_size_has_frames_in_order(void **)
{
    skip_unless_ffmpeg();
    assert_status(run_tracer("ball.txt", "--turntable", "8", "--size", "97x65", "--samples", "64",
                             "--fps", "12.5", "-o", "m.mp4", "-o", "%d.png"),
                  0);
    assert_contains(probe_entries("m.mp4",
                                  "stream=width,height,color_range,color_space,color_transfer,"
                                  "color_primaries,r_frame_rate"),
                    "98,66,tv,bt709,iec61966-2-1,bt709,25/2");
    assert_contains(probe_entries("m.mp4", "format_tags=comment"),
                    "Scene: ball.txt; Seed: 0; Samples: 64");
    size_t size = 0;
    const uint8_t *decoded = decode_raw("m.mp4", "rgb24", &size);
    assert_int_equal(size, 8 * 3 * 98 * 66);
    for (size_t frame = 0; frame < 8; frame++) {
        Image same_frame = read_srgb_file(format_text("%zu.png", frame)),
              other_frame = read_srgb_file(format_text("%zu.png", (frame + 3) % 8));
        assert_near(compute_mean_error(decoded + frame * size / 8, 98, &same_frame), 0, 2.5);
        assert_true(compute_mean_error(decoded + frame * size / 8, 98, &other_frame) > 4);
    }
}

static void video_of_simulation_zoom_or_trajectory_has_all_frames(void **)
{
    skip_unless_ffmpeg();
    write_text("flock.txt",
               "material m lambertian color 0.5 0.5 0.5\nflock m count 50  extent 8  frames 3\n");
    write_text("zoom.txt", "mandelbrot center -0.5 0  height 2  to 0.5  frames 3\n");
    write_text("atoms.xyz", "1\n\nC 0 0 0\n1\n\nC 0 0.1 0\n1\n\nC 0 0.2 0\n");
    for (const char *const *file = ARGV("flock.txt", "zoom.txt", "atoms.xyz"); *file; file++) {
        assert_status(run_tracer(*file, "--size", "1x1", "--samples", "1", "-o", "m.mp4"), 0);
        assert_string_equal(probe_entries("m.mp4", "stream=nb_frames"), "3\n");
    }
}

static void video_path_with_special_characters_is_literal(void **)
{
    skip_unless_ffmpeg();
    for (const char *const *name = ARGV("-y.mp4", "pipe:1.mp4", "a b;$(touch c)'%d\".mp4"); *name;
         name++) {
        assert_status(run_tracer("ball.txt", "-o", *name), 0);
        assert_string_equal(probe_entries(*name, "stream=nb_frames"), "1\n");
    }
    assert_int_equal(count_files("."), 4);
}

static void ffmpeg_failure_preserves_existing_video(void **)
{
    const char *const cases[][2] = {
        {nullptr, "cannot run ffmpeg"},
        {"echo no such encoder >&2; exit 3", "status 3: no such encoder"},
        {"read -r line; kill -9 $$", "ffmpeg died: Killed"},
        {"/bin/cat >/dev/null; echo disk full >&2; exit 1", "disk full"}};
    const char *bin_directory = make_temp_directory(),
               *ffmpeg = format_text("%s/ffmpeg", bin_directory);
    write_text("m.mp4", "earlier");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        if (cases[i][0]) {
            write_text(ffmpeg, format_text("#!/bin/sh\n%s\n", cases[i][0]));
            chmod(ffmpeg, S_IRWXU);
        }
        ProcessResult result = wait_for_exit(process_start(
            (ProcessSpec){.argv = ARGV(get_program_path(), "cpu", "ball.txt", "--turntable", "20",
                                       "--size", "200x200", "--samples", "1", "-o", "m.mp4"),
                          .environment = ARGV(format_text("PATH=%s", bin_directory))}));
        assert_status(result, 1);
        assert_contains(result.err, cases[i][1]);
        assert_int_equal(count_lines(result.err), 1);
        assert_string_equal(read_file("m.mp4", nullptr), "earlier");
        assert_int_equal(count_files("."), 2);
    }
}

static void video_on_sigint_contains_finished_frames(void **)
{
    skip_unless_ffmpeg();
    Process child = process_start(
        (ProcessSpec){.argv = ARGV("setsid", get_program_path(), "cpu", "ball.txt", "--turntable",
                                   "99999", "-o", "m.mp4", "-o", "%d.pfm", "--results", "r.csv")});
    for (int poll_count = 0; !file_exists("5.pfm");)
        sleep_or_time_out(child, &poll_count);
    kill(-child.pid, SIGINT); /* to the whole group, as a terminal does */
    assert_status(wait_for_exit(child), 1);
    assert_string_equal(probe_entries("m.mp4", "stream=nb_frames"),
                        format_text("%s\n", read_csv_cell("r.csv", 1, "frames")));
}

/* ffmpeg gives planes of green, blue, red and alpha. */
static void assert_planes_match(const float *planes, const Image *expected)
{
    const size_t pixel_count = (size_t)expected->width * expected->height;
    for (size_t i = 0; i < pixel_count; i++) {
        const float *rgb = expected->linear + 3 * i;
        for (size_t plane = 0; plane < 3; plane++)
            assert_near(planes[plane * pixel_count + i], rgb[(plane + 1) % 3], 0);
    }
}

static void exr_and_hdr_outputs_match_linear_image(void **)
{
    skip_unless_ffmpeg();
    skip_unless_exr();
    assert_status(run_tracer("ball.txt", "--size", "48x37", "--background", "transparent", "-o",
                             "a.pfm", "-o", "a.hdr"),
                  0);
    const Image expected = read_pfm_file("a.pfm");
    FloatImage rounded;
    Error error;
    assert_true(float_image_read("a.hdr", &rounded, &error));
    free_at_exit(rounded.texels);
    for (size_t i = 0; i < (size_t)48 * 37; i++) {
        const Vec3 rgb = ((const Vec3 *)expected.linear)[i];
        assert_near(vec3_max_component(vec3_abs(vec3_sub(rounded.texels[i], rgb))), 0,
                    vec3_max_component(rgb) / 128);
    }

    assert_status(run_tracer("ball.txt", "--size", "48x37", "--background", "transparent",
                             "--layers", "albedo", "-o", "a.exr"),
                  0);
    const float *planes = (const float *)decode_raw("a.exr", "gbrapf32le", nullptr);
    const size_t pixel_count = (size_t)48 * 37, sphere_pixel = 15 * 48 + 30;
    assert_planes_match(planes, &expected);
    assert_near(planes[3 * pixel_count], 0, 0);
    assert_near(planes[3 * pixel_count + sphere_pixel], 1, 0);
    run_ffmpeg(ARGV("ffmpeg", "-v", "error", "-layer", "albedo", "-i", "a.exr", "-f", "rawvideo",
                    "albedo"));
    assert_near(((const float *)read_file("albedo", nullptr))[2 * pixel_count + sphere_pixel], 0.8,
                1e-6);
}

static void metadata_records_settings_but_no_directory(void **)
{
    skip_unless_exr();
    mkdir("private", S_IRWXU);
    write_text("private/a\nb.txt", read_file("ball.txt", nullptr));
    for (const char *const *name = ARGV("a.png", "a.jpg", "a.hdr", "a.exr"); *name; name++) {
        assert_status(run_tracer("private/a\nb.txt", "--seed", "18446744073709551615", "--samples",
                                 "123", "-o", *name),
                      0);
        size_t size = 0;
        const char *bytes = read_file(*name, &size);
        for (const char *const *text = ARGV("a b.txt", "18446744073709551615", "123", "tracer 0.");
             *text; text++)
            assert_non_null(memmem(bytes, 1024, *text, strlen(*text)));
        assert_null(memmem(bytes, size, "private", 7));
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        TEST_IN_TEMP_DIRECTORY(video_with_odd_size_has_frames_in_order),
        TEST_IN_TEMP_DIRECTORY(video_of_simulation_zoom_or_trajectory_has_all_frames),
        TEST_IN_TEMP_DIRECTORY(video_path_with_special_characters_is_literal),
        TEST_IN_TEMP_DIRECTORY(ffmpeg_failure_preserves_existing_video),
        TEST_IN_TEMP_DIRECTORY(video_on_sigint_contains_finished_frames),
        TEST_IN_TEMP_DIRECTORY(exr_and_hdr_outputs_match_linear_image),
        TEST_IN_TEMP_DIRECTORY(metadata_records_settings_but_no_directory),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
