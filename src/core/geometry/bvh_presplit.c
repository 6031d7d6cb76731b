#include "core/geometry/bvh_presplit.h"

#include "core/device_scene.h"
#include "core/geometry/aabb.h"

enum { TASK_COUNT = 64, MAX_SPLITS = 64 };

/* The target area of a split reference, as a multiple of the range's area per primitive. */
static constexpr float TARGET_AREA_FACTOR = 8.0f;

/* A flat convex polygon or a line, thickened by `radius`. */
typedef struct ClipPolygon {
    Float4 points[4];
    int count;
    float radius;
    float min_area; /* lower bound on the total box area, for any split count */
} ClipPolygon;

typedef struct PresplitState {
    PrimRef *refs; /* from the start of the range */
    uint32_t count;
    const FlatScene *scene;
    float target_area;
    uint32_t added_counts[TASK_COUNT], offsets[TASK_COUNT];
} PresplitState;

static Float4 vec3_to_float4(Vec3 point)
{
    return (Float4){point.x, point.y, point.z, 0.0f};
}

static float sum_projected_areas(Vec3 u, Vec3 v)
{
    return vec3_sum(vec3_abs(vec3_cross(u, v)));
}

static ClipPolygon make_clip_polygon(const FlatScene *scene, ShapeId id)
{
    const uint32_t index = shape_get_index(id);
    if (shape_is(id, SHAPE_TRIANGLE)) {
        const TriangleVertices triangle =
            triangle_get_vertices(scene->vertices, scene->triangles[index]);
        return (ClipPolygon){
            {vec3_to_float4(triangle.a), vec3_to_float4(triangle.b), vec3_to_float4(triangle.c)},
            3,
            0.0f,
            sum_projected_areas(vec3_sub(triangle.b, triangle.a),
                                vec3_sub(triangle.c, triangle.a))};
    }
    if (shape_is(id, SHAPE_QUAD)) {
        const Quad shape = quad_pad(scene->quads[index]);
        const Float4 corner = vec3_to_float4(shape.corner), u = vec3_to_float4(shape.u),
                     v = vec3_to_float4(shape.v);
        return (ClipPolygon){{corner, corner + u, corner + u + v, corner + v},
                             4,
                             0.0f,
                             2.0f * sum_projected_areas(shape.u, shape.v)};
    }
    if (shape_is(id, SHAPE_CYLINDER)) {
        const Cylinder cylinder = scene->cylinders[index];
        return (ClipPolygon){{vec3_to_float4(cylinder.start),
                              vec3_to_float4(vec3_add(cylinder.start, cylinder.axis))},
                             2,
                             cylinder.radius,
                             4.0f * cylinder.radius * vec3_sum(vec3_abs(cylinder.axis))};
    }
    return (ClipPolygon){.min_area = INFINITY};
}

/* Splitting into n parts reduces the total box area to about 1/n. */
static uint32_t compute_split_count(const PresplitState *state, const PrimRef *ref)
{
    const float area = aabb_compute_half_area(prim_ref_get_bounds(ref));
    if (!(area >= 4.0f * state->target_area))
        return 1;
    const float max_useful = area / (2.0f * make_clip_polygon(state->scene, ref->id).min_area);
    return (uint32_t)fmaxf(fminf(fminf(sqrtf(area / state->target_area), max_useful), MAX_SPLITS),
                           1.0f);
}

/* Bounds the part of `polygon` between the planes `from` and `to` on `axis`. */
static Aabb compute_clipped_bounds(const ClipPolygon *polygon, int axis, float from, float to)
{
    Aabb bounds = aabb_make_empty();
    for (int i = 0; i < polygon->count; i++) {
        Float4 a = polygon->points[i], b = polygon->points[(i + 1) % polygon->count];
        if (a[axis] > b[axis]) {
            a = b;
            b = polygon->points[i];
        }
        if (b[axis] < from || a[axis] > to)
            continue;
        const Float4 step = b - a;
        if (b[axis] > to)
            b = a + step * ((to - a[axis]) / step[axis]);
        if (a[axis] < from)
            a += step * ((from - a[axis]) / step[axis]);
        bounds = aabb_union(bounds, (Aabb){float4_min(a, b), float4_max(a, b)});
    }
    return bounds;
}

static Vec3 float4_to_vec3(Float4 point)
{
    return vec3_make(point[0], point[1], point[2]);
}

/* The first part overwrites `ref`; the others are written to `extra_refs`. */
static void split_prim_ref(const FlatScene *scene, PrimRef *ref, uint32_t count,
                           PrimRef *extra_refs)
{
    const ShapeId id = ref->id;
    const ClipPolygon polygon = make_clip_polygon(scene, id);
    const Aabb bounds = compute_clipped_bounds(&polygon, 0, -TR_FAR, TR_FAR);
    const Float4 size = bounds.high - bounds.low;
    const int axis = size[0] >= fmaxf(size[1], size[2]) ? 0 : size[1] >= size[2] ? 1 : 2;
    /* The rounding error of every part depends on the shape's largest coordinate. */
    const float margin =
        polygon.radius +
        2.0f * ROUNDING_ERROR *
            vec3_max_component(float4_to_vec3(float4_max(-bounds.low, bounds.high)));
    float from = bounds.low[axis];
    for (uint32_t i = 0; i < count; i++) {
        const float position = bounds.low[axis] + size[axis] * (float)(i + 1) / (float)count;
        const float to = i + 1 < count ? fminf(position, bounds.high[axis]) : bounds.high[axis];
        const Aabb clipped = compute_clipped_bounds(&polygon, axis, from, to);
        *(i == 0 ? ref : extra_refs++) = prim_ref_make(float4_to_vec3(clipped.low - margin),
                                                       float4_to_vec3(clipped.high + margin), id);
        from = to;
    }
}

static PrimRef *get_task_start(const PresplitState *state, size_t task)
{
    return state->refs + state->count * task / TASK_COUNT;
}

static void count_splits(void *context, size_t task)
{
    PresplitState *state = context;
    uint32_t added_count = 0;
    for (const PrimRef *ref = get_task_start(state, task); ref < get_task_start(state, task + 1);
         ref++)
        added_count += compute_split_count(state, ref) - 1;
    state->added_counts[task] = added_count;
}

static void write_splits(void *context, size_t task)
{
    const PresplitState *state = context;
    PrimRef *next = state->refs + state->offsets[task];
    for (PrimRef *ref = get_task_start(state, task); ref < get_task_start(state, task + 1); ref++) {
        const uint32_t count = compute_split_count(state, ref);
        if (count > 1)
            split_prim_ref(state->scene, ref, count, next);
        next += count - 1;
    }
}

static uint64_t compute_split_offsets(PresplitState *state, ThreadPool *thread_pool)
{
    thread_pool_run(thread_pool, TASK_COUNT, count_splits, state);
    uint64_t added_count = 0;
    for (size_t task = 0; task < TASK_COUNT; added_count += state->added_counts[task++])
        state->offsets[task] = state->count + (uint32_t)added_count;
    return added_count;
}

void prim_range_presplit(PrimRef *refs, PrimRange *range, uint32_t max_added,
                         const FlatScene *scene, ThreadPool *thread_pool)
{
    PresplitState state = {refs + range->first, range->count, scene,
                           .target_area = TARGET_AREA_FACTOR *
                                          aabb_compute_half_area(range->bounds) /
                                          (float)range->count};
    const float max_size = range->key_bounds.high[SIZE_AXIS];
    if (!(3.0f * max_size * max_size >= 4.0f * state.target_area && state.target_area > 0.0f))
        return;
    uint64_t added_count = 0;
    while ((added_count = compute_split_offsets(&state, thread_pool)) > max_added)
        state.target_area *= 2.0f;
    if (added_count == 0)
        return;
    thread_pool_run(thread_pool, TASK_COUNT, write_splits, &state);
    *range = prim_range_make(refs, range->first, range->count + (uint32_t)added_count);
}
