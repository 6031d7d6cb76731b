/* File path utilities. */
#pragma once

#include "util/error.h"

/* Returns the part after the last slash. */
const char *path_get_basename(const char *path);

/* Returns the base name's last dot, or the end of `path` if there is no extension. */
const char *path_get_extension(const char *path);

/* Resolves symbolic links, including dangling ones. `target` has PATH_MAX bytes. Sets errno on
 * failure. */
bool path_resolve_symlinks(const char *path, char *target);

/* True if both paths refer to the same regular file, or would once it is created. */
bool path_is_same_file(const char *first, const char *second);

/* Fails if `path` is a directory, or can be neither opened for writing nor created. */
bool path_check_writable(const char *path, Error *error);

/* Sets `error` from errno and returns false. */
bool error_set_write_failed(Error *error, const char *path);
