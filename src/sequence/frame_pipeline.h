/* Pipelines a sequence's frames through an executor and into their output files. */
#pragma once

#include "sequence/frame_executor.h"

/* Runs until complete or cancelled, as recorded in the sequence's report. A cancelled single image
 * is written partially rendered; of several frames, only the finished ones are written. False if
 * rendering or the dump failed. An image write error is reported immediately, stops the sequence
 * and sets `write_failed`. */
bool frame_pipeline_run(FrameSequence *sequence, FrameExecutor executor, Error *error);

/* The same with the local executor, or only simulate_frames if no frame is needed. */
bool frame_pipeline_run_locally(FrameSequence *sequence, Error *error);
