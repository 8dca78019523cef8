/* A command is an event with work attached. Each kind embeds this struct at its start. */
#pragma once

#include "core/event.h"
#include "util/list.h"
#include "util/tf_trace.h"

struct tf_command;

/* What every clEnqueue* call gives, checked. */
struct tf_enqueue {
   struct tf_queue *queue;
   cl_command_type type;
   cl_uint wait_count;
   const cl_event *wait_list;
   cl_event *event;
   bool blocks;
   struct tf_command **recorded; /* If set, it receives the command, which is not submitted. */
};

/* About what it costs to hand a command to another thread. */
#define TF_QUICK_NS 25000

/* Either function may be NULL. A command that can be recorded must bear executing many times. */
struct tf_command_kind {
   cl_int (*execute)(struct tf_command *command, struct tf_queue *queue);
   /* Drops what the command holds, whether or not it ran. */
   void (*finish)(struct tf_command *command);
   bool reports_failures; /* It tells the context itself why it could not run. */
   /* Optional. Adds what a trace should say of it. */
   void (*describe)(const struct tf_command *command, struct tf_trace_event *event);
};

struct tf_dependency {
   struct tf_listener listener;
   struct tf_command *command; /* Cannot end before it has heard. */
   struct tf_event *event;
   bool is_followed; /* Another queue has given it to our device, which will itself wait for it. */
};

struct tf_command {
   struct tf_event event;
   const struct tf_command_kind *kind;

   bool is_quick;    /* Executing takes microseconds, so the thread that enqueues may do it. */
   bool may_wait;    /* For the host or the device, however quick it was the last time. */
   bool is_deferred; /* Executing only hands it to the device, which ends it later. */
   bool follows_all, precedes_all; /* Even in an out-of-order queue. */

   /* The rest belongs to the queue. */
   bool is_issued;
   cl_int result;
   uint64_t serial;
   struct list_head link;
   struct pipe_query *stamps[2];
   cl_ulong code_ready_ns;
   /* Events of other queues that have not ended. Those that are followed hold up only the end. */
   unsigned blockers, followed;
   unsigned dependency_count;
   struct tf_dependency *dependencies;
};

/* `size` is that of the embedding struct, with anything after it; only this struct is zeroed. */
void *tf_command_create(const struct tf_enqueue *request, const struct tf_command_kind *kind,
                        size_t size);

/* The steps of a command's life. The queue takes them in turn, and holds no lock meanwhile. */
void tf_command_execute(struct tf_command *command);
void tf_command_finish(struct tf_command *command);

/* Executes a recorded command, as a part of another. */
cl_int tf_command_run_step(struct tf_command *step, struct tf_queue *queue);

/* Adds a command to the trace, once its times are known. */
void tf_command_trace(const struct tf_command *command);

/* Ends a command that was never submitted. */
void tf_command_discard(struct tf_command *command);
