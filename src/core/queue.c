/* Decides which thread executes a command, and when. Handing work to another thread costs more than
 * most commands do, so there are three candidates:
 *
 *  1. the thread that enqueues it, if the command is ready and quick;
 *  2. a thread that waits for it;
 *  3. the queue's worker, which holds back for a moment to give the second a chance.
 *
 * One thread at a time executes, and one at a time retires: it waits for the device, and ends the
 * commands that were in flight. No lock is held while either happens, or while a callback runs. */
#include "core/queue.h"

#include <stdlib.h>

#include "core/process.h"
#include "util/os_time.h"
#include "util/tf_debug.h"
#include "util/tf_pool.h"

#define WORKER_DELAY_NS 200000
/* An application that never waits is held back here, or its commands would fill the memory. */
#define MAX_OPEN_COMMANDS 16384

/* Set while this thread works for a queue, and so may be inside a callback. */
static _Thread_local unsigned work_depth;

static bool
is_out_of_order(const struct tf_queue *queue)
{
   return queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
}

static bool
is_ready(const struct tf_queue *queue, const struct tf_command *command)
{
   if (command->blockers || (command->follows_all && command->link.prev != &queue->waiting))
      return false;
   for (unsigned i = 0; i < command->dependency_count; i++) {
      const struct tf_event *event = command->dependencies[i].event;
      if (event->queue == queue && !((const struct tf_command *)event)->is_issued)
         return false;
   }
   return true;
}

static struct tf_command *
next_to_execute(struct tf_queue *queue)
{
   if (queue->executing)
      return NULL;
   list_for_each_entry(struct tf_command, command, &queue->waiting, link) {
      if (is_ready(queue, command))
         return command;
      if (command->precedes_all || !is_out_of_order(queue))
         break;
   }
   return NULL;
}

static bool
can_retire(const struct tf_queue *queue)
{
   return !queue->retiring && !list_is_empty(&queue->in_flight) &&
          !list_first_entry(&queue->in_flight, struct tf_command, link)->followed;
}

/* The event of another queue that keeps this one from retiring, with a reference; or NULL. */
static struct tf_event *
find_holdup(struct tf_queue *queue)
{
   if (list_is_empty(&queue->in_flight) || queue->retiring || next_to_execute(queue))
      return NULL;
   const struct tf_command *first = list_first_entry(&queue->in_flight, struct tf_command, link);
   for (unsigned i = 0; i < first->dependency_count; i++) {
      if (first->dependencies[i].is_followed && !tf_event_has_ended(first->dependencies[i].event))
         return tf_event_retain(first->dependencies[i].event);
   }
   return NULL;
}

static bool
has_work(struct tf_queue *queue)
{
   return can_retire(queue) || next_to_execute(queue);
}

/* Called with the lock, which it drops for a while. */
static void
end(struct tf_queue *queue, struct tf_command *command)
{
   struct tf_listener *due = tf_event_advance(&command->event, command->result);
   queue->open_count--;
   simple_mtx_unlock(&queue->lock);
   tf_signal_raise(&queue->progress);
   tf_event_tell(&command->event, due);
   tf_event_release(&command->event);
   simple_mtx_lock(&queue->lock);
}

static void
execute(struct tf_queue *queue, struct tf_command *command)
{
   list_del(&command->link);
   queue->executing = command;
   bool ends_later = command->is_deferred || command->followed || !list_is_empty(&queue->in_flight);
   simple_mtx_unlock(&queue->lock);
   work_depth++;
   tf_command_execute(command);
   if (!ends_later)
      tf_command_finish(command);
   simple_mtx_lock(&queue->lock);
   command->is_issued = true;
   queue->executing = NULL;
   if (ends_later) {
      list_addtail(&command->link, &queue->in_flight);
      tf_signal_raise(&queue->progress);
   } else {
      end(queue, command);
   }
   work_depth--;
}

static void
retire(struct tf_queue *queue)
{
   struct tf_command *last = NULL;
   list_for_each_entry(struct tf_command, command, &queue->in_flight, link) {
      if (command->followed)
         break;
      last = command;
   }
   queue->retiring = list_first_entry(&queue->in_flight, struct tf_command, link);
   simple_mtx_unlock(&queue->lock);
   work_depth++;
   cl_int result = tf_pipe_finish(queue->pipe);
   if (result != CL_SUCCESS)
      tf_context_report_failure(queue->context, queue->pipe->screen, "perhaps a kernel faulted");
   simple_mtx_lock(&queue->lock);
   /* While the last one ends, another thread may already be retiring those after it. */
   for (struct tf_command *command = queue->retiring, *next; command; command = next) {
      simple_mtx_unlock(&queue->lock);
      tf_command_finish(command);
      simple_mtx_lock(&queue->lock);
      if (result != CL_SUCCESS)
         command->result = result;
      queue->retiring = next =
         command == last ? NULL : list_entry(command->link.next, struct tf_command, link);
      list_del(&command->link);
      end(queue, command);
   }
   work_depth--;
}

/* Returns whether there was anything to do. */
static bool
work_once(struct tf_queue *queue)
{
   struct tf_command *command = next_to_execute(queue);
   if (command)
      execute(queue, command);
   else if (can_retire(queue))
      retire(queue);
   else
      return false;
   return true;
}

static void
free_queue(struct tf_queue *queue)
{
   tf_pipe_close(queue->pipe);
   free(queue);
}

/* Retiring takes the device's context from a thread that is enqueuing, so the worker does not do it
 * again at once for commands that nobody has flushed. */
static bool
can_put_off(struct tf_queue *queue, int64_t last_retiring)
{
   return !queue->is_urgent && !next_to_execute(queue) && can_retire(queue) &&
          list_first_entry(&queue->in_flight, struct tf_command, link)->serial >
             queue->flushed_serial &&
          os_time_get_nano() - last_retiring < WORKER_DELAY_NS;
}

static void *
serve(void *data)
{
   struct tf_queue *queue = data;
   tf_thread_is_worker = true;
   tf_pool_client = queue;
   simple_mtx_lock(&queue->lock);
   for (uint64_t serial_seen = 0; !queue->is_closing;) {
      uint32_t calls = tf_signal_count(&queue->worker_call);
      bool worked = false;
      if (!queue->is_urgent) {
         simple_mtx_unlock(&queue->lock);
         tf_signal_wait_for(&queue->worker_call, calls, WORKER_DELAY_NS);
         simple_mtx_lock(&queue->lock);
      }
      bool was_urgent = queue->is_urgent;
      queue->is_urgent = false;
      bool puts_off = false;
      for (int64_t last_retiring = 0; !queue->helper_count && !tf_process.is_out_of_patience &&
                                      !(puts_off = can_put_off(queue, last_retiring));
           worked = true) {
         if (can_retire(queue))
            last_retiring = os_time_get_nano();
         if (!work_once(queue))
            break;
      }

      /* While commands keep coming, looking again is cheaper than being woken for each. */
      bool is_busy = serial_seen != queue->last_serial && !worked;
      serial_seen = queue->last_serial;
      if (is_busy || puts_off || queue->is_urgent || queue->is_closing)
         continue;
      queue->worker = TF_WORKER_ASLEEP;
      tf_process.awake_workers--;
      calls = tf_signal_count(&queue->worker_call);
      simple_mtx_unlock(&queue->lock);
      /* An application that flushes does so again soon, and would pay for each waking. */
      tf_signal_wait(&queue->worker_call, calls, was_urgent ? TF_SPIN_NS : 0);
      simple_mtx_lock(&queue->lock);
   }
   simple_mtx_unlock(&queue->lock);
   free_queue(queue);
   tf_process.awake_workers--;
   return NULL;
}

/* Called with the lock. Returns false if the queue has no worker in this process. */
static bool
wake_worker(struct tf_queue *queue)
{
   if (queue->worker == TF_WORKER_ABSENT || queue->worker_generation != tf_process.generation)
      return false;
   if (queue->worker == TF_WORKER_ASLEEP)
      tf_process.awake_workers++;
   queue->worker = TF_WORKER_LOOKING;
   tf_signal_raise(&queue->worker_call);
   return true;
}

static bool
start_worker(struct tf_queue *queue)
{
   pthread_t thread;
   if (!tf_thread_create(&thread, "trefoil-queue", serve, queue))
      return false;
   pthread_detach(thread);
   tf_process.awake_workers++;
   queue->worker = TF_WORKER_LOOKING;
   queue->worker_generation = tf_process.generation;
   return true;
}

static bool
can_work_here(const struct tf_queue *queue)
{
   return tf_thread_stack_left() >= queue->pipe->screen->extras->stack_size;
}

/* Makes sure that some thread will do the work there is. Called with the lock. */
static void
call_for_work(struct tf_queue *queue, bool at_once)
{
   if (queue->helper_count) {
      tf_signal_raise(&queue->progress);
      return;
   }
   if ((queue->worker == TF_WORKER_LOOKING && (!at_once || queue->is_urgent)) || !has_work(queue))
      return;
   queue->is_urgent |= at_once;
   if (wake_worker(queue) || start_worker(queue))
      return;
   /* Better late than never: without a thread, the call blocks. */
   do {
      struct tf_command *next = next_to_execute(queue);
      if (next && next->kind->execute && !can_work_here(queue))
         next->result = tf_error(CL_OUT_OF_HOST_MEMORY, "no thread, and too little stack");
   } while (work_once(queue));
}

/* Every command up to this one has ended. */
static uint64_t
ended_serial(const struct tf_queue *queue)
{
   uint64_t oldest = queue->executing ? queue->executing->serial : queue->last_serial + 1;
   if (!list_is_empty(&queue->waiting))
      oldest = MIN2(oldest, list_first_entry(&queue->waiting, struct tf_command, link)->serial);
   list_for_each_entry(struct tf_command, command, &queue->in_flight, link) {
      oldest = MIN2(oldest, command->serial);
      if (!is_out_of_order(queue))
         break;
   }
   return oldest - 1;
}

/* What a thread waits for: an event, all commands up to a serial, or else room in the queue. */
struct goal {
   const struct tf_event *event;
   uint64_t serial;
};

static bool
is_reached(struct tf_queue *queue, struct goal goal)
{
   if (goal.event)
      return tf_event_has_ended(goal.event);
   if (goal.serial)
      return !queue->open_count || ended_serial(queue) >= goal.serial;
   bool is_blocked = !queue->executing && !queue->retiring && !has_work(queue);
   return queue->open_count < MAX_OPEN_COMMANDS / 2 || is_blocked;
}

static void
wait_locked(struct tf_queue *queue, struct goal goal)
{
   if (is_reached(queue, goal)) {
      call_for_work(queue, false);
      return;
   }
   bool helps = can_work_here(queue);
   queue->helper_count += helps;
   tf_process.busy_callers++;
   while (!is_reached(queue, goal)) {
      /* Nothing that comes after an issued command can end it sooner. */
      bool is_issued = goal.event && ((const struct tf_command *)goal.event)->is_issued;
      struct tf_event *holdup = helps ? find_holdup(queue) : NULL;
      if (holdup) {
         simple_mtx_unlock(&queue->lock);
         tf_event_wait(holdup);
         tf_event_release(holdup);
         simple_mtx_lock(&queue->lock);
      } else if (helps && is_issued && can_retire(queue)) {
         retire(queue);
      } else if (!helps || is_issued || !work_once(queue)) {
         if (!helps)
            call_for_work(queue, true);
         uint32_t seen = tf_signal_count(&queue->progress);
         if (is_reached(queue, goal))
            break;
         simple_mtx_unlock(&queue->lock);
         if (helps)
            tf_pool_help(queue);
         tf_signal_wait(&queue->progress, seen, TF_SPIN_NS);
         simple_mtx_lock(&queue->lock);
      }
   }
   tf_process.busy_callers--;
   queue->helper_count -= helps;
   call_for_work(queue, false);
}

void
tf_queue_wait(struct tf_queue *queue, const struct tf_event *event)
{
   simple_mtx_lock(&queue->lock);
   if (queue->open_count)
      wait_locked(queue, (struct goal){event, queue->last_serial});
   simple_mtx_unlock(&queue->lock);
}

void
tf_queue_flush(struct tf_queue *queue)
{
   simple_mtx_lock(&queue->lock);
   bool in_flight = !list_is_empty(&queue->in_flight);
   queue->flushed_serial = queue->last_serial;
   call_for_work(queue, true);
   simple_mtx_unlock(&queue->lock);
   /* Retiring sends them too, but may first have to wait for earlier work. */
   if (in_flight)
      tf_pipe_try_flush(queue->pipe);
}

static void
unblock(struct tf_listener *listener, struct tf_event *event, cl_int status)
{
   const struct tf_dependency *dependency = (struct tf_dependency *)listener;
   struct tf_command *command = dependency->command;
   struct tf_queue *queue = tf_queue_retain(command->event.queue);
   simple_mtx_lock(&queue->lock);
   if (--*(dependency->is_followed ? &command->followed : &command->blockers) == 0)
      call_for_work(queue, true);
   simple_mtx_unlock(&queue->lock);
   tf_queue_release(queue);
}

/* Returns whether the device can wait for the event; if not, the event's queue is hurried. */
static bool
follow_or_flush(const struct tf_queue *queue, struct tf_event *event)
{
   struct tf_queue *other = event->queue;
   if (!other || other == queue || tf_event_has_ended(event))
      return false;
   bool follows = tf_pipe_can_follow(queue->pipe, other->pipe);
   if (follows) {
      const struct tf_command *command = (const struct tf_command *)event;
      simple_mtx_lock(&other->lock);
      /* Its pipe may be waiting for the device, and would then hold us up. */
      follows = command->is_issued && command->result == CL_SUCCESS && !other->executing;
      simple_mtx_unlock(&other->lock);
   }
   if (!follows)
      tf_queue_flush(other);
   return follows;
}

/* Called with the lock, so that no listener hears before it is counted. */
static void
add_dependencies(struct tf_queue *queue, struct tf_command *command,
                 const struct tf_enqueue *request)
{
   for (unsigned i = 0; i < request->wait_count; i++) {
      struct tf_event *event = (struct tf_event *)request->wait_list[i];
      if (event->status == CL_COMPLETE)
         continue;
      bool is_followed = command->dependencies[i].is_followed;
      struct tf_dependency *dependency = &command->dependencies[command->dependency_count++];
      *dependency = (struct tf_dependency){
         {.status = CL_COMPLETE, .hear = unblock}, command, tf_event_retain(event), is_followed};
      if (event->queue != queue)
         *(is_followed ? &command->followed : &command->blockers) +=
            tf_event_listen(event, &dependency->listener);
   }
}

cl_int
tf_queue_submit(const struct tf_enqueue *request, struct tf_command *command)
{
   if (request->recorded) {
      *request->recorded = command;
      return CL_SUCCESS;
   }
   struct tf_queue *queue = request->queue;
   struct tf_event *event = &command->event;
   bool is_watched = request->event || request->blocks;
   atomic_init(&event->base.references, 1 + is_watched);
   for (unsigned i = 0; i < request->wait_count; i++)
      command->dependencies[i].is_followed =
         follow_or_flush(queue, (struct tf_event *)request->wait_list[i]);

   simple_mtx_lock(&queue->lock);
   add_dependencies(queue, command, request);
   command->serial = ++queue->last_serial;
   queue->open_count++;
   bool is_first = list_is_empty(&queue->waiting) && !queue->executing;
   list_addtail(&command->link, &queue->waiting);
   /* The application cannot see the event yet, so this runs none of its callbacks. */
   if (is_first && command->is_quick && is_ready(queue, command) && can_work_here(queue))
      execute(queue, command);
   if (request->blocks)
      wait_locked(queue, (struct goal){event});
   else if (queue->open_count >= MAX_OPEN_COMMANDS && !work_depth)
      wait_locked(queue, (struct goal){0});
   else
      call_for_work(queue, false);
   simple_mtx_unlock(&queue->lock);

   cl_int result = request->blocks ? event->status : CL_SUCCESS;
   if (request->event && result == CL_SUCCESS)
      *request->event = tf_event_handle(event);
   else if (is_watched)
      tf_event_release(event);
   if (result != CL_SUCCESS)
      tf_debug_log(TF_DEBUG_ERRORS, "a blocking command failed with %d", result);
   return result;
}

cl_int
tf_queue_mark(const struct tf_enqueue *request, bool is_barrier)
{
   static const struct tf_command_kind no_work;
   struct tf_command *command = tf_command_create(request, &no_work, sizeof(*command));
   if (!command)
      return tf_out_of_memory();
   command->is_quick = true;
   command->is_deferred =
      command->event.is_profiled && !tf_device_runs_on_host(request->queue->device);
   command->follows_all = request->wait_count == 0;
   command->precedes_all = is_barrier;
   return tf_queue_submit(request, command);
}

cl_int
tf_queue_create(struct tf_context *context, struct tf_device *device,
                cl_command_queue_properties properties, const cl_queue_properties *list,
                size_t list_size, struct tf_queue **created)
{
   struct tf_queue *queue = calloc(1, sizeof(*queue) + list_size);
   if (!queue)
      return tf_out_of_memory();
   queue->pipe = tf_pipe_open(device->screen);
   if (!queue->pipe) {
      free(queue);
      return tf_error(CL_OUT_OF_RESOURCES, "%s cannot make a context", device->screen->driver);
   }
   tf_object_init(&queue->base, TF_TYPE_QUEUE);
   queue->context = tf_context_retain(context);
   queue->device = device;
   queue->device_index = tf_context_device_index(context, device);
   queue->properties = properties;
   simple_mtx_init(&queue->lock, mtx_plain);
   list_inithead(&queue->waiting);
   list_inithead(&queue->in_flight);
   queue->property_list_size = list_size;
   if (list_size)
      memcpy(queue->property_list, list, list_size);
   simple_mtx_lock(&context->lock);
   list_addtail(&queue->link, &context->queues);
   simple_mtx_unlock(&context->lock);
   *created = queue;
   return CL_SUCCESS;
}

/* The worker holds no reference. It may be this very thread, so it frees the queue itself. */
void
tf_queue_destroy(struct tf_queue *queue)
{
   simple_mtx_lock(&queue->context->lock);
   list_del(&queue->link);
   simple_mtx_unlock(&queue->context->lock);
   tf_context_release(queue->context);
   simple_mtx_lock(&queue->lock);
   queue->is_closing = true;
   bool has_worker = wake_worker(queue);
   simple_mtx_unlock(&queue->lock);
   if (!has_worker)
      free_queue(queue);
}
