/* What the command line prints and records after a sequence has run. */
#pragma once

#include "cli/cli_options.h"

/* Both print a phrase: "180 frames, 640x480, 4 samples" and "38.6 Mrays/s". */
void print_workload(const SequenceStatus *status);
void print_speed(const SequenceStatus *status);

/* Prints its own errors, which are fatal only for an explicit --results file. */
bool append_results(const CliOptions *options, tracer_sequence *sequence);

/* Prints the summary and appends the results row. False, with a message, if the sequence is
 * incomplete. */
bool report_sequence(const CliOptions *options, tracer_sequence *sequence);
