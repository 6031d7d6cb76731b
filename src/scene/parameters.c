#include "scene/parameters.h"

size_t parameter_get_value_count(const Parameter *parameter)
{
    static const size_t SIZES[] = {[PARAMETER_FLOAT] = sizeof(float),
                                   [PARAMETER_DOUBLE] = sizeof(double),
                                   [PARAMETER_INTEGER] = sizeof(uint32_t),
                                   [PARAMETER_FLAG] = sizeof(bool)};
    return parameter->size / SIZES[parameter->type];
}

static void store_value(ParameterSet *set, const Parameter *parameter, size_t index, double value)
{
    void *field = (char *)set + parameter->offset;
    if (parameter->type == PARAMETER_FLOAT)
        ((float *)field)[index] = (float)value;
    else if (parameter->type == PARAMETER_DOUBLE)
        ((double *)field)[index] = value;
    else if (parameter->type == PARAMETER_INTEGER)
        ((uint32_t *)field)[index] = (uint32_t)value;
    else
        ((bool *)field)[index] = value != 0.0;
}

static void fill_values(ParameterSet *set, const Parameter *parameter, double value)
{
    for (size_t i = 0; i < parameter_get_value_count(parameter); i++)
        store_value(set, parameter, i, value);
}

void parameters_init(ParameterSet *set, const ParameterTable *table, uint32_t kind)
{
    assert(table->count <= MAX_PARAMETERS);
    *set = (ParameterSet){.table = table, .kind = kind};
    for (const Parameter *row = table->rows; row < table->rows + table->count; row++)
        if (row->kinds >> kind & 1 && row->default_value != 0.0)
            fill_values(set, row, row->default_value);
}

size_t parameters_list_names(ParameterSet *set, ParameterName names[2 * MAX_PARAMETERS])
{
    size_t count = 0;
    for (size_t i = 0; i < set->table->count; i++) {
        const Parameter *row = &set->table->rows[i];
        if (!(row->kinds >> set->kind & 1))
            continue;
        names[count++] = (ParameterName){row->name, set, row, false};
        if (row->map_name)
            names[count++] = (ParameterName){row->map_name, set, row, true};
    }
    return count;
}

const Parameter *parameters_find(const ParameterSet *set, const char *name)
{
    const Parameter *match = nullptr;
    for (const Parameter *row = set->table->rows; row < set->table->rows + set->table->count; row++)
        if (strcmp(row->name, name) == 0 && (!match || row->kinds >> set->kind & 1))
            match = row;
    assert(match);
    return match;
}

bool parameters_is_assigned(const ParameterSet *set, const char *name)
{
    return set->assigned_rows >> (parameters_find(set, name) - set->table->rows) & 1;
}

void parameters_assign(ParameterSet *set, const Parameter *parameter, const double *values)
{
    const NumberRange range = parameter->range;
    for (size_t i = 0; i < parameter_get_value_count(parameter); i++)
        store_value(set, parameter, i,
                    range.max > range.min ? fmin(fmax(values[i], range.min), range.max)
                                          : values[i]);
    set->assigned_rows |= UINT64_C(1) << (parameter - set->table->rows);
}

void parameters_assign_vector(ParameterSet *set, const char *name, Vec3d value)
{
    parameters_assign(set, parameters_find(set, name), (const double[]){value.x, value.y, value.z});
}

bool parameters_resolve(ParameterSet *set, Error *error)
{
    for (size_t i = 0; i < set->table->count; i++) {
        const Parameter *row = &set->table->rows[i];
        if (!(row->kinds >> set->kind & 1) || set->assigned_rows >> i & 1)
            continue;
        if (row->map_name && set->maps[row->slot])
            fill_values(set, row, fmax(row->default_value, 1.0));
        else if (row->required_kinds >> set->kind & 1)
            return error_set(error, "expected the option %s%s%s, which %s needs", row->name,
                             row->map_name ? " or " : "", row->map_name ? row->map_name : "",
                             keyword_get(set->table->kinds, set->kind));
    }
    return true;
}
