/* The binary radix tree of the bodies' Morton keys, built with its moments in one bottom-up pass
 * (Apetrei's method). The result does not depend on which thread merges two cells. */
#pragma once

#include "core/geometry/morton.h"
#include "demos/nbody/tree_cell.h"

enum {
    TREE_GROUP_BODIES = 64,
    TREE_MAX_DEPTH = MORTON_BITS + 32, /* equal keys are split by the bits of their indices */
    /* A traversal tests the children of this many open cells per step, and leaves at most as many
     * on the stack per level. */
    TREE_PAIRS_PER_STEP = 16,
    TREE_STACK_SIZE = (TREE_MAX_DEPTH + 2) * TREE_PAIRS_PER_STEP,
};

typedef struct BodyRange {
    uint32_t first, count;
} BodyRange;

/* Pair i is the two cells split after sorted body i: cells[2i] and cells[2i + 1]. The last pair is
 * the root and an empty cell. Pairs inside a leaf are never set. */
typedef struct BodyTree {
    uint32_t count;
    float theta, softening_squared;

    uint64_t *keys;  /* ascending */
    uint32_t *order; /* original index of each sorted body */
    PointMass *sorted_points;

    TreeCell *cells;
    TreeBounds *bounds;   /* of each cell's bodies */
    uint32_t *range_ends; /* per pair: 1 + the outer end of the first finished child, or 0 */

    /* The maximal cells of up to TREE_GROUP_BODIES, unordered. Each shares one traversal. */
    BodyRange *groups;
    uint32_t *group_count;
} BodyTree;

TR_HOST_DEVICE void tree_configure(BodyTree *tree, uint32_t count, const GravityRules *rules)
{
    tree->count = count;
    tree->theta = tree_get_theta(rules);
    tree->softening_squared = pair_softening_squared(rules);
}

TR_HOST_DEVICE uint32_t tree_get_root_pair(const BodyTree *tree)
{
    return tree->count - 1;
}

/* An exchange with acquire-release ordering. */
TR_HOST_DEVICE uint32_t tree_atomic_exchange(uint32_t *address, uint32_t value)
{
#ifdef __CUDA_ARCH__
    __threadfence();
    const uint32_t old = atomicExch(address, value);
    __threadfence();
    return old;
#else
    return __atomic_exchange_n(address, value, __ATOMIC_ACQ_REL);
#endif
}

TR_HOST_DEVICE void tree_add_group(const BodyTree *tree, BodyRange group)
{
#ifdef __CUDA_ARCH__
    tree->groups[atomicAdd(tree->group_count, 1)] = group;
#else
    tree->groups[__atomic_fetch_add(tree->group_count, 1, __ATOMIC_RELAXED)] = group;
#endif
}

/* Call for every i, after sorting the keys and before any tree_build_bottom_up. */
TR_HOST_DEVICE void tree_gather_body(const BodyTree *tree, const PointMass *points, uint32_t i)
{
    tree->sorted_points[i] = points[tree->order[i]];
    tree->range_ends[i] = 0;
    if (i == 0)
        *tree->group_count = 0;
}

/* Larger when the split between sorted bodies i and i + 1 is nearer the root. */
TR_HOST_DEVICE uint64_t tree_get_split_delta(const BodyTree *tree, uint32_t i)
{
    const uint64_t difference = tree->keys[i] ^ tree->keys[i + 1];
    return difference ? difference | 1ULL << 63 : i ^ (i + 1);
}

/* Returns the index in `cells` for these bodies, whose sibling is across the smaller split
 * delta. */
TR_HOST_DEVICE uint32_t tree_get_slot(const BodyTree *tree, BodyRange bodies)
{
    const uint32_t last = bodies.first + bodies.count - 1;
    const bool is_left_child =
        bodies.first == 0 ||
        (last < tree->count - 1 &&
         tree_get_split_delta(tree, last) < tree_get_split_delta(tree, bodies.first - 1));
    return is_left_child ? 2 * last : 2 * bodies.first - 1;
}

/* Makes a cell a leaf or a group if it is a maximal cell within that size limit. */
TR_HOST_DEVICE void tree_finalize_cell(const BodyTree *tree, uint32_t slot, BodyRange bodies,
                                       uint32_t parent_count)
{
    if (bodies.count <= TREE_GROUP_BODIES && parent_count > TREE_GROUP_BODIES)
        tree_add_group(tree, bodies);
    if (bodies.count > TREE_LEAF_BODIES)
        return;
    const PointMass *points = tree->sorted_points + bodies.first;
    tree->bounds[slot] = tree_bounds_from_points(points, bodies.count);
    tree->cells[slot] = tree_cell_make(multipole_from_points(points, bodies.count), tree->theta,
                                       bodies.count, bodies.first);
}

/* Builds the interior cell cells[slot] from its pair of children. */
TR_HOST_DEVICE void tree_merge_children(const BodyTree *tree, uint32_t slot, BodyRange bodies,
                                        uint32_t pair)
{
    const uint32_t left = 2 * pair, right = left + 1;
    const BodyRange left_bodies = {bodies.first, pair + 1 - bodies.first};
    const BodyRange right_bodies = {pair + 1, bodies.count - left_bodies.count};
    tree_finalize_cell(tree, left, left_bodies, bodies.count);
    tree_finalize_cell(tree, right, right_bodies, bodies.count);
    const TreeBounds bounds = tree_bounds_union(tree->bounds[left], tree->bounds[right]);
    tree->bounds[slot] = bounds;
    tree->cells[slot] = tree_cell_make(
        multipole_merge(tree->cells[left].moments, tree->cells[right].moments, bounds), tree->theta,
        bodies.count, pair);
}

/* Call for every sorted body, in any order or in parallel. The second thread to reach a pair
 * continues to the parent. */
TR_HOST_DEVICE void tree_build_bottom_up(const BodyTree *tree, uint32_t body)
{
    BodyRange bodies = {body, 1};
    uint32_t slot = tree_get_slot(tree, bodies);
    while (bodies.count < tree->count) {
        const uint32_t pair = slot / 2;
        const uint32_t range_end = slot % 2 ? bodies.first + bodies.count - 1 : bodies.first;
        const uint32_t sibling_end = tree_atomic_exchange(&tree->range_ends[pair], range_end + 1);
        if (!sibling_end)
            return;
        bodies.first = min_u32(range_end, sibling_end - 1);
        bodies.count = max_u32(range_end, sibling_end - 1) - bodies.first + 1;
        slot = tree_get_slot(tree, bodies);
        if (bodies.count > TREE_LEAF_BODIES)
            tree_merge_children(tree, slot, bodies, pair);
    }
    tree_finalize_cell(tree, slot, bodies, UINT32_MAX);
    tree->cells[slot + 1] =
        tree_cell_make(multipole_from_point(vec3_splat(0.0f), 0.0f), tree->theta, 0, 0);
}
