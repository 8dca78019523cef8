/* Calls from many threads. A thread reports through its return value: NULL for success. */
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "fixture.h"

#define THREAD_COUNT 6
#define ROUNDS 150
#define ITEMS 256

#define TRY(call)                                                                                  \
   if ((call) != CL_SUCCESS)                                                                       \
   return #call

static const char source[] =
   "kernel void add(global int *p, int x) { atomic_add(&p[get_global_id(0)], x); }";
static cl_program program;

static void
join(pthread_t thread)
{
   void *failure;
   pthread_join(thread, &failure);
   TF_CHECK_MSG(!failure, "%s", (const char *)failure);
}

static void
run_threads(void *(*body)(void *), void *data, size_t stack_size)
{
   pthread_t threads[THREAD_COUNT];
   pthread_attr_t attributes;
   tf_queue();
   program = program ? program : tf_build(source, "");
   pthread_attr_init(&attributes);
   pthread_attr_setstacksize(&attributes, stack_size);
   for (unsigned i = 0; i < THREAD_COUNT; i++)
      TF_CHECK_EQ(pthread_create(&threads[i], &attributes, body, data), 0);
   for (unsigned i = 0; i < THREAD_COUNT; i++)
      join(threads[i]);
   pthread_attr_destroy(&attributes);
}

static cl_int
add(cl_command_queue queue, cl_kernel kernel, cl_mem buffer, int x, cl_event *event)
{
   return clSetKernelArg(kernel, 0, sizeof(buffer), &buffer) |
          clSetKernelArg(kernel, 1, sizeof(x), &x) |
          clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ITEMS}, NULL, 0, NULL, event);
}

static void *
add_to_shared_buffer(void *buffer)
{
   cl_kernel kernel = clCreateKernel(program, "add", NULL);
   for (int round = 0; round < ROUNDS; round++) {
      cl_event event;
      TRY(add(tf_queue(), kernel, buffer, 1, &event));
      TRY(round % 3 == 0   ? clWaitForEvents(1, &event)
          : round % 7 == 0 ? clFinish(tf_queue())
                           : clFlush(tf_queue()));
      TRY(clReleaseEvent(event));
   }
   TRY(clReleaseKernel(kernel));
   return NULL;
}

TF_TEST(threads_share_a_queue)
{
   cl_mem buffer = tf_buffer(ITEMS * sizeof(int), NULL);
   run_threads(add_to_shared_buffer, buffer, 8 << 20);
   const int *sums = tf_read(buffer);
   for (unsigned i = 0; i < ITEMS; i++)
      TF_CHECK_EQ(sums[i], THREAD_COUNT * ROUNDS);
   TF_OK(clReleaseMemObject(buffer));
}

static void *
use_own_objects(void *options)
{
   cl_command_queue queue = clCreateCommandQueue(tf_context(), tf_device(), 0, NULL);
   cl_program own = clCreateProgramWithSource(tf_context(), 1, &(const char *){source}, NULL, NULL);
   TRY(clBuildProgram(own, 0, NULL, options, NULL, NULL));
   for (int round = 0; round < ROUNDS; round++) {
      int values[ITEMS] = {[ITEMS - 1] = gettid()};
      cl_kernel kernel = clCreateKernel(round % 2 ? own : program, "add", NULL);
      cl_mem buffer =
         clCreateBuffer(tf_context(), CL_MEM_COPY_HOST_PTR, sizeof(values), values, NULL);
      TRY(add(queue, kernel, buffer, round, NULL));
      TRY(clReleaseKernel(kernel));
      TRY(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof(values), values, 0, NULL, NULL));
      TRY(clReleaseMemObject(buffer));
      if (values[0] != round || values[ITEMS - 1] != gettid() + round)
         return "a wrong sum";
   }
   TRY(clReleaseProgram(own));
   TRY(clReleaseCommandQueue(queue));
   return NULL;
}

TF_TEST(threads_build_and_run_side_by_side)
{
   run_threads(use_own_objects, "-DSIDE_BY_SIDE", 8 << 20);
}

TF_TEST(threads_with_small_stacks)
{
   run_threads(use_own_objects, "-DSMALL_STACKS", 128 << 10);
}

static _Atomic pid_t waiter;

static void *
finish_queue(void *queue)
{
   waiter = gettid();
   TRY(clFinish(queue));
   return NULL;
}

static bool
is_asleep(pid_t thread)
{
   char path[64], state = 0;
   snprintf(path, sizeof(path), "/proc/self/task/%d/stat", thread);
   FILE *file = fopen(path, "r");
   TF_CHECK(file);
   int fields = fscanf(file, "%*d (%*[^)]) %c", &state);
   fclose(file);
   return fields == 1 && state == 'S';
}

TF_TEST(a_waiting_thread_sleeps_and_blocks_nobody)
{
   cl_command_queue held = TF_CREATE(clCreateCommandQueue, tf_context(), tf_device(), 0);
   cl_event gate = TF_CREATE(clCreateUserEvent, tf_context());
   TF_OK(clEnqueueBarrierWithWaitList(held, 1, &gate, NULL));
   pthread_t thread;
   TF_CHECK_EQ(pthread_create(&thread, NULL, finish_queue, held), 0);
   while (!waiter || !is_asleep(waiter))
      usleep(1000);

   cl_mem buffer = tf_buffer(sizeof(int), &(int){3});
   TF_CHECK_EQ(*(int *)tf_read(buffer), 3);
   TF_OK(clEnqueueMarkerWithWaitList(held, 0, NULL, NULL));
   TF_OK(clSetUserEventStatus(gate, CL_COMPLETE));
   join(thread);
   TF_OK(clReleaseMemObject(buffer));
   TF_OK(clReleaseEvent(gate));
   TF_OK(clReleaseCommandQueue(held));
}
