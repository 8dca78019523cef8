#include "core/command.h"

#include <stdlib.h>

#include "core/queue.h"
#include "util/os_time.h"
#include "util/tf_pool.h"
#include "util/tf_thread.h"

void *
tf_command_create(const struct tf_enqueue *request, const struct tf_command_kind *kind, size_t size)
{
   size = align64(size, alignof(struct tf_dependency));
   struct tf_command *command = malloc(size + request->wait_count * sizeof(struct tf_dependency));
   if (!command)
      return NULL;
   *command = (struct tf_command){
      .event.context = request->queue->context,
      .event.queue = tf_queue_retain(request->queue),
      .event.type = request->type,
      .event.status = CL_QUEUED,
      /* Only a trace has use for the times of an event that the application never got. */
      .event.is_profiled = tf_is_tracing || (request->event && request->queue->properties &
                                                                  CL_QUEUE_PROFILING_ENABLE),
      .kind = kind,
      .dependencies = (struct tf_dependency *)((char *)command + size),
   };
   tf_object_init(&command->event.base, TF_TYPE_EVENT);
   simple_mtx_init(&command->event.lock, mtx_plain);
   if (command->event.is_profiled)
      command->event.times[TF_QUEUED] = os_time_get_nano();
   return command;
}

static bool
has_failed(const struct tf_event *event, const struct tf_queue *queue)
{
   /* A command of the same queue has been executed, but may not have ended yet. */
   return event->status < 0 ||
          (event->queue == queue && ((const struct tf_command *)event)->result != CL_SUCCESS);
}

static cl_int
execute_profiled(struct tf_command *command, struct tf_queue *queue)
{
   cl_ulong *times = command->event.times;
   times[TF_SUBMITTED] = times[TF_STARTED] = os_time_get_nano();
   if (command->is_deferred)
      command->stamps[0] = tf_pipe_stamp(queue->pipe);
   cl_int result = command->kind->execute ? command->kind->execute(command, queue) : CL_SUCCESS;
   if (command->is_deferred)
      command->stamps[1] = tf_pipe_stamp(queue->pipe);
   times[TF_ENDED] = os_time_get_nano();
   command->code_ready_ns = tf_thread_code_ready_ns;
   return result;
}

void
tf_command_execute(struct tf_command *command)
{
   struct tf_event *event = &command->event;
   cl_int status = CL_RUNNING;
   for (unsigned i = 0; i < command->dependency_count; i++) {
      struct tf_event *other = command->dependencies[i].event;
      /* The device will hold it back. */
      if (!tf_event_has_ended(other))
         status = CL_SUBMITTED;
      if (has_failed(other, event->queue))
         command->result = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
      if (!command->dependencies[i].is_followed)
         tf_event_release(other);
      else if (command->result == CL_SUCCESS && !tf_event_has_ended(other))
         command->result = tf_pipe_follow(event->queue->pipe, other->queue->pipe);
   }
   if (command->result != CL_SUCCESS)
      return;
   tf_event_tell(event, tf_event_advance(event, status));
   struct tf_pool *pool = event->queue->device->pool;
   if (pool)
      tf_pool_choose(pool);
   if (event->is_profiled)
      command->result = execute_profiled(command, event->queue);
   else if (command->kind->execute)
      command->result = command->kind->execute(command, event->queue);
   if (pool)
      tf_pool_choose(NULL);
   if (command->result == CL_MEM_OBJECT_ALLOCATION_FAILURE)
      tf_context_report_failure(event->context, event->queue->pipe->screen, "out of memory");
   else if (command->result != CL_SUCCESS && !command->kind->reports_failures)
      tf_context_report_failure(event->context, event->queue->pipe->screen, "out of resources");
}

/* The device's clock is matched with the host's only to within microseconds. That error may move a
 * command, but must not stretch it or put it before what came first. */
static void
place_in_time(struct tf_command *command, struct tf_queue *queue)
{
   cl_ulong *times = command->event.times;
   uint64_t start = tf_pipe_take_stamp(queue->pipe, command->stamps[0]);
   uint64_t end = tf_pipe_take_stamp(queue->pipe, command->stamps[1]);
   if (start && end >= start) {
      times[TF_STARTED] = tf_screen_host_time(queue->pipe->screen, start);
      times[TF_ENDED] = times[TF_STARTED] + (end - start);
   }
   /* Programs tune themselves by these times, and give up on a kernel that seems to take seconds.
    */
   times[TF_STARTED] = CLAMP(command->code_ready_ns, times[TF_STARTED], times[TF_ENDED]);
   cl_ulong duration = times[TF_ENDED] - times[TF_STARTED];
   /* A command that ran on the host spent its first part waiting for the device. */
   cl_ulong first_possible = MAX2(times[TF_SUBMITTED], queue->last_end);
   times[TF_STARTED] = MAX2(times[TF_STARTED], first_possible);
   times[TF_ENDED] = start ? times[TF_STARTED] + duration : MAX2(times[TF_ENDED], first_possible);
   queue->last_end = times[TF_ENDED];
   if (tf_is_tracing)
      tf_command_trace(command);
}

void
tf_command_finish(struct tf_command *command)
{
   if (command->event.is_profiled)
      place_in_time(command, command->event.queue);
   for (unsigned i = 0; i < command->dependency_count; i++) {
      if (command->dependencies[i].is_followed)
         tf_event_release(command->dependencies[i].event);
   }
   if (command->kind->finish)
      command->kind->finish(command);
}

void
tf_command_discard(struct tf_command *command)
{
   if (command->kind->finish)
      command->kind->finish(command);
   tf_event_destroy(&command->event);
}
