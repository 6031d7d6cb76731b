/* Filters out the warnings that earlier frames of a sequence have already reported. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <tracer.h>

enum { WARNING_LOG_CAPACITY = 256 };

/* Zero-initialize. Holds a hash of each reported line. */
typedef struct WarningLog {
    uint32_t hashes[WARNING_LOG_CAPACITY];
    size_t count;
} WarningLog;

/* Returns the lines of `warnings` that no earlier call returned, ignoring differences in digits
 * such as frame numbers and counts. The caller frees the result. Returns nullptr if `warnings` is
 * nullptr or the allocation fails. */
char *warning_log_select_new(WarningLog *log, const char *warnings);

/* Passes each line of `warnings`, which may be nullptr, to `callback`. */
void report_warning_lines(const char *warnings, tracer_message_callback *callback, void *context);
