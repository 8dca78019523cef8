/* What a launch accepts and refuses. tests/kernels checks what kernels compute. */
#include <stdint.h>

#include "fixture.h"

static cl_int
launch(cl_kernel kernel, cl_uint dimensions, const size_t *global, const size_t *local)
{
   return clEnqueueNDRangeKernel(tf_queue(), kernel, dimensions, NULL, global, local, 0, NULL,
                                 NULL);
}

#define SIZES(...) ((const size_t[4]){__VA_ARGS__})

/* First in its program: memory left over from other kernels would hide a shortage. */
TF_TEST(a_local_argument_grows_between_launches)
{
   cl_kernel kernel = tf_build_kernel(
      "kernel void k(global int *out, local int *all, int count) {"
      "   for (int i = get_local_id(0); i < count; i += get_local_size(0)) all[i] = i;"
      "   barrier(CLK_LOCAL_MEM_FENCE);"
      "   int sum = 0;"
      "   for (int i = 0; i < count; i++) sum += all[i];"
      "   out[get_global_id(0)] = sum; }",
      "");
   cl_mem out = tf_buffer(64 * sizeof(int), NULL);
   TF_SET_ARG(kernel, 0, out);
   /* The group's size stays at first, and then takes more values than a kernel has variants. */
   for (int count = 10, step = 0; count < 8192; count = count * 4 / 3, step++) {
      TF_OK(clSetKernelArg(kernel, 1, count * sizeof(int), NULL));
      TF_SET_ARG(kernel, 2, count);
      size_t size = count < 600 ? 8 : step;
      tf_launch(kernel, size, size);
      TF_CHECK_EQ(*(int *)tf_read(out), count * (count - 1) / 2);
   }
   TF_OK(clReleaseMemObject(out));
   TF_OK(clReleaseKernel(kernel));
}

TF_TEST(bad_arguments_leave_the_old_ones)
{
   cl_kernel kernel =
      tf_build_kernel("kernel void k(global int *out, int value, local int *scratch)"
                      "{ *scratch = value; *out = *scratch; }",
                      "");
   cl_mem out = tf_buffer(sizeof(int), NULL);
   TF_SET_ARG(kernel, 0, out);
   TF_SET_ARG(kernel, 1, (int){5});
   TF_CHECK_EQ(launch(kernel, 1, SIZES(1), NULL), CL_INVALID_KERNEL_ARGS);
   TF_OK(clSetKernelArg(kernel, 2, sizeof(int), NULL));

   TF_CHECK_EQ(clSetKernelArg(kernel, 3, sizeof(int), &(int){0}), CL_INVALID_ARG_INDEX);
   TF_CHECK_EQ(clSetKernelArg(kernel, 0, sizeof(int), &out), CL_INVALID_ARG_SIZE);
   TF_CHECK_EQ(clSetKernelArg(kernel, 0, sizeof(kernel), &kernel), CL_INVALID_MEM_OBJECT);
   TF_CHECK_EQ(clSetKernelArg(kernel, 1, sizeof(cl_long), &(cl_long){0}), CL_INVALID_ARG_SIZE);
   TF_CHECK_EQ(clSetKernelArg(kernel, 1, sizeof(int), NULL), CL_INVALID_ARG_VALUE);
   TF_CHECK_EQ(clSetKernelArg(kernel, 2, sizeof(int), &(int){0}), CL_INVALID_ARG_VALUE);
   tf_launch(kernel, 1, 0);
   TF_CHECK_EQ(*(int *)tf_read(out), 5);

   const size_t too_much[] = {
      TF_QUERY(cl_ulong, clGetDeviceInfo, tf_device(), CL_DEVICE_LOCAL_MEM_SIZE) + 1, SIZE_MAX};
   for (unsigned i = 0; i < TF_COUNT(too_much); i++) {
      if (clSetKernelArg(kernel, 2, too_much[i], NULL) == CL_SUCCESS)
         TF_CHECK_EQ(launch(kernel, 1, SIZES(1), NULL), CL_OUT_OF_RESOURCES);
   }
   TF_OK(clReleaseMemObject(out));
   TF_OK(clReleaseKernel(kernel));
}

TF_TEST(bad_and_empty_ranges_run_nothing)
{
   cl_kernel kernel = tf_build_kernel("kernel void k(global int *runs) { atomic_inc(runs); }", "");
   cl_mem runs = tf_buffer(sizeof(int), NULL);
   TF_SET_ARG(kernel, 0, runs);
   size_t most =
      TF_QUERY(size_t, clGetKernelWorkGroupInfo, kernel, tf_device(), CL_KERNEL_WORK_GROUP_SIZE);
   TF_CHECK_EQ(launch(kernel, 0, SIZES(1), NULL), CL_INVALID_WORK_DIMENSION);
   TF_CHECK_EQ(launch(kernel, 4, SIZES(1, 1, 1, 1), NULL), CL_INVALID_WORK_DIMENSION);
   TF_CHECK_EQ(launch(kernel, 1, SIZES(10), SIZES(4)), CL_INVALID_WORK_GROUP_SIZE);
   TF_CHECK_EQ(launch(kernel, 2, SIZES(most, 2), SIZES(most, 2)), CL_INVALID_WORK_GROUP_SIZE);
   TF_CHECK_EQ(
      clEnqueueNDRangeKernel(tf_queue(), kernel, 1, SIZES(SIZE_MAX), SIZES(2), NULL, 0, NULL, NULL),
      CL_INVALID_GLOBAL_OFFSET);
   TF_OK(launch(kernel, 2, SIZES(4, 0), NULL));
   TF_OK(launch(kernel, 1, NULL, NULL));
   TF_CHECK_EQ(*(int *)tf_read(runs), 0);

   TF_OK(launch(kernel, 1, SIZES(most), SIZES(most)));
   TF_OK(launch(kernel, 3, SIZES(1031, 7, 3), NULL));
   TF_CHECK_EQ(*(int *)tf_read(runs), most + 1031 * 7 * 3);
   TF_OK(clReleaseMemObject(runs));
   TF_OK(clReleaseKernel(kernel));
}

TF_TEST(a_required_group_size_is_enforced)
{
   cl_kernel kernel = tf_build_kernel("kernel __attribute__((reqd_work_group_size(4, 2, 1)))"
                                      "void k(global int *p) { *p = get_num_groups(0); }",
                                      "");
   cl_mem out = tf_buffer(sizeof(int), NULL);
   TF_SET_ARG(kernel, 0, out);
   TF_CHECK_EQ(launch(kernel, 2, SIZES(12, 4), SIZES(2, 4)), CL_INVALID_WORK_GROUP_SIZE);
   TF_CHECK_EQ(launch(kernel, 1, SIZES(12), SIZES(4)), CL_INVALID_WORK_GROUP_SIZE);
   TF_OK(launch(kernel, 2, SIZES(12, 4), SIZES(4, 2)));
   TF_CHECK_EQ(*(int *)tf_read(out), 3);
   TF_OK(clReleaseMemObject(out));
   TF_OK(clReleaseKernel(kernel));
}

TF_TEST(a_queued_launch_keeps_its_arguments_and_its_kernel)
{
   cl_kernel kernel = tf_build_kernel("kernel void k(global int *out, global const int *in, int i)"
                                      "{ out[i] = in ? *in : -1; }",
                                      "");
   cl_mem out = tf_buffer(2 * sizeof(int), NULL), in = tf_buffer(sizeof(int), &(int){8});
   cl_event gate = TF_CREATE(clCreateUserEvent, tf_context());
   TF_OK(clEnqueueBarrierWithWaitList(tf_queue(), 1, &gate, NULL));
   TF_SET_ARG(kernel, 0, out);
   for (int i = 0; i < 2; i++) {
      TF_OK(clSetKernelArg(kernel, 1, sizeof(in), i ? NULL : &in));
      TF_SET_ARG(kernel, 2, i);
      tf_launch(kernel, 1, 0);
   }
   TF_OK(clReleaseMemObject(in));
   TF_OK(clReleaseKernel(kernel));
   TF_OK(clSetUserEventStatus(gate, CL_COMPLETE));
   const int *result = tf_read(out);
   TF_CHECK(result[0] == 8 && result[1] == -1);
   TF_OK(clReleaseEvent(gate));
   TF_OK(clReleaseMemObject(out));
}
