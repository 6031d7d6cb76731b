#include "demos/matrix/matrix_text.h"

#include "util/line_reader.h"
#include "util/mapped_file.h"
#include "util/memory.h"
#include "util/number.h"

#include <float.h>

static bool read_data_row(LineReader *reader, StringView *row)
{
    while (line_reader_next_row(reader, row))
        if (*row->begin != '#')
            return true;
    return false;
}

static bool append_row(Matrix *m, StringView row, Error *error)
{
    size_t start = matrix_entry_count(m), count = 0;
    for (; !string_view_is_empty(row); string_view_skip_spaces(&row), count++) {
        if (start + count == MATRIX_MAX_ENTRIES)
            return error_set(error, "the matrix exceeds the limit of %d entries",
                             MATRIX_MAX_ENTRIES);
        if (!number_consume_float(&row, "an entry", -FLT_MAX, FLT_MAX, &m->entries[start + count],
                                  error))
            return false;
    }
    if (m->rows > 0 && count != m->columns)
        return error_set(error, "this row has length %zu, but those above have length %u", count,
                         m->columns);
    m->columns = (uint32_t)count;
    m->rows++;
    return true;
}

/* Leaves `reader` at the start, so that later errors can locate a row. */
static bool read_matrix_file(Matrix *m, const char *path, StringView *bytes, LineReader *reader,
                             Error *error)
{
    if (!file_map(path, bytes, error) || !line_reader_init(reader, path, *bytes, error))
        return false;
    /* A number and its separator take at least two bytes. Untouched pages are never committed. */
    *m = (Matrix){.entries = array_allocate(string_view_length(*bytes) / 2 + 1, sizeof(float))};
    if (!m->entries)
        return error_set(error, "%s: out of memory", path);
    LineReader cursor = *reader;
    for (StringView row; read_data_row(&cursor, &row);)
        if (!append_row(m, row, error))
            return line_reader_locate_error(&cursor, error);
    return m->rows > 0 || error_set(error, "%s:1: the file holds no numbers", path);
}

static bool check_shapes(const MatrixTask *task, const char *a_path, LineReader b_reader,
                         Error *error)
{
    const Matrix *a = &task->a, *b = &task->b;
    bool is_product = task->operation == MATRIX_MUL;
    bool columns_match = is_product || a->columns == b->columns;
    uint32_t expected_rows = is_product ? a->columns : a->rows;
    if (columns_match && b->rows == expected_rows)
        return true;
    /* Locates the error at the first row of the wrong length or the first extra row, else the
     * last. */
    StringView row;
    for (uint32_t n = columns_match ? min_u32(expected_rows + 1, b->rows) : 1; n > 0; n--)
        read_data_row(&b_reader, &row);
    error_set(error, "this matrix is %ux%u and %s is %ux%u; %s", b->rows, b->columns, a_path,
              a->rows, a->columns,
              is_product ? "a product needs as many rows in the second as columns in the first"
                         : "a sum or difference needs equal shapes");
    return line_reader_locate_error(&b_reader, error);
}

bool matrix_text_read(MatrixTask *task, const char *a_path, const char *b_path, Error *error)
{
    StringView a_bytes = {}, b_bytes = {};
    LineReader reader;
    bool ok = read_matrix_file(&task->a, a_path, &a_bytes, &reader, error);
    file_unmap(a_bytes);
    ok = ok && read_matrix_file(&task->b, b_path, &b_bytes, &reader, error) &&
         check_shapes(task, a_path, reader, error);
    file_unmap(b_bytes);
    return ok;
}
