/* Reads, writes, copies, fills and maps of buffers. A plain run of bytes is a box of one row. */
#include "api/record.h"
#include "core/map.h"
#include "core/transfer.h"

/* One side of a transfer, as the application gives it. */
struct side {
   cl_mem buffer;
   const void *host;
   const size_t *origin;
   size_t row_pitch, slice_pitch;
};

#define ROW(size) ((const size_t[]){size, 1, 1})
#define AT(offset) ((const size_t[]){offset, 0, 0})

static cl_int
locate(const struct tf_enqueue *request, const struct side *side, bool on_host,
       const size_t *extent, struct tf_position *position)
{
   struct tf_mem *buffer = NULL;
   if (!on_host)
      TF_TRY(tf_enqueue_check_mem(request, side->buffer, TF_BUFFER, &buffer));
   if (!side->origin || !extent || (on_host && !side->host))
      return tf_error(CL_INVALID_VALUE, "no origin, region or pointer");
   if (!extent[0] || !extent[1] || !extent[2])
      return tf_error(CL_INVALID_VALUE, "an empty region");

   /* Wide enough that no product of the application's numbers wraps round unseen. */
   typedef unsigned __int128 wide;
   wide row = side->row_pitch ? side->row_pitch : extent[0];
   wide slice = side->slice_pitch ? side->slice_pitch : row * extent[1];
   if (row < extent[0] || slice < row * extent[1] || slice > PTRDIFF_MAX ||
       (side->slice_pitch && side->slice_pitch % (size_t)row))
      return tf_error(CL_INVALID_VALUE, "pitches of %zu and %zu", side->row_pitch,
                      side->slice_pitch);
   wide offset = side->origin[0] + side->origin[1] * row + side->origin[2] * slice;
   wide span = extent[0] + (extent[1] - 1) * row + (extent[2] - 1) * slice;
   size_t size = buffer ? buffer->size : PTRDIFF_MAX;
   if (offset > size || span > size - offset)
      return tf_error(CL_INVALID_VALUE, "the region leaves the buffer of %zu bytes", size);

   *position = buffer ? tf_buffer_position(buffer, 0) : tf_host_position(side->host);
   position->place.offset += (size_t)offset;
   position->place.row_pitch = (size_t)row;
   position->place.slice_pitch = (size_t)slice;
   return CL_SUCCESS;
}

static cl_int
exchange(struct tf_enqueue *request, cl_bool blocks, bool reads, const struct side *buffer_side,
         const struct side *host_side, const size_t *extent)
{
   struct tf_position buffer, host;
   TF_TRY(locate(request, buffer_side, false, extent, &buffer));
   TF_TRY(locate(request, host_side, true, extent, &host));
   TF_TRY(tf_check_host_access(buffer.mem, reads, !reads));
   request->blocks = blocks;
   return reads ? tf_enqueue_copy(request, &host, &buffer, extent)
                : tf_enqueue_copy(request, &buffer, &host, extent);
}

/* Since OpenCL 2.1, a plain read or write of no bytes is allowed. */
static cl_int
exchange_run(struct tf_enqueue *request, cl_bool blocks, bool reads, cl_mem handle, size_t offset,
             size_t size, const void *host)
{
   struct tf_mem *buffer;
   TF_TRY(tf_enqueue_check_mem(request, handle, TF_BUFFER, &buffer));
   if (!host || offset > buffer->size || size > buffer->size - offset)
      return tf_error(CL_INVALID_VALUE, "no pointer, or %zu bytes at %zu leave the buffer", size,
                      offset);
   TF_TRY(tf_check_host_access(buffer, reads, !reads));
   request->blocks = blocks;
   struct tf_position inside = tf_buffer_position(buffer, offset), outside = tf_host_position(host);
   return tf_enqueue_copy(request, reads ? &outside : &inside, reads ? &inside : &outside,
                          ROW(size));
}

CL_API_ENTRY cl_int CL_API_CALL
clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                    size_t size, void *host, cl_uint wait_count, const cl_event *wait_list,
                    cl_event *event)
{
   TF_BEGIN_ENQUEUE(CL_COMMAND_READ_BUFFER);
   return exchange_run(&request, blocks, true, buffer, offset, size, host);
}

CL_API_ENTRY cl_int CL_API_CALL
clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                     size_t size, const void *host, cl_uint wait_count, const cl_event *wait_list,
                     cl_event *event)
{
   TF_BEGIN_ENQUEUE(CL_COMMAND_WRITE_BUFFER);
   return exchange_run(&request, blocks, false, buffer, offset, size, host);
}

CL_API_ENTRY cl_int CL_API_CALL
clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                        const size_t *buffer_origin, const size_t *host_origin,
                        const size_t *region, size_t buffer_row_pitch, size_t buffer_slice_pitch,
                        size_t host_row_pitch, size_t host_slice_pitch, void *host,
                        cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
   TF_BEGIN_ENQUEUE(CL_COMMAND_READ_BUFFER_RECT);
   struct side inside = {buffer, NULL, buffer_origin, buffer_row_pitch, buffer_slice_pitch};
   struct side outside = {NULL, host, host_origin, host_row_pitch, host_slice_pitch};
   return exchange(&request, blocks, true, &inside, &outside, region);
}

CL_API_ENTRY cl_int CL_API_CALL
clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                         const size_t *buffer_origin, const size_t *host_origin,
                         const size_t *region, size_t buffer_row_pitch, size_t buffer_slice_pitch,
                         size_t host_row_pitch, size_t host_slice_pitch, const void *host,
                         cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
   TF_BEGIN_ENQUEUE(CL_COMMAND_WRITE_BUFFER_RECT);
   struct side inside = {buffer, NULL, buffer_origin, buffer_row_pitch, buffer_slice_pitch};
   struct side outside = {NULL, host, host_origin, host_row_pitch, host_slice_pitch};
   return exchange(&request, blocks, false, &inside, &outside, region);
}

static size_t
row_start(const struct tf_place *place, const size_t extent[3], size_t row)
{
   return place->offset + row % extent[1] * place->row_pitch + row / extent[1] * place->slice_pitch;
}

/* The rows of each box ascend, so the two are walked as in a merge. */
static bool
overlaps(const struct tf_place *a, const struct tf_place *b, const size_t extent[3])
{
   for (size_t i = 0, j = 0, rows = extent[1] * extent[2]; i < rows && j < rows;) {
      size_t in_a = row_start(a, extent, i), in_b = row_start(b, extent, j);
      if (in_a + extent[0] <= in_b)
         i++;
      else if (in_b + extent[0] <= in_a)
         j++;
      else
         return true;
   }
   return false;
}

static cl_int
copy(const struct tf_enqueue *request, const struct side *source, const struct side *target,
     const size_t *extent)
{
   struct tf_position from, to;
   TF_TRY(locate(request, source, false, extent, &from));
   TF_TRY(locate(request, target, false, extent, &to));
   if (from.mem == to.mem && (from.place.row_pitch != to.place.row_pitch ||
                              from.place.slice_pitch != to.place.slice_pitch))
      return tf_error(CL_INVALID_VALUE, "one buffer with two sets of pitches");
   if (from.mem->storage == to.mem->storage && overlaps(&from.place, &to.place, extent))
      return tf_error(CL_MEM_COPY_OVERLAP, "the source and the target overlap");
   return tf_enqueue_copy(request, &to, &from, extent);
}

/* Unlike a box, a run may be empty. */
static cl_int
copy_run(const struct tf_enqueue *request, cl_mem source, cl_mem target, size_t source_offset,
         size_t target_offset, size_t size)
{
   if (size)
      return copy(request, &(struct side){source, NULL, AT(source_offset)},
                  &(struct side){target, NULL, AT(target_offset)}, ROW(size));
   struct tf_mem *from, *to;
   TF_TRY(tf_enqueue_check_mem(request, source, TF_BUFFER, &from));
   TF_TRY(tf_enqueue_check_mem(request, target, TF_BUFFER, &to));
   if (source_offset > from->size || target_offset > to->size)
      return tf_error(CL_INVALID_VALUE, "an offset leaves its buffer");
   return tf_enqueue_nothing(request);
}

CL_API_ENTRY cl_int CL_API_CALL
clEnqueueCopyBuffer(cl_command_queue queue, cl_mem source, cl_mem target, size_t source_offset,
                    size_t target_offset, size_t size, cl_uint wait_count,
                    const cl_event *wait_list, cl_event *event)
{
   TF_BEGIN_ENQUEUE(CL_COMMAND_COPY_BUFFER);
   return copy_run(&request, source, target, source_offset, target_offset, size);
}

CL_API_ENTRY cl_int CL_API_CALL
clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem source, cl_mem target,
                        const size_t *source_origin, const size_t *target_origin,
                        const size_t *region, size_t source_row_pitch, size_t source_slice_pitch,
                        size_t target_row_pitch, size_t target_slice_pitch, cl_uint wait_count,
                        const cl_event *wait_list, cl_event *event)
{
   TF_BEGIN_ENQUEUE(CL_COMMAND_COPY_BUFFER_RECT);
   struct side from = {source, NULL, source_origin, source_row_pitch, source_slice_pitch};
   struct side to = {target, NULL, target_origin, target_row_pitch, target_slice_pitch};
   return copy(&request, &from, &to, region);
}

CL_API_ENTRY cl_int CL_API_CALL
clCommandCopyBufferKHR(TF_RECORD_HEAD, cl_mem source, cl_mem target, size_t source_offset,
                       size_t target_offset, size_t size, TF_RECORD_TAIL)
{
   TF_BEGIN_RECORD(CL_COMMAND_COPY_BUFFER);
   return tf_record_end(
      &record, copy_run(&record.request, source, target, source_offset, target_offset, size));
}

CL_API_ENTRY cl_int CL_API_CALL
clCommandCopyBufferRectKHR(TF_RECORD_HEAD, cl_mem source, cl_mem target,
                           const size_t *source_origin, const size_t *target_origin,
                           const size_t *region, size_t source_row_pitch, size_t source_slice_pitch,
                           size_t target_row_pitch, size_t target_slice_pitch, TF_RECORD_TAIL)
{
   TF_BEGIN_RECORD(CL_COMMAND_COPY_BUFFER_RECT);
   struct side from = {source, NULL, source_origin, source_row_pitch, source_slice_pitch};
   struct side to = {target, NULL, target_origin, target_row_pitch, target_slice_pitch};
   return tf_record_end(&record, copy(&record.request, &from, &to, region));
}

static cl_int
fill(const struct tf_enqueue *request, cl_mem handle, const void *pattern, size_t pattern_size,
     size_t offset, size_t size)
{
   struct tf_mem *buffer;
   TF_TRY(tf_enqueue_check_mem(request, handle, TF_BUFFER, &buffer));
   TF_TRY(tf_check_pattern(pattern, pattern_size, offset, size));
   if (offset > buffer->size || size > buffer->size - offset)
      return tf_error(CL_INVALID_VALUE, "%zu bytes at %zu leave the buffer", size, offset);
   struct tf_position position = tf_buffer_position(buffer, offset);
   return tf_enqueue_fill(request, &position, pattern, pattern_size, ROW(size));
}

CL_API_ENTRY cl_int CL_API_CALL
clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size,
                    size_t offset, size_t size, cl_uint wait_count, const cl_event *wait_list,
                    cl_event *event)
{
   TF_BEGIN_ENQUEUE(CL_COMMAND_FILL_BUFFER);
   return fill(&request, buffer, pattern, pattern_size, offset, size);
}

CL_API_ENTRY cl_int CL_API_CALL
clCommandFillBufferKHR(TF_RECORD_HEAD, cl_mem buffer, const void *pattern, size_t pattern_size,
                       size_t offset, size_t size, TF_RECORD_TAIL)
{
   TF_BEGIN_RECORD(CL_COMMAND_FILL_BUFFER);
   return tf_record_end(&record,
                        fill(&record.request, buffer, pattern, pattern_size, offset, size));
}

static cl_int
map(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags, size_t offset,
    size_t size, cl_uint wait_count, const cl_event *wait_list, cl_event *event, void **pointer)
{
   TF_BEGIN_ENQUEUE(CL_COMMAND_MAP_BUFFER);
   struct tf_position position;
   TF_TRY(locate(&request, &(struct side){buffer, NULL, AT(offset)}, false, ROW(size), &position));
   TF_TRY(tf_check_map_flags(position.mem, flags));
   request.blocks = blocks;
   return tf_enqueue_map(&request, &position, ROW(size), flags, pointer);
}

CL_API_ENTRY void *CL_API_CALL
clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                   size_t offset, size_t size, cl_uint wait_count, const cl_event *wait_list,
                   cl_event *event, cl_int *errcode_ret)
{
   void *pointer = NULL;
   cl_int err =
      map(queue, buffer, blocks, flags, offset, size, wait_count, wait_list, event, &pointer);
   return tf_result(pointer, err, errcode_ret);
}

CL_API_ENTRY cl_int CL_API_CALL
clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem handle, void *pointer, cl_uint wait_count,
                        const cl_event *wait_list, cl_event *event)
{
   TF_BEGIN_ENQUEUE(CL_COMMAND_UNMAP_MEM_OBJECT);
   struct tf_mem *mem;
   TF_TRY(tf_enqueue_check_mem(&request, handle, TF_ANY_MEM, &mem));
   return tf_enqueue_unmap(&request, mem, pointer);
}

CL_API_ENTRY cl_int CL_API_CALL
clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem *handles,
                           cl_mem_migration_flags flags, cl_uint wait_count,
                           const cl_event *wait_list, cl_event *event)
{
   TF_BEGIN_ENQUEUE(CL_COMMAND_MIGRATE_MEM_OBJECTS);
   TF_TRY(tf_check_migration(count, handles, flags));
   for (cl_uint i = 0; i < count; i++) {
      struct tf_mem *mem;
      TF_TRY(tf_enqueue_check_mem(&request, handles[i], TF_ANY_MEM, &mem));
   }
   return tf_enqueue_migration(&request, handles, count, flags);
}
