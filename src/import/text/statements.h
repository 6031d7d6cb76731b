/* The statements of a scene file. */
#pragma once

#include "scene/scene.h"

/* Parses `text` into `scene`; `path` is used in messages and as the base of relative paths. */
bool scene_parse(const char *path, StringView text, const LoadContext *context, Scene *scene,
                 Error *error);

bool is_statement_keyword(StringView token, const LoadContext *context);
