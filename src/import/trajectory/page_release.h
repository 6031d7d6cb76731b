/* Mapped pages count toward the resident set size, so those already read are released. */
#pragma once

#include "util/line_reader.h"

/* Releases the pages between `*resident_begin` and the read position, in large blocks. */
void release_consumed_pages(const char **resident_begin, const LineReader *text);

/* Skips exactly `count` rows, or fails. */
bool skip_rows_releasing_pages(LineReader *text, size_t count, const char **resident_begin,
                               Error *error);
