/* Protein Data Bank files: fixed-width records. Each MODEL is a frame. */
#include "import/trajectory/layout.h"
#include "import/trajectory/page_release.h"
#include "scene/mesh.h"
#include "util/number.h"

enum { FIELD_ELEMENT = 3, FIELD_CHAIN = 4, MIN_ATOM_RECORD_LENGTH = 54 };

/* Columns are 1-based, as in the PDB specification. */
static const struct {
    const char *name;
    size_t first, last;
} fields[] = {{"x", 31, 38},     {"y", 39, 46},       {"z", 47, 54},         {"element", 77, 78},
              {"chain", 22, 22}, {"residue", 23, 26}, {"occupancy", 55, 60}, {"beta", 61, 66}};

static StringView extract_columns(StringView row, size_t first, size_t last)
{
    size_t length = string_view_length(row);
    StringView field = {row.begin + (first <= length ? first - 1 : length),
                        row.begin + (last <= length ? last : length)};
    return row_read_field(&field, '\n');
}

static bool is_letter(char c)
{
    return ascii_to_lower(c) >= 'a' && ascii_to_lower(c) <= 'z';
}

/* The element is right-justified in a name's first two columns: " CA " is carbon, "CA  "
 * calcium. */
static StringView infer_element(StringView row)
{
    StringView name = extract_columns(row, 13, 16);
    if (string_view_is_empty(name) || !is_letter(row.begin[12]))
        return extract_columns(row, 14, 14);
    bool is_long_hydrogen = string_view_length(name) == 4 && ascii_to_lower(*name.begin) == 'h';
    return extract_columns(row, 13, is_long_hydrogen ? 13 : 14);
}

static StringView extract_field(StringView row, size_t column)
{
    StringView field = extract_columns(row, fields[column].first, fields[column].last);
    /* Old files store line numbers in the element columns. */
    if (column == FIELD_ELEMENT &&
        (string_view_is_empty(field) || !is_letter(*field.begin) || !is_letter(field.end[-1])))
        return infer_element(row);
    return column == FIELD_CHAIN && string_view_is_empty(field) ? string_view_make("A") : field;
}

static bool is_atom(StringView row)
{
    return string_view_starts_with(row, "ATOM") || string_view_starts_with(row, "HETATM");
}

static bool read_cell(StringView row, ParticleCell *cell, Error *error)
{
    static const size_t starts[] = {7, 16, 25, 34, 41, 48, 55};
    double v[6];
    for (int i = 0; i < 6; i++)
        if (!number_read_finite(extract_columns(row, starts[i], starts[i + 1] - 1), "CRYST1", &v[i],
                                error))
            return false;
    double alpha = v[3] * RADIANS_PER_DEGREE, beta = v[4] * RADIANS_PER_DEGREE,
           gamma = v[5] * RADIANS_PER_DEGREE;
    Vec3d c_axis = {cos(beta), (cos(alpha) - cos(beta) * cos(gamma)) / sin(gamma), 0.0};
    c_axis.z = sqrt(1.0 - vec3d_dot(c_axis, c_axis));
    StringView space_group = extract_columns(row, 56, 66);
    *cell =
        (ParticleCell){.edges = {{v[0], 0, 0},
                                 {v[1] * cos(gamma), v[1] * sin(gamma), 0},
                                 vec3d_scale(c_axis, v[2])},
                       .is_defined = v[0] > 1.0 && c_axis.z > 0.0, /* a unit cube means no cell */
                       .contains_particles = string_view_is_empty(space_group) ||
                                             string_view_is_keyword(space_group, "p 1")};
    return true;
}

static bool count_rows(LineReader *text, FrameLayout *layout, Error *error)
{
    const char *resident_begin = text->remaining.begin;
    bool has_atoms = false, is_in_model = false;
    for (StringView row; line_reader_next_row(text, &row);
         release_consumed_pages(&resident_begin, text)) {
        bool begins_model = string_view_starts_with(row, "MODEL");
        if (begins_model && has_atoms)
            return true;
        if (layout->row_count++ == MESH_MAX_POINTS)
            return error_set(error, "a model may have at most %d records", MESH_MAX_POINTS);
        if (string_view_starts_with(row, "END") && (has_atoms || is_in_model))
            return true;
        if (string_view_starts_with(row, "CRYST1") && !read_cell(row, &layout->cell, error))
            return false;
        if (is_atom(row) &&
            string_view_length(row) - (row.end[-1] == '\r') < MIN_ATOM_RECORD_LENGTH)
            return error_set(error,
                             "expected x, y and z in columns 31 to 54, but the line ends; is the "
                             "file truncated?");
        has_atoms |= is_atom(row);
        is_in_model |= begins_model;
    }
    if (is_in_model)
        return error_set(error, "expected ENDMDL, but the file ends; is it truncated?");
    return has_atoms || error_set(error, "expected ATOM or HETATM records, but the file ends");
}

static bool open_frame(LineReader *text, FrameLayout *layout, Error *error)
{
    for (size_t i = 0; i < TR_COUNT_OF(fields); i++)
        layout_append(layout, string_view_make(fields[i].name), 1);
    for (size_t axis = 0; axis < 3; axis++)
        layout->position_columns[axis] = axis;
    layout->element_column = FIELD_ELEMENT;
    layout->type_column = FIELD_CHAIN;
    layout->extract_field = extract_field;
    layout->is_particle = is_atom;
    LineReader lookahead = *text;
    if (count_rows(&lookahead, layout, error))
        return true;
    *text = lookahead;
    return line_reader_locate_error(text, error);
}

static bool find_next_frame(LineReader text, bool *has_next, [[maybe_unused]] Error *error)
{
    static const char *const frame_records[] = {"ATOM", "HETATM", "MODEL", "CRYST1", "TITLE"};
    *has_next = false;
    for (StringView row; !*has_next && line_reader_next_row(&text, &row);)
        for (size_t i = 0; i < TR_COUNT_OF(frame_records); i++)
            *has_next |= string_view_starts_with(row, frame_records[i]) ||
                         line_reader_ends_inside(&text, row, frame_records[i]);
    return true;
}

static bool is_truncated(const FrameLayout *, StringView, StringView last_row, bool)
{
    return !string_view_starts_with(last_row, "END");
}

const ParticleFormat pdb_format = {open_frame, find_next_frame, is_truncated};
