#include "demos/matrix/timing.h"

#include "util/clock.h"

#include <math.h>

enum { BATCH_COUNT = 3 };

static constexpr double MIN_BATCH_SECONDS = 0.004;

bool measure_seconds(TimedFunction *function, const void *context, double *seconds, Error *error)
{
    *seconds = INFINITY;
    for (unsigned repeat_count = 1, batch = 0; batch < BATCH_COUNT;) {
        double start = clock_get_seconds();
        if (!function(context, repeat_count, error))
            return false;
        double elapsed = clock_get_seconds() - start;
        if (elapsed < MIN_BATCH_SECONDS) {
            repeat_count *= 2;
            continue;
        }
        if (elapsed / repeat_count < *seconds)
            *seconds = elapsed / repeat_count;
        batch++;
    }
    return true;
}
