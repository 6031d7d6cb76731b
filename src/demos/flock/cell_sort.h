/* Flock buffers, and the counting sort that orders them by cell after every step:
 *
 * 1. each updated boid increments its cell's count, whose old value is its rank;
 * 2. a prefix sum of the counts gives `cell_starts`;
 * 3. each boid is scattered to its cell's start plus its rank, and the count is cleared. */
#pragma once

#include "demos/flock/grid.h"
#include "demos/flock/steering.h"

/* Positions and velocities are separate arrays, as most candidates are rejected by position. */
typedef struct BoidPosition {
    Vec3 position;
    uint32_t id; /* initial index */
} __attribute__((aligned(16))) BoidPosition;

typedef struct BoidVelocity {
    Vec3 velocity;
    uint32_t rank_in_cell;
} __attribute__((aligned(16))) BoidVelocity;

typedef struct FlockBuffers {
    FlockGrid grid;
    FlockSearch search;
    uint32_t count;
    BoidPosition *positions, *next_positions;
    BoidVelocity *velocities, *next_velocities;
    uint32_t *next_cells;
    uint32_t *cell_counts, *cell_starts; /* one per cell, plus one */
    uint32_t *order;                     /* slot to boid index; SEARCH_SCATTERED only */
} FlockBuffers;

TR_HOST_DEVICE uint32_t get_boid_index(const FlockBuffers *buffers, bool is_scattered,
                                       uint32_t slot)
{
    return is_scattered ? buffers->order[slot] : slot;
}

TR_HOST_DEVICE uint32_t acquire_rank_in_cell(uint32_t *counter)
{
#ifdef __CUDA_ARCH__
    return atomicAdd(counter, 1);
#else
    return __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
#endif
}

TR_HOST_DEVICE void store_boid(const FlockBuffers *buffers, uint32_t index, uint32_t id, Boid boid,
                               uint32_t cell)
{
    BoidPosition position_entry = {boid.position, id};
    BoidVelocity velocity_entry = {boid.velocity,
                                   buffers->search == SEARCH_NAIVE
                                       ? index
                                       : acquire_rank_in_cell(&buffers->cell_counts[cell])};
    buffers->next_positions[index] = position_entry;
    buffers->next_velocities[index] = velocity_entry;
    buffers->next_cells[index] = cell;
}

TR_HOST_DEVICE void import_boid(const FlockBuffers *buffers, uint32_t index, BodyState body)
{
    Boid boid = {body.position, body.velocity};
    store_boid(buffers, index, index, boid, grid_get_cell(&buffers->grid, body.position));
}

/* Returns the boid's slot. */
TR_HOST_DEVICE uint32_t scatter_boid(const FlockBuffers *buffers, uint32_t index)
{
    BoidPosition position_entry = buffers->next_positions[index];
    BoidVelocity velocity_entry = buffers->next_velocities[index];
    uint32_t cell = buffers->next_cells[index];
    uint32_t slot = buffers->cell_starts[cell] + velocity_entry.rank_in_cell;
    bool is_scattered = buffers->search == SEARCH_SCATTERED;
    if (is_scattered)
        buffers->order[slot] = index;
    buffers->positions[is_scattered ? index : slot] = position_entry;
    buffers->velocities[is_scattered ? index : slot] = velocity_entry;
    if (velocity_entry.rank_in_cell == 0 && buffers->search != SEARCH_NAIVE)
        buffers->cell_counts[cell] = 0;
    return slot;
}

/* SEARCH_NAIVE does not count: its single cell's count is always the flock size. */
TR_HOST_DEVICE uint32_t get_initial_first_count(const FlockBuffers *buffers)
{
    return buffers->search == SEARCH_NAIVE ? buffers->count : 0;
}

TR_HOST_DEVICE void export_boid(const FlockBuffers *buffers, uint32_t index, BodyState *bodies)
{
    BoidPosition position_entry = buffers->positions[index];
    BodyState body = {position_entry.position, 1.0f, buffers->velocities[index].velocity, 0.0f};
    bodies[position_entry.id] = body;
}
