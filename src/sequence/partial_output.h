/* Redirects an incomplete result, so that it does not replace an existing output. */
#pragma once

#include "sequence/frame_sequence.h"

#include "util/atomic_file.h"

/* Returns the path to write instead of `path`, and records and reports it if it differs. Returns
 * nullptr on failure. `required_hash` is as for select_partial_path. */
const char *redirect_partial_output(FrameSequence *sequence, int output_index, const char *path,
                                    const InputHash *required_hash, Error *error);

/* The same for a file that is already open. */
bool redirect_partial_file(FrameSequence *sequence, int output_index, AtomicFile *file,
                           Error *error);
