/* The two consumers of events. tf_trace.c calls them with its lock held. */
#pragma once

#include "util/tf_trace.h"

/* Bytes of a name that are kept. */
#define TF_TRACE_MAX_NAME 1024

void tf_timeline_add(const struct tf_trace_event *event);
void tf_timeline_name_queue(unsigned queue, const char *device);
/* From now on nothing waits in memory. */
void tf_timeline_stop_buffering(void);
void tf_timeline_restart_in_child(void);

void tf_stats_add(const struct tf_trace_event *event);
void tf_stats_print(void);
void tf_stats_clear(void);
