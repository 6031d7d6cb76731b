/* Splits a range of primitives in two by the binned surface area heuristic (Wald, "On fast
 * Construction of SAH-based Bounding Volume Hierarchies", 2007). */
#pragma once

#include "core/geometry/shapes.h"

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

typedef float Float4 __attribute__((vector_size(16)));
typedef int32_t Int4 __attribute__((vector_size(16)));

static inline Float4 float4_min(Float4 a, Float4 b)
{
#ifdef __SSE2__
    return _mm_min_ps(a, b);
#else
    return (Float4){fminf(a[0], b[0]), fminf(a[1], b[1]), fminf(a[2], b[2]), fminf(a[3], b[3])};
#endif
}

static inline Float4 float4_max(Float4 a, Float4 b)
{
#ifdef __SSE2__
    return _mm_max_ps(a, b);
#else
    return -float4_min(-a, -b);
#endif
}

typedef struct Aabb {
    Float4 low, high;
} Aabb;

static inline Aabb aabb_make_empty()
{
    return (Aabb){{TR_FAR, TR_FAR, TR_FAR, TR_FAR}, {-TR_FAR, -TR_FAR, -TR_FAR, -TR_FAR}};
}

static inline Aabb aabb_union(Aabb a, Aabb b)
{
    return (Aabb){float4_min(a.low, b.low), float4_max(a.high, b.high)};
}

static inline float aabb_compute_half_area(Aabb bounds)
{
    Float4 size = bounds.high - bounds.low;
    return size[0] * size[1] + size[1] * size[2] + size[2] * size[0];
}

enum { SIZE_AXIS = 3 };

/* A primitive's bounds. high[3] is its size, a fourth split axis that separates large shapes from
 * small ones; low[3] holds its id. */
typedef union PrimRef {
    Aabb bounds;
    struct {
        float low[3];
        ShapeId id;
    };
} PrimRef;

static inline PrimRef prim_ref_make(Vec3 low, Vec3 high, ShapeId id)
{
    PrimRef ref = {
        {{low.x, low.y, low.z}, {high.x, high.y, high.z, vec3_max_component(vec3_sub(high, low))}}};
    ref.id = id;
    return ref;
}

/* Masks out the id, whose bits could be a slow denormal. */
static inline Aabb prim_ref_get_bounds(const PrimRef *ref)
{
    return (Aabb){(Float4)((Int4)ref->bounds.low & (Int4){-1, -1, -1, 0}), ref->bounds.high};
}

typedef struct PrimRange {
    Aabb bounds;
    Aabb key_bounds; /* of the sort keys (twice the centroids) */
    uint32_t first, count;
} PrimRange;

PrimRange prim_range_make(const PrimRef *refs, uint32_t first, uint32_t count);

/* Partitions `range` into two non-empty halves. A range of `leaf_size` or fewer is split by shape
 * kind, so it must hold two kinds. `split_equally` trades quality for bounded depth. */
void prim_range_split(PrimRef *refs, const PrimRange *range, uint32_t leaf_size, bool split_equally,
                      PrimRange halves[2]);
