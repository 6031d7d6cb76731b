#include "particle_fixture.h"

#include <stdlib.h>
#include <sys/resource.h>

#define TWO_ATOMS LAMMPS_HEADER(2, CUBIC_BOX_10, "id type x y z q")
#define THREE_FRAMES                                                                               \
    TWO_ATOMS "1 1 1 1 1 0\n2 2 3 1 1 1\n" TWO_ATOMS "2 2 7 1 1 9\n1 1 2 1 1 1\n" TWO_ATOMS        \
              "1 1 3 1 1 0\n2 2 9 9 9 0\n"

static void trajectory_reordered_atoms_retain_color_and_radius(void **)
{
    const char *path = write_temp_text("a.dump", THREE_FRAMES),
               *options = "color type radius type 1 2";
    const FlatScene *scene = load_particle_frame(path, options, 0);
    Rgba8 first = scene->sphere_colors[0], second = scene->sphere_colors[1];
    scene = load_particle_frame(path, options, 1);
    assert_true(first != second && scene->sphere_colors[0] == second &&
                scene->sphere_colors[1] == first);
    assert_true(scene->spheres[0].radius == 2.0f && scene->spheres[1].radius == 1.0f);
}

static void trajectory_automatic_ranges_and_radii_are_constant(void **)
{
    const char *path = write_temp_text("a.dump", THREE_FRAMES),
               *options = "style auto color column q";
    const FlatScene *scene = load_particle_frame(path, options, 0);
    const Rgba8 expected_color = scene->sphere_colors[1];
    seek_particle_frame(scene, 1);
    assert_int_equal(scene->sphere_colors[1], expected_color);
    assert_near(scene->spheres[0].radius, 1.0, 0);
    seek_particle_frame(scene, 0);
    assert_center(scene, 0, 1, 1, 1);
}

static void trajectory_cursor_skips_previously_read_frames(void **)
{
    char text[] = THREE_FRAMES;
    const char *path = write_temp_text("a.dump", text);
    const FlatScene *scene = load_particle_frame(path, "", 1);
    memset(text, '?', sizeof TWO_ATOMS);
    write_temp_text("a.dump", text);
    seek_particle_frame(scene, 2);
    assert_center(scene, 1, 9, 9, 9);
}

static ProcessResult render_frames(const char *directory, const char *path, const char *frames)
{
    const char *scene_path = write_temp_text(
        "movie.txt", format_text(GREY "particles grey file \"%s\" style auto\n", path));
    return process_run((ProcessSpec){.argv = ARGV(get_program_path(), "cpu", scene_path, "--size",
                                                  "24x16", "--samples", "1", "--threads", "2",
                                                  "--frames", frames, "-o", "%d.pfm"),
                                     .directory = directory});
}

static bool has_frame(const char *directory, int frame)
{
    return file_exists(format_text("%s/%d.pfm", directory, frame));
}

static void trajectory_open_frame_range_renders_to_last_frame(void **)
{
    const char *directory = make_temp_directory();
    ProcessResult result = render_frames(directory, write_temp_text("a.dump", THREE_FRAMES), "1:");
    assert_int_equal(result.status, 0);
    assert_contains(result.out, ": 2 frames");
    assert_true(!has_frame(directory, 0) && !has_frame(directory, 3));
    size_t size;
    const char *second = read_file(format_text("%s/1.pfm", directory), &size);
    assert_memory_not_equal(second, read_file(format_text("%s/2.pfm", directory), nullptr), size);
}

static void trajectory_truncated_renders_complete_frames(void **)
{
    const char *directory = make_temp_directory();
    ProcessResult result = render_frames(
        directory, write_temp_text("a.dump", THREE_FRAMES TWO_ATOMS "1 1 1 1 1 0\n"), "0:");
    assert_int_equal(result.status, 0);
    assert_true(has_frame(directory, 2) && !has_frame(directory, 3));
    result = render_frames(directory, write_temp_text("a.dump", THREE_FRAMES), "5");
    assert_contains(result.err, "no frame 5; the last is 2");
}

/* Renders `frames` and returns the peak RSS of any child process so far, in kilobytes. */
static long measure_peak_rss(const char *path, const char *frames)
{
    assert_int_equal(render_frames(make_temp_directory(), path, frames).status, 0);
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return usage.ru_maxrss;
}

static void trajectory_with_many_frames_uses_constant_memory(void **)
{
#ifdef __SANITIZE_ADDRESS__
    skip_test("the address sanitizer quarantines freed memory");
#endif
    const char *path = make_temp_path("long.xyz");
    FILE *file = fopen(path, "w");
    if (!file)
        fail_test("cannot write the file");
    TestRng random = {3};
    for (int row = 0; row < 100 * 20000; row++) {
        uint32_t bits = rng_next_u32(&random);
        fprintf(file, "%sX %u %u %u\n", row % 20000 ? "" : "20000\n\n", bits & 1023,
                bits >> 10 & 1023, bits >> 22);
    }
    fclose(file);
    /* Otherwise malloc caches up to 50 MB of freed blocks, depending on thread scheduling. */
    setenv("MALLOC_MMAP_THRESHOLD_", "131072", true);
    /* Retaining the other 80 frames would take over 60 MB. */
    long baseline_rss = measure_peak_rss(path, "0:19");
    assert_between(measure_peak_rss(path, "0:"), baseline_rss, baseline_rss + 20000);
}

static void particle_file_with_million_rows_preserves_order(void **)
{
    enum { COUNT = 1100000 };
    const char *path = make_temp_path("many.txt");
    FILE *file = fopen(path, "w");
    if (!file)
        fail_test("cannot write the file");
    for (int i = 0; i < COUNT; i++)
        fprintf(file, "%s%d 0 0\n", i == COUNT / 2 ? "# the second half\n" : "", i);
    fclose(file);
    const FlatScene *scene = load_particle_frame(path, "style auto", 0);
    assert_int_equal(scene->sphere_count, COUNT);
    for (int i = 0; i < COUNT; i += 997)
        assert_near(to_file_position(scene, scene->spheres[i].center).x, i, 0.1);
    assert_near(scene->spheres[0].radius, 0.5, 0);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(trajectory_reordered_atoms_retain_color_and_radius),
        cmocka_unit_test(trajectory_automatic_ranges_and_radii_are_constant),
        cmocka_unit_test(trajectory_cursor_skips_previously_read_frames),
        cmocka_unit_test(trajectory_open_frame_range_renders_to_last_frame),
        cmocka_unit_test(trajectory_truncated_renders_complete_frames),
        cmocka_unit_test(trajectory_with_many_frames_uses_constant_memory),
        cmocka_unit_test(particle_file_with_million_rows_preserves_order),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
