/* Included files. They stay mapped until parsing ends, because names point into them. */
#pragma once

#include "util/error.h"
#include "util/string_view.h"

#include <sys/types.h>

enum {
    INCLUDE_MAX_DEPTH = 16,
    INCLUDE_MAX_COUNT = 4096,
    INCLUDE_MAX_REPEATED_BYTES = 1 << 24,
};

typedef struct IncludedFile {
    dev_t device;
    ino_t inode;
    StringView text; /* empty for the top-level file */
    bool is_active;
} IncludedFile;

typedef struct IncludedFiles {
    IncludedFile *files;
    size_t file_count, capacity;
    size_t depth, include_count, repeated_bytes;
} IncludedFiles;

/* Returns false if out of memory. */
bool included_files_init(IncludedFiles *includes, const char *scene_path);
void included_files_free(IncludedFiles *includes);

/* Fails on a cycle or an exceeded limit. Pop the file after parsing it. */
bool included_files_push(IncludedFiles *includes, const char *path, size_t *index, Error *error);
void included_files_pop(IncludedFiles *includes, size_t index);
