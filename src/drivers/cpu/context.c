/* A context only holds the state of the next launch, which has ended when launch_grid returns. */
#include <stdlib.h>

#include "drivers/cpu/cpu.h"

static struct tf_cpu_context_state *
state_of(struct pipe_context *context)
{
   return (struct tf_cpu_context_state *)context;
}

static void
destroy(struct pipe_context *context)
{
   free(state_of(context)->log);
   free(context);
}

static void
bind_kernel(struct pipe_context *context, void *kernel)
{
   state_of(context)->kernel = kernel;
}

static void
delete_kernel(struct pipe_context *context, void *kernel)
{
   tf_driver_kernel_destroy(kernel);
}

static void
get_kernel_info(struct pipe_context *context, void *kernel,
                struct pipe_compute_state_object_info *info)
{
   unsigned width = context->screen->compute_caps.subgroup_sizes;
   *info = (struct pipe_compute_state_object_info){TF_CPU_MAX_GROUP_SIZE, width, width,
                                                   tf_driver_kernel_ir(kernel)->private_size};
}

static void
set_inputs(struct pipe_context *context, mesa_shader_stage stage, unsigned index,
           const struct pipe_constant_buffer *inputs)
{
   state_of(context)->inputs = inputs->user_buffer;
}

struct pipe_context *
tf_cpu_context_create(struct pipe_screen *screen, void *priv, unsigned flags)
{
   struct tf_cpu_context_state *state = calloc(1, sizeof(*state));
   if (!state)
      return NULL;
   struct pipe_context *context = &state->base;
   context->screen = screen;
   context->destroy = destroy;
   context->bind_compute_state = bind_kernel;
   context->delete_compute_state = delete_kernel;
   context->get_compute_state_info = get_kernel_info;
   context->set_constant_buffer = set_inputs;
   context->launch_grid = tf_cpu_launch_grid;
   tf_cpu_context_init_textures(context);
   tf_cpu_context_init_views(context);
   return context;
}
