/* The checkpoint fingerprint of a scene of shapes. */
#pragma once

#include "scene/scene.h"

/* Covers the last commit and the frame sources, but not the samples, exposure or curve. */
uint32_t hash_shape_scene(uint32_t hash, const Scene *scene);
