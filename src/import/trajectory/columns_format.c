/* Plain columns: x y z with optional r g b, or as named by a header row. Single frame. */
#include "import/trajectory/layout.h"
#include "import/trajectory/page_release.h"
#include "scene/mesh.h"
#include "util/number.h"

static bool is_comment_marker(char c)
{
    return c == '#' || c == '/' || c == '%';
}

/* Such a cell resembles a comment, but skipping it would drop a particle. */
static bool is_spreadsheet_error(StringView row)
{
    static const char *const errors[] = {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"};
    for (size_t i = 0; i < TR_COUNT_OF(errors); i++)
        if (string_view_starts_with(row, errors[i]))
            return true;
    return false;
}

/* A spreadsheet writes an empty row as its separators. */
static bool has_values(StringView row)
{
    while (!string_view_is_empty(row) &&
           (*row.begin == ',' || *row.begin == ';' || ascii_is_space(*row.begin)))
        row.begin++;
    return !string_view_is_empty(row) &&
           (!is_comment_marker(*row.begin) || is_spreadsheet_error(row));
}

/* Commas mixed with spaces, as in "1,5 2,5 3,5", are decimal commas, which are rejected. */
static char detect_separator(StringView row)
{
    if (string_view_contains(row, ';'))
        return ';';
    if (!string_view_contains(row, ','))
        return 0;
    while (!string_view_is_empty(row)) {
        StringView field = row_read_field(&row, ',');
        string_view_next_token(&field);
        double ignored;
        if (number_parse(string_view_next_token(&field), &ignored))
            return 0;
    }
    return ',';
}

static size_t count_numbers(StringView row)
{
    size_t count = 0;
    for (char separator = detect_separator(row); !string_view_is_empty(row);) {
        StringView field = row_read_field(&row, separator);
        double ignored;
        count += number_parse(string_view_split(&field, ','), &ignored);
    }
    return count;
}

static bool read_column_names(StringView row, FrameLayout *layout)
{
    while (!string_view_is_empty(row) && is_comment_marker(*row.begin))
        row.begin++;
    layout->column_count = layout->group_count = 0;
    for (char separator = detect_separator(row);
         string_view_skip_spaces(&row), !string_view_is_empty(row);)
        layout_append(layout, row_read_field(&row, separator), 1);
    layout->position_columns[0] = layout_find_column(layout, "x", 1);
    layout->position_columns[1] = layout_find_column(layout, "y", 1);
    layout->position_columns[2] = layout_find_column(layout, "z", 1);
    return layout->position_columns[0] != NO_COLUMN && layout->position_columns[1] != NO_COLUMN;
}

/* Leaves `text` before the first data row. `header` stays empty unless it names x and y. */
static bool find_first_row(LineReader *text, StringView *header, StringView *first_row,
                           FrameLayout *layout)
{
    *header = string_view_make("");
    for (LineReader lookahead = *text; line_reader_next_row(&lookahead, first_row);
         *text = lookahead) {
        bool is_comment = !has_values(*first_row);
        bool may_be_header = is_comment || string_view_is_empty(*header) || !has_values(*header);
        if (may_be_header && count_numbers(*first_row) == 0 &&
            read_column_names(*first_row, layout))
            *header = *first_row;
        else if (!is_comment)
            return true;
    }
    return false;
}

bool starts_with_columns(LineReader text)
{
    FrameLayout layout;
    StringView header, first_row;
    if (!find_first_row(&text, &header, &first_row, &layout))
        return false;
    if (has_values(header))
        return true;
    return string_view_contains(string_view_make("0123456789+-.\""), *first_row.begin) &&
           count_numbers(first_row) >= 3;
}

static size_t count_fields(StringView row, char separator)
{
    size_t count = 0;
    for (size_t i = 1; string_view_skip_spaces(&row), !string_view_is_empty(row); i++)
        count = string_view_is_empty(row_read_field(&row, separator)) ? count : i;
    return count;
}

static bool open_frame(LineReader *text, FrameLayout *layout, Error *error)
{
    StringView header, first_row;
    if (!find_first_row(text, &header, &first_row, layout)) {
        error_set(error, "expected rows of x y z, but the file ends");
        return line_reader_locate_error(text, error);
    }
    layout->separator = detect_separator(first_row);
    size_t column_count = count_fields(first_row, layout->separator);
    /* A commented header whose column count does not match the rows is ignored. */
    if (!read_column_names(header, layout) ||
        (!has_values(header) && layout->column_count != column_count)) {
        read_column_names(string_view_make(column_count == 6 ? "x y z r g b" : "x y z"), layout);
        layout->column_count = column_count > 3 ? column_count : 3;
    }
    layout->is_column_count_exact = true;
    layout->element_column = layout_find_column(layout, "element species", 1);
    layout->type_column = layout_find_column(layout, "type", 1);
    layout->is_particle = has_values;

    const char *resident_begin = text->remaining.begin;
    for (LineReader lookahead = *text; line_reader_skip_rows(&lookahead, 1);
         release_consumed_pages(&resident_begin, &lookahead))
        if (layout->row_count++ == MESH_MAX_POINTS)
            return error_set(error, "%s: a file may have at most %d rows", text->path,
                             MESH_MAX_POINTS);
    return true;
}

static bool find_next_frame([[maybe_unused]] LineReader text, bool *has_next,
                            [[maybe_unused]] Error *error)
{
    *has_next = false;
    return true;
}

const ParticleFormat columns_format = {open_frame, find_next_frame, nullptr};
