/* Wall-clock timing. Noise only ever adds time, so a case reports its best sample. */
#pragma once

/* How long to keep sampling one case. */
extern double bench_seconds_per_case;

/* Seconds on a clock that all processes share. */
double bench_now(void);

/* The least of the durations that repeated calls return. */
double bench_best(double (*sample)(void));

/* Seconds for one call. A sample is a batch of calls, long enough to hide the clFinish on the
 * default queue that ends it. */
double bench_time(void (*call)(void));
