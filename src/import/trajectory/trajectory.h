/* Seeks to a frame in a particle file reading at most one frame past it. */
#pragma once

#include "import/trajectory/layout.h"

/* The start of a frame. All zeros is the start of the file. */
typedef struct FramePosition {
    uint32_t frame;
    size_t offset, line;
    ParticleCell cell; /* of the previous frame */
} FramePosition;

typedef struct TrajectoryReader {
    const ParticleFormat *format;
    StringView bytes; /* mapped */
    LineReader text;
    const char *resident_begin;
    uint32_t frame;
    FramePosition start; /* of `frame` */
    FrameLayout layout;
    LineReader next_frame_end; /* from trajectory_find_next_frame; `path` is nullptr if unknown */
    size_t truncated_line;     /* where an incomplete last frame ends; 0 until one is found */
} TrajectoryReader;

bool trajectory_reader_init(TrajectoryReader *reader, const ParticleFormat *format,
                            const char *path, StringView bytes, Error *error);

/* Call before trajectory_seek. A position outside the file is ignored. */
void trajectory_resume(TrajectoryReader *reader, const FramePosition *position);

/* Stops before the rows of `frame`, or of the file's only frame. */
bool trajectory_seek(TrajectoryReader *reader, uint32_t frame, Error *error);

/* Call these after reading a frame's rows. A truncated last frame is not counted as a frame. */
FramePosition trajectory_get_next_position(const TrajectoryReader *reader);
bool trajectory_find_next_frame(TrajectoryReader *reader, bool *has_next, Error *error);
bool trajectory_count_frames(TrajectoryReader *reader, uint64_t *count, Error *error);

/* Reports that the file ends at the reader's frame, before `frame`. Returns false. */
bool trajectory_set_missing_frame_error(const TrajectoryReader *reader, uint32_t frame,
                                        Error *error);
