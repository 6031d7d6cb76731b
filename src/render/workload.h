/* The interface between the renderer and a workload (path tracing or a fractal), which lets the
 * workload's tiles be scheduled across devices.
 *
 * `workload_state` belongs to a whole sequence and `frame` to one of its frames. Frames are opened,
 * prepared and passed to each device in order, but the next may begin while one is still finishing,
 * and a frame's CPU and GPU functions run concurrently. Optional members may be nullptr, as are the
 * gpu_ ones in a build without CUDA. */
#pragma once

#include "core/sampler.h"
#include "cpu/isa.h"
#include "cuda/gpu.h"
#include "render/film.h"
#include "render/frame_params.h"
#include "render/frame_stats.h"
#include "scene/scene.h"

#include <stdatomic.h>

typedef struct WorkloadSetup {
    Scene *scene; /* committed; outlives the sequence */
    SamplerKind sampler;
    uint64_t seed;
    Isa isa;
    bool preview; /* the image will be read during rendering */
    ThreadPool *thread_pool;
    GpuTuning tuning;

    /* For a simulation, whose state is on one device throughout. */
    bool simulate_on_gpu, cpu_may_trace, keep_bodies, skip_rendering;
    const BodyState *resumed_bodies; /* or nullptr */
    uint32_t resumed_frame;
} WorkloadSetup;

/* The domain that is divided into tiles. It need not be the image: with no channels the film stays
 * empty, and the workload stores the results itself. */
typedef struct FilmLayout {
    Rectangle area;
    uint32_t samples, channel_count;
    uint32_t max_gpu_tile_pixels;     /* per launch */
    _Atomic float fixed_point_scale;  /* of the first three channels; `prepare` may change it */
    uint32_t tile_samples_per_sample; /* if tile and scene samples differ */
    uint32_t cell_halvings;           /* of the tile size, for unusually expensive pixels */
    bool has_transparency;            /* as a fourth channel */
    bool gpu_only;                    /* even in a hybrid render */
    bool depends_on_previous_frame;   /* `prepare` waits for that frame to end */
} FilmLayout;

typedef struct WorkloadOps {
    bool has_scalar_samples; /* at one sample per pixel, the film has a single channel */

    /* Continues a checkpoint fingerprint with all that a sample of the scene depends on. */
    uint32_t (*hash_scene)(uint32_t hash, const Scene *scene);

    /* These four are fast; open and open_frame return nullptr on failure. The size, crop and
     * samples in `params` are set, and `layout` outlives the frame. */
    void *(*open)(const WorkloadSetup *setup, Error *error);
    void (*close)(void *workload_state);
    void *(*open_frame)(void *workload_state, const FrameParams *params, FilmLayout *layout,
                        Error *error);
    void (*close_frame)(void *frame);

    /* Optional: slow work that all devices need. Both may return true early once `cancelled`.
     * `load` comes first, and overlaps the previous frame whatever the layout says. */
    bool (*load)(void *frame, const atomic_bool *cancelled, Error *error);
    bool (*prepare)(void *frame, const atomic_bool *cancelled, Error *error);

    /* Optional, as a pair. Tiles render the AOV last selected, which has three channels. */
    void (*select_aov)(void *frame, Aov aov);
    void (*read_aov)(void *frame, Aov aov, Film *film, void *values);

    /* CPU; only cpu_render is required. cpu_open_thread returns nullptr if out of memory. */
    bool (*cpu_prepare)(void *frame, Error *error);
    void *(*cpu_open_thread)(void *frame);
    TileStats (*cpu_render)(void *frame, void *scratch, const Tile *tile); /* sums start at 0 */
    void (*cpu_close_thread)(void *frame, void *scratch);

    /* GPU; only gpu_launch is required. gpu_prepare runs during CUDA initialisation, which leaves
     * `thread_pool` idle for about `idle_seconds`, and must not call CUDA. The others run on one
     * thread per GPU. For results that accumulate on the GPU, gpu_commit merges all of them or
     * none, while no tile is in flight. */
    bool (*gpu_prepare)(void *frame, ThreadPool *thread_pool, double idle_seconds, Error *error);
    bool (*gpu_upload)(void *frame, uint32_t gpu_index, uint32_t gpu_count, Error *error);
    bool (*gpu_launch)(void *frame, const GpuLaunch *launch, Error *error);
    bool (*gpu_commit)(void *frame, uint32_t gpu_index, Error *error);

    /* The current image, at any time after open_frame; see render_read_linear. */
    void (*read_linear)(void *frame, Film *film, float *rgb);
    void (*read_srgb)(void *frame, Film *film, uint8_t *pixels, int channel_count);

    /* Called after the frame ends. `totals` sums cpu_render's results and the kernel's counters. */
    void (*get_frame_stats)(void *frame, Film *film, TileStats totals, double render_seconds,
                            FrameStats *stats);

    /* Optional: points `snapshot` at the frame's state outside the film, with no tile in flight. */
    void (*get_snapshot_sections)(void *frame, FrameSnapshot *snapshot);

    /* Optional: adds a range of another process's SNAPSHOT_COUNTERS, at any time. */
    void (*add_counters)(void *frame, size_t first, size_t count, const uint64_t *counters);

} WorkloadOps;
