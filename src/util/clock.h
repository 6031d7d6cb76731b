#pragma once

#include <math.h>
#include <stdint.h>
#include <time.h>

/* Monotonic time in seconds, from an arbitrary epoch. */
static inline double clock_get_seconds()
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Converts a clock_get_seconds time, which may be infinite, for waits on CLOCK_MONOTONIC. */
static inline struct timespec clock_to_timespec(double deadline)
{
    deadline = fmin(deadline, 0x1p40);
    return (struct timespec){(time_t)deadline, (long)((deadline - floor(deadline)) * 1e9)};
}
