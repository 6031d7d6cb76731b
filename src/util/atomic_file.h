/* Writes to a temporary file and renames it on commit, so a failure leaves an existing file
 * unchanged. Symbolic links are followed; devices and pipes are written directly. */
#pragma once

#include "util/error.h"
#include "util/pipe_stream.h"

#include <limits.h>
#include <stdio.h>

typedef struct AtomicFile {
    FILE *stream;
    const char *path;
    char target_path[PATH_MAX];
    char temp_path[PATH_MAX + 32]; /* empty for a device or pipe */
    bool is_durable;
    const atomic_bool *is_cancelled;
} AtomicFile;

/* Checks in advance that `path` can be written. Leaves no file behind. */
bool atomic_file_check_writable(const char *path, Error *error);

/* Fails if `path` is a device or pipe. */
bool atomic_file_check_regular(const char *path, Error *error);

/* `path` must outlive `file`. End with atomic_file_commit or atomic_file_discard. */
bool atomic_file_open(AtomicFile *file, const char *path, Error *error);

/* The same, but if `path` is a pipe, `is_cancelled` ends a blocked open or write. */
bool atomic_file_open_cancellable(AtomicFile *file, const char *path,
                                  const atomic_bool *is_cancelled, Error *error);

/* For a file that is replaced repeatedly by a process that may be killed. Syncs before the rename,
 * and always uses the temporary path PATH.part, so stale files do not accumulate. */
bool atomic_file_open_durable(AtomicFile *file, const char *path, Error *error);

/* Fails if any write to the stream failed. */
bool atomic_file_commit(AtomicFile *file, Error *error);

void atomic_file_discard(AtomicFile *file);
