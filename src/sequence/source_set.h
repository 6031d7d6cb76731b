/* The files that a scene was loaded from, which no output may replace. Files are identified by
 * device and inode, so hard and symbolic links match. */
#pragma once

#include "util/error.h"

#include <stddef.h>
#include <sys/types.h>

typedef struct FileId {
    dev_t device;
    ino_t inode;
    bool is_input;
} FileId;

typedef struct SourceSet {
    FileId *files;
    size_t file_count;
} SourceSet;

/* `source_lines` has one path per line, or is nullptr. Paths that are not regular files are
 * ignored. Call source_set_free even if this fails. */
bool source_set_init(SourceSet *sources, const char *input_path, const char *source_lines,
                     Error *error);
void source_set_free(SourceSet *sources);

bool source_set_has_file(const SourceSet *sources, const char *path);

/* Fails if `output_path` is one of the sources. */
bool source_set_check_output(const SourceSet *sources, const char *output_path, Error *error);
