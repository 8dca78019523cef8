/* The driver as a guest in a process: exit, fork, signals and long runs. Each test runs in a child,
 * so this process itself never starts the driver. */
#include <fenv.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "fixture.h"

static cl_kernel kernel;
static cl_mem counts;

/* The option keeps the kernel out of every cache, so that it is really compiled. */
static void
prepare_counting(void)
{
   char option[32];
   snprintf(option, sizeof(option), "-DUNIQUE=%d", getpid());
   kernel = tf_build_kernel(
      "kernel void k(global int *p) { p[get_global_id(0)] += p[4096] != UNIQUE; }", option);
   counts = tf_buffer(4097 * sizeof(int), NULL);
   TF_SET_ARG(kernel, 0, counts);
}

static void
count_once(void)
{
   prepare_counting();
   tf_launch(kernel, 1, 0);
   TF_CHECK_EQ(*(int *)tf_read(counts), 1);
}

static void
leave_work_queued(void)
{
   count_once();
   for (int i = 0; i < 2000; i++)
      tf_launch(kernel, 4096, 0);
   TF_OK(clFlush(tf_queue()));
}

static void
leave_first_launch_under_way(void)
{
   prepare_counting();
   tf_launch(kernel, 4096, 0);
   TF_OK(clFlush(tf_queue()));
   usleep(2000);
}

static void
leave_work_blocked(void)
{
   prepare_counting();
   cl_event gate = TF_CREATE(clCreateUserEvent, tf_context());
   TF_OK(clEnqueueTask(tf_queue(), kernel, 1, &gate, NULL));
}

TF_TEST(exit_with_work_left)
{
   for (int attempt = 0; attempt < 3; attempt++) {
      tf_test_in_child(leave_work_queued);
      tf_test_in_child(leave_first_launch_under_way);
   }
   tf_test_in_child(leave_work_blocked);
}

static void
release_everything(void)
{
   if (clFinish(tf_queue()) | clReleaseKernel(kernel) | clReleaseMemObject(counts) |
       clReleaseCommandQueue(tf_queue()) | clReleaseContext(tf_context()))
      _exit(EXIT_FAILURE);
}

/* Registered before the driver is loaded, the handler runs after all of the driver's. */
static void
release_at_exit(void)
{
   atexit(release_everything);
   leave_work_queued();
}

TF_TEST(releases_from_static_destructors)
{
   tf_test_in_child(release_at_exit);
}

static void
release_kernel(void)
{
   clReleaseKernel(kernel);
}

static void
release_destructors_at_exit(void)
{
   atexit(release_kernel);
   kernel = tf_build_kernel("int ended; struct A { ~A() { ended++; } } a; kernel void k() {}",
                            "-cl-std=CLC++");
   tf_launch(kernel, 1, 0);
   TF_OK(clFinish(tf_queue()));
}

TF_TEST(a_program_with_destructors_is_released_at_exit)
{
   tf_test_in_child(release_destructors_at_exit);
}

static void
do_nothing(void)
{
}

static void
work_or_get_an_error(void)
{
   int count = 0;
   cl_int error = clEnqueueTask(tf_queue(), kernel, 0, NULL, NULL);
   if (error == CL_SUCCESS)
      error =
         clEnqueueReadBuffer(tf_queue(), counts, CL_TRUE, 0, sizeof(count), &count, 0, NULL, NULL);
   TF_CHECK(error != CL_SUCCESS || count == 2);
   clFinish(tf_queue());
   clReleaseKernel(kernel);
   clReleaseMemObject(counts);
   clReleaseCommandQueue(tf_queue());
}

static void
fork_after_use(void)
{
#if __has_feature(thread_sanitizer)
   if (strstr(TF_QUERY_STRING(clGetDeviceInfo, tf_device(), CL_DEVICE_NAME), "zink"))
      tf_test_skip(
         "at a child's exit lavapipe joins the parent's threads, which ends the sanitizer");
#endif
   count_once();
   tf_test_in_child(do_nothing);
   tf_test_in_child(work_or_get_an_error);
   tf_launch(kernel, 1, 0);
   TF_CHECK_EQ(*(int *)tf_read(counts), 2);
}

TF_TEST(forked_children_end_and_leave_the_parent_working)
{
   tf_test_in_child(fork_after_use);
}

static void
compare_process_state(void)
{
   struct sigaction before[NSIG] = {0}, after;
   for (int number = 1; number < NSIG; number++)
      sigaction(number, NULL, &before[number]);
   fesetround(FE_UPWARD);
   count_once();

   for (int number = 1; number < NSIG; number++) {
      if (sigaction(number, NULL, &after) == 0)
         TF_CHECK_MSG(after.sa_handler == before[number].sa_handler, "signal %d has a new handler",
                      number);
   }
   TF_CHECK_EQ(fegetround(), FE_UPWARD);
   volatile float smallest = 0x1p-126f;
   TF_CHECK(smallest / 4 * 4 == smallest);
   TF_CHECK_STR(setlocale(LC_ALL, NULL), "C");
}

TF_TEST(signals_locale_and_floating_point_modes_stay_as_they_were)
{
   tf_test_in_child(compare_process_state);
}

static long
resident_kib(void)
{
   char line[128] = "";
   FILE *file = fopen("/proc/self/status", "r");
   TF_CHECK(file);
   while (fgets(line, sizeof(line), file) && strncmp(line, "RssAnon:", 8) != 0) {
   }
   fclose(file);
   return strtol(line + 8, NULL, 10);
}

/* Never waits, so the driver itself has to keep up. */
static void
churn(unsigned rounds)
{
   for (unsigned i = 0; i < rounds; i++) {
      cl_event event;
      cl_mem buffer = TF_CREATE(clCreateBuffer, tf_context(), 0, 256, NULL);
      TF_OK(clEnqueueCopyBuffer(tf_queue(), counts, buffer, 0, 0, 256, 0, NULL, &event));
      TF_OK(clEnqueueTask(tf_queue(), kernel, 1, &event, NULL));
      TF_OK(clReleaseEvent(event));
      TF_OK(clReleaseMemObject(buffer));
   }
}

static void
run_for_long(void)
{
   enum {
      WARM_UP = 20000,
      ROUNDS = 60000,
      ALLOWED_KIB = 8 << 10
   };
   count_once();
   churn(WARM_UP);
   /* A leak shows in every stretch; a backlog that happens to reach a new peak does not. */
   long growth = ALLOWED_KIB;
   int stretches = 0;
   for (; stretches < 3 && growth >= ALLOWED_KIB; stretches++) {
      long before = resident_kib();
      churn(ROUNDS);
      growth = resident_kib() - before;
   }
   TF_CHECK_MSG(growth < ALLOWED_KIB, "memory grew by %ld KiB", growth);
   TF_CHECK_EQ(*(int *)tf_read(counts), 1 + WARM_UP + stretches * ROUNDS);
}

TF_TEST(memory_stays_flat_in_a_long_run)
{
   tf_test_in_child(run_for_long);
}

/* Each round waits for its launch. */
static long
grow_by_building(unsigned rounds)
{
   long before = resident_kib();
   for (unsigned i = 0; i < rounds; i++) {
      cl_kernel built = tf_build_kernel("kernel void k(global int *p) { ++*p; }", NULL);
      TF_SET_ARG(built, 0, counts);
      tf_launch(built, 1, 0);
      TF_OK(clFinish(tf_queue()) | clReleaseKernel(built));
   }
   return resident_kib() - before;
}

TF_TEST_IN_CHILD(memory_stays_flat_over_many_builds)
{
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
   tf_test_skip("a sanitizer holds on to freed memory");
#endif
   count_once();
   grow_by_building(50);
   long growth = grow_by_building(250);
   for (int stretches = 1; stretches < 3 && growth >= 256; stretches++)
      growth = grow_by_building(250);
   TF_CHECK_MSG(growth < 256, "memory grew by %ld KiB", growth);
}
