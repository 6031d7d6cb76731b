/* Neighbour search for one boid per GPU thread.
 *
 * Two thirds of the candidates are out of range, and a warp's threads have their neighbours in
 * different rows. So a thread first filters the candidates of all its rows into bit masks, at three
 * instructions each, and then processes the set bits in a single loop. */
#pragma once

extern "C" {
#include "demos/flock/cell_sort.h"
}

/* In quantised units; a candidate at twice this distance is still rejected. */
static constexpr int QUANTIZED_RADIUS = 80;

/* Rounding contributes 1 on each axis, and borrows 1 more on y and z. */
static constexpr int QUANTIZATION_ERROR = 3;

static constexpr int CODES_PER_LOAD = 4;
static constexpr int MASK_BITS = 32;
static constexpr int MAX_MASKS = MAX_TERMS / MASK_BITS;

/* Each slot's position as a 32-bit code; the difference of two nearby codes holds their offset in
 * signed bytes. The distance test has false positives but no false negatives. */
typedef struct QuantizedPositions {
    uint32_t *codes; /* padded by CODES_PER_LOAD */
    float scale, max_coordinate;
} QuantizedPositions;

static __device__ __forceinline__ uint32_t quantize_position(const QuantizedPositions &quantized,
                                                             Vec3 position)
{
    const Vec3 p = vec3_min(vec3_max(position, vec3_splat(-quantized.max_coordinate)),
                            vec3_splat(quantized.max_coordinate));
    return (uint32_t)to_fixed_point(p.x, quantized.scale) +
           ((uint32_t)to_fixed_point(p.y, quantized.scale) << 8) +
           ((uint32_t)to_fixed_point(p.z, quantized.scale) << 16);
}

/* One 16-byte load, which the compiler would otherwise split to skip the unused word. */
static __device__ __forceinline__ Vec3 load_vector(const void *record)
{
    const float4 words = __ldg((const float4 *)record);
    return vec3_make(words.x, words.y, words.z);
}

/* Bit k represents slot last_slot - k. */
typedef struct __align__(8) CandidateMask {
    uint32_t bits, last_slot;
} CandidateMask;

/* Appends a bit that is set if the two boids may be neighbours. */
static __device__ __forceinline__ uint32_t append_candidate_bit(uint32_t bits, uint32_t other_code,
                                                                uint32_t self_code)
{
    const int offset = (int)(other_code - self_code),
              limit = QUANTIZED_RADIUS + QUANTIZATION_ERROR + 1;
    return __funnelshift_l(__dp4a(offset, offset, -limit * limit), bits, 1);
}

/* For at most MASK_BITS slots, counted from range.first rounded down to CODES_PER_LOAD. */
static __device__ __forceinline__ CandidateMask filter_by_code(const QuantizedPositions &quantized,
                                                               uint32_t self_code, SlotRange range)
{
    uint32_t bits = 0, slot = range.first / CODES_PER_LOAD * CODES_PER_LOAD;
#pragma unroll 1
    do {
        const uint4 codes = __ldg((const uint4 *)(quantized.codes + slot));
        bits = append_candidate_bit(append_candidate_bit(bits, codes.x, self_code), codes.y,
                                    self_code);
        bits = append_candidate_bit(append_candidate_bit(bits, codes.z, self_code), codes.w,
                                    self_code);
        slot += CODES_PER_LOAD;
    } while (slot < range.end);
    return {bits >> (slot - range.end) & ~0U >> (MASK_BITS - (range.end - range.first)),
            range.end - 1};
}

/* SEARCH_SCATTERED sorts only indices, so it has no codes. */
static __device__ __forceinline__ CandidateMask filter_by_position(const FlockBuffers &buffers,
                                                                   const SteeringRules &rules,
                                                                   Vec3 position, SlotRange range)
{
    uint32_t bits = 0;
    for (uint32_t slot = range.first; slot < range.end; slot++) {
        const Vec3 offset =
            vec3_sub(load_vector(&buffers.positions[buffers.order[slot]]), position);
        bits = 2 * bits + (vec3_dot(offset, offset) < rules.radius_squared);
    }
    return {bits, range.end - 1};
}

/* Calls `visit` with each row's range of candidate slots. */
template <typename Visit>
static __device__ __forceinline__ void for_each_range(const FlockBuffers &buffers, Vec3 position,
                                                      Visit visit)
{
    const FlockGrid *grid = &buffers.grid;
    const float radius = grid->search_radius;
    const uint32_t first_y = grid_get_line(grid, position.y - radius),
                   last_y = grid_get_line(grid, position.y + radius);
    const uint32_t last_z = grid_get_line(grid, position.z + radius);
    for (uint32_t z = grid_get_line(grid, position.z - radius); z <= last_z; z++) {
        const float gap_z = grid_get_min_distance(grid, position.z, z);
        for (uint32_t y = first_y; y <= last_y; y++) {
            const float gap_y = grid_get_min_distance(grid, position.y, y);
            const float chord_squared = radius * radius - gap_z * gap_z - gap_y * gap_y;
            const float half_chord = grid->is_clipped ? sqrtf(chord_squared) : radius;
            if (half_chord >= 0.0f) /* NaN if the row misses the sphere */
                visit(grid_get_slots(grid, buffers.cell_starts, grid_get_row(grid, y, z),
                                     position.x - half_chord, position.x + half_chord));
        }
    }
}

template <bool is_scattered>
static __device__ __forceinline__ void
add_masked_candidates(NeighbourSums *sums, const FlockBuffers &buffers, const SteeringRules &rules,
                      Vec3 position, const CandidateMask *masks, uint32_t count)
{
    CandidateMask mask = {0, 0};
    while (mask.bits | count) {
        if (!mask.bits)
            mask = masks[--count];
        const uint32_t bit = 31 - __clz(mask.bits);
        mask.bits ^= 1U << bit;
        const uint32_t index = get_boid_index(&buffers, is_scattered, mask.last_slot - bit);
        add_neighbour(sums, &rules, vec3_sub(load_vector(&buffers.positions[index]), position),
                      load_vector(&buffers.velocities[index]));
    }
}

template <bool is_scattered>
static __device__ __forceinline__ NeighbourTotals
sum_neighbours(const FlockBuffers &buffers, const QuantizedPositions &quantized,
               const SteeringRules &rules, Boid self)
{
    CandidateMask masks[MAX_MASKS];
    uint32_t mask_count = 0;
    /* In local memory: only dense regions use it, and registers would slow every boid. */
    volatile double flushed[SUM_COUNT];
    bool has_flushed = false;

    const uint32_t self_code = quantize_position(quantized, self.position);
    for_each_range(buffers, self.position, [&](SlotRange range) {
        while (range.first < range.end) {
            const SlotRange chunk = {
                range.first,
                min_u32(range.first / CODES_PER_LOAD * CODES_PER_LOAD + MASK_BITS, range.end)};
            range.first = chunk.end;
            const CandidateMask mask =
                is_scattered ? filter_by_position(buffers, rules, self.position, chunk)
                             : filter_by_code(quantized, self_code, chunk);
            if (mask.bits)
                masks[mask_count++] = mask;
            /* The whole warp flushes at once, to avoid serialising its threads. */
            if (__any_sync(__activemask(), mask_count == MAX_MASKS)) {
                NeighbourSums sums = {};
                add_masked_candidates<is_scattered>(&sums, buffers, rules, self.position, masks,
                                                    mask_count);
                for (int k = 0; k < SUM_COUNT; k++)
                    flushed[k] = (has_flushed ? flushed[k] : 0.0) + sums.values[k];
                has_flushed = true;
                mask_count = 0;
            }
        }
    });

    NeighbourSums sums = make_self_cancelling_sums(&rules, self.velocity);
    add_masked_candidates<is_scattered>(&sums, buffers, rules, self.position, masks, mask_count);
    NeighbourTotals totals;
    for (int k = 0; k < SUM_COUNT; k++)
        totals.values[k] = (float)sums.values[k];
    if (has_flushed)
        for (int k = 0; k < SUM_COUNT; k++)
            totals.values[k] = (float)(flushed[k] + sums.values[k]);
    return totals;
}
