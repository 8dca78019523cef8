#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>

#include "drivers/nvidia/nvidia.h"
#include "util/tf_debug.h"

/* Threads for each multiprocessor that merging must leave. */
#define MIN_THREADS 1536
/* A larger block leaves a thread too few registers for several work-items. */
#define MAX_MERGED_GROUP_SIZE 512
#define MIN_MERGED_ROW 8
#define MIN_MERGED_COLUMN 8 /* In groups. */
/* With no more shared memory, a multiprocessor still holds most of its threads. */
#define MAX_LOCAL_BYTES_PER_THREAD 64
/* A draft is not merged. Either of these shows that its kernel is worth a second compilation. */
#define HOT_DRAFT_LAUNCHES 16
#define HOT_DRAFT_NS 5000000

static uint64_t
count_items(const struct pipe_grid_info *grid)
{
   return (uint64_t)grid->block[0] * grid->block[1] * grid->block[2] * grid->grid[0] *
          grid->grid[1] * grid->grid[2];
}

/* A block may run several groups if enough blocks remain to fill the GPU. */
static struct tf_nv_merge_plan
offer_merge(const struct pipe_screen *screen, const struct tf_kernel_ir *ir,
            const struct pipe_grid_info *grid)
{
   uint64_t threads = (uint64_t)grid->block[0] * grid->block[1] * grid->block[2];
   if (threads > MAX_MERGED_GROUP_SIZE || grid->block[0] < MIN_MERGED_ROW || ir->synchronizes ||
       ir->synchronizes_locally || tf_debug(TF_DEBUG_NO_MERGING))
      return (struct tf_nv_merge_plan){0};
   uint64_t items = count_items(grid);
   uint64_t local_size = align(ir->local_size + grid->variable_shared_mem, TF_NV_BUFFER_ALIGNMENT);
   /* Work-items of a column share the loads that differ along a row, which cost the most. */
   unsigned axis = grid->grid[1] >= MIN_MERGED_COLUMN && grid->block[1] % 2 == 0;
   for (unsigned factor = TF_NV_MAX_MERGED; factor > 1; factor /= 2) {
      if (items / factor >= (uint64_t)MIN_THREADS * screen->compute_caps.max_compute_units &&
          factor <= grid->grid[axis] && (axis == 0 || grid->block[axis] % factor == 0) &&
          factor * local_size <= threads * MAX_LOCAL_BYTES_PER_THREAD)
         return (struct tf_nv_merge_plan){factor, axis, grid->grid[axis] % factor == 0};
   }
   return (struct tf_nv_merge_plan){0};
}

static cu_result
launch(struct tf_nv_context *context, struct tf_driver_variant *variant, struct tf_nv_race *race,
       const struct tf_nv_key *key, const struct pipe_grid_info *grid)
{
   struct tf_nv_code *code = variant->loaded;
   const struct tf_kernel_ir *ir = tf_driver_kernel_ir(context->base.kernel);
   size_t views_at =
      ir->input_size + key->linear_count * sizeof(struct tf_linear_view[TF_VIEW_KINDS]);
   size_t size = views_at + code->header.slot_count * sizeof(struct tf_nv_view);
   alignas(struct tf_nv_view) uint8_t parameters[size + sizeof(struct tf_nv_merged_inputs)];
   if (ir->input_size)
      memcpy(parameters, context->base.inputs, ir->input_size);
   tf_nv_fill_linear_views(context, key, (void *)(parameters + ir->input_size));
   struct tf_nv_view *views = (struct tf_nv_view *)(parameters + views_at);
   for (unsigned i = 0; i < code->header.slot_count; i++)
      TF_CUDA_TRY(tf_nv_fill_view(context, code->slots[i], &views[i]));

   struct cu_launch_shape shape = {.shared_size = ir->local_size + grid->variable_shared_mem};
   memcpy(shape.grid, grid->grid, sizeof(shape.grid));
   memcpy(shape.block, grid->block, sizeof(shape.block));
   if (code->header.merged_groups > 1) {
      const struct tf_nv_merged_inputs merged = {code->header.merged_groups,
                                                 grid->grid[key->merge.axis],
                                                 align(shape.shared_size, TF_NV_BUFFER_ALIGNMENT)};
      memcpy(parameters + size, &merged, sizeof(merged));
      size += sizeof(merged);
      shape.grid[key->merge.axis] = DIV_ROUND_UP(merged.group_count, merged.factor);
      shape.shared_size = merged.factor * merged.local_size;
   }
   const struct tf_nv_launch made = {variant, code, shape, parameters, size};
   struct tf_recording *recording = context->base.hints->recording;
   return recording ? tf_nv_record(recording, &made)
          : race    ? tf_nv_race_run(race, context->stream, &made, (double)count_items(grid))
                    : tf_nv_batch_add(context->stream, &made);
}

static void
watch_draft(struct tf_driver_kernel *kernel, struct tf_driver_variant *draft,
            const struct tf_variant_query *query)
{
   uint64_t step = draft->run_ns >= HOT_DRAFT_NS ? HOT_DRAFT_LAUNCHES : 1;
   uint64_t before = atomic_fetch_add(&draft->work, step);
   if (before < HOT_DRAFT_LAUNCHES && before + step >= HOT_DRAFT_LAUNCHES)
      tf_driver_variant_improve(kernel, draft, query, TF_DRAFT_SERVES_ON);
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
   key->merge = offer_merge(base->screen, ir, grid);

   struct tf_driver_kernel *kernel = context->base.kernel;
   const struct tf_launch_hints *hints = context->base.hints;
   const struct tf_variant_query query = {hints, context->base.inputs, key, key_size,
                                          .takes_draft = key->merge.factor && !hints->is_timed &&
                                                         !hints->recording};
   char *log;
   struct tf_driver_variant *variant = tf_driver_variant_acquire(kernel, &query, &log);
   if (variant && variant->is_draft)
      watch_draft(kernel, variant, &query);
   bool has_failed = !variant || !tf_nv_enter(screen);
   if (!has_failed) {
      struct tf_driver_variant *runner;
      struct tf_nv_race *race = tf_nv_race_enter(kernel, variant, &query, &runner);
      cu_result result = launch(context, runner, race, key, grid);
      tf_nv_race_leave(race);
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
                    const struct tf_launch_hints *hints, const struct tf_image_slot_key *slots)
{
   const struct tf_kernel_ir *ir = tf_driver_kernel_ir(kernel);
   size_t size = tf_nv_key_size(ir);
   alignas(struct tf_nv_key) uint8_t key_bytes[size];
   struct tf_nv_key *key = memset(key_bytes, 0, size);
   key->capability = tf_nv_screen(screen)->capability;
   /* Most images are textures, whose samplers are not built in. */
   for (unsigned i = 0; i < tf_kernel_ir_slot_count(ir); i++)
      memcpy(key->slots[i].views, slots[i].views, sizeof(slots[i].views));
   key->merge = offer_merge(screen, ir, grid);
   tf_driver_variant_order_ahead(kernel, &(struct tf_variant_query){hints, NULL, key, size});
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
