/* Barnes-Hut forces in O(N log N): TREE_ON_CPU and TREE_ON_GPU. */
#pragma once

#include "demos/nbody/forces.h"

/* The body counts from which the tree is faster than direct summation. */
enum { TREE_MIN_BODIES_CPU = 10240, TREE_MIN_BODIES_GPU = 28672 };

/* The default and maximum opening angles. Above the maximum, a cell's multipole could be evaluated
 * at a point among its own bodies. */
#define TREE_DEFAULT_THETA 0.6f
#define TREE_MAX_THETA 1.0f
