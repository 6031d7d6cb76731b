/* Internal state of a render job, shared by the threads that work on it. */
#pragma once

#include "render/denoiser.h"
#include "render/error_estimator.h"
#include "render/render.h"
#include "render/tile_queue.h"
#include "render/workload.h"

typedef enum GpuStatus {
    GPU_NOT_STARTED,
    GPU_STARTING,
    GPU_READY,
    GPU_ABSENT,
    GPU_FAILED
} GpuStatus;

/* Stages that jobs acquire in start order. Every job releases every stage; release is
 * idempotent. */
typedef enum JobStage { STAGE_PREPARE, STAGE_CPU, STAGE_GPU, STAGE_END, STAGE_COUNT } JobStage;

/* One job can occupy the GPU while the previous job's results are still being downloaded. */
enum { MAX_CONCURRENT_JOBS = 2 };

typedef struct GpuSlot {
    int device;
    Gpu *pipelines[MAX_CONCURRENT_JOBS]; /* opened lazily */
    atomic_bool is_busy[MAX_CONCURRENT_JOBS], has_failed;
} GpuSlot;

struct tracer_devices {
    RenderOptions options;
    Isa isa;
    ThreadPool *thread_pool;
    Denoiser *denoiser; /* or nullptr */

    /* These also guard the renderer's jobs. */
    pthread_mutex_t lock;
    pthread_cond_t changed;

    uint64_t started_job_count, stage_release_counts[STAGE_COUNT];

    GpuStatus gpu_status;
    double gpu_start_time;
    bool has_gpu_init_thread, is_closing;
    pthread_t gpu_init_thread;
    GpuSlot gpus[MAX_GPUS]; /* simulations run on the first */
    uint32_t gpu_count;
    char gpu_name[160];
    Error gpu_error;
    _Atomic(const WorkloadOps *)
        gpu_only_workload; /* a workload for which the CPU was too slow to contribute */
};

/* Waits for `changed` with the lock held. Returns false once the monotonic deadline has passed. */
bool renderer_wait_for_change(Renderer *renderer, double deadline_seconds);

struct RenderContext {
    Renderer *renderer;
    const WorkloadOps *ops;
    void *workload_state;
    Scene *scene;
    bool simulates_on_gpu, preview;
};

struct tracer_render {
    Scene *scene;
    uint32_t scene_hash;
    Renderer *renderer;
    const WorkloadOps *ops;
    void *frame_state;
    FrameParams params;
    FilmLayout layout;
    RenderMode mode;
    bool simulates_on_gpu, preview;
    bool is_prepared, cpu_is_prepared, gpu_is_prepared, gpu_is_unusable;
    RenderContext *owned_context; /* or nullptr */
    uint64_t job_index;
    atomic_bool cancelled, discarded;
    pthread_t thread;

    Film film, aov_films[AOV_COUNT], denoised_film;
    Film *target_film;           /* receives merged tiles */
    _Atomic(Film *) output_film; /* `film`, until it has been denoised */
    TileQueue queue;
    ErrorEstimator estimator;
    void **scratch; /* per CPU thread; reused across iterations */
    double iteration_start_time, iteration_start_samples;
    _Atomic double future_samples;   /* estimate, after this iteration */
    _Atomic double expected_samples; /* in the final image; 0 before its first iteration */

    /* Samples per second, as last measured; 0 until then. */
    _Atomic double cpu_thread_rate, remote_rate;
    struct {
        _Atomic double rate;
        bool has_scene, is_unusable;
    } gpus[MAX_GPUS];

    atomic_bool is_gpu_only;
    atomic_bool gpu_is_starting; /* and is expected to join */
    atomic_int cpu_thread_count; /* currently tracing */

    /* Guarded by the renderer's lock. */
    RenderReport report;
    double first_sample_time;
    bool is_loaded, ended, failed, pause_requested, is_paused;
    Error error;
};

void job_acquire_stage(RenderJob *job, JobStage stage);
void job_release_stage(RenderJob *job, JobStage stage);

/* Releases a device to the next job if this job has no more tiles for it. */
void job_release_stage_if_drained(RenderJob *job, JobStage stage);

/* Cancels the job. Only the first error is reported. */
void job_set_error(RenderJob *job, const Error *error);

/* Wakes every thread that waits on the renderer's condition variable. */
void job_notify_all(RenderJob *job);

/* Call between iterations. */
void job_pause_if_requested(RenderJob *job);

void job_set_ended(RenderJob *job, bool is_complete);

/* A device is about to trace its first sample, after `build_seconds` of preparation. */
void job_begin_sampling(RenderJob *job, double build_seconds);

/* Merges a finished tile. `gpu_seconds` is negative for a CPU tile. */
void job_merge_tile(RenderJob *job, const Tile *tile, TileStats counts, double gpu_seconds);

static inline uint32_t job_get_gpu_count(const RenderJob *job)
{
    return job->layout.gpu_only ? 1 : job->renderer->gpu_count;
}

/* A snapshot section that the workload stores outside the film; empty if it has none. */
ByteRange job_get_workload_section(RenderJob *job, SnapshotSection section);

/* Whether the CPU would contribute less than it costs by slowing the GPU submission threads. */
bool job_is_gpu_only(RenderJob *job);

/* Time until the queue is empty, at the measured rates. Devices take smaller tiles as this falls,
 * so that all finish together. */
double job_estimate_iteration_seconds(RenderJob *job);

/* The same, including future iterations. */
double job_estimate_remaining_seconds(RenderJob *job);
