/* The GPU's clock. CUDA tells only the milliseconds between two events, as a float, so times count
 * from a base event that is renewed before that float grows coarse. */
#include <math.h>
#include <stdlib.h>

#include "drivers/nvidia/nvidia.h"
#include "util/os_time.h"

#define MAX_BASE_AGE_NS 500000000

struct pipe_query {
   cu_event *event;
   struct pipe_query *next_free;
};

static cu_result
time_of(const struct tf_nv_clock *clock, cu_event *event, uint64_t *time)
{
   float milliseconds;
   TF_CUDA_TRY(tf_cuda.EventElapsedTime(&milliseconds, clock->base, event));
   *time = clock->base_ns + llround(milliseconds * 1e6);
   return CU_SUCCESS;
}

static cu_result
renew_base(struct tf_nv_screen *screen)
{
   struct tf_nv_clock *clock = &screen->clock;
   if (!clock->spare)
      TF_CUDA_TRY(tf_cuda.EventCreate(&clock->spare, 0));
   TF_CUDA_TRY(tf_cuda.EventRecord(clock->spare, screen->own_stream->handle));
   TF_CUDA_TRY(tf_cuda.EventSynchronize(clock->spare));
   clock->based_at = os_time_get_nano();
   if (clock->base)
      TF_CUDA_TRY(time_of(clock, clock->spare, &clock->base_ns));
   else
      clock->base_ns = clock->based_at;
   SWAP(clock->base, clock->spare);
   return CU_SUCCESS;
}

/* When the event happened, or else the present time. Zero on failure. */
static uint64_t
read_clock(struct tf_nv_screen *screen, cu_event *event)
{
   if (!tf_nv_enter(screen))
      return 0;
   struct tf_nv_clock *clock = &screen->clock;
   uint64_t time = 0;
   simple_mtx_lock(&screen->lock);
   bool is_fresh = event && clock->base && os_time_get_nano() - clock->based_at < MAX_BASE_AGE_NS;
   cu_result result = is_fresh ? CU_SUCCESS : renew_base(screen);
   if (result == CU_SUCCESS)
      result = time_of(clock, event ? event : clock->base, &time);
   simple_mtx_unlock(&screen->lock);
   tf_nv_leave(result);
   return time;
}

uint64_t
tf_nv_get_timestamp(struct pipe_screen *screen)
{
   return read_clock(tf_nv_screen(screen), NULL);
}

static struct pipe_query *
create_stamp(struct pipe_context *context, unsigned type, unsigned index)
{
   struct tf_nv_screen *screen = tf_nv_screen(context->screen);
   simple_mtx_lock(&screen->lock);
   struct pipe_query *stamp = screen->clock.free_stamps;
   if (stamp)
      screen->clock.free_stamps = stamp->next_free;
   simple_mtx_unlock(&screen->lock);
   if (stamp || !tf_nv_enter(screen))
      return stamp;
   stamp = malloc(sizeof(*stamp));
   if (tf_nv_leave(stamp ? tf_cuda.EventCreate(&stamp->event, 0) : CU_OUT_OF_MEMORY))
      return stamp;
   free(stamp);
   return NULL;
}

static void
destroy_stamp(struct pipe_context *context, struct pipe_query *stamp)
{
   struct tf_nv_screen *screen = tf_nv_screen(context->screen);
   simple_mtx_lock(&screen->lock);
   stamp->next_free = screen->clock.free_stamps;
   screen->clock.free_stamps = stamp;
   simple_mtx_unlock(&screen->lock);
}

static bool
record_stamp(struct pipe_context *context, struct pipe_query *stamp)
{
   struct tf_nv_stream *stream = tf_nv_context(context)->stream;
   if (!tf_nv_enter(stream->screen))
      return false;
   cu_result result = tf_nv_stream_prepare(stream);
   return tf_nv_leave(result == CU_SUCCESS ? tf_cuda.EventRecord(stamp->event, stream->handle)
                                           : result);
}

/* The caller has waited for a later fence. */
static bool
read_stamp(struct pipe_context *context, struct pipe_query *stamp, bool wait,
           union pipe_query_result *result)
{
   result->u64 = read_clock(tf_nv_screen(context->screen), stamp->event);
   return result->u64 != 0;
}

void
tf_nv_init_queries(struct pipe_context *context)
{
   context->create_query = create_stamp;
   context->destroy_query = destroy_stamp;
   context->end_query = record_stamp;
   context->get_query_result = read_stamp;
}
