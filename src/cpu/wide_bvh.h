/* The CPU's BVH. A node has one child per SIMD lane and a leaf one shape per lane, so a ray tests
 * either in one pass of vector arithmetic. */
#pragma once

#include "core/geometry/bvh.h"
#include "cpu/soa.h"

/* A block is a node or a leaf, in SoA layout with a stride of the lane count. A node holds boxes,
 * then block references; a leaf holds shapes in ascending id order, then their ids. An unused lane
 * holds an empty box, or a NaN shape with a negative id. An instance has no block: its reference
 * holds the instance index. */
enum {
    BLOCK_NODE = BVH_SHAPE_KIND_COUNT,
    BLOCK_TYPE_COUNT,
    BLOCK_TYPE_BITS = 3,
    BLOCK_TYPE_MASK = 7
};
enum { MAX_SIMD_WIDTH = 16 };

/* `type` is BLOCK_NODE or a leaf's ShapeKind. */
TR_HOST_DEVICE uint32_t block_count_item_words(uint32_t type)
{
    return type == SHAPE_SPHERE     ? WORD_COUNT(Sphere)
           : type == SHAPE_TRIANGLE ? WORD_COUNT(TriangleVertices)
           : type == SHAPE_QUAD     ? WORD_COUNT(QuadPlane)
           : type == SHAPE_CYLINDER ? WORD_COUNT(Cylinder)
                                    : WORD_COUNT(CenteredAabb);
}

TR_HOST_DEVICE size_t block_count_words(uint32_t type, uint32_t lane_count)
{
    return (size_t)(block_count_item_words(type) + 1) * lane_count;
}

TR_HOST_DEVICE uint32_t block_make_reference(uint32_t type, uint32_t index)
{
    return index << BLOCK_TYPE_BITS | type;
}

typedef struct WideBvh {
    uint32_t *blocks[BLOCK_TYPE_COUNT];
    uint32_t block_counts[BLOCK_TYPE_COUNT];
    uint32_t reference_mask; /* covers the bits that references use */
    uint32_t depth;          /* in nodes; 0 if all primitives are linear */
    BvhRoot *roots;          /* one per prototype; `node` is a block reference */
    BvhRoot top_level;

    /* The blocks of the dynamic tree, and a node that joins it to the static one, come last. */
    BvhPartition partition;
    uint32_t static_block_counts[BLOCK_TYPE_COUNT], block_capacities[BLOCK_TYPE_COUNT];
    uint32_t static_depth;
    BvhRoot static_root;
    Bvh prototypes; /* the binary static tree, retained while instances are dynamic */
} WideBvh;

/* Rebuilds the trees that `changes` affect. `wide` starts zeroed, and is zeroed again on failure.
 */
bool wide_bvh_update(WideBvh *wide, const DeviceScene *world, const SceneChanges *changes,
                     uint32_t lane_count, ThreadPool *thread_pool, Error *error);
void wide_bvh_free(WideBvh *wide);
