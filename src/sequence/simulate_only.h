/* Steps a simulation whose frames are not read. */
#pragma once

#include "sequence/frame_sequence.h"

/* Steps to the last frame, until complete or cancelled, as the report
 * records. */
bool simulate_frames(FrameSequence *sequence, Error *error);

/* Waits for one frame, which cancellation leaves incomplete. */
bool run_frame_blocking(RenderContext *context, uint32_t number, const atomic_bool *is_cancelled,
                        RenderReport *report, Error *error);
