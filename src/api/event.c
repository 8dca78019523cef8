#include "api/util.h"
#include "core/queue.h"

CL_API_ENTRY cl_event CL_API_CALL
clCreateUserEvent(cl_context handle, cl_int *errcode_ret)
{
   struct tf_context *context = tf_context_from_handle(handle);
   if (!context)
      return tf_result(NULL, tf_error(CL_INVALID_CONTEXT, "not a valid context"), errcode_ret);
   struct tf_event *event = tf_event_create_user(context);
   return tf_result(event, event ? CL_SUCCESS : tf_out_of_memory(), errcode_ret);
}

CL_API_ENTRY cl_int CL_API_CALL
clSetUserEventStatus(cl_event handle, cl_int status)
{
   TF_UNWRAP(event, event, handle, CL_INVALID_EVENT);
   if (event->queue)
      return tf_error(CL_INVALID_EVENT, "not a user event");
   if (status > CL_COMPLETE)
      return tf_error(CL_INVALID_VALUE, "status %d is not final", status);
   return tf_event_resolve(event, status);
}

TF_DEFINE_RETAIN_RELEASE(Event, event, cl_event, CL_INVALID_EVENT)

CL_API_ENTRY cl_int CL_API_CALL
clWaitForEvents(cl_uint count, const cl_event *handles)
{
   if (!count || !handles)
      return tf_error(CL_INVALID_VALUE, "no events");
   struct tf_event *const *events = (struct tf_event *const *)handles;
   for (cl_uint i = 0; i < count; i++) {
      TF_UNWRAP(event, event, handles[i], CL_INVALID_EVENT);
      if (event->context != events[0]->context)
         return tf_error(CL_INVALID_CONTEXT, "the events belong to several contexts");
   }
   for (cl_uint i = 1; i < count; i++) {
      if (events[i]->queue && events[i]->queue != events[0]->queue &&
          !tf_event_has_ended(events[i]))
         tf_queue_flush(events[i]->queue);
   }
   bool failed = false;
   for (cl_uint i = 0; i < count; i++)
      failed |= tf_event_wait(events[i]) < 0;
   return failed ? tf_error(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "an event failed")
                 : CL_SUCCESS;
}

CL_API_ENTRY cl_int CL_API_CALL
clSetEventCallback(cl_event handle, cl_int status, tf_event_callback callback, void *user_data)
{
   TF_UNWRAP(event, event, handle, CL_INVALID_EVENT);
   if (!callback || status < CL_COMPLETE || status > CL_SUBMITTED)
      return tf_error(CL_INVALID_VALUE, "no callback, or none can have status %d", status);
   return tf_event_add_callback(event, status, callback, user_data);
}

CL_API_ENTRY cl_int CL_API_CALL
clGetEventInfo(cl_event handle, cl_event_info name, size_t capacity, void *value, size_t *size)
{
   TF_UNWRAP(event, event, handle, CL_INVALID_EVENT);
   const struct tf_info out = {capacity, value, size};
   switch (name) {
   case CL_EVENT_COMMAND_QUEUE:
      return tf_info_value(&out, cl_command_queue, tf_queue_handle(event->queue));
   case CL_EVENT_CONTEXT:
      return tf_info_value(&out, cl_context, tf_context_handle(event->context));
   case CL_EVENT_COMMAND_TYPE:
      return tf_info_value(&out, cl_command_type, event->type);
   case CL_EVENT_COMMAND_EXECUTION_STATUS:
      return tf_info_value(&out, cl_int, event->status);
   case CL_EVENT_REFERENCE_COUNT:
      return tf_info_value(&out, cl_uint, event->base.references);
   default:
      return tf_info_unknown(name);
   }
}

CL_API_ENTRY cl_int CL_API_CALL
clGetEventProfilingInfo(cl_event handle, cl_profiling_info name, size_t capacity, void *value,
                        size_t *size)
{
   TF_UNWRAP(event, event, handle, CL_INVALID_EVENT);
   if (name < CL_PROFILING_COMMAND_QUEUED || name > CL_PROFILING_COMMAND_COMPLETE)
      return tf_info_unknown(name);
   /* A trace times the commands of every queue. */
   if (!event->is_profiled || !(event->queue->properties & CL_QUEUE_PROFILING_ENABLE) ||
       event->status != CL_COMPLETE)
      return tf_error(CL_PROFILING_INFO_NOT_AVAILABLE,
                      "not a completed command of a profiling queue");
   enum tf_moment moment = MIN2(name - CL_PROFILING_COMMAND_QUEUED, TF_ENDED);
   return tf_info_write(&(struct tf_info){capacity, value, size}, &event->times[moment],
                        sizeof(cl_ulong));
}
