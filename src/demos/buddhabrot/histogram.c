#include "demos/buddhabrot/histogram.h"

#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

enum { STRIPE_SIZE = 1 << 17 };

/* Huge pages avoid most page faults, which would take longer than a short render. */
static uint64_t *allocate_zeros(size_t size)
{
    uint64_t *zeros = array_allocate(size, sizeof *zeros);
    return zeros ? memset(zeros, 0, size * sizeof *zeros) : nullptr;
}

bool histogram_create(Histogram *histogram, size_t size, Error *error)
{
    histogram->size = size;
    histogram->counts = allocate_zeros(size);
    for (int i = 0; i < HISTOGRAM_LOCK_COUNT; i++)
        pthread_mutex_init(&histogram->locks[i], nullptr);
    return histogram->counts || error_set(error, "out of memory: the histogram needs %zu bytes",
                                          size * sizeof(uint64_t));
}

void histogram_free(Histogram *histogram)
{
    for (int i = 0; i < HISTOGRAM_LOCK_COUNT; i++)
        pthread_mutex_destroy(&histogram->locks[i]);
    free(histogram->counts);
}

/* Locks the stripe of bin `first`. Returns the end of the stripe, at most `end`. */
static size_t lock_stripe(Histogram *histogram, size_t first, size_t end)
{
    pthread_mutex_lock(&histogram->locks[first / STRIPE_SIZE % HISTOGRAM_LOCK_COUNT]);
    size_t stripe_end = (first / STRIPE_SIZE + 1) * STRIPE_SIZE;
    return stripe_end < end ? stripe_end : end;
}

static void unlock_stripe(Histogram *histogram, size_t first)
{
    pthread_mutex_unlock(&histogram->locks[first / STRIPE_SIZE % HISTOGRAM_LOCK_COUNT]);
}

void histogram_add_carry(Histogram *histogram, uint32_t bin)
{
    lock_stripe(histogram, bin, histogram->size);
    histogram->counts[bin] += UINT16_MAX + 1;
    unlock_stripe(histogram, bin);
}

void histogram_flush(Histogram *histogram, uint16_t *counts)
{
    for (size_t first = 0, end = 0; first < histogram->size; first = end) {
        end = lock_stripe(histogram, first, histogram->size);
        for (size_t i = first; i < end; i++)
            histogram->counts[i] += counts[i];
        unlock_stripe(histogram, first);
        memset(counts + first, 0, (end - first) * sizeof *counts);
    }
}

void histogram_add(Histogram *histogram, size_t first, size_t count, const uint64_t *counts)
{
    for (size_t begin = first, end = 0; begin < first + count; begin = end) {
        end = lock_stripe(histogram, begin, first + count);
        for (size_t i = begin; i < end; i++)
            histogram->counts[i] += counts[i - first];
        unlock_stripe(histogram, begin);
    }
}

void histogram_read(Histogram *histogram, size_t first, size_t count, uint64_t *sums)
{
    for (size_t begin = first, end = 0; begin < first + count; begin = end) {
        end = lock_stripe(histogram, begin, first + count);
        for (size_t i = begin; i < end; i++)
            sums[i - first] += histogram->counts[i];
        unlock_stripe(histogram, begin);
    }
}
