#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>

#include "drivers/nvidia/nvidia.h"

static cu_result
launch(struct tf_nv_context *context, struct tf_driver_variant *variant,
       const struct tf_nv_key *key, const struct pipe_grid_info *grid)
{
   const struct tf_nv_code *code = variant->loaded;
   const struct tf_kernel_ir *ir = tf_driver_kernel_ir(context->base.kernel);
   size_t views_at =
      ir->input_size + key->linear_count * sizeof(struct tf_linear_view[TF_VIEW_KINDS]);
   size_t size = views_at + code->slot_count * sizeof(struct tf_nv_view);
   alignas(struct tf_nv_view) uint8_t parameters[size + 1];
   if (ir->input_size)
      memcpy(parameters, context->base.inputs, ir->input_size);
   tf_nv_fill_linear_views(context, key, (void *)(parameters + ir->input_size));
   struct tf_nv_view *views = (struct tf_nv_view *)(parameters + views_at);
   for (unsigned i = 0; i < code->slot_count; i++)
      TF_CUDA_TRY(tf_nv_fill_view(context, code->slots[i], &views[i]));

   unsigned shared_size = ir->local_size + grid->variable_shared_mem;
   if (context->base.hints->recording)
      return tf_nv_record(context->base.hints->recording, variant, grid, shared_size, parameters,
                          size);
   struct tf_nv_stream *stream = context->stream;
   void *extra[] = {CU_LAUNCH_PARAMETERS, parameters, CU_LAUNCH_PARAMETERS_SIZE, &size, NULL};
   TF_CUDA_TRY(tf_nv_stream_prepare(stream));
   stream->recent_launches++;
   return tf_cuda.LaunchKernel(code->function, grid->grid[0], grid->grid[1], grid->grid[2],
                               grid->block[0], grid->block[1], grid->block[2], shared_size,
                               stream->handle, NULL, size ? extra : NULL);
}

void
tf_nv_launch_grid(struct pipe_context *base, const struct pipe_grid_info *grid)
{
   struct tf_nv_context *context = tf_nv_context(base);
   struct tf_nv_screen *screen = tf_nv_screen(base->screen);
   const struct tf_kernel_ir *ir = tf_driver_kernel_ir(context->base.kernel);
   size_t key_size = tf_nv_key_size(ir);
   alignas(struct tf_nv_key) uint8_t key_bytes[key_size];
   struct tf_nv_key *key = (struct tf_nv_key *)key_bytes;
   tf_nv_fill_key(context, key);

   char *log;
   struct tf_driver_variant *variant = tf_driver_variant_acquire(
      context->base.kernel,
      &(struct tf_variant_query){context->base.hints, context->base.inputs, key, key_size}, &log);
   bool has_failed = !variant || !tf_nv_enter(screen);
   if (!has_failed) {
      cu_result result = launch(context, variant, key, grid);
      has_failed = !tf_nv_leave(result);
      if (has_failed && asprintf(&log, "error: CUDA: %s\n", tf_cuda_describe(result)) < 0)
         log = NULL;
   }
   if (variant)
      tf_driver_variant_release(variant, context->stream->ns_per_launch);
   if (has_failed)
      tf_driver_context_fail(&context->base, log);
}

void
tf_nv_compile_ahead(struct pipe_screen *screen, void *kernel, const struct pipe_grid_info *grid,
                    const struct tf_launch_hints *hints)
{
   struct tf_nv_key key;
   memset(&key, 0, sizeof(key));
   key.capability = tf_nv_screen(screen)->capability;
   tf_driver_variant_order_ahead(kernel,
                                 &(struct tf_variant_query){hints, NULL, &key, sizeof(key)});
}

bool
tf_nv_check_kernel(struct pipe_screen *screen, const struct tf_kernel_source *source,
                   const struct tf_trial *trial, char **log)
{
   size_t size = tf_nv_key_size(source->ir);
   alignas(struct tf_nv_key) uint8_t key_bytes[size];
   struct tf_nv_key *key = memset(key_bytes, 0, size);
   key->capability = tf_nv_screen(screen)->capability;
   tf_driver_guess_slots(source->ir, trial, key->slots);
   const struct tf_variant_query query = {trial ? &trial->hints : NULL, NULL, key, size};
   return tf_driver_kernel_check(screen, &tf_nv_loader, source, &query, log);
}
