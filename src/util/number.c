#include "util/number.h"

#include "util/decimal.h"

#include <math.h>
#include <stdio.h>

bool number_parse(StringView token, double *value)
{
    return !string_view_is_empty(token) &&
           decimal_parse(token.begin, token.end, value) == token.end;
}

static const char *get_syntax_hint(StringView token)
{
    if (string_view_contains(token, ',') || string_view_contains(token, ';'))
        return "; use a decimal point and put spaces between numbers, with no commas or semicolons";
    for (const char *c = token.begin; c < token.end; c++)
        if ((unsigned char)*c > 127)
            return "; it has a character that is not ASCII, such as a typographic minus or space";
    return "";
}

bool number_read(StringView token, const char *label, double *value, Error *error)
{
    if (number_parse(token, value))
        return true;
    if (string_view_is_empty(token))
        return error_set(error, "expected a number for %s, but the line ends", label);
    return error_set(error, "expected a number for %s, found \"%.*s\"%s", label,
                     STRING_VIEW_ARGS(token), get_syntax_hint(token));
}

bool number_read_finite(StringView token, const char *label, double *value, Error *error)
{
    if (!number_read(token, label, value, error))
        return false;
    return isfinite(*value) || error_set(error, "expected a finite number for %s, found \"%.*s\"",
                                         label, STRING_VIEW_ARGS(token));
}

bool number_read_integer(StringView token, const char *label, uint32_t min_value,
                         uint32_t max_value, uint32_t *value, Error *error)
{
    double number = 0.0;
    if (!number_read(token, label, &number, error))
        return false;
    if (!(number >= min_value && number <= max_value && number == floor(number)))
        return error_set(error, "expected an integer from %u to %u for %s, found \"%.*s\"",
                         min_value, max_value, label, STRING_VIEW_ARGS(token));
    *value = (uint32_t)number;
    return true;
}

bool number_consume_finite(StringView *input, const char *label, double *value, Error *error)
{
    string_view_skip_spaces(input);
    const char *end = decimal_parse(input->begin, input->end, value);
    if (end == input->begin || (end < input->end && !ascii_is_space(*end)) || !isfinite(*value))
        return number_read_finite(string_view_next_token(input), label, value, error);
    input->begin = end;
    return true;
}

bool number_consume_float(StringView *input, const char *label, float min_value, float max_value,
                          float *value, Error *error)
{
    StringView token = string_view_next_token(input);
    double unused = 0.0;
    if (string_view_is_empty(token) ||
        decimal_parse_float(token.begin, token.end, value) != token.end)
        return number_read(token, label, &unused, error);
    return (*value >= min_value && *value <= max_value) ||
           error_set(error, "expected a number from %g to %g for %s, found \"%.*s\"", min_value,
                     max_value, label, STRING_VIEW_ARGS(token));
}

NumberText number_format(double value, double scale)
{
    NumberText result = {"0"};
    double digits = floor(log10(fabs(value))) - floor(log10(scale)) + 7.0;
    if (digits >= 1.0)
        snprintf(result.text, sizeof result.text, "%.*g", (int)fmin(digits, 17.0), value);
    char *comma = strchr(result.text, ',');
    if (comma)
        *comma = '.';
    return result;
}

double number_round(double value, double scale)
{
    const NumberText number = number_format(value, scale);
    number_parse(string_view_make(number.text), &value);
    return value;
}
