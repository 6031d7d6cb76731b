/* Imports a particle file: its spheres, their bonds and the cell's outline. */
#pragma once

#include "import/trajectory/style.h"
#include "scene/scene.h"

/* Adds context->frame, and a frame source if the file has several. Messages start with the path. */
bool particles_import(Scene *scene, const char *path, const ParticleStyle *style, uint32_t material,
                      const Transform *transform, const LoadContext *context, Error *error);
