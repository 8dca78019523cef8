/* Events, callbacks and the order of commands. A deadlock shows as the test's time limit. */
#include <sched.h>
#include <semaphore.h>

#include "fixture.h"

static cl_int
status_of(cl_event event)
{
   return TF_QUERY(cl_int, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

static cl_event
user_event(void)
{
   return TF_CREATE(clCreateUserEvent, tf_context());
}

static cl_command_queue
new_queue(cl_command_queue_properties properties)
{
   return TF_CREATE(clCreateCommandQueue, tf_context(), tf_device(), properties);
}

/* Appends a decimal digit to the buffer's number, which so records the order of execution. */
static cl_event
append(cl_command_queue queue, cl_mem number, int digit, cl_event after)
{
   static cl_kernel kernel;
   if (!kernel)
      kernel = tf_build_kernel("kernel void k(global int *p, int d) { *p = *p * 10 + d; }", "");
   cl_event event;
   TF_SET_ARG(kernel, 0, number);
   TF_SET_ARG(kernel, 1, digit);
   TF_OK(clEnqueueTask(queue, kernel, after ? 1 : 0, after ? &after : NULL, &event));
   return event;
}

#define RELEASE(...) release((cl_event[]){__VA_ARGS__, NULL})

static void
release(const cl_event *events)
{
   while (*events)
      TF_OK(clReleaseEvent(*events++));
}

static void
check_number(cl_mem number, int expected)
{
   TF_CHECK_EQ(*(int *)tf_read(number), expected);
   TF_OK(clReleaseMemObject(number));
}

struct call {
   sem_t done;
   cl_int status;
};

static void CL_CALLBACK
record_call(cl_event event, cl_int status, void *data)
{
   struct call *call = data;
   call->status = status;
   sem_post(&call->done);
}

static struct call *
listen_for(cl_event event, cl_int status)
{
   struct call *call = tf_scratch(sizeof(*call));
   sem_init(&call->done, 0, 0);
   TF_OK(clSetEventCallback(event, status, record_call, call));
   return call;
}

static cl_int
await_call(struct call *call)
{
   sem_wait(&call->done);
   return call->status;
}

TF_TEST(queue_properties)
{
   const cl_queue_properties given[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
   const cl_queue_properties unknown[] = {0x7777, 1, 0};
   cl_command_queue queue =
      TF_CREATE(clCreateCommandQueueWithProperties, tf_context(), tf_device(), given);
   TF_CHECK_EQ(TF_QUERY(cl_bitfield, clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES), given[1]);
   size_t size;
   TF_OK(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, 0, NULL, &size));
   TF_CHECK_EQ(size, sizeof(given));
   TF_OK(clReleaseCommandQueue(queue));
   TF_REFUSE(CL_INVALID_VALUE, clCreateCommandQueueWithProperties, tf_context(), tf_device(),
             unknown);
   TF_REFUSE(CL_INVALID_VALUE, clCreateCommandQueue, tf_context(), tf_device(), 1 << 20);
}

TF_TEST(a_user_event_holds_back_an_in_order_queue)
{
   cl_mem number = tf_buffer(sizeof(int), NULL);
   cl_event gate = user_event(), first = append(tf_queue(), number, 1, gate);
   cl_event second = append(tf_queue(), number, 2, NULL);
   TF_OK(clFlush(tf_queue()));
   TF_CHECK(status_of(gate) == CL_SUBMITTED && status_of(second) > CL_RUNNING);
   TF_CHECK_EQ(clSetUserEventStatus(first, CL_COMPLETE), CL_INVALID_EVENT);
   TF_CHECK_EQ(clSetUserEventStatus(gate, CL_RUNNING), CL_INVALID_VALUE);
   TF_OK(clSetUserEventStatus(gate, CL_COMPLETE));
   TF_CHECK_EQ(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
   TF_OK(clWaitForEvents(1, &second));
   TF_CHECK_EQ(status_of(first), CL_COMPLETE);
   check_number(number, 12);
   RELEASE(gate, first, second);
}

TF_TEST(a_failure_reaches_dependants_and_their_callbacks)
{
   cl_command_queue queue = new_queue(0), other = new_queue(0);
   cl_mem number = tf_buffer(sizeof(int), NULL);
   cl_event gate = user_event(), first = append(queue, number, 1, gate);
   cl_event second = append(queue, number, 2, first), third = append(other, number, 3, second);
   struct call *call = listen_for(third, CL_COMPLETE);
   TF_OK(clSetUserEventStatus(gate, -1234));
   TF_CHECK(await_call(call) < 0 && status_of(first) < 0 && status_of(gate) == -1234);
   TF_CHECK_EQ(clWaitForEvents(1, &third), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
   TF_CHECK_EQ(
      clEnqueueReadBuffer(queue, number, CL_TRUE, 0, sizeof(int), &(int){0}, 1, &gate, NULL),
      CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
   check_number(number, 0);
   RELEASE(gate, first, second, third);
   TF_OK(clReleaseCommandQueue(queue));
   TF_OK(clReleaseCommandQueue(other));
}

TF_TEST(callbacks_get_the_status_that_they_asked_for)
{
   cl_mem number = tf_buffer(sizeof(int), NULL);
   cl_event gate = user_event(), event = append(tf_queue(), number, 1, gate);
   struct call *early[CL_SUBMITTED + 1];
   for (cl_int status = CL_COMPLETE; status <= CL_SUBMITTED; status++)
      early[status] = listen_for(event, status);
   TF_CHECK_EQ(clSetEventCallback(event, CL_QUEUED, record_call, NULL), CL_INVALID_VALUE);
   TF_OK(clFlush(tf_queue()));
   TF_OK(clSetUserEventStatus(gate, CL_COMPLETE));
   for (cl_int status = CL_COMPLETE; status <= CL_SUBMITTED; status++) {
      TF_CHECK_EQ(await_call(early[status]), status);
      TF_CHECK_EQ(await_call(listen_for(event, status)), status);
   }
   check_number(number, 1);
   RELEASE(gate, event);
}

struct relay {
   cl_command_queue queue;
   cl_mem number;
   cl_event gate;
};

static void CL_CALLBACK
release_enqueue_and_open(cl_event event, cl_int status, void *data)
{
   static const int seven = 7;
   const struct relay *relay = data;
   clReleaseEvent(event);
   clEnqueueWriteBuffer(relay->queue, relay->number, CL_FALSE, 0, sizeof(seven), &seven, 0, NULL,
                        NULL);
   clSetUserEventStatus(relay->gate, CL_COMPLETE);
}

TF_TEST(a_callback_may_release_enqueue_and_complete)
{
   struct relay relay = {tf_queue(), tf_buffer(sizeof(int), NULL), user_event()};
   cl_event start = user_event(), first = append(relay.queue, relay.number, 1, start);
   cl_event second = append(relay.queue, relay.number, 2, relay.gate);
   TF_OK(clSetEventCallback(first, CL_COMPLETE, release_enqueue_and_open, &relay));
   TF_OK(clSetUserEventStatus(start, CL_COMPLETE));
   TF_OK(clWaitForEvents(1, &second));
   check_number(relay.number, 7);
   RELEASE(start, second, relay.gate);
}

TF_TEST(a_flushed_command_ends_with_nobody_waiting)
{
   cl_mem number = tf_buffer(sizeof(int), NULL);
   cl_event event = append(tf_queue(), number, 1, NULL);
   TF_OK(clFlush(tf_queue()));
   while (status_of(event) > CL_COMPLETE)
      sched_yield();
   check_number(number, 1);
   RELEASE(event);
}

TF_TEST(a_released_queue_finishes_its_work)
{
   cl_command_queue queue = new_queue(0);
   cl_mem number = tf_buffer(sizeof(int), NULL);
   cl_event gate = user_event(), event = append(queue, number, 5, gate);
   struct call *call = listen_for(event, CL_COMPLETE);
   RELEASE(event);
   TF_OK(clReleaseCommandQueue(queue));
   TF_OK(clSetUserEventStatus(gate, CL_COMPLETE));
   TF_CHECK_EQ(await_call(call), CL_COMPLETE);
   check_number(number, 5);
   RELEASE(gate);
}

TF_TEST(events_order_two_queues)
{
   cl_command_queue queues[] = {tf_queue(), new_queue(0)};
   cl_mem number = tf_buffer(sizeof(int), NULL);
   cl_event events[10] = {user_event()};
   for (int digit = 1; digit <= 8; digit++)
      events[digit] = append(queues[digit % 2], number, digit, events[digit - 1]);
   TF_OK(clFlush(queues[1]));
   TF_OK(clSetUserEventStatus(events[0], CL_COMPLETE));
   check_number(number, 12345678);
   release(events);
   TF_OK(clReleaseCommandQueue(queues[1]));
}

/* With no user event in the way, a GPU waits for the other queue by itself. */
TF_TEST(a_command_ends_after_those_of_other_queues_that_it_waits_for)
{
   cl_command_queue queues[] = {new_queue(0), new_queue(0), new_queue(0)};
   for (int round = 0; round < 50; round++) {
      cl_mem number = tf_buffer(sizeof(int), NULL);
      cl_event events[10] = {0};
      for (int i = 0; i < 9; i++)
         events[i] = append(queues[i % 3], number, i + 1, i ? events[i - 1] : NULL);
      if (round % 2) {
         struct call *call = listen_for(events[8], CL_COMPLETE);
         TF_OK(clFlush(queues[2]));
         TF_CHECK_EQ(await_call(call), CL_COMPLETE);
      } else {
         TF_OK(clWaitForEvents(1, &events[8]));
      }
      for (int i = 0; i < 9; i++)
         TF_CHECK_EQ(TF_QUERY(cl_int, clGetEventInfo, events[i], CL_EVENT_COMMAND_EXECUTION_STATUS),
                     CL_COMPLETE);
      check_number(number, 123456789);
      release(events);
   }
   for (int i = 0; i < 3; i++)
      TF_OK(clReleaseCommandQueue(queues[i]));
}

TF_TEST(out_of_order_commands_pass_a_marker_but_not_a_barrier)
{
   cl_command_queue queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
   cl_mem number = tf_buffer(sizeof(int), NULL);
   cl_event gate = user_event(), held = append(queue, number, 2, gate), marker;
   TF_OK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker));
   cl_event passing = append(queue, number, 1, NULL);
   TF_OK(clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL));
   cl_event last = append(queue, number, 3, NULL);

   TF_OK(clWaitForEvents(1, &passing));
   TF_CHECK(status_of(marker) > CL_COMPLETE && status_of(last) > CL_RUNNING);
   TF_OK(clSetUserEventStatus(gate, CL_COMPLETE));
   TF_OK(clFinish(queue));
   TF_CHECK_EQ(status_of(marker), CL_COMPLETE);
   TF_CHECK_EQ(TF_QUERY(cl_command_type, clGetEventInfo, marker, CL_EVENT_COMMAND_TYPE),
               CL_COMMAND_MARKER);
   check_number(number, 123);
   RELEASE(gate, held, marker, passing, last);
   TF_OK(clReleaseCommandQueue(queue));
}

static cl_int
ask_for_end_time(cl_event event)
{
   return clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof(cl_ulong), &(cl_ulong){0},
                                  NULL);
}

TF_TEST(profiled_moments_come_in_order)
{
   cl_command_queue queue = new_queue(CL_QUEUE_PROFILING_ENABLE);
   cl_mem number = tf_buffer(sizeof(int), NULL);
   cl_event gate = user_event(), events[5] = {append(queue, number, 1, gate)};
   TF_OK(clEnqueueReadBuffer(queue, number, CL_FALSE, 0, sizeof(int), tf_scratch(sizeof(int)), 0,
                             NULL, &events[1]));
   TF_OK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &events[2]));
   events[3] = append(queue, number, 2, NULL);
   TF_CHECK_EQ(ask_for_end_time(events[0]), CL_PROFILING_INFO_NOT_AVAILABLE);
   TF_OK(clSetUserEventStatus(gate, CL_COMPLETE));
   TF_OK(clFinish(queue));

   cl_ulong previous_end = 0;
   for (unsigned i = 0; events[i]; i++) {
      cl_ulong last = 0;
      for (cl_uint moment = CL_PROFILING_COMMAND_QUEUED; moment <= CL_PROFILING_COMMAND_COMPLETE;
           moment++) {
         cl_ulong time = TF_QUERY(cl_ulong, clGetEventProfilingInfo, events[i], moment);
         TF_CHECK(time && time >= last &&
                  (moment < CL_PROFILING_COMMAND_START || time >= previous_end));
         last = time;
      }
      previous_end = last;
   }

   cl_event unprofiled = append(tf_queue(), number, 3, NULL);
   check_number(number, 123);
   TF_CHECK_EQ(ask_for_end_time(unprofiled), CL_PROFILING_INFO_NOT_AVAILABLE);
   TF_CHECK_EQ(ask_for_end_time(gate), CL_PROFILING_INFO_NOT_AVAILABLE);
   release(events);
   RELEASE(gate, unprofiled);
   TF_OK(clReleaseCommandQueue(queue));
}

TF_TEST(timers_advance)
{
   cl_ulong device[2], host[3];
   TF_OK(clGetDeviceAndHostTimer(tf_device(), &device[0], &host[0]));
   TF_OK(clGetHostTimer(tf_device(), &host[1]));
   TF_OK(clGetDeviceAndHostTimer(tf_device(), &device[1], &host[2]));
   TF_CHECK(device[0] && device[0] <= device[1] && host[0] <= host[1] && host[1] <= host[2]);
   TF_CHECK_EQ(clGetHostTimer(tf_device(), NULL), CL_INVALID_VALUE);
}
