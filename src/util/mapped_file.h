/* Files as read-only memory. Error messages begin with the path. */
#pragma once

#include "util/error.h"
#include "util/string_view.h"

enum { FILE_PREFIX_BYTES = 1 << 16 };

/* Reads the file into an anonymous mapping, which a later truncation does not affect. */
bool file_map(const char *path, StringView *bytes, Error *error);

/* As file_map, but decompresses a file that is one gzip member. */
bool file_map_decompressed(const char *path, StringView *bytes, Error *error);

/* As file_map, for at most the first FILE_PREFIX_BYTES. */
bool file_map_prefix(const char *path, StringView *bytes, Error *error);

/* For files that are read in part. A file above 1 MiB is mapped shared and read-only, so an access
 * beyond a truncation raises SIGBUS. Call file_check_size after the last access. */
bool file_map_on_demand(const char *path, StringView *bytes, Error *error);

/* Fails if the file now has fewer than `expected_size` bytes. */
bool file_check_size(const char *path, size_t expected_size, Error *error);

void file_unmap(StringView bytes);
