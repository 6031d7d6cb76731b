/* Building blocks of wide BVH traversal, for single rays and for packets.
 *
 * A stack entry is a 31-bit key: the block's distance, rounded down, above its reference. One SIMD
 * minimum over the top of the stack yields the nearest block, and one comparison culls those behind
 * the closest hit, without branches. */
#pragma once

#include "cpu/simd.h"
#include "cpu/wide_bvh.h"

enum {
    BATCH_SIZE = 512,                   /* paths in flight in one thread */
    BATCH_STRIDE = BATCH_SIZE + 3 * 16, /* overrun padding; avoids cache set aliasing */
};

/* For batch loops, so that they appear in profiles. */
#define TR_NOINLINE static __attribute__((noinline))

/* Rays and their closest hits so far, in SoA layout. */
typedef struct RayBatch {
    const uint32_t *rays;
    uint32_t *hits;
    const uint32_t *times; /* only with instances */
    uint32_t *instances;   /* only with instances; unused with any_hit */
    const DeviceScene *world;
    bool any_hit; /* stops at the first hit, for shadow rays */
} RayBatch;

#define BATCH_GET_RAY(batch, i) SOA_GET(Ray, (batch).rays, BATCH_STRIDE, i)
#define BATCH_GET_HIT(batch, i) SOA_GET(Hit, (batch).hits, BATCH_STRIDE, i)
#define BATCH_SET_HIT(batch, i, value) SOA_SET((batch).hits, BATCH_STRIDE, i, value)

/* The loop that the compiler vectorises, over whole vectors only: a scalar remainder could round
 * differently, and the image would depend on a path's index in the batch. */
#define FOR_EACH_PATH(i, count)                                                                    \
    _Pragma("GCC ivdep") for (size_t i = 0,                                                        \
                              end_ = ((size_t)(count) + SIMD_WIDTH - 1) / SIMD_WIDTH * SIMD_WIDTH; \
                              (i) < end_; (i)++)

/* Unlike ?:, this is never turned into a masked store, which is slow where it exists at all. */
TR_HOST_DEVICE uint32_t select_bits(bool condition, uint32_t a, uint32_t b)
{
    return b ^ ((a ^ b) & -(uint32_t)condition);
}

TR_HOST_DEVICE uint32_t key_get_block_index(const WideBvh *bvh, int32_t key)
{
    return ((uint32_t)key & bvh->reference_mask) >> BLOCK_TYPE_BITS;
}

TR_HOST_DEVICE const uint32_t *bvh_get_block(const WideBvh *bvh, uint32_t type, int32_t key)
{
    return bvh->blocks[type] + key_get_block_index(bvh, key) * block_count_words(type, SIMD_WIDTH);
}

TR_HOST_DEVICE uint32_t key_get_block_type(int32_t key)
{
    return (uint32_t)key & BLOCK_TYPE_MASK;
}

/* A node's references, or a leaf's ids. */
TR_HOST_DEVICE const uint32_t *block_get_ids(const uint32_t *block, uint32_t type)
{
    return block + (size_t)block_count_item_words(type) * SIMD_WIDTH;
}

TR_HOST_DEVICE float leaf_intersect(const uint32_t *leaf, size_t stride, ShapeKind kind,
                                    size_t lane, Ray r)
{
    if (kind == SHAPE_SPHERE)
        return sphere_intersect(SOA_GET(Sphere, leaf, stride, lane), r);
    if (kind == SHAPE_TRIANGLE)
        return triangle_intersect(SOA_GET(TriangleVertices, leaf, stride, lane), r);
    if (kind == SHAPE_QUAD)
        return quad_intersect(SOA_GET(QuadPlane, leaf, stride, lane), r);
    return cylinder_intersect(SOA_GET(Cylinder, leaf, stride, lane), r);
}

/* Maps the ray's interval inside the BVH onto [2, 2^17), where a float needs only four exponent
 * bits. */
typedef struct DistanceQuantizer {
    float scale, offset;
} DistanceQuantizer;

TR_HOST_DEVICE DistanceQuantizer quantizer_make(CenteredAabb bounds, float t_entry)
{
    float scale = 0x1p15f / vec3_length(bounds.half_size);
    return (DistanceQuantizer){scale, mul_add(-max_float(t_entry, 0.0f), scale, 2.0f)};
}

TR_HOST_DEVICE uint32_t quantize_distance(DistanceQuantizer quantizer, float distance)
{
    int32_t bits = (int32_t)float_to_bits(mul_add(distance, quantizer.scale, quantizer.offset));
    const int32_t min_bits = (int32_t)float_to_bits(2.0f),
                  max_bits = (int32_t)float_to_bits(131000.0f);
    bits = bits > min_bits ? bits : min_bits;
    return (uint32_t)(bits < max_bits ? bits : max_bits) << 4;
}

/* The largest key of a block that can contain a hit at or before `distance`. */
TR_HOST_DEVICE int32_t compute_key_limit(const WideBvh *bvh, DistanceQuantizer quantizer,
                                         float distance)
{
    uint32_t key = quantize_distance(quantizer, distance * (1.0f + 2.0f * ROUNDING_ERROR));
    return (int32_t)min_u32(key | bvh->reference_mask, LANE_NONE - 1);
}

TR_HOST_DEVICE int32_t make_child_key(const WideBvh *bvh, DistanceQuantizer quantizer,
                                      RayInterval interval, uint32_t reference)
{
    uint32_t key =
        (quantize_distance(quantizer, interval.t_min) & ~bvh->reference_mask) | reference;
    return interval_is_hit(interval) ? (int32_t)key : LANE_NONE;
}

/* An entry leaves the top SIMD_WIDTH once the stack has grown by that many, so each BVH level adds
 * less than three vectors. An odd number of cache lines avoids set aliasing between stacks. */
static inline size_t compute_stack_capacity(const WideBvh *bvh)
{
    return (size_t)(bvh->depth + 1) * 3 * SIMD_WIDTH / 32 * 32 + 48;
}

/* Traversal selects among the top SIMD_WIDTH entries. Slots above the top hold LANE_NONE. */
TR_HOST_DEVICE uint32_t stack_get_window(uint32_t stack_size)
{
    return max_u32(stack_size, SIMD_WIDTH) - SIMD_WIDTH;
}

/* stack_push and stack_prune return the new stack size. */
TR_HOST_DEVICE uint32_t stack_push(int32_t *stack, uint32_t stack_size, SimdInt keys, int32_t limit)
{
    return simd_append(stack, stack_size, keys, simd_cmp_le(keys, simd_splat(limit)));
}

/* Removes the `visited` key, and the keys in the window that exceed `limit`. */
TR_HOST_DEVICE uint32_t stack_prune(int32_t *stack, uint32_t stack_size, int32_t visited,
                                    int32_t limit)
{
    SimdInt keys = simd_load(stack + stack_get_window(stack_size));
    return simd_append(stack, stack_get_window(stack_size), keys,
                       simd_cmp_le(keys, simd_splat(limit)) &
                           simd_cmp_ne(keys, simd_splat(visited)));
}

/* The next key to visit, which stays on the stack; LANE_NONE when traversal is complete. */
TR_HOST_DEVICE int32_t stack_peek_nearest(int32_t *stack, uint32_t *stack_size, int32_t limit)
{
    for (;;) {
        int32_t nearest = simd_reduce_min(simd_load(stack + stack_get_window(*stack_size)))[0];
        if (nearest <= limit)
            return nearest;
        *stack_size = stack_get_window(*stack_size);
        if (*stack_size == 0)
            return LANE_NONE;
        simd_store(stack + *stack_size, simd_splat(LANE_NONE));
    }
}
