#include "mesh_queries.h"

#define HEADER                                                                                     \
    "ply\nformat ascii 1.0\nelement vertex %d\nproperty float x\nproperty float y\nproperty "      \
    "float z\n"
#define FACE "element face 1\nproperty list uchar int vertex_indices\nend_header\n"

static void ply_colors_of_any_name_and_type_decode_identically(void **)
{
    static const char *const cases[][3] = {{"uchar", "", "255 51 0"},
                                           {"uchar", "diffuse_", "255 51 0"},
                                           {"float", "", "1 0.2 0"},
                                           {"ushort", "", "65535 13107 0"}};
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++) {
        const char *prefix = format_text("property %s %s", cases[i][0], cases[i][1]),
                   *color = cases[i][2];
        write_temp_text(
            "painted.ply",
            format_text(HEADER "%sred\n%sgreen\n%sblue\nproperty float s\nproperty float t\n" FACE
                               "0 0 0 %s 0 0\n1 0 0 %s 1 0\n0 1 0 %s 0.25 0.75\n3 0 1 2\n",
                        3, prefix, prefix, prefix, color, color, color));
        FlatScene scene = load_text("model file painted.ply").scene;
        assert_int_equal(scene.vertex_colors[2], 0xff0033ffU);
        assert_true(scene.uvs[2].u == 0.25f && scene.uvs[2].v == 0.75f);
        assert_vector(get_triangle_material(&scene, 0).color, 1, 1, 1, 0);
        assert_null(load_text(GREY "mesh grey file painted.ply").scene.vertex_colors);
    }
}

static void ply_binary_point_cloud_has_colors_and_gapless_radius(void **)
{
    TextBuilder file;
    text_builder_begin(&file);
    fputs("ply\nformat binary_big_endian 1.0\nelement vertex 400\nproperty uchar blue\nproperty "
          "uchar x\n"
          "property uchar red\nproperty uchar y\nproperty uchar z\nproperty uchar "
          "green\nend_header\n",
          file.stream);
    for (int i = 0; i < 400; i++)
        fprintf(file.stream, "\3%c\1%c\1\2", 1 + 2 * (i % 20), 1 + 2 * (i / 20));
    write_temp_text("cloud.ply", text_builder_end(&file));
    FlatScene scene = load_text("model file cloud.ply").scene;
    assert_int_equal(scene.sphere_count, 400);
    assert_int_equal(scene.sphere_colors[399], 0xff030201U);
    assert_near(scene.spheres[0].radius, sqrt(2), 1e-6);
}

static void ply_large_scan_spacing_counts_each_neighbor_once(void **)
{
    enum { SIDE = 101 };
    TextBuilder file;
    text_builder_begin(&file);
    fprintf(file.stream, HEADER "end_header\n", SIDE * SIDE);
    for (int i = 0; i < SIDE * SIDE; i++) /* neighbors at distances 1, 1, 1.5 and 1.5 */
        fprintf(file.stream, "%g %d 0\n", 1.5 * (i % SIDE), i / SIDE);
    write_temp_text("sheet.ply", text_builder_end(&file));
    assert_near(load_text("model file sheet.ply").scene.spheres[0].radius, 1.5 * sqrt(0.5), 1e-6);
}

static void ply_star_polygon_triangulation_preserves_area(void **)
{
    TestRng random = {7};
    for (int vertex_count = 4; vertex_count < 40; vertex_count++) {
        const char *rows = "", *face = format_text("%d", vertex_count);
        double radii[40], step = 2 * M_PI / vertex_count, area = 0.0;
        for (int i = 0; i < vertex_count; i++) {
            radii[i] = rng_uniform(&random, 0.1, 1);
            rows = format_text("%s%.9f 0 %.9f\n", rows, radii[i] * cos(i * step),
                               radii[i] * sin(i * step));
            face = format_text("%s %d", face, i);
        }
        for (int i = 0; i < vertex_count; i++)
            area += 0.5 * radii[i] * radii[(i + 1) % vertex_count] * sin(step);
        write_temp_text("star.ply", format_text(HEADER FACE "%s%s\n", vertex_count, rows, face));
        FlatScene scene = load_text("model file star.ply").scene;
        assert_near(compute_total_area(&scene), area, 1e-5);
    }
}

static void ply_texture_file_comment_produces_warning(void **)
{
    write_temp_text("scan.ply", format_text(HEADER "comment TextureFile scan.png\n" FACE
                                                   "0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n",
                                            3));
    FlatScene scene = load_text("model file scan.ply").scene;
    assert_contains(get_warnings(&scene), "TextureFile");
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ply_colors_of_any_name_and_type_decode_identically),
        cmocka_unit_test(ply_binary_point_cloud_has_colors_and_gapless_radius),
        cmocka_unit_test(ply_large_scan_spacing_counts_each_neighbor_once),
        cmocka_unit_test(ply_star_polygon_triangulation_preserves_area),
        cmocka_unit_test(ply_texture_file_comment_produces_warning),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
