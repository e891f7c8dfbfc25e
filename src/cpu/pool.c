#include "cpu/pool.h"

#include <pthread.h>

#include <libavutil/mem.h>

struct pool {
    pthread_mutex_t turn; /* held for a whole pool_run */
    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t work_ready, work_done;

    pool_task *run;
    void *opaque;
    int tasks, started, finished;
    bool closing;

    int numbered, worker_count;
    pthread_t workers[];
};

static void take_tasks(struct pool *pool, int thread)
{
    while (pool->started < pool->tasks) {
        int task = pool->started++;
        pthread_mutex_unlock(&pool->lock);
        pool->run(pool->opaque, task, thread);
        pthread_mutex_lock(&pool->lock);
        if (++pool->finished == pool->tasks)
            pthread_cond_signal(&pool->work_done);
    }
}

static void *work(void *opaque)
{
    struct pool *pool = opaque;
    pthread_mutex_lock(&pool->lock);
    int thread = ++pool->numbered;
    while (!pool->closing) {
        if (pool->started < pool->tasks)
            take_tasks(pool, thread);
        else
            pthread_cond_wait(&pool->work_ready, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return nullptr;
}

struct pool *pool_open(int threads)
{
    struct pool *pool = av_mallocz(sizeof *pool + threads * sizeof(pthread_t));
    if (!pool)
        return nullptr;
    pthread_mutex_init(&pool->turn, nullptr);
    pthread_mutex_init(&pool->lock, nullptr);
    pthread_cond_init(&pool->work_ready, nullptr);
    pthread_cond_init(&pool->work_done, nullptr);
    for (; pool->worker_count < threads - 1; pool->worker_count++) {
        if (pthread_create(&pool->workers[pool->worker_count], nullptr, work, pool)) {
            pool_close(pool);
            return nullptr;
        }
    }
    return pool;
}

void pool_close(struct pool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->work_ready);
    pthread_mutex_unlock(&pool->lock);
    for (int i = 0; i < pool->worker_count; i++)
        pthread_join(pool->workers[i], nullptr);
    pthread_cond_destroy(&pool->work_done);
    pthread_cond_destroy(&pool->work_ready);
    pthread_mutex_destroy(&pool->lock);
    pthread_mutex_destroy(&pool->turn);
    av_free(pool);
}

void pool_run(struct pool *pool, pool_task *run, void *opaque, int tasks)
{
    pthread_mutex_lock(&pool->turn);
    pthread_mutex_lock(&pool->lock);
    pool->run = run;
    pool->opaque = opaque;
    pool->tasks = tasks;
    pool->started = pool->finished = 0;
    for (int i = 1; i < tasks && i <= pool->worker_count; i++)
        pthread_cond_signal(&pool->work_ready);
    take_tasks(pool, 0);
    while (pool->finished < tasks)
        pthread_cond_wait(&pool->work_done, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
    pthread_mutex_unlock(&pool->turn);
}
