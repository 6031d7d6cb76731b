#include "import/text/value_parsers.h"

#include <stdio.h>

bool parse_radiance(Parser *p, void *target)
{
    return parse_color(p, (NumberRange)RADIANCE_RANGE, target);
}

bool parse_strength(Parser *p, void *target)
{
    return parse_float_in(p, (NumberRange)STRENGTH_RANGE, target);
}

static bool parse_name(Parser *p, const char *kind, StringView *token)
{
    char label[64];
    snprintf(label, sizeof label, "the name of a %s", kind);
    return parse_token(p, label, token);
}

bool parse_new_name(Parser *p, const SymbolTable *table, const char *kind, StringView *token)
{
    if (!parse_name(p, kind, token))
        return false;
    const Symbol *previous = symbol_table_find(table, *token);
    return !previous ||
           error_set(p->error,
                     "the %s \"%.*s\" is already defined on line %zu; expected a new name", kind,
                     STRING_VIEW_ARGS(*token), previous->line);
}

static bool parse_parameter(Parser *p, void *target)
{
    const ParameterName *name = target;
    const Parameter *row = name->parameter;
    if (name->is_map)
        return parse_defined_name(p, &p->scene->texture_names, "the name of a texture",
                                  &name->set->maps[row->slot]);
    double values[MAX_PARAMETER_VALUES] = {1.0};
    bool ok = true;
    for (size_t i = 0; ok && row->type != PARAMETER_FLAG && i < parameter_get_value_count(row);
         i++) {
        uint32_t integer = 0;
        if (row->keywords.count) {
            values[i] = parse_keyword(p, row->keywords, row->range.description);
            ok = values[i] >= 0.0;
        } else if (row->type == PARAMETER_INTEGER) {
            ok = parse_integer(p, (uint32_t)row->range.min, (uint32_t)row->range.max, &integer);
            values[i] = integer;
        } else {
            ok = parse_double_in(p, row->range, &values[i]);
        }
    }
    if (ok)
        parameters_assign(name->set, row, values);
    return ok;
}

bool parse_parameters(Parser *p, ParameterSet *set, const StatementOption *extra)
{
    ParameterName names[2 * MAX_PARAMETERS];
    StatementOption options[2 * MAX_PARAMETERS + 1];
    const size_t name_count = parameters_list_names(set, names);
    size_t count = 0;
    if (extra)
        options[count++] = *extra;
    for (size_t i = 0; i < name_count; i++)
        options[count++] =
            (StatementOption){names[i].name, OPTION_OPTIONAL, parse_parameter, &names[i]};
    return parse_options(p, options, count);
}
