#include "load_fixture.h"

enum { MANY_POINTS = 70000 };

static void assert_single_point_1_2_3(const char *text)
{
    FileInfo info = load_file(write_temp_text("point.xyz", text)).info;
    assert_true(info.sphere_count == 1 && info.frame_count == 1);
    assert_bounds(&info, (Vec3d){1, 2, 3}, (Vec3d){1, 2, 3});
}

static void xyz_formatting_variants_load_same(void **)
{
    assert_single_point_1_2_3("1\ncomment\nC 1 2 3\n");
    assert_single_point_1_2_3("\xEF\xBB\xBF  1 \r\n\r\n\r\n\tC\t+1.\t.2E1\t30e-1\r\n\r\n");
    assert_single_point_1_2_3("1 atom\nProperties of \"water = 3\n6 1 2 3 0.5 more");
}

static void xyz_properties_select_columns(void **)
{
    assert_single_point_1_2_3("1\nProperties=pos:R:3:species:S:1\n1 2 3 C\n");
    assert_single_point_1_2_3("1\nLattice=\"1 0 0 0 1 0 0 0 1\" flag note=\"Properties=pos:R:3\" "
                              "properties = \"id:I:1:velo:R:3:species:S:1:pos:R:3\"\r\n"
                              "7 8 8 8 C 1 2 3\r\n");
    assert_single_point_1_2_3("1\nLattice=\"1 0 0 0 1 0 0 0 1\"\nC 1 2 3\n");
}

static void trajectory_loads_first_frame_and_counts_all(void **)
{
    const char *frames = "1\n\nC 1 2 3\n2\n\nC 9 9 9\nC 8 8 8\n\n0\nempty\n";
    FileInfo info = load_file(write_temp_text("frames.xyz", frames)).info;
    assert_true(info.sphere_count == 1 && info.frame_count == 3);
    assert_bounds(&info, (Vec3d){1, 2, 3}, (Vec3d){1, 2, 3});
    assert_int_equal(load_text(GREY "particles grey file frames.xyz").info.frame_count, 3);
    assert_mutations_handled("damaged.xyz", frames, strlen(frames));
}

static void later_frames_are_read_only_for_file_info(void **)
{
    const char *path = write_temp_text("later.xyz", "1\n\nC 1 2 3\n1\n\nC 9 9 9\nC 8 8 8\n");
    assert_contains(get_file_error(path), "later.xyz:7: expected a line with only the number");
    assert_int_equal(load_or_fail(nullptr, path, (LoadOptions){}).scene.sphere_count, 1);
}

/* Point i is (i, -i / 4, 1), and rows from `first_bad_row` on are malformed. */
static const char *write_many_points(int first_bad_row)
{
    TextBuilder builder;
    text_builder_begin(&builder);
    fprintf(builder.stream, "%d\n\n", MANY_POINTS);
    for (int i = 0; i < MANY_POINTS; i++)
        fprintf(builder.stream, "Ar %d %.2f %s\n", i, -0.25 * i, i < first_bad_row ? "1" : "1x");
    return write_temp_text("many.xyz", text_builder_end(&builder));
}

static void parallel_parse_preserves_point_order(void **)
{
    FlatScene scene = load_file(write_many_points(MANY_POINTS)).scene;
    assert_int_equal(scene.sphere_count, MANY_POINTS);
    for (int i = 0; i < MANY_POINTS; i++)
        assert_vector(scene.spheres[i].center, (float)(i - scene.origin[0]),
                      (float)(-0.25 * i - scene.origin[1]), (float)(1 - scene.origin[2]), 0);
}

static void parallel_parse_reports_first_error(void **)
{
    assert_contains(get_file_error(write_many_points(20000)),
                    "many.xyz:20003: expected a number for z, found \"1x\"");
}

static void malformed_xyz_reports_line(void **)
{
    const char *const cases[][2] = {
        {"2\n\nC 1.00 2.00 3.00\n", "bad.xyz:3: expected 2 rows"},
        {"200000000\n\nC 1 2 3\n", "bad.xyz:2: expected 200000000 rows"},
        {"1\n\nC 1 2 3\n6 1 2 3\n", "bad.xyz:4: expected a line with only the number"},
        {"1\n\nC 1.0 2.0", "bad.xyz:3: expected a number for z, but the line ends"},
        {"1\n\nC 1 nan 3\n", "bad.xyz:3: expected a finite number for y"},
        {"1\n\nC 1,5 2,5 3,5\n", "decimal point"},
        {"1\nProperties=species:S:1\nC 1 2 3\n", "bad.xyz:2: expected pos:R:3"},
        {"1\n\nC 1e39 2 3\n", "coordinate beyond"},
        {"-1\n\n", "bad.xyz:1: expected an integer"},
        {"1\n", "truncated"},
        {"\n\n", "blank"},
    };
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++)
        assert_contains(get_file_error(write_temp_text("bad.xyz", cases[i][0])), cases[i][1]);
    assert_contains(get_text_error(GREY "particles grey file bad.xyz"), "scene.txt:2: ");
}

static void corpus_xyz_matches_known_counts_and_bounds(void **)
{
    FileInfo water = load_file(get_corpus_path("particles/water.xyz")).info;
    assert_true(water.sphere_count == 297 && water.frame_count == 100);
    assert_bounds(&water, (Vec3d){0.090724, -0.04532, 0.17161}, (Vec3d){14.979, 14.886, 15.052});
    FileInfo crystal = load_file(get_corpus_path("particles/extended.xyz")).info;
    assert_true(crystal.sphere_count == 192 && crystal.frame_count == 3);
    assert_bounds(&crystal, (Vec3d){0.13413, 1.0543, -0.0097633}, (Vec3d){9.6251, 17.918, 14.92});
    FileInfo molecule = load_file(get_corpus_path("particles/trajectory.xyz")).info;
    assert_true(molecule.sphere_count == 10 && molecule.frame_count == 20);
    assert_bounds(&molecule, (Vec3d){0.46479, 1.3925, 2.1431}, (Vec3d){5.302, 4.4332, 3.8549});
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(xyz_formatting_variants_load_same),
        cmocka_unit_test(xyz_properties_select_columns),
        cmocka_unit_test(trajectory_loads_first_frame_and_counts_all),
        cmocka_unit_test(later_frames_are_read_only_for_file_info),
        cmocka_unit_test(parallel_parse_preserves_point_order),
        cmocka_unit_test(parallel_parse_reports_first_error),
        cmocka_unit_test(malformed_xyz_reports_line),
        cmocka_unit_test(corpus_xyz_matches_known_counts_and_bounds),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
