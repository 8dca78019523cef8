/* Copies and fills. What Gallium has a call for stays on the device; the rest is mapped. */
#include "gallium_glue/memory.h"
#include "util/tf_debug.h"
#include "util/tf_host_memory.h"
#include "util/u_inlines.h"

static bool
is_buffer(const struct tf_place *place)
{
   return place->memory.resource && place->memory.resource->target == PIPE_BUFFER;
}

static bool
is_texture(const struct tf_place *place)
{
   return place->memory.resource && !is_buffer(place);
}

static bool
is_packed(const struct tf_place *place, const size_t extent[3])
{
   return !is_texture(place) && tf_place_span(place, extent) == extent[0] * extent[1] * extent[2];
}

static struct pipe_box
box_of(const struct tf_place *place, const size_t extent[3])
{
   struct pipe_box box;
   if (is_texture(place)) {
      size_t width = extent[0] / util_format_get_blocksize(place->memory.resource->format);
      u_box_3d(place->texel[0], place->texel[1], place->texel[2], width, extent[1], extent[2],
               &box);
   } else {
      u_box_1d(place->offset, tf_place_span(place, extent), &box);
   }
   return box;
}

static struct tf_host_box
host_box(const struct tf_place *place)
{
   return (struct tf_host_box){place->memory.host + place->offset, place->row_pitch,
                               place->slice_pitch};
}

struct mapping {
   struct tf_host_box box; /* Starts at NULL if mapping failed. */
   struct pipe_transfer *transfer;
};

static struct mapping
map(struct pipe_context *context, const struct tf_place *place, const size_t extent[3], bool write)
{
   struct pipe_resource *resource = place->memory.resource;
   if (!resource)
      return (struct mapping){host_box(place)};

   unsigned usage = PIPE_MAP_READ;
   if (write) {
      bool overwrites_all = is_texture(place) || is_packed(place, extent);
      usage = PIPE_MAP_WRITE | (overwrites_all ? PIPE_MAP_DISCARD_RANGE : PIPE_MAP_READ);
   }
   struct pipe_box box = box_of(place, extent);
   struct mapping mapping = {{NULL, place->row_pitch, place->slice_pitch}};
   mapping.box.start = (is_buffer(place) ? context->buffer_map : context->texture_map)(
      context, resource, 0, usage, &box, &mapping.transfer);
   if (mapping.box.start && is_texture(place)) {
      mapping.box.row_pitch = mapping.transfer->stride;
      mapping.box.slice_pitch = mapping.transfer->layer_stride;
   }
   return mapping;
}

static cl_int
unmap(struct pipe_context *context, const struct tf_place *place, struct mapping mapping)
{
   if (!mapping.box.start)
      return tf_error(CL_OUT_OF_RESOURCES, "the driver cannot map its memory");
   if (place->memory.resource)
      (is_buffer(place) ? context->buffer_unmap : context->texture_unmap)(context,
                                                                          mapping.transfer);
   return CL_SUCCESS;
}

static void
copy_buffer_rows(struct pipe_context *context, const struct tf_place *to,
                 const struct tf_place *from, const size_t extent[3])
{
   for (size_t z = 0; z < extent[2]; z++) {
      for (size_t y = 0; y < extent[1]; y++) {
         struct pipe_box row;
         u_box_1d(from->offset + y * from->row_pitch + z * from->slice_pitch, extent[0], &row);
         context->resource_copy_region(context, to->memory.resource, 0,
                                       to->offset + y * to->row_pitch + z * to->slice_pitch, 0, 0,
                                       from->memory.resource, 0, &row);
      }
   }
}

/* Devices address a buffer's texels in whole texels, from a whole word. The other direction is
 * mapped, as Zink records the wrong range of the buffer as written. */
static bool
device_can_unpack(struct pipe_context *context, const struct tf_place *to,
                  const struct tf_place *from)
{
   return context->image_copy_buffer && is_texture(to) && is_buffer(from) &&
          from->offset % MAX2(util_format_get_blocksize(to->memory.resource->format), 4) == 0;
}

static cl_int
driver_result(const struct tf_pipe *pipe, bool succeeded)
{
   return succeeded
             ? CL_SUCCESS
             : tf_error(CL_OUT_OF_RESOURCES, "%s cannot move the bytes", pipe->screen->driver);
}

cl_int
tf_pipe_copy_locked(struct tf_pipe *pipe, const struct tf_place *to, const struct tf_place *from,
                    const size_t extent[3])
{
   struct pipe_context *context = pipe->context;
   if (pipe->screen->extras->copy)
      return driver_result(pipe, pipe->screen->extras->copy(context, to, from, extent));
   if (is_buffer(to) && is_buffer(from)) {
      bool packed = is_packed(to, extent) && is_packed(from, extent);
      copy_buffer_rows(context, to, from,
                       packed ? (size_t[]){tf_place_span(to, extent), 1, 1} : extent);
      return CL_SUCCESS;
   }
   /* On the host, mapping is free and our own copy uses every core. */
   if (is_texture(to) && is_texture(from) && !pipe->screen->extras->runs_on_host) {
      struct pipe_box box = box_of(from, extent);
      context->resource_copy_region(context, to->memory.resource, 0, to->texel[0], to->texel[1],
                                    to->texel[2], from->memory.resource, 0, &box);
      return CL_SUCCESS;
   }
   if (device_can_unpack(context, to, from)) {
      struct pipe_box box = box_of(to, extent);
      context->image_copy_buffer(context, to->memory.resource, from->memory.resource, from->offset,
                                 from->row_pitch, from->slice_pitch, 0, &box);
      return CL_SUCCESS;
   }

   struct mapping source = map(context, from, extent, false);
   cl_int err = CL_SUCCESS;
   if (source.box.start) {
      struct mapping target = map(context, to, extent, true);
      if (target.box.start)
         tf_host_copy(target.box, source.box, extent);
      err = unmap(context, to, target);
   }
   TF_TRY(unmap(context, from, source));
   return err;
}

cl_int
tf_pipe_copy(struct tf_pipe *pipe, const struct tf_place *to, const struct tf_place *from,
             const size_t extent[3])
{
   if (to->memory.host && from->memory.host) {
      tf_host_copy(host_box(to), host_box(from), extent);
      return CL_SUCCESS;
   }
   simple_mtx_lock(&pipe->lock);
   cl_int err = tf_pipe_copy_locked(pipe, to, from, extent);
   simple_mtx_unlock(&pipe->lock);
   return err;
}

cl_int
tf_pipe_fill(struct tf_pipe *pipe, const struct tf_place *to, const void *pattern,
             size_t pattern_size, const size_t extent[3])
{
   if (to->memory.host) {
      tf_host_fill(host_box(to), pattern, pattern_size, extent);
      return CL_SUCCESS;
   }
   cl_int err = CL_SUCCESS;
   simple_mtx_lock(&pipe->lock);
   if (pipe->screen->extras->fill) {
      err = driver_result(
         pipe, pipe->screen->extras->fill(pipe->context, to, pattern, pattern_size, extent));
   } else if (is_packed(to, extent) && pattern_size <= 16) {
      pipe->context->clear_buffer(pipe->context, to->memory.resource, to->offset,
                                  tf_place_span(to, extent), pattern, (int)pattern_size);
   } else {
      struct mapping target = map(pipe->context, to, extent, true);
      if (target.box.start)
         tf_host_fill(target.box, pattern, pattern_size, extent);
      err = unmap(pipe->context, to, target);
   }
   simple_mtx_unlock(&pipe->lock);
   return err;
}
