/* Flock simulation as parallel loops on the thread pool. */
#include "demos/flock/flock.h"

#include "demos/flock/steer_kernel.h"
#include "util/memory.h"

#include <stdlib.h>

/* Large enough to amortise waking a thread. */
enum { STEER_CHUNK_SIZE = 512, COPY_CHUNK_SIZE = 8192, SCAN_CHUNK_SIZE = 32768 };

static const SteerKernel *const KERNELS[] = {ISA_ADDRESSES(STEER_KERNEL)};

typedef struct CpuFlock {
    FlockBuffers buffers;
    SteeringRules rules;
    const Simulation *simulation;
    ThreadPool *thread_pool;
    const SteerKernel *kernel;
    uint32_t *task_starts; /* the first slot of each task's cells */
    BodyState *exported;
} CpuFlock;

static SlotRange get_chunk(size_t task, uint32_t size, uint32_t count)
{
    uint32_t first = (uint32_t)task * size;
    return (SlotRange){first, first + min_u32(size, count - first)};
}

static uint32_t get_scan_length(const CpuFlock *flock)
{
    return flock->buffers.grid.cell_count + 1;
}

static void reduce_cell_counts(void *context, size_t task)
{
    CpuFlock *flock = context;
    SlotRange cells = get_chunk(task, SCAN_CHUNK_SIZE, get_scan_length(flock));
    uint32_t total = 0;
    for (size_t cell = cells.first; cell < cells.end; cell++)
        total += flock->buffers.cell_counts[cell];
    flock->task_starts[task] = total;
}

static void scan_exclusive(const uint32_t *counts, uint32_t *starts, SlotRange items,
                           uint32_t start)
{
    for (size_t i = items.first; i < items.end; i++) {
        uint32_t count = counts[i];
        starts[i] = start;
        start += count;
    }
}

static void scan_cell_counts(void *context, size_t task)
{
    const CpuFlock *flock = context;
    scan_exclusive(flock->buffers.cell_counts, flock->buffers.cell_starts,
                   get_chunk(task, SCAN_CHUNK_SIZE, get_scan_length(flock)),
                   flock->task_starts[task]);
}

static void scatter_boids(void *context, size_t task)
{
    const FlockBuffers buffers = ((const CpuFlock *)context)->buffers;
    SlotRange boids = get_chunk(task, COPY_CHUNK_SIZE, buffers.count);
    for (uint32_t i = boids.first; i < boids.end; i++)
        scatter_boid(&buffers, i);
}

static void sort_flock(CpuFlock *flock)
{
    uint32_t task_count = divide_ceil(get_scan_length(flock), SCAN_CHUNK_SIZE);
    thread_pool_run(flock->thread_pool, task_count, reduce_cell_counts, flock);
    scan_exclusive(flock->task_starts, flock->task_starts, (SlotRange){0, task_count}, 0);
    thread_pool_run(flock->thread_pool, task_count, scan_cell_counts, flock);
    thread_pool_run(flock->thread_pool, divide_ceil(flock->buffers.count, COPY_CHUNK_SIZE),
                    scatter_boids, flock);
}

static void steer_boids(void *context, size_t task)
{
    const CpuFlock *flock = context;
    unsigned saved_mode = isa_flush_denormals();
    flock->kernel->steer(&flock->buffers, &flock->rules,
                         get_chunk(task, STEER_CHUNK_SIZE, flock->buffers.count));
    isa_restore_denormals(saved_mode);
}

static void close_flock(void *state)
{
    CpuFlock *flock = state;
    free(flock->buffers.positions);
    free(flock->buffers.next_positions);
    free(flock->buffers.velocities);
    free(flock->buffers.next_velocities);
    free(flock->buffers.next_cells);
    free(flock->buffers.cell_counts);
    free(flock->buffers.cell_starts);
    free(flock->buffers.order);
    free(flock->task_starts);
    free(flock);
}

static bool allocate_buffers(CpuFlock *flock)
{
    FlockBuffers *buffers = &flock->buffers;
    uint32_t scan_length = get_scan_length(flock);
    buffers->positions = array_allocate(buffers->count, sizeof *buffers->positions);
    buffers->next_positions = array_allocate(buffers->count, sizeof *buffers->positions);
    buffers->velocities = array_allocate(buffers->count, sizeof *buffers->velocities);
    buffers->next_velocities = array_allocate(buffers->count, sizeof *buffers->velocities);
    buffers->next_cells = array_allocate(buffers->count, sizeof(uint32_t));
    buffers->cell_counts = array_allocate(scan_length, sizeof(uint32_t));
    buffers->cell_starts = array_allocate(scan_length, sizeof(uint32_t));
    buffers->order = array_allocate(buffers->count, sizeof(uint32_t));
    flock->task_starts =
        array_allocate(divide_ceil(scan_length, SCAN_CHUNK_SIZE), sizeof(uint32_t));
    return buffers->positions && buffers->next_positions && buffers->velocities &&
           buffers->next_velocities && buffers->next_cells && buffers->cell_counts &&
           buffers->cell_starts && buffers->order && flock->task_starts;
}

static void *open_flock(const SimulatorSetup *setup, Error *error)
{
    const Simulation *simulation = setup->simulation;
    CpuFlock *flock = malloc(sizeof *flock);
    if (!flock) {
        error_set_out_of_memory(error);
        return nullptr;
    }
    *flock = (CpuFlock){.buffers = {.grid = flock_grid_make(&simulation->flock, simulation->count),
                                    .search = simulation->flock.search,
                                    .count = simulation->count},
                        .rules = steering_make_initial(simulation),
                        .simulation = simulation,
                        .thread_pool = setup->thread_pool,
                        .kernel = KERNELS[setup->isa]};
    if (!allocate_buffers(flock)) {
        close_flock(flock);
        error_set_out_of_memory(error);
        return nullptr;
    }
    memset(flock->buffers.cell_counts, 0, get_scan_length(flock) * sizeof(uint32_t));
    flock->buffers.cell_counts[0] = get_initial_first_count(&flock->buffers);
    flock->kernel->import_boids(&flock->buffers, simulation->initial_bodies);
    sort_flock(flock);
    return flock;
}

static bool advance_flock(void *state, uint32_t step_count, [[maybe_unused]] Error *error)
{
    CpuFlock *flock = state;
    for (uint32_t step = 0; step < step_count; step++) {
        thread_pool_run(flock->thread_pool, divide_ceil(flock->buffers.count, STEER_CHUNK_SIZE),
                        steer_boids, flock);
        sort_flock(flock);
        flock->rules = steering_make(&flock->simulation->flock);
    }
    return true;
}

static void export_boids(void *context, size_t task)
{
    const CpuFlock *flock = context;
    SlotRange boids = get_chunk(task, COPY_CHUNK_SIZE, flock->buffers.count);
    for (uint32_t i = boids.first; i < boids.end; i++)
        export_boid(&flock->buffers, i, flock->exported);
}

static bool export_bodies(void *state, BodyState *bodies, [[maybe_unused]] Error *error)
{
    CpuFlock *flock = state;
    flock->exported = bodies;
    thread_pool_run(flock->thread_pool, divide_ceil(flock->buffers.count, COPY_CHUNK_SIZE),
                    export_boids, flock);
    return true;
}

const SimulatorOps FLOCK_ON_CPU = {open_flock, close_flock, advance_flock, export_bodies, nullptr};
