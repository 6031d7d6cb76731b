#include "core/geometry/bvh_split.h"

enum {
    MAX_BINS = 32,
    BINNING_SAMPLE_COUNT = 1024, /* a larger sample does not improve the split */
};

static inline Float4 compute_sort_key(Aabb bounds)
{
    return bounds.low + bounds.high;
}

PrimRange prim_range_make(const PrimRef *refs, uint32_t first, uint32_t count)
{
    PrimRange range = {aabb_make_empty(), aabb_make_empty(), first, count};
    for (uint32_t i = first; i < first + count; i++) {
        Aabb bounds = prim_ref_get_bounds(&refs[i]);
        range.bounds = aabb_union(range.bounds, bounds);
        range.key_bounds = aabb_union(range.key_bounds,
                                      (Aabb){compute_sort_key(bounds), compute_sort_key(bounds)});
    }
    return range;
}

typedef struct SahBins {
    Float4 start, scale;
    int bin_count;
    Aabb bounds[4][MAX_BINS];
    uint32_t counts[4][MAX_BINS];
} SahBins;

typedef struct SplitPlane {
    int axis;      /* -1 if no plane separates the primitives */
    int right_bin; /* the first bin on the right */
    float cost;
} SplitPlane;

static inline void bin_prim_ref(SahBins *bins, int axis_count, const PrimRef *ref)
{
    Aabb bounds = prim_ref_get_bounds(ref);
    Int4 bin =
        __builtin_convertvector((compute_sort_key(bounds) - bins->start) * bins->scale, Int4);
    TR_UNROLL
    for (int axis = 0; axis < axis_count; axis++) {
        bins->bounds[axis][bin[axis]] = aabb_union(bins->bounds[axis][bin[axis]], bounds);
        bins->counts[axis][bin[axis]]++;
    }
}

/* Counts whole leaves, as a leaf costs the same however full it is. `leaves_per_ref` is the number
 * of leaves that one binned reference represents. */
static inline float compute_sah_cost(Aabb bounds, uint32_t count, float leaves_per_ref)
{
    return aabb_compute_half_area(bounds) *
           (float)(int32_t)((float)(int32_t)count * leaves_per_ref + 0.97f);
}

static SplitPlane sweep_axis(SplitPlane best, const SahBins *bins, int axis, float leaves_per_ref)
{
    float right_cost[MAX_BINS];
    Aabb bounds = aabb_make_empty();
    uint32_t count = 0;
    for (int bin = bins->bin_count - 1; bin > 0; bin--) {
        bounds = aabb_union(bounds, bins->bounds[axis][bin]);
        count += bins->counts[axis][bin];
        right_cost[bin] = count ? compute_sah_cost(bounds, count, leaves_per_ref) : INFINITY;
    }
    bounds = aabb_make_empty();
    count = 0;
    for (int bin = 1; bin < bins->bin_count; bin++) {
        bounds = aabb_union(bounds, bins->bounds[axis][bin - 1]);
        count += bins->counts[axis][bin - 1];
        float cost = compute_sah_cost(bounds, count, leaves_per_ref) + right_cost[bin];
        if (count && cost < best.cost)
            best = (SplitPlane){axis, bin, cost};
    }
    return best;
}

static SplitPlane find_best_split(SahBins *bins, const PrimRef *refs, const PrimRange *range,
                                  uint32_t leaf_size)
{
    bins->bin_count = (int)min_u32(MAX_BINS, 3 + range->count / 3);
    bins->start = range->key_bounds.low;
    Float4 key_extent = range->key_bounds.high - range->key_bounds.low;
    for (int axis = 0; axis < 4; axis++)
        bins->scale[axis] =
            key_extent[axis] > 1e-30f ? ((float)bins->bin_count - 0.01f) / key_extent[axis] : 0;

    Float4 size = range->bounds.high - range->bounds.low;
    bool has_large_shapes =
        key_extent[SIZE_AXIS] > 0.25f * max_float(size[0], max_float(size[1], size[2]));
    int axis_count = has_large_shapes ? 4 : 3;
    for (int axis = 0; axis < axis_count; axis++) {
        for (int bin = 0; bin < bins->bin_count; bin++) {
            bins->bounds[axis][bin] = aabb_make_empty();
            bins->counts[axis][bin] = 0;
        }
    }
    uint32_t stride = has_large_shapes ? 1 : range->count / BINNING_SAMPLE_COUNT | 1;
    for (uint32_t i = 0; i < range->count; i += stride) {
        if (has_large_shapes)
            bin_prim_ref(bins, 4, &refs[i]);
        else
            bin_prim_ref(bins, 3, &refs[i]);
    }
    SplitPlane best = {-1, 0, INFINITY};
    for (int axis = 0; axis < axis_count; axis++)
        best = sweep_axis(best, bins, axis, (float)stride / (float)leaf_size);
    return best;
}

/* Lomuto's partition, swapping every time so that there is no branch to mispredict. */
static inline uint32_t move_left_if(bool goes_left, PrimRef *refs, uint32_t i, uint32_t left)
{
    PrimRef ref = refs[i];
    refs[i] = refs[left];
    refs[left] = ref;
    return left + goes_left;
}

static uint32_t partition_by_sah(PrimRef *refs, const PrimRange *range, uint32_t leaf_size)
{
    SahBins bins;
    SplitPlane best = find_best_split(&bins, refs, range, leaf_size);
    if (best.axis < 0)
        return range->count / 2;
    float start = bins.start[best.axis], scale = bins.scale[best.axis];
    uint32_t left = 0;
    for (uint32_t i = 0; i < range->count; i++) {
        float low = best.axis == SIZE_AXIS ? 0.0f : refs[i].low[best.axis];
        float key = low + refs[i].bounds.high[best.axis];
        left = move_left_if((key - start) * scale < (float)best.right_bin, refs, i, left);
    }
    return left;
}

static uint32_t partition_by_kind(PrimRef *refs, uint32_t count)
{
    ShapeKind kind = shape_get_kind(refs[0].id);
    uint32_t left = 0;
    for (uint32_t i = 0; i < count; i++)
        left = move_left_if(shape_get_kind(refs[i].id) == kind, refs, i, left);
    return left;
}

void prim_range_split(PrimRef *refs, const PrimRange *range, uint32_t leaf_size, bool split_equally,
                      PrimRange halves[2])
{
    uint32_t left = range->count / 2;
    if (range->count <= leaf_size)
        left = partition_by_kind(refs + range->first, range->count);
    else if (!split_equally && range->count > 2)
        left = partition_by_sah(refs + range->first, range, leaf_size);
    halves[0] = prim_range_make(refs, range->first, left);
    halves[1] = prim_range_make(refs, range->first + left, range->count - left);
}
