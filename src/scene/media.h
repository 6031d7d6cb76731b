/* A scene's media and density grids. A medium belongs to a material: it fills the shapes of a
 * MATERIAL_MEDIUM, which are invisible, or the interior of glass or of a subsurface material. */
#pragma once

#include "scene/descriptors.h"

/* Validates a grid's size before its voxels are allocated. */
bool scene_check_grid_size(const Scene *scene, const int64_t size[3], Error *error);

/* Adds a texture for `density_map`, and returns its 1-based index, or 0 on failure. Copies
 * `values`, in which x varies fastest, and clamps negative ones to 0. `transform` maps the unit
 * cube, which the voxels fill, to the scene. */
uint32_t scene_add_grid(Scene *scene, const float *values, const uint32_t size[3],
                        const Transform *transform, Error *error);

/* Fills the space outside all shapes with a MATERIAL_MEDIUM. */
bool scene_set_exterior_medium(Scene *scene, uint32_t material, Error *error);

/* Whether a sphere or box of `material` that is added now should be a SceneVolume. */
bool scene_should_use_volume(const Scene *scene, uint32_t material);

/* Internal to this directory. */

/* Derives the medium of a material that is otherwise resolved. Unless it has one, `medium` is
 * zeroed. Fails if the scene cannot hold it, and then changes nothing. */
bool scene_prepare_medium(Scene *scene, MaterialDesc *desc, SceneMedium *medium, Error *error);
void scene_store_medium(Scene *scene, uint32_t material, const SceneMedium *medium);

/* Requires the flat materials. False if out of memory. */
bool flatten_media(Scene *scene);
