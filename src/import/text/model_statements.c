#include "import/text/model_statements.h"

#include "import/models/import.h"
#include "import/text/shape_statements.h"

#include <limits.h>

bool parse_mesh(Parser *p)
{
    char path[PATH_MAX];
    const StatementOption options[] = {{"file", OPTION_REQUIRED, parse_path, path}};
    ShapeAttributes attributes;
    if (!parse_shape(p, options, TR_COUNT_OF(options), &attributes))
        return false;
    const ImportOptions request = {.path = path,
                                   .transform = attributes.transform,
                                   .has_material = true,
                                   .material = attributes.material,
                                   .mesh_only = true,
                                   .camera_index = MODEL_CAMERA_NONE};
    return model_import(&request, p->context, p->scene, p->error);
}

static bool parse_model_material(Parser *p, void *target)
{
    ImportOptions *request = target;
    request->has_material = true;
    return parse_material_name(p, &request->material);
}

static bool parse_model_camera(Parser *p, void *target)
{
    static const char *const keywords[] = {"none"};
    int *camera = target;
    if (!parser_has_number(p)) {
        *camera = MODEL_CAMERA_NONE;
        return parse_keyword(p, KEYWORD_TABLE(keywords), "a camera index or a keyword") >= 0;
    }
    uint32_t index = 0;
    bool ok = parse_integer(p, 0, INT_MAX, &index);
    *camera = (int)index;
    return ok;
}

bool parse_model(Parser *p)
{
    char path[PATH_MAX];
    ImportOptions request = {.path = path, .camera_index = MODEL_CAMERA_FIRST};
    const StatementOption options[] = {
        {"file", OPTION_REQUIRED, parse_path, path},
        {"material", OPTION_OPTIONAL, parse_model_material, &request},
        {"camera", OPTION_OPTIONAL, parse_model_camera, &request.camera_index}};
    return parse_transform_options(p, options, TR_COUNT_OF(options), &request.transform) &&
           model_import(&request, p->context, p->scene, p->error);
}
