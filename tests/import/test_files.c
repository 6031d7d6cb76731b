/* Input files in general: their names, formats, truncation, and the list of sources. */
#include "load_fixture.h"

#include "cli/sigbus_handler.h"
#include "util/mapped_file.h"

#include <stdlib.h>
#include <unistd.h>

#define SPHERE GREY "sphere grey center 0 0 0 radius 1\n"

enum { LARGE_FILE_BYTES = 3 << 20 };

static void sources_with_many_includes_list_every_file(void **)
{
    enum { FILE_COUNT = 400 };
    TextBuilder text, expected;
    text_builder_begin(&text);
    text_builder_begin(&expected);
    fprintf(expected.stream, "%s\n", make_temp_path("main.txt"));
    for (int i = 0; i < FILE_COUNT; i++) {
        const char *name = format_text("%0200d.txt", i);
        fprintf(text.stream, "include %s\n", name);
        fprintf(expected.stream, "%s\n", write_temp_text(name, i == 0 ? SPHERE : "\n"));
    }
    const LoadResult result = load_file(write_temp_text("main.txt", text_builder_end(&text)));
    assert_string_equal(result.source->sources, text_builder_end(&expected));
}

static void unsupported_format_is_named_with_supported_formats(void **)
{
    const char *const paths[] = {write_temp_text("a.cif", "# comment\ndata_1ABC\n"),
                                 write_temp_bytes("a.usdz", "PK\3\4\0", 5),
                                 write_temp_bytes("a.xyz.gz", "\x1f\x8b\x08\0", 4),
                                 write_temp_bytes("binary", "a\nb\0", 4)};
    for (size_t i = 0; i < TR_COUNT_OF(paths); i++) {
        const char *message = get_file_error(paths[i]);
        assert_contains(message, format_text("%s: unsupported file format", paths[i]));
        assert_contains(message, " .glb ");
        assert_contains(message, " .lammpstrj ");
    }
    assert_contains(get_text_error("model file a.usdz\n"), "unsupported file format .usdz");
    assert_contains(get_text_error(GREY "particles grey file a.cif\n"), "file format .cif");
}

static void scene_with_unusual_extension_loads(void **)
{
    assert_int_equal(load_file(write_temp_text("a.v2", "# a\n\n" SPHERE)).info.sphere_count, 1);
    assert_contains(get_file_error(write_temp_text("a.txt", "spere\n")), "expected a statement");
}

static void error_with_control_bytes_is_escaped(void **)
{
    const char *const cases[][2] = {
        {"\033[2J\a\n\177", "\\x1b[2J\\x07\\x0a\\x7f"},
        {"\xc2\x9b \x9b", "\\xc2\\x9b \\x9b"},                   /* C1, encoded and raw */
        {"\xc0\x9b \xe0\x80\x9b", "\\xc0\\x9b \\xe0\\x80\\x9b"}, /* overlong */
        {"\xed\xa0\x80 \xe2\x82", "\\xed\\xa0\\x80 \\xe2\\x82"}, /* surrogate, incomplete */
        {"\u00c5 \u20ac \U0001f600", "\u00c5 \u20ac \U0001f600"}};
    Error error;
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++) {
        error_set(&error, "%s", cases[i][0]);
        assert_string_equal(error.message, cases[i][1]);
    }
    char text[10] = "\1a\2b\3";
    escape_control_bytes(text, sizeof text);
    assert_string_equal(text, "\\x01a\\x02");
}

static ProcessResult render_file(const char *name)
{
    return process_run((ProcessSpec){.argv = ARGV(get_program_path(), "cpu", "--no-window",
                                                  "--size", "8x8", "--samples", "1", "--", name),
                                     .directory = make_temp_path(".")});
}

static void program_output_has_no_control_bytes_from_file_names(void **)
{
    write_temp_text("\033[2J.xyz", "1\n\nC 0 0 0\n1\n");
    const ProcessResult result = render_file("\033[2J.xyz");
    assert_int_equal(result.status, 0);
    assert_contains(result.out, "\\x1b[2J.png");
    assert_contains(result.err, "\\x1b[2J.xyz:4: the last frame is truncated");
    assert_null(strchr(format_text("%s%s", result.out, result.err), '\033'));
}

static void argument_after_double_dash_is_a_file(void **)
{
    write_temp_text("--help", SPHERE);
    assert_int_equal(render_file("--help").status, 0);
    assert_true(file_exists(make_temp_path("--help.png")));
}

static const char *write_large_file()
{
    char *bytes = free_at_exit(malloc(LARGE_FILE_BYTES));
    return write_temp_bytes("large", memset(bytes, 'x', LARGE_FILE_BYTES), LARGE_FILE_BYTES);
}

static void file_truncated_after_map_keeps_its_bytes(void **)
{
    const char *path = write_large_file();
    StringView bytes;
    assert_true(file_map(path, &bytes, &(Error){}));
    assert_int_equal(truncate(path, 0), 0);
    assert_int_equal(bytes.end[-1], 'x');
    file_unmap(bytes);
}

static void file_truncated_after_on_demand_map_reports_error(void **)
{
    const char *path = write_large_file();
    StringView bytes;
    Error error;
    assert_true(file_map_on_demand(path, &bytes, &error));
    assert_true(file_check_size(path, LARGE_FILE_BYTES, &error));
    install_sigbus_handler();
    assert_int_equal(truncate(path, 0), 0);
    assert_int_equal(bytes.end[-1], 0);
    assert_false(file_check_size(path, LARGE_FILE_BYTES, &error));
    assert_contains(error.message, "large: the file was truncated during the load");
    file_unmap(bytes);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sources_with_many_includes_list_every_file),
        cmocka_unit_test(unsupported_format_is_named_with_supported_formats),
        cmocka_unit_test(scene_with_unusual_extension_loads),
        cmocka_unit_test(error_with_control_bytes_is_escaped),
        cmocka_unit_test(program_output_has_no_control_bytes_from_file_names),
        cmocka_unit_test(argument_after_double_dash_is_a_file),
        cmocka_unit_test(file_truncated_after_map_keeps_its_bytes),
        cmocka_unit_test(file_truncated_after_on_demand_map_reports_error),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
