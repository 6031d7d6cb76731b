#include "util/keyword_match.h"

#include <stdint.h>

enum { MAX_TOKEN_LENGTH = 64 };

static size_t min_size(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Case-insensitive Damerau-Levenshtein distance (optimal string alignment). */
static size_t compute_edit_distance(StringView a, StringView b)
{
    size_t rows = string_view_length(a), columns = string_view_length(b);
    if (rows > MAX_TOKEN_LENGTH || columns > MAX_TOKEN_LENGTH)
        return SIZE_MAX;
    size_t distances[3][MAX_TOKEN_LENGTH + 1] = {{0}};
    for (size_t j = 0; j <= columns; j++)
        distances[0][j] = j;
    for (size_t i = 1; i <= rows; i++) {
        size_t *row = distances[i % 3], *previous = distances[(i + 2) % 3],
               *second_previous = distances[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= columns; j++) {
            int from = ascii_to_lower(a.begin[i - 1]), to = ascii_to_lower(b.begin[j - 1]);
            row[j] =
                min_size(min_size(previous[j], row[j - 1]) + 1, previous[j - 1] + (from != to));
            if (i > 1 && j > 1 && from == ascii_to_lower(b.begin[j - 2]) &&
                to == ascii_to_lower(a.begin[i - 2]))
                row[j] = min_size(row[j], second_previous[j - 2] + 1);
        }
    }
    return distances[rows % 3][columns];
}

void suggestion_update(Suggestion *suggestion, StringView candidate)
{
    size_t distance = compute_edit_distance(suggestion->token, candidate);
    bool is_similar = distance <= string_view_length(candidate) / 2;
    if (is_similar &&
        (string_view_is_empty(suggestion->best_match) || distance < suggestion->distance)) {
        suggestion->best_match = candidate;
        suggestion->distance = distance;
    }
}

void suggestion_append_to_error(const Suggestion *suggestion, Error *error)
{
    if (!string_view_is_empty(suggestion->best_match))
        error_set(error, "%s; did you mean \"%.*s\"?", error->message,
                  STRING_VIEW_ARGS(suggestion->best_match));
}

const char *keyword_get(KeywordTable table, size_t row)
{
    return *(const char *const *)((const char *)table.rows + row * table.row_size);
}

int keyword_find(KeywordTable table, StringView token, const char *label, Error *error)
{
    for (size_t i = 0; i < table.count; i++)
        if (keyword_get(table, i) && string_view_is_keyword(token, keyword_get(table, i)))
            return (int)i;

    Suggestion suggestion = {.token = token};
    error_set(error, "expected %s", label);
    for (size_t i = 0; i < table.count; i++) {
        if (!keyword_get(table, i))
            continue;
        const char *separator = i == 0 ? " (" : i + 1 < table.count ? ", " : " or ";
        error_set(error, "%s%s%s", error->message, separator, keyword_get(table, i));
        suggestion_update(&suggestion, string_view_make(keyword_get(table, i)));
    }
    if (string_view_is_empty(token))
        error_set(error, "%s), but the line ends", error->message);
    else
        error_set(error, "%s), found \"%.*s\"", error->message, STRING_VIEW_ARGS(token));
    suggestion_append_to_error(&suggestion, error);
    return -1;
}
