/* Writes the --dump file. Without that option every call succeeds and does nothing. */
#pragma once

#include "sequence/frame_executor.h"
#include "sequence/trajectory.h"

typedef struct DumpWriter {
    TrajectoryFile file;
    bool is_open;
} DumpWriter;

bool dump_writer_open(DumpWriter *writer, const FrameSequence *sequence, Error *error);

bool dump_writer_add_frame(DumpWriter *writer, const FrameSequence *sequence, const Frame *frame,
                           Error *error);

/* Commits the frames that were written. Only a complete dump replaces an existing file. */
bool dump_writer_close(DumpWriter *writer, FrameSequence *sequence, Error *error);
