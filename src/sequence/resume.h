/* Saves and resumes a frame sequence's checkpoint. */
#pragma once

#include "sequence/frame_sequence.h"

/* Replaces the loaded scene if the checkpoint is of the same files as release 0.1.0 read them. */
void resume_select_scene(FrameSequence *sequence);

/* After loading: reads the checkpoint, if it exists, and continues the sequence from it. */
bool resume_from_checkpoint(FrameSequence *sequence, Error *error);

/* Seeks a trajectory to the resumed frame, and checks that the snapshot belongs to it. */
bool resume_validate_frame(const FrameSequence *sequence, Error *error);

/* `snapshot` is of frame `number`; all earlier frames must already be written. */
bool resume_save_checkpoint(const FrameSequence *sequence, uint32_t number, uint32_t frame_hash,
                            const FrameSnapshot *snapshot, Error *error);

/* Hashes the options that the samples depend on; the seed of render_hash_scene. */
uint32_t resume_hash_options(const FrameSequence *sequence);
