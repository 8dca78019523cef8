/* A GPU's CUDA context. It is our own, so that an application that resets the primary one, or that
 * synchronises with it, leaves us alone. */
#include "drivers/nvidia/nvidia.h"
#include "util/tf_debug.h"

/* Of the GPU's memory, the pool keeps at most this part for later. */
#define SPARE_PART 16

static bool
succeeded(cu_result result)
{
   if (result != CU_SUCCESS)
      tf_debug_log(TF_DEBUG_ERRORS, "CUDA: %s", tf_cuda_describe(result));
   return result == CU_SUCCESS;
}

static cu_result
furnish(struct tf_nv_screen *screen)
{
   const struct cu_pool_properties properties = {CU_POOL_PINNED, 0, CU_POOL_ON_DEVICE,
                                                 screen->device};
   uint64_t spare = screen->base.compute_caps.max_global_size / SPARE_PART;
   if (!screen->pool)
      TF_CUDA_TRY(tf_cuda.MemPoolCreate(&screen->pool, &properties));
   TF_CUDA_TRY(tf_cuda.MemPoolSetAttribute(screen->pool, CU_POOL_RELEASE_THRESHOLD, &spare));
   return tf_nv_stream_take(screen, &screen->own_stream);
}

static cu_result
create_context(struct tf_nv_screen *screen)
{
   cu_context *context;
   TF_CUDA_TRY(tf_cuda.CtxCreate(&context, 0, screen->device));
   cu_result result = furnish(screen);
   if (tf_nv_leave(result))
      screen->context = context;
   else
      tf_cuda.CtxDestroy(context);
   return result;
}

bool
tf_nv_enter(struct tf_nv_screen *screen)
{
   cu_result result = CU_SUCCESS;
   if (!screen->context) {
      simple_mtx_lock(&screen->lock);
      if (!screen->context)
         result = create_context(screen);
      simple_mtx_unlock(&screen->lock);
   }
   return succeeded(result) && succeeded(tf_cuda.CtxPushCurrent(screen->context));
}

bool
tf_nv_leave(cu_result result)
{
   cu_context *ours;
   tf_cuda.CtxPopCurrent(&ours);
   return succeeded(result);
}
