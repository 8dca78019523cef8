#include "core/map.h"

#include <stdlib.h>

#include "core/queue.h"
#include "util/tf_debug.h"

struct region {
   struct tf_position position;
   size_t extent[3];
   cl_map_flags flags;
};

struct mapping {
   struct list_head link;
   void *pointer;
   struct region region;
};

struct map_command {
   struct tf_command command;
   struct region region;
   struct mapping *ending; /* An unmap's. */
};

static cl_int
execute_map(struct tf_command *command, struct tf_queue *queue)
{
   const struct region *region = &((struct map_command *)command)->region;
   return tf_position_acquire(&region->position, region->extent, queue, TF_HOST_COPY,
                              region->flags & CL_MAP_WRITE_INVALIDATE_REGION ? TF_OVERWRITE
                                                                             : TF_READ);
}

static cl_int
execute_unmap(struct tf_command *command, struct tf_queue *queue)
{
   const struct region *region = &((struct map_command *)command)->region;
   if (region->flags == CL_MAP_READ)
      return CL_SUCCESS;
   TF_TRY(
      tf_position_acquire(&region->position, region->extent, queue, TF_HOST_COPY, TF_OVERWRITE));
   unsigned copy = tf_storage_copy_for(region->position.mem->storage, queue->device_index);
   return tf_position_acquire(&region->position, region->extent, queue, copy, TF_READ_IN_TURN);
}

static void
finish(struct tf_command *command)
{
   tf_mem_release(((struct map_command *)command)->region.position.mem);
}

static cl_int
submit(const struct tf_enqueue *request, struct map_command *map, const struct region *region)
{
   struct tf_storage *storage = tf_mem_retain(region->position.mem)->storage;
   map->region = *region;
   map->command.is_quick =
      tf_storage_is_at(storage, TF_HOST_COPY) &&
      tf_storage_copy_for(storage, request->queue->device_index) == TF_HOST_COPY;
   return tf_queue_submit(request, &map->command);
}

/* Equal pointers cannot be told apart, so the one that may have been written goes last. */
static struct mapping *
take_mapping(struct tf_mem *mem, void *pointer)
{
   struct mapping *found = NULL;
   simple_mtx_lock(&mem->lock);
   list_for_each_entry(struct mapping, mapping, &mem->mappings, link) {
      if (mapping->pointer == pointer && (!found || found->region.flags != CL_MAP_READ))
         found = mapping;
   }
   if (found)
      list_del(&found->link);
   simple_mtx_unlock(&mem->lock);
   return found;
}

static void
add_mapping(struct tf_mem *mem, struct mapping *mapping)
{
   simple_mtx_lock(&mem->lock);
   list_add(&mapping->link, &mem->mappings);
   simple_mtx_unlock(&mem->lock);
}

/* One that ran short may have left the writes behind, so it can be tried again. */
static void
finish_unmap(struct tf_command *command)
{
   struct mapping *mapping = ((struct map_command *)command)->ending;
   if (command->result == CL_SUCCESS ||
       command->result == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
      free(mapping);
   else
      add_mapping(mapping->region.position.mem, mapping);
   finish(command);
}

cl_int
tf_enqueue_map(const struct tf_enqueue *request, const struct tf_position *position,
               const size_t extent[3], cl_map_flags flags, void **pointer)
{
   static const struct tf_command_kind kind = {execute_map, finish};
   struct tf_mem *mem = position->mem;
   TF_TRY(tf_storage_allocate(mem->storage, TF_HOST_COPY));
   struct mapping *mapping = malloc(sizeof(*mapping));
   struct map_command *map = mapping ? tf_command_create(request, &kind, sizeof(*map)) : NULL;
   if (!map) {
      free(mapping);
      return tf_out_of_memory();
   }
   mapping->pointer = mem->storage->copies[TF_HOST_COPY].host + position->place.offset;
   mapping->region = (struct region){*position, {extent[0], extent[1], extent[2]}, flags};
   cl_int err = submit(request, map, &mapping->region);
   if (err != CL_SUCCESS) {
      free(mapping);
      return err;
   }
   *pointer = mapping->pointer;
   add_mapping(mem, mapping);
   return CL_SUCCESS;
}

cl_int
tf_enqueue_unmap(const struct tf_enqueue *request, struct tf_mem *mem, void *pointer)
{
   static const struct tf_command_kind kind = {execute_unmap, finish_unmap};
   struct mapping *mapping = take_mapping(mem, pointer);
   if (!mapping)
      return tf_error(CL_INVALID_VALUE, "%p is not mapped from this object", pointer);
   bool has_room = mapping->region.flags == CL_MAP_READ || tf_storage_reserve(mem->storage);
   struct map_command *unmap = has_room ? tf_command_create(request, &kind, sizeof(*unmap)) : NULL;
   if (!unmap) {
      add_mapping(mem, mapping);
      return tf_out_of_memory();
   }
   unmap->command.is_deferred = !tf_device_runs_on_host(request->queue->device);
   unmap->ending = mapping;
   return submit(request, unmap, &mapping->region);
}

cl_uint
tf_mem_map_count(struct tf_mem *mem)
{
   simple_mtx_lock(&mem->lock);
   cl_uint count = list_length(&mem->mappings);
   simple_mtx_unlock(&mem->lock);
   return count;
}

void
tf_mem_forget_mappings(struct tf_mem *mem)
{
   list_for_each_entry_safe(struct mapping, mapping, &mem->mappings, link)
      free(mapping);
}
