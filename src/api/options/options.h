/* The option table, which drives tracer_settings_set, the command line and its help text. */
#pragma once

#include "api/internal.h"
#include "sequence/sequence_options.h"

typedef struct OptionSpec {
    OptionInfo info;
    /* nullptr for a flag. On failure the message describes the valid values. */
    bool (*apply)(SequenceOptions *options, const char *value, Error *error);
    size_t flag_offset; /* of a flag's bool in SequenceOptions */
} OptionSpec;

/* Terminated by an entry with no name. */
extern const OptionSpec option_specs[];

extern const char *const mode_names[]; /* indexed by RenderMode */

extern const char *const sampler_names[]; /* indexed by SamplerKind */

/* The index of `text` among `names`, which end with nullptr. */
bool parse_choice(const char *text, const char *const *names, int *choice, Error *error);

/* Reads exactly `count` comma-separated numbers, each from `min_value` to `max_value`. */
bool read_numbers(const char *text, int count, double min_value, double max_value, double *numbers);

/* Moves `text` past the digits. */
bool read_unsigned(const char **text, uint64_t min_value, uint64_t max_value, uint64_t *number);

bool parse_count(const char *text, uint32_t max_value, uint32_t *count, Error *error);
