extern "C" {
#include "cuda/check.h"
#include "cuda/device_memory.h"
#include "demos/nbody/leapfrog.h"
#include "demos/nbody/nbody.h"
#include "demos/nbody/tree.h"
#include "util/memory.h"
}

#include <stdlib.h>

enum { THREADS = 128 };

/* Every pointer is a device pointer. */
struct DeviceBodies {
    uint32_t count;
    BodyState *bodies;
    PointMass *points;
    Acceleration *accelerations;
    uint32_t *has_diverged;
};

struct GpuNbody {
    GravitySystem gravity;
    DeviceBodies buffers;
    bool has_midpoints; /* whether `points` holds the next step's midpoints */
    cudaStream_t stream;
    void *memory;
};

static __global__ void compute_midpoints(const Leapfrog integrator, const DeviceBodies buffers)
{
    uint32_t i = blockIdx.x * THREADS + threadIdx.x;
    if (i < buffers.count)
        buffers.points[i] = leapfrog_get_midpoint(&integrator, buffers.bodies[i]);
}

static __global__ void step_bodies(const Leapfrog integrator, const DeviceBodies buffers)
{
    uint32_t i = blockIdx.x * THREADS + threadIdx.x;
    if (i < buffers.count && !leapfrog_step(&integrator, &buffers.bodies[i],
                                            buffers.accelerations[i], &buffers.points[i]))
        *buffers.has_diverged = 1;
}

static void close_nbody(void *state)
{
    GpuNbody *system = (GpuNbody *)state;
    gravity_system_close(&system->gravity);
    if (system->stream)
        cuda_clear_error(cudaStreamDestroy(system->stream));
    device_free(system->memory);
    free(system);
}

static void *open_nbody(const SimulatorSetup *setup, Error *error)
{
    GpuNbody *system = (GpuNbody *)calloc(1, sizeof *system);
    if (!system) {
        error_set_out_of_memory(error);
        return nullptr;
    }
    uint32_t zero = 0;
    DeviceBodies &buffers = system->buffers;
    buffers = {setup->simulation->count, setup->simulation->initial_bodies, nullptr, nullptr,
               &zero};
    const DeviceArray arrays[] = {
        DEVICE_COPY(buffers.bodies, buffers.count), DEVICE_RESERVE(buffers.points, buffers.count),
        DEVICE_RESERVE(buffers.accelerations, buffers.count), DEVICE_COPY(buffers.has_diverged, 1)};
    if (device_allocate(&system->memory, arrays, TR_COUNT_OF(arrays), error) &&
        CUDA_OK(cudaStreamCreateWithFlags(&system->stream, cudaStreamNonBlocking), error) &&
        gravity_system_open(&system->gravity, setup,
                            {&DIRECT_ON_GPU, &TREE_ON_GPU, TREE_MIN_BODIES_GPU}, error))
        return system;
    close_nbody(system);
    return nullptr;
}

/* Blocks until the stream's earlier work and the copy have completed. */
static bool copy_and_synchronize(const GpuNbody *system, void *dst, const void *src, size_t bytes,
                                 Error *error)
{
    return CUDA_OK(cudaMemcpyAsync(dst, src, bytes, cudaMemcpyDefault, system->stream), error) &&
           CUDA_OK(cudaStreamSynchronize(system->stream), error);
}

static bool enqueue_solver(const GpuNbody *system, bool with_potentials, Error *error)
{
    return system->gravity.solver->compute(system->gravity.solver_state, system->buffers.points,
                                           system->buffers.accelerations, with_potentials,
                                           system->stream, error);
}

static bool advance_nbody(void *state, uint32_t step_count, Error *error)
{
    GpuNbody *system = (GpuNbody *)state;
    const DeviceBodies &buffers = system->buffers;
    uint32_t block_count = divide_ceil(buffers.count, THREADS), has_diverged = 0;
    if (!system->has_midpoints)
        compute_midpoints<<<block_count, THREADS, 0, system->stream>>>(system->gravity.integrator,
                                                                       buffers);
    system->has_midpoints = true;
    for (uint32_t step = 0; step < step_count; step++) {
        if (!CUDA_OK(cudaGetLastError(), error) || !enqueue_solver(system, false, error))
            return false;
        step_bodies<<<block_count, THREADS, 0, system->stream>>>(system->gravity.integrator,
                                                                 buffers);
    }
    return CUDA_OK(cudaGetLastError(), error) &&
           copy_and_synchronize(system, &has_diverged, buffers.has_diverged, sizeof has_diverged,
                                error) &&
           (!has_diverged || error_set_not_finite(error));
}

static bool export_bodies(void *state, BodyState *bodies, Error *error)
{
    const GpuNbody *system = (const GpuNbody *)state;
    const DeviceBodies &buffers = system->buffers;
    return copy_and_synchronize(system, bodies, buffers.bodies, buffers.count * sizeof *bodies,
                                error);
}

static bool compute_potentials(void *state, const PointMass *points, Acceleration *accelerations,
                               Error *error)
{
    GpuNbody *system = (GpuNbody *)state;
    const DeviceBodies &buffers = system->buffers;
    system->has_midpoints = false;
    return copy_and_synchronize(system, buffers.points, points, buffers.count * sizeof *points,
                                error) &&
           enqueue_solver(system, true, error) &&
           copy_and_synchronize(system, accelerations, buffers.accelerations,
                                buffers.count * sizeof *accelerations, error);
}

static bool get_nbody_stats(void *state, double step_seconds, FrameStats *stats, Error *error)
{
    const GpuNbody *system = (const GpuNbody *)state;
    BodyState *bodies = (BodyState *)array_allocate(system->buffers.count, sizeof *bodies);
    bool ok = bodies ? export_bodies(state, bodies, error) &&
                           gravity_system_get_stats(&system->gravity, bodies, compute_potentials,
                                                    state, step_seconds, stats, error)
                     : error_set_out_of_memory(error);
    free(bodies);
    return ok;
}

const SimulatorOps NBODY_ON_GPU = {open_nbody, close_nbody, advance_nbody, export_bodies,
                                   get_nbody_stats};
