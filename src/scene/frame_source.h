/* Whatever changes a scene's shapes from frame to frame: a trajectory or a simulation. */
#pragma once

#include "core/flat_scene.h"
#include "util/error.h"

#include <stdatomic.h>

struct Scene;
struct WorkloadSetup;
struct FrameStats;

typedef struct FrameRequest {
    uint32_t frame;
    const atomic_bool *cancelled; /* once set, a seek may succeed short of `frame`; or nullptr */
    bool needs_host_bodies, needs_device_bodies;
    bool count_frames; /* makes last_frame exact */
} FrameRequest;

typedef struct FrameSource FrameSource;

/* Only seek and free are required. */
typedef struct FrameSourceOps {
    /* Bracket the use of the scene by one render context, which supplies the devices. */
    void (*start)(FrameSource *source, const struct WorkloadSetup *setup);
    void (*stop)(FrameSource *source);

    /* Edits the scene, or sets its bodies' states, to show request->frame. */
    bool (*seek)(FrameSource *source, struct Scene *scene, const FrameRequest *request,
                 Error *error);

    /* Statistics over all frames so far. */
    bool (*get_stats)(FrameSource *source, struct FrameStats *stats, Error *error);

    /* Continues `hash` with what determines later frames but is not in the first one. */
    uint32_t (*hash)(const FrameSource *source, const FlatScene *scene, uint32_t hash);
    void (*free)(FrameSource *source);
} FrameSourceOps;

/* The first member of each implementation. */
struct FrameSource {
    const FrameSourceOps *ops;
    FrameSource *next;
    uint32_t
        last_frame; /* may be an estimate, which exceeds the current frame unless that is last */
};
