#include "core/mem.h"

#include <stdlib.h>

#include "core/allocation.h"
#include "core/map.h"
#include "util/tf_debug.h"

struct tf_position
tf_buffer_position(struct tf_mem *buffer, size_t offset)
{
   return (struct tf_position){buffer, {.offset = buffer->offset + offset}};
}

struct tf_position
tf_image_position(struct tf_mem *image, const size_t texel[3])
{
   size_t offset = image->offset + texel[0] * image->texel_size + texel[1] * image->row_pitch +
                   texel[2] * image->slice_pitch;
   return (struct tf_position){
      image, {{0}, offset, image->row_pitch, image->slice_pitch, {texel[0], texel[1], texel[2]}}};
}

void
tf_mem_extent(const struct tf_mem *mem, size_t extent[3])
{
   extent[0] = mem->format ? mem->shape[0] * mem->texel_size : mem->size;
   extent[1] = mem->format ? mem->shape[1] : 1;
   extent[2] = mem->format ? mem->shape[2] : 1;
}

cl_int
tf_position_acquire(const struct tf_position *position, const size_t extent[3],
                    struct tf_queue *queue, unsigned copy, enum tf_access access)
{
   const struct tf_mem *mem = position->mem;
   const struct tf_place *place = &position->place;
   struct tf_range range;
   bool has_gaps;
   if (mem->storage->is_texture) {
      range.begin = place->texel[2] * mem->shape[1] + place->texel[1];
      range.end = range.begin + (extent[2] - 1) * mem->shape[1] + extent[1];
      has_gaps = extent[0] != mem->shape[0] * mem->texel_size ||
                 range.end - range.begin != extent[1] * extent[2];
   } else {
      range = (struct tf_range){place->offset, place->offset + tf_place_span(place, extent)};
      has_gaps = range.end - range.begin != extent[0] * extent[1] * extent[2];
   }
   return tf_storage_acquire(mem->storage, queue, copy, range,
                             has_gaps && access == TF_OVERWRITE ? TF_WRITE : access);
}

cl_int
tf_mem_acquire(struct tf_mem *mem, struct tf_queue *queue, unsigned copy, enum tf_access access)
{
   struct tf_range all = {mem->offset, mem->offset + mem->size};
   if (mem->storage->is_texture)
      all.end = mem->shape[1] * mem->shape[2];
   return tf_storage_acquire(mem->storage, queue, copy, all, access);
}

static cl_int
copy_contents(struct tf_mem *mem, const struct tf_place *contents)
{
   struct tf_storage *storage = mem->storage;
   struct tf_context *context = mem->context;
   struct tf_screen *screen = context->devices[0]->screen;
   unsigned copy = context->device_count == 1 ? tf_storage_copy_for(storage, 0) : TF_HOST_COPY;
   struct tf_pipe *pipe = copy == TF_HOST_COPY ? NULL : tf_pipe_shared(screen);
   if (copy != TF_HOST_COPY && !pipe)
      return tf_error(CL_OUT_OF_RESOURCES, "%s cannot make a context", screen->driver);
   TF_TRY(tf_mem_acquire(mem, NULL, copy, TF_OVERWRITE));

   size_t extent[3];
   tf_mem_extent(mem, extent);
   struct tf_place target = {storage->copies[copy], 0, mem->row_pitch, mem->slice_pitch};
   TF_TRY(tf_pipe_copy(pipe, &target, contents, extent));
   return pipe ? tf_pipe_publish(pipe) : CL_SUCCESS;
}

static cl_int
init_storage(struct tf_mem *mem, const struct tf_place *contents)
{
   struct tf_storage model = {
      .context = mem->context,
      .size = mem->size,
      .is_texture = mem->format != NULL,
      .row_pitch = mem->row_pitch,
      .slice_pitch = mem->slice_pitch,
      .bind = (mem->flags & CL_MEM_WRITE_ONLY ? 0 : PIPE_BIND_SAMPLER_VIEW) |
              (mem->flags & CL_MEM_READ_ONLY ? 0 : PIPE_BIND_SHADER_IMAGE),
      .sharing = mem->sharing,
   };
   if (mem->format)
      model.shape = tf_image_shape(mem);
   void *host_copy = mem->flags & CL_MEM_USE_HOST_PTR ? contents->memory.host : NULL;
   TF_TRY(tf_storage_create(&model, host_copy, &mem->storage));
   cl_int err = mem->flags & CL_MEM_COPY_HOST_PTR ? copy_contents(mem, contents) : CL_SUCCESS;
   if (err != CL_SUCCESS)
      tf_storage_destroy(mem->storage);
   return err;
}

/* A buffer that uses the memory of an allocation is a view of it. One that copies it must fit too.
 */
static cl_int
find_backing(struct tf_mem *buffer, const void *host_pointer)
{
   struct tf_position position = tf_pointer_position(buffer->context, host_pointer);
   if (!position.mem)
      return CL_SUCCESS;
   bool fits = buffer->size <= position.mem->size - position.place.offset;
   if (!fits || buffer->flags & CL_MEM_COPY_HOST_PTR) {
      tf_mem_release(position.mem);
      return fits ? CL_SUCCESS
                  : tf_error(CL_INVALID_BUFFER_SIZE, "the buffer leaves the allocation");
   }
   buffer->backing = position.mem;
   buffer->offset = position.place.offset;
   return CL_SUCCESS;
}

static cl_int
find_storage(struct tf_mem *mem, const struct tf_place *contents)
{
   if (mem->flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) && !mem->parent && !mem->format)
      TF_TRY(find_backing(mem, contents->memory.host));
   if (!mem->parent && !mem->backing)
      return init_storage(mem, contents);
   mem->storage = mem->parent ? tf_mem_retain(mem->parent)->storage : mem->backing->storage;
   return CL_SUCCESS;
}

cl_int
tf_mem_create(const struct tf_mem *model, const struct tf_place *contents, struct tf_mem **created)
{
   struct tf_mem *mem = malloc(sizeof(*mem));
   if (!mem)
      return tf_out_of_memory();
   memcpy(mem, model, sizeof(*mem));
   cl_int err = find_storage(mem, contents);
   if (err != CL_SUCCESS) {
      free(mem);
      return err;
   }
   tf_object_init(&mem->base, TF_TYPE_MEM);
   tf_context_retain(mem->context);
   simple_mtx_init(&mem->lock, mtx_plain);
   list_inithead(&mem->mappings);
   err = mem->has_device_address ? tf_mem_publish_addresses(mem) : CL_SUCCESS;
   if (err == CL_SUCCESS)
      *created = mem;
   else
      tf_mem_destroy(mem);
   return err;
}

void
tf_mem_destroy(struct tf_mem *mem)
{
   tf_mem_forget_mappings(mem);
   if (mem->allocations)
      tf_mem_forget_addresses(mem);
   if (!mem->parent && !mem->backing)
      tf_storage_destroy(mem->storage);
   for (struct tf_destructor next; tf_destructor_pop(&mem->destructors, &next);)
      next.notify.mem(tf_mem_handle(mem), next.user_data);
   tf_mem_release(mem->parent);
   tf_mem_release(mem->backing);
   tf_context_release(mem->context);
   free(mem);
}
