#include "output/output_readers.h"
#include "util/csv.h"

#include <locale.h>
#include <pthread.h>
#include <string.h>

static bool append_test_row(const char *path, const char *scene, Error *error)
{
    const CsvField row[] = {{"scene", CSV_TEXT, .text = scene},
                            {"rays", CSV_INTEGER, .integer = 12345678901},
                            {"render_s", CSV_DECIMAL, .decimal = 1.0625}};
    return csv_append(path, row, 3, error);
}

/* Appends one row to a file that contains `existing`, and returns the added text. */
static const char *get_appended_text(const char *existing, const char *scene)
{
    const char *path = write_temp_text("table.csv", existing);
    Error error;
    if (!append_test_row(path, scene, &error))
        fail_test("%s", error.message);
    const char *actual = read_file(path, nullptr);
    assert_true(strncmp(actual, existing, strlen(existing)) == 0);
    return actual + strlen(existing);
}

static void csv_append_to_empty_file_writes_header(void **)
{
    const char *expected = "scene,rays,render_s\na.txt,12345678901,1.062500\n";
    assert_string_equal(get_appended_text("", "a.txt"), expected);
    assert_string_equal(get_appended_text("\xEF\xBB\xBF", "a.txt"), expected);
}

static void csv_append_follows_existing_column_order(void **)
{
    assert_string_equal(get_appended_text("render_s,\"my, notes\",scene\n", "a.txt"),
                        "1.062500,,a.txt\n");
    assert_string_equal(get_appended_text("\"Scene\", Rays\n", "a.txt"), "a.txt,12345678901\n");
}

static void csv_append_matches_existing_dialect(void **)
{
    const char *const cases[][2] = {
        {"\xEF\xBB\xBFscene,render_s\r\nb,2.5\r\n", "a,1.062500\r\n"},
        {"scene,render_s\r\nb,2.5", "\r\na,1.062500\r\n"},
        {"scene,render_s", "\na,1.062500\n"},
        {"scene,render_s\rb,2.5\r", "a,1.062500\r"},
        {"scene\trender_s\n", "a\t1.062500\n"},
        {"scene;render_s\nb,c;2.5\n", "a;1.062500\n"},
        {"scene;render_s\n\"b;\n.txt\";2\nb.txt;2,5\n", "a;1,062500\n"},
        {"scene,render_s\nb.txt,\"2,5\"\n", "a,\"1,062500\"\n"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_string_equal(get_appended_text(cases[i][0], "a"), cases[i][1]);
}

static void csv_append_escapes_text_fields(void **)
{
    const char *const cases[][2] = {
        {"a,b.txt", "\"a,b.txt\""},
        {"a\"b\n.txt", "\"a\"\"b\n.txt\""},
        {"=1+1.txt", "'=1+1.txt"},
        {"+a", "'+a"},
        {"-a", "'-a"},
        {"@a;b", "\"'@a;b\""},
        {"007", "'007"},
        {"4hhb.pdb", "4hhb.pdb"},
        {"café.txt", "café.txt"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_string_equal(get_appended_text("scene,notes\n", cases[i][0]),
                            format_text("%s,\n", cases[i][1]));
}

static void assert_rejected_and_unchanged(const char *bytes, size_t size, const char *reason)
{
    const char *path = write_temp_bytes("foreign.csv", bytes, size);
    Error error;
    assert_false(append_test_row(path, "a", &error));
    assert_contains(error.message, reason);
    size_t actual_size = 0;
    assert_memory_equal(read_file(path, &actual_size), bytes, size);
    assert_int_equal(actual_size, size);
}

static void csv_append_to_unrelated_file_fails_without_modifying_it(void **)
{
    assert_rejected_and_unchanged("name,rays\nb,1\n", 14, "'scene' column");
    assert_rejected_and_unchanged("scene|rays\n", 11, "'scene' column");
    assert_rejected_and_unchanged("\xFF\xFEs\0c\0", 6, "UTF-16");
    assert_rejected_and_unchanged("\0s\0c", 4, "UTF-8");
}

static void csv_append_on_full_disk_leaves_no_partial_row(void **)
{
    const char *path = write_temp_text("full.csv", "scene,rays\n");
    Error error;
    limit_file_size(16);
    bool ok = append_test_row(path, "a.txt", &error);
    limit_file_size(0);
    assert_false(ok);
    assert_string_equal(read_file(path, nullptr), "scene,rays\n");
}

static void csv_append_in_decimal_comma_locale_writes_periods(void **)
{
    use_decimal_comma_locale();
    const char *row = get_appended_text("scene,render_s\n", "a");
    setlocale(LC_NUMERIC, "C");
    assert_string_equal(row, "a,1.062500\n");
}

enum { WRITER_COUNT = 8, ROWS_PER_WRITER = 50 };

static void *append_rows(void *path)
{
    Error error;
    for (int i = 0; i < ROWS_PER_WRITER; i++)
        append_test_row(path, "a.txt", &error);
    return nullptr;
}

static void csv_concurrent_appends_write_one_header_and_complete_rows(void **)
{
    const char *path = make_temp_path("shared.csv");
    pthread_t writers[WRITER_COUNT];
    for (int i = 0; i < WRITER_COUNT; i++)
        assert_int_equal(pthread_create(&writers[i], nullptr, append_rows, (void *)path), 0);
    for (int i = 0; i < WRITER_COUNT; i++)
        pthread_join(writers[i], nullptr);
    const char *expected = "scene,rays,render_s\n";
    for (int i = 0; i < WRITER_COUNT * ROWS_PER_WRITER; i++)
        expected = format_text("%sa.txt,12345678901,1.062500\n", expected);
    assert_string_equal(read_file(path, nullptr), expected);
}

static void csv_write_row_writes_one_header_and_preserves_small_floats(void **)
{
    const CsvField row[] = {{"name", CSV_TEXT, .text = "a,b"},
                            {"drift", CSV_FLOAT, .real = -0x1p-24f}};
    TextBuilder table;
    text_builder_begin(&table);
    csv_write_row(table.stream, row, 2, true);
    csv_write_row(table.stream, row, 2, false);
    assert_string_equal(text_builder_end(&table),
                        "name,drift\n\"a,b\",-5.96046448e-08\n\"a,b\",-5.96046448e-08\n");
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(csv_append_to_empty_file_writes_header),
        cmocka_unit_test(csv_append_follows_existing_column_order),
        cmocka_unit_test(csv_append_matches_existing_dialect),
        cmocka_unit_test(csv_append_escapes_text_fields),
        cmocka_unit_test(csv_append_to_unrelated_file_fails_without_modifying_it),
        cmocka_unit_test(csv_append_on_full_disk_leaves_no_partial_row),
        cmocka_unit_test(csv_append_in_decimal_comma_locale_writes_periods),
        cmocka_unit_test(csv_concurrent_appends_write_one_header_and_complete_rows),
        cmocka_unit_test(csv_write_row_writes_one_header_and_preserves_small_floats),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
