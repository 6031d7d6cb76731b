#include "mesh_queries.h"
#include "square_gltf.h"

#include <locale.h>

#define POSITIONS "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
#define ALL_ATTRIBUTES POSITIONS "vt 0 0\nvt 1 0\nvt 0.25 0.75\nvn 0 0 1\n"

static FlatScene load_obj(const char *text)
{
    write_temp_text("model.obj", text);
    return load_text("model file model.obj").scene;
}

static FlatScene load_mtl(const char *text)
{
    write_temp_text("my materials.mtl", format_text("newmtl it\n%s", text));
    return load_obj("mtllib my materials.mtl\n" ALL_ATTRIBUTES "usemtl it\nf 1/1 2/2 3/3\n");
}

static void obj_negative_indices_are_relative_to_current_line(void **)
{
    FlatScene scene =
        load_obj("vt 9 9\n" ALL_ATTRIBUTES
                 "f -3/-3/-1 -2/-2/-1 -1/-1/-1\nv 5 5 5\nvt 7 7\nvn 1 0 0\nvn 1 0 0\n");
    uint32_t last = scene.triangles[0].vertex[2];
    assert_vector(get_triangle_vertex(&scene, 0, 2), 0, 1, 0, 1e-6);
    assert_true(scene.uvs[last].u == 0.25f && scene.uvs[last].v == 0.75f);
    assert_vector(scene.normals[last], 0, 0, 1, 0);
}

static void obj_face_vertex_formats_load_separately_and_mixed(void **)
{
    static const char *const faces[] = {"f 1 2 3\n", "f 1/1 2/2 3/3\n", "f 1//1 2//1 3//1\n",
                                        "f 1/1/1 2/2/1 3/3/1\n"};
    const char *combined = ALL_ATTRIBUTES;
    for (size_t i = 0; i < TR_COUNT_OF(faces); i++) {
        FlatScene scene = load_obj(format_text(ALL_ATTRIBUTES "%s", faces[i]));
        assert_vector(compute_area_vector(&scene, 0), 0, 0, 0.5, 1e-6);
        assert_int_equal(scene.normals && scene.normals[0].z == 1.0f, i >= 2);
        combined = format_text("%s%s", combined, faces[i]);
    }
    assert_int_equal(load_obj(combined).triangle_count, 4);
}

static void obj_concave_polygon_preserves_area_and_vertices_are_welded(void **)
{
    FlatScene scene =
        load_obj("v 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\nf 1 2 3 4 5 6\n");
    assert_near(compute_total_area(&scene), 3, 1e-5);
    assert_int_equal(load_obj(POSITIONS "f 1 2 3\nf 3 2 1\n").vertex_count, 3);
}

static void obj_number_formats_and_line_endings_parse_in_any_locale(void **)
{
    static const char *const texts[] = {
        "v .5 -.5 +1\r\nv\t1.\t1E-3 0\r\nv 0 1 0\r\nf 1 2 3",
        "v 0.5 -.5 +1\r\nv\t1.\t1E-3 0\r\nv 0 1 0\r\nf 1 2 3",
        "\xEF\xBB\xBFv 0.5 -0.5 1 # 1\n  v 1 0.001 0\nv 0 1 0\nf 1 2 \\\n 3 # face\n"};
    for (size_t i = 0; i < TR_COUNT_OF(texts); i++) {
        FlatScene scene = load_obj(texts[i]);
        assert_vector(get_triangle_vertex(&scene, 0, 0), 0.5, -0.5, 1, 1e-6);
        assert_vector(get_triangle_vertex(&scene, 0, 1), 1, 0.001, 0, 1e-6);
    }
    use_decimal_comma_locale();
    FlatScene scene = load_mtl("Kd .5 0.25 1.");
    setlocale(LC_NUMERIC, "C");
    assert_vector(get_triangle_material(&scene, 0).color, 0.5, 0.25, 1, 0);
}

static void obj_invalid_index_or_short_line_is_rejected_with_line_number(void **)
{
    static const char *const invalid_lines[] = {
        "f 0 1 2", "f 1 2 4",     "f -4 1 2", "f 1/4 2/1 3/1", "f 1//2 2//1 3//1", "f 1/0 2/1 3/1",
        "f 1 2",   "f 1/1 2/2 3", "f",        "v 1 2",         "v 1 2 nan",        "vn 1 x 0"};
    for (size_t i = 0; i < TR_COUNT_OF(invalid_lines); i++)
        assert_contains(
            get_file_error(write_temp_text(
                "bad.obj", format_text(ALL_ATTRIBUTES "f 1 2 3\n%s", invalid_lines[i]))),
            "bad.obj:9: ");
}

static void obj_materials_are_assigned_per_face(void **)
{
    write_temp_text("two.mtl",
                    "newmtl red\nKd 1 0 0\nKs 0 0 0\nnewmtl lamp\nKd 0 0 0\nKe 3 2 1 # warm\n");
    FlatScene scene = load_obj("mtllib two.mtl\n" POSITIONS
                               "usemtl red\nf 1 2 3\nusemtl lamp\nf 1 2 3\nusemtl red\nf 1 2 3\n");
    assert_true(get_triangle_material(&scene, 0).kind == MATERIAL_LAMBERTIAN &&
                get_triangle_material(&scene, 0).params_index == 0);
    assert_vector(get_triangle_material(&scene, 0).color, 1, 0, 0, 0);
    assert_vector(get_triangle_params(&scene, 1).emission, 3, 2, 1, 0);
    assert_int_equal(get_triangle_material(&scene, 1).emitting_sides, 1);
    assert_int_equal(scene.triangles[2].material, scene.triangles[0].material);
    assert_null(get_source(&scene)->warnings);
}

static void mtl_with_bom_or_statements_before_newmtl_loads(void **)
{
    static const char *const prefixes[] = {"\xEF\xBB\xBF", "Ni 2\nmap_Kd -clamp on a.png\n"};
    for (size_t i = 0; i < TR_COUNT_OF(prefixes); i++) {
        write_temp_text("stray.mtl", format_text("%snewmtl red\nKd 1 0 0\n", prefixes[i]));
        FlatScene scene = load_obj("mtllib stray.mtl\n" POSITIONS "usemtl red\nf 1 2 3\n");
        assert_vector(get_triangle_material(&scene, 0).color, 1, 0, 0, 0);
    }
}

static void mtl_specular_mirror_glass_and_dissolve_are_converted(void **)
{
    FlatScene scene = load_mtl("Kd 0.5 0.5 0.5\nKs 0.5 0.5 0.5\nNs 30\nNi 1.25\nd 0.75\n");
    assert_true(get_triangle_material(&scene, 0).kind == MATERIAL_PBR &&
                get_triangle_material(&scene, 0).ior == 1.25f);
    assert_near(get_triangle_params(&scene, 0).roughness, 0.5,
                1e-6); /* roughness^2 = sqrt(2 / (Ns + 2)) */
    assert_near(get_triangle_params(&scene, 0).alpha, 0.75, 0);
    scene = load_mtl("Kd 0 0 0\nKs 0.9 0.9 0.9\nillum 5\n");
    assert_true(get_triangle_params(&scene, 0).metallic == 1.0f &&
                get_triangle_params(&scene, 0).roughness == 0.0f);
    scene = load_mtl("illum 7\nNi 2.5\n");
    assert_true(get_triangle_material(&scene, 0).kind == MATERIAL_DIELECTRIC &&
                get_triangle_material(&scene, 0).ior == 2.5f);
}

static void mtl_texture_path_with_spaces_and_options_loads(void **)
{
    write_quadrant_texture("my map.tga");
    static const char *const maps[] = {"map_Kd my map.tga", "map_Kd my map.tga \r\n",
                                       "map_Kd -clamp on .\\my map.tga\n"};
    for (size_t i = 0; i < TR_COUNT_OF(maps); i++) {
        FlatScene scene = load_mtl(maps[i]);
        assert_string_equal(get_warnings(&scene), "");
        assert_int_equal(
            scene.textures[get_triangle_params(&scene, 0).textures[SLOT_COLOR] - 1].wrap[0],
            i == 2 ? WRAP_CLAMP : WRAP_REPEAT);
        assert_vector(get_triangle_material(&scene, 0).color, 1, 1, 1, 0);
    }
}

static void mtl_map_scale_and_offset_accept_one_to_three_numbers(void **)
{
    write_quadrant_texture("my map.tga");
    static const struct {
        const char *options;
        double scale_v, offset_v;
    } cases[] = {{"-s 2 3 1 -o 0.25 -0.5 0", 3, -0.5},
                 {"-o .25 -.5 -s 2 3", 3, -0.5},
                 {"-o 0.25 -clamp off -s 2", 1, 0}};
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++) {
        FlatScene scene =
            load_mtl(format_text("map_Kd %s my map.tga\r\nKd 1 0 0\nmap_d my map.tga\n"
                                 "newmtl other\nmap_Kd -s 9 9 9 my map.tga\n",
                                 cases[i].options));
        assert_string_equal(get_warnings(&scene), "");
        assert_vector(get_triangle_material(&scene, 0).color, 1, 0, 0, 0);
        const Texture *color =
            &scene.textures[get_triangle_params(&scene, 0).textures[SLOT_COLOR] - 1];
        assert_vector(color->u_transform, 2, 0, 0.25, 0);
        assert_vector(color->v_transform, 0, cases[i].scale_v, cases[i].offset_v, 0);
        assert_vector(
            scene.textures[get_triangle_params(&scene, 0).textures[SLOT_ALPHA] - 1].u_transform, 1,
            0, 0, 0);
    }
    FlatScene scene = load_mtl("norm -mm 0 2 -bm 0.5 my map.tga\n");
    assert_near(get_triangle_params(&scene, 0).normal_strength, 0.5, 0);
    assert_contains(get_warnings(&scene), "option -mm is ignored");
}

static void obj_undefined_material_produces_warning(void **)
{
    write_temp_text("one.mtl", "newmtl dark red \r\nKd 0.5 0 0\r\n");
    FlatScene scene =
        load_obj("mtllib one.mtl\n" POSITIONS "usemtl dark red\nf 1 2 3\nusemtl blue\nf 1 2 3\n");
    assert_contains(get_warnings(&scene), "no material library defines \"blue\"");
    assert_null(strstr(get_warnings(&scene), "dark red"));
    assert_null(load_text(GREY "mesh grey file model.obj").source->warnings);
    scene = load_obj(POSITIONS "usemtl blue\nf 1 2 3\n");
    assert_contains(get_warnings(&scene), "no material library defines \"blue\"");
}

static void obj_missing_files_and_unsupported_features_produce_warnings(void **)
{
    FlatScene scene = load_mtl("map_Kd lost map.png\n");
    assert_contains(get_warnings(&scene), "lost map.png");
    scene = load_obj("mtllib lost.mtl\n" POSITIONS "usemtl it\nf 1 2 3\nl 1 2\n");
    assert_contains(get_warnings(&scene), "lost.mtl");
    assert_contains(get_warnings(&scene), "lines and points");
}

static void obj_corrupted_file_loads_valid_scene_or_fails(void **)
{
    static const char text[] = ALL_ATTRIBUTES "f 1/1/1 2/2/1 3/3/1\nf -1 -2 -3\n";
    assert_mutations_handled("damaged.obj", text, sizeof text - 1);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(obj_negative_indices_are_relative_to_current_line),
        cmocka_unit_test(obj_face_vertex_formats_load_separately_and_mixed),
        cmocka_unit_test(obj_concave_polygon_preserves_area_and_vertices_are_welded),
        cmocka_unit_test(obj_number_formats_and_line_endings_parse_in_any_locale),
        cmocka_unit_test(obj_invalid_index_or_short_line_is_rejected_with_line_number),
        cmocka_unit_test(obj_materials_are_assigned_per_face),
        cmocka_unit_test(mtl_with_bom_or_statements_before_newmtl_loads),
        cmocka_unit_test(mtl_specular_mirror_glass_and_dissolve_are_converted),
        cmocka_unit_test(mtl_texture_path_with_spaces_and_options_loads),
        cmocka_unit_test(mtl_map_scale_and_offset_accept_one_to_three_numbers),
        cmocka_unit_test(obj_undefined_material_produces_warning),
        cmocka_unit_test(obj_missing_files_and_unsupported_features_produce_warnings),
        cmocka_unit_test(obj_corrupted_file_loads_valid_scene_or_fails),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
