/* A locked instruction costs several times as much as a plain one, and far more if the cores take
 * its line from each other. So a kernel that does little but scattered atomics can be fastest on
 * one thread and without locks. That depends on its data, so both ways are timed now and then. */
#include <pthread.h>

#include "drivers/cpu/cpu.h"
#include "util/os_time.h"
#include "util/tf_fp_mode.h"
#include "util/tf_pool.h"
#include "util/tf_topology.h"

/* In launches. The first of a trial only warms the caches and wakes the threads. */
#define TRIAL_LENGTH 2
#define MIN_PERIOD 4
#define MAX_PERIOD 512
/* A thread that is losing hands over after this part of the time that all would have taken. */
#define PATIENCE 0.25f
#define SLICES_PER_CORE 4

/* Held for writing by a launch that takes no locks, and for reading by any other with atomics. */
static pthread_rwlock_t atomics_lock = PTHREAD_RWLOCK_INITIALIZER;

static void
forget_holders(void)
{
   pthread_rwlock_init(&atomics_lock, NULL);
}

static void
watch_forks(void)
{
   pthread_atfork(NULL, NULL, forget_holders);
}

/* Returns how many groups it ran. */
static uint64_t
run_alone(const struct tf_job *job, struct tf_cpu_contest *contest)
{
   uint64_t slice = DIV_ROUND_UP(job->count, (uint64_t)SLICES_PER_CORE * tf_topology()->cores);
   float to_beat = contest->ns_shared, elapsed = 0;
   tf_fp_mode callers = tf_fp_mode_enter(TF_FP_MODE_DEFAULT);
   int64_t start = os_time_get_nano();
   uint64_t done = 0;
   while (done < job->count &&
          elapsed <= to_beat * MAX2((float)done, PATIENCE * (float)job->count)) {
      uint64_t end = MIN2(done + slice, job->count);
      job->run(job->data, done, end);
      done = end;
      elapsed = (float)(os_time_get_nano() - start);
   }
   tf_fp_mode_leave(callers);
   contest->ns_alone = elapsed / (float)done;
   return done;
}

struct rest {
   const struct tf_job *whole;
   uint64_t begin;
};

static void
run_rest(void *data, uint64_t begin, uint64_t end)
{
   const struct rest *rest = data;
   rest->whole->run(rest->whole->data, rest->begin + begin, rest->begin + end);
}

static void
run_shared(const struct tf_job *job, uint64_t begin)
{
   pthread_rwlock_rdlock(&atomics_lock);
   tf_pool_run(
      &(struct tf_job){run_rest, &(struct rest){job, begin}, job->count - begin, job->cost_ns});
   pthread_rwlock_unlock(&atomics_lock);
}

/* Trials get rarer for as long as they change nothing. */
static void
judge(struct tf_cpu_contest *contest)
{
   bool alone_wins = contest->ns_alone > 0 && contest->ns_alone < contest->ns_shared;
   contest->period =
      alone_wins == contest->prefers_alone ? MIN2(2 * contest->period + MIN_PERIOD, MAX_PERIOD) : 0;
   contest->prefers_alone = alone_wins;
   contest->launches = 0;
}

void
tf_cpu_run_with_atomics(const struct tf_job *job, struct tf_cpu_code *code,
                        struct tf_cpu_launch *launch)
{
   static pthread_once_t once = PTHREAD_ONCE_INIT;
   pthread_once(&once, watch_forks);
   if (code->header.atomics != TF_CPU_UNLOCKABLE_ATOMICS) {
      run_shared(job, 0);
      return;
   }
   struct tf_cpu_contest *contest = &code->contest;
   uint32_t number = contest->launches++, trial_start = MAX2(contest->period, MIN_PERIOD);
   bool is_trial = number >= trial_start;
   uint64_t done = 0;
   if (contest->prefers_alone != is_trial && pthread_rwlock_trywrlock(&atomics_lock) == 0) {
      launch->is_alone = true;
      done = run_alone(job, contest);
      launch->is_alone = false;
      pthread_rwlock_unlock(&atomics_lock);
   }
   if (done < job->count) {
      int64_t start = os_time_get_nano();
      run_shared(job, done);
      if (!done)
         contest->ns_shared = (float)(os_time_get_nano() - start) / (float)job->count;
   }
   if (number + 1 >= trial_start + TRIAL_LENGTH)
      judge(contest);
}
