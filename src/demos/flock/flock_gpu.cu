/* Flock simulation on the GPU. Launch overhead dominates the step of a small flock, so steps are
 * captured once as CUDA graphs. */
#include <cub/device/device_scan.cuh>

#include "demos/flock/search.cuh"

extern "C" {
#include "cuda/check.h"
#include "cuda/device_memory.h"
#include "demos/flock/flock.h"
}

enum { DEFAULT_THREADS = 256, MAX_THREADS = 1024, COPY_THREADS = 256, STEPS_PER_BATCH = 10 };

/* 0.25 s on an H200 if all pairs are neighbours, which avoids the display watchdog. */
static constexpr double MAX_PAIRS_PER_LAUNCH = 1e11;

typedef struct GpuFlock {
    FlockBuffers buffers;
    QuantizedPositions quantized;
    SteeringRules rules, initial_rules;
    bool has_started;
    uint32_t block_threads, boids_per_launch;
    void *memory;
    char *scratch;
    size_t scratch_bytes;
    cudaStream_t stream;
    cudaGraphExec_t step_graph, batch_graph;
} GpuFlock;

static __device__ uint32_t get_thread_index()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

template <bool is_scattered>
static __global__ void __launch_bounds__(MAX_THREADS)
    steer_boids(const FlockBuffers buffers, const QuantizedPositions quantized,
                const SteeringRules rules, SlotRange slots)
{
    const uint32_t slot = slots.first + get_thread_index();
    if (slot >= slots.end)
        return;
    const uint32_t index = get_boid_index(&buffers, is_scattered, slot);
    const BoidPosition entry = buffers.positions[index];
    const Boid self = {entry.position, load_vector(&buffers.velocities[index])};
    const NeighbourTotals totals = sum_neighbours<is_scattered>(buffers, quantized, rules, self);
    const Boid updated = boid_step(&rules, self, &totals);
    store_boid(&buffers, index, entry.id, updated, grid_get_cell(&buffers.grid, updated.position));
}

static __global__ void import_boids(const FlockBuffers buffers, const BodyState *start)
{
    if (get_thread_index() < buffers.count)
        import_boid(&buffers, get_thread_index(), start[get_thread_index()]);
}

static __global__ void scatter_boids(const FlockBuffers buffers, const QuantizedPositions quantized)
{
    if (get_thread_index() >= buffers.count)
        return;
    const uint32_t code =
        quantize_position(quantized, buffers.next_positions[get_thread_index()].position);
    const uint32_t slot = scatter_boid(&buffers, get_thread_index());
    if (buffers.search != SEARCH_SCATTERED)
        quantized.codes[slot] = code;
}

static __global__ void export_boids(const FlockBuffers buffers, BodyState *bodies)
{
    if (get_thread_index() < buffers.count)
        export_boid(&buffers, get_thread_index(), bodies);
}

static uint32_t get_copy_block_count(const GpuFlock *flock)
{
    return divide_ceil(flock->buffers.count, COPY_THREADS);
}

/* If `scratch` is nullptr, only sets `scratch_bytes`. */
static cudaError_t scan_cell_counts(GpuFlock *flock)
{
    const FlockBuffers &buffers = flock->buffers;
    return cub::DeviceScan::ExclusiveSum(flock->scratch, flock->scratch_bytes, buffers.cell_counts,
                                         buffers.cell_starts, buffers.grid.cell_count + 1,
                                         flock->stream);
}

static bool sort_flock(GpuFlock *flock, Error *error)
{
    if (!CUDA_OK(cudaGetLastError(), error) || !CUDA_OK(scan_cell_counts(flock), error))
        return false;
    scatter_boids<<<get_copy_block_count(flock), COPY_THREADS, 0, flock->stream>>>(
        flock->buffers, flock->quantized);
    return CUDA_OK(cudaGetLastError(), error);
}

static bool launch_step(GpuFlock *flock, const SteeringRules &rules, Error *error)
{
    const FlockBuffers &buffers = flock->buffers;
    const auto kernel = buffers.search == SEARCH_SCATTERED ? steer_boids<true> : steer_boids<false>;
    for (uint32_t first = 0; first < buffers.count; first += flock->boids_per_launch) {
        const uint32_t count = min_u32(flock->boids_per_launch, buffers.count - first);
        kernel<<<divide_ceil(count, flock->block_threads), flock->block_threads, 0,
                 flock->stream>>>(buffers, flock->quantized, rules,
                                  SlotRange{first, first + count});
    }
    return sort_flock(flock, error);
}

static bool capture_graph(GpuFlock *flock, uint32_t step_count, cudaGraphExec_t *graph_exec,
                          Error *error)
{
    if (!CUDA_OK(cudaStreamBeginCapture(flock->stream, cudaStreamCaptureModeThreadLocal), error))
        return false;
    bool ok = true;
    for (uint32_t step = 0; ok && step < step_count; step++)
        ok = launch_step(flock, flock->rules, error);
    cudaGraph_t graph = nullptr;
    const cudaError_t status = cudaStreamEndCapture(flock->stream, &graph);
    ok = ok && cuda_check_status(status, "cudaStreamEndCapture", error) &&
         CUDA_OK(cudaGraphInstantiateWithFlags(graph_exec, graph, 0), error);
    if (graph)
        cuda_clear_error(cudaGraphDestroy(graph));
    return ok;
}

/* Assumes that the boids are uniform within their initial bounding box. */
static uint32_t compute_launch_size(const Simulation *simulation, const FlockGrid *grid)
{
    Vec3 low = vec3_splat(TR_FAR), high = vec3_splat(-TR_FAR);
    for (uint32_t i = 0; i < simulation->count; i++) {
        low = vec3_min(low, simulation->initial_bodies[i].position);
        high = vec3_max(high, simulation->initial_bodies[i].position);
    }
    const Vec3 size =
        vec3_min(vec3_sub(high, low), vec3_splat(2.0f * simulation->flock.half_extent));
    const double search_width = 3.0 * grid->row_width,
                 search_length = 2.0 * grid->search_radius + 1.0 / grid->x_scale;
    const double candidates = simulation->count * fmin(search_length / size.x, 1.0) *
                              fmin(search_width / size.y, 1.0) * fmin(search_width / size.z, 1.0);
    return (uint32_t)fmin(ceil(MAX_PAIRS_PER_LAUNCH / candidates), simulation->count);
}

static bool allocate_buffers(GpuFlock *flock, Error *error)
{
    FlockBuffers &buffers = flock->buffers;
    if (!CUDA_OK(scan_cell_counts(flock), error))
        return false;
    const DeviceArray arrays[] = {
        DEVICE_RESERVE(buffers.positions, buffers.count),
        DEVICE_RESERVE(buffers.velocities, buffers.count),
        DEVICE_RESERVE(buffers.next_positions, buffers.count),
        DEVICE_RESERVE(buffers.next_velocities, buffers.count),
        DEVICE_RESERVE(buffers.next_cells, buffers.count),
        DEVICE_RESERVE(buffers.cell_counts, buffers.grid.cell_count + 1),
        DEVICE_RESERVE(buffers.cell_starts, buffers.grid.cell_count + 1),
        DEVICE_RESERVE(buffers.order, buffers.search == SEARCH_SCATTERED ? buffers.count : 0),
        DEVICE_RESERVE(flock->quantized.codes, buffers.count + CODES_PER_LOAD),
        DEVICE_RESERVE(flock->scratch, flock->scratch_bytes),
    };
    return device_allocate(&flock->memory, arrays, TR_COUNT_OF(arrays), error);
}

static bool upload_initial_state(GpuFlock *flock, const BodyState *start, Error *error)
{
    const FlockBuffers &buffers = flock->buffers;
    const uint32_t first_count = get_initial_first_count(&buffers);
    const DeviceArray copy = DEVICE_COPY(start, buffers.count);
    void *memory = nullptr;
    bool ok = device_allocate(&memory, &copy, 1, error) &&
              CUDA_OK(cudaMemset(buffers.cell_counts, 0,
                                 (buffers.grid.cell_count + 1) * sizeof(uint32_t)),
                      error) &&
              device_write(buffers.cell_counts, &first_count, sizeof first_count, error);
    if (ok)
        import_boids<<<get_copy_block_count(flock), COPY_THREADS, 0, flock->stream>>>(buffers,
                                                                                      start);
    ok = ok && sort_flock(flock, error) && CUDA_OK(cudaStreamSynchronize(flock->stream), error);
    device_free(memory);
    return ok;
}

static void close_flock(void *state)
{
    GpuFlock *flock = (GpuFlock *)state;
    if (flock->step_graph)
        cuda_clear_error(cudaGraphExecDestroy(flock->step_graph));
    if (flock->batch_graph)
        cuda_clear_error(cudaGraphExecDestroy(flock->batch_graph));
    if (flock->stream)
        cuda_clear_error(cudaStreamDestroy(flock->stream));
    device_free(flock->memory);
    free(flock);
}

static void *open_flock(const SimulatorSetup *setup, Error *error)
{
    const Simulation *simulation = setup->simulation;
    GpuFlock *flock = (GpuFlock *)calloc(1, sizeof *flock);
    if (!flock) {
        error_set_out_of_memory(error);
        return nullptr;
    }
    flock->buffers.grid = flock_grid_make(&simulation->flock, simulation->count);
    flock->buffers.search = simulation->flock.search;
    flock->buffers.count = simulation->count;
    flock->quantized.scale = QUANTIZED_RADIUS / flock->buffers.grid.search_radius;
    flock->quantized.max_coordinate = FIXED_POINT_RANGE / flock->quantized.scale;
    flock->rules = steering_make(&simulation->flock);
    flock->initial_rules = steering_make_initial(simulation);
    flock->block_threads = setup->block_threads ? setup->block_threads : DEFAULT_THREADS;
    flock->boids_per_launch = compute_launch_size(simulation, &flock->buffers.grid);
    if (CUDA_OK(cudaStreamCreateWithFlags(&flock->stream, cudaStreamNonBlocking), error) &&
        allocate_buffers(flock, error) &&
        upload_initial_state(flock, simulation->initial_bodies, error) &&
        capture_graph(flock, 1, &flock->step_graph, error) &&
        capture_graph(flock, STEPS_PER_BATCH, &flock->batch_graph, error))
        return flock;
    close_flock(flock);
    return nullptr;
}

static bool advance_flock(void *state, uint32_t step_count, Error *error)
{
    GpuFlock *flock = (GpuFlock *)state;
    if (step_count > 0 && !flock->has_started) {
        if (!launch_step(flock, flock->initial_rules, error))
            return false;
        flock->has_started = true;
        step_count--;
    }
    while (step_count > 0) {
        const bool is_batch = step_count >= STEPS_PER_BATCH;
        if (!CUDA_OK(
                cudaGraphLaunch(is_batch ? flock->batch_graph : flock->step_graph, flock->stream),
                error))
            return false;
        step_count -= is_batch ? STEPS_PER_BATCH : 1;
    }
    return CUDA_OK(cudaStreamSynchronize(flock->stream), error);
}

static bool export_bodies(void *state, BodyState *bodies, Error *error)
{
    const GpuFlock *flock = (const GpuFlock *)state;
    export_boids<<<get_copy_block_count(flock), COPY_THREADS, 0, flock->stream>>>(flock->buffers,
                                                                                  bodies);
    return CUDA_OK(cudaGetLastError(), error) &&
           CUDA_OK(cudaStreamSynchronize(flock->stream), error);
}

const SimulatorOps FLOCK_ON_GPU = {open_flock, close_flock, advance_flock, export_bodies, nullptr};
