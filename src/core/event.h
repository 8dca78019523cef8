/* An event: a status that only falls, and those who want to hear of it. */
#pragma once

#include "core/context.h"
#include "util/tf_thread.h"

struct tf_event;
struct tf_queue;

struct tf_listener {
   struct tf_listener *next;
   cl_int status; /* Hears once, when the event has come at least this far. */
   /* Runs with no lock held. `status` is the one above, or the error that ended the event. */
   void (*hear)(struct tf_listener *listener, struct tf_event *event, cl_int status);
};

enum tf_moment {
   TF_QUEUED,
   TF_SUBMITTED,
   TF_STARTED,
   TF_ENDED,
   TF_MOMENT_COUNT,
};

struct tf_event {
   struct tf_object base;
   struct tf_context *context; /* A command's is kept alive by its queue. */
   struct tf_queue *queue;     /* NULL for a user event. */
   cl_command_type type;
   _Atomic cl_int status;
   simple_mtx_t lock;
   struct tf_listener *listeners;
   struct tf_signal resolved; /* Of a user event. The others are waited for through their queue. */
   bool is_profiled;
   cl_ulong times[TF_MOMENT_COUNT];
};

TF_DEFINE_HANDLE(event, cl_event, TF_TYPE_EVENT)
TF_DEFINE_COUNTING(event)

static inline bool
tf_event_has_ended(const struct tf_event *event)
{
   return atomic_load_explicit(&event->status, memory_order_acquire) <= CL_COMPLETE;
}

struct tf_event *tf_event_create_user(struct tf_context *context);

/* Sets a user event's status; CL_INVALID_OPERATION the second time. */
cl_int tf_event_resolve(struct tf_event *event, cl_int status);

/* Sets the status. Returns those who must hear of it, for tf_event_tell once no lock is held. */
struct tf_listener *tf_event_advance(struct tf_event *event, cl_int status);
void tf_event_tell(struct tf_event *event, struct tf_listener *listeners);

/* Returns false, and does nothing, if the event has already come that far. */
bool tf_event_listen(struct tf_event *event, struct tf_listener *listener);

typedef void(CL_CALLBACK *tf_event_callback)(cl_event, cl_int, void *);
cl_int tf_event_add_callback(struct tf_event *event, cl_int status, tf_event_callback callback,
                             void *user_data);

/* Returns the final status. */
cl_int tf_event_wait(struct tf_event *event);
