#include "util/line_reader.h"

#include <stdlib.h>

enum { ROWS_PER_BLOCK = 1 << 13 };

bool line_reader_init(LineReader *reader, const char *path, StringView bytes, Error *error)
{
    bytes = string_view_strip_bom(bytes);
    *reader = (LineReader){.path = path, .remaining = bytes};
    if (string_view_starts_with(bytes, "\xFF\xFE") || string_view_starts_with(bytes, "\xFE\xFF"))
        return error_set(error, "%s:1: the file is UTF-16; save it as UTF-8", path);
    StringView first_line = string_view_split(&bytes, '\n');
    if (string_view_contains(first_line, '\0'))
        return error_set(error, "%s:1: expected UTF-8 text, found binary data or UTF-16", path);
    string_view_split(&first_line, '\r');
    string_view_skip_spaces(&first_line);
    if (!string_view_is_empty(first_line))
        return error_set(error, "%s:1: lines end with CR alone; save the file with LF or CRLF",
                         path);
    return true;
}

bool line_reader_next_line(LineReader *reader, StringView *line)
{
    if (string_view_is_empty(reader->remaining))
        return false;
    *line = string_view_split(&reader->remaining, '\n');
    reader->line_number++;
    return true;
}

bool line_reader_next_row(LineReader *reader, StringView *row)
{
    while (line_reader_next_line(reader, row)) {
        string_view_skip_spaces(row);
        if (!string_view_is_empty(*row))
            return true;
    }
    return false;
}

bool line_reader_locate_error(const LineReader *reader, Error *error)
{
    return error_set(error, "%s:%zu: %s", reader->path, reader->line_number, error->message);
}

bool line_reader_ends_inside(const LineReader *reader, StringView row, const char *keyword)
{
    const size_t length = string_view_length(row);
    return row.end == reader->remaining.end && length < strlen(keyword) &&
           memcmp(row.begin, keyword, length) == 0;
}

size_t line_reader_skip_rows(LineReader *reader, size_t count)
{
    size_t skipped = 0;
    for (StringView row; skipped < count && line_reader_next_row(reader, &row);)
        skipped++;
    return skipped;
}

bool line_reader_report_truncation(const LineReader *reader, size_t actual, size_t expected,
                                   Error *error)
{
    error_set(error, "expected %zu rows, but the file ends after %zu; is it truncated?", expected,
              actual);
    return line_reader_locate_error(reader, error);
}

typedef struct RowBlock {
    LineReader reader;
    size_t count;
    bool failed;
    Error error;
} RowBlock;

typedef struct RowTask {
    RowBlock *blocks;
    RowCallback *parse_row;
    void *context;
} RowTask;

static void read_block(void *context, size_t index)
{
    const RowTask *task = context;
    RowBlock *block = &task->blocks[index];
    LineReader reader = block->reader;
    StringView row;
    for (size_t i = 0; i < block->count && line_reader_next_row(&reader, &row); i++) {
        if (!task->parse_row(task->context, index * ROWS_PER_BLOCK + i, row, &block->error)) {
            line_reader_locate_error(&reader, &block->error);
            block->failed = true;
            return;
        }
    }
}

bool line_reader_parse_rows(LineReader *reader, size_t count, ThreadPool *thread_pool,
                            RowCallback *parse_row, void *context, Error *error)
{
    size_t block_count = count / ROWS_PER_BLOCK + 1, row_count = 0;
    RowBlock *blocks = calloc(block_count, sizeof *blocks);
    if (!blocks)
        return error_set(error, "%s: out of memory", reader->path);
    for (size_t i = 0; i < block_count; i++) {
        size_t block_size = i + 1 < block_count ? ROWS_PER_BLOCK : count % ROWS_PER_BLOCK;
        blocks[i].reader = *reader;
        blocks[i].count = line_reader_skip_rows(reader, block_size);
        row_count += blocks[i].count;
    }
    bool ok = row_count == count || line_reader_report_truncation(reader, row_count, count, error);
    if (ok)
        thread_pool_run(thread_pool, block_count, read_block,
                        &(RowTask){blocks, parse_row, context});
    for (size_t i = 0; ok && i < block_count; i++) {
        if (blocks[i].failed) {
            *error = blocks[i].error;
            ok = false;
        }
    }
    free(blocks);
    return ok;
}
