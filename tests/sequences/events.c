/* The chain of an actor's events, and the actions that move no bytes. */
#include <sched.h>
#include <string.h>

#include "actor.h"

bool
advance(struct actor *a, cl_int code)
{
   require(a, !a->next == (code != CL_SUCCESS), "an event goes with success", code);
   if (a->next) {
      EXPECT(a, CL_SUCCESS, clReleaseEvent(a->last));
      a->last = a->next;
      a->next = NULL;
   }
   return code == CL_SUCCESS;
}

struct pending *
lend(struct actor *a)
{
   if (a->pending_count == MAX_PENDING)
      settle(a);
   struct pending *pending = &a->pending[a->pending_count++];
   for (size_t i = 0, x = below(a, 256), step = below(a, 256); i < REGION_SIZE; i++)
      pending->expected[i] = x + i * step + i / 251;
   memcpy(pending->bytes, pending->expected, REGION_SIZE);
   return pending;
}

void
open_gate(struct actor *a)
{
   if (!a->gate)
      return;
   EXPECT(a, CL_SUCCESS, clSetUserEventStatus(a->gate, CL_COMPLETE));
   EXPECT(a, CL_INVALID_OPERATION, clSetUserEventStatus(a->gate, -1));
   EXPECT(a, CL_SUCCESS, clReleaseEvent(a->gate));
   a->gate = NULL;
}

static cl_int
status_of(struct actor *a, cl_event event)
{
   cl_int status;
   EXPECT(a, CL_SUCCESS,
          clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status), &status, NULL));
   return status;
}

void
settle(struct actor *a)
{
   open_gate(a);
   cl_command_queue queue;
   clGetEventInfo(a->last, CL_EVENT_COMMAND_QUEUE, sizeof(queue), &queue, NULL);
   EXPECT(a, CL_SUCCESS, below(a, 4) ? clWaitForEvents(1, &a->last) : clFinish(queue));
   EXPECT(a, CL_COMPLETE, status_of(a, a->last));
   for (; a->pending_count; a->pending_count--) {
      const struct pending *pending = &a->pending[a->pending_count - 1];
      require(a, memcmp(pending->bytes, pending->expected, REGION_SIZE) == 0, "what was read",
              (int)a->pending_count);
   }
   while (a->awaited_callbacks)
      sched_yield();
}

void
hold_up(struct actor *a)
{
   if (a->gate) {
      require(a, status_of(a, a->last) > CL_RUNNING, "a command waits for its user event", 0);
      open_gate(a);
      return;
   }
   a->gate = clCreateUserEvent(a->stage->context, NULL);
   const cl_event both[] = {a->last, a->gate};
   ENQUEUE(a, CL_SUCCESS, clEnqueueMarkerWithWaitList(a->queue, 2, both, &a->next));
}

/* Neither of two commands behind a failed event may run, and the chain goes on without them. */
void
fail_on_the_side(struct actor *a)
{
   open_gate(a);
   cl_event events[3] = {clCreateUserEvent(a->stage->context, NULL)};
   for (unsigned i = 0; i < 2; i++)
      EXPECT(a, CL_SUCCESS,
             clEnqueueFillBuffer(a->queues[below(a, TF_COUNT(a->queues))], a->buffers[i].mem, "x",
                                 1, 0, REGION_SIZE, 1, &events[i], &events[i + 1]));
   EXPECT(a, CL_SUCCESS, clSetUserEventStatus(events[0], -1));
   EXPECT(a, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clWaitForEvents(1, &events[2]));
   for (unsigned i = 0; i < TF_COUNT(events); i++)
      EXPECT(a, CL_SUCCESS, clReleaseEvent(events[i]));
}

void
mark(struct actor *a)
{
   ENQUEUE(a, CL_SUCCESS,
           (below(a, 2) ? clEnqueueMarkerWithWaitList : clEnqueueBarrierWithWaitList)(a->queue,
                                                                                      CHAIN(a)));
   if (below(a, 2))
      EXPECT(a, CL_SUCCESS, clFlush(a->queue));
}

static void
count_down(cl_event event, cl_int status, void *counter)
{
   atomic_fetch_sub((atomic_int *)counter, 1);
}

static void
pass_on(cl_event event, cl_int status, void *relay)
{
   clSetUserEventStatus(relay, status);
   clReleaseEvent(relay);
}

/* For one link, the chain goes through a callback. */
void
call_back(struct actor *a)
{
   a->awaited_callbacks++;
   EXPECT(a, CL_SUCCESS,
          clSetEventCallback(a->last, (cl_int)below(a, 3), count_down, &a->awaited_callbacks));
   cl_event relay = clCreateUserEvent(a->stage->context, NULL);
   EXPECT(a, CL_SUCCESS, clRetainEvent(relay));
   EXPECT(a, CL_SUCCESS, clSetEventCallback(a->last, CL_COMPLETE, pass_on, relay));
   ENQUEUE(a, CL_SUCCESS, clEnqueueMarkerWithWaitList(a->queue, 1, &relay, &a->next));
   EXPECT(a, CL_SUCCESS, clReleaseEvent(relay));
}

void
misuse(struct actor *a)
{
   cl_command_queue q = a->queue;
   cl_mem buffer = a->buffers[below(a, TF_COUNT(a->buffers))].mem, image = a->images[0].mem;
   switch (below(a, 5)) {
   case 0:
      ENQUEUE(a, CL_INVALID_MEM_OBJECT, clEnqueueFillBuffer(q, image, "x", 1, 0, 1, CHAIN(a)));
      break;
   case 1:
      ENQUEUE(a, CL_INVALID_VALUE, clEnqueueUnmapMemObject(q, buffer, a, CHAIN(a)));
      break;
   case 2:
      ENQUEUE(a, CL_INVALID_EVENT_WAIT_LIST,
              clEnqueueFillBuffer(q, buffer, "x", 1, 0, 1, 1, (cl_event *)&image, &a->next));
      break;
   case 3:
      ENQUEUE(a, CL_INVALID_KERNEL, clEnqueueTask(q, (cl_kernel)buffer, CHAIN(a)));
      break;
   default:
      EXPECT(a, CL_INVALID_EVENT, clSetUserEventStatus(a->last, CL_COMPLETE));
   }
}
