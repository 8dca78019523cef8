#include "drivers/common/background.h"

#include <string.h>
#include <time.h>

#include "util/macros.h"
#include "util/tf_thread.h"
#include "util/tf_topology.h"

#define EXIT_PATIENCE_SECONDS 2

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t ended = PTHREAD_COND_INITIALIZER;
static struct {
   struct list_head waiting[TF_TASK_NEED_COUNT];
   unsigned running[TF_TASK_NEED_COUNT];
   unsigned threads;
} tasks;

/* What nothing waits for leaves a core to the application. */
static struct tf_task *
take_task(void)
{
   unsigned spare_cores = MAX2(tf_topology()->cores - 1, 1);
   bool is_full = tasks.running[TF_TASK_LASTING] + tasks.running[TF_TASK_OPTIONAL] >= spare_cores;
   for (unsigned need = 0; need < (is_full ? TF_TASK_LASTING : TF_TASK_NEED_COUNT); need++) {
      if (!list_is_empty(&tasks.waiting[need])) {
         struct tf_task *task = list_first_entry(&tasks.waiting[need], struct tf_task, link);
         list_del(&task->link);
         return task;
      }
   }
   return NULL;
}

static void *
work(void *unused)
{
   pthread_mutex_lock(&lock);
   for (struct tf_task *task; (task = take_task());) {
      enum tf_task_need need = task->need;
      tasks.running[need]++;
      pthread_mutex_unlock(&lock);
      task->run(task);
      pthread_mutex_lock(&lock);
      tasks.running[need]--;
      pthread_cond_broadcast(&ended);
   }
   tasks.threads--;
   pthread_mutex_unlock(&lock);
   return NULL;
}

static void
start_afresh(void)
{
   pthread_mutex_init(&lock, NULL);
   pthread_cond_init(&ended, NULL);
   memset(&tasks, 0, sizeof(tasks));
   for (unsigned need = 0; need < TF_TASK_NEED_COUNT; need++)
      list_inithead(&tasks.waiting[need]);
}

static void
init_tasks(void)
{
   start_afresh();
   pthread_atfork(NULL, NULL, start_afresh);
}

static void
enter(void)
{
   static pthread_once_t once = PTHREAD_ONCE_INIT;
   pthread_once(&once, init_tasks);
   pthread_mutex_lock(&lock);
}

static void
add_thread(void)
{
   pthread_t thread;
   if (tasks.threads < tf_topology()->cores &&
       tf_thread_create(&thread, "trefoil-compile", work, NULL)) {
      pthread_detach(thread);
      tasks.threads++;
   }
}

bool
tf_background_post(struct tf_task *task)
{
   enter();
   add_thread();
   bool is_taken = tasks.threads > 0;
   if (is_taken)
      list_addtail(&task->link, &tasks.waiting[task->need]);
   pthread_mutex_unlock(&lock);
   return is_taken;
}

void
tf_background_hurry(const void *subject)
{
   enter();
   list_for_each_entry(struct tf_task, task, &tasks.waiting[TF_TASK_LASTING], link) {
      if (task->subject == subject) {
         task->need = TF_TASK_AWAITED;
         list_move_to(&task->link, &tasks.waiting[TF_TASK_AWAITED]);
         add_thread();
         break;
      }
   }
   pthread_mutex_unlock(&lock);
}

void
tf_background_finish(void)
{
   struct timespec deadline;
   clock_gettime(CLOCK_MONOTONIC, &deadline);
   deadline.tv_sec += EXIT_PATIENCE_SECONDS;
   enter();
   while (tasks.running[TF_TASK_LASTING] || !list_is_empty(&tasks.waiting[TF_TASK_LASTING])) {
      if (pthread_cond_clockwait(&ended, &lock, CLOCK_MONOTONIC, &deadline))
         break;
   }
   pthread_mutex_unlock(&lock);
}
