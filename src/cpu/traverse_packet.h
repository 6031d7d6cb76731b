/* Packet traversal of coherent camera rays. Their bounding frustum culls boxes and shapes, and the
 * remaining shapes are intersected with one vector of rays at a time. */
#pragma once

#include "cpu/traverse.h"

enum {
    PACKET_SIZE = SIMD_WIDTH == 4 ? 16 : 32,
    MAX_PACKET_STEPS = 128, /* blocks plus shapes; beyond it, single rays are faster */
};

/* On each axis the frustum lies between two lines. Each crosses the opposite plane of a box at t =
 * plane * slope + offset, which is either an entry or an exit; the other pair has no effect. */
typedef struct FrustumEdge {
    float enter_slope, enter_offset, exit_slope, exit_offset;
} FrustumEdge;

typedef struct Frustum {
    FrustumEdge lower[3], upper[3];
} Frustum;

/* Maps floats to integers in the same order; it is its own inverse. */
TR_HOST_DEVICE SimdInt simd_float_to_ordered(SimdInt bits)
{
    return bits ^ (bits >> 31 & INT32_MAX);
}

TR_HOST_DEVICE float packet_find_extremum(const uint32_t *column, bool find_max)
{
    const int32_t flip = find_max ? -1 : 0;
    SimdInt minimum = simd_splat(INT32_MAX);
    TR_UNROLL
    for (size_t i = 0; i < PACKET_SIZE; i += SIMD_WIDTH)
        minimum = simd_min(minimum, simd_float_to_ordered(simd_load(column + i)) ^ flip);
    return float_from_bits((uint32_t)simd_float_to_ordered(simd_reduce_min(minimum) ^ flip)[0]);
}

TR_HOST_DEVICE FrustumEdge frustum_edge_make(RayBatch packet, size_t axis, bool is_upper)
{
    float origin = packet_find_extremum(packet.rays + axis * BATCH_STRIDE, is_upper);
    float slope =
        safe_reciprocal(packet_find_extremum(packet.rays + (3 + axis) * BATCH_STRIDE, is_upper));
    if ((slope > 0.0f) == is_upper)
        return (FrustumEdge){slope, -origin * slope, 0.0f, TR_FAR};
    return (FrustumEdge){0.0f, 0.0f, slope, -origin * slope};
}

TR_HOST_DEVICE RayInterval frustum_edge_intersect(FrustumEdge edge, float plane)
{
    return (RayInterval){mul_add(plane, edge.enter_slope, edge.enter_offset),
                         mul_add(plane, edge.exit_slope, edge.exit_offset)};
}

TR_HOST_DEVICE RayInterval frustum_intersect_slab(const Frustum *frustum, int axis, float center,
                                                  float half_size)
{
    return interval_intersect(frustum_edge_intersect(frustum->lower[axis], center + half_size),
                              frustum_edge_intersect(frustum->upper[axis], center - half_size));
}

TR_HOST_DEVICE RayInterval frustum_intersect_aabb(const Frustum *frustum, CenteredAabb bounds)
{
    RayInterval x = frustum_intersect_slab(frustum, 0, bounds.center.x, bounds.half_size.x);
    RayInterval y = frustum_intersect_slab(frustum, 1, bounds.center.y, bounds.half_size.y);
    return interval_intersect(
        interval_intersect(x, y),
        frustum_intersect_slab(frustum, 2, bounds.center.z, bounds.half_size.z));
}

TR_HOST_DEVICE SimdInt frustum_intersect_node(const Frustum *frustum, const WideBvh *bvh,
                                              const uint32_t *node, DistanceQuantizer quantizer)
{
    int32_t keys[SIMD_WIDTH];
    FOR_EACH_LANE(lane) { /* vectorised */
        RayInterval interval =
            frustum_intersect_aabb(frustum, SOA_GET(CenteredAabb, node, SIMD_WIDTH, lane));
        keys[lane] =
            make_child_key(bvh, quantizer, interval, block_get_ids(node, BLOCK_NODE)[lane]);
    }
    return simd_load(keys);
}

/* The mask of a leaf's shapes that may overlap the frustum. */
TR_HOST_DEVICE uint32_t frustum_cull_leaf(const Frustum *frustum, const uint32_t *leaf,
                                          ShapeKind kind, float t_max)
{
    uint32_t valid_mask = simd_cmp_lt(simd_splat(-1), simd_load(block_get_ids(leaf, kind)));
    if (kind == SHAPE_QUAD)
        return valid_mask;
    int32_t overlaps[SIMD_WIDTH];
    FOR_EACH_LANE(lane) { /* vectorised */
        CenteredAabb bounds =
            kind == SHAPE_SPHERE ? sphere_compute_bounds(SOA_GET(Sphere, leaf, SIMD_WIDTH, lane))
            : kind == SHAPE_TRIANGLE
                ? triangle_compute_bounds(SOA_GET(TriangleVertices, leaf, SIMD_WIDTH, lane))
                : cylinder_compute_bounds(SOA_GET(Cylinder, leaf, SIMD_WIDTH, lane));
        overlaps[lane] =
            interval_is_hit(interval_clip(frustum_intersect_aabb(frustum, bounds), t_max)) ? -1 : 0;
    }
    return valid_mask & simd_cmp_lt(simd_load(overlaps), simd_splat(0));
}

/* Returns the number of shapes tested. */
TR_HOST_DEVICE uint32_t packet_intersect_leaf(const Frustum *frustum, RayBatch packet,
                                              const uint32_t *leaf, ShapeKind kind, float t_max)
{
    uint32_t overlaps = frustum_cull_leaf(frustum, leaf, kind, t_max);
    FOR_EACH_BIT(lane, overlaps) {
        ShapeId id = block_get_ids(leaf, kind)[lane];
        uint32_t shape[WORD_COUNT(QuadPlane)];
        soa_load(shape, block_count_item_words(kind) * sizeof *shape, leaf, SIMD_WIDTH, lane);
        FOR_EACH_PATH(i, PACKET_SIZE) { /* vectorised */
            Hit candidate = {leaf_intersect(shape, 1, kind, 0, BATCH_GET_RAY(packet, i)), id};
            Hit current = BATCH_GET_HIT(packet, i);
            bool is_closer = hit_is_closer(candidate, current);
            BATCH_SET_HIT(packet, i,
                          ((Hit){min_float(candidate.distance, current.distance),
                                 select_bits(is_closer, id, current.shape)}));
        }
    }
    return mask_popcount(overlaps);
}

/* Does not support instances or cutouts. Returns false if it exceeds MAX_PACKET_STEPS; the hits are
 * then valid but may not be the closest. */
TR_NOINLINE bool packet_intersect(const WideBvh *shared_bvh, RayBatch packet, int32_t *stack)
{
    const WideBvh bvh = *shared_bvh;
    Frustum frustum;
    TR_UNROLL
    for (size_t axis = 0; axis < 3; axis++) {
        frustum.lower[axis] = frustum_edge_make(packet, axis, false);
        frustum.upper[axis] = frustum_edge_make(packet, axis, true);
    }
    float t_max = packet_find_extremum(packet.hits, true);
    RayInterval interval =
        interval_clip(frustum_intersect_aabb(&frustum, bvh.top_level.bounds), t_max);
    if (!interval_is_hit(interval))
        return true;

    DistanceQuantizer quantizer = quantizer_make(bvh.top_level.bounds, interval.t_min);
    int32_t limit = compute_key_limit(&bvh, quantizer, t_max);
    uint32_t stack_size = 0, step_count = 0;
    simd_store(stack, simd_splat(LANE_NONE));
    for (int32_t key = (int32_t)bvh.top_level.node; key != LANE_NONE;) {
        if (++step_count > MAX_PACKET_STEPS)
            return false;
        uint32_t type = key_get_block_type(key), tested_count = 0;
        const uint32_t *block = bvh_get_block(&bvh, type, key);
        stack_size = stack_prune(stack, stack_size, key, limit);
        if (type == BLOCK_NODE)
            stack_size = stack_push(
                stack, stack_size, frustum_intersect_node(&frustum, &bvh, block, quantizer), limit);
        else if (type == SHAPE_SPHERE)
            tested_count = packet_intersect_leaf(&frustum, packet, block, SHAPE_SPHERE, t_max);
        else if (type == SHAPE_TRIANGLE)
            tested_count = packet_intersect_leaf(&frustum, packet, block, SHAPE_TRIANGLE, t_max);
        else if (type == SHAPE_QUAD)
            tested_count = packet_intersect_leaf(&frustum, packet, block, SHAPE_QUAD, t_max);
        else
            tested_count = packet_intersect_leaf(&frustum, packet, block, SHAPE_CYLINDER, t_max);
        if (tested_count > 0) {
            t_max = packet_find_extremum(packet.hits, true);
            limit = compute_key_limit(&bvh, quantizer, t_max);
        }
        step_count += tested_count;
        key = stack_peek_nearest(stack, &stack_size, limit);
    }
    return true;
}
