/* Loading and validation of objects, instances and media. */
#include "../import/load_fixture.h"
#include "../render/scene_fixtures.h"

#define SPHERE "sphere grey center 0 0 0  radius 1"
#define LIGHT "material lamp light color 1 1 1\n"
#define MEDIUM "material fog medium color 1 1 1  density 1\n"

static const char *repeat_statement(const char *line, int count)
{
    TextBuilder text;
    text_builder_begin(&text);
    for (int i = 0; i < count; i++)
        fprintf(text.stream, "%s  translate %d 0 0\n", line, i);
    return text_builder_end(&text);
}

/* Object o0 is a sphere, and each later object is `fanout` instances of the previous one. */
static const char *make_nested_objects(int levels, int fanout)
{
    const char *text = GREY "object o0\n" SPHERE "\nend\n";
    for (int i = 1; i <= levels; i++)
        text = format_text("%sobject o%d\n%send\n", text, i,
                           repeat_statement(format_text("instance o%d", i - 1), fanout));
    return format_text("%sinstance o%d", text, levels);
}

static void instanced_mesh_is_stored_once(void **)
{
    write_sphere_mesh("ball.ply", 10, true);
    LoadResult result = load_text(format_text(GREY "object tree\nmesh grey file ball.ply\nend\n%s",
                                              repeat_statement("instance tree", 10000)));
    assert_int_equal(result.scene.triangle_count, 360);
    assert_int_equal(result.scene.instance_count, 10000);
    assert_int_equal(result.info.triangle_count, 3600000);
    assert_bounds(&result.info, (Vec3d){-1, -1, -1}, (Vec3d){10000, 1, 1});
}

static void nested_objects_compose_transforms(void **)
{
    LoadResult nested =
        load_text(GREY "object inner\n" SPHERE "\nend\n"
                       "object outer\ninstance inner  scale 2  translate 5 0 0\nend\n"
                       "instance outer  rotate z 90  scale 3  translate 0 0 1");
    assert_bounds(&nested.info, (Vec3d){-6, 9, -5}, (Vec3d){6, 21, 7});
    LoadResult expanded = load_text(make_nested_objects(3, 10));
    assert_int_equal(expanded.scene.instance_count, 1000);
    assert_int_equal(expanded.scene.sphere_count, 1);
}

static void unused_object_is_removed(void **)
{
    LoadResult result = load_text(GREY "object unused\n" SPHERE "\nend\n" SPHERE);
    assert_int_equal(result.scene.sphere_count, 1);
    assert_int_equal(result.scene.prototype_count, 0);
}

static void emitters_are_copied_out_of_instances(void **)
{
    LoadResult result =
        load_text(format_text(GREY LIGHT "object post\n" SPHERE "\n"
                                         "sphere lamp center 0 2 0  radius 1\nend\n%s",
                              repeat_statement("instance post", 5)));
    assert_int_equal(result.scene.prototype_count, 1);
    assert_int_equal(result.scene.prototypes[0].count[SHAPE_SPHERE], 1);
    assert_int_equal(result.scene.sphere_count, 1 + 5);
    assert_int_equal(result.info.sphere_count, 10);
    assert_null(result.source->warnings);
}

static void instanced_emitters_produce_warning(void **)
{
    assert_contains(
        load_text(LIGHT "sphere lamp center 0 0 0  radius 1  move 1 0 0").source->warnings,
        "lights that move are not sampled");
    write_sphere_mesh("ball.ply", 30, false);
    LoadResult result = load_text(format_text(LIGHT "object bulb\nmesh lamp file ball.ply\nend\n%s",
                                              repeat_statement("instance bulb", 1000)));
    assert_contains(result.source->warnings, "past the first million");
    assert_between(result.scene.triangle_count, 1000000, 1100000);
    assert_int_equal(result.info.triangle_count, 1000 * 3480);
}

static void invalid_statement_reports_line(void **)
{
    const char *const cases[][2] = {
        {"object a\n" SPHERE "\n\n", "scene.txt:3: the object \"a\" is still open"},
        {"object a\nend", "scene.txt:4: expected a shape"},
        {"end", "scene.txt:3: found end, but no object"},
        {"object a\nobject b", "scene.txt:4: expected end before another object"},
        {"object a\ninstance a", "scene.txt:4: expected the name of an object defined"},
        {"object tree\n" SPHERE "\nend\ninstance tre", "did you mean \"tree\""},
        {"object a\n" SPHERE "\nend\nobject a", "scene.txt:6: the object \"a\" is already defined"},
        {"object a\nsky color 1 1 1", "scene.txt:4: sky is not allowed in an object"},
        {"box fog min 0 0 0  max 1 0 1", "scene.txt:3: expected the box's max"},
        {"flock grey count 10  move 1 0 0",
         "scene.txt:3: a simulation cannot have the move option"},
        {SPHERE "  move 1e30 0 0", "scene.txt:3: the shape has a coordinate beyond"},
        {"cylinder grey from 1 1 1  to 1 1 1  radius 1", "scene.txt:3: the cylinder's length"},
        {"object a\n" SPHERE "  scale 1e-15\nend\ninstance a  scale 1e-15",
         "scene.txt:6: the instance's size"},
    };
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++)
        assert_contains(get_text_error(format_text(GREY MEDIUM "%s", cases[i][0])), cases[i][1]);
}

static void limits_are_checked_before_expansion(void **)
{
    assert_contains(get_text_error(make_nested_objects(20, 10)), "at most 16777216 instances");
    assert_int_equal(load_text(make_nested_objects(31, 1)).scene.instance_count, 1);
    assert_contains(get_text_error(make_nested_objects(32, 1)), "nested at most 32 deep");
}

static void media_beyond_volume_limit_become_boundaries(void **)
{
    const FlatScene scene =
        load_text(
            format_text(MEDIUM "%s", repeat_statement("sphere fog center 0 0 0  radius 1", 65)))
            .scene;
    assert_int_equal(scene.volume_count, SCENE_MAX_VOLUMES);
    assert_int_equal(scene.sphere_count, 1);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(instanced_mesh_is_stored_once),
        cmocka_unit_test(nested_objects_compose_transforms),
        cmocka_unit_test(unused_object_is_removed),
        cmocka_unit_test(emitters_are_copied_out_of_instances),
        cmocka_unit_test(instanced_emitters_produce_warning),
        cmocka_unit_test(invalid_statement_reports_line),
        cmocka_unit_test(limits_are_checked_before_expansion),
        cmocka_unit_test(media_beyond_volume_limit_become_boundaries),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
