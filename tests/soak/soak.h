#pragma once

#include <stdatomic.h>
#include <stdbool.h>

#include <CL/cl.h>

struct soak {
   cl_device_id device;
   cl_context context;
   cl_program program;
   cl_command_queue shared_queue;
   /* What the threads have left to do in this round. */
   atomic_long commands, builds;
   atomic_uint serial; /* Makes each program one that no cache has seen. */
};

void soak_open(struct soak *soak);
void soak_close(struct soak *soak);

/* A thread's share of a round. A wrong result ends the process. */
void *soak_work(void *soak);

/* In MiB. */
struct usage {
   double own, largest_server;
   double heap; /* What malloc has handed out, in which a small leak shows first. */
   unsigned servers;
};

/* Must come before the first build. */
void adopt_servers(void);
struct usage measure_usage(void);
