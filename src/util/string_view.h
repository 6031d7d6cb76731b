/* Non-owning byte ranges and locale-independent tokenizing. */
#pragma once

#include <string.h>

typedef struct StringView {
    const char *begin, *end;
} StringView;

enum { MAX_PRINTED_LENGTH = 64 };

/* Expands to the two printf arguments of %.*s. */
#define STRING_VIEW_ARGS(s) string_view_printed_length(s), (s).begin

static inline StringView string_view_make(const char *string)
{
    return (StringView){string, string + strlen(string)};
}

static inline size_t string_view_length(StringView s)
{
    return (size_t)(s.end - s.begin);
}

static inline bool string_view_is_empty(StringView s)
{
    return s.begin == s.end;
}

static inline int string_view_printed_length(StringView s)
{
    return string_view_length(s) < MAX_PRINTED_LENGTH ? (int)string_view_length(s)
                                                      : MAX_PRINTED_LENGTH;
}

static inline bool string_view_contains(StringView s, char c)
{
    return memchr(s.begin, c, string_view_length(s)) != nullptr;
}

static inline bool string_view_equals(StringView a, StringView b)
{
    return string_view_length(a) == string_view_length(b) &&
           memcmp(a.begin, b.begin, string_view_length(a)) == 0;
}

static inline bool string_view_starts_with(StringView s, const char *prefix)
{
    return string_view_length(s) >= strlen(prefix) && memcmp(s.begin, prefix, strlen(prefix)) == 0;
}

static inline StringView string_view_strip_bom(StringView text)
{
    return string_view_starts_with(text, "\xEF\xBB\xBF") ? (StringView){text.begin + 3, text.end}
                                                         : text;
}

static inline bool ascii_is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline int ascii_to_lower(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

/* Compares `token` case-insensitively with the lower-case `keyword`. */
static inline bool string_view_is_keyword(StringView token, const char *keyword)
{
    for (const char *c = token.begin; c < token.end; c++, keyword++)
        if (!*keyword || ascii_to_lower(*c) != *keyword)
            return false;
    return !*keyword;
}

static inline void string_view_skip_spaces(StringView *input)
{
    while (input->begin < input->end && ascii_is_space(*input->begin))
        input->begin++;
}

/* Returns an empty view if only whitespace remains. */
static inline StringView string_view_next_token(StringView *input)
{
    string_view_skip_spaces(input);
    StringView token = {input->begin, input->begin};
    while (token.end < input->end && !ascii_is_space(*token.end))
        token.end++;
    input->begin = token.end;
    return token;
}

/* Consumes through `separator` and returns the text before it, or all of `input` if it is
 * absent. */
static inline StringView string_view_split(StringView *input, char separator)
{
    const char *match = memchr(input->begin, separator, string_view_length(*input));
    StringView prefix = {input->begin, match ? match : input->end};
    input->begin = match ? match + 1 : input->end;
    return prefix;
}
