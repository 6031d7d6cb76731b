#include "import/text/statements.h"

#include "import/file_formats.h"
#include "import/text/light_statements.h"
#include "import/text/material_statements.h"
#include "import/text/medium_statements.h"
#include "import/text/model_statements.h"
#include "import/text/object_statements.h"
#include "import/text/particle_statement.h"
#include "import/text/shape_statements.h"
#include "import/text/texture_statement.h"
#include "import/text/view_statements.h"

#include <limits.h>

static bool parse_size(Parser *p)
{
    uint32_t width = 0, height = 0;
    return parse_integer(p, 1, SCENE_MAX_SIDE, &width) &&
           parse_integer(p, 1, SCENE_MAX_SIDE, &height) &&
           scene_set_size(p->scene, width, height, p->error);
}

static bool parse_samples(Parser *p)
{
    p->scene->has_samples = true;
    return parse_integer(p, 1, SCENE_MAX_SAMPLES, &p->scene->samples);
}

static bool parse_depth(Parser *p)
{
    p->scene->has_depth = true;
    return parse_integer(p, 1, SCENE_MAX_DEPTH, &p->scene->depth);
}

static bool parse_include(Parser *p);

enum { MAX_STATEMENTS = 64 };

static const Statement STATEMENTS[] = {
    {"size", parse_size, OUTSIDE_OBJECTS},
    {"samples", parse_samples, OUTSIDE_OBJECTS},
    {"depth", parse_depth, OUTSIDE_OBJECTS},
    {"filter", parse_filter, WITH_SHAPES_OUTSIDE_OBJECTS},
    {"camera", parse_camera, WITH_SHAPES_OUTSIDE_OBJECTS},
    {"turntable", parse_turntable, WITH_SHAPES_OUTSIDE_OBJECTS},
    {"sky", parse_sky, WITH_SHAPES_OUTSIDE_OBJECTS},
    {"material", parse_material, WITH_SHAPES},
    {"exterior", parse_exterior, WITH_SHAPES_OUTSIDE_OBJECTS},
    {"sphere", parse_sphere, WITH_SHAPES},
    {"quad", parse_quad, WITH_SHAPES},
    {"box", parse_box, WITH_SHAPES},
    {"cylinder", parse_cylinder, WITH_SHAPES},
    {"disk", parse_disk, WITH_SHAPES},
    {"mesh", parse_mesh, WITH_SHAPES},
    {"particles", parse_particles, WITH_SHAPES},
    {"model", parse_model, WITH_SHAPES},
    {"object", parse_object, WITH_SHAPES},
    {"end", parse_object_end, WITH_SHAPES},
    {"instance", parse_instance, WITH_SHAPES},
    {"include", parse_include, ANYWHERE},
    {"texture", parse_texture, WITH_SHAPES},
    {"sun", parse_light, WITH_SHAPES_OUTSIDE_OBJECTS},
    {"point", parse_light, WITH_SHAPES_OUTSIDE_OBJECTS},
    {"spot", parse_light, WITH_SHAPES_OUTSIDE_OBJECTS},
    {"up", parse_up, WITH_SHAPES_OUTSIDE_OBJECTS},
    {"background", parse_background, WITH_SHAPES_OUTSIDE_OBJECTS},
    {"floor", parse_floor, WITH_SHAPES_OUTSIDE_OBJECTS},
    {"exposure", parse_exposure, WITH_SHAPES_OUTSIDE_OBJECTS},
    {"curve", parse_curve, WITH_SHAPES_OUTSIDE_OBJECTS},

};

static bool parse_line(Parser *p)
{
    if (parser_is_at_end(p))
        return true;
    int row = parse_keyword(p, p->statements, "a statement");
    const Statement *statements = p->statements.rows;
    if (row < 0)
        return false;
    const char *keyword = statements[row].keyword;
    StatementScope scope = statements[row].scope;
    p->has_shape_statement |= scope >= WITH_SHAPES;
    if (p->has_shape_statement && p->scene->workload.ops)
        return error_set(p->error, "%s is not allowed in a fractal scene", keyword);
    if (p->scene->objects.is_open && scope != ANYWHERE && scope != WITH_SHAPES)
        return error_set(p->error, "%s is not allowed in an object; expected end before it",
                         keyword);
    Scene *scene = p->scene;
    const uint64_t previous_count =
        shape_counts_sum(scene->root_group.stats.counts) + scene->bodies.count;
    const uint32_t object_id = scene->next_object_id;
    if (!statements[row].parse(p) || !parse_end_of_line(p) ||
        !scene_end_implicit_instance(scene, p->error))
        return false;
    if (scene->next_object_id == object_id) /* otherwise an include has already advanced it */
        scene->next_object_id +=
            shape_counts_sum(scene->root_group.stats.counts) + scene->bodies.count > previous_count;
    return true;
}

/* Errors are located at the innermost file and line. */
static bool parse_file(Parser *p, const char *path, StringView text)
{
    bool ok = line_reader_init(&p->reader, path, text, p->error);
    p->has_error_location = !ok;
    while (ok && line_reader_next_line(&p->reader, &p->remaining))
        ok = parse_line(p);
    if (ok && p->open_object.line) {
        p->reader.line_number = p->open_object.line;
        ok = error_set(p->error,
                       "the object \"%.*s\" is still open where the file ends; expected end",
                       STRING_VIEW_ARGS(p->open_object.name));
    }
    if (!ok && !p->has_error_location)
        line_reader_locate_error(&p->reader, p->error);
    p->has_error_location = !ok;
    return ok;
}

static bool include_foreign_scene(Parser *p, const char *path)
{
    if (p->scene->objects.is_open || p->scene->workload.ops)
        return error_set(p->error, "%s cannot be included in an object or a fractal scene", path);
    p->has_shape_statement = true;
    return file_format_find(path)->import(path, p->context, p->scene, p->error);
}

static bool parse_include(Parser *p)
{
    char path[PATH_MAX];
    size_t index = 0;
    if (!parse_path(p, path) || !parse_end_of_line(p))
        return false;
    if (file_format_find(path)->import)
        return include_foreign_scene(p, path);
    if (!included_files_push(&p->includes, path, &index, p->error))
        return false;
    const Parser outer = *p;
    p->open_object = (Symbol){};
    bool ok = parse_file(p, path, p->includes.files[index].text);
    included_files_pop(&p->includes, index);
    p->reader = outer.reader;
    p->remaining = outer.remaining;
    p->open_object = outer.open_object;
    return ok;
}

static KeywordTable collect_statements(const LoadContext *context,
                                       Statement statements[MAX_STATEMENTS])
{
    size_t count = TR_COUNT_OF(STATEMENTS);
    memcpy(statements, STATEMENTS, sizeof STATEMENTS);
    for (const Statement *extra = context->extra_statements;
         extra && extra->keyword && count < MAX_STATEMENTS; extra++)
        statements[count++] = *extra;
    return (KeywordTable){statements, count, sizeof(Statement)};
}

bool is_statement_keyword(StringView token, const LoadContext *context)
{
    Statement statements[MAX_STATEMENTS];
    return keyword_find(collect_statements(context, statements), token, "", &(Error){}) >= 0;
}

bool scene_parse(const char *path, StringView text, const LoadContext *context, Scene *scene,
                 Error *error)
{
    Statement statements[MAX_STATEMENTS];
    Parser p = {.statements = collect_statements(context, statements),
                .scene = scene,
                .context = context,
                .error = error};
    scene->dirty_flags |= DIRTY_SETTINGS;
    bool ok = included_files_init(&p.includes, path) ? parse_file(&p, path, text)
                                                     : error_set(error, "%s: out of memory", path);
    included_files_free(&p.includes);
    return ok;
}
