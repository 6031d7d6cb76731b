/* Rendering on every device.
 *
 * A renderer owns the threads and the GPUs, and renders asynchronously. Jobs acquire each device in
 * start order, as the previous job releases it. */
#pragma once

#include "util/error.h"

#include "core/sampler.h"
#include "cuda/gpu.h"
#include "render/film.h"
#include "render/frame_params.h"
#include "render/frame_stats.h"
#include "scene/scene.h"
#include "util/thread_pool.h"

typedef enum RenderMode { MODE_CPU, MODE_CUDA, MODE_HYBRID } RenderMode;

enum { RENDER_MAX_BLOCK_THREADS = 1024 };

typedef struct RenderOptions {
    RenderMode mode;
    SamplerKind sampler;
    uint64_t seed;
    int thread_count;
    uint32_t tile_width, tile_height;
    uint32_t block_width, block_height;
    const char
        *instruction_set;   /* "baseline", "avx2" or "avx512"; nullptr for the best supported */
    bool preview;           /* start with low-sample passes; same final bytes */
    bool has_block_size;    /* if so, it overrides the simulations' tuned block size */
    double gpu_percent;     /* of the GPU's resident threads that a launch occupies */
    uint32_t gpu_registers; /* see GpuTuning */
    BvhBuilderKind gpu_bvh_builder;
    int gpus[MAX_GPUS], gpu_count;    /* CUDA device indices; none for all visible */
    int local_rank, local_rank_count; /* among processes that divide those GPUs */
} RenderOptions;

typedef struct RenderContextOptions {
    bool no_preview;    /* overrides the renderer's option */
    bool retain_bodies; /* for render_get_bodies */
    bool skip_images;   /* simulate only; the frames must not be read */

    /* A simulation resumes from these bodies at that frame. They must outlive the context. */
    const BodyState *resumed_bodies;
    uint32_t resumed_frame;
} RenderContextOptions;

typedef struct RenderReport {
    char device[256];   /* those used, as "AMD EPYC (avx512) + NVIDIA H100" */
    char warning[1024]; /* empty, or the reason that a GPU dropped out of a hybrid render */
    bool is_complete;   /* false if cancelled */
    uint64_t cpu_samples, gpu_samples; /* paths traced */
    double samples;                    /* mean per pixel, including resumed samples */
    uint64_t rays;
    uint64_t dropped_samples; /* not finite, so excluded from the image */
    double load_seconds;      /* reading a trajectory frame */
    double build_seconds;
    double render_seconds; /* first sample to merged film */
    double gpu_seconds;    /* during which a kernel was running */
    FrameStats stats;
} RenderReport;

typedef struct tracer_devices Renderer;
typedef struct RenderContext RenderContext;
typedef struct tracer_render RenderJob;

RenderOptions render_get_default_options();

/* Returns immediately: CUDA initialises in the background, so open the renderer before loading. */
Renderer *renderer_open(const RenderOptions *options, Error *error);

/* Accepts nullptr. */
void renderer_close(Renderer *renderer);

/* Call before denoising any frame. False if the denoiser is unavailable. */
bool renderer_open_denoiser(Renderer *renderer, Error *error);

const RenderOptions *renderer_get_options(const Renderer *renderer);

/* For loading and writing between renders. */
ThreadPool *renderer_get_thread_pool(Renderer *renderer);

/* Waits for CUDA to initialise. False, with the reason in `error`, if no GPU is usable. */
bool renderer_has_gpu(Renderer *renderer, Error *error);

/* Creates the state that all frames of a scene share. `scene` must be committed, have no other
 * context, and outlive this one, as must the context its jobs. nullptr on failure. Outside cpu mode
 * a simulation runs on the GPU if there is one, so opening it waits for CUDA. */
RenderContext *render_context_open(Renderer *renderer, Scene *scene,
                                   RenderContextOptions context_options, Error *error);
void render_context_close(RenderContext *context);

/* Starting a frame before the previous one ends keeps the devices busy. Each job seeks the scene to
 * its frame and commits it. An earlier frame restarts a simulation. nullptr on failure. */
RenderJob *render_context_start_job(RenderContext *context, FrameParams params, Error *error);

/* Continues a checkpoint fingerprint with the scene's last commit. Call while no job is running. */
uint32_t render_hash_scene(uint32_t hash, const Scene *scene);

/* A simulation's statistics over all its steps. Call while no job is running. */
bool render_context_get_stats(RenderContext *context, FrameStats *stats, Error *error);

/* Renders one frame in a context that the job owns. `scene` must outlive the job. */
RenderJob *render_start(Renderer *renderer, Scene *scene, FrameParams params, Error *error);

/* Waits until the job has sought the scene, whose last frame and warnings are then current. */
void render_wait_until_loaded(RenderJob *job);

/* render_hash_scene for the job's frame, if it had a hash_seed. Valid with render_get_snapshot. */
uint32_t render_get_scene_hash(const RenderJob *job);

/* These are documented in tracer.h, as tracer_render_wait and so on. Only render_free accepts
 * nullptr. */
bool render_wait(RenderJob *job, double seconds);
double render_get_progress(RenderJob *job);
void render_cancel(RenderJob *job);
void render_read_linear(RenderJob *job, float *rgb);
void render_read_srgb(RenderJob *job, uint8_t *pixels, int channels);
void render_free(RenderJob *job);

/* Waits for the job to end. False if it failed; cancellation is not a failure. */
bool render_finish(RenderJob *job, RenderReport *report, Error *error);

/* May be called while the job is running. */
void render_get_report(RenderJob *job, RenderReport *report);

Rectangle render_get_region(const RenderJob *job);
bool render_has_aov(const RenderJob *job, Aov aov);
bool render_has_transparency(const RenderJob *job);

void render_read_alpha(RenderJob *job, float *alpha);

/* Reads a requested AOV. A pixel is three floats; for depth one float, TR_FAR on a miss; for object
 * ids a uint32_t. */
void render_read_aov(RenderJob *job, Aov aov, void *values);

/* Mean samples per pixel so far. `cell_counts` is nullptr, or has an element for each grid cell. */
double render_count_samples(RenderJob *job, CellCounts *cell_counts);
const TileGrid *render_get_grid(const RenderJob *job);

/* Requests a pause and waits up to `seconds`; true once the job is paused or has ended.
 * render_get_snapshot then returns pointers into the job, valid until render_resume, unless the job
 * failed or never started. */
bool render_pause(RenderJob *job, double seconds);
bool render_get_snapshot(RenderJob *job, FrameSnapshot *snapshot);
void render_resume(RenderJob *job);

/* With `retain_bodies`, after a complete job: the simulation's bodies, in their initial order. */
const BodyState *render_get_bodies(RenderJob *job);
