/* CPU tree traversal, compiled once per instruction set. */
#pragma once

#include "demos/nbody/tree_build.h"

/* Sets the accelerations of one group's bodies, at their original indices. */
typedef void TreeTraversalKernel(const BodyTree *tree, BodyRange group, bool with_potentials,
                                 Acceleration *accelerations);

TreeTraversalKernel ISA_VERSIONS(tree_traverse);
