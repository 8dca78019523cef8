/* CUDA takes milliseconds over its first assembly, its first buffer and each pinned ring. While the
 * application waits for its first compilation, other threads get those over with. */
#include <stdlib.h>

#include "drivers/common/background.h"
#include "drivers/nvidia/nvidia.h"
#include "util/u_inlines.h"

struct chore {
   struct tf_task task;
   struct tf_nv_screen *screen;
   cu_result (*run)(struct tf_nv_screen *screen);
};

static cu_result
wake_assembler(struct tf_nv_screen *screen)
{
   static const char ptx[] = ".version 8.1\n.target sm_70\n.address_size 64\n"
                             ".visible .entry " TF_NV_ENTRY_NAME "() { ret; }\n";
   cu_linker *linker;
   void *binary;
   size_t size;
   TF_CUDA_TRY(tf_cuda.LinkCreate(0, NULL, NULL, &linker));
   cu_result result = tf_nv_assemble(linker, ptx, &binary, &size);
   tf_cuda.LinkDestroy(linker);
   return result;
}

static cu_result
prepare_memory(struct tf_nv_screen *screen)
{
   struct pipe_resource *buffer = tf_nv_buffer_create(&screen->base, 1);
   pipe_resource_reference(&buffer, NULL);
   return tf_nv_stock_rings(screen);
}

static void
do_chore(struct tf_task *task)
{
   struct chore *chore = container_of(task, struct chore, task);
   if (tf_nv_enter(chore->screen))
      tf_nv_leave(chore->run(chore->screen));
   free(chore);
   tf_nv_background_calls--;
}

static void
post(struct tf_nv_screen *screen, cu_result (*run)(struct tf_nv_screen *))
{
   struct chore *chore = malloc(sizeof(*chore));
   if (!chore)
      return;
   *chore = (struct chore){{do_chore, TF_TASK_AWAITED}, screen, run};
   tf_nv_background_calls++;
   if (!tf_background_post(&chore->task)) {
      tf_nv_background_calls--;
      free(chore);
   }
}

/* A GPU that has no queue or buffer yet may never be used. */
void
tf_nv_warm_up(struct pipe_screen *base)
{
   struct tf_nv_screen *screen = tf_nv_screen(base);
   if (!screen->context || atomic_exchange(&screen->is_warm, true))
      return;
   post(screen, wake_assembler);
   post(screen, prepare_memory);
}
