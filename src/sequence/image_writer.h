/* The image files of a frame sequence. */
#pragma once

#include "sequence/frame_executor.h"
#include "sequence/job_image.h"

/* Fills the sequence's `outputs`, and fails unless every frame can be written. The default is the
 * input's name as a PNG in the working directory, numbered if frames were requested. */
bool image_outputs_init(FrameSequence *sequence, Error *error);

/* An image with a size and metadata but no pixels. `samples` is omitted from the metadata if 0. */
Image make_image_header(const FrameSequence *sequence, double samples);

/* Writes all but videos, from any thread. One file's failure is reported and does not stop the
 * others. A frame that is not complete replaces no existing output. */
bool image_outputs_write(FrameSequence *sequence, const Frame *frame, bool is_complete);

/* For a frame that another process writes: concatenates the outputs in `stream`. A video's bytes
 * are its raw frame. */
bool image_outputs_encode(const FrameSequence *sequence, RenderJob *job, FILE *stream,
                          size_t *sizes, Error *error);
