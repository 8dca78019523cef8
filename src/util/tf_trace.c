#include "util/tf_trace_private.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "util/tf_trace_file.h"
#include "util/u_debug.h"

bool tf_is_tracing;

static bool has_timeline, has_stats;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned queue_count;
static _Thread_local int64_t last_compiling;

static void
take_lock(void)
{
   pthread_mutex_lock(&lock);
}

static void
drop_lock(void)
{
   pthread_mutex_unlock(&lock);
}

/* What has happened so far is the parent's to report. */
static void
in_forked_child(void)
{
   if (has_timeline)
      tf_timeline_restart_in_child();
   tf_stats_clear();
   drop_lock();
}

bool
tf_trace_init(void)
{
   const char *path = secure_getenv("TREFOIL_TRACE");
   has_timeline = path && *path && tf_trace_file_open(path);
   has_stats = debug_parse_bool_option(getenv("TREFOIL_STATS"), false);
   tf_is_tracing = has_timeline || has_stats;
   if (tf_is_tracing)
      pthread_atfork(take_lock, drop_lock, in_forked_child);
   return tf_is_tracing;
}

/* It runs after the application's exit handlers, and after the queues have drained. */
__attribute__((destructor)) static void
finish(void)
{
   if (!tf_is_tracing)
      return;
   take_lock();
   if (has_timeline)
      tf_timeline_stop_buffering();
   if (has_stats)
      tf_stats_print();
   drop_lock();
}

void
tf_trace_add(const struct tf_trace_event *event)
{
   int saved_errno = errno, cancel_state;
   pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
   take_lock();
   if (has_timeline)
      tf_timeline_add(event);
   if (has_stats)
      tf_stats_add(event);
   drop_lock();
   pthread_setcancelstate(cancel_state, NULL);
   errno = saved_errno;
}

unsigned
tf_trace_add_queue(const char *device)
{
   take_lock();
   unsigned queue = ++queue_count;
   if (has_timeline)
      tf_timeline_name_queue(queue, device);
   drop_lock();
   return queue;
}

void
tf_trace_compiling(void)
{
   last_compiling = tf_trace_now();
}

void
tf_trace_build(int64_t start, const char *step, const char *kernel)
{
   if (tf_is_tracing)
      tf_trace_add(&(struct tf_trace_event){TF_TRACE_BUILD, step, start, os_time_get_nano(),
                                            .kernel = kernel, .is_cached = last_compiling < start});
}
