/* Detects changes to a scene's files. */
#pragma once

#include <stdint.h>

/* Zero-initialise it. */
typedef struct FileWatch {
    double next_poll_time;
    uint32_t reported_hash, polled_hash;
} FileWatch;

/* True once for each change, when the files have stopped changing. `sources` is a scene's. */
bool file_watch_poll(FileWatch *watch, const char *path, const char *sources);
