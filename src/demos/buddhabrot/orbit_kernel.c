/* Iterates the orbits of a sample run together, and compacts the arrays as orbits finish. */
#include "demos/buddhabrot/orbit_kernel.h"

#include "cpu/simd.h"

enum { CAPACITY = PATCH_POINTS + 32 }; /* whole cache lines, padded for vector overrun */

typedef struct OrbitArrays {
    alignas(64) float c_re[CAPACITY], c_im[CAPACITY], re[CAPACITY], im[CAPACITY];
} OrbitArrays;

typedef struct OrbitBatch {
    OrbitArrays candidates, escaping;
    alignas(64) uint32_t finished[CAPACITY], bins[CAPACITY], run_bins[CAPACITY], run_ends[CAPACITY];
    BinGrid grid;
    uint32_t weight;
    uint16_t *counts; /* nullptr in a pilot run */
    Histogram *histogram;
    OrbitStats stats;
} OrbitBatch;

/* Loops run over whole vectors, so they need no scalar epilogue. */
TR_HOST_DEVICE size_t pad_to_lanes(size_t count)
{
    return (count + SIMD_WIDTH - 1) / SIMD_WIDTH * SIMD_WIDTH;
}

TR_HOST_DEVICE void init_orbit(OrbitArrays *orbits, size_t i, ComplexF c)
{
    orbits->re[i] = orbits->c_re[i] = c.re;
    orbits->im[i] = orbits->c_im[i] = c.im;
}

TR_HOST_DEVICE ComplexF advance_orbit(OrbitArrays *orbits, size_t i, int steps)
{
    ComplexF z = {orbits->re[i], orbits->im[i]}, c = {orbits->c_re[i], orbits->c_im[i]};
    TR_UNROLL
    for (int step = 0; step < steps; step++)
        z = orbit_step(z, c);
    orbits->re[i] = z.re;
    orbits->im[i] = z.im;
    return z;
}

TR_HOST_DEVICE uint32_t get_finished_mask(const OrbitBatch *batch, uint32_t first)
{
    return simd_cmp_ne(simd_load(batch->finished + first), simd_splat(0));
}

/* Returns the number of orbits that remain. */
static uint32_t remove_finished(const OrbitBatch *batch, OrbitArrays *orbits, uint32_t count)
{
    uint32_t active_count = 0;
    while (active_count + SIMD_WIDTH <= count && !get_finished_mask(batch, active_count))
        active_count += SIMD_WIDTH;
    for (uint32_t i = active_count; i < count; i += SIMD_WIDTH) {
        uint32_t active_mask = ~get_finished_mask(batch, i) & mask_first_n(count - i);
        if (!active_mask)
            continue;
        simd_append(orbits->c_re, active_count, simd_load(orbits->c_re + i), active_mask);
        simd_append(orbits->c_im, active_count, simd_load(orbits->c_im + i), active_mask);
        simd_append(orbits->re, active_count, simd_load(orbits->re + i), active_mask);
        active_count =
            simd_append(orbits->im, active_count, simd_load(orbits->im + i), active_mask);
    }
    return active_count;
}

/* Counts each run of equal bins with one addition. */
static void count_hits(OrbitBatch *batch, uint32_t count, uint32_t band_start)
{
    uint32_t run_count = 0, hits = 0;
    batch->bins[count] = NO_BIN;
    for (uint32_t i = 0; i < count; i += SIMD_WIDTH) {
        SimdInt bins = simd_load(batch->bins + i);
        uint32_t run_end_mask =
            simd_cmp_ne(bins, simd_load(batch->bins + i + 1)) & mask_first_n(count - i);
        simd_append(batch->run_ends, run_count, simd_iota(i + 1), run_end_mask);
        run_count = simd_append(batch->run_bins, run_count, bins, run_end_mask);
    }
    uint16_t *const counts = batch->counts;
    const uint32_t weight = batch->weight;
    for (uint32_t run = 0, start = 0; run < run_count; start = batch->run_ends[run++]) {
        if (batch->run_bins[run] == NO_BIN)
            continue;
        uint32_t length = batch->run_ends[run] - start;
        uint32_t bin = band_start + batch->run_bins[run];
        hits += length;
        if (counts &&
            __builtin_add_overflow(counts[bin], (uint16_t)(length * weight), &counts[bin]))
            histogram_add_carry(batch->histogram, bin);
    }
    batch->stats.hits += hits;
}

static void count_escaping(OrbitBatch *batch, uint32_t count, uint32_t band)
{
    const BinGrid grid = batch->grid;
    OrbitArrays *orbits = &batch->escaping;
    for (uint32_t step = 0; count > 0 && step < grid.limits[band]; step++) {
        for (size_t i = 0; i < pad_to_lanes(count); i++) { /* vectorised */
            ComplexF z = advance_orbit(orbits, i, 1);
            batch->finished[i] = orbit_has_escaped(z);
            batch->bins[i] = find_bin(&grid, z, false);
        }
        count_hits(batch, count, band * get_band_size(&grid));
        if (grid.is_two_sided) {
            for (size_t i = 0; i < pad_to_lanes(count); i++) /* vectorised */
                batch->bins[i] = find_bin(&grid, (ComplexF){orbits->re[i], orbits->im[i]}, true);
            count_hits(batch, count, band * get_band_size(&grid));
        }
        batch->stats.steps += count;
        count = remove_finished(batch, orbits, count);
    }
}

TR_HOST_DEVICE uint32_t advance_candidates(OrbitBatch *batch, uint32_t count, int steps)
{
    for (size_t i = 0; i < pad_to_lanes(count); i++) /* vectorised */
        batch->finished[i] = orbit_has_escaped(advance_orbit(&batch->candidates, i, steps));
    batch->stats.steps += count * (uint32_t)steps;
    return (uint32_t)steps;
}

/* Restarts the finished candidates in batch->escaping. Returns the new `escaping_count`. */
static uint32_t collect_escaping(OrbitBatch *batch, uint32_t count, uint32_t escaping_count)
{
    for (uint32_t i = 0; i < count; i += SIMD_WIDTH) {
        uint32_t finished_mask = get_finished_mask(batch, i) & mask_first_n(count - i);
        SimdInt re = simd_load(batch->candidates.c_re + i),
                im = simd_load(batch->candidates.c_im + i);
        if (!finished_mask)
            continue;
        simd_append(batch->escaping.c_re, escaping_count, re, finished_mask);
        simd_append(batch->escaping.c_im, escaping_count, im, finished_mask);
        simd_append(batch->escaping.re, escaping_count, re, finished_mask);
        escaping_count = simd_append(batch->escaping.im, escaping_count, im, finished_mask);
    }
    return escaping_count;
}

static uint32_t remove_periodic(OrbitBatch *batch, uint32_t count)
{
    OrbitArrays *orbits = &batch->candidates;
    for (size_t i = 0; i < pad_to_lanes(count); i++) /* vectorised */
        batch->finished[i] = orbit_is_periodic((ComplexF){orbits->re[i], orbits->im[i]},
                                               (ComplexF){orbits->c_re[i], orbits->c_im[i]});
    return remove_finished(batch, orbits, count);
}

static void test_and_count(OrbitBatch *batch, uint32_t count)
{
    OrbitArrays *orbits = &batch->candidates;
    for (size_t i = 0; i < pad_to_lanes(count); i++) /* vectorised */
        batch->finished[i] = !region_contains((ComplexF){orbits->c_re[i], orbits->c_im[i]});
    count = remove_finished(batch, orbits, count);
    uint32_t cycle_check = FIRST_CYCLE_CHECK;
    for (uint32_t band = 0, step = 0; band < batch->grid.band_count; band++) {
        uint32_t escaping_count = 0;
        while (count > 0 && step < batch->grid.limits[band]) {
            uint32_t remaining = batch->grid.limits[band] - step;
            step += remaining >= 16  ? advance_candidates(batch, count, 16)
                    : remaining >= 4 ? advance_candidates(batch, count, 4)
                                     : advance_candidates(batch, count, 1);
            escaping_count = collect_escaping(batch, count, escaping_count);
            count = remove_finished(batch, orbits, count);
            if (step >= cycle_check) {
                count = remove_periodic(batch, count);
                cycle_check *= 2;
            }
        }
        count_escaping(batch, escaping_count, band);
    }
}

/* Stores each lane's scan contiguously, so that nearby points are adjacent. Returns the count. */
static uint32_t init_run_orbits(OrbitArrays *restrict orbits, const Lattice *restrict lattice,
                                SampleRun run)
{
    if (run.first >= run.end)
        return 0;
    const uint32_t length = divide_ceil(run.end - run.first, run.weight);
    if (lattice->sampler == SAMPLER_RANDOM) {
        for (size_t i = 0; i < length; i++)
            for (size_t lane = 0; lane < PATCH_LANES; lane++)
                init_orbit(orbits, i * PATCH_LANES + lane,
                           sample_random_point(lattice, &run, lane, run.first + i * run.weight));
        return length * PATCH_LANES;
    }
    for (size_t lane = 0; lane < PATCH_LANES; lane++) {
        LaneOrigin origin = compute_lane_origin(lattice, &run, lane);
        if (length == SCAN_LENGTH)
            for (size_t i = 0; i < SCAN_LENGTH; i++) /* vectorised */
                init_orbit(orbits, lane * SCAN_LENGTH + i, sample_lattice(lattice, origin, i));
        else
            for (size_t i = 0; i < length; i++)
                init_orbit(orbits, lane * length + i,
                           sample_lattice(lattice, origin, run.first + i * run.weight));
    }
    return length * PATCH_LANES;
}

/* The arrays stay uninitialised: lanes past the orbit count are computed but never used. */
static void batch_init(OrbitBatch *batch, const OrbitParams *params, uint16_t *counts,
                       Histogram *histogram)
{
    batch->grid = params->grid;
    batch->weight = 1;
    batch->counts = counts;
    batch->histogram = histogram;
    batch->stats = (OrbitStats){};
}

static void count_patch(OrbitBatch *batch, const OrbitParams *params, const Tile *tile, uint32_t x,
                        uint32_t y)
{
    const uint32_t end = tile->first_sample + tile->sample_count;
    for (uint32_t sample = tile->first_sample; sample < end;
         sample = sample_run_get_end(sample, end)) {
        SampleRun run = sample_run_make(params, x, y, sample, sample_run_get_end(sample, end));
        batch->weight = run.weight;
        if (run.needs_test)
            test_and_count(batch, init_run_orbits(&batch->candidates, &params->lattice, run));
        else
            count_escaping(batch, init_run_orbits(&batch->escaping, &params->lattice, run), 0);
    }
}

static uint64_t count_tile(const OrbitParams *params, const Tile *tile, uint16_t *counts,
                           Histogram *histogram)
{
    OrbitBatch batch;
    batch_init(&batch, params, counts, histogram);
    for (uint32_t y = tile->y; y < tile->y + tile->height; y++)
        for (uint32_t x = tile->x; x < tile->x + tile->width; x++)
            if (cell_map_get_class(&params->map, x, y) != CELL_EMPTY)
                count_patch(&batch, params, tile, x, y);
    return batch.stats.hits;
}

static OrbitStats run_pilot(const OrbitParams *params, uint32_t column, uint32_t row)
{
    OrbitBatch batch;
    batch_init(&batch, params, nullptr, nullptr);
    for (uint32_t band = 0; band < MAX_BANDS; band++)
        batch.grid.limits[band] = min_u32(batch.grid.limits[band], PILOT_STEPS);
    const uint32_t side = 1U << params->map.shift;
    for (uint32_t i = 0; i < PILOT_POINTS; i++) {
        RandomPair bits =
            sobol_sample_2d(params->lattice.hashed_seed, sample_id_make(column, row, i), 1);
        init_orbit(&batch.candidates, i,
                   sample_patches(&params->lattice, column * side, row * side, (float)side,
                                  bits.first, bits.second));
    }
    test_and_count(&batch, PILOT_POINTS);
    return batch.stats;
}

const OrbitKernel FOR_THIS_ISA(ORBIT_KERNEL) = {count_tile, run_pilot};
