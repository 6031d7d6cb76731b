#include "import/text/parser.h"

#include "util/number.h"

#include <ctype.h>
#include <float.h>
#include <stdlib.h>

bool parser_is_at_end(Parser *p)
{
    string_view_skip_spaces(&p->remaining);
    return string_view_is_empty(p->remaining) || *p->remaining.begin == '#';
}

bool parser_has_number(Parser *p)
{
    return !parser_is_at_end(p) && !isalpha((unsigned char)*p->remaining.begin);
}

/* Empty at end of line. A comment may follow a token without whitespace. */
static StringView next_unquoted_token(Parser *p)
{
    StringView token = string_view_next_token(&p->remaining);
    token = string_view_split(&token, '#');
    p->remaining.begin = token.end;
    return token;
}

bool parse_end_of_line(Parser *p)
{
    StringView extra = next_unquoted_token(p);
    return string_view_is_empty(extra) ||
           error_set(p->error, "expected the line to end after %s, found \"%.*s\"", p->keyword,
                     STRING_VIEW_ARGS(extra));
}

bool parse_token(Parser *p, const char *label, StringView *token)
{
    if (parser_is_at_end(p))
        return error_set(p->error, "expected %s, but the line ends", label);
    if (string_view_starts_with(p->remaining, "\u201C"))
        return error_set(p->error, "expected %s in straight quotes (\"), found curly ones", label);
    if (*p->remaining.begin != '"') {
        *token = next_unquoted_token(p);
        return true;
    }
    token->begin = p->remaining.begin + 1;
    do { /* a doubled quote is an escaped quote */
        p->remaining.begin++;
        if (!string_view_contains(p->remaining, '"'))
            return error_set(p->error, "expected a closing quote after %s", label);
        token->end = string_view_split(&p->remaining, '"').end;
    } while (string_view_starts_with(p->remaining, "\""));
    return !string_view_is_empty(*token) ||
           error_set(p->error, "expected %s between the quotes", label);
}

int parse_keyword(Parser *p, KeywordTable table, const char *label)
{
    int row = keyword_find(table, next_unquoted_token(p), label, p->error);
    if (row >= 0)
        p->keyword = keyword_get(table, (size_t)row);
    return row;
}

bool parse_defined_name(Parser *p, const SymbolTable *table, const char *label, uint32_t *value)
{
    StringView token = string_view_make("");
    if (!parse_token(p, label, &token))
        return false;
    const Symbol *symbol = symbol_table_find(table, token);
    if (symbol) {
        *value = symbol->value;
        return true;
    }
    error_set(p->error, "expected %s defined on an earlier line, found \"%.*s\"", label,
              STRING_VIEW_ARGS(token));
    Suggestion suggestion = symbol_table_suggest(table, token);
    suggestion_append_to_error(&suggestion, p->error);
    return false;
}

bool parse_number(Parser *p, double *value)
{
    return number_read_finite(next_unquoted_token(p), p->keyword, value, p->error);
}

bool parse_double_in(Parser *p, NumberRange range, double *value)
{
    StringView token = next_unquoted_token(p);
    if (!number_read_finite(token, p->keyword, value, p->error))
        return false;
    return (*value >= range.min && *value <= range.max) ||
           error_set(p->error, "expected %s for %s, found \"%.*s\"", range.description, p->keyword,
                     STRING_VIEW_ARGS(token));
}

bool parse_float_in(Parser *p, NumberRange range, float *target)
{
    double value = 0.0;
    bool ok = parse_double_in(p, range, &value);
    if (ok)
        *target = (float)value;
    return ok;
}

bool parse_integer(Parser *p, uint32_t min_value, uint32_t max_value, uint32_t *value)
{
    return number_read_integer(next_unquoted_token(p), p->keyword, min_value, max_value, value,
                               p->error);
}

bool parse_color(Parser *p, NumberRange range, Vec3 *color)
{
    Vec3d rgb = {};
    bool ok = parse_double_in(p, range, &rgb.x) && parse_double_in(p, range, &rgb.y) &&
              parse_double_in(p, range, &rgb.z);
    if (ok)
        *color = vec3d_to_float(rgb);
    return ok;
}

bool parse_vector(Parser *p, void *target)
{
    Vec3d *v = target;
    return parse_number(p, &v->x) && parse_number(p, &v->y) && parse_number(p, &v->z);
}

bool parse_length(Parser *p, void *target)
{
    return parse_double_in(p, (NumberRange){DBL_MIN, DBL_MAX, "a length above 0"}, target);
}

bool parse_options(Parser *p, const StatementOption *options, size_t count)
{
    const char *statement = p->keyword;
    uint64_t parsed_mask = 0;
    assert(count <= 64);
    while (!parser_is_at_end(p)) {
        int row =
            parse_keyword(p, (KeywordTable){options, count, sizeof(StatementOption)}, "an option");
        if (row < 0)
            return false;
        const StatementOption *option = &options[row];
        if (parsed_mask >> row & 1 && option->kind != OPTION_REPEATABLE)
            return error_set(p->error, "%s is given twice; expected it once", option->keyword);
        parsed_mask |= UINT64_C(1) << row;
        if (!option->parse(p, option->target))
            return false;
    }
    for (size_t i = 0; i < count; i++)
        if (options[i].kind == OPTION_REQUIRED && !(parsed_mask >> i & 1))
            return error_set(p->error, "expected the option %s, which %s needs", options[i].keyword,
                             statement);
    return true;
}

void *parser_begin_workload(Parser *p, const struct WorkloadOps *ops, size_t settings_size,
                            void (*free_settings)(void *))
{
    Scene *scene = p->scene;
    if (p->has_shape_statement || scene->workload.ops || scene->material_count > 0) {
        error_set(p->error,
                  "a fractal cannot share its scene with shapes, a camera or another fractal");
        return nullptr;
    }
    scene->workload =
        (SceneWorkload){ops, calloc(1, settings_size), .free_settings = free_settings};
    scene->samples = scene->has_samples ? scene->samples : 1;
    if (!scene->workload.settings)
        error_set_out_of_memory(p->error);
    return scene->workload.settings;
}
