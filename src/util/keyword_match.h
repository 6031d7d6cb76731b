/* Keyword lookup, with suggestions for misspelled tokens. */
#pragma once

#include "util/error.h"
#include "util/string_view.h"

/* The candidate nearest to `token` by edit distance; `best_match` is empty if none is similar. */
typedef struct Suggestion {
    StringView token, best_match;
    size_t distance;
} Suggestion;

void suggestion_update(Suggestion *suggestion, StringView candidate);

/* Appends "; did you mean ...?" to the message if there is a match. */
void suggestion_append_to_error(const Suggestion *suggestion, Error *error);

/* A table whose rows each begin with a lower-case `const char *` keyword. */
typedef struct KeywordTable {
    const void *rows;
    size_t count, row_size;
} KeywordTable;

#define KEYWORD_TABLE(rows)                                                                        \
    ((KeywordTable){rows, sizeof(rows) / sizeof((rows)[0]), sizeof((rows)[0])})

const char *keyword_get(KeywordTable table, size_t row);

/* Returns the row of `token`, ignoring case, or -1 with a message that lists the keywords and
 * suggests the nearest. `label` completes "expected ...". */
int keyword_find(KeywordTable table, StringView token, const char *label, Error *error);
