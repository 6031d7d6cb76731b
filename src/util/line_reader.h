/* Iterates over the lines of a text file, tracking the line number. */
#pragma once

#include "util/error.h"
#include "util/string_view.h"
#include "util/thread_pool.h"

typedef struct LineReader {
    const char *path;
    StringView remaining;
    size_t line_number; /* of the last line read, 1-based */
} LineReader;

/* Skips a byte-order mark; rejects text that is not UTF-8 with LF or CRLF line endings. */
bool line_reader_init(LineReader *reader, const char *path, StringView bytes, Error *error);

/* Return false at end of file. A row is a non-blank line. */
bool line_reader_next_line(LineReader *reader, StringView *line);
bool line_reader_next_row(LineReader *reader, StringView *row);

/* Prefixes the message with the path and line number. Returns false. */
bool line_reader_locate_error(const LineReader *reader, Error *error);

/* True if `row`, just read, ends the file and is a proper prefix of `keyword`. */
bool line_reader_ends_inside(const LineReader *reader, StringView row, const char *keyword);

/* Skips up to `count` rows and returns the number skipped. */
size_t line_reader_skip_rows(LineReader *reader, size_t count);

typedef bool RowCallback(void *context, size_t index, StringView row, Error *error);

/* Parses the next `count` rows in parallel. Reports the first error in file order. */
bool line_reader_parse_rows(LineReader *reader, size_t count, ThreadPool *thread_pool,
                            RowCallback *parse_row, void *context, Error *error);

/* Sets the error for a file that ends after `actual` of `expected` rows. Returns false. */
bool line_reader_report_truncation(const LineReader *reader, size_t actual, size_t expected,
                                   Error *error);
