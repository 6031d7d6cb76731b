#include "import/pbrt/document.h"

#include "util/arrays.h"
#include "util/mapped_file.h"
#include "util/number.h"

#include <stdlib.h>

enum { MAX_BLOCK_DEPTH = 1024, MAX_ATTRIBUTE_COUNT = 64, MAX_PARAMETER_COUNT = 256 };

typedef struct Block {
    PbrtState state;
    const char *position;
    int kind; /* the argument of its directives */
} Block;

enum { BLOCK_ATTRIBUTE, BLOCK_TRANSFORM, BLOCK_OBJECT };

typedef struct CoordinateSystem {
    Transform transforms[2];
} CoordinateSystem;

typedef struct DocumentParser {
    PbrtDocument *document;
    const AssetResolver *assets;
    Error *error;
    StringView text, keyword;
    const char *position; /* of the last token, for messages */
    PbrtState state;
    bool is_in_world, is_in_object;
    Block *blocks;
    CoordinateSystem *systems;
    size_t block_count, block_capacity, system_count, system_capacity;
    SymbolTable system_names;
} DocumentParser;

bool pbrt_locate_error(const PbrtDocument *document, const char *position, Error *error)
{
    for (size_t i = 0; i < document->source_count; i++) {
        const PbrtSource *source = &document->sources[i];
        if ((uintptr_t)position - (uintptr_t)source->text.begin >= string_view_length(source->text))
            continue;
        size_t line = 1;
        for (const char *c = source->text.begin; c < position; c++)
            line += *c == '\n';
        return error_set(error, "%s:%zu: %s", source->path, line, error->message);
    }
    return error_set(error, "%s: %s", document->sources[0].path, error->message);
}

static StringView read_token(DocumentParser *p)
{
    const StringView token = pbrt_next_token(&p->text);
    p->position = string_view_is_empty(token) ? p->position : token.begin;
    return token;
}

static bool is_next(DocumentParser *p, const char *prefix)
{
    pbrt_skip_spaces(&p->text);
    return string_view_starts_with(p->text, prefix);
}

static bool read_string(DocumentParser *p, const char *label, StringView *string)
{
    *string = read_token(p);
    return pbrt_unquote(string, label, p->error);
}

static bool read_numbers(DocumentParser *p, double *values, size_t count)
{
    const bool has_brackets = is_next(p, "[");
    p->text.begin += has_brackets;
    for (size_t i = 0; i < count; i++)
        if (!number_read_finite(read_token(p), "a transform", &values[i], p->error))
            return false;
    return !has_brackets || string_view_starts_with(read_token(p), "]") ||
           error_set(p->error, "expected ] after %zu numbers", count);
}

/* The values are parsed later, and in parallel for meshes. */
static bool read_values(DocumentParser *p, StringView *values)
{
    *values = read_token(p);
    if (string_view_is_empty(*values) || *values->begin == ']')
        return error_set(p->error, "expected a value for the parameter");
    if (*values->begin != '[')
        return true;
    for (const char *c = values->end; c < p->text.end && *c != '[';) {
        if (*c != ']' && *c != '"' && *c != '#') {
            c++;
            continue;
        }
        p->text.begin = c;
        pbrt_skip_spaces(&p->text);
        c = p->text.begin;
        if (string_view_starts_with(p->text, "\"")) {
            c = pbrt_next_token(&p->text).end;
        } else if (string_view_starts_with(p->text, "]")) {
            *values = (StringView){values->end, p->text.begin++};
            return true;
        }
    }
    return error_set(p->error, "expected a ] to close this [");
}

static bool read_parameters(DocumentParser *p, PbrtStatement *statement)
{
    static const char *const types[] = {
        "float",  "integer", "string",   "bool",      "rgb",     "texture", "point3",  "normal",
        "point2", "point",   "spectrum", "blackbody", "normal3", "vector",  "vector2", "vector3"};
    PbrtDocument *document = p->document;
    statement->first_parameter = document->parameter_count - statement->parameter_count;
    while (is_next(p, "\"")) {
        StringView declaration;
        if (!read_string(p, "a parameter's type and name", &declaration))
            return false;
        PbrtParameter parameter = {.type = string_view_next_token(&declaration)};
        parameter.name = string_view_next_token(&declaration);
        if (keyword_find(KEYWORD_TABLE(types), parameter.type, "a parameter type", p->error) < 0)
            return false;
        if (string_view_is_empty(parameter.name))
            return error_set(p->error, "expected a parameter name after its type");
        if (++statement->parameter_count > MAX_PARAMETER_COUNT)
            return error_set(p->error, "a statement may have at most %d parameters",
                             MAX_PARAMETER_COUNT);
        if (!read_values(p, &parameter.values))
            return false;
        if (!ARRAY_APPEND(document->parameters, document->parameter_count,
                          document->parameter_capacity, parameter))
            return error_set_out_of_memory(p->error);
    }
    return true;
}

/* Returns its index, or 0 on failure. */
static uint32_t add_statement(DocumentParser *p, PbrtStatement statement)
{
    PbrtDocument *document = p->document;
    const uint32_t index = (uint32_t)document->statement_count;
    const PbrtKind target = statement.kind == PBRT_AREA_LIGHT ? PBRT_LIGHT : statement.kind;
    statement.keyword = p->keyword;
    statement.state = p->state;
    if (target <= PBRT_TEXTURE)
        statement.defaults = p->state.attributes[target];
    if (index == SCENE_MAX_SHAPES)
        return error_set(p->error, "a scene may have at most %d statements", SCENE_MAX_SHAPES);
    if (!ARRAY_APPEND(document->statements, document->statement_count, document->statement_capacity,
                      statement))
        return error_set_out_of_memory(p->error);
    document->last_of_kind[statement.kind] = index;
    if (statement.kind == PBRT_AREA_LIGHT)
        p->state.area_light = index;
    if (statement.kind == PBRT_MEDIUM_INTERFACE)
        p->state.media = index;
    if (statement.kind == PBRT_MATERIAL_REFERENCE ||
        (statement.kind == PBRT_MATERIAL && !statement.name.begin))
        p->state.material = index;
    return index;
}

static bool add_definition(DocumentParser *p, PbrtNamespace space, PbrtStatement statement)
{
    SymbolTable *names = &p->document->names[space];
    p->position = p->keyword.begin;
    if (string_view_is_empty(statement.name))
        return error_set(p->error, "expected a name that is not empty");
    if (symbol_table_find(names, statement.name))
        return error_set(p->error, "\"%.*s\" is already defined", STRING_VIEW_ARGS(statement.name));
    const uint32_t index = add_statement(p, statement);
    return index && (symbol_table_insert(names, statement.name, 0, index) ||
                     error_set_out_of_memory(p->error));
}

static bool set_transforms(DocumentParser *p, Transform transform, bool is_relative)
{
    transform = transform_expand(&transform);
    for (int i = 0; i < 2; i++)
        if (!p->state.is_inactive[i])
            p->state.transforms[i] =
                is_relative ? transform_compose(&transform, &p->state.transforms[i]) : transform;
    return true;
}

static bool parse_identity(DocumentParser *p, int)
{
    return set_transforms(p, transform_identity(), false);
}

static bool parse_translate(DocumentParser *p, int)
{
    double v[3];
    if (!read_numbers(p, v, 3))
        return false;
    Transform transform = transform_identity();
    transform.offset = vec3d_load(v);
    return set_transforms(p, transform, true);
}

static bool parse_scale(DocumentParser *p, int)
{
    double v[3];
    return read_numbers(p, v, 3) &&
           set_transforms(p, (Transform){1.0, .basis = {{.x = v[0]}, {.y = v[1]}, {.z = v[2]}}},
                          true);
}

/* Rodrigues' formula. */
static bool parse_rotate(DocumentParser *p, int)
{
    double v[4];
    if (!read_numbers(p, v, 4))
        return false;
    const Vec3d axis = vec3d_normalize(vec3d_load(v + 1));
    if (vec3d_length(axis) == 0.0)
        return error_set(p->error, "expected an axis of rotation that is not zero");
    Transform rotation = transform_identity(), planar = rotation;
    transform_rotate(&planar, 2, v[0]);
    const double cosine = planar.basis[0].x, sine = planar.basis[0].y;
    for (Vec3d *column = rotation.basis; column < rotation.basis + 3; column++)
        *column = vec3d_add(
            vec3d_add(vec3d_scale(*column, cosine), vec3d_scale(vec3d_cross(axis, *column), sine)),
            vec3d_scale(axis, vec3d_dot(axis, *column) * (1.0 - cosine)));
    return set_transforms(p, rotation, true);
}

static bool parse_look_at(DocumentParser *p, int)
{
    double v[9];
    if (!read_numbers(p, v, 9))
        return false;
    const Vec3d from = vec3d_load(v), up = vec3d_load(v + 6),
                forward = vec3d_normalize(vec3d_sub(vec3d_load(v + 3), from));
    if (vec3d_are_parallel(up, forward))
        return error_set(p->error, "expected an up vector and a view direction that are non-zero "
                                   "and not parallel");
    const Vec3d right = vec3d_normalize(vec3d_cross(up, forward));
    const Transform camera = {1.0, {right, vec3d_cross(forward, right), forward}, .offset = from};
    return set_transforms(p, transform_invert(&camera), true);
}

static bool parse_matrix(DocumentParser *p, int is_relative)
{
    double m[16];
    if (!read_numbers(p, m, 16))
        return false;
    if (fabs(m[3]) + fabs(m[7]) + fabs(m[11]) >= 1e-6 * fabs(m[15]))
        return error_set(p->error, "expected an affine matrix, found the last row %g %g %g %g",
                         m[3], m[7], m[11], m[15]);
    const Transform transform = {1.0 / m[15],
                                 {vec3d_load(m), vec3d_load(m + 4), vec3d_load(m + 8)},
                                 .offset = vec3d_scale(vec3d_load(m + 12), 1.0 / m[15])};
    return set_transforms(p, transform, is_relative);
}

static bool parse_active_transform(DocumentParser *p, int)
{
    static const char *const times[] = {"starttime", "endtime", "all"};
    const int row = keyword_find(KEYWORD_TABLE(times), read_token(p), "a time", p->error);
    p->state.is_inactive[0] = row == 1;
    p->state.is_inactive[1] = row == 0;
    return row >= 0;
}

static bool parse_transform_times(DocumentParser *p, int)
{
    return read_numbers(p, p->document->transform_times, 2);
}

static bool define_system(DocumentParser *p, StringView name, const Transform transforms[2])
{
    const CoordinateSystem system = {{transforms[0], transforms[1]}};
    const Symbol *symbol = symbol_table_find(&p->system_names, name);
    if (symbol)
        p->systems[symbol->value] = system;
    return symbol || string_view_is_empty(name) ||
           (ARRAY_APPEND(p->systems, p->system_count, p->system_capacity, system) &&
            symbol_table_append(&p->system_names, name, 0)) ||
           error_set_out_of_memory(p->error);
}

static bool parse_coordinate_system(DocumentParser *p, int is_definition)
{
    StringView name;
    if (!read_string(p, "the name of a coordinate system", &name))
        return false;
    if (is_definition)
        return define_system(p, name, p->state.transforms);
    const Symbol *symbol = symbol_table_find(&p->system_names, name);
    if (!symbol)
        return error_set(p->error, "the coordinate system \"%.*s\" is not defined",
                         STRING_VIEW_ARGS(name));
    memcpy(p->state.transforms, p->systems[symbol->value].transforms, sizeof p->state.transforms);
    return true;
}

static bool parse_world_begin(DocumentParser *p, int)
{
    p->is_in_world = true;
    p->state.is_inactive[0] = p->state.is_inactive[1] = false;
    return set_transforms(p, transform_identity(), false) &&
           define_system(p, string_view_make("world"), p->state.transforms);
}

static bool parse_reverse_orientation(DocumentParser *p, int)
{
    p->state.is_reversed = !p->state.is_reversed;
    return true;
}

static bool parse_color_space(DocumentParser *p, int)
{
    static const char *const spaces[] = {"srgb", "dci-p3", "rec2020", "aces2065-1"};
    StringView name;
    const int row = read_string(p, "a colour space", &name)
                        ? keyword_find(KEYWORD_TABLE(spaces), name, "a colour space", p->error)
                        : -1;
    p->state.color_space = row < 0 ? SPACE_SRGB : (PbrtColorSpace)row;
    return row >= 0;
}

static bool parse_block_begin(DocumentParser *p, int kind)
{
    if (p->block_count == MAX_BLOCK_DEPTH)
        return error_set(p->error, "blocks may be nested at most %d deep", MAX_BLOCK_DEPTH);
    if (!ARRAY_APPEND(p->blocks, p->block_count, p->block_capacity,
                      ((Block){p->state, p->position, kind})))
        return error_set_out_of_memory(p->error);
    if (kind != BLOCK_OBJECT)
        return true;
    if (p->is_in_object)
        return error_set(p->error, "expected ObjectEnd before another ObjectBegin");
    p->is_in_object = true;
    PbrtStatement statement = {.kind = PBRT_OBJECT_BEGIN};
    return read_string(p, "the name of the object", &statement.name) &&
           add_definition(p, NAMESPACE_OBJECTS, statement);
}

static bool parse_block_end(DocumentParser *p, int kind)
{
    if (p->block_count == 0 || p->blocks[p->block_count - 1].kind != kind)
        return error_set(p->error, "%.*s does not match the innermost open block",
                         STRING_VIEW_ARGS(p->keyword));
    const PbrtState *outer = &p->blocks[--p->block_count].state;
    if (kind == BLOCK_TRANSFORM)
        memcpy(p->state.transforms, outer->transforms, sizeof outer->transforms);
    else
        p->state = *outer;
    p->is_in_object &= kind != BLOCK_OBJECT;
    return kind != BLOCK_OBJECT || add_statement(p, (PbrtStatement){.kind = PBRT_OBJECT_END});
}

/* A type and parameters. */
static bool parse_entity(DocumentParser *p, int kind)
{
    PbrtStatement statement = {.kind = (PbrtKind)kind};
    if (!read_string(p, "a type", &statement.type) || !read_parameters(p, &statement) ||
        !add_statement(p, statement))
        return false;
    return kind != PBRT_CAMERA ||
           define_system(p, string_view_make("camera"),
                         (Transform[]){transform_invert(&p->state.transforms[0]),
                                       transform_invert(&p->state.transforms[1])});
}

static bool parse_option(DocumentParser *p, int)
{
    PbrtStatement statement = {.kind = PBRT_IGNORED};
    return read_parameters(p, &statement) && add_statement(p, statement);
}

static bool parse_named_entity(DocumentParser *p, int kind)
{
    PbrtStatement statement = {.kind = (PbrtKind)kind};
    return read_string(p, "a name", &statement.name) && read_parameters(p, &statement) &&
           add_definition(p, kind == PBRT_MEDIUM ? NAMESPACE_MEDIA : NAMESPACE_MATERIALS,
                          statement);
}

static bool parse_texture(DocumentParser *p, int)
{
    static const char *const value_types[] = {"float", "spectrum"};
    PbrtStatement statement = {.kind = PBRT_TEXTURE};
    StringView value_type;
    if (!read_string(p, "a name", &statement.name) ||
        !read_string(p, "float or spectrum", &value_type))
        return false;
    const int row = keyword_find(KEYWORD_TABLE(value_types), value_type, "a value type", p->error);
    statement.is_float_texture = row == 0;
    return row >= 0 && read_string(p, "a type", &statement.type) &&
           read_parameters(p, &statement) &&
           add_definition(p, row == 0 ? NAMESPACE_FLOAT_TEXTURES : NAMESPACE_SPECTRUM_TEXTURES,
                          statement);
}

static bool parse_reference(DocumentParser *p, int kind)
{
    PbrtStatement statement = {.kind = (PbrtKind)kind};
    if (kind == PBRT_INSTANCE && p->is_in_object)
        return error_set(p->error, "expected ObjectEnd before ObjectInstance");
    if (!read_string(p, "a name", &statement.name))
        return false;
    statement.type = statement.name;
    return (kind != PBRT_MEDIUM_INTERFACE || !is_next(p, "\"") ||
            read_string(p, "a name", &statement.type)) &&
           add_statement(p, statement);
}

static bool parse_attribute(DocumentParser *p, int)
{
    static const char *const targets[] = {"shape", "light", "material", "medium", "texture"};
    PbrtStatement statement = {.kind = PBRT_ATTRIBUTE};
    if (!read_string(p, "a target", &statement.type))
        return false;
    const int target = keyword_find(KEYWORD_TABLE(targets), statement.type, "a target", p->error);
    if (target < 0)
        return false;
    statement.defaults = p->state.attributes[target];
    statement.default_count = p->document->statements[statement.defaults].default_count + 1;
    if (statement.default_count > MAX_ATTRIBUTE_COUNT)
        return error_set(p->error, "at most %d Attribute statements may apply to one target",
                         MAX_ATTRIBUTE_COUNT);
    return read_parameters(p, &statement) &&
           (p->state.attributes[target] = add_statement(p, statement));
}

static bool parse_source(DocumentParser *p, const char *path, StringView text);

/* Import differs from Include in that it cannot change the graphics state. */
static bool parse_include(DocumentParser *p, int is_import)
{
    IncludedFiles *includes = &p->document->includes;
    StringView name;
    char path[PATH_MAX];
    size_t index = 0;
    if (!read_string(p, "a file name", &name) ||
        asset_resolve(p->assets, ASSET_BUFFER, name, path, p->error) != ASSET_RESOLVED ||
        !included_files_push(includes, path, &index, p->error))
        return false;
    const StringView outer_text = p->text;
    const PbrtState outer_state = p->state;
    const bool ok = parse_source(p, path, includes->files[index].text);
    included_files_pop(includes, index);
    p->text = outer_text;
    if (is_import)
        p->state = outer_state;
    /* The parameters of the file's last statement may continue here. */
    PbrtStatement *last = &p->document->statements[p->document->statement_count - 1];
    return ok && (last->keyword.begin != p->keyword.begin || read_parameters(p, last));
}

static bool reject_world_end(DocumentParser *p, int)
{
    return error_set(p->error, "WorldEnd is from pbrt-v3; convert the scene with pbrt --upgrade");
}

typedef struct Directive {
    const char *keyword;
    bool (*parse)(DocumentParser *p, int argument);
    int argument;
    enum { IN_ANY_BLOCK, IN_OPTIONS, IN_WORLD } scope;
} Directive;

static const Directive DIRECTIVES[] = {
    {"shape", parse_entity, PBRT_SHAPE, IN_WORLD},
    {"attributebegin", parse_block_begin, BLOCK_ATTRIBUTE, IN_ANY_BLOCK},
    {"attributeend", parse_block_end, BLOCK_ATTRIBUTE, IN_ANY_BLOCK},
    {"objectinstance", parse_reference, PBRT_INSTANCE, IN_WORLD},
    {"namedmaterial", parse_reference, PBRT_MATERIAL_REFERENCE, IN_WORLD},
    {"concattransform", parse_matrix, true, IN_ANY_BLOCK},
    {"transform", parse_matrix, false, IN_ANY_BLOCK},
    {"translate", parse_translate, 0, IN_ANY_BLOCK},
    {"scale", parse_scale, 0, IN_ANY_BLOCK},
    {"rotate", parse_rotate, 0, IN_ANY_BLOCK},
    {"lookat", parse_look_at, 0, IN_ANY_BLOCK},
    {"identity", parse_identity, 0, IN_ANY_BLOCK},
    {"coordinatesystem", parse_coordinate_system, true, IN_ANY_BLOCK},
    {"coordsystransform", parse_coordinate_system, false, IN_ANY_BLOCK},
    {"activetransform", parse_active_transform, 0, IN_ANY_BLOCK},
    {"transformtimes", parse_transform_times, 0, IN_OPTIONS},
    {"transformbegin", parse_block_begin, BLOCK_TRANSFORM, IN_ANY_BLOCK},
    {"transformend", parse_block_end, BLOCK_TRANSFORM, IN_ANY_BLOCK},
    {"objectbegin", parse_block_begin, BLOCK_OBJECT, IN_WORLD},
    {"objectend", parse_block_end, BLOCK_OBJECT, IN_WORLD},
    {"reverseorientation", parse_reverse_orientation, 0, IN_WORLD},
    {"attribute", parse_attribute, 0, IN_ANY_BLOCK},
    {"colorspace", parse_color_space, 0, IN_ANY_BLOCK},
    {"material", parse_entity, PBRT_MATERIAL, IN_WORLD},
    {"makenamedmaterial", parse_named_entity, PBRT_MATERIAL, IN_WORLD},
    {"makenamedmedium", parse_named_entity, PBRT_MEDIUM, IN_ANY_BLOCK},
    {"mediuminterface", parse_reference, PBRT_MEDIUM_INTERFACE, IN_ANY_BLOCK},
    {"texture", parse_texture, 0, IN_WORLD},
    {"lightsource", parse_entity, PBRT_LIGHT, IN_WORLD},
    {"arealightsource", parse_entity, PBRT_AREA_LIGHT, IN_WORLD},
    {"camera", parse_entity, PBRT_CAMERA, IN_OPTIONS},
    {"film", parse_entity, PBRT_FILM, IN_OPTIONS},
    {"pixelfilter", parse_entity, PBRT_FILTER, IN_OPTIONS},
    {"sampler", parse_entity, PBRT_SAMPLER, IN_OPTIONS},
    {"integrator", parse_entity, PBRT_INTEGRATOR, IN_OPTIONS},
    {"accelerator", parse_entity, PBRT_IGNORED, IN_OPTIONS},
    {"option", parse_option, 0, IN_ANY_BLOCK},
    {"worldbegin", parse_world_begin, 0, IN_OPTIONS},
    {"worldend", reject_world_end, 0, IN_ANY_BLOCK},
    {"include", parse_include, false, IN_ANY_BLOCK},
    {"import", parse_include, true, IN_WORLD},
};

static bool parse_directive(DocumentParser *p)
{
    for (const Directive *row = DIRECTIVES; row < DIRECTIVES + TR_COUNT_OF(DIRECTIVES); row++) {
        if (!string_view_is_keyword(p->keyword, row->keyword))
            continue;
        if (row->scope == (p->is_in_world ? IN_OPTIONS : IN_WORLD))
            return error_set(p->error, "%.*s is not allowed %s WorldBegin",
                             STRING_VIEW_ARGS(p->keyword), p->is_in_world ? "after" : "before");
        return row->parse(p, row->argument);
    }
    return error_set(p->error, "expected a pbrt-v4 statement, found %.*s",
                     STRING_VIEW_ARGS(p->keyword));
}

static bool parse_source(DocumentParser *p, const char *path, StringView text)
{
    PbrtDocument *document = p->document;
    const PbrtSource source = {strdup(path), text};
    if (!source.path || !ARRAY_APPEND(document->sources, document->source_count,
                                      document->source_capacity, source)) {
        free(source.path);
        return error_set_out_of_memory(p->error);
    }
    p->text = string_view_strip_bom(text);
    for (pbrt_skip_spaces(&p->text); !string_view_is_empty(p->text); pbrt_skip_spaces(&p->text)) {
        p->keyword = read_token(p);
        if (!parse_directive(p))
            return false;
    }
    return true;
}

static bool check_complete(DocumentParser *p)
{
    if (p->block_count == 0)
        return p->is_in_world ||
               error_set(p->error, "expected WorldBegin before the end of the file");
    p->position = p->blocks[p->block_count - 1].position;
    return error_set(p->error, "this block is still open at the end of the file");
}

bool pbrt_document_parse(PbrtDocument *document, const AssetResolver *assets, Error *error)
{
    *document = (PbrtDocument){.transform_times = {0.0, 1.0}};
    DocumentParser p = {document, assets, .error = error};
    set_transforms(&p, transform_identity(), false);
    if (!included_files_init(&document->includes, assets->model_path) ||
        !ARRAY_APPEND(document->statements, document->statement_count, document->statement_capacity,
                      ((PbrtStatement){PBRT_IGNORED, .state = p.state})))
        return error_set_out_of_memory(error);
    StringView text;
    if (!file_map(assets->model_path, &text, error))
        return false;
    const bool ok = parse_source(&p, assets->model_path, text) && check_complete(&p);
    if (document->source_count == 0)
        file_unmap(text);
    else if (!ok)
        pbrt_locate_error(document, p.position, error);
    free(p.blocks);
    free(p.systems);
    symbol_table_free(&p.system_names);
    return ok;
}

void pbrt_document_free(PbrtDocument *document)
{
    if (document->source_count > 0)
        file_unmap(document->sources[0].text);
    for (size_t i = 0; i < document->source_count; i++)
        free(document->sources[i].path);
    for (int i = 0; i < NAMESPACE_COUNT; i++)
        symbol_table_free(&document->names[i]);
    included_files_free(&document->includes);
    free(document->sources);
    free(document->statements);
    free(document->parameters);
}
