/* Intersects a batch of rays with the linear primitives, then with the BVH. */
#pragma once

#include "cpu/traverse_instances.h"
#include "cpu/traverse_packet.h"

enum { PACKETS_SKIPPED_AFTER_FAILURE = 8 };

TR_HOST_DEVICE void intersect_linear_kind(const DeviceScene *world, ShapeKind kind, RayBatch batch,
                                          uint32_t count)
{
    for (uint32_t n = 0; n < world->linear_primitives.count[kind]; n++) {
        const uint32_t index = world->linear_primitives.first[kind] + n;
        FOR_EACH_PATH(i, count) { /* vectorised */
            float distance =
                device_scene_intersect_shape(world, kind, index, BATCH_GET_RAY(batch, i));
            Hit current = BATCH_GET_HIT(batch, i);
            Hit closest = hit_keep_closer(current, distance, shape_id_make(kind, index));
            BATCH_SET_HIT(batch, i, closest);
        }
    }
}

TR_NOINLINE void intersect_linear_primitives(const DeviceScene *world, const uint32_t *rays,
                                             uint32_t *restrict hits, uint32_t count)
{
    const RayBatch batch = {.rays = rays, .hits = hits};
    intersect_linear_kind(world, SHAPE_SPHERE, batch, count);
    intersect_linear_kind(world, SHAPE_TRIANGLE, batch, count);
    intersect_linear_kind(world, SHAPE_QUAD, batch, count);
    intersect_linear_kind(world, SHAPE_LARGE_SPHERE, batch, count);
}

/* Traces camera rays as packets, and queues those whose packet traversal aborts. */
static void trace_packets(StreamTraversal *traversal, const WideBvh *bvh, RayBatch batch,
                          uint32_t first, uint32_t count)
{
    for (uint32_t i = first, end = 0; i < count; i = end) {
        end = i + PACKET_SIZE;
        RayBatch packet = {.rays = batch.rays + i, .hits = batch.hits + i};
        if (end <= count && packet_intersect(bvh, packet, traversal->stacks))
            continue;
        end = min_u32(i + PACKETS_SKIPPED_AFTER_FAILURE * PACKET_SIZE, count);
        traversal_enqueue(traversal, bvh, batch, i, end);
    }
}

/* An instance hit may have been replaced by a closer hit outside any instance. */
static void clear_stale_instances(RayBatch batch, uint32_t count)
{
    const uint32_t *first_top_level = batch.world->linear_primitives.first;
    for (size_t i = 0; i < count; i++) {
        ShapeId shape = BATCH_GET_HIT(batch, i).shape;
        if (shape == NO_SHAPE || shape_get_index(shape) >= first_top_level[shape_get_kind(shape)])
            batch.instances[i] = NO_INSTANCE;
    }
}

/* Rays from `first_camera_ray` on are in pixel order. Packet and stream traversal find the same
 * hits, so the choice affects only speed. */
TR_NOINLINE void ray_batch_intersect(TwoLevelTraversal *traversal, const WideBvh *bvh,
                                     RayBatch batch, uint32_t first_camera_ray, uint32_t count)
{
    FOR_EACH_PATH(i, count) /* vectorised */
        BATCH_SET_HIT(batch, i, ((Hit){TR_FAR, NO_SHAPE}));
    intersect_linear_primitives(batch.world, batch.rays, batch.hits, count);
    if (bvh->top_level.node == NO_NODE)
        return;
    uint32_t stream_count =
        (batch.world->features & (FEATURE_INSTANCES | FEATURE_CUTOUTS)) ? count : first_camera_ray;
    traversal_enqueue(&traversal->outer, bvh, batch, 0, stream_count);
    trace_packets(&traversal->outer, bvh, batch, stream_count, count);
    traversal_finish(traversal, bvh, batch);
    if (batch.world->features & FEATURE_INSTANCES)
        clear_stale_instances(batch, count);
}

TR_NOINLINE void ray_batch_test_occlusion(TwoLevelTraversal *traversal, const WideBvh *bvh,
                                          RayBatch batch, uint32_t count)
{
    intersect_linear_primitives(batch.world, batch.rays, batch.hits, count);
    if (bvh->top_level.node == NO_NODE)
        return;
    FOR_EACH_PATH(i, batch.any_hit ? count : 0) { /* vectorised */
        Hit current = BATCH_GET_HIT(batch, i);
        batch.hits[i] = select_bits(current.shape == NO_SHAPE, float_to_bits(current.distance), 0);
    }
    traversal_enqueue(&traversal->outer, bvh, batch, 0, count);
    traversal_finish(traversal, bvh, batch);
    if (!batch.any_hit && (batch.world->features & FEATURE_INSTANCES))
        clear_stale_instances(batch, count);
}
