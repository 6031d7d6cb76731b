#include "util/thread_pool.h"

#include "util/cgroup.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

struct ThreadPool {
    pthread_mutex_t lock;
    pthread_cond_t work_available, workers_idle, pool_idle;
    int thread_count, worker_count, active_count;
    bool is_busy, is_loop_open, is_stopping;
    uint64_t generation;

    ThreadPoolTask *task;
    void *context;
    size_t count;
    atomic_size_t next_index;

    pthread_t workers[];
};

int get_available_core_count()
{
    cpu_set_t affinity;
    int core_count = sched_getaffinity(0, sizeof affinity, &affinity) == 0
                         ? CPU_COUNT(&affinity)
                         : (int)sysconf(_SC_NPROCESSORS_ONLN);
    int quota = cgroup_read_core_limit("/proc/self/cgroup", "/sys/fs/cgroup");
    return quota < core_count ? quota : core_count;
}

static void run_tasks(ThreadPool *pool)
{
    for (size_t i; (i = atomic_fetch_add(&pool->next_index, 1)) < pool->count;)
        pool->task(pool->context, i);
}

static void *run_worker(void *argument)
{
    ThreadPool *pool = argument;
    uint64_t last_generation = 0;
    pthread_mutex_lock(&pool->lock);
    while (!pool->is_stopping) {
        if (!pool->is_loop_open || last_generation == pool->generation) {
            pthread_cond_wait(&pool->work_available, &pool->lock);
            continue;
        }
        last_generation = pool->generation;
        pool->active_count++;
        pthread_mutex_unlock(&pool->lock);
        run_tasks(pool);
        pthread_mutex_lock(&pool->lock);
        if (--pool->active_count == 0)
            pthread_cond_signal(&pool->workers_idle);
    }
    pthread_mutex_unlock(&pool->lock);
    return nullptr;
}

ThreadPool *thread_pool_create(int thread_count)
{
    ThreadPool *pool = calloc(1, sizeof *pool + (size_t)thread_count * sizeof(pthread_t));
    if (!pool)
        return nullptr;
    pool->thread_count = thread_count;
    pthread_mutex_init(&pool->lock, nullptr);
    pthread_cond_init(&pool->work_available, nullptr);
    pthread_cond_init(&pool->workers_idle, nullptr);
    pthread_cond_init(&pool->pool_idle, nullptr);
    return pool;
}

void thread_pool_destroy(ThreadPool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->is_stopping = true;
    pthread_cond_broadcast(&pool->work_available);
    pthread_mutex_unlock(&pool->lock);
    for (int i = 0; i < pool->worker_count; i++)
        pthread_join(pool->workers[i], nullptr);
    pthread_cond_destroy(&pool->pool_idle);
    pthread_cond_destroy(&pool->workers_idle);
    pthread_cond_destroy(&pool->work_available);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

int thread_pool_get_size(const ThreadPool *pool)
{
    return pool->thread_count;
}

/* Returns false if the pool is busy. If pthread_create fails, the existing threads do the work. */
static bool submit_loop(ThreadPool *pool, size_t count, ThreadPoolTask *task, void *context,
                        bool wait_if_busy)
{
    pthread_mutex_lock(&pool->lock);
    while (wait_if_busy && pool->is_busy)
        pthread_cond_wait(&pool->pool_idle, &pool->lock);
    bool is_available = !pool->is_busy;
    if (is_available) {
        pool->is_busy = pool->is_loop_open = true;
        pool->generation++;
        pool->task = task;
        pool->context = context;
        pool->count = count;
        atomic_store(&pool->next_index, 0);
        int required_count =
            (count < (size_t)pool->thread_count ? (int)count : pool->thread_count) - 1;
        while (pool->worker_count < required_count &&
               !pthread_create(&pool->workers[pool->worker_count], nullptr, run_worker, pool))
            pool->worker_count++;
        pthread_cond_broadcast(&pool->work_available);
    }
    pthread_mutex_unlock(&pool->lock);
    return is_available;
}

static void run_loop(ThreadPool *pool, size_t count, ThreadPoolTask *task, void *context,
                     bool wait_if_busy)
{
    if (count < 2 || !pool || pool->thread_count < 2 ||
        !submit_loop(pool, count, task, context, wait_if_busy)) {
        for (size_t i = 0; i < count; i++)
            task(context, i);
        return;
    }
    run_tasks(pool);
    pthread_mutex_lock(&pool->lock);
    pool->is_loop_open = false;
    while (pool->active_count > 0)
        pthread_cond_wait(&pool->workers_idle, &pool->lock);
    pool->is_busy = false;
    pthread_cond_signal(&pool->pool_idle);
    pthread_mutex_unlock(&pool->lock);
}

void thread_pool_run(ThreadPool *pool, size_t count, ThreadPoolTask *task, void *context)
{
    run_loop(pool, count, task, context, false);
}

void thread_pool_run_exclusive(ThreadPool *pool, size_t count, ThreadPoolTask *task, void *context)
{
    run_loop(pool, count, task, context, true);
}
