/* The interface between the frame pipeline and whatever renders its frames. */
#pragma once

#include "sequence/frame_sequence.h"

/* The pipeline frees the job, the storage and the bodies. */
typedef struct Frame {
    uint32_t number;
    bool is_cancelled;
    RenderJob *job; /* nullptr if another process renders the frame */

    /* Without a job: */
    FrameSnapshot snapshot;         /* no samples; any bodies that a dump or checkpoint needs */
    ByteRange encoded[MAX_OUTPUTS]; /* as from image_outputs_encode, within `storage` */
    void *storage;
} Frame;

/* Frames are started and finished in order. */
typedef struct FrameExecutor {
    void *context;
    uint32_t max_in_flight;
    bool (*open)(void *context, Error *error); /* once any checkpoint has been read */
    bool (*is_busy)(void *context);            /* optional: no frame can start yet */
    bool (*start)(void *context, Frame *frame, Error *error);
    /* True once the frame has ended. May return false before `timeout_seconds`. */
    bool (*wait)(void *context, Frame *frame, double timeout_seconds);
    bool (*finish)(void *context, Frame *frame, RenderReport *report, Error *error);
} FrameExecutor;

/* Renders with the sequence's own renderer. */
FrameExecutor local_executor_create(FrameSequence *sequence);
