/* Tabulates a function of direction as an environment map. */
#pragma once

#include "scene/scene.h"

/* `direction` is a y-up unit vector. Called from several threads. */
typedef Vec3 RadianceFunction(const void *context, Vec3d direction);

/* Replaces the scene's sky with a map of 2 * `height` by `height` texels. */
bool scene_bake_environment(Scene *scene, uint32_t height, RadianceFunction *get_radiance,
                            const void *context, Error *error);
