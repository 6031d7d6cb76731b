/* Converts a Scene to the renderer's float arrays, which are y-up and relative to an origin near
 * the view. */
#pragma once

#include "scene/scene.h"

/* Brings scene->flat up to date, rewriting only what is dirty, and adds that to scene->changes. The
 * scene must have a camera. After a failure it must not be rendered until a commit succeeds. */
bool scene_commit(Scene *scene, Error *error);

/* Convert between the coordinates of the file and those of the last commit. */
CameraParams scene_flatten_camera(const Scene *scene, const SceneCamera *camera);
SceneCamera scene_unflatten_camera(const Scene *scene, CameraParams view);
