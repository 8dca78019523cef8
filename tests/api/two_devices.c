/* A context with the device under test and one of another driver. Each must see the newest bytes.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fixture.h"
#include "second_device.h"

static const char source[] =
   "kernel void mix_in(global uint *p, uint x) { p[get_global_id(0)] = p[get_global_id(0)] * 3 + x; }\n"
   "kernel void follow(ulong address, global uint *unused) { ((global uint *)address)[get_global_id(0)]++; }\n"
   "kernel void next(read_only image2d_t from, write_only image2d_t to) {\n"
   "   int2 p = (int2)(get_global_id(0), get_global_id(1));\n"
   "   write_imageui(to, p, read_imageui(from, p) + 1);\n"
   "}\n";

static cl_context context;
static cl_command_queue queues[2];
static cl_kernel mix_in, follow, next;

static void
open_devices(void)
{
   if (next)
      return;
   cl_device_id devices[2];
   cl_uint count;
   TF_OK(clGetDeviceIDs(tf_platform(), CL_DEVICE_TYPE_ALL, 2, devices, &count));
   TF_CHECK(count >= 2 && devices[0] == tf_device());
   context = TF_CREATE(clCreateContext, NULL, 2, devices, NULL, NULL);
   for (unsigned i = 0; i < 2; i++)
      queues[i] = TF_CREATE(clCreateCommandQueue, context, devices[i], 0);
   cl_program program =
      TF_CREATE(clCreateProgramWithSource, context, 1, &(const char *){source}, NULL);
   TF_OK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
   mix_in = TF_CREATE(clCreateKernel, program, "mix_in");
   follow = TF_CREATE(clCreateKernel, program, "follow");
   next = TF_CREATE(clCreateKernel, program, "next");
   TF_OK(clReleaseProgram(program));
}

static void
enqueue_mix(cl_command_queue queue, cl_mem buffer, size_t count, cl_uint x, cl_uint *model)
{
   TF_SET_ARG(mix_in, 0, buffer);
   TF_SET_ARG(mix_in, 1, x);
   TF_OK(clEnqueueNDRangeKernel(queue, mix_in, 1, NULL, &count, NULL, 0, NULL, NULL));
   for (size_t i = 0; i < count; i++)
      model[i] = model[i] * 3 + x;
}

static void
check_words(cl_command_queue queue, cl_mem buffer, size_t count, const cl_uint *model)
{
   cl_uint *actual = tf_scratch(count * sizeof(*actual));
   TF_OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, count * sizeof(*actual), actual, 0, NULL,
                             NULL));
   TF_CHECK(!memcmp(actual, model, count * sizeof(*actual)));
}

/* What follows on `to` waits for what came before on `from`, while the host goes on. */
static void
hand_over(cl_command_queue from, cl_command_queue to)
{
   cl_event done;
   TF_OK(clEnqueueMarkerWithWaitList(from, 0, NULL, &done));
   TF_OK(clFlush(from));
   TF_OK(clEnqueueBarrierWithWaitList(to, 1, &done, NULL));
   TF_OK(clReleaseEvent(done));
}

enum {
   UNIT = 1024,
   UNITS = 6,
   WORDS = UNIT * UNITS
};

struct view {
   cl_mem mem;
   size_t count;
   cl_uint *model;
};

static void
take_random_step(cl_command_queue queue, const struct view *view, cl_uint x)
{
   const size_t word = sizeof(cl_uint), half = view->count / 2;
   const size_t first = random() % half, count = 1 + random() % (half - first);
   switch (random() % 6) {
   case 0:
      enqueue_mix(queue, view->mem, first + count, x, view->model);
      break;
   case 1:
      TF_OK(clEnqueueFillBuffer(queue, view->mem, &x, word, first * word, count * word, 0, NULL,
                                NULL));
      for (size_t i = 0; i < count; i++)
         view->model[first + i] = x;
      break;
   case 2:
      TF_OK(clEnqueueCopyBuffer(queue, view->mem, view->mem, first * word, half * word,
                                count * word, 0, NULL, NULL));
      memcpy(&view->model[half], &view->model[first], count * word);
      break;
   case 3: {
      cl_uint *mapped = TF_CREATE(clEnqueueMapBuffer, queue, view->mem, CL_TRUE, CL_MAP_WRITE,
                                  first * word, count * word, 0, NULL, NULL);
      TF_CHECK(!memcmp(mapped, &view->model[first], count * word));
      *mapped = view->model[first] = x;
      TF_OK(clEnqueueUnmapMemObject(queue, view->mem, mapped, 0, NULL, NULL));
      break;
   }
   case 4:
      TF_OK(clEnqueueMigrateMemObjects(queue, 1, &view->mem, x % 2 ? CL_MIGRATE_MEM_OBJECT_HOST : 0,
                                       0, NULL, NULL));
      break;
   default:
      check_words(queue, view->mem, view->count, view->model);
   }
}

static struct view
view_of(const struct view *whole, size_t first_unit, size_t units)
{
   const cl_buffer_region region = {first_unit * UNIT * sizeof(cl_uint),
                                    units * UNIT * sizeof(cl_uint)};
   return (struct view){
      TF_CREATE(clCreateSubBuffer, whole->mem, 0, CL_BUFFER_CREATE_TYPE_REGION, &region),
      units * UNIT, whole->model + first_unit * UNIT};
}

static struct view
whole_buffer(cl_mem_flags flags)
{
   const size_t size = WORDS * sizeof(cl_uint);
   open_devices();
   return (struct view){TF_CREATE(clCreateBuffer, context, flags, size, tf_scratch(size)), WORDS,
                        tf_scratch(size)};
}

TF_TEST(random_commands_on_overlapping_sub_buffers)
{
   const cl_mem_flags kinds[] = {CL_MEM_COPY_HOST_PTR, CL_MEM_USE_HOST_PTR};
   srandom(1);
   for (unsigned kind = 0; kind < TF_COUNT(kinds); kind++) {
      const struct view whole = whole_buffer(kinds[kind]);
      const struct view views[] = {whole, view_of(&whole, 0, 3), view_of(&whole, 2, 2),
                                   view_of(&whole, 3, 3)};
      unsigned device = 0;
      for (cl_uint step = 1; step <= 400; step++) {
         if (random() % 2) {
            hand_over(queues[device], queues[!device]);
            device = !device;
         }
         take_random_step(queues[device], &views[random() % TF_COUNT(views)], step);
      }
      for (unsigned i = 0; i < TF_COUNT(views); i++) {
         check_words(queues[device], views[i].mem, views[i].count, views[i].model);
         TF_OK(clReleaseMemObject(views[i].mem));
      }
   }
}

TF_TEST(devices_work_on_neighbouring_sub_buffers_at_once)
{
   const struct view whole = whole_buffer(CL_MEM_COPY_HOST_PTR);
   const struct view halves[] = {view_of(&whole, 0, UNITS / 2),
                                 view_of(&whole, UNITS / 2, UNITS / 2)};
   for (cl_uint step = 0; step < 40; step++) {
      enqueue_mix(queues[step % 2], halves[step % 2].mem, WORDS / 2, step, halves[step % 2].model);
      TF_OK(clFlush(queues[step % 2]));
   }
   hand_over(queues[0], queues[1]);
   check_words(queues[1], whole.mem, WORDS, whole.model);
   TF_OK(clReleaseMemObject(halves[0].mem));
   TF_OK(clReleaseMemObject(halves[1].mem));
   TF_OK(clReleaseMemObject(whole.mem));
}

TF_TEST(images_go_back_and_forth)
{
   open_devices();
   const cl_image_format format = {CL_R, CL_UNSIGNED_INT32};
   const cl_image_desc desc = {CL_MEM_OBJECT_IMAGE2D, 7, 5};
   const size_t origin[3] = {0}, size[3] = {7, 5, 1};
   cl_uint texels[7 * 5];
   for (cl_uint i = 0; i < TF_COUNT(texels); i++)
      texels[i] = 100 * i;
   cl_mem images[] = {
      TF_CREATE(clCreateImage, context, CL_MEM_COPY_HOST_PTR, &format, &desc, texels),
      TF_CREATE(clCreateImage, context, 0, &format, &desc, NULL)};
   for (unsigned step = 0; step < 6; step++) {
      TF_SET_ARG(next, 0, images[step % 2]);
      TF_SET_ARG(next, 1, images[1 - step % 2]);
      TF_OK(clEnqueueNDRangeKernel(queues[step % 2], next, 2, NULL, size, NULL, 0, NULL, NULL));
      hand_over(queues[step % 2], queues[1 - step % 2]);
   }
   TF_OK(
      clEnqueueReadImage(queues[0], images[0], CL_TRUE, origin, size, 0, 0, texels, 0, NULL, NULL));
   for (cl_uint i = 0; i < TF_COUNT(texels); i++)
      TF_CHECK_EQ(texels[i], 100 * i + 6);
   TF_OK(clReleaseMemObject(images[0]));
   TF_OK(clReleaseMemObject(images[1]));
}

static void
enqueue_follow(cl_command_queue queue, cl_ulong address, cl_uint *model)
{
   TF_SET_ARG(follow, 0, address);
   TF_OK(clEnqueueNDRangeKernel(queue, follow, 1, NULL, &(size_t){UNIT}, NULL, 0, NULL, NULL));
   for (size_t i = 0; i < UNIT; i++)
      model[i]++;
}

TF_TEST(each_device_follows_its_own_address_into_an_unused_argument)
{
   open_devices();
   cl_uint *model = tf_scratch(UNIT * sizeof(cl_uint));
   const cl_mem_properties properties[] = {CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, CL_TRUE, 0};
   cl_mem buffer = TF_CREATE(clCreateBufferWithProperties, context, properties,
                             CL_MEM_COPY_HOST_PTR, UNIT * sizeof(cl_uint), model);
   cl_ulong addresses[2];
   TF_OK(clGetMemObjectInfo(buffer, CL_MEM_DEVICE_ADDRESS_EXT, sizeof(addresses), addresses, NULL));
   TF_SET_ARG(follow, 1, buffer);
   for (unsigned i = 0; i < 4; i++) {
      enqueue_follow(queues[i % 2], addresses[i % 2], model);
      hand_over(queues[i % 2], queues[(i + 1) % 2]);
   }
   check_words(queues[0], buffer, UNIT, model);
   TF_OK(clReleaseMemObject(buffer));
}

/* A device without shared virtual memory takes part through a buffer. */
TF_TEST(shared_virtual_memory_moves_between_devices)
{
   open_devices();
   for (unsigned sharer = 0; sharer < 2; sharer++) {
      cl_device_id device =
         TF_QUERY(cl_device_id, clGetCommandQueueInfo, queues[sharer], CL_QUEUE_DEVICE);
      if (!TF_QUERY(cl_bitfield, clGetDeviceInfo, device, CL_DEVICE_SVM_CAPABILITIES))
         continue;
      const size_t size = UNIT * sizeof(cl_uint);
      cl_uint *model = tf_scratch(size), *words = clSVMAlloc(context, 0, size, 0);
      cl_mem buffer = TF_CREATE(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, size, words);
      TF_OK(clEnqueueSVMMemcpy(queues[sharer], CL_TRUE, words, model, size, 0, NULL, NULL));
      TF_OK(clSetKernelArgSVMPointer(follow, 1, words));
      for (cl_uint round = 0; round < 3; round++) {
         enqueue_follow(queues[sharer], (uintptr_t)words, model);
         hand_over(queues[sharer], queues[!sharer]);
         enqueue_mix(queues[!sharer], buffer, UNIT, round, model);
         hand_over(queues[!sharer], queues[sharer]);
      }
      TF_OK(clEnqueueSVMMap(queues[sharer], CL_TRUE, CL_MAP_READ, words, size, 0, NULL, NULL));
      TF_CHECK(!memcmp(words, model, size));
      TF_OK(clEnqueueSVMUnmap(queues[sharer], words, 0, NULL, NULL));
      TF_OK(clFinish(queues[sharer]));
      TF_OK(clReleaseMemObject(buffer));
      clSVMFree(context, words);
   }
}
