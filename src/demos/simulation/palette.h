/* Materials that encode a body's speed or heading as colour. */
#pragma once

#include "scene/scene.h"

/* Adds the recoloured copies of material `base` that `style` needs, and records the first index. */
bool palette_add_materials(Scene *scene, uint32_t base, BodyStyle *style, Error *error);
