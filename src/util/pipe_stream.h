/* Output streams on pipes that stop blocking once the caller cancels. A reader that keeps reading
 * still receives all data. SIGPIPE must be ignored. */
#pragma once

#include <stdatomic.h>
#include <stdio.h>
#include <sys/types.h>

/* Measures how long a peer has made no progress since cancellation. */
typedef struct StallTimer {
    const atomic_bool *is_cancelled; /* nullptr never cancels */
    pid_t peer; /* a process whose computation and disk I/O count as progress, or 0 */
    unsigned long peer_cpu_ticks;
    int idle_poll_count;
} StallTimer;

/* Waits briefly for `events` on `descriptor`, or only sleeps if it is -1. Returns false, with errno
 * set to ECANCELED, after two seconds without progress since cancellation. */
bool stall_timer_wait(StallTimer *timer, int descriptor, short events);

/* Takes ownership of `descriptor`, even on failure. A cancelled write fails with ECANCELED. */
FILE *pipe_stream_wrap(int descriptor, StallTimer timer);

/* Opens the FIFO at `path`, and waits for a reader. Returns nullptr and sets errno on failure. */
FILE *pipe_stream_open(const char *path, const atomic_bool *is_cancelled);
