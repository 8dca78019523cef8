/* From the start of a new process until its first results, with empty and with filled caches. */
#include "cases.h"
#include "child.h"
#include "timing.h"

static const char source[] =
   "kernel void square(global int *x) { x[get_global_id(0)] *= x[get_global_id(0)]; }\n";

static void
list_devices(void)
{
   bench_describe_device();
}

static void
check_value(cl_mem buffer, cl_int expected)
{
   cl_int actual;
   CL(clEnqueueReadBuffer, bench_queue(), buffer, CL_TRUE, 0, sizeof(actual), &actual, 0, NULL,
      NULL);
   bench_check_bytes(&actual, &expected, sizeof(actual));
}

static void
first_transfer(void)
{
   check_value(bench_buffer(sizeof(cl_int), &(cl_int){7}), 7);
}

static void
first_kernel(void)
{
   cl_mem buffer = bench_buffer(sizeof(cl_int), &(cl_int){7});
   cl_kernel kernel = bench_kernel(bench_program(source), "square");
   CL(clSetKernelArg, kernel, 0, sizeof(buffer), &buffer);
   CL(clEnqueueNDRangeKernel, bench_queue(), kernel, 1, NULL, GLOBAL(1), NULL, 0, NULL, NULL);
   check_value(buffer, 49);
}

/* Returns when the work was done, less the time that went into the host's references. */
static double
work_in_child(const struct bench_case *bench)
{
   if (bench->call) {
      bench->call();
      return bench_now();
   }
   bench_queue();
   double opened = bench_now();
   return opened + job_time_first_results(bench->data);
}

static double
start_child(void)
{
   double start = bench_now();
   return bench_run_child() - start;
}

static double
start_child_without_caches(void)
{
   bench_clear_child_caches();
   return start_child();
}

static double
cold(const struct bench_case *bench)
{
   return bench_is_child ? work_in_child(bench) : bench_best(start_child_without_caches);
}

static double
warm(const struct bench_case *bench)
{
   if (bench_is_child) {
      double done = work_in_child(bench);
      /* A driver that is asked for little may end before it has filled its caches. */
      if (bench->call && bench->call != first_kernel)
         first_kernel();
      return done;
   }
   start_child();
   return bench_best(start_child);
}

const struct bench_case startup_cases[] = {
   {"start-cold/list-devices", cold, list_devices},
   {"start-cold/first-kernel", cold, first_kernel},
   {"start-cold/dense-kernels", cold, .data = &dense_family},
   {"start-cold/math-kernels", cold, .data = &math_family},
   {"start-warm/list-devices", warm, list_devices},
   {"start-warm/first-transfer", warm, first_transfer},
   {"start-warm/first-kernel", warm, first_kernel},
   {"start-warm/dense-kernels", warm, .data = &dense_family},
   {"start-warm/math-kernels", warm, .data = &math_family},
   {0},
};
