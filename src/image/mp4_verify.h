/* Checks the box structure of an MP4 file (ISO/IEC 14496-12), because ffmpeg can exit with status 0
 * after a failed write. */
#pragma once

#include "util/error.h"

#include <stdint.h>

/* Fails unless the top-level boxes span exactly the whole file, the first track has `frame_count`
 * samples, and the media data is large enough to hold them. */
bool mp4_verify_file(const char *path, uint32_t frame_count, Error *error);
