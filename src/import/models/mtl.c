#include "import/models/mtl.h"

#include "util/arrays.h"
#include "util/line_reader.h"
#include "util/mapped_file.h"
#include "util/number.h"
#include "util/symbol_table.h"

#include <stdlib.h>

static const struct {
    const char *keyword;
    enum aiTextureType type;
} map_statements[] = {
    {"map_kd", aiTextureType_DIFFUSE},        {"map_ke", aiTextureType_EMISSIVE},
    {"map_emissive", aiTextureType_EMISSIVE}, {"norm", aiTextureType_NORMALS},
    {"map_kn", aiTextureType_NORMALS},        {"bump", aiTextureType_HEIGHT},
    {"map_bump", aiTextureType_HEIGHT},       {"map_d", aiTextureType_OPACITY},
    {"map_pm", aiTextureType_METALNESS},      {"map_pr", aiTextureType_DIFFUSE_ROUGHNESS},
};

typedef struct MtlParser {
    LineReader reader;
    MtlLibrary *library;
    const Symbol *current_material; /* nullptr before the first material */
    Scene *scene;
    Error *error;
} MtlParser;

static StringView trim_whitespace(StringView text)
{
    string_view_skip_spaces(&text);
    while (!string_view_is_empty(text) && ascii_is_space(text.end[-1]))
        text.end--;
    return text;
}

/* Parses up to `max_count` numbers; the remaining `values` are unchanged. */
static void parse_numbers(StringView *rest, double *values, int max_count)
{
    for (int i = 0; i < max_count; i++) {
        StringView lookahead = *rest;
        double value = 0.0;
        if (!number_parse(string_view_next_token(&lookahead), &value) || !isfinite((float)value))
            return;
        values[i] = value;
        *rest = lookahead;
    }
}

static void parse_map_option(const MtlParser *parser, StringView *rest, MtlMap *map)
{
    StringView option = string_view_next_token(rest);
    if (string_view_is_keyword(option, "-s")) {
        parse_numbers(rest, map->scale, 3);
    } else if (string_view_is_keyword(option, "-o")) {
        parse_numbers(rest, map->offset, 3);
    } else if (string_view_is_keyword(option, "-bm")) {
        parse_numbers(rest, &map->strength, 1);
    } else if (string_view_is_keyword(option, "-clamp")) {
        map->is_clamped = string_view_is_keyword(string_view_next_token(rest), "on");
    } else {
        double unused[2];
        string_view_next_token(rest); /* every option takes one token or up to three numbers */
        parse_numbers(rest, unused, 2);
        scene_add_warning(parser->scene, "%s: map option %.*s is ignored", parser->reader.path,
                          STRING_VIEW_ARGS(option));
    }
}

static bool add_map(const MtlParser *parser, enum aiTextureType type, StringView rest)
{
    MtlMap *map = malloc(sizeof *map + string_view_length(rest) + 1);
    if (!map)
        return error_set_out_of_memory(parser->error);
    MtlMap **list = &parser->library->maps[parser->current_material->value].first;
    *map = (MtlMap){.next = *list, .type = type, .scale = {1.0, 1.0, 1.0}, .strength = 1.0};
    *list = map;
    for (; string_view_starts_with(rest, "-"); string_view_skip_spaces(&rest))
        parse_map_option(parser, &rest, map);
    memcpy(map->file, rest.begin, string_view_length(rest));
    map->file[string_view_length(rest)] = '\0';
    return true;
}

static bool begin_material(MtlParser *parser, StringView name)
{
    MtlLibrary *library = parser->library;
    if (!library->materials && !(library->materials = calloc(1, sizeof(SymbolTable))))
        return error_set_out_of_memory(parser->error);
    bool ok = symbol_table_find(library->materials, name) ||
              (ARRAY_APPEND(library->maps, library->count, library->capacity, (MtlMapList){}) &&
               symbol_table_append(library->materials, name, parser->reader.line_number));
    parser->current_material = symbol_table_find(library->materials, name);
    return ok || error_set_out_of_memory(parser->error);
}

static bool read_statement(MtlParser *parser, StringView rest)
{
    StringView keyword = string_view_next_token(&rest);
    rest = trim_whitespace(rest);
    if (string_view_is_keyword(keyword, "newmtl") && !string_view_is_empty(rest))
        return begin_material(parser, rest);
    if (!parser->current_material || !string_view_starts_with(rest, "-"))
        return true;
    for (size_t i = 0; i < TR_COUNT_OF(map_statements); i++)
        if (string_view_is_keyword(keyword, map_statements[i].keyword))
            return add_map(parser, map_statements[i].type, rest);
    return true;
}

bool mtl_library_load(MtlLibrary *library, const char *path, Scene *scene, Error *error)
{
    StringView bytes;
    if (!file_map(path, &bytes, error))
        return false;
    MtlParser parser = {.library = library, .scene = scene, .error = error};
    bool ok = line_reader_init(&parser.reader, path, bytes, error);
    for (StringView row; ok && line_reader_next_row(&parser.reader, &row);)
        ok = read_statement(&parser, row) || line_reader_locate_error(&parser.reader, error);
    file_unmap(bytes);
    return ok;
}

static const Symbol *find_material(const MtlLibrary *library, const char *name)
{
    return library->materials ? symbol_table_find(library->materials, string_view_make(name))
                              : nullptr;
}

bool mtl_library_is_undefined(const MtlLibrary *library, const char *material_name)
{
    return !library->is_partial && !find_material(library, material_name);
}

const MtlMap *mtl_library_find_map(const MtlLibrary *library, const char *material_name,
                                   enum aiTextureType type)
{
    const Symbol *symbol = find_material(library, material_name);
    const MtlMap *map = symbol ? library->maps[symbol->value].first : nullptr;
    while (map && map->type != type)
        map = map->next;
    return map;
}

void mtl_library_free(MtlLibrary *library)
{
    for (size_t i = 0; i < library->count; i++)
        for (MtlMap *map = library->maps[i].first, *next; map; map = next) {
            next = map->next;
            free(map);
        }
    free(library->maps);
    if (library->materials)
        symbol_table_free(library->materials);
    free(library->materials);
}
