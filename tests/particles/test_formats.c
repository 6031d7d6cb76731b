#include "particle_fixture.h"

#include "import/file_formats.h"

#include <locale.h>

#define ALPHA_CARBON "ATOM  A0000  CA  VAL A   1    -100.000-200.000-300.000\n"
#define CALCIUM "HETATM    2 CA    CA A   2       1.000   2.000   3.000\n"
#define NAMED_CARBON                                                                               \
    "ATOM      3 CA   VAL A   1       4.000   5.000   6.000  1.00  9.00           C\n"

static const char *const number_format_cases[][2] = {
    {"a.xyz", "1\r\n\r\nC\t.5\t-.5\t+1."},
    {"a.xyz", "# x y z\r\n5E-1\t-.5\t+1"},
    {"a.CSV", "\xEF\xBB\xBF\"id\",\"z\",\"x\",\"y\"\r\n7, 1., .5, -.5\r\n,,,\r\n"},
    {"a.csv", ".5;-.5;1\n"},
    {"a.dat", "% a scan\n.5 -.5 1\n# done\n"},
    {"dump.melt", LAMMPS_HEADER(1, CUBIC_BOX_10, "x y z\r") ".5\t-.5\t1000E-3"},
    {"a.ENT", "ATOM      1  N   VAL A   1          .5     -.5     +1.\r\nEND"},
};

static void particle_formats_parse_all_number_formats(void **)
{
    for (size_t i = 0; i < TR_COUNT_OF(number_format_cases); i++) {
        const FlatScene *scene =
            load_particles(number_format_cases[i][0], number_format_cases[i][1], "radius 1");
        assert_int_equal(scene->sphere_count, 1);
        assert_center(scene, 0, 0.5, -0.5, 1);
    }
}

static void particle_formats_in_decimal_comma_locale_parse_identically(void **state)
{
    use_decimal_comma_locale();
    particle_formats_parse_all_number_formats(state);
    setlocale(LC_NUMERIC, "C");
}

static void format_detection_identifies_columns_and_dumps_by_content(void **)
{
    assert_true(particle_file_is_supported(write_temp_text("a.txt", "# scan\n1 2 3\n")));
    assert_true(particle_file_is_supported(write_temp_text("a.txt", "X Y Z\n1 2 3\n")));
    assert_true(particle_file_is_supported(write_temp_text("dump.100", "ITEM: TIMESTEP\n")));
    assert_true(asset_file_is_z_up(make_temp_path("dump.100")));
    assert_true(particle_file_is_supported("absent.PDB"));
    assert_false(
        particle_file_is_supported(write_temp_text("dump.txt", "# x y z\nsky color 1 1 1\n")));
    assert_false(particle_file_is_supported("absent.txt"));
}

static void color_columns_accept_bytes_and_fractions_but_not_normals(void **)
{
    const char *options = "color own";
    assert_int_equal(load_particles("a.txt", "0 0 0 255 51 0\n", options)->sphere_colors[0],
                     0xff0033ff);
    assert_int_equal(load_particles("a.txt", "0 0 0 1 0.2 0\n", options)->sphere_colors[0],
                     0xff0033ff);
    assert_contains(get_particle_error("a.txt", "0 0 0 0 -1 0\n", options), "no colors");
}

static void lammps_only_scaled_positions_are_converted(void **)
{
    const char *path = write_temp_text(
        "a.dump",
        LAMMPS_HEADER(1, "pp pp pp\n-1 3\n2 4\n0 10\n", "xs ys zs") "0.5 0.25 0.1\n" LAMMPS_HEADER(
            1, "pp pp pp\n-1 3\n2 4\n0 10\n",
            "zsu id xsu ysu") "-1 7 1.5 2\n" LAMMPS_HEADER(1, CUBIC_BOX_10,
                                                           "type xu yu zu") "2 -30 40 "
                                                                            "50\n" LAMMPS_HEADER(
                                                                                1, CUBIC_BOX_10,
                                                                                "x ys") "3 0.5\n");
    const Vec3d expected[] = {{1, 2.5, 1}, {5, 6, -10}, {-30, 40, 50}, {3, 5, 0}};
    for (uint32_t frame = 0; frame < TR_COUNT_OF(expected); frame++) {
        const FlatScene *scene = load_particle_frame(path, "radius 1", frame);
        assert_center(scene, 0, expected[frame].x, expected[frame].y, expected[frame].z);
    }
}

/* The cell has origin (1 2 3) and edges (10 0 0), (2 8 0) and (-3 -1 6). */
static void lammps_triclinic_bounds_convert_to_cell(void **)
{
    const char *const dumps[] = {
        LAMMPS_HEADER(2, "xy xz yz pp pp pp\n-2 13 2\n1 10 -3\n3 9 -1\n",
                      "xs ys zs") "0 0 0\n1 1 1\n",
        LAMMPS_HEADER(2, "abc origin pp pp pp\n10 0 0 1\n2 8 0 2\n-3 -1 6 3\n",
                      "xs ys zs") "0 0 0\n1 1 1\n"};
    for (size_t i = 0; i < TR_COUNT_OF(dumps); i++) {
        const FlatScene *scene = load_particles("a.lammpstrj", dumps[i], "radius 1");
        assert_center(scene, 0, 1, 2, 3);
        assert_center(scene, 1, 10, 9, 9);
    }
}

static void xyz_lattice_without_properties_defines_cell(void **)
{
    const FlatScene *scene =
        load_particles("a.xyz", "1\nLattice=\"4 0 0 3 4 0 0 0 2\"\nC 1 1 1\n", "radius 1 cell");
    assert_int_equal(scene->cylinder_count, 12);
    assert_vector(scene->cylinders[0].axis, 4, 0, 0, 0.04);
    assert_vector(scene->cylinders[4].axis, 3, 4, 0, 0.04);
    assert_vector(scene->cylinders[8].axis, 0, 0, 2, 0.04);
}

static void pdb_fixed_columns_distinguish_alpha_carbon_from_calcium(void **)
{
    const FlatScene *scene = load_particles(
        "a.pdb", "HEADER\n" ALPHA_CARBON "TER\n" CALCIUM NAMED_CARBON "END\n", "radius element");
    assert_int_equal(scene->sphere_count, 3);
    assert_center(scene, 0, -100, -200, -300);
    assert_near(scene->spheres[0].radius, 1.7, 1e-6);
    assert_true(scene->spheres[1].radius > 1.8f);
    assert_near(scene->spheres[2].radius, 1.7, 1e-6);
}

static void pdb_models_load_as_frames_sharing_cell(void **)
{
    const char *path = write_temp_text(
        "a.pdb", "CRYST1   10.000   20.000   30.000  90.00  90.00  90.00 P 1\n"
                 "MODEL 1\n" ALPHA_CARBON "ENDMDL\nMODEL 2\n" CALCIUM NAMED_CARBON "ENDMDL\nEND\n");
    assert_int_equal(load_text(GREY "particles grey file a.pdb").info.frame_count, 2);
    const FlatScene *scene = load_particle_frame(path, "cell", 0);
    assert_int_equal(scene->sphere_count, 1);
    seek_particle_frame(scene, 1);
    assert_true(scene->sphere_count == 2 && scene->cylinder_count == 12);
    assert_center(scene, 0, 1, 2, 3);
}

static void particle_file_truncated_or_inconsistent_is_rejected_with_line_number(void **)
{
    const char *const cases[][3] = {
        {"b.dump", LAMMPS_HEADER(2, CUBIC_BOX_10, "x y z") "1.0 2.0 3.0\n",
         "b.dump:10: expected 2 rows"},
        {"b.dump", LAMMPS_HEADER(1, CUBIC_BOX_10, "x y z q") "1 2 3",
         "b.dump:10: expected 4 columns"},
        {"b.dump", LAMMPS_HEADER(1, CUBIC_BOX_10, "x y z") "1 2 3\n4 5 6\n", "b.dump:11: "},
        {"b.dump", LAMMPS_HEADER(1, CUBIC_BOX_10, "id type") "1 2\n", "b.dump:9: "},
        {"b.dump", "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n", "b.dump:3: "},
        {"b.xyz", "1\nProperties=pos:R:3:forces:R:3\n1 2 3 4", "b.xyz:3: expected 6 columns"},
        {"b.xyz", "1\nLattice=\"1 0 0 0 1 0\"\nC 1 2 3", "b.xyz:2: "},
        {"b.pdb", CALCIUM "ATOM      1  N   VAL A   1       6.204  16.869   4.8", "b.pdb:2: "},
        {"b.pdb", "MODEL 1\n" CALCIUM, "b.pdb:2: expected ENDMDL"},
        {"b.pdb", "HEADER\n", "b.pdb:1: expected ATOM"},
        {"b.txt", "1 2 3 9 9 9\n1 2 3 9\n", "b.txt:2: expected 6 columns"},
        {"b.txt", "1,5 2,5 3,5\n", "decimal point"},
        {"b.csv", "1,2,3\n#N/A,5,6\n", "b.csv:2: expected a number for x"},
        {"b.csv", "1,2,3\n4,,6\n", "b.csv:2: expected a value for y"},
        {"b.csv", "1,5;2,5;3,5\n", "decimal point"},
    };
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++)
        assert_contains(get_particle_error(cases[i][0], cases[i][1], "radius 1"), cases[i][2]);
}

static void particle_file_corrupted_loads_valid_scene_or_fails(void **)
{
    const char *const files[][2] = {
        {"d.dump", LAMMPS_HEADER(2, CUBIC_BOX_10, "type xs y z radius") "1 .1 2 3 1\n2 .4 5 6 2\n"},
        {"d.pdb", "MODEL 1\n" CALCIUM NAMED_CARBON "ENDMDL\n"},
        {"d.csv", "x,y,z,r,g,b\n1,2,3,4,5,6\n7,8,9,1,2,3\n"}};
    for (size_t i = 0; i < TR_COUNT_OF(files); i++)
        assert_mutations_handled(files[i][0], files[i][1], strlen(files[i][1]));
}

static FileInfo load_corpus_info(const char *name)
{
    return load_text(format_text(GREY "particles grey file \"%s\"", get_corpus_path(name))).info;
}

static void assert_frame_bounds(const char *name, uint32_t frame, Vec3d min, Vec3d max)
{
    const FlatScene *scene = load_particle_frame(get_corpus_path(name), "", frame);
    Aabb3d bounds = aabb3d_empty();
    for (uint32_t i = 0; i < scene->sphere_count; i++)
        bounds = aabb3d_add_point(bounds, to_file_position(scene, scene->spheres[i].center));
    assert_vector(bounds.min, min.x, min.y, min.z, 6e-4);
    assert_vector(bounds.max, max.x, max.y, max.z, 6e-4);
}

static void corpus_files_match_known_counts_and_bounds(void **)
{
    FileInfo salt = load_corpus_info("particles/nacl.lammpstrj");
    assert_true(salt.sphere_count == 512 && salt.frame_count == 6);
    assert_frame_bounds("particles/nacl.lammpstrj", 0, (Vec3d){}, (Vec3d){19.741, 19.741, 19.741});
    assert_frame_bounds("particles/nacl.lammpstrj", 5, (Vec3d){-0.29646, -0.24925, -0.17131},
                        (Vec3d){19.917, 19.947, 19.892});
    assert_frame_bounds("particles/water.xyz", 99, (Vec3d){0.077959, -0.059547, 0.098594},
                        (Vec3d){15.011, 14.865, 15.012});
    const char *crystal = get_corpus_path("particles/extended.xyz");
    assert_int_equal(load_particle_frame(crystal, "style auto", 1)->sphere_count, 62);
    assert_int_equal(load_particle_frame(crystal, "style auto", 2)->sphere_count, 8);

    FileInfo protein = load_corpus_info("particles/4hhb.pdb");
    assert_true(protein.sphere_count == 4779 && protein.frame_count == 1);
    assert_bounds(&protein, (Vec3d){-34.578, -27.563, -30.367}, (Vec3d){35.602, 26.492, 30.048});
    const size_t expected_counts[] = {2954, 1027, 780, 12, 4, 2};
    Rgba8 colors[6];
    const char *samples = "6\n\nC 0 0 0\nO 1 0 0\nN 2 0 0\nS 3 0 0\nFe 4 0 0\nP 5 0 0\n";
    memcpy(colors, load_particles("a.xyz", samples, "color element")->sphere_colors, sizeof colors);
    const FlatScene *scene =
        load_particle_frame(get_corpus_path("particles/4hhb.pdb"), "style auto", 0);
    for (size_t k = 0; k < TR_COUNT_OF(expected_counts); k++) {
        size_t actual_count = 0;
        for (uint32_t i = 0; i < scene->sphere_count; i++)
            actual_count += scene->sphere_colors[i] == colors[k];
        assert_int_equal(actual_count, expected_counts[k]);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(particle_formats_parse_all_number_formats),
        cmocka_unit_test(particle_formats_in_decimal_comma_locale_parse_identically),
        cmocka_unit_test(format_detection_identifies_columns_and_dumps_by_content),
        cmocka_unit_test(color_columns_accept_bytes_and_fractions_but_not_normals),
        cmocka_unit_test(lammps_only_scaled_positions_are_converted),
        cmocka_unit_test(lammps_triclinic_bounds_convert_to_cell),
        cmocka_unit_test(xyz_lattice_without_properties_defines_cell),
        cmocka_unit_test(pdb_fixed_columns_distinguish_alpha_carbon_from_calcium),
        cmocka_unit_test(pdb_models_load_as_frames_sharing_cell),
        cmocka_unit_test(particle_file_truncated_or_inconsistent_is_rejected_with_line_number),
        cmocka_unit_test(particle_file_corrupted_loads_valid_scene_or_fails),
        cmocka_unit_test(corpus_files_match_known_counts_and_bounds),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
