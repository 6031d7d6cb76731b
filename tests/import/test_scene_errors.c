/* Invalid scenes are rejected with the line number and the expected input. */
#include "load_fixture.h"

typedef struct ErrorCase {
    const char *text, *message;
} ErrorCase;

static void assert_rejected(const ErrorCase *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *message = get_text_error(format_text(GREY "\n%s\ndepth 2\n", cases[i].text));
        assert_contains(message, "scene.txt:3: ");
        assert_contains(message, cases[i].message);
    }
}

static void misspelled_keyword_gets_suggestion(void **)
{
    const ErrorCase cases[] = {
        {"shpere grey center 0 0 0 radius 1", "did you mean \"sphere\"?"},
        {"sphere grey centre 0 0 0 radius 1", "did you mean \"center\"?"},
        {"sphere gray center 0 0 0 radius 1", "did you mean \"grey\"?"},
        {"sphere Grey center 0 0 0 radius 1", "did you mean \"grey\"?"},
        {"material a lambert color 1 1 1", "did you mean \"lambertian\"?"},
        {"sky colour 1 1 1", "did you mean \"color\"?"},
    };
    assert_rejected(cases, TR_COUNT_OF(cases));
    assert_null(strstr(get_text_error("xylophone"), "did you mean"));
}

static void missing_extra_or_duplicate_token_is_reported(void **)
{
    const ErrorCase cases[] = {
        {"size 10", "a number for size, but the line ends"},
        {"size 10 10 10", "expected the line to end"},
        {"sphere", "the name of a material"},
        {"sphere grey center 0 0 radius 1", "a number for center, found \"radius\""},
        {"sphere grey center 0 0 0", "the option radius"},
        {"sphere grey center 0 0 0 radius 1 radius 2", "radius is given twice"},
        {"sphere grey center 0 0 0 radius 1 rotate 30", "an axis"},
        {"material grey dielectric", "already defined on line 1"},
        {"material a lambertian color 1 1 1 fuzz 1", "found \"fuzz\""},
        {"mesh grey file \"open.ply", "closing quote"},
        {"mesh grey file \u201Ca.ply\u201D", "curly"},
        {"mesh grey file absent.ply", "absent.ply: cannot open it"},
        {"mesh grey file model.doc", "unsupported file format .doc"},
    };
    assert_rejected(cases, TR_COUNT_OF(cases));
}

static void number_out_of_range_is_rejected(void **)
{
    const ErrorCase cases[] = {
        {"size 0 10", "from 1 to 65536"},
        {"size 65536 65536", "pixels in all"},
        {"samples 2.5", "an integer"},
        {"samples nan", "an integer"},
        {"depth 65536", "from 1 to 65535"},
        {"depth +-1", "expected a number"},
        {"sky color 1 -1 1", "radiance"},
        {"material a lambertian color 255 128 0", "reflectance from 0 to 1"},
        {"material a metal color 1 1 1 fuzz -1", "for fuzz"},
        {"material a dielectric ior 0", "for ior"},
        {"material a light color 1 1 1e39", "radiance"},
        {"material a light color 1 1 1 sides 3", "from 1 to 2"},
        {"sphere grey center nan 0 0 radius 1", "finite"},
        {"sphere grey center 0 0 0 radius 1e999", "finite"},
        {"sphere grey center 0 0 0 radius 0", "above 0"},
        {"sphere grey center 0 0 0 radius -0.4", "hollow glass"},
        {"sphere grey center 0 0 0 radius 1 scale 0", "scale"},
        {"sphere grey center 0 0 0 radius 1 scale 1e-40", "the radius is"},
        {"sphere grey center 1e10 0 0 radius 1 scale 1e10", "coordinate beyond"},
        {"quad grey corner 0 0 0 u 1e300 0 0 v -1e300 1 0 scale 1e300", "coordinate beyond"},
    };
    assert_rejected(cases, TR_COUNT_OF(cases));
}

static void degenerate_camera_or_shape_is_rejected(void **)
{
    const ErrorCase cases[] = {
        {"camera from 1 2 3 at 1 2 3", "same point"},
        {"camera from 0 5 0 at 0 0 0", "parallel to the view"},
        {"camera from 0 0 5 at 0 0 0 up 0 0 0", "up is zero"},
        {"camera from 0 0 5 at 0 0 0 fov 180", "between 0 and 180"},
        {"camera from 0 0 5 at 0 0 0 defocus -1", "for defocus"},
        {"camera from 0 0 5 at 0 0 0 focus 0", "for focus"},
        {"camera from 0 0 1e39 at 0 0 0", "coordinate beyond"},
        {"quad grey corner 0 0 0 u 0.1 0.2 0.3 v 0.3 0.6 0.9", "no area"},
        {"quad grey corner 0 0 0 u 1 0 0 v 0 0 0", "no area"},
        {"box grey min 0 0 0 max 1 -1 1", "above its min"},
    };
    assert_rejected(cases, TR_COUNT_OF(cases));
}

static void comma_or_non_ascii_number_gets_hint(void **)
{
    const ErrorCase cases[] = {
        {"sky color 0,5 0,5 0,5", "decimal point"},
        {"sky color 1, 1, 1", "no commas"},
        {"sphere grey center \u22121 0 0 radius 1", "typographic minus"},
    };
    assert_rejected(cases, TR_COUNT_OF(cases));
}

static void non_utf8_file_is_rejected(void **)
{
    assert_contains(get_file_error(write_temp_bytes("a.txt", "\xFF\xFE#\0\n\0", 6)), "UTF-16");
    assert_contains(get_file_error(write_temp_bytes("a.txt", "\0#\0\n", 4)), "UTF-16");
    assert_contains(get_file_error(write_temp_text("a.txt", "# title\rdepth 3\r")), "CR alone");
    assert_contains(get_file_error(write_temp_text("a.txt", "")), "empty");
    assert_contains(get_file_error(make_temp_directory()), "found a directory");
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(misspelled_keyword_gets_suggestion),
        cmocka_unit_test(missing_extra_or_duplicate_token_is_reported),
        cmocka_unit_test(number_out_of_range_is_rejected),
        cmocka_unit_test(degenerate_camera_or_shape_is_rejected),
        cmocka_unit_test(comma_or_non_ascii_number_gets_hint),
        cmocka_unit_test(non_utf8_file_is_rejected),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
