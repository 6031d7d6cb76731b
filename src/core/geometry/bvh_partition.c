#include "core/geometry/bvh.h"

BvhPartition bvh_partition_make(const DeviceScene *world, const ShapeRanges *dynamic)
{
    BvhPartition partition = {.dynamic = *dynamic};
    for (int kind = 0; kind < BVH_SHAPE_KIND_COUNT; kind++) {
        const IndexRange all = shape_ranges_get(&world->bvh_primitives, kind);
        const IndexRange hole =
            dynamic->count[kind] ? shape_ranges_get(dynamic, kind) : (IndexRange){all.end, all.end};
        IndexRange *ranges = partition.static_shapes[kind];
        ranges[0] = (IndexRange){0, all.first};
        ranges[1] = range_intersect(all, (IndexRange){0, hole.first});
        ranges[2] = range_intersect(all, (IndexRange){hole.end, UINT32_MAX});
    }
    return partition;
}

bool bvh_static_is_valid(const BvhPartition *previous, const BvhPartition *current,
                         const SceneChanges *changes)
{
    for (int kind = 0; kind < BVH_SHAPE_KIND_COUNT; kind++)
        for (int i = 0; i < 3; i++)
            if (!range_is_empty(
                    range_intersect(current->static_shapes[kind][i], changes->ranges[kind])))
                return false;
    return !memcmp(previous->static_shapes, current->static_shapes, sizeof current->static_shapes);
}

bool bvh_dynamic_is_valid(const BvhPartition *previous, const BvhPartition *current,
                          const SceneChanges *changes)
{
    for (int kind = 0; kind < BVH_SHAPE_KIND_COUNT; kind++)
        if (!range_is_empty(
                range_intersect(shape_ranges_get(&current->dynamic, kind), changes->ranges[kind])))
            return false;
    return !memcmp(&previous->dynamic, &current->dynamic, sizeof current->dynamic);
}
