/* A thread-safe histogram with 64-bit bins. */
#pragma once

#include "util/error.h"

#include <pthread.h>
#include <stddef.h>
#include <stdint.h>

enum { HISTOGRAM_LOCK_COUNT = 64 };

typedef struct Histogram {
    size_t size;
    uint64_t *counts;
    pthread_mutex_t locks[HISTOGRAM_LOCK_COUNT]; /* lock striping over the bins */
} Histogram;

/* Call histogram_free even if this fails. */
bool histogram_create(Histogram *histogram, size_t size, Error *error);
void histogram_free(Histogram *histogram);

/* Adds 2^16 to `bin`. CPU threads count in 16 bits, to stay in cache, and call this on overflow. */
void histogram_add_carry(Histogram *histogram, uint32_t bin);

/* Adds a thread's counts, and clears them. */
void histogram_flush(Histogram *histogram, uint16_t *counts);

/* Adds counts from a GPU or another process, starting at bin `first`. */
void histogram_add(Histogram *histogram, size_t first, size_t count, const uint64_t *counts);

/* Adds `count` bins, starting at bin `first`, to `sums`. */
void histogram_read(Histogram *histogram, size_t first, size_t count, uint64_t *sums);
