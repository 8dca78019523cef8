/* Takes the place of llvmpipe's lp_cs_tpool.o at link time. That pool puts the caller to sleep for
 * every launch, splits the groups once and for all, and knows nothing of a container's quota. */
#include "gallium_glue/mesa/llvmpipe_pool.h"

#include <stdlib.h>

#include "gallium/drivers/llvmpipe/lp_cs_tpool.h"

/* As much as llvmpipe advertises; it never has to grow this. */
#define LOCAL_MEMORY_SIZE 32768

void (*tf_llvmpipe_run)(const struct tf_job *job);

struct launch {
   lp_cs_tpool_task_func run_group;
   void *data;
};

struct lp_cs_tpool *
lp_cs_tpool_create(unsigned num_threads)
{
   static struct lp_cs_tpool unused;
   return &unused;
}

void
lp_cs_tpool_destroy(struct lp_cs_tpool *pool)
{
}

static void
run_groups(void *data, uint64_t begin, uint64_t end)
{
   const struct launch *launch = data;
   alignas(128) uint8_t bytes[LOCAL_MEMORY_SIZE];
   struct lp_cs_local_mem local = {sizeof(bytes), bytes};
   for (uint64_t group = begin; group < end; group++)
      launch->run_group(launch->data, (int)group, &local);
}

struct lp_cs_tpool_task *
lp_cs_tpool_queue_task(struct lp_cs_tpool *pool, lp_cs_tpool_task_func func, void *data,
                       int num_iters)
{
   tf_llvmpipe_run(&(struct tf_job){run_groups, &(struct launch){func, data}, num_iters});
   return NULL;
}

void
lp_cs_tpool_wait_for_task(struct lp_cs_tpool *pool, struct lp_cs_tpool_task **task)
{
}
