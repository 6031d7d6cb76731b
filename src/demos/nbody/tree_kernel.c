/* Traversal builds a group's interaction lists, which are summed with one target body per lane. */
#include "demos/nbody/tree_kernel.h"

#include "cpu/simd.h"
#include "cpu/soa.h"

/* A list is flushed at LIST_FLUSH_SIZE, and one traversal step can add CELLS_PER_STEP. */
enum {
    LIST_FLUSH_SIZE = 128,
    CELLS_PER_STEP = 2 * TREE_PAIRS_PER_STEP,
    LIST_CAPACITY = LIST_FLUSH_SIZE + CELLS_PER_STEP,
};

typedef struct LaneTargets {
    uint32_t positions[WORD_COUNT(Vec3) * SIMD_WIDTH];
    uint32_t sums[WORD_COUNT(Acceleration) * SIMD_WIDTH];
} __attribute__((aligned(64))) LaneTargets;

typedef struct GroupTargets {
    LaneTargets vectors[TREE_GROUP_BODIES / SIMD_WIDTH];
    uint32_t vector_count;
} GroupTargets;

TR_HOST_DEVICE Vec3 get_source_offset(Vec3 source, const LaneTargets *targets, size_t lane)
{
    return vec3_sub(source, SOA_GET(Vec3, targets->positions, SIMD_WIDTH, lane));
}

TR_HOST_DEVICE void compute_inverse_distances(const LaneTargets *targets, Vec3 source,
                                              float softening_squared, float *inverses)
{
    FOR_EACH_LANE(lane) /* vectorised */
        inverses[lane] =
            pair_inverse_distance(get_source_offset(source, targets, lane), softening_squared);
}

TR_HOST_DEVICE void add_cell(LaneTargets *targets, const Multipole *moments, const float *inverses,
                             bool with_potentials)
{
    FOR_EACH_LANE(lane) { /* vectorised */
        SOA_SET(targets->sums, SIMD_WIDTH, lane,
                acceleration_add_multipole(SOA_GET(Acceleration, targets->sums, SIMD_WIDTH, lane),
                                           get_source_offset(moments->center, targets, lane),
                                           inverses[lane], moments, with_potentials));
    }
}

/* Square roots have high latency, so they are computed LOOKAHEAD cells early. */
TR_HOST_DEVICE void add_cells(GroupTargets *targets, const BodyTree *tree, const uint32_t *slots,
                              uint32_t count, bool with_potentials)
{
    enum { LOOKAHEAD = 4 };
    const float softening_squared = tree->softening_squared;
    const TreeCell *cells = tree->cells;
    alignas(64) float inverses[LIST_CAPACITY][SIMD_WIDTH];
    for (uint32_t v = 0; v < targets->vector_count; v++) {
        LaneTargets local = targets->vectors[v];
        for (size_t i = 0; i < count + LOOKAHEAD; i++) {
            if (i < count)
                compute_inverse_distances(&local, cells[slots[i]].moments.center, softening_squared,
                                          inverses[i]);
            if (i >= LOOKAHEAD)
                add_cell(&local, &cells[slots[i - LOOKAHEAD]].moments, inverses[i - LOOKAHEAD],
                         with_potentials);
        }
        targets->vectors[v] = local;
    }
}

TR_HOST_DEVICE void add_leaves(GroupTargets *targets, const BodyTree *tree, const uint32_t *slots,
                               uint32_t count, bool with_potentials)
{
    /* One flat list avoids a mispredicted branch at the end of every leaf. */
    uint32_t bodies[LIST_CAPACITY * TREE_LEAF_BODIES], body_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const TreeCell *leaf = &tree->cells[slots[i]];
        for (uint32_t k = 0; k < TREE_LEAF_BODIES; k++)
            bodies[body_count + k] = leaf->child_index + k;
        body_count += leaf->count;
    }
    const float softening_squared = tree->softening_squared;
    for (uint32_t v = 0; v < targets->vector_count; v++) {
        LaneTargets local = targets->vectors[v];
        for (uint32_t i = 0; i < body_count; i++) {
            const PointMass *body = &tree->sorted_points[bodies[i]];
            FOR_EACH_LANE(lane) { /* vectorised */
                const Vec3 offset = get_source_offset(body->position, &local, lane);
                SOA_SET(local.sums, SIMD_WIDTH, lane,
                        acceleration_add_body(SOA_GET(Acceleration, local.sums, SIMD_WIDTH, lane),
                                              offset,
                                              pair_inverse_distance(offset, softening_squared),
                                              body->mass, with_potentials));
            }
        }
        targets->vectors[v] = local;
    }
}

TR_HOST_DEVICE void traverse(GroupTargets *targets, const BodyTree *tree, TreeBounds bounds,
                             bool with_potentials)
{
    uint32_t stack[TREE_STACK_SIZE], cells[LIST_CAPACITY], leaves[LIST_CAPACITY];
    uint32_t stack_size = 1, cell_count = 0, leaf_count = 0;
    stack[0] = tree_get_root_pair(tree);
    while (stack_size > 0) {
        const uint32_t pair_count = min_u32(stack_size, TREE_PAIRS_PER_STEP);
        stack_size -= pair_count;
        uint32_t pairs[TREE_PAIRS_PER_STEP];
        memcpy(pairs, stack + stack_size, sizeof pairs);
        for (uint32_t i = 0; i < 2 * pair_count; i++) {
            const uint32_t slot = 2 * pairs[i / 2] + i % 2;
            const OpeningDecision decision = tree_cell_test_opening(&tree->cells[slot], bounds);
            const uint32_t child_index = stack[stack_size] = tree->cells[slot].child_index;
            /* Branchless: an unopened cell prefetches pair 0. */
            const TreeCell *children = &tree->cells[2 * child_index * decision.open_children];
            __builtin_prefetch(children);
            __builtin_prefetch(children + 1);
            cells[cell_count] = leaves[leaf_count] = slot;
            stack_size += decision.open_children;
            cell_count += decision.use_multipole;
            leaf_count += decision.open_leaf;
        }
        if (cell_count >= LIST_FLUSH_SIZE || stack_size == 0) {
            add_cells(targets, tree, cells, cell_count, with_potentials);
            cell_count = 0;
        }
        if (leaf_count >= LIST_FLUSH_SIZE || stack_size == 0) {
            add_leaves(targets, tree, leaves, leaf_count, with_potentials);
            leaf_count = 0;
        }
    }
}

void FOR_THIS_ISA(tree_traverse)(const BodyTree *tree, BodyRange group, bool with_potentials,
                                 Acceleration *accelerations)
{
    const PointMass *points = tree->sorted_points + group.first;
    GroupTargets targets = {.vector_count = divide_ceil(group.count, SIMD_WIDTH)};
    for (uint32_t i = 0; i < targets.vector_count * SIMD_WIDTH; i++)
        SOA_SET(targets.vectors[i / SIMD_WIDTH].positions, SIMD_WIDTH, i % SIMD_WIDTH,
                points[min_u32(i, group.count - 1)].position);

    const TreeBounds bounds = tree_bounds_from_points(points, group.count);
    if (with_potentials)
        traverse(&targets, tree, bounds, true);
    else
        traverse(&targets, tree, bounds, false);

    for (uint32_t i = 0; i < group.count; i++)
        accelerations[tree->order[group.first + i]] =
            SOA_GET(Acceleration, targets.vectors[i / SIMD_WIDTH].sums, SIMD_WIDTH, i % SIMD_WIDTH);
}
