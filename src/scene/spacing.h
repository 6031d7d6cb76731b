#pragma once

#include "scene/mesh.h"

enum { SPACING_MAX_RANK = 4 };

/* Returns the median distance to the `rank`th nearest neighbour (1-based) over a sample of the
 * points, ignoring coincident points; 0 if too few remain. Requires valid bounds. */
double estimate_point_spacing(const Mesh *cloud, int rank, ThreadPool *thread_pool);
