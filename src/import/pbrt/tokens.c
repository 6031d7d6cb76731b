#include "import/pbrt/tokens.h"

void pbrt_skip_spaces(StringView *text)
{
    for (string_view_skip_spaces(text); string_view_starts_with(*text, "#");
         string_view_skip_spaces(text))
        string_view_split(text, '\n');
}

static bool is_delimiter(char c)
{
    return ascii_is_space(c) || c == '[' || c == ']' || c == '"' || c == '#';
}

StringView pbrt_next_token(StringView *text)
{
    pbrt_skip_spaces(text);
    const char *begin = text->begin, *c = begin + !string_view_is_empty(*text);
    if (c > begin && *begin == '"') {
        for (; c < text->end && *c != '"' && *c != '\n'; c++)
            c += *c == '\\' && c + 1 < text->end;
        c += c < text->end && *c == '"';
    } else if (c > begin && !is_delimiter(*begin)) {
        while (c < text->end && !is_delimiter(*c))
            c++;
    }
    text->begin = c;
    return (StringView){begin, c};
}

bool pbrt_unquote(StringView *token, const char *label, Error *error)
{
    if (string_view_is_empty(*token))
        return error_set(error, "expected %s in quotes, found nothing", label);
    if (string_view_length(*token) < 2 || *token->begin != '"' || token->end[-1] != '"')
        return error_set(error, "expected %s in quotes, found %.*s", label,
                         STRING_VIEW_ARGS(*token));
    *token = (StringView){token->begin + 1, token->end - 1};
    return true;
}
