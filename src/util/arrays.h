/* Dynamic arrays and parallel loops over index ranges. */
#pragma once

#include "util/thread_pool.h"

/* Returns `items`, reallocated if needed to hold index `count`. If out of memory, returns nullptr
 * and leaves `items` unchanged. */
void *array_grow(void *items, size_t count, size_t *capacity, size_t item_size);

typedef void RangeTask(void *context, size_t begin, size_t end);

/* Runs `task` in parallel on ranges that partition [0, count). */
void parallel_for_ranges(ThreadPool *thread_pool, size_t count, RangeTask *task, void *context);

/* Updates the lvalues `items`, `count` and `capacity`. False if out of memory. */
#define ARRAY_APPEND(items, count, capacity, item)                                                 \
    ({                                                                                             \
        __auto_type grown_ = (items);                                                              \
        grown_ = array_grow(grown_, count, &(capacity), sizeof *grown_);                           \
        if (grown_) {                                                                              \
            grown_[(count)++] = (item);                                                            \
            (items) = grown_;                                                                      \
        }                                                                                          \
        grown_ != nullptr;                                                                         \
    })
