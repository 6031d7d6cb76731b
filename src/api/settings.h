#pragma once

#include "api/options/options.h"
#include "api/scene_handle.h"

typedef struct Assignment {
    const OptionSpec *option;
    char *value; /* owned; nullptr for a flag */
} Assignment;

struct tracer_settings {
    SequenceOptions options; /* its strings are the values of the assignments */
    Assignment *assignments;
    size_t assignment_count, assignment_capacity;
};

/* Accepts nullptr for the defaults. The result points into `settings`. */
SequenceOptions settings_get_options(const tracer_settings *settings);

/* Accepts nullptr for the defaults. Returns nullptr on failure. */
tracer_settings *settings_copy(const tracer_settings *settings, Error *error);

/* Derives the values that depend on several options, and fails if options contradict each other. */
bool resolve_options(SequenceOptions *options, Error *error);
