/* The include statement. */
#include "../import/load_fixture.h"

#define SPHERE "sphere grey center 0 0 0  radius 1\n"

static void write_text_in(const char *directory, const char *name, const char *text)
{
    write_file(format_text("%s/%s", directory, name), text, strlen(text));
}

static void paths_resolve_relative_to_containing_file(void **)
{
    const char *directory = make_temp_directory();
    write_text_in(directory, "outer.txt",
                  "include inner.txt\nparticles grey file dots.xyz  radius 1");
    write_text_in(directory, "inner.txt", GREY "object ball\n" SPHERE "end");
    write_text_in(directory, "dots.xyz", "2\n\nC 0 0 0\nC 1 0 0\n");
    write_temp_text("dots.xyz", "1\n\nC 0 0 0\n");
    LoadResult result = load_text(format_text("include \"%s/outer.txt\"\ninstance ball\n"
                                              "particles grey file dots.xyz  radius 1",
                                              directory));
    assert_int_equal(result.info.sphere_count, 2 + 1 + 1);
}

static void include_repeated_or_in_object_succeeds(void **)
{
    write_temp_text("ball.txt", SPHERE);
    LoadResult result = load_text(GREY "include ball.txt\nobject pair\ninclude ball.txt\n"
                                       "include ball.txt\nend\ninstance pair\ninstance pair");
    assert_int_equal(result.info.sphere_count, 5);
}

static void include_error_reports_innermost_location(void **)
{
    write_temp_text("good.txt", "\n\n\n" GREY);
    write_temp_text("bad.txt", "\nsize 0 0\n");
    write_temp_text("open.txt", "\nobject a\n" SPHERE);
    write_temp_text("end.txt", "end\n");
    const char *const cases[][2] = {
        {"\n\n\ninclude bad.txt", "bad.txt:2: expected"},
        {"include good.txt\nsize 0 0", "scene.txt:2: expected"},
        {"\ninclude absent.txt", "scene.txt:2: "},
        {"include good.txt twice", "scene.txt:1: expected the line to end"},
        {GREY "include open.txt\nend", "open.txt:2: the object \"a\" is still open"},
        {GREY "object a\n" SPHERE "include end.txt", "end.txt:1: found end"},
    };
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++)
        assert_contains(get_text_error(cases[i][0]), cases[i][1]);
    assert_null(strstr(get_text_error("include bad.txt"), "scene.txt"));
}

static void include_cycle_via_path_alias_is_rejected(void **)
{
    const char *first = write_temp_text("first.txt", GREY "include second.txt");
    write_temp_text("second.txt", "\n\ninclude ./first.txt");
    assert_contains(get_file_error(first), "second.txt:3: ");
    assert_contains(get_file_error(first), "first.txt includes itself");
}

/* Each level includes the previous one `fanout` times. */
static const char *write_nested_includes(int levels, int fanout, const char *leaf_text)
{
    write_temp_text("level1.txt", leaf_text);
    const char *text = "";
    for (int level = 1; level <= levels; level++) {
        text = "";
        for (int i = 0; i < fanout; i++)
            text = format_text("%sinclude level%d.txt\n", text, level);
        write_temp_text(format_text("level%d.txt", level + 1), text);
    }
    return format_text(GREY "%s", text);
}

static void include_over_limit_is_rejected(void **)
{
    assert_int_equal(load_text(write_nested_includes(16, 1, SPHERE)).info.sphere_count, 1);
    assert_contains(get_text_error(write_nested_includes(17, 1, SPHERE)), "nested at most 16 deep");
    assert_contains(get_text_error(write_nested_includes(15, 10, SPHERE)), "at most 4096 times");
    assert_contains(get_text_error(write_nested_includes(3, 10, format_text("#%100000s", ""))),
                    "at most 16 MiB");
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_resolve_relative_to_containing_file),
        cmocka_unit_test(include_repeated_or_in_object_succeeds),
        cmocka_unit_test(include_error_reports_innermost_location),
        cmocka_unit_test(include_cycle_via_path_alias_is_rejected),
        cmocka_unit_test(include_over_limit_is_rejected),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
