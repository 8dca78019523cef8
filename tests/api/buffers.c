#include <stdint.h>
#include <string.h>

#include "fixture.h"

#define MIB ((size_t)1 << 20)

static uint8_t *
pattern(size_t size)
{
   uint8_t *bytes = tf_scratch(size);
   for (size_t i = 0; i < size; i++)
      bytes[i] = i * 7 + i / 251;
   return bytes;
}

static void
check_and_release(cl_mem buffer, const void *expected)
{
   TF_CHECK(!memcmp(tf_read(buffer), expected,
                    TF_QUERY(size_t, clGetMemObjectInfo, buffer, CL_MEM_SIZE)));
   TF_OK(clReleaseMemObject(buffer));
}

/* Adds one to `count` bytes from `first` on, in the buffer and in its model on the host. */
static void
increment(cl_mem buffer, size_t first, size_t count, uint8_t *model)
{
   static cl_kernel kernel;
   if (!kernel)
      kernel = tf_build_kernel(
         "kernel void k(global uchar *p, ulong first) { p[first + get_global_id(0)]++; }", "");
   TF_SET_ARG(kernel, 0, buffer);
   TF_SET_ARG(kernel, 1, (cl_ulong){first});
   tf_launch(kernel, count, 0);
   for (size_t i = 0; i < count; i++)
      model[i]++;
}

static cl_mem
sub_buffer(cl_mem parent, cl_mem_flags flags, size_t origin, size_t size)
{
   const cl_buffer_region region = {origin, size};
   return TF_CREATE(clCreateSubBuffer, parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region);
}

static size_t
alignment(void)
{
   return TF_QUERY(cl_uint, clGetDeviceInfo, tf_device(), CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
}

static uint8_t *
map(cl_mem buffer, cl_map_flags flags, size_t offset, size_t size)
{
   return TF_CREATE(clEnqueueMapBuffer, tf_queue(), buffer, CL_TRUE, flags, offset, size, 0, NULL,
                    NULL);
}

static cl_int
unmap(cl_mem buffer, void *pointer)
{
   return clEnqueueUnmapMemObject(tf_queue(), buffer, pointer, 0, NULL, NULL);
}

TF_TEST(bad_buffers_are_refused)
{
   int word;
   const cl_mem_flags bad_flags[] = {CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY,
                                     CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS, 1ul << 50};
   for (unsigned i = 0; i < TF_COUNT(bad_flags); i++)
      TF_REFUSE(CL_INVALID_VALUE, clCreateBuffer, tf_context(), bad_flags[i], 4, NULL);
   TF_REFUSE(CL_INVALID_VALUE, clCreateBuffer, tf_context(),
             CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 4, &word);
   TF_REFUSE(CL_INVALID_HOST_PTR, clCreateBuffer, tf_context(), CL_MEM_COPY_HOST_PTR, 4, NULL);
   TF_REFUSE(CL_INVALID_HOST_PTR, clCreateBuffer, tf_context(), 0, 4, &word);
   TF_REFUSE(CL_INVALID_BUFFER_SIZE, clCreateBuffer, tf_context(), 0, 0, NULL);
   const cl_mem_properties unknown[] = {0x7777, 1, 0};
   TF_REFUSE(CL_INVALID_PROPERTY, clCreateBufferWithProperties, tf_context(), unknown, 0, 4, NULL);
}

TF_TEST(transfers_of_odd_sizes_at_odd_offsets)
{
   const size_t sizes[] = {1, 3, 4099, 3 * MIB + 5};
   for (unsigned i = 0; i < TF_COUNT(sizes); i++) {
      size_t size = sizes[i];
      uint8_t *data = pattern(size), *model = tf_scratch(2 * size + 20);
      cl_mem buffer = tf_buffer(2 * size + 20, NULL);
      TF_OK(clEnqueueWriteBuffer(tf_queue(), buffer, CL_FALSE, 3, size, data, 0, NULL, NULL));
      increment(buffer, 3, 1, memcpy(model + 3, data, size));
      TF_OK(clEnqueueCopyBuffer(tf_queue(), buffer, buffer, 3, size + 10, size, 0, NULL, NULL));
      memcpy(model + size + 10, model + 3, size);
      check_and_release(buffer, model);
   }
}

TF_TEST(fills_with_every_pattern_size)
{
   for (size_t size = 1; size <= 128; size *= 2) {
      const size_t repeats = 4001;
      uint8_t *bytes = pattern(size + 1) + 1, *model = tf_scratch((repeats + 2) * size);
      cl_mem buffer = tf_buffer((repeats + 2) * size, NULL);
      TF_OK(
         clEnqueueFillBuffer(tf_queue(), buffer, bytes, size, size, repeats * size, 0, NULL, NULL));
      for (size_t i = 1; i <= repeats; i++)
         memcpy(model + i * size, bytes, size);
      memset(bytes, 0, size); /* The call has taken a copy. */
      check_and_release(buffer, model);
   }
}

TF_TEST(bad_ranges_change_nothing)
{
   uint8_t *data = pattern(64), zeros[64] = {0};
   cl_mem buffer = tf_buffer(64, data);
   cl_command_queue q = tf_queue();
   TF_CHECK_EQ(clEnqueueWriteBuffer(q, buffer, CL_TRUE, 1, 64, zeros, 0, NULL, NULL),
               CL_INVALID_VALUE);
   TF_CHECK_EQ(clEnqueueWriteBuffer(q, buffer, CL_TRUE, SIZE_MAX, 2, zeros, 0, NULL, NULL),
               CL_INVALID_VALUE);
   TF_CHECK_EQ(clEnqueueReadBuffer(q, buffer, CL_TRUE, 0, 4, NULL, 0, NULL, NULL),
               CL_INVALID_VALUE);
   TF_CHECK_EQ(clEnqueueCopyBuffer(q, buffer, buffer, 0, 8, 9, 0, NULL, NULL), CL_MEM_COPY_OVERLAP);
   TF_CHECK_EQ(clEnqueueFillBuffer(q, buffer, zeros, 3, 0, 6, 0, NULL, NULL), CL_INVALID_VALUE);
   TF_CHECK_EQ(clEnqueueFillBuffer(q, buffer, zeros, 4, 2, 8, 0, NULL, NULL), CL_INVALID_VALUE);
   TF_REFUSE(CL_INVALID_VALUE, clEnqueueMapBuffer, q, buffer, CL_TRUE, CL_MAP_READ, 0, 0, 0, NULL,
             NULL);
   TF_REFUSE(CL_INVALID_VALUE, clEnqueueMapBuffer, q, buffer, CL_TRUE,
             CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION, 0, 4, 0, NULL, NULL);
   TF_CHECK_EQ(unmap(buffer, data), CL_INVALID_VALUE);

   const struct {
      size_t origin[3], region[3], row_pitch;
   } boxes[] = {{{0}, {8, 0, 1}},
                {{0}, {8, 2, 1}, 4},
                {{1}, {8, 8, 1}},
                {{0, SIZE_MAX / 8 + 1}, {8, 1, 1}},
                {{0}, {8, 3, 1}, SIZE_MAX / 2 + 1}};
   for (unsigned i = 0; i < TF_COUNT(boxes); i++)
      TF_CHECK_EQ(clEnqueueWriteBufferRect(q, buffer, CL_TRUE, boxes[i].origin, boxes[0].origin,
                                           boxes[i].region, boxes[i].row_pitch, 0, 0, 0, zeros, 0,
                                           NULL, NULL),
                  CL_INVALID_VALUE);
   check_and_release(buffer, data);
}

TF_TEST(host_access_flags_are_enforced_and_inherited)
{
   int word = 0;
   cl_command_queue q = tf_queue();
   cl_mem parent = TF_CREATE(clCreateBuffer, tf_context(), CL_MEM_HOST_WRITE_ONLY, 4, NULL);
   cl_mem part = sub_buffer(parent, 0, 0, 4);
   TF_OK(clEnqueueWriteBuffer(q, part, CL_TRUE, 0, 4, &word, 0, NULL, NULL));
   TF_CHECK_EQ(clEnqueueReadBuffer(q, part, CL_TRUE, 0, 4, &word, 0, NULL, NULL),
               CL_INVALID_OPERATION);
   TF_REFUSE(CL_INVALID_OPERATION, clEnqueueMapBuffer, q, part, CL_TRUE, CL_MAP_READ, 0, 4, 0, NULL,
             NULL);
   const cl_buffer_region all = {0, 4};
   TF_REFUSE(CL_INVALID_VALUE, clCreateSubBuffer, parent, CL_MEM_HOST_READ_ONLY,
             CL_BUFFER_CREATE_TYPE_REGION, &all);
   TF_OK(clReleaseMemObject(part));
   TF_OK(clReleaseMemObject(parent));
}

TF_TEST(rectangles_leave_the_gaps_alone)
{
   enum {
      ROW = 24,
      SLICE = 6 * ROW,
      SIZE = 4 * SLICE
   };
   const size_t zero[3] = {0}, left[3] = {1, 2, 1}, right[3] = {12, 1, 1}, region[3] = {11, 3, 2};
   uint8_t *box = pattern(11 * 3 * 2), *back = tf_scratch(11 * 3 * 2), *model = tf_scratch(SIZE);
   cl_mem buffer = tf_buffer(SIZE, NULL);
   cl_command_queue q = tf_queue();
   TF_OK(clEnqueueWriteBufferRect(q, buffer, CL_FALSE, left, zero, region, ROW, SLICE, 0, 0, box, 0,
                                  NULL, NULL));
   /* The two boxes interleave without sharing a byte. */
   TF_OK(clEnqueueCopyBufferRect(q, buffer, buffer, left, right, region, ROW, SLICE, ROW, SLICE, 0,
                                 NULL, NULL));
   TF_CHECK_EQ(clEnqueueCopyBufferRect(q, buffer, buffer, left, zero, region, ROW, SLICE, ROW,
                                       SLICE, 0, NULL, NULL),
               CL_MEM_COPY_OVERLAP);
   TF_OK(clEnqueueReadBufferRect(q, buffer, CL_TRUE, right, zero, region, ROW, SLICE, 0, 0, back, 0,
                                 NULL, NULL));
   TF_CHECK(!memcmp(back, box, 11 * 3 * 2));
   for (size_t row = 0; row < 3 * 2; row++) {
      uint8_t *start = model + (1 + row / 3) * SLICE + row % 3 * ROW;
      memcpy(start + 2 * ROW + 1, box + 11 * row, 11);
      memcpy(start + ROW + 12, box + 11 * row, 11);
   }
   check_and_release(buffer, model);
}

TF_TEST(maps_see_kernels_and_kernels_see_maps)
{
   const cl_mem_flags kinds[] = {0, CL_MEM_ALLOC_HOST_PTR};
   for (unsigned i = 0; i < TF_COUNT(kinds); i++) {
      uint8_t *model = pattern(1000);
      cl_mem buffer =
         TF_CREATE(clCreateBuffer, tf_context(), kinds[i] | CL_MEM_COPY_HOST_PTR, 1000, model);
      increment(buffer, 0, 1000, model);
      uint8_t *both = map(buffer, CL_MAP_READ | CL_MAP_WRITE, 0, 100);
      uint8_t *fresh = map(buffer, CL_MAP_WRITE_INVALIDATE_REGION, 501, 10);
      TF_CHECK_EQ(TF_QUERY(cl_uint, clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT), 2);
      TF_CHECK((uintptr_t)both % 128 == 0 && !memcmp(both, model, 100));
      both[50] = model[50] = 0;
      memcpy(fresh, memset(model + 501, 9, 10), 10);
      TF_OK(unmap(buffer, both));
      TF_OK(unmap(buffer, fresh));
      TF_CHECK_EQ(unmap(buffer, fresh), CL_INVALID_VALUE);
      increment(buffer, 0, 1000, model);
      check_and_release(buffer, model);
   }
}

TF_TEST(an_unaligned_host_pointer_is_what_a_map_returns)
{
   uint8_t *host = pattern(1001) + 1, *model = pattern(1001) + 1;
   cl_mem buffer = TF_CREATE(clCreateBuffer, tf_context(), CL_MEM_USE_HOST_PTR, 1000, host);
   increment(buffer, 0, 1000, model);
   TF_CHECK(map(buffer, CL_MAP_WRITE, 10, 990) == host + 10);
   TF_CHECK(!memcmp(host + 10, model + 10, 990));
   host[20] = model[20] = 0;
   TF_OK(unmap(buffer, host + 10));

   /* A kernel may count on the alignment of its widest type, whatever the host's pointer. */
   cl_kernel wide = tf_build_kernel("kernel void k(global ulong16 *p) { p[1] = ~p[1]; }", "");
   TF_SET_ARG(wide, 0, buffer);
   tf_launch(wide, 1, 0);
   for (size_t i = 128; i < 256; i++)
      model[i] = ~model[i];
   TF_OK(clReleaseKernel(wide));
   check_and_release(buffer, model);
}

TF_TEST(overlapping_sub_buffers_share_their_bytes)
{
   size_t unit = alignment();
   uint8_t *model = pattern(4 * unit);
   cl_mem parent = tf_buffer(4 * unit, model);
   cl_mem low = sub_buffer(parent, 0, unit, 2 * unit),
          high = sub_buffer(parent, 0, 2 * unit, 2 * unit);
   increment(low, 0, 2 * unit, model + unit);
   increment(high, 0, 2 * unit, model + 2 * unit);
   increment(parent, 0, 3 * unit, model);
   TF_CHECK_EQ(clEnqueueCopyBuffer(tf_queue(), low, high, unit, 0, 4, 0, NULL, NULL),
               CL_MEM_COPY_OVERLAP);
   TF_CHECK(TF_QUERY(cl_mem, clGetMemObjectInfo, high, CL_MEM_ASSOCIATED_MEMOBJECT) == parent);
   TF_CHECK_EQ(TF_QUERY(size_t, clGetMemObjectInfo, high, CL_MEM_OFFSET), 2 * unit);

   const cl_buffer_create_type type = CL_BUFFER_CREATE_TYPE_REGION;
   const cl_buffer_region odd = {1, 4}, beyond = {unit, SIZE_MAX}, empty = {0, 0}, first = {0, 4};
   TF_REFUSE(CL_MISALIGNED_SUB_BUFFER_OFFSET, clCreateSubBuffer, parent, 0, type, &odd);
   TF_REFUSE(CL_INVALID_VALUE, clCreateSubBuffer, parent, 0, type, &beyond);
   TF_REFUSE(CL_INVALID_BUFFER_SIZE, clCreateSubBuffer, parent, 0, type, &empty);
   TF_REFUSE(CL_INVALID_MEM_OBJECT, clCreateSubBuffer, low, 0, type, &first);

   check_and_release(parent, model);
   check_and_release(low, model + unit);
   check_and_release(high, model + 2 * unit);
}

static void CL_CALLBACK
count_destruction(cl_mem buffer, void *count)
{
   ++*(_Atomic int *)count;
}

TF_TEST(a_queued_command_keeps_its_buffer_alive)
{
   static _Atomic int destructions;
   int value = 42, result = 0;
   cl_mem buffer = tf_buffer(sizeof(value), &value);
   cl_event gate = TF_CREATE(clCreateUserEvent, tf_context());
   TF_OK(clSetMemObjectDestructorCallback(buffer, count_destruction, &destructions));
   TF_OK(clEnqueueReadBuffer(tf_queue(), buffer, CL_FALSE, 0, sizeof(result), &result, 1, &gate,
                             NULL));
   TF_OK(clReleaseMemObject(buffer));
   TF_CHECK_EQ(destructions, 0);
   TF_OK(clSetUserEventStatus(gate, CL_COMPLETE));
   TF_OK(clFinish(tf_queue()));
   TF_CHECK_EQ(result, 42);
   TF_CHECK_EQ(destructions, 1);
   TF_OK(clReleaseEvent(gate));
}

/* Touches only a few pages: across 2 GiB and 4 GiB where the limit allows, and at the end. */
TF_TEST(the_largest_buffer_is_usable_to_its_end)
{
   size_t limit = TF_QUERY(cl_ulong, clGetDeviceInfo, tf_device(), CL_DEVICE_MAX_MEM_ALLOC_SIZE);
   TF_REFUSE(CL_INVALID_BUFFER_SIZE, clCreateBuffer, tf_context(), 0, limit + 1, NULL);
   cl_mem buffer = TF_CREATE(clCreateBuffer, tf_context(), 0, limit, NULL);
   cl_command_queue q = tf_queue();
   const size_t starts[] = {2048 * MIB - 32, 4096 * MIB - 32, limit - 64};
   for (unsigned i = 0; i < TF_COUNT(starts); i++) {
      uint8_t model[64], actual[64], byte = 10 + 10 * i;
      if (starts[i] + 64 > limit)
         continue;
      TF_OK(clEnqueueFillBuffer(q, buffer, &byte, 1, starts[i], 64, 0, NULL, NULL));
      increment(buffer, starts[i], 64, memset(model, byte, 64));
      TF_OK(clEnqueueCopyBuffer(q, buffer, buffer, starts[i], 0, 64, 0, NULL, NULL));
      TF_OK(clEnqueueReadBuffer(q, buffer, CL_TRUE, 0, 64, actual, 0, NULL, NULL));
      TF_CHECK_MSG(!memcmp(actual, model, 64), "wrong bytes at %zu", starts[i]);
   }
   TF_OK(clReleaseMemObject(buffer));
}
