/* Mesa's exit handlers end its threads. That would hang an application whose static destructors
 * still use OpenCL, and crash a forked child, where the threads do not exist. So the linker wraps
 * atexit to drop those handlers, and Mesa's job queues so that they can be drained instead. */
#include "gallium_glue/mesa/background.h"

#include "util/simple_mtx.h"
#include "util/u_dynarray.h"
#include "util/u_queue.h"

__typeof__(atexit) __wrap_atexit;
__typeof__(util_queue_init) __real_util_queue_init, __wrap_util_queue_init;
__typeof__(util_queue_destroy) __real_util_queue_destroy, __wrap_util_queue_destroy;

static simple_mtx_t lock = SIMPLE_MTX_INITIALIZER;
static struct util_dynarray queues;

int
__wrap_atexit(void (*handler)(void))
{
   return 0;
}

bool
__wrap_util_queue_init(struct util_queue *queue, const char *name, unsigned max_jobs,
                       unsigned thread_count, unsigned flags, void *data)
{
   if (!__real_util_queue_init(queue, name, max_jobs, thread_count, flags, data))
      return false;
   simple_mtx_lock(&lock);
   struct util_queue **entry = util_dynarray_grow(&queues, struct util_queue *, 1);
   if (entry)
      *entry = queue;
   simple_mtx_unlock(&lock);
   if (!entry)
      __real_util_queue_destroy(queue);
   return entry;
}

void
__wrap_util_queue_destroy(struct util_queue *queue)
{
   simple_mtx_lock(&lock);
   util_dynarray_delete_unordered(&queues, struct util_queue *, queue);
   simple_mtx_unlock(&lock);
   __real_util_queue_destroy(queue);
}

/* Newest first: a screen's queues give work to its disk cache's, which is older. */
void
tf_mesa_finish_background_work(void)
{
   simple_mtx_lock(&lock);
   util_dynarray_foreach_reverse(&queues, struct util_queue *, queue)
      util_queue_finish(*queue);
   simple_mtx_unlock(&lock);
}
