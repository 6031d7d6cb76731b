/* The row layout declared by a frame's header. Each format fills it in; rows.c reads the rows. */
#pragma once

#include "scene/vec3d.h"
#include "util/line_reader.h"

enum { LAYOUT_MAX_NAMES = 512, COLUMNS_MAX_WIDTH = 9 };

#define NO_COLUMN SIZE_MAX

typedef struct ParticleCell {
    Vec3d origin, edges[3];
    bool is_defined;
    bool contains_particles; /* true for a simulation box, not always for a unit cell */
} ParticleCell;

typedef struct ColumnGroup {
    StringView name;
    size_t first, width;
} ColumnGroup;

/* The columns of one scalar or vector. */
typedef struct ColumnSet {
    size_t count, columns[COLUMNS_MAX_WIDTH];
} ColumnSet;

typedef struct FrameLayout {
    uint32_t row_count;
    size_t column_count; /* required in every row */
    bool is_column_count_exact;
    char separator;                                             /* 0 for whitespace */
    StringView (*extract_field)(StringView row, size_t column); /* fixed-width formats only */
    bool (*is_particle)(StringView row); /* nullptr if every row is a particle */

    size_t position_columns[3]; /* z may be NO_COLUMN */
    bool is_fractional[3];
    size_t element_column, type_column; /* or NO_COLUMN */
    ParticleCell cell;

    size_t group_count;
    ColumnGroup groups[LAYOUT_MAX_NAMES];
} FrameLayout;

typedef struct ParticleFormat {
    /* Reads the frame header. On entry `layout` is cleared, except for the previous frame's
     * cell. On failure `text` is after the line with the error. */
    bool (*open_frame)(LineReader *text, FrameLayout *layout, Error *error);

    /* Call after a frame's rows. Fails if the following text is not a valid frame header. */
    bool (*find_next_frame)(LineReader text, bool *has_next, Error *error);

    /* For a frame after the first that ends the file: whether `last_row` is incomplete or leaves
     * the frame incomplete. `previous_row` precedes it. nullptr for a single-frame format. */
    bool (*is_truncated)(const FrameLayout *layout, StringView previous_row, StringView last_row,
                         bool has_newline);
} ParticleFormat;

extern const ParticleFormat xyz_format, lammps_format, pdb_format, columns_format;

/* Returns nullptr if it is not a particle file. */
const ParticleFormat *particle_format_detect(const char *path, StringView bytes);

/* True if `text` begins with rows of at least three numbers, optionally after a header row. */
bool starts_with_columns(LineReader text);

/* Clears `layout`, reads the frame header, and checks that the file is large enough for the
 * rows. If the file ends too early, `text` is left at its end. */
bool layout_read(FrameLayout *layout, const ParticleFormat *format, LineReader *text, Error *error);

/* Names the next `width` columns. */
void layout_append(FrameLayout *layout, StringView name, size_t width);

/* Returns the first column of the first space-separated name in `keywords` that exists with this
 * `width`. */
size_t layout_find_column(const FrameLayout *layout, const char *keywords, size_t width);

/* Accepts "forces", "forces.y", "stress.4", or "v" for the columns vx, vy and vz. */
bool layout_select_columns(const FrameLayout *layout, StringView name, ColumnSet *set,
                           Error *error);

/* Returns the next field without surrounding spaces or quotes; empty at the end of the row. */
StringView row_read_field(StringView *row, char separator);
