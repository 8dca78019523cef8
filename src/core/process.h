/* The driver as a guest in a process that may exit or fork while our threads are at work. */
#pragma once

#include <stdatomic.h>

#include "gallium_glue/screen.h"

struct tf_process {
   /* The queues' workers that are not asleep. */
   _Atomic unsigned awake_workers;
   /* Calls that may sleep in the middle of their work: in a queue, or for the compiler. */
   _Atomic unsigned busy_callers;
   atomic_bool is_exiting;
   /* The process is ending and has waited long enough: workers start nothing more. */
   atomic_bool is_out_of_patience;
   /* Counts the forks that led to this process. Threads of an earlier generation are not in it. */
   unsigned generation;
};

extern struct tf_process tf_process;

/* A worker does not wait for itself if a callback calls exit. */
extern _Thread_local bool tf_thread_is_worker;

/* Called once, after the screens have opened. */
void tf_process_watch(const struct tf_screen *screens, unsigned count);
