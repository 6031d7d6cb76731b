#pragma once

#include "util/error.h"

/* Runs an operation `repeat_count` times and waits for it to complete. */
typedef bool TimedFunction(const void *context, unsigned repeat_count, Error *error);

/* Measures the seconds per repetition: the minimum over a few batches, each long enough to time. */
bool measure_seconds(TimedFunction *function, const void *context, double *seconds, Error *error);
