/* Handles of the wrong kind or of another context, and features that a device lacks. */
#include "fixture.h"

static const size_t origin[3], one[3] = {1, 1, 1};

static cl_kernel
any_kernel(void)
{
   return tf_build_kernel("kernel void k(global int *p) { *p = 1; }", "");
}

TF_TEST(each_kind_of_object_refuses_the_others)
{
   cl_mem buffer = tf_buffer(4, NULL);
   void *wrong = tf_device();
   size_t size;
   TF_CHECK_EQ(clGetPlatformInfo(wrong, CL_PLATFORM_NAME, 0, NULL, &size), CL_INVALID_PLATFORM);
   TF_CHECK_EQ(clGetDeviceInfo((void *)buffer, CL_DEVICE_NAME, 0, NULL, &size), CL_INVALID_DEVICE);
   TF_CHECK_EQ(clRetainDevice((void *)buffer), CL_INVALID_DEVICE);

#define CHECK_KIND(Kind, query, code)                                                              \
   TF_CHECK_EQ(clRetain##Kind(wrong), code);                                                       \
   TF_CHECK_EQ(clRelease##Kind(wrong), code);                                                      \
   TF_CHECK_EQ(clGet##Kind##Info(wrong, query, 0, NULL, &size), code)
   CHECK_KIND(Context, CL_CONTEXT_DEVICES, CL_INVALID_CONTEXT);
   CHECK_KIND(CommandQueue, CL_QUEUE_DEVICE, CL_INVALID_COMMAND_QUEUE);
   CHECK_KIND(MemObject, CL_MEM_SIZE, CL_INVALID_MEM_OBJECT);
   CHECK_KIND(Sampler, CL_SAMPLER_CONTEXT, CL_INVALID_SAMPLER);
   CHECK_KIND(Program, CL_PROGRAM_CONTEXT, CL_INVALID_PROGRAM);
   CHECK_KIND(Kernel, CL_KERNEL_CONTEXT, CL_INVALID_KERNEL);
   CHECK_KIND(Event, CL_EVENT_CONTEXT, CL_INVALID_EVENT);

   TF_REFUSE(CL_INVALID_CONTEXT, clCreateBuffer, wrong, 0, 4, NULL);
   TF_REFUSE(CL_INVALID_CONTEXT, clCreateUserEvent, wrong);
   TF_REFUSE(CL_INVALID_CONTEXT, clCreateCommandQueue, wrong, tf_device(), 0);
   TF_REFUSE(CL_INVALID_DEVICE, clCreateCommandQueue, tf_context(), (void *)buffer, 0);
   TF_CHECK_EQ(clFlush(wrong), CL_INVALID_COMMAND_QUEUE);
   TF_CHECK_EQ(clFinish(wrong), CL_INVALID_COMMAND_QUEUE);
   TF_CHECK_EQ(clWaitForEvents(1, &(cl_event){wrong}), CL_INVALID_EVENT);
   TF_CHECK_EQ(clEnqueueTask(tf_queue(), wrong, 0, NULL, NULL), CL_INVALID_KERNEL);
   TF_CHECK_EQ(clEnqueueReadBuffer(tf_queue(), wrong, CL_TRUE, 0, 4, &size, 0, NULL, NULL),
               CL_INVALID_MEM_OBJECT);
   TF_CHECK_EQ(
      clEnqueueReadImage(tf_queue(), buffer, CL_TRUE, origin, one, 0, 0, &size, 0, NULL, NULL),
      CL_INVALID_MEM_OBJECT);
   TF_CHECK_EQ(clGetImageInfo(buffer, CL_IMAGE_WIDTH, 0, NULL, &size), CL_INVALID_MEM_OBJECT);
   TF_OK(clReleaseMemObject(buffer));
}

TF_TEST(objects_of_another_context_are_refused)
{
   cl_context other = TF_CREATE(clCreateContext, NULL, 1, &(cl_device_id){tf_device()}, NULL, NULL);
   cl_command_queue queue = TF_CREATE(clCreateCommandQueue, other, tf_device(), 0);
   cl_event events[] = {TF_CREATE(clCreateUserEvent, other),
                        TF_CREATE(clCreateUserEvent, tf_context())};
   cl_mem buffer = tf_buffer(4, NULL);
   cl_kernel kernel = any_kernel();
   TF_SET_ARG(kernel, 0, buffer);

   TF_CHECK_EQ(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 4, one, 0, NULL, NULL),
               CL_INVALID_CONTEXT);
   TF_CHECK_EQ(clEnqueueTask(queue, kernel, 0, NULL, NULL), CL_INVALID_CONTEXT);
   TF_CHECK_EQ(clEnqueueMarkerWithWaitList(queue, 1, &events[1], NULL), CL_INVALID_CONTEXT);
   TF_CHECK_EQ(clWaitForEvents(2, events), CL_INVALID_CONTEXT);

   TF_OK(clReleaseKernel(kernel));
   TF_OK(clReleaseMemObject(buffer));
   TF_OK(clReleaseEvent(events[0]));
   TF_OK(clReleaseEvent(events[1]));
   TF_OK(clReleaseCommandQueue(queue));
   TF_OK(clReleaseContext(other));
}

TF_TEST(a_bad_wait_list_leaves_no_command_and_no_event)
{
   cl_mem buffer = tf_buffer(sizeof(int), NULL);
   cl_event wrong = (void *)buffer, event = NULL;
   const struct {
      cl_uint count;
      const cl_event *list;
   } lists[] = {{1, NULL}, {0, &wrong}, {1, &wrong}, {1, &event}};
   for (unsigned i = 0; i < TF_COUNT(lists); i++)
      TF_CHECK_EQ(clEnqueueWriteBuffer(tf_queue(), buffer, CL_FALSE, 0, sizeof(int), one,
                                       lists[i].count, lists[i].list, &event),
                  CL_INVALID_EVENT_WAIT_LIST);
   TF_CHECK(!event);
   TF_CHECK_EQ(*(int *)tf_read(buffer), 0);
   TF_CHECK_EQ(TF_QUERY(cl_uint, clGetMemObjectInfo, buffer, CL_MEM_REFERENCE_COUNT), 1);
   TF_OK(clReleaseMemObject(buffer));
}

static void CL_CALLBACK
native_function(void *arguments)
{
}

TF_TEST(features_that_are_not_advertised_are_refused)
{
   if (!TF_QUERY(cl_bool, clGetDeviceInfo, tf_device(), CL_DEVICE_PIPE_SUPPORT))
      TF_REFUSE(CL_INVALID_OPERATION, clCreatePipe, tf_context(), 0, 4, 4, NULL);
   if (!TF_QUERY(cl_bitfield, clGetDeviceInfo, tf_device(), CL_DEVICE_SVM_CAPABILITIES)) {
      int word;
      TF_CHECK(!clSVMAlloc(tf_context(), CL_MEM_READ_WRITE, 4, 0));
      TF_CHECK_EQ(clEnqueueSVMMemcpy(tf_queue(), CL_TRUE, &word, one, 4, 0, NULL, NULL),
                  CL_INVALID_OPERATION);
   }
   if (!(TF_QUERY(cl_bitfield, clGetDeviceInfo, tf_device(), CL_DEVICE_EXECUTION_CAPABILITIES) &
         CL_EXEC_NATIVE_KERNEL))
      TF_CHECK_EQ(
         clEnqueueNativeKernel(tf_queue(), native_function, NULL, 0, 0, NULL, NULL, 0, NULL, NULL),
         CL_INVALID_OPERATION);
   if (!TF_QUERY(cl_uint, clGetDeviceInfo, tf_device(), CL_DEVICE_PARTITION_MAX_SUB_DEVICES)) {
      const cl_device_partition_property equally[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0};
      TF_CHECK_EQ(clCreateSubDevices(tf_device(), equally, 0, NULL, &(cl_uint){0}),
                  CL_INVALID_VALUE);
   }
   TF_CHECK_EQ(clSetDefaultDeviceCommandQueue(tf_context(), tf_device(), tf_queue()),
               CL_INVALID_OPERATION);
   TF_REFUSE(CL_INVALID_VALUE, clCreateProgramWithBuiltInKernels, tf_context(), 1,
             &(cl_device_id){tf_device()}, "none");
}
