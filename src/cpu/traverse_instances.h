/* Rays that reach an instance are queued until all others have reached one or finished. They then
 * traverse their prototypes together, as a second batch in instance space. */
#pragma once

#include "cpu/traverse_stream.h"

typedef struct PrototypeEntry {
    Ray world_ray;
    float time, distance;
    BvhRoot root;
} PrototypeEntry;

typedef struct TwoLevelTraversal {
    StreamTraversal outer, inner;
    uint32_t inner_rays[WORD_COUNT(Ray) * BATCH_STRIDE], inner_hits[WORD_COUNT(Hit) * BATCH_STRIDE];

    /* The inputs of enter_prototypes, gathered so that it vectorises. */
    uint32_t entries[WORD_COUNT(PrototypeEntry) * BATCH_STRIDE];
    uint32_t instances[WORD_COUNT(Instance) * BATCH_STRIDE];
} TwoLevelTraversal;

TR_NOINLINE void gather_entries(TwoLevelTraversal *restrict traversal, const WideBvh *bvh,
                                RayBatch outer)
{
    const RayQueue *queue = &traversal->outer.queues[SHAPE_INSTANCE];
    const Instance *instances = outer.world->scene.instances;
    const InstanceInverse *inverses = outer.world->scene.instance_inverses;
    for (size_t k = 0, count = traversal->outer.queue_sizes[SHAPE_INSTANCE]; k < count; k++) {
        size_t i = queue->rays[k];
        const uint32_t index = key_get_block_index(bvh, queue->keys[k]);
        Instance instance = instances[index];
        PrototypeEntry entry = {BATCH_GET_RAY(outer, i), float_from_bits(outer.times[i]),
                                BATCH_GET_HIT(outer, i).distance, bvh->roots[instance.prototype]};
        if (inverses)
            instance =
                affine_instance_for_ray(instance, inverses[index], entry.world_ray.direction);
        SOA_SET(traversal->entries, BATCH_STRIDE, k, entry);
        soa_store(traversal->instances, BATCH_STRIDE, k, &instance, offsetof(Instance, prototype));
    }
}

TR_NOINLINE void enter_prototypes(TwoLevelTraversal *restrict traversal, const WideBvh *shared_bvh)
{
    const WideBvh bvh = *shared_bvh;
    const RayBatch inner = {.rays = traversal->inner_rays, .hits = traversal->inner_hits};
    const uint32_t count = traversal->outer.queue_sizes[SHAPE_INSTANCE];
    FOR_EACH_PATH(k, count) { /* vectorised */
        PrototypeEntry entry = SOA_GET(PrototypeEntry, traversal->entries, BATCH_STRIDE, k);
        Instance instance;
        soa_load(&instance, sizeof instance, traversal->instances, BATCH_STRIDE, k);
        SOA_SET(traversal->inner_rays, BATCH_STRIDE, k,
                instance_ray_to_local(&instance, entry.world_ray, entry.time));
        BATCH_SET_HIT(inner, k,
                      ((Hit){min_float(entry.distance / instance.scale, TR_FAR), NO_SHAPE}));
        traversal_init_ray(&traversal->inner, &bvh, entry.root.bounds, inner, k);
    }
    const uint32_t *roots =
        traversal->entries + offsetof(PrototypeEntry, root.node) / sizeof(uint32_t) * BATCH_STRIDE;
    RayQueue *queue = &traversal->inner.queues[BLOCK_NODE];
    uint32_t queued_count = 0;
    for (uint32_t k = 0; k < count; k += SIMD_WIDTH) {
        uint32_t hit_mask = simd_cmp_lt(simd_splat(-1), simd_load(traversal->inner.limits + k)) &
                            mask_first_n(count - k);
        simd_append(queue->keys, queued_count, simd_load(roots + k), hit_mask);
        queued_count = simd_append(queue->rays, queued_count, simd_iota(k), hit_mask);
    }
    traversal->inner.queue_sizes[BLOCK_NODE] = queued_count;
}

TR_NOINLINE void exit_prototypes(StreamTraversal *traversal, const WideBvh *bvh, RayBatch outer,
                                 RayBatch inner, const uint32_t *instances)
{
    const RayQueue *queue = &traversal->queues[SHAPE_INSTANCE];
    traversal->stepped_count = traversal->queue_sizes[SHAPE_INSTANCE];
    traversal->queue_sizes[SHAPE_INSTANCE] = 0;
    for (uint32_t k = 0; k < traversal->stepped_count; k++) {
        size_t i = queue->rays[k];
        int32_t *stack = traversal->stacks + i * compute_stack_capacity(bvh);
        record_step(
            traversal, k, i,
            stack_prune(stack, traversal->stack_sizes[i], queue->keys[k], traversal->limits[i]),
            traversal->limits[i]);
        Hit hit = BATCH_GET_HIT(inner, k);
        if (hit.shape == NO_SHAPE)
            continue;
        hit.distance *= SOA_GET(Instance, instances, BATCH_STRIDE, k).scale;
        if (!outer.any_hit && hit_is_closer(hit, BATCH_GET_HIT(outer, i)))
            outer.instances[i] = key_get_block_index(bvh, queue->keys[k]);
        update_hit(traversal, bvh, outer, k, hit);
    }
}

/* Traverses every queued ray to its closest hit, or to its first if batch.any_hit. */
TR_NOINLINE void traversal_finish(TwoLevelTraversal *traversal, const WideBvh *bvh, RayBatch batch)
{
    traversal_visit_root(&traversal->outer, bvh);
    traversal_run(&traversal->outer, bvh, batch);
    RayBatch inner = {traversal->inner_rays, traversal->inner_hits, .world = batch.world,
                      .any_hit = batch.any_hit};
    while (traversal->outer.queue_sizes[SHAPE_INSTANCE] > 0) {
        gather_entries(traversal, bvh, batch);
        enter_prototypes(traversal, bvh);
        traversal_visit_root(&traversal->inner, bvh);
        traversal_run(&traversal->inner, bvh, inner);
        exit_prototypes(&traversal->outer, bvh, batch, inner, traversal->instances);
        traversal_run(&traversal->outer, bvh, batch);
    }
}
