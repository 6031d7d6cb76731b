#include "core/geometry/bvh.h"

#include "core/geometry/bvh_presplit.h"
#include "core/geometry/instances.h"
#include "util/memory.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    SHAPES_PER_TASK = 8192,  /* one thread builds a range this small, within its cache */
    EQUAL_SPLIT_LEVELS = 33, /* enough for SCENE_MAX_SHAPES plus separating shape kinds */
    MAX_INSTANCE_BOUNDS_NODES = 63,
    MAX_REFS_PER_SHAPE = 16,  /* on average */
    MAX_ADDED_REFS = 1 << 21, /* over all trees */
};

/* A range of primitives from which `node` is still to be built. */
typedef struct BuildRecord {
    PrimRange range;
    uint32_t node, depth;
} BuildRecord;

typedef struct BvhBuilder {
    const DeviceScene *world;
    Bvh *bvh;
    const Bvh *prototypes;
    uint32_t leaf_size;
    double added_refs_per_shape;
    ShapeRanges ranges, hole; /* of the tree being built; indices from hole.first skip the hole */
    uint32_t first, count;    /* that tree's range in `refs` */
    PrimRef *refs;
    atomic_uint node_count;
    BuildRecord *level, *next_level;
    atomic_uint next_level_count;
} BvhBuilder;

static CenteredAabb aabb_to_centered(Aabb bounds)
{
    return aabb_from_min_max(vec3_make(bounds.low[0], bounds.low[1], bounds.low[2]),
                             vec3_make(bounds.high[0], bounds.high[1], bounds.high[2]));
}

/* Bounds a rotated prototype by rotating the boxes of its top nodes. This is tighter than rotating
 * the root box, so fewer rays enter the instance and miss. */
static Aabb compute_rotated_bounds(const Bvh *bvh, const Instance *instance)
{

    uint32_t queue[MAX_INSTANCE_BOUNDS_NODES] = {bvh->roots[instance->prototype].node}, count = 1;
    Aabb total = aabb_make_empty();
    for (uint32_t i = 0; i < count; i++) {
        const BvhNode *node = &bvh->nodes[queue[i]];
        for (int side = 0; side < 2; side++) {
            bool is_leaf = node->child[side] & BVH_LEAF;
            if (!is_leaf && count < MAX_INSTANCE_BOUNDS_NODES) {
                queue[count++] = node->child[side];
            } else if (!is_leaf || node->leaf_count[side] > 0) {
                const CenteredAabb box = instance_rotate_bounds(instance, node->bounds[side]);
                Vec3 low = vec3_sub(box.center, box.half_size),
                     high = vec3_add(box.center, box.half_size);
                total = aabb_union(total, (Aabb){{low.x, low.y, low.z}, {high.x, high.y, high.z}});
            }
        }
    }
    return total;
}

static PrimRef make_prim_ref(const BvhBuilder *builder, ShapeKind kind, uint32_t index)
{
    const FlatScene *scene = &builder->world->scene;
    Vec3 low, high;
    if (kind == SHAPE_SPHERE) {
        Sphere sphere = scene->spheres[index];
        low = vec3_sub(sphere.center, vec3_splat(sphere.radius));
        high = vec3_add(sphere.center, vec3_splat(sphere.radius));
    } else if (kind == SHAPE_TRIANGLE) {
        TriangleVertices triangle = triangle_get_vertices(scene->vertices, scene->triangles[index]);
        low = vec3_min(triangle.a, vec3_min(triangle.b, triangle.c));
        high = vec3_max(triangle.a, vec3_max(triangle.b, triangle.c));
    } else if (kind == SHAPE_QUAD) {
        quad_compute_min_max(scene->quads[index], &low, &high);
    } else if (kind == SHAPE_CYLINDER) {
        CenteredAabb bounds = cylinder_compute_bounds(scene->cylinders[index]);
        low = vec3_sub(bounds.center, bounds.half_size);
        high = vec3_add(bounds.center, bounds.half_size);
    } else {
        const Instance *instance = &scene->instances[index];
        instance_compute_min_max(
            instance, aabb_to_centered(compute_rotated_bounds(builder->prototypes, instance)), &low,
            &high);
    }
    return prim_ref_make(low, high, shape_id_make(kind, index));
}

static void make_prim_refs(void *context, size_t task)
{
    BvhBuilder *builder = context;
    uint32_t first = (uint32_t)task * SHAPES_PER_TASK,
             count = min_u32(SHAPES_PER_TASK, builder->count - first);
    for (uint32_t i = first; i < first + count; i++) {
        ShapeId id = shape_ranges_get_id(&builder->ranges, i);
        if (shape_get_index(id) >= builder->hole.first[shape_get_kind(id)])
            id += builder->hole.count[shape_get_kind(id)];
        builder->refs[builder->first + i] =
            make_prim_ref(builder, shape_get_kind(id), shape_get_index(id));
    }
    builder->next_level[task].range = prim_range_make(builder->refs, builder->first + first, count);
}

static uint32_t get_max_leaf_size(const BvhBuilder *builder, const PrimRange *range)
{
    return shape_is(builder->refs[range->first].id, SHAPE_INSTANCE) ? 1 : builder->leaf_size;
}

static bool is_leaf_range(const BvhBuilder *builder, const PrimRange *range)
{
    if (range->count > get_max_leaf_size(builder, range))
        return false;
    const PrimRef *refs = builder->refs + range->first;
    for (uint32_t i = 1; i < range->count; i++)
        if (shape_get_kind(refs[i].id) != shape_get_kind(refs[0].id))
            return false;
    return true;
}

/* No split can separate identical spheres, and rays only report the one with the lowest id. */
static void remove_duplicate_spheres(BvhBuilder *builder, PrimRange *range)
{
    const Aabb keys = range->key_bounds;
    if (range->count < 2 || keys.low[0] != keys.high[0] || keys.low[1] != keys.high[1] ||
        keys.low[2] != keys.high[2])
        return;
    const Sphere *spheres = builder->world->scene.spheres;
    PrimRef *refs = builder->refs + range->first;
    ShapeId min_id = refs[0].id;
    for (uint32_t i = 0; i < range->count; i++) {
        if (!shape_is(refs[i].id, SHAPE_SPHERE))
            return;
        const Sphere retained = spheres[shape_get_index(min_id)],
                     candidate = spheres[shape_get_index(refs[i].id)];
        if (candidate.radius != retained.radius ||
            vec3_max_component(vec3_abs(vec3_sub(candidate.center, retained.center))) > 0.0f)
            return;
        min_id = min_u32(min_id, refs[i].id);
    }
    for (uint32_t i = 0; i < range->count; i++)
        builder->bvh->shapes[range->first + i] = min_id;
    refs[0].id = min_id;
    range->count = 1;
}

/* Fills in the node of `parent` and returns the number of inner children. Their indices are
 * allocated from `*next_node`. */
static uint32_t build_node(BvhBuilder *builder, const BuildRecord *parent, BvhNode *node,
                           uint32_t *next_node, BuildRecord children[2])
{
    /* Only a root can be a single leaf; its second child is then empty. */
    PrimRange halves[2] = {parent->range, {.first = parent->range.first}};
    if (!is_leaf_range(builder, &parent->range))
        prim_range_split(builder->refs, &parent->range, get_max_leaf_size(builder, &parent->range),
                         parent->depth >= BVH_MAX_DEPTH - EQUAL_SPLIT_LEVELS, halves);
    uint32_t child_count = 0, depth = parent->depth + 1;
    for (int side = 0; side < 2; side++) {
        PrimRange *half = &halves[side];
        remove_duplicate_spheres(builder, half);
        bool is_leaf = is_leaf_range(builder, half);
        node->bounds[side] =
            half->count ? aabb_to_centered(half->bounds) : centered_aabb_make_empty();
        node->child[side] = is_leaf ? BVH_LEAF | half->first : (*next_node)++;
        node->leaf_count[side] = is_leaf ? half->count : 0;
        if (!is_leaf)
            children[child_count++] = (BuildRecord){*half, node->child[side], depth};
        for (uint32_t i = half->first; i < half->first + node->leaf_count[side]; i++)
            builder->bvh->shapes[i] = builder->refs[i].id;
    }
    return child_count;
}

/* Allocates space in the BVH for `nodes`, which are indexed from 1 below the root, and copies them
 * there. Returns the offset added to their indices. */
static uint32_t commit_nodes(BvhBuilder *builder, uint32_t root, BvhNode *nodes,
                             uint32_t node_count, uint32_t reserved_count)
{
    uint32_t offset = atomic_fetch_add(&builder->node_count, reserved_count - 1) - 1;
    for (uint32_t i = 0; i < node_count; i++) {
        for (int side = 0; side < 2; side++)
            nodes[i].child[side] += (nodes[i].child[side] & BVH_LEAF) ? 0 : offset;
        builder->bvh->nodes[i == 0 ? root : i + offset] = nodes[i];
    }
    return offset;
}

static void build_subtree(BvhBuilder *builder, const BuildRecord *root)
{
    BvhNode nodes[SHAPES_PER_TASK];
    BuildRecord stack[BVH_MAX_DEPTH + 1] = {{root->range, 0, root->depth}};
    uint32_t node_count = 1;
    for (uint32_t stack_size = 1; stack_size > 0;) {
        BuildRecord record = stack[--stack_size];
        stack_size +=
            build_node(builder, &record, &nodes[record.node], &node_count, &stack[stack_size]);
    }
    commit_nodes(builder, root->node, nodes, node_count, node_count);
}

static void run_build_task(void *context, size_t index)
{
    BvhBuilder *builder = context;
    const BuildRecord *parent = &builder->level[index];
    if (parent->range.count <= SHAPES_PER_TASK) {
        build_subtree(builder, parent);
        return;
    }
    BvhNode node;
    BuildRecord children[2];
    uint32_t reserved_count = 1,
             child_count = build_node(builder, parent, &node, &reserved_count, children);
    uint32_t offset = commit_nodes(builder, parent->node, &node, 1, reserved_count);
    for (uint32_t i = 0; i < child_count; i++) {
        children[i].node += offset;
        builder->next_level[atomic_fetch_add(&builder->next_level_count, 1)] = children[i];
    }
}

static BvhRoot build_tree(BvhBuilder *builder, ShapeRanges ranges, ShapeRanges hole,
                          ThreadPool *thread_pool)
{
    builder->ranges = ranges;
    builder->hole = hole;
    builder->first += builder->count;
    builder->count = shape_ranges_count(&ranges);
    if (builder->count == 0)
        return (BvhRoot){centered_aabb_make_empty(), NO_NODE};
    uint32_t task_count = divide_ceil(builder->count, SHAPES_PER_TASK);
    thread_pool_run(thread_pool, task_count, make_prim_refs, builder);
    PrimRange total = {aabb_make_empty(), aabb_make_empty(), builder->first, builder->count};
    for (uint32_t task = 0; task < task_count; task++) {
        total.bounds = aabb_union(total.bounds, builder->next_level[task].range.bounds);
        total.key_bounds = aabb_union(total.key_bounds, builder->next_level[task].range.key_bounds);
    }
    const uint32_t max_added = (uint32_t)(builder->added_refs_per_shape * builder->count);
    if (max_added > 0)
        prim_range_presplit(builder->refs, &total, max_added, &builder->world->scene, thread_pool);
    builder->count = total.count;
    BvhRoot root = {aabb_to_centered(total.bounds), atomic_fetch_add(&builder->node_count, 1)};
    builder->level[0] = (BuildRecord){total, root.node, 0};
    for (uint32_t count = 1; count > 0; count = atomic_exchange(&builder->next_level_count, 0)) {
        thread_pool_run(thread_pool, count, run_build_task, builder);
        BuildRecord *previous_level = builder->level;
        builder->level = builder->next_level;
        builder->next_level = previous_level;
    }
    return root;
}

bool bvh_build(Bvh *bvh, const DeviceScene *world, BvhBuildOptions options, ThreadPool *thread_pool,
               Error *error)
{
    const FlatScene *scene = &world->scene;
    ShapeRanges top_level = world->bvh_primitives, hole = {};
    for (int kind = 0; kind < BVH_SHAPE_KIND_COUNT; kind++) {
        shape_ranges_set(&hole, kind,
                         range_intersect(shape_ranges_get(&top_level, kind),
                                         shape_ranges_get(&options.excluded, kind)));
        top_level.count[kind] -= hole.count[kind];
    }
    const uint32_t prototype_count = options.prototypes ? 0 : scene->prototype_count;
    *bvh = (Bvh){.shape_count = shape_ranges_count(&top_level), .root_count = prototype_count + 1};
    for (uint32_t i = 0; i < prototype_count; i++)
        bvh->shape_count += shape_ranges_count(&scene->prototypes[i]);

    const double shape_count = bvh->shape_count,
                 max_added = options.presplit
                                 ? fmin((MAX_REFS_PER_SHAPE - 1) * shape_count, MAX_ADDED_REFS)
                                 : 0.0;

    /* Worst case of one node per reference; unused pages are never touched. */
    const uint32_t max_refs = (uint32_t)(shape_count + max_added);
    bvh->nodes = array_allocate(max_refs, sizeof(BvhNode));
    bvh->shapes = array_allocate(max_refs, sizeof(ShapeId));
    bvh->roots = array_allocate(bvh->root_count, sizeof(BvhRoot));
    size_t max_level_size = 2 * (size_t)divide_ceil(max_refs, SHAPES_PER_TASK);
    BvhBuilder builder = {
        .world = world,
        .bvh = bvh,
        .prototypes = options.prototypes ? options.prototypes : bvh,
        .leaf_size = options.leaf_size,
        .added_refs_per_shape = max_added / fmax(shape_count, 1.0),
        .refs = array_allocate(max_refs, sizeof(PrimRef)),
        .level = array_allocate(max_level_size, sizeof(BuildRecord)),
        .next_level = array_allocate(max_level_size, sizeof(BuildRecord)),
    };
    bool allocated = bvh->nodes && bvh->shapes && bvh->roots && builder.refs && builder.level &&
                     builder.next_level;
    for (uint32_t i = 0; allocated && i < bvh->root_count; i++)
        bvh->roots[i] = i < prototype_count ? build_tree(&builder, scene->prototypes[i],
                                                         (ShapeRanges){}, thread_pool)
                                            : build_tree(&builder, top_level, hole, thread_pool);
    bvh->shape_count = builder.first + builder.count;
    bvh->node_count = atomic_load(&builder.node_count);
    if (!allocated)
        bvh_free(bvh);
    free(builder.refs);
    free(builder.level);
    free(builder.next_level);
    return allocated || error_set_out_of_memory(error);
}

void bvh_free(Bvh *bvh)
{
    free(bvh->nodes);
    free(bvh->shapes);
    free(bvh->roots);
    *bvh = (Bvh){};
}
