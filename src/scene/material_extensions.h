/* Derives the members of MaterialExtension that are not parameters. */
#pragma once

#include "scene/scene.h"

/* Replaces a kind that devices do not have, and sets the extension's model and flags. May be
 * applied again to its results. `index` is that of the material in `scene`. */
bool material_resolve_extension(const Scene *scene, size_t index, Material *material,
                                MaterialParams *params, Error *error);

/* Assigns the table indices, and maps those of mixed materials through `material_indices`. */
void flatten_material_extensions(FlatScene *flat, const uint32_t *material_indices);

/* For a material of the kinds that bsdf.h and bsdf_principled.h implement. */
bool material_needs_layered_bsdf(const MaterialParams *params);
