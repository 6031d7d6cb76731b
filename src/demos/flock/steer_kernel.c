/* A SIMD vector holds a group of consecutive boids from one grid row. They have nearly the same
 * candidates, so each candidate is broadcast to all lanes and no cross-lane operation is needed. */
#include "demos/flock/steer_kernel.h"

#include "cpu/simd.h"
#include "cpu/soa.h"

typedef struct BoidGroup {
    uint32_t boids[WORD_COUNT(Boid) * SIMD_WIDTH];
    uint32_t sums[SUM_COUNT * SIMD_WIDTH];
    double totals[SUM_COUNT * SIMD_WIDTH];
    uint32_t cells[SIMD_WIDTH];
    uint32_t term_count; /* in `sums` */
} __attribute__((aligned(64))) BoidGroup;

TR_HOST_DEVICE void flush_sums(BoidGroup *group)
{
    for (size_t i = 0; i < SUM_COUNT * SIMD_WIDTH; i++) { /* vectorised */
        group->totals[i] += (int32_t)group->sums[i];
        group->sums[i] = 0;
    }
    group->term_count = 0;
}

TR_HOST_DEVICE void add_candidates(BoidGroup *restrict group, const FlockBuffers *buffers,
                                   bool is_scattered, const SteeringRules *rules, SlotRange range)
{
    for (uint32_t slot = range.first; slot < range.end; slot++) {
        uint32_t index = get_boid_index(buffers, is_scattered, slot);
        const Vec3 position = buffers->positions[index].position;
        const Vec3 velocity = buffers->velocities[index].velocity;
        FOR_EACH_LANE(lane) { /* vectorised */
            NeighbourSums sums = SOA_GET(NeighbourSums, group->sums, SIMD_WIDTH, lane);
            Boid self = SOA_GET(Boid, group->boids, SIMD_WIDTH, lane);
            add_neighbour(&sums, rules, vec3_sub(position, self.position), velocity);
            SOA_SET(group->sums, SIMD_WIDTH, lane, sums);
        }
    }
}

TR_HOST_DEVICE void add_range(BoidGroup *group, const FlockBuffers *buffers, bool is_scattered,
                              const SteeringRules *rules, SlotRange range)
{
    while (range.first < range.end) {
        if (group->term_count == MAX_TERMS)
            flush_sums(group);
        uint32_t count = min_u32(range.end - range.first, MAX_TERMS - group->term_count);
        add_candidates(group, buffers, is_scattered, rules,
                       (SlotRange){range.first, range.first + count});
        group->term_count += count;
        range.first += count;
    }
}

/* Returns `line` and its two neighbours. A wrapped table has no edges. */
TR_HOST_DEVICE SlotRange get_adjacent_lines(const FlockGrid *grid, uint32_t line)
{
    if (grid->table_resolution < grid->resolution)
        return (SlotRange){line + grid->table_resolution - 1, line + grid->table_resolution + 2};
    return (SlotRange){line ? line - 1 : 0, min_u32(line + 2, grid->resolution)};
}

TR_HOST_DEVICE void integrate_group(BoidGroup *group, const FlockGrid *grid,
                                    const SteeringRules *rules)
{
    flush_sums(group);
    FOR_EACH_LANE(lane) { /* vectorised */
        NeighbourTotals totals;
        TR_UNROLL
        for (size_t k = 0; k < SUM_COUNT; k++)
            totals.values[k] = (float)group->totals[k * SIMD_WIDTH + lane];
        Boid updated = boid_step(rules, SOA_GET(Boid, group->boids, SIMD_WIDTH, lane), &totals);
        SOA_SET(group->boids, SIMD_WIDTH, lane, updated);
        group->cells[lane] = grid_get_cell(grid, updated.position);
    }
}

/* Processes one group from the start of `slots`, and returns its size. */
TR_HOST_DEVICE uint32_t steer_group(const FlockBuffers *buffers, bool is_scattered,
                                    const SteeringRules *rules, SlotRange slots)
{
    const FlockGrid *grid = &buffers->grid;
    Vec3 first_position =
        buffers->positions[get_boid_index(buffers, is_scattered, slots.first)].position;
    uint32_t line_y = grid_get_line(grid, first_position.y),
             line_z = grid_get_line(grid, first_position.z);
    uint32_t row_end =
        buffers->cell_starts[grid_get_row(grid, line_y, line_z) + grid->cells_per_row];
    uint32_t size = min_u32(min_u32(slots.end, row_end) - slots.first, SIMD_WIDTH);

    BoidGroup group = {.term_count = 0};
    float low = first_position.x, high = first_position.x;
    for (uint32_t lane = 0; lane < size; lane++) {
        uint32_t index = get_boid_index(buffers, is_scattered, slots.first + lane);
        Boid self = {buffers->positions[index].position, buffers->velocities[index].velocity};
        SOA_SET(group.boids, SIMD_WIDTH, lane, self);
        low = min_float(self.position.x, low);
        high = max_float(self.position.x, high);
    }
    FOR_EACH_LANE(lane) { /* vectorised */
        Boid self = SOA_GET(Boid, group.boids, SIMD_WIDTH, lane);
        SOA_SET(group.sums, SIMD_WIDTH, lane, make_self_cancelling_sums(rules, self.velocity));
    }

    SlotRange ys = get_adjacent_lines(grid, line_y), zs = get_adjacent_lines(grid, line_z);
    for (uint32_t z = zs.first; z < zs.end; z++)
        for (uint32_t y = ys.first; y < ys.end; y++)
            add_range(&group, buffers, is_scattered, rules,
                      grid_get_slots(grid, buffers->cell_starts, grid_get_row(grid, y, z),
                                     low - grid->search_radius, high + grid->search_radius));

    integrate_group(&group, grid, rules);
    for (uint32_t lane = 0; lane < size; lane++) {
        uint32_t index = get_boid_index(buffers, is_scattered, slots.first + lane);
        store_boid(buffers, index, buffers->positions[index].id,
                   SOA_GET(Boid, group.boids, SIMD_WIDTH, lane), group.cells[lane]);
    }
    return size;
}

static void steer_slots(const FlockBuffers *shared_buffers, const SteeringRules *shared_rules,
                        SlotRange slots)
{
    /* Local copies, so the compiler knows that no store aliases them. */
    const FlockBuffers buffers = *shared_buffers;
    const SteeringRules rules = *shared_rules;
    while (slots.first < slots.end)
        slots.first += buffers.search == SEARCH_SCATTERED
                           ? steer_group(&buffers, true, &rules, slots)
                           : steer_group(&buffers, false, &rules, slots);
}

static void import_boids(const FlockBuffers *buffers, const BodyState *start)
{
    for (uint32_t i = 0; i < buffers->count; i++)
        import_boid(buffers, i, start[i]);
}

const SteerKernel FOR_THIS_ISA(STEER_KERNEL) = {import_boids, steer_slots};
