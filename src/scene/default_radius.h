#pragma once

#include "scene/scene.h"

/* Returns the radius at which evenly distributed particles nearly touch. */
double compute_default_radius(const Mesh *particles);
