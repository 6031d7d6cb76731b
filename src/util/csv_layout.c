#include "util/csv_layout.h"

#include "util/string_view.h"

#include <assert.h>
#include <string.h>
#include <strings.h>

typedef struct CsvCell {
    const char *text; /* without surrounding quotes and spaces */
    size_t length;
    bool ends_row;
} CsvCell;

/* Advances `cursor` past the cell and the following separator or line endings. */
static CsvCell read_cell(const char **cursor, char separator)
{
    const char *start = *cursor, *end = start;
    for (bool quoted = false; *end && (quoted || !(*end == separator || strchr("\r\n", *end)));)
        quoted ^= *end++ == '"';
    bool ends_row = *end != separator;
    *cursor = end + (ends_row ? strspn(end, "\r\n") : 1);
    while (start < end && strchr(" \"", *start))
        start++;
    while (start < end && strchr(" \"", end[-1]))
        end--;
    return (CsvCell){start, (size_t)(end - start), ends_row};
}

static const CsvField *find_field(CsvCell name, const CsvField *fields, size_t field_count)
{
    for (size_t i = 0; i < field_count; i++)
        if (strlen(fields[i].column) == name.length &&
            strncasecmp(fields[i].column, name.text, name.length) == 0)
            return &fields[i];
    return nullptr;
}

/* True if the header, split at `layout->separator`, belongs to a table of `fields`. */
static bool read_header(CsvLayout *layout, const char **cursor, const CsvField *fields,
                        size_t field_count)
{
    bool has_first_field = false;
    for (layout->column_count = 0; layout->column_count < CSV_MAX_COLUMNS;) {
        CsvCell name = read_cell(cursor, layout->separator);
        const CsvField *field = find_field(name, fields, field_count);
        layout->columns[layout->column_count++] = field;
        has_first_field |= field == fields;
        if (name.ends_row)
            return has_first_field && layout->column_count > 1;
    }
    return false;
}

/* A spreadsheet that uses decimal commas would read a period as a thousands separator or a date. */
static char find_decimal_mark(const CsvLayout *layout, const char *rows)
{
    for (size_t column = 0; *rows;) {
        CsvCell value = read_cell(&rows, layout->separator);
        const CsvField *field = column < layout->column_count ? layout->columns[column] : nullptr;
        for (size_t i = value.length; field && field->kind == CSV_DECIMAL && i-- > 0;)
            if (strchr(".,", value.text[i]))
                return value.text[i];
        column = value.ends_row ? 0 : column + 1;
    }
    return '.';
}

static const char *find_line_end(const char *text)
{
    const char *end = text + strcspn(text, "\r\n");
    if (end[0] != '\r')
        return "\n";
    return end[1] == '\n' ? "\r\n" : "\r";
}

static bool skip_prefix(const char **text, const char *prefix)
{
    bool has_prefix = strncmp(*text, prefix, strlen(prefix)) == 0;
    *text += has_prefix ? strlen(prefix) : 0;
    return has_prefix;
}

bool csv_layout_read(CsvLayout *layout, const char *text, const CsvField *fields,
                     size_t field_count, Error *error)
{
    assert(field_count <= CSV_MAX_COLUMNS);
    if (skip_prefix(&text, "\xFF\xFE") || skip_prefix(&text, "\xFE\xFF"))
        return error_set(error, "it is UTF-16; save it as UTF-8");
    text = string_view_strip_bom(string_view_make(text)).begin;
    *layout = (CsvLayout){.separator = ',', .decimal_mark = '.', .line_end = find_line_end(text)};
    text += strspn(text, "\r\n");
    layout->has_header = *text != '\0';
    if (!layout->has_header) {
        for (size_t i = 0; i < field_count; i++)
            layout->columns[layout->column_count++] = &fields[i];
        return true;
    }
    for (const char *separator = ",;\t"; *separator; separator++) {
        const char *cursor = text;
        layout->separator = *separator;
        if (read_header(layout, &cursor, fields, field_count)) {
            layout->decimal_mark = find_decimal_mark(layout, cursor);
            return true;
        }
    }
    return error_set(error, "its first line is not a header with a '%s' column", fields[0].column);
}
