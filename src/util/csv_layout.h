/* The columns and dialect of a CSV file, which appended rows must match. */
#pragma once

#include "util/csv.h"

enum { CSV_MAX_COLUMNS = 1024 };

typedef struct CsvLayout {
    char separator, decimal_mark;
    const char *line_end;
    bool has_header;
    size_t column_count;
    const CsvField *columns[CSV_MAX_COLUMNS]; /* nullptr for an unknown column */
} CsvLayout;

/* `text` is the start of the file, or empty for a new file, which gets the default dialect. */
bool csv_layout_read(CsvLayout *layout, const char *text, const CsvField *fields,
                     size_t field_count, Error *error);
