/* Intersects one thread's ray with the linear primitives, then with the BVH. */
#pragma once

#include "cuda/cuda_scene.h"

#include "cuda/warp.cuh"

/* Reads a 16-byte aligned struct through the read-only cache, 16 bytes at a time. */
template <typename T> TR_DEVICE T load_read_only(const T *source)
{
    float4 words[sizeof(T) / 16];
#pragma unroll
    for (size_t i = 0; i < TR_COUNT_OF(words); i++)
        words[i] = __ldg((const float4 *)source + i);
    T value;
    memcpy(&value, words, sizeof value);
    return value;
}

TR_DEVICE float intersect_shape(const CudaScene *cuda_scene, uint32_t features, ShapeKind kind,
                                uint32_t index, Ray r)
{
    if ((features & FEATURE_SPHERES) && kind == SHAPE_SPHERE)
        return sphere_intersect(load_read_only(cuda_scene->world.scene.spheres + index), r);
    if ((features & FEATURE_TRIANGLES) && kind == SHAPE_TRIANGLE)
        return triangle_intersect(load_read_only(cuda_scene->triangles + index).vertices, r);
    if ((features & FEATURE_QUADS) && kind == SHAPE_QUAD)
        return quad_intersect(load_read_only(cuda_scene->world.quad_planes + index), r);
    if ((features & FEATURE_CYLINDERS) && kind == SHAPE_CYLINDER)
        return cylinder_intersect(load_read_only(cuda_scene->world.scene.cylinders + index), r);
    if ((features & FEATURE_LARGE_SPHERES) && kind == SHAPE_LARGE_SPHERE)
        return large_sphere_intersect(load_read_only(cuda_scene->world.scene.large_spheres + index),
                                      r);
    return MISS_DISTANCE;
}

/* Holds the top-level BVH and one prototype's. */
enum { STACK_CAPACITY = MORTON_BITS + SHAPE_INDEX_BITS + BVH_MAX_DEPTH + 4 };
static_assert(MORTON_BITS + SHAPE_INDEX_BITS >= BVH_MAX_DEPTH, "the top level is either tree");

/* A lane at a leaf waits at most this many node steps for the other lanes to reach theirs. */
enum { MAX_NODE_STEPS = 4 };

typedef struct AabbHit {
    int32_t t_bits; /* the entry distance's bits, monotonic in it */
    bool is_hit;
} AabbHit;

/* interval_is_hit on the distances' bit patterns, which order as the floats do wherever it matters.
 * Comparisons limit traversal speed, and recent GPUs have three-way integer min and max. */
TR_DEVICE AabbHit intersect_child(CenteredAabb bounds, SlabRay r, float t_max)
{
    enum { TOLERANCE_ULPS = 16 };
    const RayInterval x =
        slab_intersect(bounds.center.x, bounds.half_size.x, r.inv_direction.x, r.offset.x);
    const RayInterval y =
        slab_intersect(bounds.center.y, bounds.half_size.y, r.inv_direction.y, r.offset.y);
    const RayInterval z =
        slab_intersect(bounds.center.z, bounds.half_size.z, r.inv_direction.z, r.offset.z);
    const int32_t t_enter =
        __vimax3_s32_relu(float_to_bits(x.t_min), float_to_bits(y.t_min), float_to_bits(z.t_min));
    const int32_t t_exit =
        __vimin3_s32(float_to_bits(x.t_max), float_to_bits(y.t_max), float_to_bits(z.t_max));
    return {t_enter, t_enter <= __viaddmin_s32(t_exit, TOLERANCE_ULPS,
                                               float_to_bits(t_max) + TOLERANCE_ULPS)};
}

/* A stack entry that marks the end of a prototype's traversal. */
#define INSTANCE_SENTINEL 0xfffffffeU

typedef struct RayQuery {
    struct Ray ray;
    float time;
    bool any_hit; /* stops at the first hit, for shadow rays */
    Hit hit;
    uint32_t hit_instance;
} RayQuery;

/* The current coordinate system: world space, or that of the instance being traversed. */
typedef struct TraversalSpace {
    struct Ray ray;
    SlabRay slab_ray; /* yields world distances in either space */
    float scale;
    uint32_t instance;
} TraversalSpace;

TR_DEVICE TraversalSpace make_world_space(const RayQuery *query)
{
    return {query->ray, slab_ray_make(query->ray), 1.0f, NO_INSTANCE};
}

TR_DEVICE TraversalSpace make_instance_space(const RayQuery *query, const Instance *instance,
                                             uint32_t index)
{
    const Ray local = instance_ray_to_local(instance, query->ray, query->time);
    const SlabRay slab_ray = slab_ray_make(local);
    return {local,
            {vec3_scale(slab_ray.inv_direction, instance->scale),
             vec3_scale(slab_ray.offset, instance->scale)},
            instance->scale,
            index};
}

TR_DEVICE void intersect_primitive(const CudaScene *cuda_scene, uint32_t features,
                                   const TraversalSpace *space, ShapeId id, RayQuery *query)
{
    float distance = intersect_shape(cuda_scene, features & ~FEATURE_LARGE_SPHERES,
                                     shape_get_kind(id), shape_get_index(id), space->ray);
    if ((features & FEATURE_MATERIAL_EXTENSIONS) && cuda_scene->world.has_curved_cutouts &&
        distance < TR_FAR && shape_is_curved(id))
        distance = curved_shape_find_opaque_hit(&cuda_scene->world, id, space->ray, distance);
    const Hit candidate = {distance * space->scale, id};
    if (!(distance < TR_FAR && hit_is_closer(candidate, query->hit)))
        return;
    if ((features & cuda_scene->world.features & FEATURE_CUTOUTS) &&
        alpha_test_rejects_hit(&cuda_scene->world, id, space->ray, distance))
        return;
    query->hit = candidate;
    query->hit_instance = space->instance;
}

TR_DEVICE void traverse_bvh(const CudaScene *cuda_scene, uint32_t features, RayQuery *query)
{
    TraversalSpace space = make_world_space(query);
    uint32_t stack[STACK_CAPACITY], *top = stack + 1,
                                    next = min_u32(cuda_scene->sah_root, cuda_scene->lbvh_root);
    stack[0] = NO_NODE;
    if (cuda_scene->lbvh_root != NO_NODE && next != cuda_scene->lbvh_root)
        *top++ = cuda_scene->lbvh_root;
    do {
#pragma unroll
        for (int step = 0; step < MAX_NODE_STEPS && !(next & BVH_LEAF); step++) {
            const BvhNode node = load_read_only(cuda_scene->nodes + next);
            const AabbHit left =
                intersect_child(node.bounds[0], space.slab_ray, query->hit.distance);
            const AabbHit right =
                intersect_child(node.bounds[1], space.slab_ray, query->hit.distance);
            const bool hits_left = left.is_hit, hits_right = right.is_hit;
            const bool right_first = hits_right & (!hits_left | (right.t_bits < left.t_bits));
            next = right_first ? node.child[1] : node.child[0];
            if (hits_left & hits_right)
                *top++ = right_first ? node.child[0] : node.child[1];
            if (!(hits_left | hits_right))
                next = *--top;
        }
        if (!(next & BVH_LEAF) || next == NO_NODE)
            continue;
        const ShapeId id = next & ~BVH_LEAF;
        if ((features & FEATURE_INSTANCES) && next == INSTANCE_SENTINEL) {
            space = make_world_space(query);
            next = *--top;
        } else if ((features & FEATURE_INSTANCES) && shape_is(id, SHAPE_INSTANCE)) {
            const FlatScene *scene = &cuda_scene->world.scene;
            Instance instance = load_read_only(scene->instances + shape_get_index(id));
            if (features & cuda_scene->world.features & FEATURE_AFFINE_INSTANCES)
                instance = affine_instance_for_ray(
                    instance, load_read_only(scene->instance_inverses + shape_get_index(id)),
                    query->ray.direction);
            space = make_instance_space(query, &instance, shape_get_index(id));
            *top++ = INSTANCE_SENTINEL;
            next = cuda_scene->prototype_roots[instance.prototype].node;
        } else {
            intersect_primitive(cuda_scene, features, &space, id, query);
            next = query->any_hit && query->hit.shape != NO_SHAPE ? NO_NODE : *--top;
        }
    } while (next != NO_NODE);
}

/* `features` are those that the kernel is compiled for. */
TR_DEVICE void intersect_scene(const CudaScene *cuda_scene, uint32_t features, RayQuery *query)
{
    const ShapeRanges *linear = &cuda_scene->world.linear_primitives;
#pragma unroll
    for (int kind = 0; kind < SHAPE_KIND_COUNT; kind++) {
        if (!(features & 1U << kind) || !shape_kind_can_be_linear(kind))
            continue;
#pragma unroll 2
        for (uint32_t i = linear->first[kind]; i < linear->first[kind] + linear->count[kind]; i++)
            query->hit = hit_keep_closer(
                query->hit, intersect_shape(cuda_scene, features, (ShapeKind)kind, i, query->ray),
                shape_id_make(kind, i));
    }
    bool has_bvh = (cuda_scene->sah_root & cuda_scene->lbvh_root) != NO_NODE;
    if (has_bvh && !(query->any_hit && query->hit.shape != NO_SHAPE))
        traverse_bvh(cuda_scene, features, query);
}
