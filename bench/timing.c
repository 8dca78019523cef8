#include "timing.h"

#include <math.h>
#include <time.h>

#include "session.h"

#define MIN_SAMPLES 3
#define MIN_BATCH_SECONDS 2e-3
/* A slow case settles for fewer samples once it has used this many times its allowance. */
#define MAX_OVERRUN 5

double bench_seconds_per_case = 0.08;

static void (*batch_call)(void);
static unsigned batch_size;

double
bench_now(void)
{
   struct timespec now;
   clock_gettime(CLOCK_MONOTONIC, &now);
   return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double
bench_best(double (*sample)(void))
{
   double start = bench_now(), best = INFINITY;
   for (unsigned samples = 1;; samples++) {
      best = fmin(best, sample());
      double allowance = bench_seconds_per_case * (samples < MIN_SAMPLES ? MAX_OVERRUN : 1);
      if (bench_now() - start >= allowance)
         return best;
   }
}

/* Batches grow whenever one is short, as a driver may get faster while it warms up. */
static double
time_batch(void)
{
   for (;; batch_size *= 2) {
      double start = bench_now();
      for (unsigned i = 0; i < batch_size; i++)
         batch_call();
      CL(clFinish, bench_queue());
      double elapsed = bench_now() - start;
      if (elapsed >= MIN_BATCH_SECONDS)
         return elapsed / batch_size;
   }
}

double
bench_time(void (*call)(void))
{
   /* The first call may compile a kernel or touch fresh pages. */
   call();
   CL(clFinish, bench_queue());
   batch_call = call;
   batch_size = 1;
   return bench_best(time_batch);
}
