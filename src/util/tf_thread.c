#include "util/tf_thread.h"

#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <unistd.h>

#include "util/futex.h"
#include "util/os_time.h"
#include "util/timespec.h"

_Thread_local int64_t tf_thread_code_ready_ns;

/* Mesa's drivers compile shaders on the thread that launches them. */
#define STACK_SIZE ((size_t)64 << 20)
#define POLLS_PER_YIELD 128

bool
tf_thread_create(pthread_t *thread, const char *name, void *(*run)(void *), void *data)
{
   pthread_attr_t attributes;
   if (pthread_attr_init(&attributes))
      return false;
   /* The creating thread may be pinned to one core. */
   cpu_set_t cores;
   if (sched_getaffinity(getpid(), sizeof(cores), &cores) == 0)
      pthread_attr_setaffinity_np(&attributes, sizeof(cores), &cores);
   sigset_t blocked;
   sigfillset(&blocked);
   /* A blocked fault would kill the process without running the application's handler. */
   sigdelset(&blocked, SIGSEGV);
   sigdelset(&blocked, SIGBUS);
   bool started = !pthread_attr_setsigmask_np(&attributes, &blocked) &&
                  !pthread_attr_setstacksize(&attributes, STACK_SIZE) &&
                  !pthread_create(thread, &attributes, run, data);
   pthread_attr_destroy(&attributes);
   if (started)
      pthread_setname_np(*thread, name);
   return started;
}

size_t
tf_thread_stack_left(void)
{
   static _Thread_local struct {
      void *bottom;
      size_t size;
   } stack;
   pthread_attr_t attributes;
   if (!stack.bottom && pthread_getattr_np(pthread_self(), &attributes) == 0) {
      pthread_attr_getstack(&attributes, &stack.bottom, &stack.size);
      pthread_attr_destroy(&attributes);
   }
   size_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)stack.bottom;
   return left < stack.size ? left : 0;
}

bool
tf_thread_call(size_t stack_size, void *(*run)(void *), void *data)
{
   if (tf_thread_stack_left() >= stack_size) {
      run(data);
      return true;
   }
   pthread_t thread;
   return tf_thread_create(&thread, "trefoil-call", run, data) && pthread_join(thread, NULL) == 0;
}

static void
sleep_on(struct tf_signal *signal, uint32_t seen, const struct timespec *deadline)
{
   atomic_fetch_add(&signal->sleepers, 1);
   futex_wait((uint32_t *)&signal->count, (int32_t)seen, deadline);
   atomic_fetch_sub(&signal->sleepers, 1);
}

void
tf_signal_wait(struct tf_signal *signal, uint32_t seen, int64_t spin_ns)
{
   for (int64_t end = os_time_get_nano() + spin_ns; os_time_get_nano() < end;) {
      for (unsigned i = 0; i < POLLS_PER_YIELD; i++) {
         if (tf_signal_count(signal) != seen)
            return;
#ifdef __x86_64__
         __builtin_ia32_pause();
#endif
      }
      /* Lets the thread that we wait for have this core, if it needs it. */
      sched_yield();
   }
   while (tf_signal_count(signal) == seen)
      sleep_on(signal, seen, NULL);
}

bool
tf_signal_wait_for(struct tf_signal *signal, uint32_t seen, int64_t timeout_ns)
{
   struct timespec deadline;
   timespec_from_nsec(&deadline, os_time_get_nano() + timeout_ns);
   sleep_on(signal, seen, &deadline);
   return tf_signal_count(signal) != seen;
}

void
tf_signal_raise(struct tf_signal *signal)
{
   atomic_fetch_add(&signal->count, 1);
   if (atomic_load(&signal->sleepers))
      futex_wake((uint32_t *)&signal->count, INT_MAX);
}
