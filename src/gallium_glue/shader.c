/* Making and deleting shaders. A driver that runs kernels on the host, from one context, keeps that
 * locked for as long as a kernel runs. So its shaders are loaded by their first launch, and those
 * deleted meanwhile are left to the launch that is under way. */
#include "gallium_glue/shader.h"

#include <stdlib.h>
#include <string.h>

#include "util/tf_thread.h"

struct tf_late_shader {
   struct tf_late_shader *next_deleted;
   void *state;
   size_t size;
   uint64_t nir[];
};

static bool
loads_late(const struct tf_pipe *pipe)
{
   return pipe->screen->extras->runs_on_host && !pipe->screen->extras->create_kernel;
}

struct loading {
   struct tf_pipe *pipe;
   const void *nir;
   size_t size;
   struct pipe_compute_state_object_info *info;
   void *shader;
};

static void *
load_now(void *data)
{
   struct loading *loading = data;
   struct tf_pipe *pipe = loading->pipe;
   simple_mtx_lock(&pipe->lock);
   loading->shader = pipe->screen->extras->load_shader(pipe->context, loading->nir, loading->size);
   if (loading->shader)
      pipe->context->get_compute_state_info(pipe->context, loading->shader, loading->info);
   simple_mtx_unlock(&pipe->lock);
   return NULL;
}

void *
tf_pipe_load_shader(struct tf_pipe *pipe, const void *nir, size_t size,
                    struct pipe_compute_state_object_info *info)
{
   if (!loads_late(pipe)) {
      /* The driver's passes recurse as deeply as the kernel nests. */
      struct loading loading = {pipe, nir, size, info};
      tf_thread_call(pipe->screen->extras->stack_size, load_now, &loading);
      return loading.shader;
   }
   struct tf_late_shader *shader = malloc(sizeof(*shader) + size);
   if (!shader)
      return NULL;
   *shader = (struct tf_late_shader){.size = size};
   memcpy(shader->nir, nir, size);
   *info = (struct pipe_compute_state_object_info){
      pipe->screen->pipe->compute_caps.max_threads_per_block};
   return shader;
}

void *
tf_pipe_create_kernel(struct tf_pipe *pipe, const struct tf_kernel_source *source,
                      struct pipe_compute_state_object_info *info)
{
   void *shader = pipe->screen->extras->create_kernel(pipe->screen->pipe, source);
   if (shader)
      pipe->context->get_compute_state_info(pipe->context, shader, info);
   return shader;
}

bool
tf_pipe_bind_shader(struct tf_pipe *pipe, void *shader)
{
   if (loads_late(pipe)) {
      struct tf_late_shader *late = shader;
      if (!late->state)
         late->state = pipe->screen->extras->load_shader(pipe->context, late->nir, late->size);
      if (!(shader = late->state))
         return false;
   }
   /* A shader is deleted through the shared pipe, so only that one knows what is still bound. */
   if (pipe->bound_shader != shader || pipe != pipe->screen->shared) {
      pipe->context->bind_compute_state(pipe->context, shader);
      pipe->bound_shader = shader;
   }
   return true;
}

static void
delete_state(struct tf_pipe *pipe, void *state)
{
   if (pipe->bound_shader == state) {
      pipe->context->bind_compute_state(pipe->context, NULL);
      pipe->bound_shader = NULL;
   }
   pipe->context->delete_compute_state(pipe->context, state);
}

void
tf_pipe_sweep_shaders(struct tf_pipe *pipe)
{
   for (struct tf_late_shader *shader = atomic_exchange(&pipe->deleted_shaders, NULL), *next;
        shader; shader = next) {
      next = shader->next_deleted;
      if (shader->state)
         delete_state(pipe, shader->state);
      free(shader);
   }
}

void
tf_pipe_delete_shader(struct tf_pipe *pipe, void *shader)
{
   if (!loads_late(pipe)) {
      simple_mtx_lock(&pipe->lock);
      delete_state(pipe, shader);
      simple_mtx_unlock(&pipe->lock);
      return;
   }
   struct tf_late_shader *late = shader;
   late->next_deleted = pipe->deleted_shaders;
   while (!atomic_compare_exchange_weak(&pipe->deleted_shaders, &late->next_deleted, late))
      continue;
   /* Mesa's lock has no function for trying it. */
   if (p_atomic_cmpxchg(&pipe->lock.val, 0, 1) == 0) {
      tf_pipe_sweep_shaders(pipe);
      simple_mtx_unlock(&pipe->lock);
   }
}
