/* The schedule by which direct summation evaluates each pair of bodies once.
 *
 * The bodies form a ring of chunks. Each chunk is the target of interactions with the source chunks
 * up to half the ring away. An interaction gives an action on the target and a reaction on the
 * source. They are stored separately and summed in a fixed order, so the result is
 * deterministic. */
#pragma once

#include "util/portability.h"

/* A chunk interacts with those at distances from 0 up to, but excluding, this. */
TR_HOST_DEVICE uint32_t ring_distance_count(uint32_t chunk_count)
{
    return chunk_count / 2 + 1;
}

TR_HOST_DEVICE uint32_t ring_get_source(uint32_t chunk_count, uint32_t target, uint32_t distance)
{
    return target + distance < chunk_count ? target + distance : target + distance - chunk_count;
}

/* Of two exactly opposite chunks, the first is the target. */
TR_HOST_DEVICE bool ring_has_action(uint32_t chunk_count, uint32_t target, uint32_t distance)
{
    return 2 * distance < chunk_count || target < distance;
}

/* Within a chunk each pair is evaluated in both directions, so there is no reaction. */
TR_HOST_DEVICE bool ring_has_reaction(uint32_t chunk_count, uint32_t source, uint32_t distance)
{
    return distance > 0 && (2 * distance < chunk_count || source >= distance);
}

/* Splits the distances into equal passes, each of which stores about `max_sums` reactions. */
TR_HOST_DEVICE uint32_t ring_distances_per_pass(uint32_t chunk_count, uint32_t chunk_size,
                                                uint32_t max_sums)
{
    uint32_t max_distances = max_u32(max_sums / chunk_size / chunk_count, 1);
    return divide_ceil(ring_distance_count(chunk_count),
                       divide_ceil(ring_distance_count(chunk_count), max_distances));
}
