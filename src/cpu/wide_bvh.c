/* Collapses the binary BVH so as to minimise the wide nodes' total area, and with it the expected
 * number of visits (Ylitie, Karras and Laine, "Efficient Incoherent Ray Traversal on GPUs Through
 * Compressed Wide BVHs", 2017). */
#include "cpu/wide_bvh.h"

#include "util/memory.h"

#include <stdlib.h>

enum { BLOCKS_PER_TASK = 256 };

/* One child of a binary node: the node's index times two, plus the side. */
typedef uint32_t ChildSlot;

/* area[n] is the minimum total area of the wide nodes below a binary node that may use n + 1 lanes
 * of its wide parent. With one lane it becomes a wide node itself. */
typedef struct LaneCosts {
    float area[MAX_SIMD_WIDTH];
} LaneCosts;

typedef struct CollapseState {
    const DeviceScene *world;
    Bvh binary;
    WideBvh *wide;
    uint32_t lane_count;
    LaneCosts *costs;
    uint32_t *sources[BLOCK_TYPE_COUNT]; /* a node's binary node, or a leaf's slot */
    uint32_t *references;                /* by slot, for the slots that became lanes */
    uint32_t fill_type;                  /* the block type that fill_blocks writes */
} CollapseState;

static uint32_t slot_get_child(const CollapseState *state, ChildSlot slot)
{
    return state->binary.nodes[slot / 2].child[slot % 2];
}

static const float *slot_get_costs(const CollapseState *state, ChildSlot slot)
{
    static const LaneCosts LEAF = {{0}};
    uint32_t child = slot_get_child(state, slot);
    return (child & BVH_LEAF) ? LEAF.area : state->costs[child].area;
}

static void compute_node_costs(CollapseState *state, uint32_t node, CenteredAabb bounds)
{
    for (ChildSlot slot = 2 * node; slot < 2 * node + 2; slot++)
        if (!(slot_get_child(state, slot) & BVH_LEAF))
            compute_node_costs(state, slot_get_child(state, slot),
                               state->binary.nodes[node].bounds[slot % 2]);

    const float *left = slot_get_costs(state, 2 * node),
                *right = slot_get_costs(state, 2 * node + 1);
    float *area = state->costs[node].area;
    for (uint32_t n = 1; n < state->lane_count; n++) {
        float min_area = INFINITY;
        for (uint32_t k = 0; k < n; k++)
            min_area = min_float(min_area, left[k] + right[n - 1 - k]);
        area[n] = min_area;
    }
    Vec3 half_size = bounds.half_size;
    area[0] = area[state->lane_count - 1] + half_size.x * half_size.y + half_size.y * half_size.z +
              half_size.z * half_size.x;
    for (uint32_t n = 1; n < state->lane_count; n++)
        area[n] = min_float(area[n], area[0]);
}

/* Collects at most `max_count` slots that replace a binary node, and returns their number. */
static uint32_t collect_children(const CollapseState *state, uint32_t node, uint32_t max_count,
                                 ChildSlot *slots)
{
    const float *left = slot_get_costs(state, 2 * node),
                *right = slot_get_costs(state, 2 * node + 1);
    uint32_t left_count = max_count / 2;
    for (uint32_t k = 1; k < max_count; k++)
        if (left[k - 1] + right[max_count - k - 1] <
            left[left_count - 1] + right[max_count - left_count - 1])
            left_count = k;

    uint32_t count = 0;
    for (ChildSlot slot = 2 * node; slot < 2 * node + 2; slot++) {
        uint32_t child = slot_get_child(state, slot),
                 side_count = slot % 2 ? max_count - left_count : left_count;
        const float *area = slot_get_costs(state, slot);
        if ((child & BVH_LEAF) && state->binary.nodes[node].leaf_count[slot % 2] == 0)
            continue;
        /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): each side has a lane or more */
        if ((child & BVH_LEAF) || !(area[side_count - 1] < area[0]))
            slots[count++] = slot;
        else
            count += collect_children(state, child, side_count, slots + count);
    }
    return count;
}

static uint32_t make_reference(WideBvh *wide, uint32_t type, uint32_t index)
{
    const uint32_t reference = block_make_reference(type, index);
    while (wide->reference_mask < reference)
        wide->reference_mask = wide->reference_mask << 1 | 1;
    return reference;
}

static uint32_t add_block(CollapseState *state, uint32_t type, uint32_t source)
{
    WideBvh *wide = state->wide;
    uint32_t index = wide->block_counts[type]++;
    state->sources[type][index - wide->static_block_counts[type]] = source;
    return make_reference(wide, type, type == SHAPE_INSTANCE ? source : index);
}

static void assign_block_indices(CollapseState *state, uint32_t node, uint32_t depth)
{
    WideBvh *wide = state->wide;
    wide->depth = max_u32(wide->depth, depth);
    ChildSlot slots[MAX_SIMD_WIDTH];
    uint32_t count = collect_children(state, node, state->lane_count, slots);
    for (uint32_t lane = 0; lane < count; lane++) {
        uint32_t child = slot_get_child(state, slots[lane]);
        uint32_t *reference = &state->references[slots[lane]];
        if (child & BVH_LEAF) {
            ShapeId id = state->binary.shapes[child & ~BVH_LEAF];
            *reference =
                add_block(state, shape_get_kind(id),
                          shape_is(id, SHAPE_INSTANCE) ? shape_get_index(id) : slots[lane]);
        } else {
            *reference = add_block(state, BLOCK_NODE, child);
            assign_block_indices(state, child, depth + 1);
        }
    }
}

static void set_child(uint32_t *block, uint32_t stride, uint32_t lane, BvhRoot child)
{
    SOA_SET(block, stride, lane, child.bounds);
    block[WORD_COUNT(CenteredAabb) * stride + lane] = child.node;
}

static void fill_node(const CollapseState *state, uint32_t node, uint32_t *block)
{
    ChildSlot slots[MAX_SIMD_WIDTH];
    uint32_t stride = state->lane_count, count = collect_children(state, node, stride, slots);
    for (uint32_t lane = 0; lane < stride; lane++) {
        const ChildSlot slot = lane < count ? slots[lane] : 0;
        set_child(block, stride, lane,
                  lane < count ? (BvhRoot){state->binary.nodes[slot / 2].bounds[slot % 2],
                                           state->references[slot]}
                               : (BvhRoot){centered_aabb_make_empty(), 0});
    }
}

static void fill_leaf(const CollapseState *state, ChildSlot slot, ShapeKind kind, uint32_t *block)
{
    const FlatScene *scene = &state->world->scene;
    const ShapeId *ids = state->binary.shapes + (slot_get_child(state, slot) & ~BVH_LEAF);
    uint32_t stride = state->lane_count, count = state->binary.nodes[slot / 2].leaf_count[slot % 2];
    memset(block, 0xff, block_count_words(kind, stride) * sizeof *block);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t lane = 0, index = shape_get_index(ids[i]);
        for (uint32_t j = 0; j < count; j++)
            lane += ids[j] < ids[i];
        if (kind == SHAPE_SPHERE)
            SOA_SET(block, stride, lane, scene->spheres[index]);
        else if (kind == SHAPE_TRIANGLE)
            SOA_SET(block, stride, lane,
                    triangle_get_vertices(scene->vertices, scene->triangles[index]));
        else if (kind == SHAPE_QUAD)
            SOA_SET(block, stride, lane, state->world->quad_planes[index]);
        else
            SOA_SET(block, stride, lane, scene->cylinders[index]);
        block[block_count_item_words(kind) * stride + lane] = ids[i];
    }
}

static void fill_blocks(void *context, size_t task)
{
    const CollapseState *state = context;
    uint32_t type = state->fill_type, first = (uint32_t)task * BLOCKS_PER_TASK;
    const uint32_t offset = state->wide->static_block_counts[type];
    uint32_t end = min_u32(first + BLOCKS_PER_TASK, state->wide->block_counts[type] - offset);
    for (uint32_t i = first; i < end; i++) {
        uint32_t *block =
            state->wide->blocks[type] + (offset + i) * block_count_words(type, state->lane_count);
        if (type == BLOCK_NODE)
            fill_node(state, state->sources[type][i], block);
        else
            fill_leaf(state, state->sources[type][i], type, block);
    }
}

/* Keeps the static blocks, and leaves one spare block for join_trees. */
static bool reserve_blocks(WideBvh *wide, uint32_t type, uint32_t lane_count)
{
    const uint32_t count = wide->block_counts[type], static_count = wide->static_block_counts[type];
    if (count < wide->block_capacities[type])
        return true;
    const size_t block_bytes = block_count_words(type, lane_count) * sizeof(uint32_t);
    wide->block_capacities[type] = count + (count - static_count) / 4 + 1;
    uint32_t *blocks = array_allocate(wide->block_capacities[type], block_bytes);
    if (blocks && static_count > 0)
        memcpy(blocks, wide->blocks[type], static_count * block_bytes);
    free(wide->blocks[type]);
    wide->blocks[type] = blocks;
    return blocks != nullptr;
}

/* Appends the trees of state->binary, and stores their wide roots in `roots`. */
static bool collapse_trees(CollapseState *state, BvhRoot *roots, ThreadPool *thread_pool)
{
    WideBvh *wide = state->wide;
    size_t node_count = state->binary.node_count;
    state->costs = array_allocate(node_count, sizeof(LaneCosts));
    state->references = array_allocate(2 * node_count, sizeof(uint32_t));
    if (!state->costs || !state->references)
        return false;
    for (uint32_t type = 0; type < BLOCK_TYPE_COUNT; type++) {
        state->sources[type] = array_allocate(2 * node_count, sizeof(uint32_t));
        if (!state->sources[type])
            return false;
    }

    memcpy(roots, state->binary.roots, state->binary.root_count * sizeof *roots);
    for (BvhRoot *root = roots; root < roots + state->binary.root_count; root++) {
        uint32_t node = root->node;
        if (node == NO_NODE)
            continue;
        compute_node_costs(state, node, root->bounds);
        root->node = add_block(state, BLOCK_NODE, node);
        assign_block_indices(state, node, 1);
    }
    for (uint32_t type = 0; type < BLOCK_TYPE_COUNT; type++) {
        const uint32_t count = wide->block_counts[type] - wide->static_block_counts[type];
        if (type == SHAPE_INSTANCE)
            continue;
        if (!reserve_blocks(wide, type, state->lane_count))
            return false;
        state->fill_type = type;
        thread_pool_run(thread_pool, divide_ceil(count, BLOCKS_PER_TASK), fill_blocks, state);
    }
    return true;
}

static bool append_trees(WideBvh *wide, const DeviceScene *world, BvhBuildOptions options,
                         BvhRoot *roots, ThreadPool *thread_pool, Error *error)
{
    CollapseState state = {.world = world, .wide = wide, .lane_count = options.leaf_size};
    const bool ok = bvh_build(&state.binary, world, options, thread_pool, error) &&
                    (collapse_trees(&state, roots, thread_pool) || error_set_out_of_memory(error));
    if (options.excluded.count[SHAPE_INSTANCE] > 0)
        wide->prototypes = state.binary;
    else
        bvh_free(&state.binary);
    free(state.costs);
    free(state.references);
    for (uint32_t type = 0; type < BLOCK_TYPE_COUNT; type++)
        free(state.sources[type]);
    return ok;
}

static bool build_static_tree(WideBvh *wide, const DeviceScene *world, BvhBuildOptions options,
                              ThreadPool *thread_pool, Error *error)
{
    const uint32_t prototype_count = world->scene.prototype_count;
    wide_bvh_free(wide);
    wide->reference_mask = BLOCK_TYPE_MASK;
    wide->roots = array_allocate(prototype_count + 1, sizeof(BvhRoot));
    if (!wide->roots)
        return error_set_out_of_memory(error);
    if (!append_trees(wide, world, options, wide->roots, thread_pool, error))
        return false;
    wide->static_root = wide->roots[prototype_count];
    wide->static_depth = wide->depth;
    memcpy(wide->static_block_counts, wide->block_counts, sizeof wide->block_counts);
    return true;
}

static void join_trees(WideBvh *wide, BvhRoot dynamic_root, uint32_t lane_count)
{
    const BvhRoot children[2] = {wide->static_root, dynamic_root};
    if (children[0].node == NO_NODE || children[1].node == NO_NODE) {
        wide->top_level = children[children[0].node == NO_NODE];
        return;
    }
    const uint32_t index = wide->block_counts[BLOCK_NODE]++;
    uint32_t *block = wide->blocks[BLOCK_NODE] + index * block_count_words(BLOCK_NODE, lane_count);
    for (uint32_t lane = 0; lane < lane_count; lane++)
        set_child(block, lane_count, lane,
                  lane < 2 ? children[lane] : (BvhRoot){centered_aabb_make_empty(), 0});
    wide->top_level = (BvhRoot){centered_aabb_union(children[0].bounds, children[1].bounds),
                                make_reference(wide, BLOCK_NODE, index)};
    wide->depth++;
}

static bool build_dynamic_tree(WideBvh *wide, const DeviceScene *world, BvhBuildOptions options,
                               ThreadPool *thread_pool, Error *error)
{
    DeviceScene dynamic = *world;
    dynamic.bvh_primitives = options.excluded;
    options.excluded = (ShapeRanges){};
    options.prototypes = &wide->prototypes;
    memcpy(wide->block_counts, wide->static_block_counts, sizeof wide->block_counts);
    wide->depth = wide->static_depth;
    BvhRoot root = {.node = NO_NODE};
    if (shape_ranges_count(&dynamic.bvh_primitives) > 0 &&
        !append_trees(wide, &dynamic, options, &root, thread_pool, error))
        return false;
    join_trees(wide, root, options.leaf_size);
    return true;
}

/* Rays traverse one tree faster than two, so a static minority is rebuilt with the dynamic shapes.
 */
static ShapeRanges select_dynamic_shapes(const DeviceScene *world)
{
    ShapeRanges dynamic = {};
    for (int kind = 0; kind < BVH_SHAPE_KIND_COUNT; kind++)
        shape_ranges_set(&dynamic, kind,
                         range_intersect(shape_ranges_get(&world->bvh_primitives, kind),
                                         world->scene.dynamic_shapes[kind]));
    return 2 * shape_ranges_count(&dynamic) > shape_ranges_count(&world->bvh_primitives)
               ? world->bvh_primitives
               : dynamic;
}

bool wide_bvh_update(WideBvh *wide, const DeviceScene *world, const SceneChanges *changes,
                     uint32_t lane_count, ThreadPool *thread_pool, Error *error)
{
    const BvhBuildOptions options = {lane_count, true, .excluded = select_dynamic_shapes(world)};
    const BvhPartition partition = bvh_partition_make(world, &options.excluded);
    const bool keeps_static = wide->roots &&
                              bvh_static_is_valid(&wide->partition, &partition, changes) &&
                              (wide->prototypes.roots || !partition.dynamic.count[SHAPE_INSTANCE]);
    if (keeps_static && bvh_dynamic_is_valid(&wide->partition, &partition, changes))
        return true;
    if ((keeps_static || build_static_tree(wide, world, options, thread_pool, error)) &&
        build_dynamic_tree(wide, world, options, thread_pool, error)) {
        wide->partition = partition;
        return true;
    }
    wide_bvh_free(wide);
    return false;
}

void wide_bvh_free(WideBvh *wide)
{
    for (uint32_t type = 0; type < BLOCK_TYPE_COUNT; type++)
        free(wide->blocks[type]);
    free(wide->roots);
    bvh_free(&wide->prototypes);
    *wide = (WideBvh){};
}
