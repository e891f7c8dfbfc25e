/* Threads that share out numbered tasks, and sleep in between. */
#ifndef HALO_CPU_POOL_H
#define HALO_CPU_POOL_H

struct pool;

/* `thread` is below the pool's size, and no two tasks that run at once have the same. */
typedef void pool_task(void *opaque, int task, int thread);

/* The caller of pool_run counts as one of the threads. nullptr if they cannot all be started. */
struct pool *pool_open(int threads);
void pool_close(struct pool *pool);

/* Returns when all tasks are done. Calls from several threads take turns. */
void pool_run(struct pool *pool, pool_task *run, void *opaque, int tasks);

#endif
