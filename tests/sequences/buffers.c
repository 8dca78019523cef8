/* The actions on runs of bytes. */
#include <string.h>

#include "actor.h"

struct run {
   struct buffer *buffer;
   size_t offset, size;
   uint8_t *model; /* NULL if the run leaves the buffer. */
   cl_int code;
};

static struct run
choose_run(struct actor *a, size_t unit, size_t size)
{
   struct buffer *buffer = &a->buffers[below(a, TF_COUNT(a->buffers))];
   size_t units = buffer->size / unit;
   struct run run = {buffer, below(a, 3) ? below(a, units) * unit : 0, size};
   if (!size)
      run.size = (1 + below(a, units - run.offset / unit)) * unit;
   if (below(a, 16) == 0)
      run.offset = below(a, 2) ? -unit : buffer->size;
   bool fits = run.offset < buffer->size && run.size <= buffer->size - run.offset;
   run.model = fits ? buffer->model + run.offset : NULL;
   run.code = fits ? CL_SUCCESS : CL_INVALID_VALUE;
   return run;
}

static cl_bool
choose_blocking(struct actor *a)
{
   bool blocks = below(a, 4) == 0;
   if (blocks)
      open_gate(a);
   return blocks;
}

void
write_buffer(struct actor *a)
{
   struct run run = choose_run(a, 1, 0);
   const uint8_t *bytes = lend(a)->bytes;
   if (ENQUEUE(a, run.code,
               clEnqueueWriteBuffer(a->queue, run.buffer->mem, choose_blocking(a), run.offset,
                                    run.size, bytes, CHAIN(a))))
      memcpy(run.model, bytes, run.size);
}

void
read_buffer(struct actor *a)
{
   struct run run = choose_run(a, 1, 0);
   struct pending *read = lend(a);
   if (ENQUEUE(a, run.code,
               clEnqueueReadBuffer(a->queue, run.buffer->mem, choose_blocking(a), run.offset,
                                   run.size, read->bytes, CHAIN(a))))
      memcpy(read->expected, run.model, run.size);
}

void
fill_buffer(struct actor *a)
{
   size_t period = (size_t)1 << below(a, 8);
   struct run run = choose_run(a, period, 0);
   const uint8_t *pattern = lend(a)->bytes;
   if (!ENQUEUE(a, run.code,
                clEnqueueFillBuffer(a->queue, run.buffer->mem, pattern, period, run.offset,
                                    run.size, CHAIN(a))))
      return;
   for (size_t i = 0; i < run.size; i++)
      run.model[i] = pattern[i % period];
}

void
copy_buffer(struct actor *a)
{
   struct run from = choose_run(a, 1, 1 + below(a, 400)), to = choose_run(a, 1, from.size);
   cl_int code = from.code ? from.code : to.code;
   if (!code && from.model < to.model + to.size && to.model < from.model + from.size)
      code = CL_MEM_COPY_OVERLAP;
   if (ENQUEUE(a, code,
               clEnqueueCopyBuffer(a->queue, from.buffer->mem, to.buffer->mem, from.offset,
                                   to.offset, to.size, CHAIN(a))))
      memcpy(to.model, from.model, to.size);
}

void
map_buffer(struct actor *a)
{
   static const cl_map_flags choices[] = {CL_MAP_READ, CL_MAP_WRITE, CL_MAP_READ | CL_MAP_WRITE,
                                          CL_MAP_WRITE_INVALIDATE_REGION};
   cl_map_flags flags = choices[below(a, TF_COUNT(choices))];
   struct run run = choose_run(a, 1, 0);
   cl_int err;
   uint8_t *mapped = clEnqueueMapBuffer(a->queue, run.buffer->mem, choose_blocking(a), flags,
                                        run.offset, run.size, CHAIN(a), &err);
   if (!ENQUEUE(a, run.code, err))
      return;
   settle(a);
   bool discards = flags == CL_MAP_WRITE_INVALIDATE_REGION;
   require(a, discards || memcmp(mapped, run.model, run.size) == 0, "a map", (int)flags);
   for (size_t i = 0; flags != CL_MAP_READ && i < run.size; i += discards ? 1 : 3)
      mapped[i] = run.model[i] = below(a, 256);
   ENQUEUE(a, CL_SUCCESS, clEnqueueUnmapMemObject(a->queue, run.buffer->mem, mapped, CHAIN(a)));
}

void
migrate_buffer(struct actor *a)
{
   const cl_mem mems[] = {choose_run(a, 1, 0).buffer->mem, a->images[below(a, 2)].mem};
   ENQUEUE(a, CL_SUCCESS,
           clEnqueueMigrateMemObjects(a->queue, 1 + below(a, 2), mems,
                                      below(a, 2) * CL_MIGRATE_MEM_OBJECT_HOST, CHAIN(a)));
}

void
mix_buffer(struct actor *a)
{
   struct run run = choose_run(a, 1, 0);
   cl_uint x = below(a, 256);
   if (!a->mix || !run.model)
      return;
   EXPECT(a, CL_SUCCESS, clSetKernelArg(a->mix, 0, sizeof(cl_mem), &run.buffer->mem));
   EXPECT(a, CL_SUCCESS, clSetKernelArg(a->mix, 1, sizeof(x), &x));
   ENQUEUE(
      a, CL_SUCCESS,
      clEnqueueNDRangeKernel(a->queue, a->mix, 1, &run.offset, &run.size, &(size_t){1}, CHAIN(a)));
   for (size_t i = 0; i < run.size; i++)
      run.model[i] = run.model[i] * 3 + x;
}

/* Commands may still be using the old one. */
void
replace_sub_buffer(struct actor *a)
{
   unsigned region = below(a, 2);
   struct buffer *buffer = &a->buffers[2 + region];
   size_t start = below(a, REGION_SIZE / ALIGNMENT) * ALIGNMENT;
   size_t size = ALIGNMENT + below(a, REGION_SIZE - start - ALIGNMENT + 1);
   bool is_aligned = below(a, 8);
   cl_buffer_region place = {(size_t)region * a->index * REGION_SIZE + start + !is_aligned,
                             size - !is_aligned};
   cl_int err;
   cl_mem mem = clCreateSubBuffer(region ? a->stage->buffer : a->buffers[0].mem, 0,
                                  CL_BUFFER_CREATE_TYPE_REGION, &place, &err);
   EXPECT(a, is_aligned ? CL_SUCCESS : CL_MISALIGNED_SUB_BUFFER_OFFSET, err);
   if (!mem)
      return;
   EXPECT(a, CL_SUCCESS, clReleaseMemObject(buffer->mem));
   *buffer = (struct buffer){mem, a->models[region] + start, size};
}
