/* Shapes passed as arrays through the library API. */
#pragma once

#include "scene/scene.h"

/* Validates the arrays and copies them into `data`, which is zeroed but for its material. A failure
 * frees the copies. */
bool geometry_from_arrays(tracer_geometry_kind kind, const tracer_array *arrays, size_t array_count,
                          ThreadPool *thread_pool, Geometry *data, Error *error);
