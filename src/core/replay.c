/* A replay is one command that executes each step in turn. Where the screen can record launches, a
 * chain of them is handed to the device in one call. */
#include "core/replay.h"

#include <stdlib.h>

#include "core/queue.h"
#include "gallium_glue/launch.h"
#include "util/os_time.h"
#include "util/tf_debug.h"

/* A shorter chain is no quicker for being recorded. */
#define MIN_CHAIN 3

/* The steps of a command buffer between two updates. */
struct tf_script {
   _Atomic unsigned references;
   uint64_t serial;
   bool may_wait;
   atomic_bool was_quick;
   unsigned count;
   struct tf_command *steps[];
};

/* The driver's recording of one chain, which later scripts take over. */
struct chain {
   struct tf_recording *recording;
   uint64_t script_serial;
   uint64_t replays;
};

struct replay {
   struct tf_command command;
   struct tf_command_buffer *buffer;
   struct tf_script *script;
};

static struct tf_script *
create_script(struct tf_command_buffer *buffer)
{
   struct tf_script *script = calloc(1, sizeof(*script) + buffer->steps.size);
   if (!script)
      return NULL;
   script->references = 1;
   script->serial = ++buffer->script_count;
   bool on_host = tf_device_runs_on_host(buffer->queue->device);
   util_dynarray_foreach(&buffer->steps, struct tf_command *, slot) {
      struct tf_command *step = *slot;
      if (!step->kind->execute)
         continue;
      tf_event_retain(&step->event);
      script->steps[script->count++] = step;
      script->may_wait |= step->may_wait || !(on_host || step->is_deferred);
   }
   return script;
}

void
tf_script_release(struct tf_script *script)
{
   if (!script || atomic_fetch_sub(&script->references, 1) != 1)
      return;
   for (unsigned i = 0; i < script->count; i++)
      tf_step_release(script->steps[i]);
   free(script);
}

void
tf_replay_forget_chains(struct tf_command_buffer *buffer)
{
   util_dynarray_foreach(&buffer->chains, struct chain, chain) {
      if (chain->recording)
         buffer->queue->device->screen->extras->destroy_recording(chain->recording);
   }
   util_dynarray_fini(&buffer->chains);
}

static cl_int
run_chain(const struct replay *replay, struct tf_queue *queue, unsigned ordinal,
          struct tf_command *const *steps, unsigned count)
{
   struct util_dynarray *chains = &replay->buffer->chains;
   if (ordinal == util_dynarray_num_elements(chains, struct chain) &&
       !util_dynarray_resize_bytes_zero(chains, ordinal + 1, sizeof(struct chain)))
      return tf_out_of_memory();
   struct chain *chain = util_dynarray_element(chains, struct chain, ordinal);
   const struct tf_screen *screen = queue->device->screen;
   if (!chain->recording && !(chain->recording = screen->extras->create_recording(screen->pipe)))
      return tf_out_of_memory();

   /* Recording again, ever more rarely, picks up the code that the driver has tuned meanwhile. */
   bool is_stale = util_is_power_of_two_or_zero64(chain->replays++) ||
                   chain->script_serial != replay->script->serial;
   chain->script_serial = replay->script->serial;
   for (unsigned i = 0; i < count; i++)
      TF_TRY(is_stale ? tf_launch_record(steps[i], queue, chain->recording)
                      : tf_launch_fetch(steps[i], queue));
   return tf_pipe_replay(queue->pipe, chain->recording);
}

static cl_int
run_steps(const struct replay *replay, struct tf_queue *queue)
{
   const struct tf_script *script = replay->script;
   bool can_record = queue->device->screen->extras->create_recording;
   for (unsigned i = 0, ordinal = 0; i < script->count;) {
      struct tf_command *const *steps = script->steps + i;
      unsigned length = 0;
      while (can_record && i + length < script->count && tf_launch_can_be_recorded(steps[length]))
         length++;
      TF_TRY(length >= MIN_CHAIN ? run_chain(replay, queue, ordinal++, steps, length)
                                 : tf_command_run_step(steps[0], queue));
      i += length >= MIN_CHAIN ? length : 1;
   }
   return CL_SUCCESS;
}

static cl_int
execute(struct tf_command *command, struct tf_queue *queue)
{
   struct replay *replay = (struct replay *)command;
   simple_mtx_lock(&replay->buffer->replay_lock);
   int64_t start = os_time_get_nano();
   cl_int err = run_steps(replay, queue);
   replay->script->was_quick = os_time_get_nano() - start < TF_QUICK_NS;
   /* A recording may have been left half made. */
   if (err != CL_SUCCESS)
      tf_replay_forget_chains(replay->buffer);
   simple_mtx_unlock(&replay->buffer->replay_lock);
   return err;
}

static void
finish(struct tf_command *command)
{
   struct replay *replay = (struct replay *)command;
   tf_script_release(replay->script);
   tf_command_buffer_release(replay->buffer);
}

static cl_int
take_script_locked(struct tf_command_buffer *buffer, struct tf_script **script)
{
   if (!buffer->is_finalized || buffer->incomplete_count)
      return tf_error(CL_INVALID_OPERATION, "the command buffer is not executable");
   if (!buffer->script && !(buffer->script = create_script(buffer)))
      return tf_out_of_memory();
   *script = buffer->script;
   buffer->script->references++;
   return CL_SUCCESS;
}

cl_int
tf_enqueue_replay(const struct tf_enqueue *request, struct tf_command_buffer *buffer)
{
   static const struct tf_command_kind kind = {execute, finish, .reports_failures = true};
   struct tf_script *script;
   simple_mtx_lock(&buffer->lock);
   cl_int err = take_script_locked(buffer, &script);
   simple_mtx_unlock(&buffer->lock);
   TF_TRY(err);
   struct replay *replay = tf_command_create(request, &kind, sizeof(*replay));
   if (!replay) {
      tf_script_release(script);
      return tf_out_of_memory();
   }
   replay->buffer = tf_command_buffer_retain(buffer);
   replay->script = script;
   replay->command.is_deferred = !tf_device_runs_on_host(request->queue->device);
   replay->command.is_quick =
      script->was_quick && !script->may_wait && !tf_pipe_is_busy(request->queue->pipe);
   return tf_queue_submit(request, &replay->command);
}
