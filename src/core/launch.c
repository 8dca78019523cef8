/* Makes and executes launches. Addresses are filled in when the command executes, once each memory
 * object has reached the device. */
#include "core/launch.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/edges.h"
#include "core/group_size.h"
#include "core/print.h"
#include "core/queue.h"
#include "core/snapshot.h"
#include "util/os_time.h"
#include "util/tf_debug.h"

/* A prime, so that each launch of a repeated sequence gets its turn. */
#define TIMING_PERIOD 17

static struct tf_view
view_of(const struct tf_use *use, struct tf_memory memory)
{
   const struct tf_mem *image = use->mem;
   return (struct tf_view){{memory, image->offset, image->row_pitch, image->slice_pitch},
                           tf_image_shape(image),
                           use->image_access};
}

/* Where an object lies in a copy: at an address on the host, or at an offset in a resource. */
struct extent {
   const void *resource;
   uintptr_t begin, end;
};

static void
describe_memory(struct tf_launch *launch, const struct extent *extents)
{
   struct tf_launch_hints *hints = &launch->grid.hints;
   hints->has_distinct_buffers =
      !launch->has_unknown_pointers && !(launch->meets_host && launch->grid.ir->synchronizes);
   hints->largest_buffer = launch->has_unknown_pointers ? UINT64_MAX : 0;
   hints->total_bytes = 0;
   for (const struct extent *a = extents; a < extents + launch->use_count; a++) {
      hints->largest_buffer = MAX2(hints->largest_buffer, a->end - a->begin);
      hints->total_bytes += a->end - a->begin;
      for (const struct extent *b = extents; b < a; b++)
         hints->has_distinct_buffers &=
            a->resource != b->resource || a->end <= b->begin || b->end <= a->begin;
   }
}

static cl_int
fetch(struct tf_mem *mem, enum tf_access access, struct tf_queue *queue, struct tf_memory *memory)
{
   unsigned copy = tf_storage_copy_for(mem->storage, queue->device_index);
   TF_TRY(tf_mem_acquire(mem, queue, copy, access));
   *memory = mem->storage->copies[copy];
   return CL_SUCCESS;
}

static cl_int
fetch_reached(struct tf_launch *launch, struct tf_queue *queue)
{
   launch->grid.reached_count = 0;
   util_dynarray_foreach(&launch->reached, struct tf_mem *, mem) {
      struct tf_memory memory;
      TF_TRY(fetch(*mem, (*mem)->flags & CL_MEM_READ_ONLY ? TF_READ : TF_WRITE, queue, &memory));
      if (memory.resource)
         launch->grid.reached[launch->grid.reached_count++] = memory.resource;
   }
   return CL_SUCCESS;
}

static cl_int
run(struct tf_launch *launch, struct tf_queue *queue, struct tf_memory print_buffer)
{
   struct tf_grid *grid = &launch->grid;
   const struct tf_kernel_ir *ir = grid->ir;
   unsigned view_count = ir->texture_count + ir->image_count;
   struct tf_view views[view_count + 1];
   struct tf_binding bindings[ir->input_count + view_count + 1];
   struct extent extents[launch->use_count + 1];
   TF_TRY(fetch_reached(launch, queue));
   grid->binding_count = 0;
   for (unsigned i = 0; i < launch->use_count; i++) {
      const struct tf_use *use = &launch->uses[i];
      struct tf_memory memory;
      TF_TRY(fetch(use->mem, use->access, queue, &memory));
      uintptr_t begin = (uintptr_t)memory.host + use->mem->offset;
      extents[i] = (struct extent){memory.resource, begin, begin + use->mem->size};
      if (i < view_count)
         views[i] = view_of(use, memory);
      else
         bindings[grid->binding_count++] =
            (struct tf_binding){memory, use->mem->offset + use->offset, use->input_offset};
   }
   for (unsigned i = 0; i < ir->input_count; i++) {
      const struct tf_input *input = &ir->inputs[i];
      if (input->kind == TF_INPUT_CONSTANT_DATA)
         bindings[grid->binding_count++] =
            (struct tf_binding){launch->code->constant_data, 0, input->offset};
      else if (input->kind == TF_INPUT_PROGRAM_DATA)
         bindings[grid->binding_count++] = (struct tf_binding){
            launch->code->variables->memory, launch->code->variables->offset, input->offset};
      else if (input->kind == TF_INPUT_PRINTF_BUFFER)
         bindings[grid->binding_count++] = (struct tf_binding){print_buffer, 0, input->offset};
   }
   grid->bindings = bindings;
   grid->textures = views;
   grid->images = views + ir->texture_count;
   describe_memory(launch, extents);
   char *log = NULL;
   cl_int err = tf_pipe_launch(queue->pipe, grid, &log);
   if (log)
      tf_context_report(queue->context, log);
   free(log);
   return err;
}

static cl_int
run_and_print(struct tf_launch *launch, struct tf_queue *queue)
{
   size_t size = queue->device->target.printf_buffer_size;
   struct tf_memory buffer;
   TF_TRY(tf_print_begin(queue->pipe, &buffer, size));
   cl_int err = run(launch, queue, buffer);
   TF_TRY(tf_print_end(queue->pipe, &buffer, size, launch->code));
   return err;
}

/* Only a launch that was enqueued alone, on the host, has use for its time. Without a loop, one
 * that was quick hardly ever stops being so. */
static bool
is_worth_timing(const struct tf_launch *launch)
{
   const struct tf_command *command = &launch->command;
   return !command->is_deferred && command->serial &&
          (!command->is_quick || launch->grid.ir->has_loop || command->serial % TIMING_PERIOD == 0);
}

static cl_int
execute(struct tf_command *command, struct tf_queue *queue)
{
   struct tf_launch *launch = (struct tf_launch *)command;
   if (launch->grid.ir->printf_formats)
      return run_and_print(launch, queue);
   if (!is_worth_timing(launch))
      return run(launch, queue, (struct tf_memory){0});
   int64_t start = os_time_get_nano();
   cl_int err = run(launch, queue, (struct tf_memory){0});
   atomic_store_explicit(&launch->variant->quick_launch,
                         os_time_get_nano() - start < TF_QUICK_NS ? launch->hash : 0,
                         memory_order_relaxed);
   return err;
}

static void
describe(const struct tf_command *command, struct tf_trace_event *event)
{
   const struct tf_launch *launch = (const struct tf_launch *)command;
   const struct tf_grid *grid = &launch->grid;
   event->kind = TF_TRACE_KERNEL;
   event->name = launch->kernel->function->signature->name;
   for (unsigned i = 0; i < 3; i++) {
      event->local_size[i] = grid->group_size[i];
      event->global_size[i] = grid->group_size[i] * grid->group_count[i];
      for (const struct tf_edge *edge = grid->edges; edge < grid->edges + grid->edge_count; edge++)
         event->global_size[i] = MAX2(
            event->global_size[i], edge->base_id[i] + edge->group_size[i] * edge->group_count[i]);
   }
}

static const struct tf_command_kind launch_kind = {execute, tf_launch_drop_snapshot,
                                                   .reports_failures = true, describe};

bool
tf_launch_can_be_recorded(const struct tf_command *step)
{
   if (step->kind != &launch_kind)
      return false;
   const struct tf_kernel_ir *ir = ((const struct tf_launch *)step)->grid.ir;
   return !ir->printf_formats && !ir->texture_count && !ir->image_count;
}

cl_int
tf_launch_record(struct tf_command *step, struct tf_queue *queue, struct tf_recording *recording)
{
   struct tf_launch *launch = (struct tf_launch *)step;
   launch->grid.hints.recording = recording;
   cl_int err = run(launch, queue, (struct tf_memory){0});
   launch->grid.hints.recording = NULL;
   return err;
}

cl_int
tf_launch_fetch(struct tf_command *step, struct tf_queue *queue)
{
   struct tf_launch *launch = (struct tf_launch *)step;
   struct tf_memory memory;
   for (unsigned i = 0; i < launch->use_count; i++)
      TF_TRY(fetch(launch->uses[i].mem, launch->uses[i].access, queue, &memory));
   return fetch_reached(launch, queue);
}

static bool
is_in_place(const struct tf_mem *mem, const struct tf_queue *queue)
{
   return tf_storage_is_at(mem->storage, tf_storage_copy_for(mem->storage, queue->device_index));
}

static uint64_t
hash_words(uint64_t hash, const uint64_t *words, size_t count)
{
   for (size_t i = 0; i < count; i++)
      hash = (hash ^ hash >> 29 ^ words[i]) * 0x9e3779b97f4a7c15;
   return hash;
}

/* On the host, a launch counts as quick if its like just was. */
static bool
is_quick(struct tf_launch *launch, const struct tf_queue *queue)
{
   const struct tf_grid *grid = &launch->grid;
   launch->hash = hash_words(hash_words(1 + grid->group_size[0] + (grid->group_size[1] << 11) +
                                           (grid->group_size[2] << 21),
                                        grid->group_count, 3),
                             (const uint64_t *)grid->inputs, grid->ir->input_size / 8);
   for (unsigned i = 0; i < launch->use_count; i++) {
      if (!is_in_place(launch->uses[i].mem, queue))
         return false;
   }
   util_dynarray_foreach(&launch->reached, struct tf_mem *, mem) {
      if (!is_in_place(*mem, queue))
         return false;
   }
   return !launch->command.may_wait && !tf_pipe_is_busy(queue->pipe) &&
          (launch->command.is_deferred || launch->variant->quick_launch == launch->hash);
}

/* A driver has code for each size of group, and may for each magnitude of range. */
static bool
is_first_of_its_size(const struct tf_launch *launch)
{
   const struct tf_grid *grid = &launch->grid;
   uint64_t groups = grid->group_count[0] * grid->group_count[1] * grid->group_count[2];
   unsigned kind = grid->group_size[0] * 7 + grid->group_size[1] * 3 + grid->group_size[2] +
                   util_logbase2_64(groups | 1);
   _Atomic uint64_t *seen = &launch->variant->sizes_enqueued;
   uint64_t bit = BITFIELD64_BIT(kind % 61);
   return !(*seen & bit) && !(atomic_fetch_or(seen, bit) & bit);
}

/* Lets a kernel compile while the commands before it still do, or while more are recorded. Its
 * memory may not have a place yet, so the hints are a guess. */
static void
compile_ahead(struct tf_launch *launch, const struct tf_enqueue *request)
{
   struct tf_queue *queue = request->queue;
   simple_mtx_lock(&queue->lock);
   bool must_wait = queue->open_count || request->recorded;
   simple_mtx_unlock(&queue->lock);
   if (!must_wait)
      return;
   const struct tf_kernel_ir *ir = launch->grid.ir;
   struct extent extents[launch->use_count + 1];
   struct tf_view views[ir->texture_count + ir->image_count + 1];
   for (unsigned i = 0; i < launch->use_count; i++) {
      const struct tf_mem *mem = launch->uses[i].mem;
      extents[i] = (struct extent){mem->storage, mem->offset, mem->offset + mem->size};
      if (i < ir->texture_count + ir->image_count)
         views[i] = view_of(&launch->uses[i], (struct tf_memory){0});
   }
   describe_memory(launch, extents);
   struct tf_grid grid = launch->grid;
   grid.textures = views;
   grid.images = views + ir->texture_count;
   tf_grid_compile_ahead(queue->device->screen, &grid);
}

static struct tf_launch_hints
hints_for(const struct tf_device *device, const struct tf_ndrange *range,
          const uint64_t group_count[3])
{
   bool is_whole = tf_grid_fits(device->screen, group_count);
   struct tf_launch_facts facts = {.from_origin = is_whole, .small_range = true};
   for (unsigned i = 0; i < 3; i++) {
      facts.local_size[i] = MIN2(range->group_size[i], range->size[i]);
      facts.from_origin &= range->offset[i] == 0;
      facts.small_range &= range->offset[i] + range->size[i] <= INT32_MAX;
   }
   return (struct tf_launch_hints){facts, is_whole};
}

/* Rounded up, so that a few variants serve all sizes. */
static uint32_t
local_memory_bound(const struct tf_kernel *kernel, const struct tf_code *code)
{
   uint64_t size = MAX2(tf_kernel_local_size(kernel, code->ir), 1024);
   return MIN2(util_next_power_of_two64(size), code->device->target.local_memory_size);
}

static cl_int
check_resources(const struct tf_kernel *kernel, const struct tf_code *code,
                const struct tf_ndrange *range, const struct tf_variant *variant)
{
   uint64_t local_size = tf_kernel_local_size(kernel, code->ir);
   if (local_size > code->device->target.local_memory_size)
      return tf_error(CL_OUT_OF_RESOURCES, "%" PRIu64 " bytes of local memory", local_size);
   uint32_t items = range->group_size[0] * range->group_size[1] * range->group_size[2];
   uint32_t subgroups = code->ir->required_subgroup_count;
   if (subgroups && DIV_ROUND_UP(items, code->ir->subgroup_size) != subgroups)
      return tf_error(CL_INVALID_WORK_GROUP_SIZE, "the kernel requires %u sub-groups", subgroups);
   if (items > variant->max_group_size)
      return tf_error(CL_OUT_OF_RESOURCES, "at most %u work-items fit", variant->max_group_size);
   return CL_SUCCESS;
}

cl_int
tf_enqueue_launch(const struct tf_enqueue *request, struct tf_kernel *kernel,
                  struct tf_ndrange *range)
{
   struct tf_queue *queue = request->queue;
   struct tf_code *code = &kernel->function->codes[queue->device_index];
   TF_TRY(tf_function_lower(kernel->function, code));
   if (!range->size[0] || !range->size[1] || !range->size[2])
      return tf_queue_mark(request, false);
   if (!range->group_size[0] && code->ir->required_subgroup_count)
      return tf_error(CL_INVALID_WORK_GROUP_SIZE,
                      "a required count of sub-groups needs a local size");
   if (!range->group_size[0])
      tf_choose_group_size(queue->device, range);

   const struct tf_kernel_ir *ir = code->ir;
   struct tf_grid grid = {.ir = ir, .dimensions = range->dimensions};
   for (unsigned i = 0; i < 3; i++) {
      grid.group_size[i] = MIN2(range->group_size[i], range->size[i]);
      grid.group_count[i] = range->size[i] / grid.group_size[i];
   }
   grid.hints = hints_for(queue->device, range, grid.group_count);
   grid.hints.is_timed = queue->properties & CL_QUEUE_PROFILING_ENABLE;
   if (queue->device->target.static_local_memory)
      grid.hints.facts.local_memory_bound = local_memory_bound(kernel, code);
   struct tf_variant *variant;
   TF_TRY(tf_kernel_variant(kernel, code, &grid.hints.facts, &variant));
   TF_TRY(check_resources(kernel, code, range, variant));
   grid.shader = variant->shader;
   struct tf_edge edges[TF_MAX_EDGES];
   TF_TRY(tf_find_edges(kernel, code, range, &grid, edges));

   unsigned max_uses = ir->texture_count + ir->image_count + ir->input_count;
   size_t inputs_at = align64(sizeof(struct tf_launch) + max_uses * sizeof(struct tf_use), 16);
   size_t edges_at = inputs_at + ir->input_size;
   size_t samplers_at = edges_at + grid.edge_count * sizeof(*edges);
   struct tf_launch *launch = tf_command_create(
      request, &launch_kind, samplers_at + ir->sampler_count * sizeof(*grid.samplers));
   if (!launch)
      return tf_out_of_memory();
   grid.inputs = (uint8_t *)launch + inputs_at;
   grid.edges = memcpy((uint8_t *)launch + edges_at, edges, samplers_at - edges_at);
   launch->kernel = tf_kernel_retain(kernel);
   launch->code = code;
   launch->variant = variant;
   launch->grid = grid;
   launch->command.is_deferred = !tf_device_runs_on_host(queue->device);
   cl_int err = tf_launch_take_snapshot(
      launch, range, (struct tf_sampler_mode *)((uint8_t *)launch + samplers_at));
   if (err != CL_SUCCESS) {
      tf_command_discard(&launch->command);
      return err;
   }
   /* The thread that enqueues may be the one that the kernel polls for. */
   launch->command.may_wait = ir->printf_formats || (launch->meets_host && ir->synchronizes &&
                                                     ir->has_loop && !launch->command.is_deferred);
   launch->command.is_quick = is_quick(launch, queue);
   if (queue->device->screen->extras->compile_ahead && is_first_of_its_size(launch)) {
      launch->command.is_quick = false;
      compile_ahead(launch, request);
   }
   return tf_queue_submit(request, &launch->command);
}
