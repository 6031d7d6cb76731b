/* The video outputs of a frame sequence. Frames arrive from several threads and are ordered
 * here. */
#pragma once

#include "image/video_encoder.h"
#include "sequence/frame_cache.h"
#include "sequence/image_writer.h"

#include <pthread.h>

typedef struct VideoWriter {
    VideoEncoder encoders[MAX_OUTPUTS];
    int output_indices[MAX_OUTPUTS];
    int count;
    FrameCache cache; /* only with a checkpoint */
    pthread_mutex_t lock;
    pthread_cond_t frame_added;
    uint32_t frame_count;
    bool failed;
} VideoWriter;

/* Starts the encoders and replays any resumed frames. Call video_writer_close even on failure. */
bool video_writer_open(VideoWriter *writer, const FrameSequence *sequence, Error *error);

/* Blocks until the preceding frames have been added. Reports its own errors. */
bool video_writer_add_frame(VideoWriter *writer, const FrameSequence *sequence, const Frame *frame);

/* Commits each video whose encoder is intact, unless the run failed before it added a frame. Only
 * a complete video replaces an existing file. Reports its own errors. */
bool video_writer_close(VideoWriter *writer, FrameSequence *sequence);
