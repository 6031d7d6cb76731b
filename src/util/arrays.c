#include "util/arrays.h"

#include <stdlib.h>

enum { INITIAL_CAPACITY = 16, RANGE_LENGTH = 1 << 16 };

void *array_grow(void *items, size_t count, size_t *capacity, size_t item_size)
{
    if (count < *capacity)
        return items;
    size_t new_capacity = INITIAL_CAPACITY + 2 * count;
    void *new_items = reallocarray(items, new_capacity, item_size);
    if (new_items)
        *capacity = new_capacity;
    return new_items;
}

typedef struct RangeLoop {
    RangeTask *task;
    void *context;
    size_t count;
} RangeLoop;

static void run_range(void *context, size_t index)
{
    const RangeLoop *loop = context;
    size_t begin = index * RANGE_LENGTH, end = begin + RANGE_LENGTH;
    loop->task(loop->context, begin, end < loop->count ? end : loop->count);
}

void parallel_for_ranges(ThreadPool *thread_pool, size_t count, RangeTask *task, void *context)
{
    RangeLoop loop = {task, context, count};
    thread_pool_run(thread_pool, (count + RANGE_LENGTH - 1) / RANGE_LENGTH, run_range, &loop);
}
