#include "core/event.h"

#include <stdlib.h>

#include "core/queue.h"
#include "util/tf_debug.h"

struct tf_event *
tf_event_create_user(struct tf_context *context)
{
   struct tf_event *event = calloc(1, sizeof(*event));
   if (!event)
      return NULL;
   tf_object_init(&event->base, TF_TYPE_EVENT);
   simple_mtx_init(&event->lock, mtx_plain);
   event->context = tf_context_retain(context);
   event->type = CL_COMMAND_USER;
   event->status = CL_SUBMITTED;
   return event;
}

void
tf_event_destroy(struct tf_event *event)
{
   /* Only a user event that was never set has any left, and those are callbacks. */
   for (struct tf_listener *listener; (listener = event->listeners); free(listener))
      event->listeners = listener->next;
   if (event->queue)
      tf_queue_release(event->queue);
   else
      tf_context_release(event->context);
   free(event);
}

/* Reverses their order, so that the oldest hears first. */
static struct tf_listener *
advance_locked(struct tf_event *event, cl_int status)
{
   struct tf_listener *due = NULL;
   for (struct tf_listener **link = &event->listeners, *listener; (listener = *link);) {
      if (status > listener->status) {
         link = &listener->next;
         continue;
      }
      *link = listener->next;
      listener->next = due;
      due = listener;
   }
   atomic_store_explicit(&event->status, status, memory_order_release);
   return due;
}

struct tf_listener *
tf_event_advance(struct tf_event *event, cl_int status)
{
   simple_mtx_lock(&event->lock);
   struct tf_listener *due = advance_locked(event, status);
   simple_mtx_unlock(&event->lock);
   return due;
}

static void
tell_one(struct tf_event *event, struct tf_listener *listener)
{
   cl_int status = event->status;
   listener->hear(listener, event, status < 0 ? status : listener->status);
}

void
tf_event_tell(struct tf_event *event, struct tf_listener *listeners)
{
   for (struct tf_listener *listener; (listener = listeners); tell_one(event, listener))
      listeners = listener->next;
}

cl_int
tf_event_resolve(struct tf_event *event, cl_int status)
{
   /* A callback, or a thread that wakes, may drop the application's last reference. */
   tf_event_retain(event);
   simple_mtx_lock(&event->lock);
   bool is_first = !tf_event_has_ended(event);
   struct tf_listener *due = is_first ? advance_locked(event, status) : NULL;
   simple_mtx_unlock(&event->lock);
   tf_signal_raise(&event->resolved);
   tf_event_tell(event, due);
   tf_event_release(event);
   return is_first ? CL_SUCCESS : tf_error(CL_INVALID_OPERATION, "the status is already set");
}

bool
tf_event_listen(struct tf_event *event, struct tf_listener *listener)
{
   simple_mtx_lock(&event->lock);
   bool is_early = event->status > listener->status;
   if (is_early) {
      listener->next = event->listeners;
      event->listeners = listener;
   }
   simple_mtx_unlock(&event->lock);
   return is_early;
}

struct callback {
   struct tf_listener listener;
   tf_event_callback function;
   void *user_data;
};

static void
call_back(struct tf_listener *listener, struct tf_event *event, cl_int status)
{
   struct callback *callback = (struct callback *)listener;
   callback->function(tf_event_handle(event), status, callback->user_data);
   free(callback);
}

cl_int
tf_event_add_callback(struct tf_event *event, cl_int status, tf_event_callback function,
                      void *user_data)
{
   struct callback *callback = malloc(sizeof(*callback));
   if (!callback)
      return tf_out_of_memory();
   *callback = (struct callback){{.status = status, .hear = call_back}, function, user_data};
   if (!tf_event_listen(event, &callback->listener))
      tell_one(event, &callback->listener);
   return CL_SUCCESS;
}

cl_int
tf_event_wait(struct tf_event *event)
{
   if (tf_event_has_ended(event))
      return event->status;
   /* Another thread may release the event as soon as it ends. */
   tf_event_retain(event);
   if (event->queue)
      tf_queue_wait(event->queue, event);
   for (uint32_t seen; seen = tf_signal_count(&event->resolved), !tf_event_has_ended(event);)
      tf_signal_wait(&event->resolved, seen, TF_SPIN_NS);
   cl_int status = event->status;
   tf_event_release(event);
   return status;
}
