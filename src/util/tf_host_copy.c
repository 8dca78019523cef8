#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

#include "util/macros.h"
#include "util/tf_host_memory.h"
#include "util/tf_pool.h"
#include "util/tf_topology.h"

/* Threads share the bytes in units of this many. */
#define UNIT ((size_t)16 << 10)
#define BYTES_PER_NS 32
#define PATTERN_PERIOD 128

typedef uint8_t line __attribute__((vector_size(64)));

struct transfer {
   struct tf_host_box to, from; /* A fill comes from NULL. */
   size_t extent[3];
   bool streams; /* The bytes would not stay in the cache, so they need not pass through it. */
   uint8_t pattern[2 * PATTERN_PERIOD];
};

static void
put_line(uint8_t *to, const uint8_t *from, bool streams)
{
   line bytes;
   memcpy(&bytes, from, sizeof(bytes));
   if (streams)
      __builtin_nontemporal_store(bytes, (line *)to);
   else
      *(line *)to = bytes;
}

/* Byte i comes from from[i & wrap]. Each caller gets a copy in which its constants are folded. */
static ALWAYS_INLINE void
put_bytes(uint8_t *to, const uint8_t *from, size_t wrap, size_t size, bool streams)
{
   size_t done = MIN2(-(uintptr_t)to % sizeof(line), size);
   memcpy(to, from, done);
   for (; size - done >= sizeof(line); done += sizeof(line))
      put_line(to + done, from + (done & wrap), streams);
   memcpy(to + done, from + (done & wrap), size - done);
}

static void
fill_run(const struct transfer *t, uint8_t *to, size_t x, size_t size)
{
   uint8_t pattern[PATTERN_PERIOD + sizeof(line)];
   memcpy(pattern, t->pattern + x % PATTERN_PERIOD, PATTERN_PERIOD);
   memcpy(pattern + PATTERN_PERIOD, pattern, sizeof(line));
   if (t->streams)
      put_bytes(to, pattern, PATTERN_PERIOD - 1, size, true);
   else if (memcmp(pattern, pattern + 1, PATTERN_PERIOD) == 0)
      memset(to, pattern[0], size);
   else
      put_bytes(to, pattern, PATTERN_PERIOD - 1, size, false);
}

static void
move_units(void *data, uint64_t first, uint64_t last)
{
   const struct transfer *t = data;
   size_t end = MIN2(last * UNIT, t->extent[0] * t->extent[1] * t->extent[2]);
   for (size_t at = first * UNIT, size; at < end; at += size) {
      size_t x = at % t->extent[0], row = at / t->extent[0];
      size_t y = row % t->extent[1], z = row / t->extent[1];
      size = MIN2(t->extent[0] - x, end - at);
      uint8_t *to = t->to.start + x + y * t->to.row_pitch + z * t->to.slice_pitch;
      size_t from = x + y * t->from.row_pitch + z * t->from.slice_pitch;
      if (!t->from.start)
         fill_run(t, to, x, size);
      else if (t->streams)
         put_bytes(to, t->from.start + from, SIZE_MAX, size, true);
      else
         memcpy(to, t->from.start + from, size);
   }
   /* Streaming stores are not ordered by the pool's own synchronisation. */
   if (t->streams)
      atomic_thread_fence(memory_order_seq_cst);
}

static bool
is_packed(struct tf_host_box box, const size_t extent[3])
{
   return !box.start || ((extent[1] == 1 || box.row_pitch == extent[0]) &&
                         (extent[2] == 1 || box.slice_pitch == extent[0] * extent[1]));
}

static void
run(struct transfer *t, const size_t extent[3])
{
   size_t size = extent[0] * extent[1] * extent[2];
   bool packed = is_packed(t->to, extent) && is_packed(t->from, extent);
   memcpy(t->extent, packed ? (size_t[]){size, 1, 1} : extent, sizeof(t->extent));
   t->streams = size > UNIT && size * (t->from.start ? 2 : 1) > tf_topology()->cache_size;
   tf_pool_run(&(struct tf_job){move_units, t, DIV_ROUND_UP(size, UNIT), size / BYTES_PER_NS + 1});
}

void
tf_host_copy(struct tf_host_box to, struct tf_host_box from, const size_t extent[3])
{
   /* An application may read a buffer into the very memory that the buffer uses. */
   if (memcmp(&to, &from, sizeof(to)) == 0)
      return;
   if (extent[0] <= UNIT && extent[1] * extent[2] == 1)
      memmove(to.start, from.start, extent[0]);
   else
      run(&(struct transfer){.to = to, .from = from}, extent);
}

void
tf_host_fill(struct tf_host_box to, const void *pattern, size_t pattern_size,
             const size_t extent[3])
{
   struct transfer t = {.to = to};
   memcpy(t.pattern, pattern, pattern_size);
   for (size_t size = pattern_size; size < sizeof(t.pattern); size *= 2)
      memcpy(t.pattern + size, t.pattern, size);
   run(&t, extent);
}
