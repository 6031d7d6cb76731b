/* Sampling of c; for CPU and GPU.
 *
 * The region is divided into patches, which act as the pixels of tiles. A patch has 32 lanes, and
 * each lane takes one point from each of 8 x 8 lattice squares in serpentine scan order. One sample
 * of a patch is one point per lane; 64 samples form a layer, and each layer has a new shift.
 * Consecutive points of a scan mostly hit the same pixels, so their hits can be merged. */
#pragma once

#include "core/sampler.h"
#include "demos/buddhabrot/orbit.h"

enum {
    SCAN_SIDE = 8,
    SCAN_LENGTH = SCAN_SIDE * SCAN_SIDE,
    LANES_X = 8,
    LANES_Y = 4,
    PATCH_LANES = LANES_X * LANES_Y,
    PATCH_POINTS = PATCH_LANES * SCAN_LENGTH,
};

/* The horizontal shift between rows and the vertical shift between columns: the golden ratio times
 * the spacing. Rows aligned with pixel edges would alias. */
#define LATTICE_SHEAR 0x9e3779b9U

#define REGION_LEFT (-2.08f)
#define REGION_RIGHT 1.08f
#define REGION_TOP 1.77f

typedef struct Lattice {
    uint32_t columns, rows, layer_count; /* the last patch column and row exceed the region */
    float spacing;
    ComplexF patch_size;
    SamplerKind sampler;
    uint64_t hashed_seed;
    float scan_re[SCAN_LENGTH], scan_im[SCAN_LENGTH]; /* square origins minus one spacing */
    uint32_t scan_shift_re[SCAN_LENGTH], scan_shift_im[SCAN_LENGTH];
} Lattice;

Lattice lattice_create(double point_count, SamplerKind sampler, uint64_t seed);

/* The class of a square of patches. In class CELL_TESTED + k, one point in 2^k is sampled. */
typedef enum CellClass {
    CELL_EMPTY,    /* proved to hit no bin */
    CELL_ESCAPING, /* proved to escape within the lowest limit */
    CELL_TESTED,   /* each orbit runs twice: to test for escape, then to count hits */
} CellClass;

typedef struct CellMap {
    uint32_t shift; /* a cell is 2^shift patches on a side */
    uint32_t columns, rows;
    uint8_t *classes;
} CellMap;

typedef struct OrbitParams {
    BinGrid grid;
    Lattice lattice;
    CellMap map;
} OrbitParams;

/* Samples of one layer of one patch: each lane takes first, first + weight, ... below end. */
typedef struct SampleRun {
    uint32_t x, y, layer, key;
    uint32_t first, end, weight;
    bool needs_test;
} SampleRun;

TR_HOST_DEVICE uint32_t cell_map_get_class(const CellMap *map, uint32_t x, uint32_t y)
{
    return map->classes[(y >> map->shift) * map->columns + (x >> map->shift)];
}

/* Returns the end of the run that starts at `sample`: the end of its layer, at most `end`. */
TR_HOST_DEVICE uint32_t sample_run_get_end(uint32_t sample, uint32_t end)
{
    return min_u32(end, (sample | (SCAN_LENGTH - 1)) + 1);
}

TR_HOST_DEVICE SampleRun sample_run_make(const OrbitParams *params, uint32_t x, uint32_t y,
                                         uint32_t sample, uint32_t end)
{
    uint32_t cell_class = cell_map_get_class(&params->map, x, y);
    SampleRun run;
    run.x = x;
    run.y = y;
    run.layer = sample / SCAN_LENGTH;
    run.key = hash_dimension(params->lattice.hashed_seed, sample_id_make(x, y, 0), 0);
    run.needs_test = cell_class >= CELL_TESTED;
    run.weight = run.needs_test ? 1U << (cell_class - CELL_TESTED) : 1;
    run.first = sample % SCAN_LENGTH + ((run.key + run.layer - sample) & (run.weight - 1));
    run.end = end - run.layer * SCAN_LENGTH;
    return run;
}

typedef struct LaneOrigin {
    ComplexF corner;
    uint32_t shift_re, shift_im; /* fractions of the spacing */
} LaneOrigin;

/* Layer shifts follow Roberts's R2 sequence, with a random start per patch. */
TR_HOST_DEVICE LaneOrigin compute_lane_origin(const Lattice *lattice, const SampleRun *run,
                                              uint32_t lane)
{
    uint32_t column = (run->x * LANES_X + lane % LANES_X) * SCAN_SIDE;
    uint32_t row = (run->y * LANES_Y + lane / LANES_X) * SCAN_SIDE;
    LaneOrigin origin = {{mul_add((float)(int32_t)column, lattice->spacing, REGION_LEFT),
                          mul_add((float)(int32_t)row, lattice->spacing, 0.0f)},
                         run->key + run->layer * 0xc13fa9a9U + row * LATTICE_SHEAR,
                         hash_bits(run->key) + run->layer * 0x91e10da5U + column * LATTICE_SHEAR};
    return origin;
}

/* In [1, 2). */
TR_HOST_DEVICE float one_plus_fraction(uint32_t bits)
{
    return float_from_bits((bits >> 9) + 0x3f800000U);
}

TR_HOST_DEVICE ComplexF sample_lattice(const Lattice *lattice, LaneOrigin origin, uint32_t index)
{
    float u = one_plus_fraction(origin.shift_re + lattice->scan_shift_re[index]);
    float v = one_plus_fraction(origin.shift_im + lattice->scan_shift_im[index]);
    ComplexF c = {origin.corner.re + mul_add(u, lattice->spacing, lattice->scan_re[index]),
                  origin.corner.im + mul_add(v, lattice->spacing, lattice->scan_im[index])};
    return c;
}

/* Samples the square of `side` x `side` patches whose first patch is (x, y). */
TR_HOST_DEVICE ComplexF sample_patches(const Lattice *lattice, uint32_t x, uint32_t y, float side,
                                       uint32_t u, uint32_t v)
{
    ComplexF c = {mul_add(mul_add(bits_to_float01(u), side, (float)(int32_t)x),
                          lattice->patch_size.re, REGION_LEFT),
                  mul_add(mul_add(bits_to_float01(v), side, (float)(int32_t)y),
                          lattice->patch_size.im, 0.0f)};
    return c;
}

/* Replaces sample_lattice for SAMPLER_RANDOM. */
TR_HOST_DEVICE ComplexF sample_random_point(const Lattice *lattice, const SampleRun *run,
                                            uint32_t lane, uint32_t index)
{
    uint64_t stream = (uint64_t)(run->y << 16 | run->x) << 32 | lane;
    PhiloxBlock bits =
        philox_generate_block(lattice->hashed_seed, stream, run->layer * SCAN_LENGTH + index);
    return sample_patches(lattice, run->x, run->y, 1.0f, bits.x, bits.y);
}

TR_HOST_DEVICE bool region_contains(ComplexF c)
{
    return (c.re < REGION_RIGHT) & (c.im < REGION_TOP);
}
