/* LAMMPS text dumps: each frame is a sequence of ITEM sections, ending with the atoms. */
#include "import/trajectory/layout.h"
#include "scene/mesh.h"
#include "util/number.h"

static bool read_header_row(LineReader *text, StringView *row, Error *error)
{
    return line_reader_next_row(text, row) ||
           error_set(error,
                     "expected more of the frame's header, but the file ends; is it truncated?");
}

static bool read_bounds(LineReader *text, double bounds[3][4], int column_count, Error *error)
{
    for (int axis = 0; axis < 3; axis++) {
        StringView row;
        if (!read_header_row(text, &row, error))
            return false;
        for (int i = 0; i < column_count; i++)
            if (!number_consume_finite(&row, "the box", &bounds[axis][i], error))
                return false;
    }
    return true;
}

static bool read_cell(LineReader *text, StringView flags, ParticleCell *cell, Error *error)
{
    StringView box_style = string_view_next_token(&flags);
    bool has_vectors = string_view_is_keyword(box_style, "abc"),
         has_tilts = string_view_is_keyword(box_style, "xy");
    double b[3][4] = {{0}};
    if (!read_bounds(text, b, has_vectors ? 4 : 2 + has_tilts, error))
        return false;
    *cell = (ParticleCell){.is_defined = true, .contains_particles = true};
    if (has_vectors) {
        for (int edge = 0; edge < 3; edge++)
            cell->edges[edge] = (Vec3d){b[edge][0], b[edge][1], b[edge][2]};
        cell->origin = (Vec3d){b[0][3], b[1][3], b[2][3]};
        return true;
    }
    /* The file stores the bounding box of the triclinic cell. */
    double xy = b[0][2], xz = b[1][2], yz = b[2][2];
    cell->origin = (Vec3d){b[0][0] - fmin(xy, 0) - fmin(xz, 0), b[1][0] - fmin(yz, 0), b[2][0]};
    cell->edges[0] = (Vec3d){b[0][1] - b[0][0] - fabs(xy) - fabs(xz), 0, 0};
    cell->edges[1] = (Vec3d){xy, b[1][1] - b[1][0] - fabs(yz), 0};
    cell->edges[2] = (Vec3d){xz, yz, b[2][1] - b[2][0]};
    return true;
}

static bool read_columns(StringView header, FrameLayout *layout, Error *error)
{
    static const char *const absolute_names[] = {"x xu", "y yu", "z zu"};
    static const char *const scaled_names[] = {"xs xsu", "ys ysu", "zs zsu"};
    string_view_skip_spaces(&header);
    if (string_view_is_empty(header))
        header = string_view_make("id type xs ys zs"); /* old versions omit the column names */
    for (StringView name; name = string_view_next_token(&header), !string_view_is_empty(name);)
        layout_append(layout, name, 1);
    for (int axis = 0; axis < 3; axis++) {
        size_t absolute_column = layout_find_column(layout, absolute_names[axis], 1);
        size_t scaled_column = layout_find_column(layout, scaled_names[axis], 1);
        layout->is_fractional[axis] = absolute_column == NO_COLUMN && scaled_column != NO_COLUMN;
        layout->position_columns[axis] =
            layout->is_fractional[axis] ? scaled_column : absolute_column;
        if (axis < 2 && layout->position_columns[axis] == NO_COLUMN)
            return error_set(error, "expected one of the columns %s %s", absolute_names[axis],
                             scaled_names[axis]);
        if (layout->is_fractional[axis] && !layout->cell.is_defined)
            return error_set(error, "expected ITEM: BOX BOUNDS before scaled positions");
    }
    layout->element_column = layout_find_column(layout, "element", 1);
    layout->type_column = layout_find_column(layout, "type typelabel", 1);
    layout->is_column_count_exact = true;
    return true;
}

static bool consume_prefix(StringView *row, const char *prefix)
{
    bool has_prefix = string_view_starts_with(*row, prefix);
    row->begin += has_prefix ? strlen(prefix) : 0;
    return has_prefix;
}

static bool validate_item(StringView row, Error *error)
{
    return string_view_starts_with(row, "ITEM:") ||
           error_set(error,
                     "expected a line that begins with ITEM:, found \"%.*s\"; is the number of "
                     "atoms too small, or the file truncated?",
                     STRING_VIEW_ARGS(string_view_next_token(&(StringView){row.begin, row.end})));
}

static bool read_items(LineReader *text, FrameLayout *layout, Error *error)
{
    bool has_count = false;
    StringView row;
    if (!read_header_row(text, &row, error) || !validate_item(row, error))
        return false;
    while (!consume_prefix(&row, "ITEM: ATOMS")) {
        if (consume_prefix(&row, "ITEM: NUMBER OF ATOMS")) {
            has_count = read_header_row(text, &row, error) &&
                        number_read_integer(string_view_next_token(&row), "the number of atoms", 0,
                                            MESH_MAX_POINTS, &layout->row_count, error);
            if (!has_count)
                return false;
        } else if (consume_prefix(&row, "ITEM: BOX BOUNDS") &&
                   !read_cell(text, row, &layout->cell, error)) {
            return false;
        }
        if (!read_header_row(text, &row, error))
            return false;
    }
    return has_count ? read_columns(row, layout, error)
                     : error_set(error, "expected ITEM: NUMBER OF ATOMS before ITEM: ATOMS");
}

static bool open_frame(LineReader *text, FrameLayout *layout, Error *error)
{
    return read_items(text, layout, error) || line_reader_locate_error(text, error);
}

static bool find_next_frame(LineReader text, bool *has_next, Error *error)
{
    StringView row;
    *has_next = line_reader_next_row(&text, &row);
    return !*has_next || line_reader_ends_inside(&text, row, "ITEM:") ||
           validate_item(row, error) || line_reader_locate_error(&text, error);
}

/* LAMMPS terminates every row. */
static bool is_truncated(const FrameLayout *, StringView, StringView, bool has_newline)
{
    return !has_newline;
}

const ParticleFormat lammps_format = {open_frame, find_next_frame, is_truncated};
