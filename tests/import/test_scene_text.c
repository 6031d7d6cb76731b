/* Statement semantics, independent of formatting and encoding. */
#include "load_fixture.h"

#include <locale.h>

static const char reference_text[] = "size 64 48\n"
                                     "samples 1000\n"
                                     "camera from 0 1 5 at 0 0 0 fov 20.5\n"
                                     "material m metal color 0.5 0.25 1 fuzz 0.001\n"
                                     "sphere m center -0.5 1 1 radius 0.5 rotate y 30\n";

static void assert_matches_reference(const char *text)
{
    LoadResult expected = load_text(reference_text),
               actual = load_file(write_temp_text("saved.txt", text));
    assert_same_scene(&actual.scene, &expected.scene);
}

static void omitted_settings_use_defaults(void **)
{
    LoadResult result = load_text("camera from 0 3 4 at 0 0 0");
    const FlatScene *scene = &result.scene;
    assert_true(get_source(scene)->width == 1280 && get_source(scene)->height == 720 &&
                get_source(scene)->samples == 30 && scene->max_depth == SCENE_MAX_DEPTH);
    assert_vector(scene->sky.bottom, 1, 1, 1, 0);
    assert_vector(scene->sky.top, 0.5, 0.7, 1, 1e-7);
    assert_near(scene->view.focus_distance, 5, 0);
    assert_near(scene->view.defocus_angle, 0, 0);
    assert_vector(scene->view.forward, 0, -0.6, -0.8, 1e-7);
    assert_vector(scene->view.up, 0, 0.8, -0.6, 1e-7);
    assert_false(result.info.has_bounds);
    assert_int_equal(result.info.frame_count, 1);
}

static void repeated_setting_uses_last_value(void **)
{
    FlatScene scene = load_text("size 7 9\nsamples 1\nsamples 3\ndepth 4\nsky color 2 3 4\n"
                                "camera focus 10 defocus 0.5 up 2 0 0 fov 20 at 0 0 -1 from 0 0 0")
                          .scene;
    assert_true(get_source(&scene)->width == 7 && get_source(&scene)->height == 9 &&
                get_source(&scene)->samples == 3 && scene.max_depth == 4);
    assert_vector(scene.sky.bottom, 2, 3, 4, 0);
    assert_vector(scene.sky.top, 2, 3, 4, 0);
    assert_vector(scene.view.up, 1, 0, 0, 0);
    assert_true(scene.view.fov == 20.0f && scene.view.defocus_angle == 0.5f &&
                scene.view.focus_distance == 10.0f);
}

static void material_statement_sets_kind_and_options(void **)
{
    const Material *m = load_text(GREY "material a metal fuzz 0.25 color 1 0.5 0\n"
                                       "material b metal color 1 1 1\n"
                                       "material c dielectric ior 1.25\n"
                                       "material d light color 15 14 13\n"
                                       "material e light color 1 1 1 sides 1\n")
                            .scene.materials;
    assert_true(m[0].kind == MATERIAL_LAMBERTIAN && m[0].color.x == 0.5f);
    assert_true(m[1].kind == MATERIAL_METAL && m[1].fuzz == 0.25f && m[2].fuzz == 0.0f);
    assert_true(m[3].kind == MATERIAL_DIELECTRIC && m[3].ior == 1.25f);
    assert_vector(m[3].color, 1, 1, 1, 0);
    assert_true(m[4].kind == MATERIAL_LIGHT && m[4].emitting_sides == 2 &&
                m[5].emitting_sides == 1);
    assert_vector(m[4].color, 15, 14, 13, 0);
}

static void scene_with_bom_crlf_and_mixed_case_loads_same(void **)
{
    assert_matches_reference("\xEF\xBB\xBF"
                             "SIZE\t64\t48 \r\n\r\n  # a comment, with \"quotes\r\n"
                             "Samples 1000#no space\r\n"
                             "\tCAMERA From 0 1 5 AT 0 0 0 Fov 20.5\r\n"
                             "MATERIAL m METAL COLOR 0.5 0.25 1 FUZZ 0.001\r\n"
                             "Sphere \"m\" Center -0.5 1 1 RADIUS 0.5 ROTATE Y 30");
}

static void equivalent_number_formats_load_same(void **)
{
    assert_matches_reference(
        "size +64 48.0\nsamples 1e3\n"
        "camera from 0 +1 5. at 0 0.0 0e0 fov 2.05E+01\n"
        "material m metal color .5 +.25 001 fuzz 1E-3\n"
        "sphere m center -.5 1. 1.000000000000000000000 radius 5e-1 rotate y 30");
}

static void scene_in_decimal_comma_locale_loads_same(void **)
{
    LoadResult expected = load_text(reference_text);
    use_decimal_comma_locale();
    LoadResult actual = load_text(reference_text);
    setlocale(LC_NUMERIC, "C");
    assert_same_scene(&actual.scene, &expected.scene);
}

static void quoted_path_resolves_relative_to_scene(void **)
{
    const char *absolute = write_temp_text("caf\u00E9 #1.XYZ", "1\n\nC 1 2 3\n");
    LoadResult result =
        load_text(format_text(GREY "particles grey file \"caf\u00E9 #1.XYZ\" radius 1\n"
                                   "particles grey radius 1 file \"%s\"\n",
                              absolute));
    assert_int_equal(result.info.sphere_count, 2);
}

static void material_lookup_with_many_names_succeeds(void **)
{
    enum { COUNT = 100000 };
    TextBuilder builder;
    text_builder_begin(&builder);
    FILE *file = builder.stream;
    for (int i = 0; i < COUNT; i++)
        fprintf(file, "material m%d dielectric\n", i);
    for (int i = 0; i < COUNT; i++)
        fprintf(file, "sphere m%d center %d 0 0 radius 1\n", COUNT - 1 - i, i);
    FlatScene scene = load_text(text_builder_end(&builder)).scene;
    assert_int_equal(scene.sphere_count, COUNT);
    for (int i = 0; i < COUNT; i++)
        assert_int_equal(scene.sphere_materials[i], COUNT - 1 - i);
}

static void mutated_scene_is_valid_or_rejected(void **)
{
    assert_mutations_handled("damaged.txt", reference_text, sizeof reference_text - 1);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(omitted_settings_use_defaults),
        cmocka_unit_test(repeated_setting_uses_last_value),
        cmocka_unit_test(material_statement_sets_kind_and_options),
        cmocka_unit_test(scene_with_bom_crlf_and_mixed_case_loads_same),
        cmocka_unit_test(equivalent_number_formats_load_same),
        cmocka_unit_test(scene_in_decimal_comma_locale_loads_same),
        cmocka_unit_test(quoted_path_resolves_relative_to_scene),
        cmocka_unit_test(material_lookup_with_many_names_succeeds),
        cmocka_unit_test(mutated_scene_is_valid_or_rejected),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
