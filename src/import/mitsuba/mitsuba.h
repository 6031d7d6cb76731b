/* Imports the XML scenes of Mitsuba 0.6 and 3. */
#pragma once

#include "scene/scene.h"

/* Messages begin with a file and line. */
bool mitsuba_import(const char *path, const LoadContext *context, Scene *scene, Error *error);
