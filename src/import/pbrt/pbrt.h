/* The importer of pbrt-v4 scenes. */
#pragma once

#include "scene/scene.h"

/* Messages begin with the path and line number. */
bool pbrt_import(const char *path, const LoadContext *context, Scene *scene, Error *error);
