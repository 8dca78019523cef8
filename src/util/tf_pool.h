/* The threads that share work on the host: kernels, copies and fills. */
#pragma once

#include <stdint.h>

struct tf_job {
   /* Called on any number of threads, for ranges that cover [0, count) once, with the default
    * floating-point mode. */
   void (*run)(void *data, uint64_t begin, uint64_t end);
   void *data;
   uint64_t count;
   uint64_t cost_ns; /* Of the whole job on one core; zero if unknown. */
};

/* The caller works too, and returns when all is done. Jobs of equal counts give a range to the same
 * thread where they can, so that its data stays in that core's cache. */
void tf_pool_run(const struct tf_job *job);

/* For whom this thread's jobs are, or NULL. */
extern _Thread_local const void *tf_pool_client;

/* Works on that client's job, if one is under way in the process's pool and a worker has not come.
 */
void tf_pool_help(const void *client);

/* A further pool, in which so many threads work on a job, counting the caller. They start on first
 * need. NULL if memory runs out. */
struct tf_pool *tf_pool_create(unsigned size);
void tf_pool_destroy(struct tf_pool *pool);

/* The pool for the calling thread's next jobs; NULL for the process's own. */
void tf_pool_choose(struct tf_pool *pool);
