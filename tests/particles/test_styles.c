#include "particle_fixture.h"

#define WATER "3\n\nO 0 0 0\nH 0.96 0 0\nH -0.24 0.93 0\n"
#define GRAY_LOW 0xff333333
#define GRAY_MIDDLE 0xff999999

static void style_with_radius_only_adds_no_colors_or_cylinders(void **)
{
    const FlatScene *scene = load_particles(
        "a.xyz", "2\nLattice=\"4 0 0 0 4 0 0 0 4\"\nO 0 0 0\nH 1 0 0\n", "radius 0.25");
    assert_true(!scene->sphere_colors && scene->cylinder_count == 0 && scene->material_count == 1);
    assert_true(scene->spheres[0].radius == 0.25f && scene->spheres[1].radius == 0.25f);
}

static void style_auto_small_molecule_has_atom_colored_bonds(void **)
{
    const FlatScene *scene = load_particles("a.xyz", WATER, "style auto");
    assert_int_equal(scene->cylinder_count, 4);
    assert_true(scene->spheres[0].radius > scene->spheres[1].radius);
    Vec3 oxygen = scene->materials[scene->cylinders[0].material].color;
    Vec3 hydrogen = scene->materials[scene->cylinders[1].material].color;
    assert_true(oxygen.x > 10 * oxygen.y && hydrogen.x == hydrogen.y && hydrogen.x <= 0.5f);
    assert_vector(to_file_position(scene, scene->cylinders[0].start), 0, 0, 0, 1e-6);
    assert_int_equal(load_particles("a.xyz", WATER, "style spacefill")->cylinder_count, 0);
}

static void bonds_do_not_cross_periodic_boundary(void **)
{
    const char *text = "2\nLattice=\"9 0 0 0 9 0 0 0 9\"\nC 0.5 1 1\nC 8.5 1 1\n";
    assert_int_equal(load_particles("a.xyz", text, "bonds covalent")->cylinder_count, 0);
}

static const char *write_points(const Vec3d *points, size_t count)
{
    TextBuilder builder;
    text_builder_begin(&builder);
    for (size_t i = 0; i < count; i++)
        fprintf(builder.stream, "%.17g %.17g %.17g\n", points[i].x, points[i].y, points[i].z);
    return write_temp_text("points.txt", text_builder_end(&builder));
}

static void bond_grid_search_matches_brute_force(void **)
{
    TestRng random = {5};
    Vec3d points[600];
    for (int shift = 0; shift < 5; shift++) {
        double side = 4 << shift;
        size_t expected_count = 0;
        for (size_t i = 0; i < TR_COUNT_OF(points); i++) {
            points[i] = (Vec3d){rng_uniform(&random, -side, side), rng_uniform(&random, 0, side),
                                rng_uniform(&random, 0, 40 / side) + 1e5 * (double)(i % 2)};
            for (size_t k = 0; k < i; k++)
                expected_count += vec3d_length(vec3d_sub(points[i], points[k])) <= 1.0;
        }
        const char *path = write_points(points, TR_COUNT_OF(points));
        assert_int_equal(load_particle_frame(path, "bonds 1", 0)->cylinder_count, expected_count);
    }
    assert_contains(get_text_error(GREY "particles grey file points.txt bonds 1e6"),
                    "more than 32 bonds");
}

static void style_auto_radius_follows_spacing_despite_outliers(void **)
{
    enum { COUNT = 20 * 20 * 20 };
    static Vec3d points[COUNT + 1] = {[COUNT] = {1e4, 1e4, 1e4}};
    for (int i = 0; i < COUNT; i++)
        points[i] =
            vec3d_scale(vec3d_from_float(vec3_make((float)(i % 20), floorf((float)(i % 400) / 20),
                                                   floorf((float)i / 400))),
                        0.25);
    assert_near(
        load_particle_frame(write_points(points, COUNT + 1), "style auto", 0)->spheres[0].radius,
        0.125, 1e-6);
    assert_near(
        load_particles("a.xyz", "2\n\nC 0 0 0\nC 0.02 0 0\n", "style auto")->spheres[0].radius,
        0.01, 1e-6);
}

static void particles_at_large_coordinates_preserve_precision(void **)
{
    const FlatScene *scene =
        load_particles("a.txt", "5000000.001 7000000 0\n5000000.002 7000000 0\n", "bonds 0.01");
    assert_near(scene->spheres[1].center.x - scene->spheres[0].center.x, 0.001, 1e-8);
    assert_near(scene->cylinders[0].axis.x, 0.001, 1e-8);
}

static void style_columns_map_to_colors_and_radii(void **)
{
    const char *const files[][2] = {
        {"a.xyz", "3\nProperties=pos:R:3:v:R:3\n0 0 0 0 0 1\n1 0 0 0 3 0\n2 0 0 4 0 3\n"},
        {"a.dump", LAMMPS_HEADER(3, CUBIC_BOX_10,
                                 "vz x y z vx vy") "1 0 0 0 0 0\n0 1 0 0 0 3\n3 2 0 0 4 0\n"}};
    for (size_t i = 0; i < TR_COUNT_OF(files); i++) {
        const FlatScene *scene =
            load_particles(files[i][0], files[i][1], "color column v map grey radius column v");
        assert_memory_equal(scene->sphere_colors, ((Rgba8[]){GRAY_LOW, GRAY_MIDDLE, RGBA8_WHITE}),
                            12);
        assert_near(scene->spheres[2].radius, 5, 0);
    }
    const FlatScene *scene = load_particle_frame(
        make_temp_path("a.xyz"),
        "color column v.y map grey range 0 6 radius column x radius_between 1 2", 0);
    assert_memory_equal(scene->sphere_colors, ((Rgba8[]){GRAY_LOW, GRAY_MIDDLE, GRAY_LOW}), 12);
    assert_near(scene->spheres[1].radius, 1.5, 0);
    assert_contains(get_particle_error(files[0][0], files[0][1], "color column q"),
                    "one of pos, v");
}

static void style_with_missing_attribute_names_it_in_error(void **)
{
    const char *const cases[][2] = {{"cell", "no cell"},
                                    {"color element", "no elements"},
                                    {"bonds covalent", "no elements"},
                                    {"radius type 1", "no types"},
                                    {"range 0 1", "color column"},
                                    {"style fancy", "a style"}};
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++)
        assert_contains(get_particle_error("a.txt", "1 2 3\n", cases[i][0]), cases[i][1]);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(style_with_radius_only_adds_no_colors_or_cylinders),
        cmocka_unit_test(style_auto_small_molecule_has_atom_colored_bonds),
        cmocka_unit_test(bonds_do_not_cross_periodic_boundary),
        cmocka_unit_test(bond_grid_search_matches_brute_force),
        cmocka_unit_test(style_auto_radius_follows_spacing_despite_outliers),
        cmocka_unit_test(particles_at_large_coordinates_preserve_precision),
        cmocka_unit_test(style_columns_map_to_colors_and_radii),
        cmocka_unit_test(style_with_missing_attribute_names_it_in_error),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
