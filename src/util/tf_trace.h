/* TREFOIL_TRACE and TREFOIL_STATS: what the driver spent its time on. Both are fed by the same
 * events. Times are those of os_time_get_nano, as are the profiling times of commands. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "util/os_time.h"

enum tf_trace_kind {
   TF_TRACE_KERNEL,
   TF_TRACE_TRANSFER,
   TF_TRACE_COMMAND, /* Any other. */
   TF_TRACE_BUILD,
   TF_TRACE_CALL,
   TF_TRACE_ERROR,
   TF_TRACE_KIND_COUNT,
};

/* All fields after the times are optional. */
struct tf_trace_event {
   enum tf_trace_kind kind;
   const char *name;
   int64_t start, end;
   unsigned queue; /* From tf_trace_add_queue; zero for work of the calling thread. */
   int64_t queued;
   const char *device, *kernel, *reason;
   uint64_t bytes;
   uint64_t global_size[3], local_size[3];
   bool is_cached; /* Of a build. */
};

/* Whether either variable is set. It does not change once the library has loaded. */
extern bool tf_is_tracing __attribute__((visibility("hidden")));

/* Reads the variables, and returns tf_is_tracing. */
bool tf_trace_init(void);

/* Only while tracing. */
void tf_trace_add(const struct tf_trace_event *event);

/* Gives a queue a row in the timeline, and returns its number. Only while tracing. */
unsigned tf_trace_add_queue(const char *device);

/* The start of a span, for the functions that end one. */
static inline int64_t
tf_trace_now(void)
{
   return tf_is_tracing ? os_time_get_nano() : 0;
}

/* Ends a step of a build, of one kernel if that is not NULL. It counts as found in the cache unless
 * this thread has called tf_trace_compiling since the start. Both may be called at any time. */
void tf_trace_build(int64_t start, const char *step, const char *kernel);
void tf_trace_compiling(void);
