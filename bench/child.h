/* Measurements that need a new process, or caches in a known state. */
#pragma once

#include "session.h"

/* Set in a child, where a case does the work that its parent asked for. */
extern bool bench_is_child;

/* The case that a child is asked to run. */
extern const struct bench_case *bench_current_case;

/* Empties the caches that children see. They start out empty in each case. */
void bench_clear_child_caches(void);

/* Runs the current case in a child and returns what it returned there. */
double bench_run_child(void);

/* One line, which the parent and the compare tool pick out from whatever a driver prints. */
void bench_write_record(const struct bench_result *result);

extern const char *const bench_status_names[4];
