#include "import/trajectory/layout.h"

#include "util/number.h"

#include <stdio.h>

enum { MIN_ROW_BYTES = sizeof "0 0" - 1, MAX_LISTED_NAMES = 24 };

bool layout_read(FrameLayout *layout, const ParticleFormat *format, LineReader *text, Error *error)
{
    *layout =
        (FrameLayout){.element_column = NO_COLUMN, .type_column = NO_COLUMN, .cell = layout->cell};
    if (!format->open_frame(text, layout, error))
        return false;
    if (layout->is_particle ||
        layout->row_count <= string_view_length(text->remaining) / MIN_ROW_BYTES)
        return true;
    error_set(error, "expected %u rows, but only %zu bytes follow; is the file truncated?",
              layout->row_count, string_view_length(text->remaining));
    line_reader_locate_error(text, error);
    line_reader_skip_rows(text, SIZE_MAX);
    return false;
}

void layout_append(FrameLayout *layout, StringView name, size_t width)
{
    if (layout->group_count < LAYOUT_MAX_NAMES)
        layout->groups[layout->group_count++] = (ColumnGroup){name, layout->column_count, width};
    layout->column_count += width;
}

static bool are_names_equal(StringView a, StringView b)
{
    if (string_view_length(a) != string_view_length(b))
        return false;
    for (size_t i = 0; i < string_view_length(a); i++)
        if (ascii_to_lower(a.begin[i]) != ascii_to_lower(b.begin[i]))
            return false;
    return true;
}

/* A `width` of 0 matches any width. */
static const ColumnGroup *find_group(const FrameLayout *layout, StringView name, size_t width)
{
    for (size_t i = 0; i < layout->group_count; i++)
        if (are_names_equal(layout->groups[i].name, name) &&
            (width == 0 || layout->groups[i].width == width))
            return &layout->groups[i];
    return nullptr;
}

size_t layout_find_column(const FrameLayout *layout, const char *keywords, size_t width)
{
    for (StringView rest = string_view_make(keywords); !string_view_is_empty(rest);) {
        const ColumnGroup *group = find_group(layout, string_view_next_token(&rest), width);
        if (group)
            return group->first;
    }
    return NO_COLUMN;
}

static bool select_component(const FrameLayout *layout, StringView name, ColumnSet *set)
{
    const ColumnGroup *vector = find_group(layout, string_view_split(&name, '.'), 0);
    double position = 0.0;
    if (!number_parse(name, &position) && string_view_length(name) == 1)
        position = ascii_to_lower(*name.begin) - 'x' + 1;
    if (!vector || !(position >= 1.0 && position <= (double)vector->width))
        return false;
    *set = (ColumnSet){1, {vector->first + (size_t)position - 1}};
    return true;
}

static bool select_axes(const FrameLayout *layout, StringView name, ColumnSet *set)
{
    set->count = 0;
    for (const char *axis = "xyz"; *axis; axis++) {
        char axis_name[MAX_PRINTED_LENGTH + 2];
        snprintf(axis_name, sizeof axis_name, "%.*s%c", STRING_VIEW_ARGS(name), *axis);
        const ColumnGroup *group = find_group(layout, string_view_make(axis_name), 1);
        if (group)
            set->columns[set->count++] = group->first;
    }
    return set->count >= 2;
}

bool layout_select_columns(const FrameLayout *layout, StringView name, ColumnSet *set, Error *error)
{
    const ColumnGroup *group = find_group(layout, name, 0);
    if (group && group->width > COLUMNS_MAX_WIDTH)
        return error_set(error, "%.*s has %zu components; choose one, such as %.*s.1",
                         STRING_VIEW_ARGS(name), group->width, STRING_VIEW_ARGS(name));
    if (group) {
        for (set->count = 0; set->count < group->width; set->count++)
            set->columns[set->count] = group->first + set->count;
        return true;
    }
    if (select_component(layout, name, set) || select_axes(layout, name, set))
        return true;
    double position = 0.0;
    if (number_parse(name, &position) && position >= 1.0 &&
        position <= (double)layout->column_count) {
        *set = (ColumnSet){1, {(size_t)position - 1}};
        return true;
    }
    error_set(error, "there is no column \"%.*s\"; expected a number up to %zu",
              STRING_VIEW_ARGS(name), layout->column_count);
    for (size_t i = 0; i < layout->group_count && i < MAX_LISTED_NAMES; i++)
        error_set(error, "%s%s %.*s", error->message, i == 0 ? " or one of" : ",",
                  STRING_VIEW_ARGS(layout->groups[i].name));
    return false;
}

StringView row_read_field(StringView *row, char separator)
{
    while (row->begin < row->end && *row->begin != separator && ascii_is_space(*row->begin))
        row->begin++;
    if (row->begin < row->end && *row->begin == '"') {
        row->begin++;
        StringView quoted = string_view_split(row, '"');
        if (separator)
            string_view_split(row, separator);
        return quoted;
    }
    if (!separator)
        return string_view_next_token(row);
    StringView field = string_view_split(row, separator);
    while (field.end > field.begin && ascii_is_space(field.end[-1]))
        field.end--;
    return field;
}
