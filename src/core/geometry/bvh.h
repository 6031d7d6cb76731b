/* The binary bounding volume hierarchy from which each device derives its layout. */
#pragma once

#include "core/device_scene.h"
#include "core/geometry/aabb.h"
#include "util/thread_pool.h"

enum { BVH_MAX_DEPTH = 60 };

#define BVH_LEAF 0x80000000U

/* Stores both children's bounds, so a traversal step reads one cache line. */
typedef struct BvhNode {
    CenteredAabb bounds[2];
    uint32_t child[2];      /* a node's index, or BVH_LEAF | the index of a leaf's first shape */
    uint32_t leaf_count[2]; /* shapes per leaf, all of one kind; 0 for an empty child */
} __attribute__((aligned(16))) BvhNode;
static_assert(sizeof(BvhNode) == 64, "one cache line");

#define NO_NODE 0xffffffffU /* has the leaf bit */

typedef struct BvhRoot {
    CenteredAabb bounds;
    uint32_t node; /* NO_NODE for a tree with no shapes */
} BvhRoot;

typedef struct Bvh {
    BvhNode *nodes;
    uint32_t node_count;
    ShapeId *shapes; /* in leaf order; of identical spheres, some may be in no leaf */
    uint32_t shape_count;
    BvhRoot *roots; /* one per prototype, then the top-level root */
    uint32_t root_count;
} Bvh;

typedef struct BvhBuildOptions {
    uint32_t leaf_size;   /* shapes that the device tests at the cost of one */
    bool presplit;        /* allows several references to a long diagonal shape */
    ShapeRanges excluded; /* from the top level */
    const Bvh
        *prototypes; /* if not nullptr, supplies the prototypes; only the top level is built */
} BvhBuildOptions;

/* Builds over the prototypes and world->bvh_primitives. Each instance gets its own leaf. The
 * topology does not depend on the thread count. */
bool bvh_build(Bvh *bvh, const DeviceScene *world, BvhBuildOptions options, ThreadPool *thread_pool,
               Error *error);

void bvh_free(Bvh *bvh);

/* Divides the BVH's shapes between a static tree and a dynamic one that is rebuilt on its own. */
typedef struct BvhPartition {
    ShapeRanges dynamic;
    IndexRange static_shapes[BVH_SHAPE_KIND_COUNT][3]; /* prototypes; before and after `dynamic` */
} BvhPartition;

BvhPartition bvh_partition_make(const DeviceScene *world, const ShapeRanges *dynamic);

/* Whether a tree built for `previous` still serves `current` after `changes`. */
bool bvh_static_is_valid(const BvhPartition *previous, const BvhPartition *current,
                         const SceneChanges *changes);
bool bvh_dynamic_is_valid(const BvhPartition *previous, const BvhPartition *current,
                          const SceneChanges *changes);
