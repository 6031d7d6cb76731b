/* Direct summation on the CPU: one task per chunk pair of the ring. */
#include "demos/nbody/direct_kernel.h"
#include "demos/nbody/forces.h"
#include "demos/nbody/ring.h"
#include "util/memory.h"

#include <stdlib.h>

enum { MAX_SUMS = 1 << 18 };

typedef struct Interaction {
    ChunkAccelerations action, reaction;
} Interaction;

typedef struct DirectSolver {
    uint32_t count, chunk_count, distances_per_pass;
    float softening_squared;
    ThreadPool *thread_pool;
    ChunkPairKernel *kernel;
    ChunkPoints *points;
    Interaction *interactions; /* of one pass, indexed by [distance][target] */

    /* The current pass. */
    uint32_t first_distance, distance_count;
    bool with_potentials;
    Acceleration *accelerations;
} DirectSolver;

static void close_direct(void *state)
{
    DirectSolver *solver = state;
    free(solver->points);
    free(solver->interactions);
    free(solver);
}

static void *open_direct(uint32_t count, const GravityRules *rules, const SimulatorSetup *setup,
                         Error *error)
{
    static ChunkPairKernel *const KERNELS[] = {ISA_ADDRESSES(compute_chunk_pair)};
    uint32_t chunk_count = divide_ceil(count, CHUNK_SIZE);
    uint32_t distance_count = ring_distances_per_pass(chunk_count, CHUNK_SIZE, MAX_SUMS);
    DirectSolver *solver = malloc(sizeof *solver);
    if (solver) {
        *solver = (DirectSolver){.count = count,
                                 .chunk_count = chunk_count,
                                 .distances_per_pass = distance_count,
                                 .softening_squared = pair_softening_squared(rules),
                                 .thread_pool = setup->thread_pool,
                                 .kernel = KERNELS[setup->isa],
                                 .points = array_allocate(chunk_count, sizeof(ChunkPoints)),
                                 .interactions = array_allocate(
                                     (size_t)chunk_count * distance_count, sizeof(Interaction))};
        if (solver->points && solver->interactions)
            return solver;
        close_direct(solver);
    }
    error_set_out_of_memory(error);
    return nullptr;
}

static uint32_t get_chunk_size(const DirectSolver *solver, size_t chunk)
{
    return min_u32(solver->count - (uint32_t)chunk * CHUNK_SIZE, CHUNK_SIZE);
}

static void fill_chunk(ChunkPoints *chunk, const PointMass *points, uint32_t count)
{
    chunk->count = divide_ceil(count, CHUNK_ALIGNMENT) * CHUNK_ALIGNMENT;
    for (uint32_t i = 0; i < chunk->count; i++) {
        PointMass point = i < count ? points[i] : (PointMass){};
        chunk->x[i] = point.position.x;
        chunk->y[i] = point.position.y;
        chunk->z[i] = point.position.z;
        chunk->mass[i] = point.mass;
    }
}

static void compute_interaction(void *context, size_t index)
{
    const DirectSolver *solver = context;
    uint32_t target = (uint32_t)index % solver->chunk_count;
    uint32_t distance = solver->first_distance + (uint32_t)index / solver->chunk_count;
    if (!ring_has_action(solver->chunk_count, target, distance))
        return;
    unsigned saved_mode = isa_flush_denormals();
    solver->kernel(&solver->points[target],
                   &solver->points[ring_get_source(solver->chunk_count, target, distance)],
                   solver->softening_squared, solver->with_potentials,
                   &solver->interactions[index].action, &solver->interactions[index].reaction);
    isa_restore_denormals(saved_mode);
}

static void add_accelerations(Acceleration *restrict totals,
                              const ChunkAccelerations *restrict partial, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        totals[i].vector =
            vec3_add(totals[i].vector, vec3_make(partial->x[i], partial->y[i], partial->z[i]));
        totals[i].potential += partial->potential[i];
    }
}

static void reduce_chunk(void *context, size_t chunk)
{
    const DirectSolver *solver = context;
    Acceleration *totals = solver->accelerations + chunk * CHUNK_SIZE;
    uint32_t count = get_chunk_size(solver, chunk);
    for (uint32_t d = 0; d < solver->distance_count; d++) {
        const Interaction *interactions = solver->interactions + (size_t)d * solver->chunk_count;
        uint32_t distance = solver->first_distance + d;
        uint32_t target =
            ring_get_source(solver->chunk_count, (uint32_t)chunk, solver->chunk_count - distance);
        if (ring_has_action(solver->chunk_count, (uint32_t)chunk, distance))
            add_accelerations(totals, &interactions[chunk].action, count);
        if (ring_has_reaction(solver->chunk_count, (uint32_t)chunk, distance))
            add_accelerations(totals, &interactions[target].reaction, count);
    }
}

static bool compute_direct(void *state, const PointMass *points, Acceleration *accelerations,
                           bool with_potentials, struct CUstream_st *stream, Error *error)
{
    (void)stream, (void)error;
    DirectSolver *solver = state;
    solver->with_potentials = with_potentials;
    solver->accelerations = accelerations;
    memset(accelerations, 0, solver->count * sizeof *accelerations);
    for (size_t chunk = 0; chunk < solver->chunk_count; chunk++)
        fill_chunk(&solver->points[chunk], points + chunk * CHUNK_SIZE,
                   get_chunk_size(solver, chunk));
    uint32_t end = ring_distance_count(solver->chunk_count);
    for (solver->first_distance = 0; solver->first_distance < end;
         solver->first_distance += solver->distance_count) {
        solver->distance_count = min_u32(solver->distances_per_pass, end - solver->first_distance);
        thread_pool_run(solver->thread_pool, (size_t)solver->distance_count * solver->chunk_count,
                        compute_interaction, solver);
        thread_pool_run(solver->thread_pool, solver->chunk_count, reduce_chunk, solver);
    }
    return true;
}

const ForceSolver DIRECT_ON_CPU = {open_direct, close_direct, compute_direct};
