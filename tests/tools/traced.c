/* Programs for check_trace.py to trace. Each test is run alone, by name. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "fixture.h"

#define SIZE 4000

static cl_kernel
make_kernel(cl_mem buffer)
{
   cl_kernel kernel =
      tf_build_kernel("kernel void größe(global int *x) { x[get_global_id(0)]++; }", "");
   TF_SET_ARG(kernel, 0, buffer);
   return kernel;
}

static void
print_times(const char *name, cl_event event)
{
   printf("times %s %lu %lu %lu\n", name,
          TF_QUERY(cl_ulong, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_QUEUED),
          TF_QUERY(cl_ulong, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START),
          TF_QUERY(cl_ulong, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END));
   TF_OK(clReleaseEvent(event));
}

TF_TEST(profiled)
{
   cl_command_queue queue =
      TF_CREATE(clCreateCommandQueue, tf_context(), tf_device(), CL_QUEUE_PROFILING_ENABLE);
   cl_mem buffer = tf_buffer(SIZE, NULL);
   cl_kernel kernel = make_kernel(buffer);
   cl_event events[5];
   TF_OK(clEnqueueWriteBuffer(queue, buffer, false, 0, SIZE, tf_scratch(SIZE), 0, NULL, events));
   for (unsigned i = 1; i <= 3; i++)
      TF_OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, (size_t[]){SIZE / sizeof(int)},
                                   (size_t[]){10}, 0, NULL, &events[i]));
   /* It has 14 arguments. */
   int *values = tf_scratch(SIZE);
   const size_t origin[3] = {0};
   TF_OK(clEnqueueReadBufferRect(queue, buffer, true, origin, origin, (size_t[]){SIZE / 4, 2, 1}, 0,
                                 0, 0, 0, values, 0, NULL, &events[4]));
   TF_CHECK_EQ(values[0], 3);
   for (unsigned i = 0; i < TF_COUNT(events); i++)
      print_times(i == 0 ? "write buffer" : i == 4 ? "read rectangle" : "größe", events[i]);
}

TF_TEST(unprofiled)
{
   cl_event event;
   cl_ulong time;
   TF_OK(clEnqueueMarkerWithWaitList(tf_queue(), 0, NULL, &event));
   TF_OK(clFinish(tf_queue()));
   TF_CHECK_EQ(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof(time), &time, NULL),
               CL_PROFILING_INFO_NOT_AVAILABLE);
   TF_CHECK_EQ(TF_EXT(clRetainCommandBufferKHR)(NULL), CL_INVALID_COMMAND_BUFFER_KHR);
}

TF_TEST(odd_names)
{
   prctl(PR_SET_NAME, "a\"\\\n\xff\xe2\x82");
   cl_program program = tf_build("kernel void k() {}", "");
   TF_REFUSE(CL_INVALID_KERNEL_NAME, clCreateKernel, program, "\"}\n\x1b[2J\xed\xa0\x80\xc0\x80é");
}

static void
mark(unsigned count)
{
   for (unsigned i = 0; i < count; i++)
      TF_OK(clEnqueueMarkerWithWaitList(tf_queue(), 0, NULL, NULL));
   TF_OK(clFinish(tf_queue()));
}

static void
mark_twice(void)
{
   mark(2);
}

TF_TEST(forks)
{
   mark(1);
   tf_test_in_child(mark_twice);
   mark(4);
}

TF_TEST(waits_for_input)
{
   mark(1000);
   puts("ready");
   fflush(stdout);
   getchar();
   mark(1000);
}

static long
peak_kib(void)
{
   struct rusage usage;
   getrusage(RUSAGE_SELF, &usage);
   return usage.ru_maxrss;
}

TF_TEST(long_run)
{
   mark(1000);
   long before = peak_kib();
   for (unsigned i = 0; i < 100000; i++)
      TF_OK(clFlush(tf_queue()));
   TF_CHECK(peak_kib() - before < 2048);
}

TF_TEST(is_killed)
{
   mark(5000);
   raise(SIGKILL);
}
