/* Typed access to a statement's parameters, and diagnostics with source locations. */
#include "import/pbrt/importer.h"

#include "import/spectrum.h"
#include "util/arrays.h"
#include "util/decimal.h"
#include "util/mapped_file.h"
#include "util/number.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_WARNING_COUNT = 64, MAX_REFERENCE_DEPTH = 32 };

static void locate_message(const PbrtReader *reader, const char *position, Error *message)
{
    pbrt_locate_error(&reader->importer->document,
                      position ? position : reader->statement->keyword.begin, message);
}

bool pbrt_check(const PbrtReader *reader, const char *position, bool ok)
{
    if (!ok && pbrt_is_ok(reader)) {
        *reader->error = *reader->cause;
        locate_message(reader, position, reader->error);
    }
    return pbrt_is_ok(reader);
}

bool pbrt_fail(const PbrtReader *reader, const char *position, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reader->cause->message, sizeof reader->cause->message, format, arguments);
    va_end(arguments);
    pbrt_check(reader, position, false);
    return false;
}

void pbrt_warn(const PbrtReader *reader, const char *position, const char *format, ...)
{
    SymbolTable *warnings = &reader->importer->warnings;
    Error warning;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(warning.message, sizeof warning.message, format, arguments);
    va_end(arguments);
    const StringView text = string_view_make(warning.message);
    if (warnings->count == MAX_WARNING_COUNT || symbol_table_find(warnings, text) ||
        !symbol_table_append(warnings, text, 0))
        return;
    locate_message(reader, position, &warning);
    scene_add_warning(reader->importer->scene, "%s", warning.message);
}

void pbrt_warn_unused_parameters(const PbrtReader *reader)
{
    const PbrtStatement *statement = reader->statement;
    for (size_t i = 0; i < statement->parameter_count; i++) {
        const PbrtParameter *parameter =
            &reader->importer->document.parameters[statement->first_parameter + i];
        if (!parameter->is_used)
            pbrt_warn(reader, parameter->name.begin, "the parameter \"%.*s\" of %.*s is ignored",
                      STRING_VIEW_ARGS(parameter->name), STRING_VIEW_ARGS(statement->keyword));
    }
}

PbrtReader pbrt_select_statement(const PbrtReader *reader, uint32_t index)
{
    return (PbrtReader){reader->importer, &reader->importer->document.statements[index],
                        reader->error, reader->cause, reader->depth + 1};
}

PbrtReader pbrt_select_definition(const PbrtReader *reader, PbrtNamespace space, StringView name)
{
    static const char *const labels[] = {"material", "medium", "object", "float texture",
                                         "spectrum texture"};
    const Symbol *symbol = symbol_table_find(&reader->importer->document.names[space], name);
    if (!symbol)
        pbrt_fail(reader, name.begin, "the %s \"%.*s\" is not defined", labels[space],
                  STRING_VIEW_ARGS(name));
    if (reader->depth > MAX_REFERENCE_DEPTH)
        pbrt_fail(reader, name.begin,
                  "the %s \"%.*s\" refers to itself, or is nested more than %d deep", labels[space],
                  STRING_VIEW_ARGS(name), MAX_REFERENCE_DEPTH);
    return pbrt_select_statement(reader, symbol && pbrt_is_ok(reader) ? symbol->value : 0);
}

int pbrt_find_type(const PbrtReader *reader, KeywordTable types)
{
    const StringView type = reader->statement->type.begin ? reader->statement->type
                                                          : pbrt_get_string(reader, "type", "");
    const int row = keyword_find(types, type, "a type", reader->cause);
    return pbrt_check(reader, nullptr, row >= 0) ? row : -1;
}

static PbrtParameter *find_own_parameter(const PbrtDocument *document,
                                         const PbrtStatement *statement, StringView name)
{
    for (size_t i = 0; i < statement->parameter_count; i++)
        if (string_view_equals(document->parameters[statement->first_parameter + i].name, name))
            return &document->parameters[statement->first_parameter + i];
    return nullptr;
}

static const PbrtParameter *find_parameter(const PbrtReader *reader, StringView name)
{
    const PbrtDocument *document = &reader->importer->document;
    PbrtParameter *parameter = find_own_parameter(document, reader->statement, name);
    if (parameter)
        parameter->is_used = true;
    for (uint32_t index = reader->statement->defaults; index && !parameter;
         index = document->statements[index].defaults)
        parameter = find_own_parameter(document, &document->statements[index], name);
    return parameter;
}

const PbrtParameter *pbrt_find_parameter(const PbrtReader *reader, const char *name)
{
    return find_parameter(reader, string_view_make(name));
}

void pbrt_skip_parameters(const PbrtReader *reader, const char *names)
{
    for (StringView list = string_view_make(names); !string_view_is_empty(list);)
        find_parameter(reader, string_view_next_token(&list));
}

double *pbrt_get_array(const PbrtReader *reader, const char *name, size_t width, size_t *count)
{
    const PbrtParameter *parameter = pbrt_find_parameter(reader, name);
    *count = 0;
    if (!parameter)
        return nullptr;
    double *values = nullptr, value = 0.0;
    size_t length = 0, capacity = 0;
    StringView text = parameter->values;
    for (pbrt_skip_spaces(&text); !string_view_is_empty(text) && pbrt_is_ok(reader);
         pbrt_skip_spaces(&text)) {
        const char *begin = text.begin, *end = decimal_parse(begin, text.end, &value);
        if (end > begin && isfinite(value) && (end == text.end || ascii_is_space(*end)))
            text.begin = end;
        else
            pbrt_check(reader, begin,
                       number_read_finite(pbrt_next_token(&text), name, &value, reader->cause));
        if (!ARRAY_APPEND(values, length, capacity, value))
            pbrt_fail(reader, nullptr, "out of memory");
    }
    if (length == 0 || length % width != 0 || length / width > MESH_MAX_POINTS)
        pbrt_fail(reader, parameter->name.begin,
                  "expected a positive multiple of %zu numbers for %s, found %zu", width, name,
                  length);
    if (!pbrt_is_ok(reader)) {
        free(values);
        return nullptr;
    }
    *count = length / width;
    return values;
}

bool pbrt_get_numbers(const PbrtReader *reader, const char *name, double *values, size_t count)
{
    size_t length = 0;
    double *array = pbrt_get_array(reader, name, 1, &length);
    if (array && length == count)
        memcpy(values, array, count * sizeof *array);
    else if (array)
        pbrt_fail(reader, pbrt_find_parameter(reader, name)->name.begin,
                  "expected %zu number%s for %s, found %zu", count, count > 1 ? "s" : "", name,
                  length);
    free(array);
    return length == count;
}

double pbrt_get_float(const PbrtReader *reader, const char *name, double fallback)
{
    pbrt_get_numbers(reader, name, &fallback, 1);
    return fallback;
}

uint32_t pbrt_get_integer(const PbrtReader *reader, const char *name, uint32_t min_value,
                          uint32_t max_value, uint32_t fallback)
{
    const double value = pbrt_get_float(reader, name, fallback);
    if (value >= min_value && value <= max_value && value == floor(value))
        return (uint32_t)value;
    pbrt_fail(reader, pbrt_find_parameter(reader, name)->name.begin,
              "expected an integer from %u to %u for %s, found %g", min_value, max_value, name,
              value);
    return fallback;
}

Vec3d pbrt_get_point(const PbrtReader *reader, const char *name, Vec3d fallback)
{
    double values[3];
    return pbrt_get_numbers(reader, name, values, 3) ? vec3d_load(values) : fallback;
}

bool pbrt_get_bool(const PbrtReader *reader, const char *name, bool fallback)
{
    static const char *const words[] = {"false", "true"};
    const PbrtParameter *parameter = pbrt_find_parameter(reader, name);
    if (!parameter)
        return fallback;
    StringView text = parameter->values, token = pbrt_next_token(&text);
    pbrt_unquote(&token, name, nullptr);
    const int row = keyword_find(KEYWORD_TABLE(words), token, "a bool", reader->cause);
    return pbrt_check(reader, parameter->name.begin, row >= 0) && row == 1;
}

StringView pbrt_get_string(const PbrtReader *reader, const char *name, const char *fallback)
{
    const PbrtParameter *parameter = pbrt_find_parameter(reader, name);
    if (!parameter)
        return string_view_make(fallback);
    StringView text = parameter->values, token = pbrt_next_token(&text);
    return pbrt_check(reader, parameter->name.begin,
                      pbrt_unquote(&token, "a string", reader->cause))
               ? token
               : string_view_make(fallback);
}

bool pbrt_get_path(const PbrtReader *reader, const char *name, AssetKind kind, char path[PATH_MAX])
{
    const StringView reference = pbrt_get_string(reader, name, "");
    if (string_view_is_empty(reference))
        return pbrt_fail(reader, nullptr, "expected the parameter \"string %s\"", name);
    return pbrt_is_ok(reader) &&
           pbrt_check(reader, reference.begin,
                      asset_resolve(&reader->importer->assets, kind, reference, path,
                                    reader->cause) == ASSET_RESOLVED);
}

static Vec3d convert_to_srgb(PbrtColorSpace space, Vec3d rgb)
{
    static const Vec3d rows[][3] = {[SPACE_SRGB] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                                    [SPACE_P3] = {{1.22494, -0.22494, 0},
                                                  {-0.04206, 1.04206, 0},
                                                  {-0.01964, -0.07864, 1.09828}},
                                    [SPACE_REC2020] = {{1.66049, -0.58764, -0.07285},
                                                       {-0.12455, 1.13290, -0.00835},
                                                       {-0.01815, -0.10058, 1.11873}},
                                    [SPACE_ACES] = {{2.52169, -1.13413, -0.38756},
                                                    {-0.27648, 1.37272, -0.09624},
                                                    {-0.01538, -0.15297, 1.16835}}};
    return (Vec3d){vec3d_dot(rows[space][0], rgb), vec3d_dot(rows[space][1], rgb),
                   vec3d_dot(rows[space][2], rgb)};
}

static bool remove_prefix(StringView *name, const char *prefix)
{
    const bool has_prefix = string_view_starts_with(*name, prefix);
    name->begin += has_prefix ? strlen(prefix) : 0;
    return has_prefix;
}

/* "metal-Au-eta", "metal-Au-k", "glass-BK7", "stdillum-D65" or "illum-acesD60". */
static bool find_named_spectrum(StringView name, Vec3d *rgb)
{
    if (remove_prefix(&name, "metal-")) {
        Vec3d eta, k;
        if (!spectrum_find_conductor(string_view_split(&name, '-'), &eta, &k))
            return false;
        *rgb = string_view_is_keyword(name, "k") ? k : eta;
        return string_view_is_keyword(name, "k") || string_view_is_keyword(name, "eta");
    }
    if (remove_prefix(&name, "glass-")) {
        char flint_name[MAX_PRINTED_LENGTH +
                        2]; /* pbrt's F5, F10 and F11 are Schott's SF5, SF10 and SF11 */
        snprintf(flint_name, sizeof flint_name, "S%.*s", STRING_VIEW_ARGS(name));
        double ior = 0.0;
        const bool is_known =
            spectrum_find_ior(string_view_make(flint_name), &ior) || spectrum_find_ior(name, &ior);
        *rgb = vec3d_splat(ior);
        return is_known;
    }
    return (remove_prefix(&name, "stdillum-") || remove_prefix(&name, "illum-")) &&
           spectrum_find_illuminant(name, rgb);
}

static Vec3d read_spectrum(const PbrtReader *reader, const char *name, SpectrumKind kind)
{
    const PbrtParameter *parameter = pbrt_find_parameter(reader, name);
    Vec3d rgb = {};
    StringView text = parameter->values;
    char path[PATH_MAX];
    if (!string_view_starts_with(pbrt_next_token(&text), "\"")) {
        size_t count = 0;
        double *pairs = pbrt_get_array(reader, name, 2, &count);
        if (count == 1)
            rgb = vec3d_splat(pairs[1]);
        else if (pairs)
            pbrt_check(reader, parameter->name.begin,
                       spectrum_to_rgb(pairs, count, kind, &rgb, reader->cause));
        free(pairs);
    } else if (!find_named_spectrum(pbrt_get_string(reader, name, ""), &rgb) &&
               pbrt_get_path(reader, name, ASSET_BUFFER, path) &&
               pbrt_check(reader, parameter->name.begin, file_map(path, &text, reader->cause))) {
        if (!spectrum_text_to_rgb(text, kind, &rgb, reader->cause))
            pbrt_check(reader, parameter->name.begin,
                       error_set(reader->cause, "%s: %s", path, reader->cause->message));
        file_unmap(text);
    }
    return rgb;
}

static Vec3d normalize_luminance(Vec3d rgb)
{
    return rgb_to_luminance(rgb) > 0.0 ? vec3d_scale(rgb, 1.0 / rgb_to_luminance(rgb)) : rgb;
}

static Vec3d get_spectrum(const PbrtReader *reader, const char *name, SpectrumKind kind, Vec3d rgb)
{
    const PbrtParameter *parameter = pbrt_find_parameter(reader, name);
    if (!parameter)
        return rgb;
    if (string_view_is_keyword(parameter->type, "rgb"))
        rgb = convert_to_srgb(reader->statement->state.color_space,
                              pbrt_get_point(reader, name, rgb));
    else if (string_view_is_keyword(parameter->type, "blackbody"))
        rgb = normalize_luminance(blackbody_to_rgb(pbrt_get_float(reader, name, 0.0)));
    else if (!string_view_is_keyword(parameter->type, "spectrum"))
        rgb = vec3d_splat(pbrt_get_float(reader, name, 0.0));
    else if (kind == SPECTRUM_RADIANCE)
        rgb = normalize_luminance(read_spectrum(reader, name, kind));
    else
        rgb = read_spectrum(reader, name, kind);
    return vec3d_max(rgb, (Vec3d){});
}

Vec3d pbrt_get_color(const PbrtReader *reader, const char *name, Vec3d fallback)
{
    return get_spectrum(reader, name, SPECTRUM_REFLECTANCE, fallback);
}

Vec3d pbrt_get_illuminant(const PbrtReader *reader, const char *name)
{
    return get_spectrum(reader, name, SPECTRUM_RADIANCE, vec3d_splat(1.0));
}

Transform pbrt_get_transform(const PbrtReader *reader, Vec3d *motion)
{
    const PbrtImporter *importer = reader->importer;
    const Transform *keys = reader->statement->state.transforms;

    const Vec3d shift = vec3d_sub(keys[1].offset, keys[0].offset);
    for (int i = 0; i < 3; i++)
        if (vec3d_length(vec3d_sub(keys[1].basis[i], keys[0].basis[i])) >
            1e-6 * vec3d_length(keys[0].basis[i]))
            pbrt_warn(reader, nullptr, "animated rotation and scaling are ignored");
    if (motion)
        *motion = vec3d_scale(shift, importer->shutter[1] - importer->shutter[0]);
    else if (vec3d_length(shift) > 0.0)
        pbrt_warn(reader, nullptr, "the motion of %.*s is ignored",
                  STRING_VIEW_ARGS(reader->statement->keyword));
    Transform transform = keys[0];
    transform_translate(&transform, vec3d_scale(shift, importer->shutter[0]));

    return pbrt_check(reader, nullptr, transform_resolve(&transform, reader->cause))
               ? transform
               : transform_identity();
}
