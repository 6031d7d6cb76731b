/* Encodes H.264 by piping raw frames to an ffmpeg process. SIGPIPE must be ignored. */
#pragma once

#include "image/image.h"
#include "util/atomic_file.h"

#include <sys/types.h>

typedef struct VideoEncoder {
    AtomicFile file;
    pid_t pid;
    FILE *frame_pipe, *stderr_file;
    size_t frame_bytes;
    uint32_t frame_count;
    const atomic_bool *is_cancelled;
} VideoEncoder;

/* Takes the size and metadata from `first_frame`. `path` must outlive the encoder. On success, end
 * with video_encoder_commit or video_encoder_discard. */
bool video_encoder_open(VideoEncoder *encoder, const char *path, const Image *first_frame,
                        double fps, Error *error);

/* `srgb` has three bytes per pixel. */
bool video_encoder_add_frame(VideoEncoder *encoder, const uint8_t *srgb, Error *error);

/* Waits for ffmpeg to exit and verifies its output. After a failure, call video_encoder_discard. */
bool video_encoder_finish(VideoEncoder *encoder, Error *error);

/* Call after video_encoder_finish. Only now is an earlier file replaced. */
bool video_encoder_commit(VideoEncoder *encoder, Error *error);
void video_encoder_discard(VideoEncoder *encoder);
