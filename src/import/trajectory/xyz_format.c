/* XYZ and extended XYZ: each frame has a count, a comment line and one row per particle. */
#include "import/trajectory/layout.h"
#include "scene/mesh.h"
#include "util/number.h"

enum { MAX_PROPERTY_COLUMNS = 1 << 16 };

/* Text may follow the count, but a second number means that this is a particle row. */
static bool read_count(StringView row, uint32_t *count, Error *error)
{
    StringView rest = row;
    StringView first = string_view_next_token(&rest);
    double ignored;
    if (number_parse(string_view_next_token(&rest), &ignored))
        return error_set(error,
                         "expected a line with only the number of points in the frame, found a row "
                         "of values; is a count missing or too small?");
    return number_read_integer(first, "the count of points", 0, MESH_MAX_POINTS, count, error);
}

/* Reads a key or a value of the comment line's key=value pairs. */
static StringView read_comment_token(StringView *rest)
{
    string_view_skip_spaces(rest);
    if (string_view_starts_with(*rest, "\"")) {
        rest->begin++;
        return string_view_split(rest, '"');
    }
    StringView token = {rest->begin, rest->begin};
    while (token.end < rest->end && !ascii_is_space(*token.end) && *token.end != '=')
        token.end++;
    rest->begin = token.end;
    return token;
}

static bool find_comment_value(StringView comment, const char *target_key, StringView *value)
{
    while (!string_view_is_empty(comment)) {
        StringView key = read_comment_token(&comment);
        string_view_skip_spaces(&comment);
        if (!string_view_starts_with(comment, "="))
            continue;
        comment.begin++;
        StringView token = read_comment_token(&comment);
        if (string_view_is_keyword(key, target_key)) {
            *value = token;
            return true;
        }
    }
    return false;
}

/* Properties=species:S:1:pos:R:3 lists each property's name, type and width in columns. */
static bool read_properties(StringView comment, FrameLayout *layout, Error *error)
{
    /* LAMMPS writes type numbers in the element column. */
    StringView properties = string_view_make(string_view_starts_with(comment, "Atoms. Timestep")
                                                 ? "type:I:1:pos:R:3"
                                                 : "species:S:1:pos:R:3");
    find_comment_value(comment, "properties", &properties);
    while (!string_view_is_empty(properties)) {
        StringView property = string_view_split(&properties, ':');
        string_view_split(&properties, ':');
        uint32_t width = 0;
        if (!number_read_integer(string_view_split(&properties, ':'), "a width in Properties", 1,
                                 MAX_PROPERTY_COLUMNS, &width, error))
            return false;
        layout_append(layout, property, width);
    }
    size_t position = layout_find_column(layout, "pos positions", 3);
    for (size_t axis = 0; axis < 3; axis++)
        layout->position_columns[axis] = position + axis;
    layout->element_column = layout_find_column(layout, "species element z numbers", 1);
    layout->type_column = layout_find_column(layout, "type types", 1);
    return position != NO_COLUMN || error_set(error, "expected pos:R:3 in Properties");
}

static bool read_vector(StringView *rest, const char *description, Vec3d *v, Error *error)
{
    return number_consume_finite(rest, description, &v->x, error) &&
           number_consume_finite(rest, description, &v->y, error) &&
           number_consume_finite(rest, description, &v->z, error);
}

static bool read_cell(StringView comment, ParticleCell *cell, Error *error)
{
    *cell = (ParticleCell){};
    StringView value;
    /* Free text such as "lattice=fcc" does not define a cell. */
    if (!find_comment_value(comment, "lattice", &value) ||
        !(string_view_contains(value, ' ') || string_view_contains(value, '\t')))
        return true;
    cell->is_defined = cell->contains_particles = true;
    for (int edge = 0; edge < 3; edge++)
        if (!read_vector(&value, "the 9 components of Lattice", &cell->edges[edge], error))
            return false;
    return !find_comment_value(comment, "origin", &value) ||
           read_vector(&value, "Origin", &cell->origin, error);
}

static bool open_frame(LineReader *text, FrameLayout *layout, Error *error)
{
    StringView count_row, comment = string_view_make("");
    if (!line_reader_next_row(text, &count_row))
        return error_set(error, "%s:1: expected the count of points, but the file is blank",
                         text->path);
    bool ok = read_count(count_row, &layout->row_count, error) &&
              (line_reader_next_line(text, &comment) ||
               error_set(error, "expected a comment line after the count, but the file ends; is it "
                                "truncated?")) &&
              read_properties(comment, layout, error) && read_cell(comment, &layout->cell, error);
    return ok || line_reader_locate_error(text, error);
}

/* Parsing the next count detects whether the previous one was too small. */
static bool find_next_frame(LineReader text, bool *has_next, Error *error)
{
    StringView count_row;
    uint32_t count;
    *has_next = line_reader_next_row(&text, &count_row);
    return !*has_next || read_count(count_row, &count, error) ||
           line_reader_locate_error(&text, error);
}

typedef struct RowEnd {
    size_t column_count;
    StringView previous_token, last_token;
} RowEnd;

static RowEnd get_row_end(StringView row)
{
    RowEnd end = {0, string_view_make(""), string_view_make("")};
    for (StringView token; token = string_view_next_token(&row), !string_view_is_empty(token);)
        end = (RowEnd){end.column_count + 1, end.last_token, token};
    return end;
}

static size_t get_fraction_length(StringView number)
{
    string_view_split(&number, '.');
    return string_view_length(number);
}

/* Complete files often lack the final newline, so the row must also have too few columns, a
 * partial number, or fewer decimals than the fixed precision of the adjacent values. */
static bool is_truncated(const FrameLayout *layout, StringView previous_row, StringView last_row,
                         bool has_newline)
{
    enum { MIN_FIXED_DECIMALS = 3 };
    if (has_newline || layout->row_count == 0)
        return false;
    const RowEnd previous = get_row_end(previous_row), last = get_row_end(last_row);
    const size_t precision = get_fraction_length(previous.last_token);
    double ignored;
    const bool is_numeric = layout->position_columns[2] + 1 == last.column_count ||
                            number_parse(previous.last_token, &ignored);
    return last.column_count < layout->column_count ||
           (is_numeric && !number_parse(last.last_token, &ignored)) ||
           (precision >= MIN_FIXED_DECIMALS &&
            get_fraction_length(last.previous_token) == precision &&
            get_fraction_length(last.last_token) < precision);
}

const ParticleFormat xyz_format = {open_frame, find_next_frame, is_truncated};
