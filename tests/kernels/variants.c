/* A driver may compile a kernel anew for a launch's shape and arguments. No result may show it. */
#include "run.h"

#define COUNT 256

static const char source[] =
   "kernel void k(global float *out, global const float *in, int steps, int stride) {\n"
   "   int i = get_global_id(0) - get_global_offset(0);\n"
   "   float x = in[i * stride], sum = rsqrt((float)steps);\n"
   "   for (int step = 1; step <= steps; step++) {\n"
   "      float t = (float)step / steps;\n"
   "      sum = sum * t + mix(x, t, 0.3f) + mad(x, t, sum) / stride;\n"
   "      sum = sin(sum) + exp(t) * native_sqrt(t) + native_recip(x + t) + native_rsqrt(t);\n"
   "   }\n"
   "   out[i] = sum;\n"
   "}";

static void
check_launches_agree(const char *options)
{
   cl_float values[COUNT * 3];
   for (unsigned i = 0; i < TF_COUNT(values); i++)
      values[i] = (float)i * 0.37f;
   cl_mem in = tf_buffer(sizeof(values), values), out = tf_buffer(COUNT * sizeof(cl_float), NULL);
   cl_kernel kernel = tf_build_kernel(source, options);
   cl_int stride = 3;
   TF_SET_ARG(kernel, 0, out);
   TF_SET_ARG(kernel, 1, in);
   TF_SET_ARG(kernel, 3, stride);

   /* Only the first few values get code of their own, so rounds take them in both orders. */
   static const struct {
      size_t offset, group_size;
   } rounds[] = {{0, 64}, {7, 64}, {0, 1}, {(size_t)1 << 32, 4}};
   const void *first[8] = {0};
   for (unsigned round = 0; round < TF_COUNT(rounds); round++) {
      for (unsigned i = 0; i < TF_COUNT(first); i++) {
         cl_int which = round % 2 ? TF_COUNT(first) - 1 - i : i, steps = which + 1;
         TF_SET_ARG(kernel, 2, steps);
         TF_OK(clEnqueueNDRangeKernel(tf_queue(), kernel, 1, &rounds[round].offset,
                                      (size_t[]){COUNT}, &rounds[round].group_size, 0, NULL, NULL));
         const void *result = tf_read(out);
         first[which] = round ? first[which] : result;
         TF_CHECK_MSG(!memcmp(result, first[which], COUNT * sizeof(cl_float)),
                      "%d steps differ in round %u", steps, round);
      }
   }
   TF_OK(clReleaseKernel(kernel));
   TF_OK(clReleaseMemObject(in));
   TF_OK(clReleaseMemObject(out));
}

TF_TEST(results_do_not_depend_on_the_variant)
{
   tf_need_cpu_driver();
   check_launches_agree("");
}

TF_TEST(nor_do_they_under_relaxed_math)
{
   tf_need_cpu_driver();
   check_launches_agree("-cl-fast-relaxed-math");
}

TF_TEST(a_launch_starts_only_once_it_has_code)
{
   tf_need_cpu_driver();
   const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
   cl_command_queue queue =
      TF_CREATE(clCreateCommandQueueWithProperties, tf_context(), tf_device(), properties);
   cl_kernel kernel = tf_build_kernel("kernel void k(void) {}", "");
   cl_event event;
   TF_OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, &event));
   TF_OK(clFinish(queue));
   /* Nothing else comes between these two moments. */
   TF_CHECK(TF_QUERY(cl_ulong, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START) >
            TF_QUERY(cl_ulong, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_SUBMIT));
   TF_OK(clReleaseEvent(event));
   TF_OK(clReleaseKernel(kernel));
   TF_OK(clReleaseCommandQueue(queue));
}

/* Long enough for other layouts to be compiled and raced, in which each group must run once. */
TF_TEST(nor_do_they_once_a_kernel_is_hot)
{
   tf_need_cpu_driver();
   enum {
      ITEMS = 20000,
      TABLE = 4096,
      LAUNCHES = 400
   };
   cl_kernel kernel =
      tf_build_kernel("kernel void k(global uint *sums, global const uint *next) {\n"
                      "   for (uint at = get_global_id(0) % 4096; at % 16; at = next[at] - 1)\n"
                      "      sums[get_global_id(0)] += at;\n"
                      "}",
                      "");
   static cl_uint next[TABLE];
   for (cl_uint i = 1; i < TABLE; i++)
      next[i] = i - (i * 2654435761u >> 31 && i > 1);
   cl_mem table = tf_buffer(sizeof(next), next), sums = tf_buffer(ITEMS * sizeof(cl_uint), NULL);
   TF_SET_ARG(kernel, 0, sums);
   TF_SET_ARG(kernel, 1, table);
   for (unsigned i = 0; i < LAUNCHES; i++)
      tf_launch(kernel, ITEMS, 0);
   const cl_uint *result = tf_read(sums);
   for (cl_uint i = 0; i < ITEMS; i++) {
      cl_uint sum = 0;
      for (cl_uint at = i % TABLE; at % 16; at = next[at] - 1)
         sum += at;
      TF_CHECK_MSG(result[i] == sum * LAUNCHES, "work-item %u", i);
   }
   TF_OK(clReleaseKernel(kernel));
   TF_OK(clReleaseMemObject(table));
   TF_OK(clReleaseMemObject(sums));
}

/* Long enough for the best code to take over on the way. */
TF_TEST(each_group_of_a_long_launch_runs_once)
{
   tf_need_cpu_driver();
   const cl_uint steps = 100000;
   size_t items =
      (size_t)TF_QUERY(cl_uint, clGetDeviceInfo, tf_device(), CL_DEVICE_MAX_COMPUTE_UNITS) << 17;
   cl_kernel kernel =
      tf_build_kernel("kernel void k(global uint *x, uint steps) {\n"
                      "   uint state = get_global_id(0) % 2 + 1;\n"
                      "   for (uint i = 0; i < steps; i++) state = state * 69069 ^ i;\n"
                      "   x[get_global_id(0)] += state;\n"
                      "}",
                      "");
   TF_SET_ARG(kernel, 1, steps);
   const cl_uint *result = tf_run_kernel(kernel, items * sizeof(cl_uint), NULL, items, 0);
   cl_uint expected[] = {1, 2};
   for (cl_uint i = 0; i < 2 * steps; i++)
      expected[i % 2] = expected[i % 2] * 69069 ^ i / 2;
   for (size_t i = 0; i < items; i++)
      TF_CHECK_MSG(result[i] == expected[i % 2], "work-item %zu", i);
}
