/* Appends rows to a CSV file that other runs, older versions and spreadsheets also write. */
#pragma once

#include "util/error.h"

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define CSV_MAX_DECIMAL 1e12

typedef enum CsvKind { CSV_TEXT, CSV_INTEGER, CSV_DECIMAL, CSV_FLOAT } CsvKind;

typedef struct CsvField {
    const char *column;
    CsvKind kind;
    union {
        const char *text;
        uint64_t integer;
        double decimal; /* 0 to CSV_MAX_DECIMAL; six decimal places */
        float real;     /* any value; nine significant digits */
    };
} CsvField;

/* A new file gets a header with every field. An existing file keeps its columns and dialect, and
 * fields without a column are omitted. A file whose header lacks the first field's column is
 * rejected. On failure the file is unchanged. */
bool csv_append(const char *path, const CsvField *fields, size_t field_count, Error *error);

/* Writes a row to a new file, after the header if `is_first`. The caller checks ferror(stream). */
void csv_write_row(FILE *stream, const CsvField *fields, size_t field_count, bool is_first);
