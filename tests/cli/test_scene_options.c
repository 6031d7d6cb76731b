/* Asset files, the scene command and the options that override scene settings. */
#include "cli/cli_fixture.h"

#include <string.h>
#include <sys/stat.h>

#define SMALL_ARGS "--size", "40x30", "--samples", "4"
#define WEDGE_OBJ "v 0 0 0\nv 2 0 0\nv 0 1 0\nv 0 0 3\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
#define WATER_XYZ "3\n\nO 0 0 0\nH 0.76 0.59 0\nH -0.76 0.59 0\n"

enum { PNG_COLOR_TYPE_OFFSET = 25, PNG_RGB = 2, PNG_RGBA = 6 };

static ProcessResult run_with_options(const char *const *prefix, const char *const *options)
{
    const char *arguments[32] = {get_program_path()};
    int count = 1;
    while (*prefix)
        arguments[count++] = *prefix++;
    while (*options)
        arguments[count++] = *options++;
    ProcessResult result = run_tracer_argv(arguments);
    assert_status(result, 0);
    return result;
}

static void assert_printed_scene_matches(const char *file, const char *const *options)
{
    mkdir("elsewhere", 0777);
    write_text("elsewhere/saved.txt", run_with_options(ARGV("scene", file), options).out);
    run_with_options(ARGV("cpu", file, "-o", "a.pfm", "-o", "a.png"), options);
    assert_status(run_tracer("cpu", "elsewhere/saved.txt", "-o", "b.pfm", "-o", "b.png"), 0);
    assert_files_equal("a.pfm", "b.pfm");
    const Image a = read_srgb_file("a.png");
    assert_memory_equal(a.srgb, read_srgb_file("b.png").srgb, 3 * a.width * a.height);
}

static void printed_scene_renders_identical_image(void **)
{
    skip_unless_assimp();
    const char *files[] = {"my part #2.obj", "6\" pipe.obj", "it's water.xyz", "ball.txt"};
    write_text(files[0], WEDGE_OBJ);
    write_text(files[1], WEDGE_OBJ);
    write_text(files[2], WATER_XYZ);
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        assert_printed_scene_matches(files[i], ARGV(SMALL_ARGS));
        assert_printed_scene_matches(files[i],
                                     ARGV(SMALL_ARGS, "--view", "-40,35.5", "--up", "z",
                                          "--orthographic", "--background", "#336699", "--floor",
                                          "on", "--exposure", "-0.5", "--environment", "studio"));
    }
}

static void studio_defaults_apply_to_asset_files_only(void **)
{
    skip_unless_assimp();
    write_text("wedge.obj", WEDGE_OBJ);
    const char *text = run_tracer("scene", "wedge.obj").out;
    const char *const *line = ARGV("model file \"/", "\nsky studio\n", "\nbackground color ",
                                   "\ncurve filmic\n", "\ncamera from ", "\nfloor height ");
    while (*line)
        assert_contains(text, *line++);
    assert_null(strstr(run_tracer("scene", "wedge.obj", "--floor", "off").out, "\nfloor"));
    assert_int_equal(count_lines(run_tracer("scene", "ball.txt").out), 1);
}

static void emissive_model_defaults_to_dark_environment(void **)
{
    skip_unless_assimp();
    write_text("glow.mtl", "newmtl glow\nKd 0 0 0\nKe 5 5 5\n");
    write_text("glow.obj", "mtllib glow.mtl\nusemtl glow\n" WEDGE_OBJ);
    const char *text = run_tracer("scene", "glow.obj").out;
    assert_contains(text, "\nsky color 0.0");
    assert_null(strstr(text, "\nfloor"));
}

static void model_camera_is_used_unless_view_is_set(void **)
{
    skip_unless_assimp();
    const char *file = get_corpus_path("gltf/Cameras.gltf");
    assert_contains(run_tracer("scene", file).out, "camera from 0.5 0.5 3 ");
    assert_null(strstr(run_tracer("scene", file, "--view", "right").out, "from 0.5 0.5 3 "));
}

static void info_uses_file_coordinates_and_excludes_floor(void **)
{
    skip_unless_assimp();
    write_text("flat.stl", "solid s\nfacet normal 0 0 1\nouter loop\nvertex 0 0 5\nvertex 1 0 5\n"
                           "vertex 0 2 5\nendloop\nendfacet\nendsolid s\n");
    write_text("flat.txt", "up z\nfloor\nmodel file flat.stl\n");
    const char *expected = "{\"spheres\": 0, \"triangles\": 1, \"quads\": 0, \"frames\": 1, "
                           "\"bounds\": [[0, 0, 5], [1, 2, 5]]}\n";
    assert_string_equal(run_tracer("info", "flat.stl").out, expected);
    assert_string_equal(run_tracer("info", "flat.txt").out, expected);
    assert_contains(run_tracer("scene", "flat.stl").out, "\nup z\n");
}

static void named_view_aligns_with_its_axis(void **)
{
    const char *views[] = {"right", "left", "top", "bottom", "front", "back"};
    TextBuilder builder;
    text_builder_begin(&builder);
    for (int i = 0; i < 6; i++) {
        int center[3] = {};
        center[i / 2] = i % 2 ? -1 : 1;
        fprintf(builder.stream,
                "material m%d light color %d 0 0\nsphere m%d center %d %d %d  radius 0.5\n", i, i,
                i, center[0], center[1], center[2]);
    }
    write_text("six.txt", text_builder_end(&builder));
    for (int i = 0; i < 6; i++) {
        assert_status(
            run_tracer("cpu", "six.txt", "--size", "9x9", "--view", views[i], "-o", "a.pfm"), 0);
        assert_near(read_pfm_file("a.pfm").linear[3 * (4 * 9 + 4)], i, 1e-4);
    }
}

static void studio_environment_rotates_with_view(void **)
{
    write_text("atom.xyz", "1\n\nC 0 0 0\n");
    assert_status(run_tracer("atom.xyz", "--size", "8x8", "--samples", "1024", "--view", "30,20",
                             "-o", "a.pfm"),
                  0);
    assert_status(run_tracer("atom.xyz", "--size", "8x8", "--samples", "1024", "--view", "140,20",
                             "-o", "b.pfm"),
                  0);
    Image first = read_pfm_file("a.pfm"), second = read_pfm_file("b.pfm");
    for (int i = 0; i < 8 * 8 * 3; i++)
        assert_near(second.linear[i], first.linear[i], 0.015);
}

static void png_has_alpha_only_with_transparent_background(void **)
{
    write_text("water.xyz", WATER_XYZ);
    assert_status(run_tracer("water.xyz", SMALL_ARGS, "--background", "transparent", "--floor",
                             "off", "-o", "a.png", "-o", "a.jpg", "-o", "b.png", "-o", "a.pfm"),
                  0);
    assert_int_equal(read_file("a.png", nullptr)[PNG_COLOR_TYPE_OFFSET], PNG_RGBA);
    assert_files_equal("a.png", "b.png");
    assert_near(read_srgb_file("a.jpg").srgb[0], 255, 3);
    assert_near(read_pfm_file("a.pfm").linear[0], 0, 0);

    assert_status(run_tracer("water.xyz", SMALL_ARGS, "--background", "#336699", "--floor", "off",
                             "-o", "c.png"),
                  0);
    assert_int_equal(read_file("c.png", nullptr)[PNG_COLOR_TYPE_OFFSET], PNG_RGB);
    assert_memory_equal(read_srgb_file("c.png").srgb, "\x33\x66\x99", 3);
}

static void trajectory_with_transparency_has_alpha_in_every_frame(void **)
{
    write_text("water.xyz", WATER_XYZ WATER_XYZ);
    assert_status(
        run_tracer("water.xyz", SMALL_ARGS, "--background", "transparent", "-o", "%d.png"), 0);
    assert_int_equal(read_file("0.png", nullptr)[PNG_COLOR_TYPE_OFFSET], PNG_RGBA);
    assert_int_equal(read_file("1.png", nullptr)[PNG_COLOR_TYPE_OFFSET], PNG_RGBA);
}

static void invalid_option_value_is_usage_error(void **)
{
    const char *cases[][2] = {{"--view", "above"},       {"--view", "0,91"},
                              {"--view", "1,2,3"},       {"--up", "x"},
                              {"--background", "#1234"}, {"--background", "1,1"},
                              {"--floor", "yes"},        {"--exposure", "nan"},
                              {"--curve", "aces"},       {"--environment", ""}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ProcessResult result = run_tracer("ball.txt", cases[i][0], cases[i][1]);
        assert_status(result, 2);
        assert_contains(result.err, format_text("%s '%s': expected ", cases[i][0], cases[i][1]));
    }
}

static void load_error_names_file_and_no_generated_line(void **)
{
    write_text("short.xyz", "2\n\nC 0 0 0\nC 1 x 0\n");
    write_text("set.txt", "mandelbrot\n");
    const ProcessResult results[] = {run_tracer("short.xyz"), run_tracer("scene", "absent.obj"),
                                     run_tracer("ball.txt", "--environment", "absent.hdr"),
                                     run_tracer("set.txt", "--view", "top")};
    const char *expected_errors[] = {"tracer: short.xyz:4: ", "absent.obj", "absent.hdr",
                                     "set.txt"};
    for (int i = 0; i < 4; i++) {
        assert_status(results[i], 1);
        assert_contains(results[i].err, expected_errors[i]);
        assert_null(strstr(results[i].err, "automatic"));
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        TEST_IN_TEMP_DIRECTORY(printed_scene_renders_identical_image),
        TEST_IN_TEMP_DIRECTORY(studio_defaults_apply_to_asset_files_only),
        TEST_IN_TEMP_DIRECTORY(emissive_model_defaults_to_dark_environment),
        TEST_IN_TEMP_DIRECTORY(model_camera_is_used_unless_view_is_set),
        TEST_IN_TEMP_DIRECTORY(info_uses_file_coordinates_and_excludes_floor),
        TEST_IN_TEMP_DIRECTORY(named_view_aligns_with_its_axis),
        TEST_IN_TEMP_DIRECTORY(studio_environment_rotates_with_view),
        TEST_IN_TEMP_DIRECTORY(png_has_alpha_only_with_transparent_background),
        TEST_IN_TEMP_DIRECTORY(trajectory_with_transparency_has_alpha_in_every_frame),
        TEST_IN_TEMP_DIRECTORY(invalid_option_value_is_usage_error),
        TEST_IN_TEMP_DIRECTORY(load_error_names_file_and_no_generated_line),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
