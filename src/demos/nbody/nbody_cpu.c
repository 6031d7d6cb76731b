#include "demos/nbody/leapfrog.h"
#include "demos/nbody/nbody.h"
#include "demos/nbody/tree.h"
#include "util/memory.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { BODIES_PER_TASK = 8192 };

typedef struct CpuNbody {
    GravitySystem gravity;
    uint32_t count;
    ThreadPool *thread_pool;
    BodyState *bodies;
    PointMass *midpoints; /* of the next step */
    Acceleration *accelerations;
    atomic_bool has_diverged;
} CpuNbody;

static void close_nbody(void *state)
{
    CpuNbody *system = state;
    gravity_system_close(&system->gravity);
    free(system->bodies);
    free(system->midpoints);
    free(system->accelerations);
    free(system);
}

static bool init_nbody(CpuNbody *system, const SimulatorSetup *setup, Error *error)
{
    const SolverOptions solvers = {&DIRECT_ON_CPU, &TREE_ON_CPU, TREE_MIN_BODIES_CPU};
    uint32_t count = system->count = setup->simulation->count;
    system->thread_pool = setup->thread_pool;
    system->bodies = array_copy(setup->simulation->initial_bodies, count, sizeof(BodyState));
    system->midpoints = array_allocate(count, sizeof(PointMass));
    system->accelerations = array_allocate(count, sizeof(Acceleration));
    if (!system->bodies || !system->midpoints || !system->accelerations)
        return error_set_out_of_memory(error);
    if (!gravity_system_open(&system->gravity, setup, solvers, error))
        return false;
    for (uint32_t i = 0; i < count; i++)
        system->midpoints[i] =
            leapfrog_get_midpoint(&system->gravity.integrator, system->bodies[i]);
    return true;
}

static void *open_nbody(const SimulatorSetup *setup, Error *error)
{
    CpuNbody *system = calloc(1, sizeof *system);
    if (!system) {
        error_set_out_of_memory(error);
        return nullptr;
    }
    if (init_nbody(system, setup, error))
        return system;
    close_nbody(system);
    return nullptr;
}

static void step_bodies(void *context, size_t task)
{
    CpuNbody *system = context;
    uint32_t first = (uint32_t)task * BODIES_PER_TASK;
    for (uint32_t i = first; i < min_u32(first + BODIES_PER_TASK, system->count); i++)
        if (!leapfrog_step(&system->gravity.integrator, &system->bodies[i],
                           system->accelerations[i], &system->midpoints[i]))
            system->has_diverged = true;
}

static bool advance_nbody(void *state, uint32_t step_count, Error *error)
{
    CpuNbody *system = state;
    for (uint32_t step = 0; step < step_count && !system->has_diverged; step++) {
        if (!system->gravity.solver->compute(system->gravity.solver_state, system->midpoints,
                                             system->accelerations, false, nullptr, error))
            return false;
        thread_pool_run(system->thread_pool, divide_ceil(system->count, BODIES_PER_TASK),
                        step_bodies, system);
    }
    return !system->has_diverged || error_set_not_finite(error);
}

static bool export_bodies(void *state, BodyState *bodies, [[maybe_unused]] Error *error)
{
    const CpuNbody *system = state;
    memcpy(bodies, system->bodies, system->count * sizeof *bodies);
    return true;
}

static bool compute_potentials(void *state, const PointMass *points, Acceleration *accelerations,
                               Error *error)
{
    const GravitySystem *gravity = state;
    return gravity->solver->compute(gravity->solver_state, points, accelerations, true, nullptr,
                                    error);
}

static bool get_nbody_stats(void *state, double step_seconds, FrameStats *stats, Error *error)
{
    CpuNbody *system = state;
    return gravity_system_get_stats(&system->gravity, system->bodies, compute_potentials,
                                    &system->gravity, step_seconds, stats, error);
}

const SimulatorOps NBODY_ON_CPU = {open_nbody, close_nbody, advance_nbody, export_bodies,
                                   get_nbody_stats};
