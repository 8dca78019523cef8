/* Each thread has a share of the job, which it takes piece by piece; then it takes pieces of the
 * others' shares. So nothing waits for a thread that is slow to wake, or was never started. */
#include "util/tf_pool.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "util/macros.h"
#include "util/os_time.h"
#include "util/tf_fp_mode.h"
#include "util/tf_thread.h"
#include "util/tf_topology.h"

#define MAX_THREADS 512
/* Below these costs, sharing with a spinning or with a sleeping thread gains nothing. */
#define WORTH_SHARING_NS 1500
#define WORTH_WAKING_NS 40000
/* Taking a piece can cost a cache miss. */
#define MIN_PIECE_NS 2000
#define PIECES_PER_SHARE 32
#define LINGER_NS 200000

#define OPEN 0x80000000u

struct tf_pool {
   alignas(128) atomic_bool taken;
   unsigned size;         /* Zero for all cores. */
   unsigned thread_count; /* With the caller. Zero until the first job. */
   int64_t last_unshared;

   alignas(128) struct tf_signal posted;
   atomic_bool is_closed;
   _Atomic unsigned users; /* The workers, and the owner of a further pool. */

   alignas(128) _Atomic uint32_t guests; /* OPEN, plus the number of workers in the job. */
   struct tf_signal left;
   _Atomic(const void *) client; /* For whom the job is. */
   struct tf_job job;
   uint64_t smallest_piece, largest_piece;
   unsigned share_count;

   struct share {
      alignas(128) _Atomic uint64_t next;
      uint64_t end;
      struct tf_pool *pool;
   } shares[MAX_THREADS];
};

static struct tf_pool whole_machine;
static _Thread_local struct tf_pool *chosen;
_Thread_local const void *tf_pool_client;

/* The last piece is how long the others may have to wait, and in an uneven job it is a costly one,
 * with all threads on one share. So pieces shrink as a share runs out. */
static void
work(struct tf_pool *pool, unsigned thread)
{
   for (unsigned i = 0; i < pool->share_count; i++) {
      struct share *share = &pool->shares[(thread + i) % pool->share_count];
      for (uint64_t begin;
           (begin = atomic_load_explicit(&share->next, memory_order_relaxed)) < share->end;) {
         uint64_t piece = CLAMP((share->end - begin) / (2 * (uint64_t)pool->share_count),
                                pool->smallest_piece, pool->largest_piece);
         begin = atomic_fetch_add_explicit(&share->next, piece, memory_order_relaxed);
         if (begin < share->end)
            pool->job.run(pool->job.data, begin, MIN2(begin + piece, share->end));
      }
   }
}

/* More threads than cores would hold up each other's pieces. */
static bool
join(struct tf_pool *pool)
{
   uint32_t guests = atomic_load(&pool->guests);
   while (guests & OPEN && (guests & ~OPEN) + 1 < pool->thread_count) {
      if (atomic_compare_exchange_weak(&pool->guests, &guests, guests + 1))
         return true;
   }
   return false;
}

static void
end_visit(struct tf_pool *pool)
{
   if (atomic_fetch_sub(&pool->guests, 1) == 1)
      tf_signal_raise(&pool->left);
}

static void
leave(struct tf_pool *pool)
{
   if (atomic_fetch_sub(&pool->users, 1) == 1)
      free(pool);
}

static void *
serve(void *data)
{
   const struct share *share = data;
   struct tf_pool *pool = share->pool;
   tf_fp_mode_enter(TF_FP_MODE_DEFAULT);
   for (uint32_t seen; seen = tf_signal_count(&pool->posted), !pool->is_closed;) {
      if (join(pool)) {
         work(pool, share - pool->shares);
         end_visit(pool);
      }
      tf_signal_wait(&pool->posted, seen, LINGER_NS);
   }
   leave(pool);
   return NULL;
}

static void
start_threads(struct tf_pool *pool)
{
   unsigned wanted = MIN2(pool->size ? pool->size : tf_topology()->cores, MAX_THREADS);
   pthread_t thread;
   for (pool->thread_count = 1; pool->thread_count < wanted; pool->thread_count++) {
      struct share *share = &pool->shares[pool->thread_count];
      share->pool = pool;
      if (!tf_thread_create(&thread, "trefoil-pool", serve, share))
         break;
      pool->users++;
      pthread_detach(thread);
   }
}

/* A lone short job leaves sleepers asleep, but a run of them pays for the waking. */
static bool
is_worth_waking(struct tf_pool *pool, const struct tf_job *job)
{
   if (!job->cost_ns || job->cost_ns >= WORTH_WAKING_NS)
      return true;
   int64_t now = os_time_get_nano(), before = pool->last_unshared;
   pool->last_unshared = now;
   return now - before < LINGER_NS;
}

static void
share_out(struct tf_pool *pool, const struct tf_job *job, uint64_t begin)
{
   uint64_t count = job->count - begin;
   pool->job = *job;
   atomic_store_explicit(&pool->client, tf_pool_client, memory_order_relaxed);
   pool->share_count = MIN2(pool->thread_count, count);
   uint64_t pieces = job->cost_ns ? MAX2(job->cost_ns / pool->share_count / MIN_PIECE_NS, 1)
                                  : (uint64_t)PIECES_PER_SHARE * PIECES_PER_SHARE;
   pool->smallest_piece = DIV_ROUND_UP(count, pool->share_count * pieces);
   pool->largest_piece = DIV_ROUND_UP(count, pool->share_count * MIN2(pieces, PIECES_PER_SHARE));
   for (unsigned i = 0; i < pool->share_count; i++) {
      atomic_store_explicit(&pool->shares[i].next, begin, memory_order_relaxed);
      begin += count / pool->share_count + (i < count % pool->share_count);
      pool->shares[i].end = begin;
   }
   atomic_store_explicit(&pool->guests, OPEN, memory_order_release);
   tf_signal_raise(&pool->posted);

   work(pool, 0);

   atomic_fetch_and(&pool->guests, ~OPEN);
   for (uint32_t seen; seen = tf_signal_count(&pool->left), atomic_load(&pool->guests);)
      tf_signal_wait(&pool->left, seen, LINGER_NS);
}

static void
run_with_pool(struct tf_pool *pool, const struct tf_job *job)
{
   /* While another job has the pool, this one goes on alone and keeps asking. */
   uint64_t begin = 0, piece = DIV_ROUND_UP(job->count, 8 * PIECES_PER_SHARE);
   for (; atomic_exchange_explicit(&pool->taken, true, memory_order_acquire); begin += piece) {
      job->run(job->data, begin, MIN2(begin + piece, job->count));
      if (begin + piece >= job->count)
         return;
   }
   bool awake = atomic_load(&pool->posted.sleepers) + 1 < pool->thread_count;
   if (awake || is_worth_waking(pool, job)) {
      if (!pool->thread_count)
         start_threads(pool);
      share_out(pool, job, begin);
   } else {
      job->run(job->data, begin, job->count);
   }
   atomic_store_explicit(&pool->taken, false, memory_order_release);
}

void
tf_pool_run(const struct tf_job *job)
{
   tf_fp_mode callers = tf_fp_mode_enter(TF_FP_MODE_DEFAULT);
   if (job->count <= 1 || (job->cost_ns && job->cost_ns < WORTH_SHARING_NS))
      job->run(job->data, 0, job->count);
   else
      run_with_pool(chosen ? chosen : &whole_machine, job);
   tf_fp_mode_leave(callers);
}

void
tf_pool_help(const void *client)
{
   struct tf_pool *pool = &whole_machine;
   if (pool->client != client || !join(pool))
      return;
   /* Another job may have begun meanwhile. */
   if (pool->client == client) {
      tf_fp_mode callers = tf_fp_mode_enter(TF_FP_MODE_DEFAULT);
      work(pool, pool->share_count - 1);
      tf_fp_mode_leave(callers);
   }
   end_visit(pool);
}

struct tf_pool *
tf_pool_create(unsigned size)
{
   /* It needs no more shares than it has threads. */
   size_t bytes = offsetof(struct tf_pool, shares) + MIN2(size, MAX_THREADS) * sizeof(struct share);
   struct tf_pool *pool = aligned_alloc(alignof(struct tf_pool), bytes);
   if (!pool)
      return NULL;
   memset(pool, 0, bytes);
   pool->size = size;
   pool->users = 1;
   return pool;
}

void
tf_pool_destroy(struct tf_pool *pool)
{
   pool->is_closed = true;
   tf_signal_raise(&pool->posted);
   leave(pool);
}

void
tf_pool_choose(struct tf_pool *pool)
{
   chosen = pool;
}
