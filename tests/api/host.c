/* How the cpu driver uses the host's cores and memory. Each test runs in a child, which starts with
 * no threads. */
#include <glob.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "../kernels/run.h"

#define LARGE ((size_t)32 << 20)

/* Those whose line in /proc, "id (name) state ...", has the text. */
static unsigned
count_threads(const char *text)
{
   glob_t files;
   unsigned count = 0;
   TF_CHECK_EQ(glob("/proc/self/task/*/stat", 0, NULL, &files), 0);
   for (size_t i = 0; i < files.gl_pathc; i++) {
      char line[64];
      FILE *file = fopen(files.gl_pathv[i], "r");
      count += file && fgets(line, sizeof(line), file) && strstr(line, text);
      if (file)
         fclose(file);
   }
   globfree(&files);
   return count;
}

static cl_uint
compute_units(void)
{
   tf_need_cpu_driver();
   return TF_QUERY(cl_uint, clGetDeviceInfo, tf_device(), CL_DEVICE_MAX_COMPUTE_UNITS);
}

/* The calling thread is one of the pool's. */
static void
await_full_pool(void)
{
   while (count_threads("(trefoil-pool)") != compute_units() - 1)
      usleep(1000);
}

static void
launch(size_t size)
{
   const cl_uint *out = tf_run("kernel void k(global uint *p) { p[get_global_id(0)] = 1; }",
                               size * sizeof(cl_uint), NULL, size, 0);
   TF_CHECK_EQ(out[size - 1], 1);
}

TF_TEST_IN_CHILD(the_affinity_mask_bounds_the_threads)
{
   cpu_set_t one;
   CPU_ZERO(&one);
   CPU_SET(sched_getcpu(), &one);
   TF_CHECK_EQ(sched_setaffinity(0, sizeof(one), &one), 0);
   TF_CHECK_EQ(compute_units(), 1);
   launch(LARGE / sizeof(cl_uint));
   TF_CHECK_EQ(count_threads("(trefoil-pool)"), 0);
}

TF_TEST_IN_CHILD(a_short_launch_needs_no_pool)
{
   tf_need_cpu_driver();
   launch(16);
   TF_CHECK_EQ(count_threads("(trefoil-pool)"), 0);
}

TF_TEST_IN_CHILD(a_large_fill_uses_every_core)
{
   tf_need_cpu_driver();
   cl_mem buffer = TF_CREATE(clCreateBuffer, tf_context(), 0, LARGE, NULL);
   TF_OK(clEnqueueFillBuffer(tf_queue(), buffer, "tile", 4, 0, LARGE, 0, NULL, NULL));
   TF_OK(clFinish(tf_queue()));
   await_full_pool();
   TF_OK(clReleaseMemObject(buffer));
}

TF_TEST_IN_CHILD(a_large_copy_uses_every_core)
{
   tf_need_cpu_driver();
   cl_mem buffer = TF_CREATE(clCreateBuffer, tf_context(), 0, LARGE, NULL);
   TF_OK(clEnqueueCopyBuffer(tf_queue(), buffer, buffer, 0, LARGE / 2, LARGE / 2, 0, NULL, NULL));
   TF_OK(clFinish(tf_queue()));
   await_full_pool();
   TF_OK(clReleaseMemObject(buffer));
}

static long
wakings_of_other_threads(void)
{
   struct rusage all, own;
   TF_CHECK_EQ(getrusage(RUSAGE_SELF, &all) | getrusage(RUSAGE_THREAD, &own), 0);
   return all.ru_nvcsw - own.ru_nvcsw;
}

/* A thread that spins or polls makes it hang. */
TF_TEST_IN_CHILD(idle_threads_sleep)
{
#if __has_feature(thread_sanitizer)
   tf_test_skip("the sanitizer's own thread polls");
#endif
   tf_need_cpu_driver();
   launch(LARGE / sizeof(cl_uint));
   await_full_pool();
   for (long before = -1; count_threads(") R ") > 1 || before != wakings_of_other_threads();) {
      before = wakings_of_other_threads();
      usleep(100000);
   }
}

TF_TEST_IN_CHILD(kernels_and_maps_use_the_same_bytes)
{
   tf_need_cpu_driver();
   char *own = tf_scratch(8192);
   char *const pointers[] = {NULL, own, own + 8};
   for (unsigned i = 0; i < TF_COUNT(pointers); i++) {
      cl_mem buffer = TF_CREATE(clCreateBuffer, tf_context(), pointers[i] ? CL_MEM_USE_HOST_PTR : 0,
                                4096, pointers[i]);
      cl_kernel kernel = tf_build_kernel(
         "kernel void k(global ulong *out, global char *p) { *out = (ulong)p; }", "");
      TF_SET_ARG(kernel, 1, buffer);
      char *seen = *(char **)tf_run_kernel(kernel, sizeof(cl_ulong), NULL, 1, 0);
      char *mapped = TF_CREATE(clEnqueueMapBuffer, tf_queue(), buffer, CL_TRUE, CL_MAP_WRITE, 100,
                               100, 0, NULL, NULL);
      TF_CHECK_MSG(mapped == seen + 100 && (!pointers[i] || seen == pointers[i]), "case %u", i);
      TF_OK(clEnqueueUnmapMemObject(tf_queue(), buffer, mapped, 0, NULL, NULL));
      TF_OK(clReleaseMemObject(buffer));
   }
}

static size_t
bytes_of_generated_code(void)
{
   FILE *file = fopen("/proc/self/maps", "r");
   TF_CHECK(file);
   size_t total = 0;
   for (char line[512], *rest; fgets(line, sizeof(line), file);) {
      size_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);
      if (strncmp(rest, " r-x", 4) == 0 && !strpbrk(rest, "/["))
         total += end - start;
   }
   fclose(file);
   return total;
}

TF_TEST_IN_CHILD(variants_are_bounded)
{
   tf_need_cpu_driver();
   cl_kernel kernel = tf_build_kernel(
      "kernel void k(global uint *p) { barrier(CLK_GLOBAL_MEM_FENCE); *p = get_local_size(0); }",
      "");
   cl_mem buffer = tf_buffer(sizeof(cl_uint), NULL);
   TF_SET_ARG(kernel, 0, buffer);
   size_t early = 0;
   for (size_t size = 1; size <= 48; size++) {
      tf_launch(kernel, size, size);
      TF_CHECK_EQ(*(cl_uint *)tf_read(buffer), size);
      early = size == 24 ? bytes_of_generated_code() : early;
   }
   TF_CHECK(bytes_of_generated_code() < early + early / 4);
   TF_OK(clReleaseMemObject(buffer) | clReleaseKernel(kernel));
}

TF_TEST_IN_CHILD(a_variable_limits_the_instruction_set)
{
   setenv("TREFOIL_CPU", "baseline", true);
   tf_need_cpu_driver();
   TF_CHECK_CONTAINS(TF_QUERY_STRING(clGetDeviceInfo, tf_device(), CL_DEVICE_NAME), "(baseline)");
   launch(100);
}
