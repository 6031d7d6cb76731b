/* Selects the paths that the user does not specify: default outputs and partial results. */
#pragma once

#include "sequence/frame_pattern.h"
#include "sequence/source_set.h"

/* The metadata key under which a default output records the hash of its input. */
#define INPUT_HASH_KEY "Input"

typedef struct InputHash {
    char text[sizeof "0123abcd"]; /* empty if the input has no real path, such as a pipe */
} InputHash;

/* Hashes the input's real path, which identifies the input without revealing its directory. */
InputHash compute_input_hash(const char *input_path);

typedef struct DefaultOutput {
    char pattern[PATH_MAX];
    FrameNumberField number_field;
    char conflicting_path[PATH_MAX]; /* the file that ruled out the first candidate, or empty */
} DefaultOutput;

/* Selects STEM.png in the current directory, or STEM-%04d.png if `is_numbered`. If that matches a
 * source, or a file that does not record this input's hash, tries STEM-2, STEM-3 and so on. */
bool select_default_output(DefaultOutput *output, const char *input_path, bool is_numbered,
                           const SourceSet *sources, Error *error);

/* Fails if `pattern` names a source at any frame from `first_frame` on. */
bool check_numbered_output(const char *pattern, FrameNumberField number_field, uint32_t first_frame,
                           const SourceSet *sources, Error *error);

/* Selects the path for an incomplete result: `path` unless a regular file exists there, otherwise
 * NAME.partial.EXT, NAME.partial-2.EXT and so on. Only a writable regular file that is not a source
 * is replaced; if `required_hash` is not nullptr, the file must also record that hash. */
bool select_partial_path(char partial_path[PATH_MAX], const char *path, const SourceSet *sources,
                         const InputHash *required_hash, Error *error);
