#include "core/transfer.h"

#include "core/allocation.h"
#include "core/queue.h"
#include "util/tf_debug.h"

/* Moving this much takes about as long as waking another thread. */
#define QUICK_SIZE ((size_t)256 << 10)

struct transfer {
   struct tf_command command;
   struct tf_position to, from;
   size_t extent[3];
   bool is_published;   /* It ends at once, as all later work on the device will come after it. */
   size_t pattern_size; /* Zero for a copy. */
   uint8_t pattern[];
};

static unsigned
copy_of(const struct tf_position *position, const struct tf_queue *queue)
{
   return position->mem ? tf_storage_copy_for(position->mem->storage, queue->device_index)
                        : TF_HOST_COPY;
}

static cl_int
resolve(struct tf_position *position, const size_t extent[3], struct tf_queue *queue,
        enum tf_access access)
{
   if (position->mem) {
      unsigned copy = copy_of(position, queue);
      TF_TRY(tf_position_acquire(position, extent, queue, copy, access));
      position->place.memory = position->mem->storage->copies[copy];
   }
   return CL_SUCCESS;
}

static bool
is_1d_array(const struct tf_position *position)
{
   return position->mem && position->mem->type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
}

static struct tf_position
nth_row(const struct tf_position *position, size_t n)
{
   const uint32_t *texel = position->place.texel;
   bool is_layer = is_1d_array(position);
   return tf_image_position(position->mem, (size_t[]){texel[0], texel[1] + (is_layer ? 0 : n),
                                                      texel[2] + (is_layer ? n : 0)});
}

/* The layers of a 1D array pair up with the rows of any other image. */
static cl_int
copy_row_by_row(struct transfer *t, struct tf_queue *queue)
{
   const size_t row[3] = {t->extent[0], 1, 1};
   for (size_t i = 0; i < t->extent[1] * t->extent[2]; i++) {
      struct tf_position to = nth_row(&t->to, i), from = nth_row(&t->from, i);
      TF_TRY(resolve(&from, row, queue, TF_READ));
      TF_TRY(resolve(&to, row, queue, TF_OVERWRITE));
      TF_TRY(tf_pipe_copy(queue->pipe, &to.place, &from.place, row));
   }
   return CL_SUCCESS;
}

static cl_int
execute_transfer(struct tf_command *command, struct tf_queue *queue)
{
   struct transfer *t = (struct transfer *)command;
   if (command->event.type == CL_COMMAND_COPY_IMAGE && is_1d_array(&t->to) != is_1d_array(&t->from))
      return copy_row_by_row(t, queue);
   TF_TRY(resolve(&t->from, t->extent, queue, TF_READ));
   TF_TRY(resolve(&t->to, t->extent, queue, TF_OVERWRITE));
   if (t->pattern_size)
      return tf_pipe_fill(queue->pipe, &t->to.place, t->pattern, t->pattern_size, t->extent);
   TF_TRY(tf_pipe_copy(queue->pipe, &t->to.place, &t->from.place, t->extent));
   return t->is_published ? tf_pipe_publish(queue->pipe) : CL_SUCCESS;
}

static void
finish_transfer(struct tf_command *command)
{
   struct transfer *t = (struct transfer *)command;
   tf_mem_release(t->to.mem);
   tf_mem_release(t->from.mem);
}

static void
describe_transfer(const struct tf_command *command, struct tf_trace_event *event)
{
   const struct transfer *t = (const struct transfer *)command;
   event->kind = TF_TRACE_TRANSFER;
   event->bytes = t->extent[0] * t->extent[1] * t->extent[2];
}

static bool
is_in_place(const struct tf_position *position, const struct tf_queue *queue)
{
   return !position->mem || tf_storage_is_at(position->mem->storage, copy_of(position, queue));
}

static bool
is_coherent(const struct tf_position *position)
{
   return position->mem && position->mem->storage->aliases;
}

static bool
is_quick(const struct transfer *t, struct tf_queue *queue)
{
   if (!is_in_place(&t->to, queue) || !is_in_place(&t->from, queue))
      return false;
   bool is_small = t->extent[0] * t->extent[1] * t->extent[2] <= QUICK_SIZE;
   if (copy_of(&t->to, queue) == TF_HOST_COPY && copy_of(&t->from, queue) == TF_HOST_COPY)
      return is_small;
   if (tf_device_runs_on_host(queue->device))
      return is_small && !tf_pipe_is_busy(queue->pipe);
   /* A driver makes a copy within the host's memory itself, once the device has caught up. */
   if (is_coherent(&t->to) && !t->pattern_size && (!t->from.mem || is_coherent(&t->from)))
      return false;
   /* Whatever reads a device's memory on the host has to wait for the device. */
   if (!t->to.mem || t->extent[1] * t->extent[2] > 1)
      return false;
   return t->from.mem ? !t->from.mem->format && !t->to.mem->format : is_small;
}

/* Host memory that the device itself reaches is the device's to move, as earlier kernels may still
 * be using it. Takes a reference if so. */
static void
find_coherent(struct tf_position *position, const size_t extent[3], const struct tf_queue *queue)
{
   const struct tf_place *place = &position->place;
   if (!place->memory.host)
      return;
   struct tf_position found =
      tf_pointer_position(queue->context, place->memory.host + place->offset);
   if (found.mem && found.mem->storage->aliases & 1u << copy_of(&found, queue) &&
       tf_place_span(place, extent) <= found.mem->size - found.place.offset)
      *position = (struct tf_position){
         found.mem, {{0}, found.place.offset, place->row_pitch, place->slice_pitch}};
   else
      tf_mem_release(found.mem);
}

static cl_int
enqueue(const struct tf_enqueue *request, const struct tf_position *to,
        const struct tf_position *from, const void *pattern, size_t pattern_size,
        const size_t extent[3])
{
   static const struct tf_command_kind kind = {execute_transfer, finish_transfer,
                                               .describe = describe_transfer};
   static const struct tf_command_kind empty = {NULL, finish_transfer};
   struct transfer *t =
      tf_command_create(request, extent[0] ? &kind : &empty, sizeof(*t) + pattern_size);
   if (!t)
      return tf_out_of_memory();
   t->to = *to;
   t->from = *from;
   if (to->mem)
      tf_mem_retain(to->mem);
   if (from->mem)
      tf_mem_retain(from->mem);
   if (request->queue->context->has_allocations &&
       !tf_device_runs_on_host(request->queue->device)) {
      find_coherent(&t->to, extent, request->queue);
      find_coherent(&t->from, extent, request->queue);
   }
   memcpy(t->extent, extent, sizeof(t->extent));
   t->pattern_size = pattern_size;
   if (pattern_size)
      memcpy(t->pattern, pattern, pattern_size);
   t->command.is_quick = is_quick(t, request->queue);
   t->is_published = request->queue->device->screen->extras->publish && request->blocks &&
                     t->to.mem && !is_coherent(&t->to) && !is_coherent(&t->from) &&
                     t->command.is_quick && !t->command.event.is_profiled;
   t->command.is_deferred =
      t->to.mem && !t->is_published && !tf_device_runs_on_host(request->queue->device);
   return tf_queue_submit(request, &t->command);
}

cl_int
tf_enqueue_copy(const struct tf_enqueue *request, const struct tf_position *to,
                const struct tf_position *from, const size_t extent[3])
{
   return enqueue(request, to, from, NULL, 0, extent);
}

cl_int
tf_enqueue_fill(const struct tf_enqueue *request, const struct tf_position *to, const void *pattern,
                size_t pattern_size, const size_t extent[3])
{
   return enqueue(request, to, &(struct tf_position){0}, pattern, pattern_size, extent);
}

cl_int
tf_enqueue_nothing(const struct tf_enqueue *request)
{
   return tf_enqueue_fill(request, &(struct tf_position){0}, NULL, 0, (size_t[]){0, 1, 1});
}

struct migration {
   struct tf_command command;
   cl_mem_migration_flags flags;
   unsigned count;
   struct tf_mem *mems[];
};

static cl_int
execute_migration(struct tf_command *command, struct tf_queue *queue)
{
   struct migration *m = (struct migration *)command;
   enum tf_access access =
      m->flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED ? TF_OVERWRITE : TF_READ;
   for (unsigned i = 0; i < m->count; i++) {
      unsigned copy = m->flags & CL_MIGRATE_MEM_OBJECT_HOST
                         ? TF_HOST_COPY
                         : tf_storage_copy_for(m->mems[i]->storage, queue->device_index);
      TF_TRY(tf_mem_acquire(m->mems[i], queue, copy, access));
   }
   return CL_SUCCESS;
}

static void
finish_migration(struct tf_command *command)
{
   struct migration *m = (struct migration *)command;
   for (unsigned i = 0; i < m->count; i++)
      tf_mem_release(m->mems[i]);
}

cl_int
tf_enqueue_migration(const struct tf_enqueue *request, const cl_mem *mems, unsigned count,
                     cl_mem_migration_flags flags)
{
   static const struct tf_command_kind kind = {execute_migration, finish_migration};
   struct migration *m =
      tf_command_create(request, &kind, sizeof(*m) + count * sizeof(struct tf_mem *));
   if (!m)
      return tf_out_of_memory();
   m->flags = flags;
   m->count = count;
   for (unsigned i = 0; i < count; i++)
      m->mems[i] = tf_mem_retain((struct tf_mem *)mems[i]);
   m->command.is_deferred = !tf_device_runs_on_host(request->queue->device);
   return tf_queue_submit(request, &m->command);
}
