/* Stream traversal: incoherent rays advance through the BVH together, one step each per iteration.
 *
 * There is one ray queue per block type. A queue's loop has no branch to mispredict and no
 * dependence between rays, and its addresses are known early enough to prefetch. The operation with
 * the longest latency, the minimum across lanes, is batched over many rays. */
#pragma once

#include "core/bsdf/curved_cutout.h"
#include "core/bsdf/material_eval.h"
#include "core/geometry/instances.h"
#include "cpu/traverse.h"

enum {
    PREFETCH_DISTANCE = 10,  /* rays */
    MAX_CACHED_BLOCKS = 256, /* up to this many need no prefetching */
};

typedef struct RayQueue {
    uint32_t rays[BATCH_STRIDE];
    int32_t keys[BATCH_STRIDE];
} RayQueue;

typedef struct StreamTraversal {
    /* Indexed by ray. */
    uint32_t slab_rays[WORD_COUNT(SlabRay) * BATCH_STRIDE];
    DistanceQuantizer quantizers[BATCH_STRIDE];
    int32_t limits[BATCH_STRIDE];
    uint32_t stack_sizes[BATCH_STRIDE];

    RayQueue queues[BLOCK_TYPE_COUNT];

    /* The rays that took a step in this iteration. */
    uint32_t stepped_rays[BATCH_STRIDE], stepped_stack_sizes[BATCH_STRIDE];
    int32_t stepped_limits[BATCH_STRIDE];

    uint32_t queue_sizes[BLOCK_TYPE_COUNT], stepped_count;
    int32_t *stacks;
} StreamTraversal;

/* Prepares ray i for traversal; its limit is -1 if it misses `bounds`. */
TR_HOST_DEVICE void traversal_init_ray(StreamTraversal *traversal, const WideBvh *bvh,
                                       CenteredAabb bounds, RayBatch batch, size_t i)
{
    SlabRay r = slab_ray_make(BATCH_GET_RAY(batch, i));
    float distance = BATCH_GET_HIT(batch, i).distance;
    RayInterval interval = interval_clip(aabb_intersect(bounds, r), distance);
    DistanceQuantizer quantizer = quantizer_make(bounds, interval.t_min);
    SOA_SET(traversal->slab_rays, BATCH_STRIDE, i, r);
    traversal->quantizers[i].scale = quantizer.scale;
    traversal->quantizers[i].offset = quantizer.offset;
    int32_t limit = compute_key_limit(bvh, quantizer, distance);
    traversal->limits[i] = (interval_is_hit(interval) & (distance > 0.0f)) ? limit : -1;
}

/* Queues the rays in [first, end) that hit the top-level bounds. */
TR_NOINLINE void traversal_enqueue(StreamTraversal *restrict traversal, const WideBvh *shared_bvh,
                                   RayBatch batch, uint32_t first, uint32_t end)
{
    const WideBvh bvh = *shared_bvh;
    FOR_EACH_PATH(offset, end - first) /* vectorised */
        traversal_init_ray(traversal, &bvh, bvh.top_level.bounds, batch, first + offset);
    RayQueue *queue = &traversal->queues[BLOCK_NODE];
    uint32_t count = traversal->queue_sizes[BLOCK_NODE];
    for (uint32_t i = first; i < end; i += SIMD_WIDTH) {
        uint32_t hit_mask = simd_cmp_lt(simd_splat(-1), simd_load(traversal->limits + i));
        simd_store(queue->keys + count, simd_splat((int32_t)bvh.top_level.node));
        count = simd_append(queue->rays, count, simd_iota(i), hit_mask & mask_first_n(end - i));
    }
    traversal->queue_sizes[BLOCK_NODE] = count;
}

TR_HOST_DEVICE void prefetch_queued_block(const WideBvh *bvh, const RayQueue *queue, uint32_t type,
                                          size_t k, size_t count)
{
    if (bvh->block_counts[type] <= MAX_CACHED_BLOCKS || k + PREFETCH_DISTANCE >= count)
        return;
    const uint32_t *block = bvh_get_block(bvh, type, queue->keys[k + PREFETCH_DISTANCE]);
    TR_UNROLL
    for (size_t word = 0; word < block_count_words(type, SIMD_WIDTH); word += 16)
        __builtin_prefetch(block + word);
}

TR_HOST_DEVICE void record_step(StreamTraversal *traversal, size_t slot, size_t ray_index,
                                uint32_t stack_size, int32_t limit)
{
    traversal->stack_sizes[ray_index] = traversal->stepped_stack_sizes[slot] = stack_size;
    traversal->stepped_rays[slot] = (uint32_t)ray_index;
    traversal->stepped_limits[slot] = limit;
}

TR_HOST_DEVICE void visit_nodes(StreamTraversal *restrict traversal, const WideBvh *shared_bvh,
                                bool is_root)
{
    const WideBvh bvh = *shared_bvh;
    const RayQueue *queue = &traversal->queues[BLOCK_NODE];
    const size_t count = traversal->queue_sizes[BLOCK_NODE],
                 capacity = compute_stack_capacity(&bvh);
    int32_t *const stacks = traversal->stacks;
    for (size_t k = 0; k < count; k++) {
        if (!is_root)
            prefetch_queued_block(&bvh, queue, BLOCK_NODE, k, count);
        size_t i = queue->rays[k];
        const uint32_t *node = bvh_get_block(&bvh, BLOCK_NODE, queue->keys[k]);
        SlabRay r = SOA_GET(SlabRay, traversal->slab_rays, BATCH_STRIDE, i);
        DistanceQuantizer quantizer = traversal->quantizers[i];
        int32_t keys[SIMD_WIDTH];
        FOR_EACH_LANE(lane) { /* vectorised */
            RayInterval interval = aabb_intersect(SOA_GET(CenteredAabb, node, SIMD_WIDTH, lane), r);
            keys[lane] =
                make_child_key(&bvh, quantizer, interval, block_get_ids(node, BLOCK_NODE)[lane]);
        }
        int32_t *stack = stacks + i * capacity, limit = traversal->limits[i];
        uint32_t stack_size =
            is_root ? 0 : stack_prune(stack, traversal->stack_sizes[i], queue->keys[k], limit);
        record_step(traversal, k, i, stack_push(stack, stack_size, simd_load(keys), limit), limit);
    }
    traversal->stepped_count = (uint32_t)count;
}

/* Records `candidate` for the stepped ray in `slot` if it is closer. A limit of -1 ends a shadow
 * ray's traversal. */
TR_HOST_DEVICE void update_hit(StreamTraversal *traversal, const WideBvh *bvh, RayBatch batch,
                               size_t slot, Hit candidate)
{
    size_t i = traversal->stepped_rays[slot];
    Hit current = BATCH_GET_HIT(batch, i);
    bool is_closer = hit_is_closer(candidate, current);
    Hit closest = {min_float(candidate.distance, current.distance),
                   select_bits(is_closer, candidate.shape, current.shape)};
    BATCH_SET_HIT(batch, i, closest);
    uint32_t limit = (uint32_t)compute_key_limit(bvh, traversal->quantizers[i], closest.distance);
    traversal->limits[i] = traversal->stepped_limits[slot] =
        (int32_t)(limit | -(uint32_t)(is_closer & batch.any_hit));
}

TR_HOST_DEVICE int find_lane(const float *distances, int32_t distance_bits)
{
    return __builtin_ctz(simd_cmp_eq(simd_load(distances), simd_splat(distance_bits)));
}

/* The closest of a leaf's shapes that passes the alpha test for ray i. Clobbers `distances`. */
TR_NOINLINE Hit find_closest_opaque_hit(RayBatch batch, size_t i, float *distances,
                                        const ShapeId *ids)
{
    for (int lane = 0; batch.world->has_curved_cutouts && lane < SIMD_WIDTH; lane++)
        if (distances[lane] < TR_FAR && shape_is_curved(ids[lane]))
            distances[lane] = curved_shape_find_opaque_hit(
                batch.world, ids[lane], BATCH_GET_RAY(batch, i), distances[lane]);
    for (;;) {
        int lane = find_lane(distances, simd_reduce_min(simd_load(distances))[0]);
        Hit hit = {distances[lane], ids[lane]};
        if (!hit_is_closer(hit, BATCH_GET_HIT(batch, i)) ||
            !alpha_test_rejects_hit(batch.world, hit.shape, BATCH_GET_RAY(batch, i), hit.distance))
            return hit;
        distances[lane] = MISS_DISTANCE;
    }
}

TR_HOST_DEVICE void visit_leaves(StreamTraversal *restrict traversal, const WideBvh *shared_bvh,
                                 ShapeKind kind, RayBatch batch)
{
    const WideBvh bvh = *shared_bvh;
    const RayQueue *queue = &traversal->queues[kind];
    const size_t count = traversal->queue_sizes[kind], capacity = compute_stack_capacity(&bvh);
    const size_t first_slot = traversal->stepped_count;
    int32_t *const stacks = traversal->stacks;
    const bool has_cutouts = batch.world->features & FEATURE_CUTOUTS;
    alignas(SimdInt) float distances[SIMD_WIDTH][SIMD_WIDTH] = {};

    for (size_t first = 0; first < count; first += SIMD_WIDTH) {
        size_t group_size = min_u32(SIMD_WIDTH, count - first);
        for (size_t k = first; k < first + group_size; k++) {
            prefetch_queued_block(&bvh, queue, kind, k, count);
            size_t i = queue->rays[k];
            const uint32_t *leaf = bvh_get_block(&bvh, kind, queue->keys[k]);
            Ray r = BATCH_GET_RAY(batch, i);
            FOR_EACH_LANE(lane) /* vectorised */
                distances[k - first][lane] = leaf_intersect(leaf, SIMD_WIDTH, kind, lane, r);
            int32_t limit = traversal->limits[i];
            record_step(traversal, first_slot + k, i,
                        stack_prune(stacks + i * capacity, traversal->stack_sizes[i],
                                    queue->keys[k], limit),
                        limit);
        }
        SimdInt rows[SIMD_WIDTH];
        TR_UNROLL
        for (size_t row = 0; row < SIMD_WIDTH; row++)
            rows[row] = simd_load(distances[row]);
        SimdInt nearest = simd_reduce_min_rows(rows);
        uint32_t hit_mask = simd_cmp_lt(nearest, simd_splat((int32_t)float_to_bits(TR_FAR)));
        FOR_EACH_BIT(row, hit_mask & mask_first_n(group_size)) {
            const uint32_t *ids =
                block_get_ids(bvh_get_block(&bvh, kind, queue->keys[first + row]), kind);
            Hit candidate = {float_from_bits(nearest[row]),
                             ids[find_lane(distances[row], nearest[row])]};
            if (has_cutouts)
                candidate =
                    find_closest_opaque_hit(batch, queue->rays[first + row], distances[row], ids);
            update_hit(traversal, &bvh, batch, first_slot + first + row, candidate);
        }
    }
    traversal->stepped_count += (uint32_t)count;
}

/* Separate functions, so that each loop has all the registers. */
TR_NOINLINE void traversal_visit_root(StreamTraversal *traversal, const WideBvh *bvh)
{
    visit_nodes(traversal, bvh, true);
}

TR_NOINLINE void traversal_visit_nodes(StreamTraversal *traversal, const WideBvh *bvh)
{
    visit_nodes(traversal, bvh, false);
}

TR_NOINLINE void traversal_visit_leaves(StreamTraversal *traversal, const WideBvh *bvh,
                                        RayBatch batch)
{
    if (traversal->queue_sizes[SHAPE_SPHERE] > 0)
        visit_leaves(traversal, bvh, SHAPE_SPHERE, batch);
    if (traversal->queue_sizes[SHAPE_TRIANGLE] > 0)
        visit_leaves(traversal, bvh, SHAPE_TRIANGLE, batch);
    if (traversal->queue_sizes[SHAPE_QUAD] > 0)
        visit_leaves(traversal, bvh, SHAPE_QUAD, batch);
    if (traversal->queue_sizes[SHAPE_CYLINDER] > 0)
        visit_leaves(traversal, bvh, SHAPE_CYLINDER, batch);
}

/* The next key of each ray in one vector of stepped rays, or LANE_NONE. */
TR_HOST_DEVICE SimdInt select_next_keys(StreamTraversal *traversal, size_t capacity, uint32_t first,
                                        uint32_t valid_mask)
{
    SimdInt windows[SIMD_WIDTH];
    TR_UNROLL
    for (size_t row = 0; row < SIMD_WIDTH; row++)
        windows[row] =
            simd_load(traversal->stacks + traversal->stepped_rays[first + row] * capacity +
                      stack_get_window(traversal->stepped_stack_sizes[first + row]));
    SimdInt keys = simd_reduce_min_rows(windows),
            limits = simd_load(traversal->stepped_limits + first);
    uint32_t exhausted_mask =
        valid_mask & simd_cmp_lt(limits, keys) & simd_cmp_lt(simd_splat(-1), limits);
    FOR_EACH_BIT(row,
                 exhausted_mask & simd_cmp_lt(simd_splat(SIMD_WIDTH),
                                              simd_load(traversal->stepped_stack_sizes + first))) {
        uint32_t i = traversal->stepped_rays[first + row];
        keys[row] = stack_peek_nearest(traversal->stacks + i * capacity, &traversal->stack_sizes[i],
                                       limits[row]);
    }
    return keys;
}

/* Returns whether any ray is queued at a node or leaf. Rays at instances stay queued. */
TR_NOINLINE bool traversal_requeue(StreamTraversal *restrict traversal, const WideBvh *bvh)
{
    const size_t capacity = compute_stack_capacity(bvh);
    uint32_t counts[BLOCK_TYPE_COUNT] = {[SHAPE_INSTANCE] = traversal->queue_sizes[SHAPE_INSTANCE]};
    for (uint32_t first = 0, count = traversal->stepped_count; first < count; first += SIMD_WIDTH) {
        uint32_t valid_mask = mask_first_n(count - first);
        SimdInt keys = select_next_keys(traversal, capacity, first, valid_mask);
        SimdInt rays = simd_load(traversal->stepped_rays + first);
        uint32_t active_mask =
            valid_mask & simd_cmp_le(keys, simd_load(traversal->stepped_limits + first));
        TR_UNROLL
        for (uint32_t type = 0; type < BLOCK_TYPE_COUNT; type++) {
            if (bvh->block_counts[type] == 0)
                continue;
            uint32_t type_mask =
                active_mask & simd_cmp_eq(keys & BLOCK_TYPE_MASK, simd_splat((int32_t)type));
            simd_append(traversal->queues[type].keys, counts[type], keys, type_mask);
            counts[type] = simd_append(traversal->queues[type].rays, counts[type], rays, type_mask);
        }
    }
    memcpy(traversal->queue_sizes, counts, sizeof counts);
    uint32_t any_queued = 0;
    for (uint32_t type = 0; type < BLOCK_TYPE_COUNT; type++)
        any_queued |= type == SHAPE_INSTANCE ? 0 : counts[type];
    return any_queued;
}

/* Call after a step. Runs until every ray has finished or is queued at an instance. */
static void traversal_run(StreamTraversal *traversal, const WideBvh *bvh, RayBatch batch)
{
    while (traversal_requeue(traversal, bvh)) {
        traversal_visit_nodes(traversal, bvh);
        traversal_visit_leaves(traversal, bvh, batch);
    }
}
