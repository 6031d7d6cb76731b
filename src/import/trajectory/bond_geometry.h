/* Cylinders for bonds and for the outline of the cell. On failure, `result` has no arrays. */
#pragma once

#include "import/trajectory/style.h"
#include "scene/shape_group.h"

/* Each half of a bond uses `base_material` tinted by its particle's color. Call after style_apply.
 */
bool make_bond_cylinders(const Particles *particles, const ParticleStyle *style,
                         uint32_t base_material, ThreadPool *thread_pool, Geometry *result,
                         Error *error);

bool make_cell_outline(const ParticleCell *cell, uint32_t material, Geometry *result, Error *error);
