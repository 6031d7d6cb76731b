/* Iterates a batch of samples one block at a time, in groups that fill the SIMD lanes. A finished
 * orbit is replaced by the last active one, so groups stay full. */
#include "demos/mandelbrot/escape_cpu.h"

#include "cpu/simd.h"
#include "demos/mandelbrot/perturb.h"
#include "demos/mandelbrot/shade.h"
#include "util/memory.h"

enum {
    CHAIN_WIDTH = 16,
    CHAIN_COUNT = 3, /* independent dependency chains, interleaved to hide latency */
    GROUP_SIZE = CHAIN_WIDTH * CHAIN_COUNT,
    BATCH_SIZE = 1024,
    CAPACITY = BATCH_SIZE + GROUP_SIZE + 16, /* padded for a partial last group */
    DOUBLE_LANES = SIMD_WIDTH / 2,
};

typedef struct OrbitArrays {
    alignas(64) double zx[CAPACITY], zy[CAPACITY], cx[CAPACITY], cy[CAPACITY];
    double aux_x[CAPACITY], aux_y[CAPACITY]; /* `saved_z` if direct, `offset` if perturbed */
    uint32_t iteration[CAPACITY], ref_index[CAPACITY], status[CAPACITY], pixel[CAPACITY];
} OrbitArrays;

typedef struct OrbitBatch {
    OrbitArrays active, finished;
    alignas(64) double ref_points[2 * BLOCK_STEPS][GROUP_SIZE]; /* x and y alternate; one group */
    uint32_t active_count, finished_count;
} OrbitBatch;

TR_HOST_DEVICE Orbit load_orbit(const OrbitArrays *orbits, size_t i)
{
    Complex aux = {orbits->aux_x[i], orbits->aux_y[i]};
    return (Orbit){.z = {orbits->zx[i], orbits->zy[i]},
                   .c = {orbits->cx[i], orbits->cy[i]},
                   .saved_z = aux,
                   .offset = aux,
                   .iteration = orbits->iteration[i],
                   .ref_index = orbits->ref_index[i],
                   .status = orbits->status[i]};
}

TR_HOST_DEVICE void store_progress(OrbitArrays *orbits, size_t i, const Orbit *orbit)
{
    orbits->zx[i] = orbit->z.x;
    orbits->zy[i] = orbit->z.y;
    orbits->iteration[i] = orbit->iteration;
    orbits->status[i] = orbit->status;
}

TR_HOST_DEVICE void store_orbit(OrbitArrays *orbits, size_t i, const Orbit *orbit,
                                bool is_perturbed)
{
    store_progress(orbits, i, orbit);
    orbits->cx[i] = orbit->c.x;
    orbits->cy[i] = orbit->c.y;
    orbits->aux_x[i] = is_perturbed ? orbit->offset.x : orbit->saved_z.x;
    orbits->aux_y[i] = is_perturbed ? orbit->offset.y : orbit->saved_z.y;
    orbits->ref_index[i] = orbit->ref_index;
}

TR_HOST_DEVICE void init_orbits(OrbitBatch *restrict batch, const MandelbrotFrame *restrict frame,
                                const Tile *restrict tile, uint32_t first, bool is_antialiased)
{
    const MandelbrotFrame local_frame = *frame;
    const Tile local_tile = *tile;
    const uint32_t count = divide_ceil(batch->active_count, GROUP_SIZE) * GROUP_SIZE;
    const int64_t is_perturbed = local_frame.is_perturbed;
    for (uint32_t i = 0; i < count; i++) {
        PixelSample sample = tile_decode_sample(&local_tile, first + i);
        Orbit orbit =
            orbit_init(&local_frame, compute_sample_offset(&local_frame, sample, is_antialiased),
                       is_perturbed);
        store_orbit(&batch->active, i, &orbit, is_perturbed);
        batch->active.pixel[i] = get_tile_pixel_index(&local_tile, sample);
    }
}

TR_HOST_DEVICE void run_direct_block(OrbitArrays *restrict orbits, size_t first,
                                     uint32_t max_iterations, bool check_period)
{
#pragma GCC ivdep
    for (size_t i = first; i < first + CHAIN_WIDTH; i++) { /* vectorised, except for SSE2 */
        Complex z[CHAIN_COUNT];
        TR_UNROLL
        for (size_t s = 0; s < CHAIN_COUNT; s++)
            z[s] = load_orbit(orbits, i + s * CHAIN_WIDTH).z;
        TR_UNROLL
        for (size_t k = 0; k < (size_t)BLOCK_STEPS * CHAIN_COUNT; k++)
            z[k % CHAIN_COUNT] = direct_step(
                z[k % CHAIN_COUNT], load_orbit(orbits, i + k % CHAIN_COUNT * CHAIN_WIDTH).c);
        TR_UNROLL
        for (size_t s = 0; s < CHAIN_COUNT; s++) {
            size_t index = i + s * CHAIN_WIDTH;
            Orbit orbit = load_orbit(orbits, index);
            direct_finish_block(&orbit, z[s], max_iterations, check_period);
            store_progress(orbits, index, &orbit);
            orbits->aux_x[index] = orbit.saved_z.x;
            orbits->aux_y[index] = orbit.saved_z.y;
        }
    }
}

/* Shuffle indices that interleave the doubles of one half of two vectors. */
#define INTERLEAVE_INDEX(i, half)                                                                  \
    ((i) / 2 % 2 * SIMD_WIDTH + (half) * DOUBLE_LANES + (i) / 4 * 2 + (i) % 2)

TR_HOST_DEVICE void transpose_doubles(SimdInt rows[DOUBLE_LANES])
{
    TR_UNROLL
    for (int pass = 0; pass < __builtin_ctz(DOUBLE_LANES); pass++) {
        SimdInt interleaved[DOUBLE_LANES];
        TR_UNROLL
        for (size_t i = 0; i < DOUBLE_LANES / 2; i++) {
            SimdInt a = rows[i], b = rows[i + DOUBLE_LANES / 2];
            interleaved[2 * i] = __builtin_shufflevector(a, b, LANE_LIST(INTERLEAVE_INDEX, 0));
            interleaved[2 * i + 1] = __builtin_shufflevector(a, b, LANE_LIST(INTERLEAVE_INDEX, 1));
        }
        TR_UNROLL
        for (size_t i = 0; i < DOUBLE_LANES; i++)
            rows[i] = interleaved[i];
    }
}

/* Each orbit has a different reference index. Transposing is much faster than gathering. */
TR_HOST_DEVICE void load_reference_points(OrbitBatch *restrict batch, const Complex *points,
                                          size_t first)
{
    for (size_t lane = 0; lane < GROUP_SIZE; lane += DOUBLE_LANES)
        for (size_t row = 0; row < (size_t)2 * BLOCK_STEPS; row += DOUBLE_LANES) {
            SimdInt rows[DOUBLE_LANES];
            TR_UNROLL
            for (size_t i = 0; i < DOUBLE_LANES; i++)
                rows[i] = simd_load(points + batch->active.ref_index[first + lane + i] + row / 2);
            transpose_doubles(rows);
            TR_UNROLL
            for (size_t i = 0; i < DOUBLE_LANES; i++)
                simd_store(&batch->ref_points[row + i][lane], rows[i]);
        }
}

TR_HOST_DEVICE void run_perturbed_block(OrbitBatch *restrict batch,
                                        const MandelbrotFrame *restrict frame, size_t first)
{
    OrbitArrays *orbits = &batch->active;
    load_reference_points(batch, frame->reference.points, first);
    int64_t step_counts[GROUP_SIZE] = {};
    double bla_thresholds[GROUP_SIZE];
    for (size_t i = 0; i < GROUP_SIZE; i++)
        bla_thresholds[i] =
            frame->reference.bla_thresholds[orbits->ref_index[first + i] / BLOCK_STEPS + 1];
    for (int64_t k = 0; k < BLOCK_STEPS; k++)
        for (size_t i = 0; i < GROUP_SIZE; i++) { /* vectorised, except for SSE2 */
            Orbit orbit = load_orbit(orbits, first + i);
            Complex ref_z = {batch->ref_points[2 * k][i], batch->ref_points[2 * k + 1][i]};
            Complex z = perturb_step(orbit.z, ref_z, orbit.c);
            bool is_active = perturb_can_step(orbit.z, ref_z) & (step_counts[i] == k);
            orbits->zx[first + i] = is_active ? z.x : orbit.z.x;
            orbits->zy[first + i] = is_active ? z.y : orbit.z.y;
            step_counts[i] = is_active ? k + 1 : step_counts[i];
        }
    for (size_t i = 0; i < GROUP_SIZE; i++) { /* vectorised */
        Orbit orbit = load_orbit(orbits, first + i);
        perturb_finish_block(frame, &orbit, (uint32_t)step_counts[i], bla_thresholds[i]);
        store_progress(orbits, first + i, &orbit);
        orbits->ref_index[first + i] = orbit.ref_index;
    }
}

/* Processes the stopped orbits of a group. All orbits after the group must be running. */
TR_HOST_DEVICE void retire_stopped_orbits(OrbitBatch *batch, const MandelbrotFrame *frame,
                                          uint32_t first, bool is_perturbed)
{
    OrbitArrays *active = &batch->active;
    uint64_t stopped = 0;
    for (uint32_t i = 0; i < GROUP_SIZE; i += SIMD_WIDTH)
        stopped |=
            (uint64_t)simd_cmp_ne(simd_load(&active->status[first + i]), simd_splat(ORBIT_RUNNING))
            << i;
    stopped &= (UINT64_C(1) << min_u32(batch->active_count - first, GROUP_SIZE)) - 1;
    while (stopped) {
        uint32_t bit = 63 - __builtin_clzll(stopped), i = first + bit;
        stopped ^= UINT64_C(1) << bit;
        Orbit orbit = load_orbit(active, i);
        while (is_perturbed && orbit.status == ORBIT_SLOW_PATH)
            perturb_run_slow_path(frame, &orbit);
        if (orbit.status == ORBIT_FINISHED) {
            store_orbit(&batch->finished, batch->finished_count, &orbit, is_perturbed);
            batch->finished.pixel[batch->finished_count++] = active->pixel[i];
            orbit = load_orbit(active, --batch->active_count);
            active->pixel[i] = active->pixel[batch->active_count];
        }
        store_orbit(active, i, &orbit, is_perturbed);
    }
}

TR_HOST_DEVICE void iterate_orbits(OrbitBatch *batch, const MandelbrotFrame *frame,
                                   bool is_perturbed)
{
    for (uint32_t block = 0; batch->active_count > 0; block++) {
        /* Padding lanes of the last group iterate too, so their indices must be valid. */
        if (is_perturbed)
            memset(&batch->active.ref_index[batch->active_count], 0, GROUP_SIZE * sizeof(uint32_t));
        for (uint32_t group = divide_ceil(batch->active_count, GROUP_SIZE); group-- > 0;) {
            uint32_t first = group * GROUP_SIZE;
            if (block > 0 && is_perturbed)
                run_perturbed_block(batch, frame, first);
            else if (block >= PERIOD_CHECK_START / BLOCK_STEPS)
                run_direct_block(&batch->active, first, frame->max_iterations, true);
            else if (block > 0)
                run_direct_block(&batch->active, first, frame->max_iterations, false);
            retire_stopped_orbits(batch, frame, first, is_perturbed);
        }
    }
}

static void shade_orbits(OrbitBatch *restrict batch, const MandelbrotFrame *frame, uint64_t *sums)
{
    OrbitArrays *finished = &batch->finished;
    for (size_t first = 0; first < batch->finished_count; first += GROUP_SIZE)
        for (int k = 0; k < MAX_FINAL_STEPS; k++)
            for (size_t i = first; i < first + GROUP_SIZE; i++) { /* vectorised, except for SSE2 */
                Orbit orbit = load_orbit(finished, i);
                orbit_final_step(&orbit);
                store_progress(finished, i, &orbit);
            }
    for (size_t i = 0; i < batch->finished_count; i++) {
        Orbit orbit = load_orbit(finished, i);
        accumulate_sample(frame, shade_orbit(frame, orbit.z, orbit.iteration), sums,
                          finished->pixel[i]);
    }
}

static void render_tile(void *scratch, const MandelbrotFrame *frame, const Tile *tile)
{
    OrbitBatch *batch = scratch;
    for (uint32_t first = 0; first < tile_count_samples(tile); first += BATCH_SIZE) {
        batch->active_count = min_u32(tile_count_samples(tile) - first, BATCH_SIZE);
        batch->finished_count = 0;
        if (frame->is_antialiased)
            init_orbits(batch, frame, tile, first, true);
        else
            init_orbits(batch, frame, tile, first, false);
        if (frame->is_perturbed)
            iterate_orbits(batch, frame, true);
        else
            iterate_orbits(batch, frame, false);
        shade_orbits(batch, frame, tile->sums);
    }
}

static void *create_scratch()
{
    OrbitBatch *batch = array_allocate(1, sizeof *batch);
    return batch ? memset(batch, 0, sizeof *batch) : nullptr;
}

const EscapeKernel FOR_THIS_ISA(ESCAPE_KERNEL) = {create_scratch, render_tile};
