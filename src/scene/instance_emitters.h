/* Only non-instanced shapes are sampled as lights, so a prototype's emitters are split off, and
 * each instance adds transformed copies of them to the scene. */
#pragma once

#include "scene/scene.h"

/* Moves the emitters of `group` into the empty `emitters`. Returns false if out of memory. */
bool scene_split_emitters(const Scene *scene, ShapeGroup *group, ShapeGroup *emitters);

/* Returns nullptr if copies can replace the instance, else a phrase for the warning. */
const char *scene_get_uncopyable_reason(const Scene *scene, const SceneInstance *instance);

/* Adds the copies and records their indices in `instance`. */
bool scene_copy_emitters(Scene *scene, SceneInstance *instance, Error *error);

/* Overwrites the copies after the instance or its prototype has changed. */
bool scene_update_emitter_copies(Scene *scene, const SceneInstance *instance, Error *error);

/* Makes a copied instance a real one, which stays so. */
void scene_remove_emitter_copies(Scene *scene, SceneInstance *instance);
