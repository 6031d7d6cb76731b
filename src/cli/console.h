/* Output to standard error: error messages and the progress bar. */
#pragma once

#include "util/error.h"

[[gnu::format(printf, 1, 2)]]
/* Both return false, so that `return print_error(...)` ends a command. Control bytes,
 * including newlines, are escaped. */
bool print_error_format(const char *format, ...);
bool print_error(const Error *error);

tracer_message_callback print_message;

/* Applies escape_control_bytes to every line that is printed to `stdout` afterwards. */
bool escape_standard_output();

typedef struct ProgressBar {
    bool is_terminal, is_drawn;
    double last_draw_time;
    double start_time, start_progress; /* at the first nonzero progress, for the time estimate */
} ProgressBar;

ProgressBar progress_bar_begin();

/* Draws only on a terminal, and only a few times a second. */
void progress_bar_update(ProgressBar *bar, double progress);

void progress_bar_erase(const ProgressBar *bar);

/* Rounded down, so that 100 means done. */
static inline int progress_to_percent(double progress)
{
    return (int)(100.0 * progress);
}
