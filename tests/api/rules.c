/* Error codes of the specification that its conformance suite does not ask for. */
#include "fixture.h"

TF_TEST(arguments_of_another_context_are_refused)
{
   cl_device_id device = tf_device();
   cl_context other = TF_CREATE(clCreateContext, NULL, 1, &device, NULL, NULL);
   cl_mem buffer = TF_CREATE(clCreateBuffer, other, 0, 4, NULL);
   cl_sampler sampler = TF_CREATE(clCreateSamplerWithProperties, other, NULL);
   cl_kernel kernel =
      tf_build_kernel("kernel void k(global int *p, sampler_t s, image2d_t i) {}", "");
   TF_CHECK_EQ(clSetKernelArg(kernel, 0, sizeof(buffer), &buffer), CL_INVALID_CONTEXT);
   TF_CHECK_EQ(clSetKernelArg(kernel, 1, sizeof(sampler), &sampler), CL_INVALID_CONTEXT);
   TF_CHECK_EQ(clSetKernelArg(kernel, 2, sizeof(buffer), NULL), CL_INVALID_MEM_OBJECT);
   TF_OK(clReleaseKernel(kernel));
   TF_OK(clReleaseSampler(sampler));
   TF_OK(clReleaseMemObject(buffer));
   TF_OK(clReleaseContext(other));
}

TF_TEST(a_copy_may_be_empty_but_not_change_a_buffers_pitches)
{
   cl_command_queue q = tf_queue();
   cl_mem buffer = tf_buffer(64, NULL);
   TF_OK(clEnqueueCopyBuffer(q, buffer, buffer, 64, 0, 0, 0, NULL, NULL));
   TF_CHECK_EQ(clEnqueueCopyBuffer(q, buffer, buffer, 0, 65, 0, 0, NULL, NULL), CL_INVALID_VALUE);
   const size_t from[3] = {0}, to[3] = {32}, region[3] = {2, 2, 1};
   TF_CHECK_EQ(
      clEnqueueCopyBufferRect(q, buffer, buffer, from, to, region, 4, 16, 8, 16, 0, NULL, NULL),
      CL_INVALID_VALUE);
   TF_CHECK_EQ(
      clEnqueueCopyBufferRect(q, buffer, buffer, from, to, region, 4, 8, 4, 16, 0, NULL, NULL),
      CL_INVALID_VALUE);
   TF_OK(clFinish(q));
   TF_OK(clReleaseMemObject(buffer));
}

TF_TEST(a_buffer_cannot_copy_more_than_an_allocation_holds)
{
   tf_require_svm(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
   void *pointer = clSVMAlloc(tf_context(), 0, 64, 0);
   TF_REFUSE(CL_INVALID_BUFFER_SIZE, clCreateBuffer, tf_context(), CL_MEM_COPY_HOST_PTR, 65,
             pointer);
   TF_OK(clReleaseMemObject(tf_buffer(64, pointer)));
   clSVMFree(tf_context(), pointer);
}

TF_TEST(only_a_device_that_shares_all_memory_takes_any_pointer)
{
   tf_require_svm(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
   bool shares_all =
      TF_QUERY(cl_bitfield, clGetDeviceInfo, tf_device(), CL_DEVICE_SVM_CAPABILITIES) &
      CL_DEVICE_SVM_FINE_GRAIN_SYSTEM;
   cl_kernel kernel = tf_build_kernel("kernel void k(global char *end) { end[-1] = 1; }", "");
   char own[64], *shared = clSVMAlloc(tf_context(), 0, sizeof(own), 0);
   TF_OK(clSetKernelArgSVMPointer(kernel, 0, own + sizeof(own)));
   TF_CHECK_EQ(clEnqueueTask(tf_queue(), kernel, 0, NULL, NULL),
               shares_all ? CL_SUCCESS : CL_INVALID_OPERATION);
   TF_OK(clSetKernelArgSVMPointer(kernel, 0, shared + sizeof(own)));
   tf_launch(kernel, 1, 0);
   TF_OK(clFinish(tf_queue()));
   clSVMFree(tf_context(), shared);
   TF_OK(clReleaseKernel(kernel));
}
