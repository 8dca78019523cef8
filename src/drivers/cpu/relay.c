/* A program may do all its work in one launch. So between ranges of groups, a long launch on brisk
 * code asks for its variant again. That orders the best code, and later finds it. */
#include <stdlib.h>

#include "drivers/cpu/cpu.h"
#include "util/os_time.h"

#define LOOK_PERIOD_NS 5000000
/* With less than this to go, compiling would only take a core from the launch. */
#define WORTH_COMPILING_NS 200000000

static void
look(struct tf_cpu_relay *relay, uint64_t elapsed)
{
   relay->first->run_ns += elapsed - relay->credited_ns;
   relay->credited_ns = elapsed;
   char *log;
   struct tf_driver_variant *found = tf_driver_variant_acquire(relay->kernel, relay->query, &log);
   free(log);
   if (found && !found->is_brisk)
      relay->second = found;
   else if (found)
      tf_driver_variant_release(found, 0);
}

static void
run_and_look(void *data, uint64_t begin, uint64_t end)
{
   struct tf_cpu_relay *relay = data;
   const struct tf_driver_variant *second = relay->second;
   relay->run(relay->data, (second ? second : relay->first)->loaded, begin, end);
   double done = (double)(relay->done += end - begin);
   int64_t now = os_time_get_nano(), due = relay->next_look;
   /* One thread looks at a time. */
   if (now < due || !atomic_compare_exchange_strong(&relay->next_look, &due, INT64_MAX))
      return;
   uint64_t elapsed = now - relay->start;
   if (relay->credited_ns ||
       (double)elapsed * ((double)relay->count - done) > WORTH_COMPILING_NS * done)
      look(relay, elapsed);
   if (!relay->second)
      relay->next_look = now + LOOK_PERIOD_NS;
}

void
tf_cpu_relay_begin(struct tf_cpu_relay *relay, struct tf_job *job)
{
   if (job->cost_ns && job->cost_ns < WORTH_COMPILING_NS)
      return;
   relay->count = job->count;
   relay->start = os_time_get_nano();
   relay->next_look = relay->start + LOOK_PERIOD_NS;
   job->run = run_and_look;
   job->data = relay;
}

uint64_t
tf_cpu_relay_end(struct tf_cpu_relay *relay)
{
   if (relay->second)
      tf_driver_variant_release(relay->second, 0);
   return relay->credited_ns;
}
