/* A short launch may run hastily compiled code, which a launch that proves long leaves in mid-way.
 * No result may show it. A queue with profiling always gets optimised code. */
#include <stdio.h>
#include <unistd.h>

#include "run.h"

#define GROUP 2
#define COUNT (8 * GROUP)

/* Each step reads what the last has stored, so a step that is repeated or lost changes the result.
 */
static const char source[] =
   "kernel void k(global float4 *x, global const int *steps) {\n"
   "   local float ring[2];\n"
   "   int i = get_global_id(0), l = get_local_id(0);\n"
   "   for (int step = 0; step < steps[get_group_id(0)]; step++) {\n"
   "      ring[l] = x[i].x;\n"
   "      barrier(CLK_LOCAL_MEM_FENCE);\n"
   "      x[i].xy = (float2)(sin(x[i].y) + ring[l ^ 1] * 0.25f, rsqrt(x[i].w + 2) + x[i].x / 3);\n"
   "      x[i].w += 1;\n"
   "      barrier(CLK_LOCAL_MEM_FENCE);\n"
   "   }\n"
   "   x[i].z += sizeof(__TIME__) * SALT;\n"
   "}";

static cl_float4 *
run_on(cl_command_queue queue, const char *options, const cl_int *steps, unsigned launches)
{
   cl_mem x = tf_buffer(COUNT * sizeof(cl_float4), NULL);
   cl_mem counts = tf_buffer(COUNT / GROUP * sizeof(*steps), steps);
   cl_kernel kernel = tf_build_kernel(source, options);
   TF_SET_ARG(kernel, 0, x);
   TF_SET_ARG(kernel, 1, counts);
   for (unsigned i = 0; i < launches; i++)
      TF_OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){COUNT}, &(size_t){GROUP}, 0,
                                   NULL, NULL));
   TF_OK(clFinish(queue));
   cl_float4 *result = tf_read(x);
   TF_OK(clReleaseKernel(kernel));
   TF_OK(clReleaseMemObject(x));
   TF_OK(clReleaseMemObject(counts));
   return result;
}

static void
check_steps(const cl_int steps[COUNT / GROUP], unsigned launches)
{
   tf_need_cpu_driver();
   /* The cache must not hold optimised code yet. */
   char options[32];
   uint16_t salt;
   TF_CHECK(!getentropy(&salt, sizeof(salt)));
   snprintf(options, sizeof(options), "-DSALT=%u", salt);
   const cl_float4 *first = run_on(tf_queue(), options, steps, launches);
   for (unsigned i = 0; i < COUNT; i++)
      TF_CHECK_EQ(first[i].w, steps[i / GROUP] * launches);

   const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
   cl_command_queue timed =
      TF_CREATE(clCreateCommandQueueWithProperties, tf_context(), tf_device(), properties);
   const void *best = run_on(timed, options, steps, launches);
   TF_CHECK(!memcmp((const void *)first, best, COUNT * sizeof(*first)));
   TF_OK(clReleaseCommandQueue(timed));
}

TF_TEST(a_short_launch)
{
   check_steps((cl_int[]){1, 2, 3, 0, 1, 2, 3, 4}, 1);
}

TF_TEST(a_launch_whose_first_group_is_long)
{
   check_steps((cl_int[]){160000, 2, 3, 0, 1, 2, 3, 4}, 1);
}

TF_TEST(a_launch_whose_later_group_is_long)
{
   check_steps((cl_int[]){1, 2, 3, 0, 1, 160000, 3, 4}, 1);
}

TF_TEST(a_launch_whose_groups_add_up)
{
   check_steps((cl_int[]){1600, 1600, 1600, 1600, 1600, 1600, 1600, 1600}, 1);
}

TF_TEST(many_short_launches)
{
   check_steps((cl_int[]){1, 2, 3, 0, 1, 2, 3, 4}, 3000);
}

/* The launches are few enough for drafts, and long enough to have their argument built in. */
TF_TEST(code_with_arguments_built_in_is_no_draft)
{
   tf_need_cpu_driver();
   cl_kernel kernel = tf_build_kernel("kernel void k(global uint *x, int n) {\n"
                                      "   for (int i = 0; i < n; i++) x[i % 2] += x[2] + 1;\n"
                                      "}",
                                      NULL);
   const cl_int steps = 1000000, launches = 400;
   cl_mem x = tf_buffer(3 * sizeof(cl_uint), NULL);
   TF_SET_ARG(kernel, 0, x);
   TF_SET_ARG(kernel, 1, steps);
   for (cl_int i = 0; i < launches; i++)
      tf_launch(kernel, 1, 1);
   TF_CHECK_EQ(*(cl_uint *)tf_read(x), steps / 2 * launches);
   TF_OK(clReleaseKernel(kernel));
   TF_OK(clReleaseMemObject(x));
}
