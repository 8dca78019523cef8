/* Commands, as they appear in a trace. */
#include "core/command.h"

#include "core/process.h"
#include "core/queue.h"
#include "util/tf_debug.h"

static const char *
name_of(cl_command_type type)
{
   static const struct {
      cl_command_type type;
      const char *name;
   } names[] = {
      {CL_COMMAND_READ_BUFFER, "read buffer"},
      {CL_COMMAND_WRITE_BUFFER, "write buffer"},
      {CL_COMMAND_COPY_BUFFER, "copy buffer"},
      {CL_COMMAND_FILL_BUFFER, "fill buffer"},
      {CL_COMMAND_READ_BUFFER_RECT, "read rectangle"},
      {CL_COMMAND_WRITE_BUFFER_RECT, "write rectangle"},
      {CL_COMMAND_COPY_BUFFER_RECT, "copy rectangle"},
      {CL_COMMAND_READ_IMAGE, "read image"},
      {CL_COMMAND_WRITE_IMAGE, "write image"},
      {CL_COMMAND_COPY_IMAGE, "copy image"},
      {CL_COMMAND_FILL_IMAGE, "fill image"},
      {CL_COMMAND_COPY_IMAGE_TO_BUFFER, "copy image to buffer"},
      {CL_COMMAND_COPY_BUFFER_TO_IMAGE, "copy buffer to image"},
      {CL_COMMAND_MAP_BUFFER, "map buffer"},
      {CL_COMMAND_MAP_IMAGE, "map image"},
      {CL_COMMAND_UNMAP_MEM_OBJECT, "unmap"},
      {CL_COMMAND_MIGRATE_MEM_OBJECTS, "migrate"},
      {CL_COMMAND_MARKER, "marker"},
      {CL_COMMAND_BARRIER, "barrier"},
      {CL_COMMAND_NDRANGE_KERNEL, "empty range"},
      {CL_COMMAND_SVM_FREE, "free SVM"},
      {CL_COMMAND_SVM_MEMCPY, "copy SVM"},
      {CL_COMMAND_SVM_MEMFILL, "fill SVM"},
      {CL_COMMAND_SVM_MAP, "map SVM"},
      {CL_COMMAND_SVM_UNMAP, "unmap SVM"},
      {CL_COMMAND_SVM_MIGRATE_MEM, "migrate SVM"},
      {CL_COMMAND_MEMCPY_INTEL, "copy USM"},
      {CL_COMMAND_MEMFILL_INTEL, "fill USM"},
      {CL_COMMAND_MIGRATEMEM_INTEL, "migrate USM"},
      {CL_COMMAND_MEMADVISE_INTEL, "advise USM"},
      {CL_COMMAND_COMMAND_BUFFER_KHR, "command buffer"},
   };
   for (unsigned i = 0; i < ARRAY_SIZE(names); i++) {
      if (names[i].type == type)
         return names[i].name;
   }
   return "command";
}

static struct tf_trace_event
describe(const struct tf_command *command, const struct tf_queue *queue)
{
   struct tf_trace_event event = {TF_TRACE_COMMAND, name_of(command->event.type),
                                  .device = queue->device->screen->driver};
   if (command->kind->describe)
      command->kind->describe(command, &event);
   return event;
}

void
tf_command_trace(const struct tf_command *command)
{
   struct tf_queue *queue = command->event.queue;
   if (!queue->trace_row || queue->trace_generation != tf_process.generation) {
      queue->trace_row = tf_trace_add_queue(queue->device->screen->driver);
      queue->trace_generation = tf_process.generation;
   }
   struct tf_trace_event event = describe(command, queue);
   event.queue = queue->trace_row;
   event.queued = (int64_t)command->event.times[TF_QUEUED];
   event.start = (int64_t)command->event.times[TF_STARTED];
   event.end = (int64_t)command->event.times[TF_ENDED];
   if (command->result != CL_SUCCESS) {
      event.kind = TF_TRACE_ERROR;
      event.reason = "the command failed";
      event.start = event.end = os_time_get_nano();
   }
   tf_trace_add(&event);
}

cl_int
tf_command_run_step(struct tf_command *step, struct tf_queue *queue)
{
   /* On another device, the step has hardly begun when this returns. */
   if (!tf_is_tracing || !tf_device_runs_on_host(queue->device))
      return step->kind->execute(step, queue);
   struct tf_trace_event event = describe(step, queue);
   int64_t start = os_time_get_nano();
   TF_TRY(step->kind->execute(step, queue));
   event.start = MAX2(start, tf_thread_code_ready_ns);
   event.end = os_time_get_nano();
   tf_trace_add(&event);
   return CL_SUCCESS;
}
