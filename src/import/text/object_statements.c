#include "import/text/object_statements.h"

#include "import/text/shape_statements.h"

bool parse_object(Parser *p)
{
    StringView token;
    if (!scene_begin_object(p->scene, p->error) || !parse_token(p, "a name for the object", &token))
        return false;
    const Symbol *previous = symbol_table_find(&p->scene->object_names, token);
    if (previous)
        return error_set(p->error,
                         "the object \"%.*s\" is already defined on line %zu; expected a new name",
                         STRING_VIEW_ARGS(token), previous->line);
    p->open_object = (Symbol){.name = token, .line = p->reader.line_number};
    return true;
}

bool parse_object_end(Parser *p)
{
    Symbol object = p->open_object;
    if (!object.line)
        return error_set(p->error, "found end, but no object has begun in this file");
    p->open_object = (Symbol){};
    return scene_end_object(p->scene, p->error) &&
           (symbol_table_insert(&p->scene->object_names, object.name, object.line,
                                (uint32_t)p->scene->objects.count - 1) ||
            error_set_out_of_memory(p->error));
}

bool parse_instance(Parser *p)
{
    uint32_t object = 0;
    Transform transform;
    return parse_defined_name(p, &p->scene->object_names, "the name of an object", &object) &&
           parse_transform_options(p, nullptr, 0, &transform) &&
           scene_add_object_instance(p->scene, object, &transform, nullptr, p->error);
}
