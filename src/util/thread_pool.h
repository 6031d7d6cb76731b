/* A thread pool for parallel loops. */
#pragma once

#include <stddef.h>

enum { THREAD_POOL_MAX_THREADS = 4096 };

typedef struct ThreadPool ThreadPool;

typedef void ThreadPoolTask(void *context, size_t index);

/* Respects the affinity mask and the cgroup CPU quota. */
int get_available_core_count();

/* `thread_count` includes the caller; workers start on demand. Returns nullptr if out of memory. */
ThreadPool *thread_pool_create(int thread_count);
void thread_pool_destroy(ThreadPool *pool);

int thread_pool_get_size(const ThreadPool *pool);

/* Runs task(context, i) for each i below `count`, claimed in order, and waits for completion. Runs
 * serially on the caller if `pool` is nullptr or busy (a nested or concurrent call). */
void thread_pool_run(ThreadPool *pool, size_t count, ThreadPoolTask *task, void *context);

/* Waits for a busy pool instead of running serially. For long loops; never call it from a task. */
void thread_pool_run_exclusive(ThreadPool *pool, size_t count, ThreadPoolTask *task, void *context);
