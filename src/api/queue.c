#include "api/enqueue.h"

#define HOST_PROPERTIES                                                                            \
   ((cl_bitfield)(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE))

static cl_int
create(cl_context context_handle, cl_device_id device_handle, cl_command_queue_properties bits,
       const cl_queue_properties *list, struct tf_queue **created)
{
   TF_UNWRAP(context, context, context_handle, CL_INVALID_CONTEXT);
   TF_UNWRAP(device, device, device_handle, CL_INVALID_DEVICE);
   if (tf_context_device_index(context, device) < 0)
      return tf_error(CL_INVALID_DEVICE, "the device is not in the context");
   struct tf_property known[] = {{CL_QUEUE_PROPERTIES, bits}, {CL_QUEUE_SIZE}};
   size_t list_size;
   TF_TRY(tf_properties_read(list, known, ARRAY_SIZE(known), CL_INVALID_VALUE, &list_size));
   bits = known[0].value;
   const cl_bitfield device_queue = CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
   if (list && (bits & ~(cl_bitfield)(CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_PROFILING_ENABLE)) ==
                  device_queue)
      return tf_error(CL_INVALID_QUEUE_PROPERTIES, "queues on the device are not supported");
   if (bits & ~HOST_PROPERTIES || known[1].is_given)
      return tf_error(CL_INVALID_VALUE, "properties 0x%llx", (long long)bits);
   return tf_queue_create(context, device, bits, list, list_size, created);
}

CL_API_ENTRY cl_command_queue CL_API_CALL
clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                   const cl_queue_properties *properties, cl_int *errcode_ret)
{
   struct tf_queue *queue = NULL;
   cl_int err = create(context, device, 0, properties, &queue);
   return tf_result(queue, err, errcode_ret);
}

CL_API_ENTRY cl_command_queue CL_API_CALL
clCreateCommandQueue(cl_context context, cl_device_id device,
                     cl_command_queue_properties properties, cl_int *errcode_ret)
{
   struct tf_queue *queue = NULL;
   cl_int err = create(context, device, properties, NULL, &queue);
   return tf_result(queue, err, errcode_ret);
}

CL_API_ENTRY cl_int CL_API_CALL
clRetainCommandQueue(cl_command_queue handle)
{
   TF_UNWRAP(queue, queue, handle, CL_INVALID_COMMAND_QUEUE);
   tf_queue_retain(queue);
   return CL_SUCCESS;
}

CL_API_ENTRY cl_int CL_API_CALL
clReleaseCommandQueue(cl_command_queue handle)
{
   TF_UNWRAP(queue, queue, handle, CL_INVALID_COMMAND_QUEUE);
   tf_queue_flush(queue);
   tf_queue_release(queue);
   return CL_SUCCESS;
}

CL_API_ENTRY cl_int CL_API_CALL
clGetCommandQueueInfo(cl_command_queue handle, cl_command_queue_info name, size_t capacity,
                      void *value, size_t *size)
{
   TF_UNWRAP(queue, queue, handle, CL_INVALID_COMMAND_QUEUE);
   const struct tf_info out = {capacity, value, size};
   switch (name) {
   case CL_QUEUE_CONTEXT:
      return tf_info_value(&out, cl_context, tf_context_handle(queue->context));
   case CL_QUEUE_DEVICE:
      return tf_info_value(&out, cl_device_id, tf_device_handle(queue->device));
   case CL_QUEUE_REFERENCE_COUNT:
      return tf_info_value(&out, cl_uint, queue->base.references);
   case CL_QUEUE_PROPERTIES:
      return tf_info_value(&out, cl_command_queue_properties, queue->properties);
   case CL_QUEUE_PROPERTIES_ARRAY:
      return tf_info_write(&out, queue->property_list, queue->property_list_size);
   case CL_QUEUE_DEVICE_DEFAULT:
      return tf_info_value(&out, cl_command_queue, NULL);
   case CL_QUEUE_SIZE:
      return tf_error(CL_INVALID_COMMAND_QUEUE, "only a queue on the device has a size");
   default:
      return tf_info_unknown(name);
   }
}

CL_API_ENTRY cl_int CL_API_CALL
clFlush(cl_command_queue handle)
{
   TF_UNWRAP(queue, queue, handle, CL_INVALID_COMMAND_QUEUE);
   tf_queue_flush(queue);
   return CL_SUCCESS;
}

CL_API_ENTRY cl_int CL_API_CALL
clFinish(cl_command_queue handle)
{
   TF_UNWRAP(queue, queue, handle, CL_INVALID_COMMAND_QUEUE);
   tf_queue_wait(queue, NULL);
   return CL_SUCCESS;
}

CL_API_ENTRY cl_int CL_API_CALL
clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list,
                            cl_event *event)
{
   TF_BEGIN_ENQUEUE(CL_COMMAND_MARKER);
   return tf_queue_mark(&request, false);
}

CL_API_ENTRY cl_int CL_API_CALL
clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list,
                             cl_event *event)
{
   TF_BEGIN_ENQUEUE(CL_COMMAND_BARRIER);
   return tf_queue_mark(&request, true);
}

CL_API_ENTRY cl_int CL_API_CALL
clEnqueueMarker(cl_command_queue queue, cl_event *event)
{
   if (tf_queue_from_handle(queue) && !event)
      return tf_error(CL_INVALID_VALUE, "no room for the event");
   return clEnqueueMarkerWithWaitList(queue, 0, NULL, event);
}

CL_API_ENTRY cl_int CL_API_CALL
clEnqueueBarrier(cl_command_queue queue)
{
   return clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL);
}

CL_API_ENTRY cl_int CL_API_CALL
clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event *events)
{
   if (tf_queue_from_handle(queue) && (!count || !events))
      return tf_error(CL_INVALID_VALUE, "no events");
   cl_int err = clEnqueueBarrierWithWaitList(queue, count, events, NULL);
   return err == CL_INVALID_EVENT_WAIT_LIST ? CL_INVALID_EVENT : err;
}
