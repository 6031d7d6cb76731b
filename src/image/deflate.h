/* Compression to the zlib format, by libdeflate. */
#pragma once

#include "util/thread_pool.h"

#include <stdint.h>

/* Returns a buffer that the caller frees, or nullptr if out of memory. With `thread_pool`, large
 * inputs are compressed in parallel chunks, which takes less wall time but more CPU time. The
 * output is independent of the thread count. */
uint8_t *deflate_to_zlib(const uint8_t *data, size_t size, ThreadPool *thread_pool,
                         size_t *compressed_size);
