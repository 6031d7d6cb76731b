/* The parameters of one frame. Zero fields take the scene's values. */
#pragma once

#include "core/view_params.h"
#include "render/grid.h"
#include "render/snapshot.h"

struct tracer_render;

/* Hooks for sharing a frame with other processes. A coordinator sets dispatch_tiles, which runs on
 * its own thread during each iteration. A worker sets plan_iteration, which returns false after the
 * last one. */
typedef struct RemoteTileHooks {
    void *context;
    void (*begin_frame)(void *context, struct tracer_render *job); /* optional; before `prepare` */
    void (*dispatch_tiles)(void *context, struct tracer_render *job);
    bool (*plan_iteration)(void *context, struct tracer_render *job);
} RemoteTileHooks;

typedef struct FrameParams {
    uint32_t number;
    Rectangle crop;
    double time_limit;             /* seconds of sampling, whatever the sample count */
    double noise_threshold;        /* for adaptive sampling; see error_estimator.h */
    const FrameSnapshot *snapshot; /* to resume from; read only while the job starts */
    const struct RemoteTileHooks *remote_hooks;
    const uint32_t
        *hash_seed; /* for render_get_scene_hash, or nullptr; read while the job starts */

    /* Only for scenes of shapes. */
    uint32_t width, height, samples;
    const struct SceneCamera *camera; /* resolved; read only while the job starts */
    uint32_t aov_mask;                /* one bit per Aov */
    bool denoise;
} FrameParams;
