/* Pre-splitting: a long diagonal shape fills little of its box, so it gets several references with
 * tighter bounds (Ernst and Greiner, "Early Split Clipping for Bounding Volume Hierarchies",
 * 2007). */
#pragma once

#include "core/flat_scene.h"
#include "core/geometry/bvh_split.h"
#include "util/thread_pool.h"

/* Splits the references that benefit from it, adding at most `max_added` to `range`. */
void prim_range_presplit(PrimRef *refs, PrimRange *range, uint32_t max_added,
                         const FlatScene *scene, ThreadPool *thread_pool);
