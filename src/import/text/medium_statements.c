#include "import/text/medium_statements.h"

#include "import/text/shape_statements.h"
#include "import/volumes/grid_file.h"

#include <limits.h>

enum { MAX_GRID_NAME_BYTES = 256 };

static bool parse_grid_name(Parser *p, void *target)
{
    StringView token;
    if (!parse_token(p, "the name of a grid", &token))
        return false;
    if (string_view_length(token) >= MAX_GRID_NAME_BYTES)
        return error_set(p->error, "expected a name shorter than %d bytes", MAX_GRID_NAME_BYTES);
    *(char *)mempcpy(target, token.begin, string_view_length(token)) = '\0';
    return true;
}

uint32_t parse_grid_texture(Parser *p)
{
    char path[PATH_MAX], name[MAX_GRID_NAME_BYTES] = "";
    const StatementOption options[] = {{"file", OPTION_REQUIRED, parse_path, path},
                                       {"name", OPTION_OPTIONAL, parse_grid_name, name}};
    Transform transform;
    if (!parse_transform_options(p, options, TR_COUNT_OF(options), &transform))
        return 0;
    if (p->scene->implicit_instance.is_open)
        return error_set(p->error, "a grid cannot move");
    return grid_file_import(path, *name ? name : nullptr, &transform, p->scene, p->error);
}

bool parse_exterior(Parser *p)
{
    uint32_t material = 0;
    return parse_material_name(p, &material) &&
           scene_set_exterior_medium(p->scene, material, p->error);
}
