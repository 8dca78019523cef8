#include "core/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/object.h"
#include "util/os_time.h"

/* An idle worker falls asleep in well under this time. */
#define FORK_PATIENCE_US 5000
/* First for all work that is ready, then for the commands under way, which may be compiling. */
#define EXIT_DRAIN_US 2000000
#define EXIT_STOP_US 8000000
#define POLL_US 100

/* The C library's interface to the destructors of thread_local objects. */
int __cxa_thread_atexit_impl(void (*function)(void *), void *argument, void *library);

struct tf_process tf_process;
struct tf_callers tf_callers;
_Thread_local bool tf_thread_is_worker;
const struct tf_dispatch_table *tf_usable_dispatch = &tf_dispatch;

static _Thread_local bool were_callers_out;
static const struct tf_screen *screens;
static unsigned screen_count;

static bool
wait_for_workers(int64_t microseconds)
{
   int64_t end = os_time_get() + microseconds;
   for (; tf_process.awake_workers > tf_thread_is_worker; usleep(POLL_US)) {
      if (os_time_get() > end)
         return false;
   }
   return true;
}

/* Exit handlers take LLVM and Vulkan drivers apart, so no thread may be inside those by then. */
static void
before_exit(void)
{
   tf_process.is_exiting = true;
   if (tf_process.is_out_of_patience)
      return;
   if (!wait_for_workers(EXIT_DRAIN_US)) {
      tf_process.is_out_of_patience = true;
      wait_for_workers(EXIT_STOP_US);
   }
   for (unsigned i = 0; i < screen_count && tf_process.generation == 0; i++) {
      if (screens[i].extras->finish_background_work)
         screens[i].extras->finish_background_work();
   }
}

static void
before_exit_handlers(void *unused)
{
   before_exit();
}

static bool
is_asleep(const char *thread)
{
   char path[64], text[64] = "";
   snprintf(path, sizeof(path), "/proc/self/task/%.20s/stat", thread);
   int file = open(path, O_RDONLY | O_CLOEXEC);
   if (file < 0)
      return errno == ENOENT;
   const char *state = read(file, text, sizeof(text) - 1) > 0 ? strrchr(text, ')') : NULL;
   close(file);
   return state && (state[2] == 'S' || state[2] == 'Z');
}

static bool
are_other_threads_asleep(void)
{
   DIR *threads = opendir("/proc/self/task");
   if (!threads)
      return false;
   unsigned awake = 0;
   for (struct dirent *thread; awake <= 1 && (thread = readdir(threads));)
      awake += thread->d_name[0] != '.' && !is_asleep(thread->d_name);
   closedir(threads);
   return awake == 1;
}

/* No call pays for saying when it starts and ends. So if other threads have ever called, all must
 * be seen asleep, which in the middle of its work only a busy caller is. One that calls from then
 * on shows in tf_callers. */
static void
before_fork(void)
{
   static atomic_bool is_shared;
   void *self = __builtin_thread_pointer();
   wait_for_workers(FORK_PATIENCE_US);
   if (atomic_exchange(&tf_callers.first, self) != self)
      is_shared = true;
   if (atomic_exchange(&tf_callers.has_others, false))
      is_shared = true;
   int64_t end = os_time_get() + FORK_PATIENCE_US;
   while (!(were_callers_out = !is_shared || are_other_threads_asleep()) && os_time_get() < end)
      usleep(POLL_US);
}

/* The child has no other thread. It can go on unless one held work or locks of ours, or belongs to
 * a GPU's driver. Otherwise every handle becomes invalid, so that no call can hang. */
static void
in_forked_child(void)
{
   bool is_usable = !tf_process.awake_workers && !tf_process.busy_callers && were_callers_out &&
                    !tf_callers.has_others && tf_callers.first == __builtin_thread_pointer();
   for (unsigned i = 0; i < screen_count; i++)
      is_usable &= screens[i].extras->runs_on_host;
   if (!is_usable)
      tf_usable_dispatch = NULL;
   tf_process.awake_workers = 0;
   tf_process.generation++;
}

void
tf_process_watch(const struct tf_screen *opened, unsigned count)
{
   screens = opened;
   screen_count = count;
   tf_callers.first = __builtin_thread_pointer();
   tf_callers.has_others = false;
   pthread_atfork(before_fork, NULL, in_forked_child);
   atexit(before_exit);
   /* LLVM adds exit handlers as it compiles, and those run before ours. Only the destructors of the
    * exiting thread come earlier still. */
   if (gettid() == getpid())
      __cxa_thread_atexit_impl(before_exit_handlers, NULL, &tf_process);
}
