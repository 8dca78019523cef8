/* Threads that stay out of the application's way, and waiting on a word of memory. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Starts a thread that takes none of the application's signals, and whose stack does not depend on
 * the application's limits. */
bool tf_thread_create(pthread_t *thread, const char *name, void *(*run)(void *), void *data);

/* Zero on a stack that is not the thread's own, such as a fibre's. */
size_t tf_thread_stack_left(void);

/* Makes the call on this thread if it has so much stack left, and else waits for a new thread to
 * make it. Returns false if none could be started. */
bool tf_thread_call(size_t stack_size, void *(*run)(void *), void *data);

/* When this thread last finished compiling or loading machine code. A driver may do so within a
 * launch, which has not started until then. */
extern _Thread_local int64_t tf_thread_code_ready_ns;

/* Waking a sleeping thread costs about this much, so shorter waits are cheaper spent spinning. */
#define TF_SPIN_NS 50000

/* A counter that threads can wait on. Signalling costs no system call unless one sleeps. */
struct tf_signal {
   _Atomic uint32_t count;
   _Atomic uint32_t sleepers;
};

/* Read the count before testing a condition, and pass it to tf_signal_wait if the test fails. */
static inline uint32_t
tf_signal_count(struct tf_signal *signal)
{
   return atomic_load(&signal->count);
}

/* Returns once the count differs from `seen`. It spins for at most spin_ns, then sleeps. */
void tf_signal_wait(struct tf_signal *signal, uint32_t seen, int64_t spin_ns);

/* Returns whether the count came to differ from `seen` within the time; it sleeps at once. */
bool tf_signal_wait_for(struct tf_signal *signal, uint32_t seen, int64_t timeout_ns);

void tf_signal_raise(struct tf_signal *signal);
