/* Threads that wait for the compile server, so that a launch need not. They end when idle. A forked
 * child inherits none of the tasks. */
#pragma once

#include <stdbool.h>

#include "util/list.h"

enum tf_task_need {
   TF_TASK_AWAITED, /* Something will wait for it. */
   TF_TASK_LASTING, /* Later processes rely on the cache to hold its result. */
   TF_TASK_OPTIONAL,
   TF_TASK_NEED_COUNT,
};

struct tf_task {
   void (*run)(struct tf_task *task); /* May free the task. */
   enum tf_task_need need;
   const void *subject;
   struct list_head link;
};

/* Returns false if no thread can take it. */
bool tf_background_post(struct tf_task *task);

/* Says that something now waits for the lasting task with that subject. */
void tf_background_hurry(const void *subject);

/* Gives the lasting tasks a little time to end. */
void tf_background_finish(void);
