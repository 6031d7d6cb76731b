#include "import/models/validate.h"

#include "util/line_reader.h"
#include "util/number.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { ATTRIBUTE_POSITION, ATTRIBUTE_UV, ATTRIBUTE_NORMAL, ATTRIBUTE_COUNT };

static const struct {
    const char *keyword, *name;
    int min_components;
} attributes[ATTRIBUTE_COUNT] = {
    {"v", "vertex", 3}, {"vt", "texture coordinate", 2}, {"vn", "normal", 3}};

typedef struct ObjValidator {
    LineReader reader;
    double counts[ATTRIBUTE_COUNT];
    bool needs_normalizing;
    const AssetResolver *assets;
    Scene *scene;
    MtlLibrary *library;
    Error *error;
} ObjValidator;

/* A trailing backslash continues the statement on the next line. */
static bool read_statement(LineReader *reader, StringView *statement)
{
    if (!line_reader_next_row(reader, statement))
        return false;
    for (StringView next;; statement->end = next.end) {
        while (ascii_is_space(statement->end[-1]))
            statement->end--;
        if (statement->end[-1] != '\\' || *statement->begin == '#' ||
            !line_reader_next_row(reader, &next))
            return true;
    }
}

/* Returns an empty token at the end of the statement or at a comment. */
static StringView read_token(StringView *rest)
{
    StringView token = string_view_next_token(rest);
    if (string_view_is_keyword(token, "\\"))
        token = string_view_next_token(rest);
    token.end = string_view_starts_with(token, "#") ? token.begin : token.end;
    return token;
}

static int find_attribute(StringView keyword)
{
    int attribute = 0;
    while (attribute < ATTRIBUTE_COUNT &&
           !string_view_is_keyword(keyword, attributes[attribute].keyword))
        attribute++;
    return attribute;
}

static bool validate_attribute(ObjValidator *validator, int attribute, StringView rest)
{
    int count = 0;
    for (StringView token; token = read_token(&rest), !string_view_is_empty(token); count++) {
        double value = 0.0;
        if (!number_read(token, attributes[attribute].name, &value, validator->error))
            return false;
        if (attribute == ATTRIBUTE_POSITION && !isfinite((float)value))
            return error_set(validator->error, "expected a finite position");
        validator->needs_normalizing |= *token.begin == '.';
    }
    validator->counts[attribute]++;
    if (count < attributes[attribute].min_components)
        return error_set(validator->error,
                         "expected %d numbers for a %s, found %d; is the file truncated?",
                         attributes[attribute].min_components, attributes[attribute].name, count);
    return attribute != ATTRIBUTE_POSITION || count == 3 || count == 4 || count == 6 ||
           error_set(validator->error, "expected x y z, x y z w or x y z r g b, found %d numbers",
                     count);
}

/* Sets a bit in `attribute_mask` for each attribute that `vertex` indexes. */
static bool validate_face_vertex(ObjValidator *validator, StringView vertex,
                                 unsigned *attribute_mask)
{
    for (int attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++) {
        StringView token = string_view_split(&vertex, '/');
        if (string_view_is_empty(token) && attribute != ATTRIBUTE_POSITION)
            continue;
        *attribute_mask |= 1U << attribute;
        double index = 0.0, count = validator->counts[attribute];
        if (!number_parse(token, &index) || index == 0.0 || index != trunc(index) ||
            fabs(index) > count)
            return error_set(
                validator->error,
                "expected the index of one of the %.0f \"%s\" lines above, counting from 1 "
                "or back from -1; found \"%.*s\"",
                count, attributes[attribute].keyword, STRING_VIEW_ARGS(token));
    }
    return string_view_is_empty(vertex) ||
           error_set(validator->error, "a face vertex has more than three indices");
}

static bool validate_face(ObjValidator *validator, StringView rest)
{
    int count = 0;
    unsigned first_mask = 0;
    for (StringView vertex; vertex = read_token(&rest), !string_view_is_empty(vertex); count++) {
        unsigned attribute_mask = 0;
        if (!validate_face_vertex(validator, vertex, &attribute_mask))
            return false;
        if (count > 0 && attribute_mask != first_mask)
            return error_set(validator->error, "expected all vertices of a face to have the same "
                                               "attributes; is the file truncated?");
        first_mask = attribute_mask;
    }
    return count >= 3 ||
           error_set(validator->error,
                     "expected 3 or more vertices, found %d; is the file truncated?", count);
}

static void read_library(const ObjValidator *validator, StringView relative)
{
    char path[PATH_MAX];
    string_view_skip_spaces(&relative);
    Error error;
    if (asset_resolve(validator->assets, ASSET_MATERIAL, relative, path, &error) ==
            ASSET_RESOLVED &&
        mtl_library_load(validator->library, path, validator->scene, &error))
        return;
    validator->library->is_partial = true;
    scene_add_warning(validator->scene, "%s:%zu: a material library is ignored: %s",
                      validator->reader.path, validator->reader.line_number, error.message);
}

static bool validate_statement(ObjValidator *validator, StringView rest)
{
    StringView keyword = string_view_next_token(&rest);
    int attribute = find_attribute(keyword);
    if (attribute < ATTRIBUTE_COUNT || string_view_is_keyword(keyword, "f")) {
        validator->needs_normalizing |=
            string_view_contains(rest, '\\') || string_view_contains(rest, '#');
        return attribute < ATTRIBUTE_COUNT ? validate_attribute(validator, attribute, rest)
                                           : validate_face(validator, rest);
    }
    if (validator->scene && string_view_is_keyword(keyword, "mtllib"))
        read_library(validator, rest);
    if (validator->scene &&
        (string_view_is_keyword(keyword, "surf") || string_view_is_keyword(keyword, "curv")))
        scene_add_warning(validator->scene, "%s: free-form curves and surfaces are ignored",
                          validator->reader.path);
    return true;
}

static void write_normalized(StringView statement, FILE *stream)
{
    StringView rest = statement, keyword = string_view_next_token(&rest);
    if (find_attribute(keyword) == ATTRIBUTE_COUNT && !string_view_is_keyword(keyword, "f")) {
        fwrite(statement.begin, 1, string_view_length(statement), stream);
    } else {
        fwrite(keyword.begin, 1, string_view_length(keyword), stream);
        for (StringView token; token = read_token(&rest), !string_view_is_empty(token);) {
            fputs(*token.begin == '.' ? " 0" : " ", stream);
            fwrite(token.begin, 1, string_view_length(token), stream);
        }
    }
    fputc('\n', stream);
}

static bool normalize_text(LineReader reader, StringView *normalized, Error *error)
{
    char *bytes = nullptr;
    size_t size = 0;
    FILE *stream = open_memstream(&bytes, &size);
    for (StringView statement; stream && read_statement(&reader, &statement);)
        write_normalized(statement, stream);
    if (stream && fclose(stream) == 0) {
        *normalized = (StringView){bytes, bytes + size};
        return true;
    }
    free(bytes);
    return error_set(error, "%s: out of memory", reader.path);
}

bool obj_validate(const char *path, StringView bytes, const AssetResolver *assets,
                  MtlLibrary *library, StringView *normalized, Error *error)
{
    ObjValidator validator = {.assets = assets,
                              .scene = assets ? assets->scene : nullptr,
                              .library = library,
                              .error = error};
    if (!line_reader_init(&validator.reader, path, bytes, error))
        return false;
    const LineReader start = validator.reader;
    validator.needs_normalizing = start.remaining.begin != bytes.begin;
    for (StringView statement; read_statement(&validator.reader, &statement);) {
        validator.needs_normalizing |= statement.begin > bytes.begin && statement.begin[-1] != '\n';
        if (!validate_statement(&validator, statement))
            return line_reader_locate_error(&validator.reader, error);
    }
    return !validator.needs_normalizing || normalize_text(start, normalized, error);
}
