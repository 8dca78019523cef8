/* A context only holds the state of the next launch, which has ended when launch_grid returns. */
#include <stdlib.h>

#include "drivers/cpu/cpu.h"

static void
destroy(struct pipe_context *context)
{
   tf_driver_context_finish(tf_driver_context(context));
   free(context);
}

struct pipe_context *
tf_cpu_context_create(struct pipe_screen *screen, void *priv, unsigned flags)
{
   struct tf_cpu_context_state *state = calloc(1, sizeof(*state));
   if (!state)
      return NULL;
   tf_driver_context_init(&state->base, screen);
   state->base.bind_view = tf_cpu_bind_view;
   state->launch.pause = tf_cpu_strand_pause;
   state->launch.spend = tf_cpu_draft_spend;
   state->launch.save = tf_cpu_draft_save;
   struct pipe_context *context = &state->base.base;
   context->destroy = destroy;
   context->launch_grid = tf_cpu_launch_grid;
   tf_cpu_context_init_textures(context);
   return context;
}
